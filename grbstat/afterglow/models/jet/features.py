"""Reduce the direct method's spectrum at one time to the features that a table stores."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, fused
from grbstat.afterglow.compiled.lanes import WIDTH, at, load, store
from grbstat.afterglow.models.jet import shell
from grbstat.afterglow.models.jet.direct import add_layers, escaping
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.moments import N_MOMENTS, tabulated_moments
from grbstat.afterglow.models.jet.radiation import P
from grbstat.afterglow.models.jet.spectrum import (
    DEPTH,
    N_FEATURES,
    N_STORED,
    NU_C,
    NU_M,
    P_PIVOT,
    PEAK,
    SLOPED,
    SOFT_SLOW,
    Four,
    spectrum,
)
from grbstat.afterglow.models.jet.state import FIELD, N_STATE, RADIUS, describe, mean_state
from grbstat.afterglow.models.jet.surface import Surface, observe, prepare
from grbstat.arrays import Floats

#: A weak pull toward the first guess, which keeps poorly determined features smooth.
_PULL = 0.02
_ITERATIONS = 6
#: Residuals in log2 count as squares up to this, and then linearly.
_TOLERANCE = 0.15


def fit_features(pieces: Surface, times: Floats) -> Floats:
    """Return the features (n_times, N_STORED) that best match the spectrum at each time."""
    return _fit_all(pieces, times, _trial_points())


def mean_features(pieces: Surface, times: Floats, sine: float) -> Floats:
    """Return the mean state and the image's moments at each time, for sin θ_obs = `sine`."""
    out = np.empty((len(times), N_STATE + N_MOMENTS))
    seen, state = np.empty((8, len(pieces.row))), np.empty((N_STATE, len(pieces.row)))
    for row, time in zip(out, times, strict=True):
        observe(pieces, time, seen)
        describe(pieces, time, seen, state)
        row[:N_STATE] = mean_state(seen, state)
        row[N_STATE:] = tabulated_moments(pieces, seen, state, row[RADIUS - FIELD], sine)
    return out


def direct_features(medium: Medium, structure: str, burst: Floats, t: Floats) -> Floats:
    """Return one jet's scaled features and state (N_ROWS, n_times) at rising rest-frame times."""
    pieces, times = prepare(medium, structure, burst, t)
    state = mean_features(pieces._replace(cursor=pieces.cursor.copy()), times, 1.0).T[:N_STATE]
    stored = fit_features(pieces, times).T
    stored[list(SLOPED)] += (burst[P] - P_PIVOT) * stored[N_FEATURES:]
    return np.vstack([stored[:N_FEATURES], state])


@lru_cache(maxsize=1)
def _trial_points(n: int = 14 * WIDTH) -> Floats:
    """Spread points over p, log2 of ν/ν_m and of ν/ν_c, and log2 of an optical depth."""
    # An additive recurrence on the root of x⁵ = x + 1 fills four dimensions evenly.
    u = (0.5 + np.arange(n) / 1.1673039782614187 ** np.arange(1, 5)[:, None]) % 1.0
    spread = np.sinh(2.0 * (2.0 * u - 1.0)) / math.sinh(2.0)
    return np.array(
        [
            3.0 - 1.9 * u[0] ** 1.3,
            4.0 + 22.0 * spread[1],
            22.0 * spread[2],
            14.0 * u[3] ** 1.5 - 2.0,
        ]
    )


@compiled
def _fit_all(pieces: Surface, times: Floats, trials: Floats) -> Floats:
    out = np.empty((len(times), N_STORED))
    seen = np.empty((8, len(pieces.row)))
    columns = np.empty((2, len(pieces.row) // pieces.n_layers))
    n = trials.shape[1]
    # Each trial is used twice: transparent, and at its optical depth.
    points, wanted = np.empty((4, 2 * n)), np.empty(2 * n)
    # Most data lie above ν_m and are not absorbed.
    weights = np.concatenate((1.0 + 2.0 * (trials[1] > 6.0), np.full(n, 0.5)))
    for i in range(len(times)):
        observe(pieces, times[i], seen)
        guess = _first_guess(seen, columns)
        for j in range(n):
            p, above_m = trials[0, j], trials[1, j]
            x_m, x_c = guess[NU_M] + above_m, guess[NU_C] + trials[2, j]
            depth = trials[3, j] - guess[DEPTH] - min(above_m / 3.0, -0.5 * p * above_m)
            add_layers(seen, x_m, x_c, depth, p, columns)
            for column in (j, n + j):
                points[0, column], points[1, column], points[3, column] = x_m, x_c, p
            points[2, j], points[2, n + j] = depth - 100.0, depth
            wanted[j] = math.log2(columns[0].sum())
            wanted[n + j] = math.log2(escaping(columns))
        _refine(guess, points, wanted, weights, out[i])
    return out


@compiled
def _first_guess(seen: Floats, columns: Floats) -> Floats:
    """Take the features from averages over the pieces, weighted by their light above ν_m."""
    total = nu_m = nu_c = opacity = 0.0
    for j in range(seen.shape[1]):
        weight = exp2(seen[shell.POWER, j] + 0.5 * seen[shell.NU_M, j])
        total += weight
        nu_m += weight * seen[shell.NU_M, j]
        nu_c += weight * seen[shell.NU_C, j]
        opacity += weight * seen[shell.OPACITY, j]
    guess = np.zeros(N_STORED)
    guess[NU_M], guess[NU_C] = nu_m / total, nu_c / total
    guess[PEAK] = math.log2(total) - 0.5 * guess[NU_M]
    guess[DEPTH] = opacity / total + math.log2(seen.shape[1] / columns.shape[1])
    for row in range(SOFT_SLOW, N_FEATURES):
        guess[row] = 1.0
    return guess


@fused
def _four(features: Floats, row: int) -> Four:
    rows = at(features, row * WIDTH)
    return load(rows, 0), load(rows, WIDTH), load(rows, 2 * WIDTH), load(rows, 3 * WIDTH)


@compiled
def _model(stored: Floats, points: Floats, out: Floats) -> None:
    """Evaluate the tables' spectrum at the points: rows of x_m, x_c, depth and p."""
    n, lanes = len(out), np.empty(N_FEATURES * WIDTH)
    for j in range(0, n, WIDTH):
        p = load(points, 3 * n + j)
        for row in range(N_FEATURES):
            store(lanes, row * WIDTH, stored[row])
        for i, row in enumerate(SLOPED):
            store(lanes, row * WIDTH, stored[row] + stored[N_FEATURES + i] * (p - P_PIVOT))
        x_m, x_c, depth = load(points, j), load(points, n + j), load(points, 2 * n + j)
        features = _four(lanes, 0), _four(lanes, 4), _four(lanes, 8), _four(lanes, 12)
        store(out, j, spectrum(features, x_m, x_c, depth, p))


@compiled
def _refine(guess: Floats, points: Floats, wanted: Floats, weights: Floats, out: Floats) -> None:
    """Take a fixed number of damped Gauss-Newton steps, so that the result varies smoothly."""
    n = len(wanted)
    model, slopes = np.empty(n), np.empty((N_STORED, n))
    for row in range(N_STORED):
        out[row] = guess[row]
    for iteration in range(_ITERATIONS):
        _model(out, points, model)
        # A corner of the spectrum that the form cannot follow must not spoil the rest.
        scale = np.sqrt(weights / np.sqrt(1.0 + ((wanted - model) / _TOLERANCE) ** 2))
        for row in range(N_STORED):
            out[row] += 1e-5
            _model(out, points, slopes[row])
            out[row] -= 1e-5
            for j in range(n):
                slopes[row, j] = (slopes[row, j] - model[j]) * 1e5 * scale[j]
        normal, gradient = slopes @ slopes.T, slopes @ ((wanted - model) * scale)
        for row in range(N_STORED):
            pull = _PULL * (10.0 if SOFT_SLOW <= row < N_FEATURES else 1.0)
            normal[row, row] += pull * (1.0 + 100.0 * 0.2**iteration)
            gradient[row] += pull * (guess[row] - out[row])
        out += np.linalg.solve(normal, gradient)
