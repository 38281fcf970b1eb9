"""The table method: interpolate the spectral features with cubic B-splines.

A call first reduces the table to the jet's two angles, over just the times that it needs. It then
takes the points eight at a time, in order of time, so that they share a few of the nodes.
"""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, Pointer, at, load, scratch_tile, store
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.frame import DISTANCE, STRETCH
from grbstat.afterglow.models.jet.archive import FOLDER, Table, read
from grbstat.afterglow.models.jet.grid import TIMES, locate
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.radiation import THETA_0, THETA_OBS, P, scales
from grbstat.afterglow.models.jet.spectrum import (
    N_FEATURES,
    N_STORED,
    P_PIVOT,
    SLOPED,
    Features,
    Four,
    spectrum,
)
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

# A plan is one array, since each argument slows a call. After these entries come the blocks.
_K, _IS_GAUSSIAN, _START, _SPAN, _EARLIEST, _LATEST = range(6)
_HEADER = 8
# A block: log2 of t and of ν for eight points, their places in the output, and their range of t.
_LOG_T, _LOG_NU, _PLACE, _FIRST, _LAST, _BLOCK = 0, 8, 16, 24, 25, 32


def steps(
    medium: str, structure: str, nodes: Nodes, values: Floats, out: Floats, folder: Path = FOLDER
) -> list[Step]:
    """Return the steps that fill `out` with log10 of the flux [mJy]."""
    k = MEDIA[medium].k
    plan = _plan(k, structure == "gaussian", *TIMES[k], nodes.t, nodes.nu)
    return [Step(_evaluate, read(medium, structure, folder), plan, nodes.state, values, out)]


def features(medium: str, structure: str, values: Floats, t: Floats) -> Floats:
    """Return the features (N_FEATURES, n_times) at rest-frame times."""
    k, out = MEDIA[medium].k, np.empty((N_FEATURES, len(t)))
    plan = _plan(k, structure == "gaussian", *TIMES[k], t, t)
    _features(read(medium, structure), plan, values, out)
    return out


@compiled
def _plan(k: float, is_gaussian: bool, start: float, end: float, t: Floats, nu: Floats) -> Floats:
    """Lay the points out in blocks, sorted by counting into bins of half an octave in time."""
    n = len(t)
    log_t, log_nu = np.empty(n), np.empty(n)
    for j in range(n):
        log_t[j], log_nu[j] = log2(t[j]), log2(nu[j])
    earliest, latest = (log_t.min(), log_t.max()) if n else (0.0, 0.0)
    taken = np.zeros(int(2.0 * (latest - earliest)) + 2, np.int64)
    for j in range(n):
        taken[int(2.0 * (log_t[j] - earliest)) + 1] += 1
    taken = np.cumsum(taken)

    plan = np.empty(_HEADER + _BLOCK * ((n + WIDTH - 1) // WIDTH))
    for i, entry in enumerate((k, 1.0 * is_gaussian, start, end - start, earliest, latest)):
        plan[i] = entry
    for j in range(n):
        which = int(2.0 * (log_t[j] - earliest))
        block, lane = divmod(taken[which], WIDTH)
        taken[which] += 1
        here = _HEADER + _BLOCK * block
        # The last point also fills the rest of its block.
        for i in range(here + lane, here + (WIDTH if taken[which] == n else lane + 1)):
            plan[i + _LOG_T], plan[i + _LOG_NU], plan[i + _PLACE] = log_t[j], log_nu[j], j
    for here in range(_HEADER, len(plan), _BLOCK):
        first = last = plan[here + _LOG_T]
        for lane in range(1, WIDTH):
            first = min(first, plan[here + _LOG_T + lane])
            last = max(last, plan[here + _LOG_T + lane])
        plan[here + _FIRST], plan[here + _LAST] = first, last
    return plan


@fused
def spline(x: Lanes) -> Lanes:
    """Return the cubic B-spline centred on 0."""
    outer = max(2.0 - max(x, 0.0 - x), 0.0)
    inner = max(outer - 1.0, 0.0)
    return outer * outer * (outer * (1.0 / 6.0)) - inner * inner * (inner * (2.0 / 3.0))


@fused
def stencil(position: float, n_coefficients: int) -> tuple[int, Four]:
    """Return the first of the four coefficients at a position from 0 to 1, and their weights."""
    x = position * (n_coefficients - 3)
    cell = min(max(int(x), 0), n_coefficients - 4)
    x -= cell
    return cell, (spline(x + 1.0), spline(x), spline(x - 1.0), spline(x - 2.0))


@fused
def _window(table: Table, plan: Floats, values: Floats, time: float) -> tuple[Floats, float, float]:
    """Return this jet's time nodes, and a and b such that log2 t falls at node a × log2 t + b."""
    n_openings, n_views, n_times, _ = table.shape
    opening, view, size = locate(plan[_IS_GAUSSIAN] > 0.0, values[THETA_0], values[THETA_OBS])
    density = (n_times - 3) / plan[_SPAN]
    shift = 1.0 - density * (plan[_START] + time + 2.0 * size / (3.0 - plan[_K]))
    # Two nodes at least come from the table, so that there is a slope to go on with.
    first = min(math.floor(plan[_EARLIEST] * density + shift) - 2, n_times - 2)
    end = max(math.floor(plan[_LATEST] * density + shift) + 4, 2)
    nodes = np.zeros((end - first) * N_STORED)
    known, beyond = (max(first, 0) - first) * N_STORED, (min(end, n_times) - first) * N_STORED

    (row, across), (column, along) = stencil(opening, n_openings), stencil(view, n_views)
    flat, stride, inside = table.reshape(-1), n_times * N_STORED, nodes[known:beyond]
    for i in range(4):
        start = ((row + i) * n_views + column) * stride + max(first, 0) * N_STORED
        a, b = flat[start:], flat[start + stride :]
        c, d = flat[start + 2 * stride :], flat[start + 3 * stride :]
        weight = across[i]
        for j in range(len(inside)):
            mixed = along[0] * a[j] + along[1] * b[j] + along[2] * c[j] + along[3] * d[j]
            inside[j] += weight * mixed
    excess = values[P] - P_PIVOT
    for start in range(known, beyond, N_STORED):
        node = at(nodes, start)
        for i in range(len(SLOPED)):
            node[SLOPED[i]] += excess * node[N_FEATURES + i]
    # Outside the table the flow is self-similar, and the features are straight lines.
    for j in range(known - 1, -1, -1):
        nodes[j] = 2.0 * nodes[j + N_STORED] - nodes[j + 2 * N_STORED]
    for j in range(beyond, len(nodes)):
        nodes[j] = 2.0 * nodes[j - N_STORED] - nodes[j - 2 * N_STORED]
    return nodes, density, shift - first


@fused
def _add(sums: Four, weight: Lanes, node: Pointer) -> Four:
    a, b, c, d = sums
    return a + weight * node[0], b + weight * node[1], c + weight * node[2], d + weight * node[3]


@fused
def _interpolate(nodes: Pointer, block: Pointer, density: float, shift: float) -> Features:
    """Return the features at the times of one block."""
    position = load(block, _LOG_T) * density + shift
    zero = position * 0.0
    laws = shifts = rise = softness = (zero, zero, zero, zero)
    first, last = int(block[_FIRST] * density + shift), int(block[_LAST] * density + shift)
    for i in range(first - 1, last + 3):
        weight = spline(position - i)
        laws = _add(laws, weight, at(nodes, i * N_STORED))
        shifts = _add(shifts, weight, at(nodes, i * N_STORED + 4))
        rise = _add(rise, weight, at(nodes, i * N_STORED + 8))
        softness = _add(softness, weight, at(nodes, i * N_STORED + 12))
    return laws, shifts, rise, softness


@fused
def _scatter(lanes: Lanes, block: Pointer, spare: Pointer, out: Pointer) -> None:
    """Put a block's results in its points' places."""
    store(spare, 0, lanes)
    for lane in range(WIDTH):
        out[int(block[_PLACE + lane])] = spare[lane]


@compiled
def _evaluate(table: Table, plan: Floats, state: Floats, values: Floats, out: Floats) -> None:
    time, flux, nu_m, nu_c, depth = scales(values, plan[_K])
    stretch = state[STRETCH]
    nodes, density, shift = _window(table, plan, values, time + stretch)
    offset = (flux + stretch - 2.0 * state[DISTANCE]) / LOG2_10
    p, spare = values[P], scratch_tile()
    for start in range(_HEADER, len(plan), _BLOCK):
        block = at(plan, start)
        here = _interpolate(nodes, block, density, shift)
        x = load(block, _LOG_NU) + stretch
        scaled = spectrum(here, x - nu_m, x - nu_c, depth - 2.0 * x, p)
        _scatter(offset + scaled * (1.0 / LOG2_10), block, spare, at(out, 0))


@compiled
def _features(table: Table, plan: Floats, values: Floats, out: Floats) -> None:
    nodes, density, shift = _window(table, plan, values, scales(values, plan[_K])[0])
    spare = scratch_tile()
    for start in range(_HEADER, len(plan), _BLOCK):
        block = at(plan, start)
        laws, shifts, rise, softness = _interpolate(nodes, block, density, shift)
        for row, lanes in enumerate(laws + shifts + rise + softness):
            _scatter(lanes, block, spare, at(out[row], 0))
