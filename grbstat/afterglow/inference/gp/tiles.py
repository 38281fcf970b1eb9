"""Cholesky factorisation of a banded matrix, in tiles of 8 × 8.

A tile is 64 doubles, column after column, so that one column is one `Lanes`. A row of tiles is a
pointer to where its tile 0 would be; only the tiles from its `first` to the diagonal exist.
"""

from __future__ import annotations

import math

from grbstat.afterglow.compiled.fastmath import LN2, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Pointer, at, load, scratch_tile, store

TILE = WIDTH * WIDTH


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
def _subtract_product(tile: Pointer, left: Pointer, right: Pointer, sign: float) -> None:
    for k in range(WIDTH):
        column = load(left, WIDTH * k) * sign
        for c in range(WIDTH):
            store(tile, WIDTH * c, load(tile, WIDTH * c) - column * right[WIDTH * k + c])


@fused
def add_products(target: Pointer, left: Pointer, right: Pointer, count: int, sign: float) -> None:
    """Add sign × left × rightᵀ to a tile, where left and right are `count` tiles long."""
    tile = scratch_tile()
    copy(tile, target)
    for k in range(count):
        _subtract_product(tile, at(left, TILE * k), at(right, TILE * k), -sign)
    copy(target, tile)


@fused
def divide(tile: Pointer, diagonal: Pointer) -> None:
    """Replace a tile by tile × L⁻ᵀ, where `diagonal` is L as `factor` left it."""
    for k in range(WIDTH):
        column = load(tile, WIDTH * k) * diagonal[(WIDTH + 1) * k]
        store(tile, WIDTH * k, column)
        for c in range(WIDTH):
            if c > k:
                store(tile, WIDTH * c, load(tile, WIDTH * c) - column * diagonal[WIDTH * k + c])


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
    tile = scratch_tile()
    for j in range(start, stop):
        other = at(matrix, shape[j, 1])
        copy(tile, at(row, TILE * j))
        for k in range(max(start, shape[j, 0]), j):
            _subtract_product(tile, at(row, TILE * k), at(other, TILE * k), 1.0)
        divide(tile, at(other, TILE * j))
        copy(at(row, TILE * j), tile)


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
