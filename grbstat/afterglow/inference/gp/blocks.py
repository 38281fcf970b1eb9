"""The compiled likelihood: a block for each band, and a slow term that all bands share.

The covariance is K + S H Hᵀ, where K is block diagonal, and H holds seven smooth features
of time. Each block solves for the features and the residual together, as
the eight lanes of one right-hand side Y = [√S H, r]. Woodbury's identity then needs only the
8 × 8 matrix I + Yᵀ K⁻¹ Y, whose last pivot is one plus the quadratic form of Eq. 2.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import LN2, compiled, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Pointer, at, load, store
from grbstat.afterglow.inference.gp import band as forms
from grbstat.afterglow.inference.gp import series
from grbstat.afterglow.inference.gp.faint import faint_term
from grbstat.afterglow.inference.gp.tiles import (
    TILE,
    add_products,
    cholesky,
    divide,
    factor,
    fill,
    solve,
)
from grbstat.arrays import Floats

Integers = NDArray[np.int64]

#: Rows of `points`. A detection has its log10 flux and that number's variance. A faint point has
#: its flux over σ, and log10 σ.
TIME, LEVEL, NOISE, IS_LIMIT = range(4)
#: Columns of `bands`: where a band starts in `points` and in the model's output, how many
#: detections and faint points follow, where its hyperparameters are in `values`, and which
#: detection has the least noise.
START, SOURCE, N_DETECTED, N_FAINT, AMPLITUDE, LENGTH, SCALE, SHARED, FINEST = range(9)
N_FEATURES = WIDTH - 1

_LN_2PI = math.log(2.0 * math.pi)
_PENDING = TILE + WIDTH  # what eight faint points keep until every band is solved


@fused
def _whole(n: int) -> int:
    return (n + WIDTH - 1) // WIDTH * WIDTH


@fused
def _aligned(memory: Floats) -> Pointer:
    return at(memory, (-np.int64(memory.ctypes.data) % 64) // 8)


@compiled
def chi2_log_likelihood(
    model: Floats, values: Floats, points: Floats, features: Floats, bands: Integers
) -> float:
    """Return ln L for independent points with their stated errors."""
    result = 0.0
    for b in range(len(bands)):
        start, source, n = bands[b, START], bands[b, SOURCE], bands[b, N_DETECTED]
        levels, variances = at(points[LEVEL], start), at(points[NOISE], start)
        predicted = at(model, source)
        for i in range(n):
            residual = levels[i] - predicted[i]
            result -= 0.5 * (
                residual * residual / variances[i] + LN2 * log2(variances[i]) + _LN_2PI
            )
        for i in range(bands[b, N_FAINT]):
            result += _faint(points, start + _whole(n) + i, predicted[n + i], 0.0)
    return result


@fused
def _faint(points: Floats, i: int, log10_flux: float, variance: float) -> float:
    is_limit = points[IS_LIMIT, i] > 0
    return faint_term(points[LEVEL, i], points[NOISE, i], is_limit, log10_flux, variance)


@compiled
def gp_log_likelihood(
    model: Floats, values: Floats, points: Floats, features: Floats, bands: Integers
) -> float:
    """Return ln L of Eqs. 2-4, with the terms of the faint points, given log10 of the model."""
    size = points.shape[1]
    fixed = TILE * 6 + (WIDTH + _PENDING // WIDTH) * size
    memory = np.empty(fixed + TILE * 120)
    gram = _aligned(memory)
    bumps, columns = at(gram, TILE), at(gram, TILE * 6)
    pending = at(columns, WIDTH * size)
    room, n_room = at(gram, fixed), TILE * 119
    extra = memory
    shape = np.empty((size // WIDTH, 2), np.int64)

    result = 0.0
    fill(gram, 1, 1.0)
    for b in range(len(bands)):
        start, source = bands[b, START], bands[b, SOURCE]
        n, n_faint = bands[b, N_DETECTED], bands[b, N_FAINT]
        amplitude, length = values[bands[b, AMPLITUDE]], values[bands[b, LENGTH]]
        noise = values[bands[b, SCALE]] ** 2
        shared = math.sqrt(values[bands[b, SHARED]]) if bands[b, SHARED] >= 0 else 0.0
        times, variances = at(points[TIME], start), at(points[NOISE], start)
        faint = start + _whole(n)

        for i in range(_whole(n)):
            store(columns, WIDTH * i, load(features, WIDTH * (start + i)) * shared)
        for i in range(n):
            columns[WIDTH * i + N_FEATURES] = points[LEVEL, start + i] - model[source + i]

        earliest, latest = times[0], times[max(n - 1, 0)]
        if n_faint:
            earliest = min(earliest, points[TIME, faint])
            latest = max(latest, points[TIME, faint + n_faint - 1])
        contrast = amplitude / (noise * variances[bands[b, FINEST]]) if n else 0.0
        n_rows, n_tiles, form = forms.plan(times, n, latest - earliest, length, contrast, shape)
        by_weights, middle = form != forms.POINTS, 0.5 * (earliest + latest)
        needed = TILE * (n_tiles + 3 * n_rows)
        if needed > n_room:
            extra = np.empty(needed + WIDTH)
            room, n_room = _aligned(extra), needed
        matrix, cross = room, at(room, TILE * n_tiles)

        if n_rows > len(shape):
            shape = np.empty((n_rows, 2), np.int64)
        solved, centres = at(cross, TILE * n_rows), at(cross, 2 * TILE * n_rows)
        if form == forms.SERIES:
            rate = height = 0.0
            log_det = series.over_series(
                matrix, shape, n_rows, solved, gram, bumps, columns,
                times, variances, n, amplitude, middle, length, noise,
            )  # fmt: skip
        elif form == forms.BUMPS:
            forms.lay_out_bumps(matrix, shape, centres, n_rows, earliest, length)
            rate, height, log_det = forms.over_bumps(
                matrix, shape, centres, n_rows, solved, gram, bumps, columns,
                times, variances, n, amplitude, length, noise,
            )  # fmt: skip
        else:
            solved, centres, log_det = columns, times, 0.0
            rate, height = forms.over_points(
                matrix, shape, times, variances, n, amplitude, length, noise
            )
        log_det += cholesky(matrix, shape, n_rows)
        solve(solved, 0, n_rows, matrix, shape)
        add_products(gram, solved, solved, n_rows, -1.0 if by_weights else 1.0)
        result -= 0.5 * (log_det + n * _LN_2PI)

        for i in range(faint, faint + n_faint, WIDTH):
            # Eight faint points at a time: what the band's detections say about each.
            kept = at(pending, i // WIDTH * _PENDING)
            where = load(points[TIME], i)
            if form == forms.SERIES:
                series.at_points(cross, n_rows, where, amplitude, middle, length)
            else:
                for j in range(n_rows):
                    tile = at(cross, TILE * j)
                    forms.bell_tile(tile, where, at(centres, WIDTH * j), rate, height)
            solve(cross, 0, n_rows, matrix, shape)
            for k in range(WIDTH):
                for c in range(WIDTH):
                    kept[WIDTH * c + k] = features[i + k, c] * shared
            add_products(kept, cross, solved, n_rows, -1.0)
            explained = load(kept, 0) * 0.0
            for c in range(WIDTH * n_rows):
                explained = explained + load(cross, WIDTH * c) * load(cross, WIDTH * c)
            store(kept, TILE, explained if by_weights else amplitude - explained)

    log_det = factor(gram)
    last_pivot = 1.0 / gram[TILE - 1] ** 2
    result -= 0.5 * (log_det - LN2 * log2(last_pivot) + last_pivot - 1.0)
    for b in range(len(bands)):
        if bands[b, N_FAINT]:
            result += _faint_terms(model, points, bands[b], pending, gram)
    # Reading them here keeps both allocations alive while pointers into them are in use.
    return result + 0.0 * (len(memory) + len(extra))


@fused
def _faint_terms(
    model: Floats, points: Floats, band: Integers, pending: Pointer, gram: Pointer
) -> float:
    """Finish the predictions at a band's faint points, now that the shared term is known."""
    result = 0.0
    faint, source = band[START] + _whole(band[N_DETECTED]), band[SOURCE] + band[N_DETECTED]
    for i in range(0, band[N_FAINT], WIDTH):
        kept = at(pending, (faint + i) // WIDTH * _PENDING)
        divide(kept, gram)
        for k in range(min(WIDTH, band[N_FAINT] - i)):
            variance = kept[TILE + k]
            for c in range(N_FEATURES):
                variance += kept[WIDTH * c + k] ** 2
            shift = -kept[WIDTH * N_FEATURES + k] / gram[TILE - 1]
            result += _faint(points, faint + i + k, model[source + i + k] + shift, variance)
    return result
