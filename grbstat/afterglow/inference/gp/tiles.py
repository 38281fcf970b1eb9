"""Cholesky factorisation of a banded matrix, in tiles of 8 × 8.

A tile is 64 doubles, column after column, so that one column is one `Lanes`. A row of tiles is a
pointer to where its tile 0 would be; only the tiles from its `first` to the diagonal exist.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_features

from grbstat.afterglow.compiled.fastmath import LN2, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Pointer, at, load, scratch_tile, store

TILE = WIDTH * WIDTH
#: How many columns of a product fit in the processor's registers.
_AT_ONCE = WIDTH if get_host_cpu_features().get("avx512f") else WIDTH // 2


class Sides(NamedTuple):
    """The rows of tiles, `stride` numbers apart, that hold a band's right-hand sides."""

    first: int
    stop: int
    stride: int


@fused
def copy(target: Pointer, source: Pointer) -> None:
    """Copy one tile."""
    for c in range(WIDTH):
        store(target, WIDTH * c, load(source, WIDTH * c))


@fused
def fill(target: Pointer, n_tiles: int, diagonal: float) -> None:
    """Zero `n_tiles` tiles, then set the diagonal of the last."""
    for c in range(WIDTH * n_tiles):
        store(target, WIDTH * c, 0.0)
    for c in range(WIDTH):
        target[TILE * (n_tiles - 1) + (WIDTH + 1) * c] = diagonal


@fused
def add_products(target: Pointer, left: Pointer, right: Pointer, count: int, sign: float) -> None:
    """Add sign × left × rightᵀ to a tile, where left and right are `count` tiles long."""
    sums = scratch_tile()
    for first in range(0, WIDTH, _AT_ONCE):
        for c in range(_AT_ONCE):
            store(sums, WIDTH * c, 0.0)
        for k in range(WIDTH * count):
            column, row = load(left, WIDTH * k), at(right, WIDTH * k + first)
            for c in range(_AT_ONCE):
                store(sums, WIDTH * c, load(sums, WIDTH * c) + column * row[c])
        for c in range(_AT_ONCE):
            place = WIDTH * (first + c)
            store(target, place, load(target, place) + load(sums, WIDTH * c) * sign)


@fused
def triangle(rows: int) -> int:
    """Return where a row of tiles starts in a full lower triangle."""
    return TILE * (rows * (rows + 1) // 2)


@fused
def add_gram(gram: Pointer, rows: Pointer, sides: Sides, count: int, sign: float) -> None:
    """Add sign × rows × rowsᵀ to a lower triangle, where each row is `count` tiles long."""
    for i in range(sides.first, sides.stop):
        for j in range(sides.first, i + 1):
            left, right = at(rows, sides.stride * i), at(rows, sides.stride * j)
            add_products(at(gram, triangle(i) + TILE * j), left, right, count, sign)


@fused
def _divide_column(tile: Pointer, diagonal: Pointer, c: int) -> None:
    column = load(tile, WIDTH * c)
    for k in range(c):
        column = column - load(tile, WIDTH * k) * diagonal[WIDTH * k + c]
    store(tile, WIDTH * c, column * diagonal[(WIDTH + 1) * c])


@fused
def divide(tile: Pointer, diagonal: Pointer) -> None:
    """Replace a tile by tile × L⁻ᵀ, where `diagonal` is L as `factor` left it."""
    _divide_column(tile, diagonal, 0)
    _divide_column(tile, diagonal, 1)
    _divide_column(tile, diagonal, 2)
    _divide_column(tile, diagonal, 3)
    _divide_column(tile, diagonal, 4)
    _divide_column(tile, diagonal, 5)
    _divide_column(tile, diagonal, 6)
    _divide_column(tile, diagonal, 7)


@fused
def _eliminate(tile: Pointer, k: int) -> None:
    column = load(tile, WIDTH * k)
    scaled = column * (1.0 / tile[(WIDTH + 1) * k])
    for c in range(k + 1, WIDTH):
        store(tile, WIDTH * c, load(tile, WIDTH * c) - scaled * tile[WIDTH * k + c])


@fused
def factor(target: Pointer) -> float:
    """Replace a tile by its Cholesky factor, with the diagonal inverted. Return ln det.

    The result is NaN if the tile is not positive definite.
    """
    tile = scratch_tile()
    copy(tile, target)
    # Written out so that the tile stays in registers. The square roots wait until the end,
    # because each step depends on the last and they would double its latency.
    _eliminate(tile, 0)
    _eliminate(tile, 1)
    _eliminate(tile, 2)
    _eliminate(tile, 3)
    _eliminate(tile, 4)
    _eliminate(tile, 5)
    _eliminate(tile, 6)
    product = 1.0
    for k in range(WIDTH):
        inverse_root = 1.0 / math.sqrt(tile[(WIDTH + 1) * k])
        store(target, WIDTH * k, load(tile, WIDTH * k) * inverse_root)
        target[(WIDTH + 1) * k] = inverse_root
        product *= inverse_root
    return -2.0 * LN2 * log2(product) + 0.0 * product


@fused
def solve(row: Pointer, start: int, stop: int, matrix: Pointer, shape: Pointer) -> None:
    """Replace tiles `start` to `stop` of a row by row × L⁻ᵀ; earlier tiles count as zero.

    ``shape[j]`` holds the first tile of row j of the factor L, and the row's offset in `matrix`.
    """
    for j in range(start, stop):
        other, first, tile = at(matrix, shape[j, 1]), max(start, shape[j, 0]), at(row, TILE * j)
        if first < j:
            add_products(tile, at(row, TILE * first), at(other, TILE * first), j - first, -1.0)
        divide(tile, at(other, TILE * j))


@fused
def cholesky(matrix: Pointer, shape: Pointer, n_rows: int) -> float:
    """Factor the lower triangle of a matrix in place, and return ln det."""
    log_det = 0.0
    for i in range(n_rows):
        first, row = shape[i, 0], at(matrix, shape[i, 1])
        solve(row, first, i, matrix, shape)
        left = at(row, TILE * first)
        add_products(at(row, TILE * i), left, left, i - first, -1.0)
        log_det += factor(at(row, TILE * i))
    return log_det
