"""Each point against the model, and against what all the other points predict of it."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve

from grbstat.afterglow.inference.gp.kernels import BandKernel
from grbstat.afterglow.inference.problem import Problem
from grbstat.arrays import Floats

_DRAWS = 200
_UNMEASURED = 1e4  # dex²: with this noise a faint point is predicted, but predicts nothing
_MOST_LEVERAGE = 0.9  # past it, the draws cannot say what a fit without the point would give
#: A long band is solved in stretches of this many GP lengths, each with a margin on both sides.
_STRETCH, _MARGIN = 80.0, 20.0


def draws(x: ArrayLike, count: int = _DRAWS) -> Floats:
    """Return at most `count` rows of samples, evenly spread."""
    rows = np.atleast_2d(np.asarray(x, dtype=float))
    return rows[:: math.ceil(len(rows) / count)]


def residuals(problem: Problem, x: ArrayLike) -> pd.DataFrame:
    """Return a row for each point of the data, given a posterior's rows of free parameters.

    Returns
    -------
    pandas.DataFrame
        The photometry's ``t``, ``nu``, ``band``, ``source``, ``flux``, ``flux_err`` and
        ``is_limit``, and:

        - ``model`` [mJy]: the posterior's median, without the Gaussian process.
        - ``residual`` [dex]: log10 of ``flux`` over ``model``; NaN if the flux is not positive.
        - ``loo_flux`` [mJy], ``loo_sd`` [dex]: what model and GP predict from the other
          points, and the spread of that prediction, without the point's own noise.
        - ``loo_score``: the point's distance above that prediction, in σ. A limit that the
          prediction keeps to scores 0.
        - ``is_outlier``: its neighbours contradict it, so the fit gave it almost no weight.
    """
    x, points, table = draws(x), problem.points, problem.data.table
    curves = problem.log10_flux(table, x)
    model, curves = np.median(curves, axis=0), curves[:, points.rows]
    values = _typical(problem, x)
    scale = values.get("error_scale", 1.0) ** 2
    noise = np.where(points.faint, _UNMEASURED, scale * points.noise)
    level = np.where(points.faint, model[points.rows], points.level)
    solved, diagonal = _inverse(problem, values, noise, (level - curves).T)

    # Each draw misses the point by solved / diagonal. The draws were fitted to that point too,
    # which is undone exactly where the model is linear in its parameters.
    misses = solved / diagonal[:, None]
    kept = 1 - np.minimum(misses.var(axis=1) * diagonal, _MOST_LEVERAGE)
    variance = np.maximum(1 / (diagonal * kept) - noise, 0.0)
    order = np.argsort(points.rows)
    predicted = 10 ** (level - misses.mean(axis=1) / kept)[order]
    sd, is_faint = np.sqrt(variance)[order], points.faint[order]

    flux, error = table["flux"].to_numpy(), table["flux_err"].to_numpy()
    log10_flux = np.log10(np.where(flux > 0, flux, np.nan))
    own_noise = np.maximum(noise[order] - scale * problem.outliers**2, 0.0)  # as it was stated
    score = np.where(
        is_faint,
        _faint_score(flux, error, predicted, sd),
        (log10_flux - np.log10(predicted)) / np.sqrt(sd**2 + own_noise),
    )
    return table[["t", "nu", "band", "source", "flux", "flux_err", "is_limit"]].assign(
        model=10**model,
        residual=log10_flux - model,
        loo_flux=predicted,
        loo_sd=sd,
        loo_score=np.where(table["is_limit"], np.minimum(score, 0.0), score),
        is_outlier=problem.outliers != 0,
    )


def _faint_score(flux: Floats, error: Floats, predicted: Floats, sd: Floats) -> Floats:
    """Return the distance in σ, with the prediction's spread taken midway to the measurement."""
    midway = np.sqrt(predicted * np.maximum(flux, error))
    return (flux - predicted) / np.hypot(error, math.log(10) * sd * midway)


def _typical(problem: Problem, x: Floats) -> dict[str, float]:
    """Return the values of the draw whose hyperparameters are nearest their medians."""
    if problem.kernel is None:
        return {}
    parameters = problem.parameters
    rows = pd.DataFrame(parameters.values(x), columns=list(parameters.names))
    ranks = rows[list(problem.kernel.parameters(problem.points.regimes))].rank(pct=True)
    return {str(k): v for k, v in rows.iloc[((ranks - 0.5) ** 2).sum(axis=1).argmin()].items()}


def _inverse(
    problem: Problem, values: dict[str, float], noise: Floats, columns: Floats
) -> tuple[Floats, Floats]:
    """Return Σ⁻¹ `columns` and the diagonal of Σ⁻¹, for the covariance Σ of the residuals."""
    kernel, points = problem.kernel, problem.points
    if kernel is None:
        return columns / noise[:, None], 1 / noise
    if not isinstance(kernel, BandKernel):
        inputs = np.ascontiguousarray(kernel.coordinates(points.position, points.span))
        return _dense(kernel.george(values).get_value(inputs), noise, columns)

    time, band = points.position[:, 0], points.position[:, 2]
    features = kernel.sizes(values) * kernel.features(points.position, points.span)
    both = np.hstack([features, columns])
    solved, diagonal = np.empty_like(both), np.empty(len(time))
    for number, regime in enumerate(points.regimes):
        amplitude, length = (values[name] for name in kernel.names(regime)[:2])
        own = np.flatnonzero(band == number)
        place = (time[own] - time[own].min()) / length
        stretch = place // _STRETCH if len(own) > 4 * _STRETCH else np.zeros(len(own))
        for each in np.unique(stretch):
            inside = place[stretch == each]
            near = (place > inside.min() - _MARGIN) & (place < inside.max() + _MARGIN)
            rows, is_inside = own[near], stretch[near] == each
            part = _one_band(place[near], amplitude, noise[rows], both[rows])
            solved[rows[is_inside]], diagonal[rows[is_inside]] = (p[is_inside] for p in part)
    count = features.shape[1]
    return _with_low_rank(features, solved[:, :count], solved[:, count:], diagonal)


def _one_band(
    place: Floats, amplitude: float, noise: Floats, columns: Floats
) -> tuple[Floats, Floats]:
    """Invert a squared-exponential covariance, at times given in units of its length."""
    centres = np.arange(place.min() - 4, place.max() + 4.5, 0.5)
    if len(place) <= len(centres):
        return _dense(amplitude * np.exp(-0.5 * (place[:, None] - place) ** 2), noise, columns)
    # The kernel is the overlap of Gaussian bumps, of which there are fewer than points.
    height = math.sqrt(0.5 * amplitude * math.sqrt(2 / math.pi))
    bumps = height * np.exp(-np.minimum((place[:, None] - centres) ** 2, 100.0))
    return _with_low_rank(bumps, bumps / noise[:, None], columns / noise[:, None], 1 / noise)


def _dense(covariance: Floats, noise: Floats, columns: Floats) -> tuple[Floats, Floats]:
    inverse = np.linalg.inv(covariance + np.diag(noise)).astype(float)
    return inverse @ columns, inverse.diagonal()


def _with_low_rank(
    features: Floats, solved_features: Floats, solved: Floats, diagonal: Floats
) -> tuple[Floats, Floats]:
    """Turn results for K into those for K + H Hᵀ, by Woodbury's identity, given H and K⁻¹ H."""
    inner = np.eye(features.shape[1]) + features.T @ solved_features
    gain = cho_solve(cho_factor(inner), solved_features.T).T
    return solved - gain @ (features.T @ solved), diagonal - (gain * solved_features).sum(axis=1)
