"""The compiled likelihood: a block for each band, and smooth terms that bands share.

The covariance is K + H Hᵀ, where K is block diagonal, and H holds smooth features of time, times
their sizes. Each block solves for the features and the residual together, as the lanes of a
right-hand side Y = [H, r]. Woodbury's identity then needs only the small matrix I + Yᵀ K⁻¹ Y,
whose last pivot is one plus the quadratic form of Eq. 2.

Y has sides of eight lanes. The last holds the seven features that all bands share, and r. Any
others hold the features that are common to the optical bands, and the other bands skip them.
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
    Sides,
    add_gram,
    add_products,
    cholesky,
    fill,
    solve,
    triangle,
)
from grbstat.arrays import Floats

Integers = NDArray[np.int64]

#: Rows of `points`. A detection has its log10 flux and that number's variance. A faint point has
#: its flux over σ, and log10 σ.
TIME, LEVEL, NOISE, IS_LIMIT = range(4)
#: Columns of `bands`: where a band starts in `points` and in the model's output, how many
#: detections and faint points follow, where its hyperparameters are in `values`, and which
#: detection has the least noise.
START, SOURCE, N_DETECTED, N_FAINT, AMPLITUDE, LENGTH, SCALE, SHARED, COMMON, FINEST = range(10)

_LN_2PI = math.log(2.0 * math.pi)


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
    n_sides, size = len(features), points.shape[1]
    last, stride = n_sides - 1, WIDTH * size
    fixed = triangle(n_sides) + TILE * (5 + n_sides) + 2 * n_sides * stride + size
    memory = np.empty(fixed + TILE * 120)
    gram = _aligned(memory)
    bumps = at(gram, triangle(n_sides))
    columns = at(bumps, TILE * (5 + n_sides))
    # Eight faint points keep a tile for each side, and their variances, until all bands are solved.
    pending, n_pending = at(columns, n_sides * stride), TILE * n_sides + WIDTH
    room, n_room = at(gram, fixed), TILE * 119
    extra = memory
    shape = np.empty((max(size // WIDTH, n_sides), 2), np.int64)

    result = 0.0
    for q in range(n_sides):
        fill(at(gram, triangle(q)), q + 1, 1.0)
    for b in range(len(bands)):
        start, source = bands[b, START], bands[b, SOURCE]
        n, n_faint = bands[b, N_DETECTED], bands[b, N_FAINT]
        amplitude, length = values[bands[b, AMPLITUDE]], values[bands[b, LENGTH]]
        noise = values[bands[b, SCALE]] ** 2
        shared = math.sqrt(values[bands[b, SHARED]]) if bands[b, SHARED] >= 0 else 0.0
        common = math.sqrt(values[bands[b, COMMON]]) if bands[b, COMMON] >= 0 else 0.0
        sides = Sides(0 if bands[b, COMMON] >= 0 else last, n_sides, stride)
        times, variances = at(points[TIME], start), at(points[NOISE], start)
        faint = start + _whole(n)

        for q in range(sides.first, n_sides):
            scale = shared if q == last else common
            for i in range(stride * q, stride * q + WIDTH * _whole(n), WIDTH):
                store(columns, i, load(features, WIDTH * start + i) * scale)
        residuals = at(columns, stride * last + WIDTH - 1)
        for i in range(n):
            residuals[WIDTH * i] = points[LEVEL, start + i] - model[source + i]

        earliest, latest = times[0], times[max(n - 1, 0)]
        if n_faint:
            earliest = min(earliest, points[TIME, faint])
            latest = max(latest, points[TIME, faint + n_faint - 1])
        contrast = amplitude / (noise * variances[bands[b, FINEST]]) if n else 0.0
        n_rows, n_tiles, form = forms.plan(times, n, latest - earliest, length, contrast, shape)
        by_weights, middle = form != forms.POINTS, 0.5 * (earliest + latest)
        needed = TILE * (n_tiles + (2 + n_sides) * n_rows)
        if needed > n_room:
            extra = np.empty(needed + WIDTH)
            room, n_room = _aligned(extra), needed
        matrix, cross = room, at(room, TILE * n_tiles)

        if n_rows > len(shape):
            shape = np.empty((n_rows, 2), np.int64)
        centres, solved = at(cross, TILE * n_rows), at(cross, 2 * TILE * n_rows)
        if form == forms.SERIES:
            rate = height = 0.0
            log_det = series.over_series(
                matrix, shape, n_rows, solved, gram, bumps, columns, sides,
                times, variances, n, amplitude, middle, length, noise,
            )  # fmt: skip
        elif form == forms.BUMPS:
            forms.lay_out_bumps(matrix, shape, centres, n_rows, earliest, length)
            rate, height, log_det = forms.over_bumps(
                matrix, shape, centres, n_rows, solved, gram, bumps, columns, sides,
                times, variances, n, amplitude, length, noise,
            )  # fmt: skip
        else:
            solved, centres, log_det = columns, times, 0.0
            rate, height = forms.over_points(
                matrix, shape, times, variances, n, amplitude, length, noise
            )
        log_det += cholesky(matrix, shape, n_rows)
        sides = Sides(sides.first, n_sides, TILE * n_rows if by_weights else stride)
        for q in range(sides.first, n_sides):
            solve(at(solved, sides.stride * q), 0, n_rows, matrix, shape)
        add_gram(gram, solved, sides, n_rows, -1.0 if by_weights else 1.0)
        result -= 0.5 * (log_det + n * _LN_2PI)

        for i in range(faint, faint + n_faint, WIDTH):
            # Eight faint points at a time: what the band's detections say about each.
            kept = at(pending, i // WIDTH * n_pending)
            where = load(points[TIME], i)
            if form == forms.SERIES:
                series.at_points(cross, n_rows, where, amplitude, middle, length)
            else:
                for j in range(n_rows):
                    tile = at(cross, TILE * j)
                    forms.bell_tile(tile, where, at(centres, WIDTH * j), rate, height)
            solve(cross, 0, n_rows, matrix, shape)
            for q in range(n_sides):
                tile, scale = at(kept, TILE * q), shared if q == last else common
                for k in range(WIDTH):
                    for c in range(WIDTH):
                        tile[WIDTH * c + k] = features[q, i + k, c] * scale
                if q >= sides.first:
                    add_products(tile, cross, at(solved, sides.stride * q), n_rows, -1.0)
            explained = load(kept, 0) * 0.0
            for c in range(WIDTH * n_rows):
                explained = explained + load(cross, WIDTH * c) * load(cross, WIDTH * c)
            store(kept, TILE * n_sides, explained if by_weights else amplitude - explained)

    for q in range(n_sides):
        shape[q, 0], shape[q, 1] = 0, triangle(q)
    log_det = cholesky(gram, shape, n_sides)
    last_pivot = 1.0 / gram[triangle(n_sides) - 1] ** 2
    result -= 0.5 * (log_det - LN2 * log2(last_pivot) + last_pivot - 1.0)
    for b in range(len(bands)):
        if bands[b, N_FAINT]:
            result += _faint_terms(model, points, bands[b], pending, gram, shape, n_sides)
    # Reading them here keeps both allocations alive while pointers into them are in use.
    return result + 0.0 * (len(memory) + len(extra))


@fused
def _faint_terms(
    model: Floats,
    points: Floats,
    band: Integers,
    pending: Pointer,
    gram: Pointer,
    shape: Integers,
    n_sides: int,
) -> float:
    """Finish the predictions at a band's faint points, now that the shared terms are known."""
    result, n_features = 0.0, WIDTH * n_sides - 1
    faint, source = band[START] + _whole(band[N_DETECTED]), band[SOURCE] + band[N_DETECTED]
    for i in range(0, band[N_FAINT], WIDTH):
        kept = at(pending, (faint + i) // WIDTH * (TILE * n_sides + WIDTH))
        solve(kept, 0, n_sides, gram, shape)
        for k in range(min(WIDTH, band[N_FAINT] - i)):
            variance = kept[TILE * n_sides + k]
            for c in range(n_features):
                variance += kept[WIDTH * c + k] ** 2
            shift = -kept[WIDTH * n_features + k] / gram[triangle(n_sides) - 1]
            result += _faint(points, faint + i + k, model[source + i + k] + shift, variance)
    return result
