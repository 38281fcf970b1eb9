"""One jet's features at any scaled times, in single precision, from tables of any structure."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, fused
from grbstat.afterglow.compiled.lanes import WIDTH, Pointer, at, floor, lane, load, store
from grbstat.afterglow.models.jet.archive import FOLDER, Table, read
from grbstat.afterglow.models.jet.engine import SLOPE
from grbstat.afterglow.models.jet.grid import place
from grbstat.afterglow.models.jet.points import Singles
from grbstat.afterglow.models.jet.radiation import THETA_0, THETA_OBS
from grbstat.afterglow.models.jet.table import spline, stencil
from grbstat.arrays import Floats

#: A jet's `mixture` of the table's runs in time: for each four views, the first run and 4 weights.
_ENTRY = 5
MIXTURE = 16 * _ENTRY


@cache
def joined(medium: str, structure: str, parts: tuple[str, ...], folder: Path = FOLDER) -> Table:
    """Return these parts side by side, as (slope, opening angle, viewing angle, time, feature).

    All are on the coarser grid of times, and the features are padded to whole lanes.
    """
    tables = [read(medium, structure, folder, part) for part in parts]
    n_times = min(table.shape[-2] for table in tables)
    for i, table in enumerate(tables):
        if table.shape[-2] > n_times:
            tables[i] = _coarsening(table.shape[-2], n_times) @ table
    width = sum(table.shape[-1] for table in tables)
    tables.append(np.zeros((*tables[0].shape[:-1], -width % WIDTH), np.float32))
    whole = np.concatenate(tables, axis=-1)
    return aligned(whole.reshape(-1, *whole.shape[-4:]))


def _coarsening(n_fine: int, n_coarse: int) -> Singles:
    """Return the matrix that takes a spline's coefficients to those of the closest coarser one."""
    x = np.linspace(0.0, 1.0, 4 * n_fine)[:, None]
    distances = (np.abs(x * (n - 3) + 1 - np.arange(n)) for n in (n_fine, n_coarse))
    fine, coarse = (np.maximum(2 - d, 0) ** 3 - 4 * np.maximum(1 - d, 0) ** 3 for d in distances)
    return np.linalg.lstsq(coarse, fine)[0].astype(np.float32)


def aligned(values: Singles) -> Singles:
    """Return a copy that starts on a line of the cache, so that no lanes straddle two."""
    spare = np.empty(values.size + 16, np.float32)
    copy = spare[-spare.ctypes.data % 64 // 4 :][: values.size].reshape(values.shape)
    copy[:] = values
    return copy


@compiled
def mix(table: Table, structure: int, burst: Floats, mixture: Singles) -> float:
    """Fill `mixture` for this jet, and return log2 of the jet's size."""
    n_slopes, n_openings, n_views, _, _ = table.shape
    slope, opening, view, size = place(structure, burst[THETA_0], burst[THETA_OBS], burst[SLOPE])
    sheet, between = stencil(slope, n_slopes) if n_slopes > 1 else (0, (1.0, 0.0, 0.0, 0.0))
    (row, across), (column, along) = stencil(opening, n_openings), stencil(view, n_views)
    for s in range(min(n_slopes, 4)):
        for i in range(4):
            entry = at(mixture, (4 * s + i) * _ENTRY)
            entry[0] = ((sheet + s) * n_openings + row + i) * n_views + column
            for j in range(4):
                entry[1 + j] = between[s] * across[i] * along[j]
    return size


@fused
def reduce(table: Table, mixture: Pointer, start: int, n: int, out: Pointer) -> None:
    """Fill `out` with the mixture of the table's runs: `n` of their numbers, from `start` on."""
    source, run = at(table, start), table.shape[-2] * table.shape[-1]
    for j in range(0, n, WIDTH):
        store(out, j, 0.0)
    for i in range(4 * min(table.shape[0], 4)):
        entry = at(mixture, i * _ENTRY)
        a, u, v, w, x = at(source, int(entry[0]) * run), entry[1], entry[2], entry[3], entry[4]
        b, c, d = at(a, run), at(a, 2 * run), at(a, 3 * run)
        for j in range(0, n, WIDTH):
            first = load(out, j) + u * load(a, j) + v * load(b, j)
            store(out, j, first + w * load(c, j) + x * load(d, j))


@fused
def look_up(table: Table, mixture: Pointer, places: Pointer, n: int, work: Pointer) -> None:
    """Fill `work` with the features (n, n_features) at `places`, which count the nodes in time.

    It needs room for n + n_times + 5 rows of features. Power laws go on outside the table.
    """
    n_times, width = table.shape[-2:]
    lows = highs = load(places, 0)
    for j in range(WIDTH, n, WIDTH):
        lows, highs = min(lows, load(places, j)), max(highs, load(places, j))
    low, high = lane(lows, 0), lane(highs, 0)
    for i in range(1, WIDTH):
        low, high = min(low, lane(lows, i)), max(high, lane(highs, i))
    first = min(max(int(low), 1), n_times - 3) - 1
    end = min(max(int(high), 1), n_times - 3) + 3
    nodes, length = at(work, n * width), (end - first) * width
    reduce(table, mixture, first * width, length, nodes)
    spare = at(nodes, length)
    for j in range(0, n, WIDTH):
        inside = min(max(load(places, j), 1.0), n_times - 2.0)
        cell = min(floor(inside), n_times - 3.0)
        x, beyond = inside - cell, load(places, j) - inside
        store(spare, 0, (cell - (first + 1)) * width)
        store(spare, WIDTH, spline(x + 1.0))
        store(spare, 2 * WIDTH, spline(x) - beyond)
        store(spare, 3 * WIDTH, spline(x - 1.0) + beyond)
        store(spare, 4 * WIDTH, spline(x - 2.0))
        for i in range(WIDTH):
            node, out = at(nodes, int(spare[i])), at(work, (j + i) * width)
            a, b = spare[WIDTH + i], spare[2 * WIDTH + i]
            c, d = spare[3 * WIDTH + i], spare[4 * WIDTH + i]
            for k in range(0, width, WIDTH):
                early = a * load(node, k) + b * load(node, width + k)
                store(out, k, early + c * load(node, 2 * width + k) + d * load(node, 3 * width + k))
