"""Points in blocks of eight, each with its weights on a few nodes in time.

What depends on time alone is found at nodes one octave apart, and carried to the points by a
Catmull-Rom spline. The nodes lie at whole powers of two seconds, whatever the points.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import compiled, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, Pointer, at, lane, load
from grbstat.afterglow.models.jet.spectrum import Features, Four
from grbstat.arrays import Floats

Singles = NDArray[np.float32]
Places = NDArray[np.int32]

#: How many nodes a block's points may draw on.
_SPAN = 6
#: A block: log2 of its points' frequencies, their weights on each node, and the first node.
LOG_NU, _WEIGHTS, _FIRST = 0, WIDTH, WIDTH * (_SPAN + 1)
_BLOCK = _FIRST + WIDTH


@compiled
def arrange(t: Floats, nu: Floats) -> tuple[Singles, Singles, Places]:
    """Return log2 of the nodes' times, the blocks, and which point is in each of their lanes."""
    n = len(t)
    log_t, log_nu = np.empty(n), np.empty(n)
    for j in range(n):
        log_t[j], log_nu[j] = log2(t[j]), log2(nu[j])
    first, last = (math.floor(log_t.min()) - 1, math.floor(log_t.max()) + 2) if n else (0, 0)
    times = np.empty(WIDTH * ((last - first) // WIDTH + 1), np.float32)
    for i in range(len(times)):
        times[i] = min(first + i, last)

    taken, order = np.zeros(len(times), np.int64), np.empty(n, np.int32)
    for j in range(n):
        taken[math.floor(log_t[j]) - first] += 1
    taken = np.cumsum(taken)
    for j in range(n):
        cell = math.floor(log_t[j]) - first - 1
        order[taken[cell]] = j
        taken[cell] += 1

    most = n // WIDTH + len(times)
    blocks, places = np.zeros((most, _BLOCK), np.float32), np.empty((most, WIDTH), np.int32)
    b = done = 0
    while done < n:
        j = order[done]
        start = min(math.floor(log_t[j]) - first - 1, len(times) - _SPAN)
        blocks[b, _FIRST] = start
        for i in range(WIDTH):  # Lanes that are left over repeat the last point.
            if done < n and math.floor(log_t[order[done]]) - first + 2 < start + _SPAN:
                j, done = order[done], done + 1
            cell = math.floor(log_t[j])
            x, here = log_t[j] - cell, _WEIGHTS + WIDTH * (cell - first - 1 - start) + i
            places[b, i], blocks[b, LOG_NU + i] = j, log_nu[j]
            blocks[b, here] = -0.5 * x * (1.0 - x) * (1.0 - x)
            blocks[b, here + WIDTH] = 1.0 + x * x * (1.5 * x - 2.5)
            blocks[b, here + 2 * WIDTH] = x * (0.5 + x * (2.0 - 1.5 * x))
            blocks[b, here + 3 * WIDTH] = -0.5 * x * x * (1.0 - x)
        b += 1
    return times, blocks[:b], places[:b]


@fused
def block_of(blocks: Singles, b: int) -> Pointer:
    """Return the address of a block."""
    return at(blocks, b * _BLOCK)


@fused
def row_at(rows: Singles, row: int, block: Pointer) -> Lanes:
    """Return one of the rows (n_rows, n_nodes) at a block's points."""
    nodes = at(rows, row * rows.shape[1] + int(block[_FIRST]))
    even, odd = load(block, _WEIGHTS) * nodes[0], load(block, _WEIGHTS + WIDTH) * nodes[1]
    for i in range(2, _SPAN, 2):
        even = even + load(block, _WEIGHTS + WIDTH * i) * nodes[i]
        odd = odd + load(block, _WEIGHTS + WIDTH * (i + 1)) * nodes[i + 1]
    return even + odd


@fused
def _four_at(rows: Singles, row: int, block: Pointer) -> Four:
    a, b = row_at(rows, row, block), row_at(rows, row + 1, block)
    return a, b, row_at(rows, row + 2, block), row_at(rows, row + 3, block)


@fused
def features_at(rows: Singles, block: Pointer) -> Features:
    """Return the spectrum's features at a block's points."""
    laws, shifts = _four_at(rows, 0, block), _four_at(rows, 4, block)
    return laws, shifts, _four_at(rows, 8, block), _four_at(rows, 12, block)


@fused
def scatter(lanes: Lanes, places: Places, b: int, out: Floats) -> None:
    """Put a block's results in its points' places."""
    for i in range(WIDTH):
        out[np.uint32(places[b, i])] = lane(lanes, i)


@compiled
def rows_at_points(rows: Singles, blocks: Singles, places: Places, out: Floats) -> None:
    """Fill `out` (n_rows, n_points) with the first rows at every point."""
    for row in range(len(out)):
        for b in range(len(blocks)):
            scatter(row_at(rows, row, block_of(blocks, b)), places, b, out[row])
