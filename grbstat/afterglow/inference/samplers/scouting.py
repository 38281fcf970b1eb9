"""Look for modes that nested sampling passed by.

Nested sampling finds a mode by its volume, so it loses a narrow one behind a broad one, and does
so for every seed alike. An optimiser finds a mode by its basin, however narrow the top.
"""

from __future__ import annotations

from operator import itemgetter

import numpy as np
from scipy.optimize import minimize

from grbstat.afterglow.inference.samplers.mixture import Mixture
from grbstat.afterglow.inference.samplers.target import Watched
from grbstat.arrays import Floats

MOST_MODES = 4
_FAR_STARTS = 48
_SLICES, _TRIES = 6, 250  # of each parameter's prior, and samples moved into each slice
_GRADIENTS = 120  # in a climb, at most
_EDGE = 1e-6
#: A mode is passed over if its rough ln Z is this far below that of the known posterior.
_NEGLIGIBLE = 6.0


def find_modes(
    likelihood: Watched, known: Floats, mixture: Mixture, rng: np.random.Generator
) -> list[Mixture]:
    """Return a Laplace approximation of each weighty peak that the samples do not account for.

    Parameters
    ----------
    known : ndarray, shape (n, d + 1)
        Posterior samples: the unit cube's coordinates, then ln L.
    mixture : Mixture
        A fit to those samples.
    """
    ratios = known[:, -1] - mixture.log_density(known[:, :-1])
    log_evidence, usual = np.quantile(ratios, [0.5, 0.99])
    lowest = np.quantile(known[:, -1], 0.25)
    samples = known[:, :-1]
    spread = np.atleast_2d(np.cov(samples.T)) + 1e-14 * np.eye(samples.shape[1])
    widths = np.diag(np.linalg.inv(spread)) ** -0.5  # of each parameter, with the others held
    starts = [*_far_starts(likelihood, len(widths), rng), *_near_starts(likelihood, samples, rng)]
    peaks = [_climb(likelihood, start, widths) for start in starts]
    modes: list[Mixture] = []
    for height, peak in sorted(peaks, key=itemgetter(0), reverse=True):
        if height < lowest or len(modes) == MOST_MODES:
            break
        if height - mixture.log_density(peak[None])[0] < usual + 2:
            continue
        if any(np.sum((q.inverses[0] @ (peak - q.centres[0])) ** 2) < 4 * len(peak) for q in modes):
            continue
        mode = _laplace(likelihood, peak)
        if height - mode.log_density(mode.centres)[0] > log_evidence - _NEGLIGIBLE:
            modes.append(mode)
    return modes


def _far_starts(likelihood: Watched, dimensions: int, rng: np.random.Generator) -> Floats:
    """Return the best of some draws from the prior.

    On real bursts about one climb in ten from these reaches the highest peak of χ².
    """
    count = min(6 * dimensions, _FAR_STARTS)
    draws = rng.random((100 * count, dimensions))
    return draws[np.argsort([likelihood.evaluate(u) for u in draws])[-count:]]


def _near_starts(likelihood: Watched, samples: Floats, rng: np.random.Generator) -> list[Floats]:
    """Return the samples that best survive one parameter's move out of its known range.

    A neighbouring mode often differs mainly in one parameter, such as the process's length.
    """
    found = []
    for i, (low, high) in enumerate(np.quantile(samples, [0.005, 0.995], axis=0).T):
        for part in range(_SLICES):
            if low < (part + 0.5) / _SLICES < high:
                continue
            moved = samples[rng.integers(len(samples), size=_TRIES)]
            moved[:, i] = (part + rng.uniform(_EDGE, 1 - _EDGE, _TRIES)) / _SLICES
            outside = moved[(moved[:, i] < low) | (moved[:, i] > high)]
            found.append(max(((likelihood.evaluate(u), u) for u in outside), key=itemgetter(0)))
    return [u for _, u in sorted(found, key=itemgetter(0))[-2 * samples.shape[1] :]]


def _climb(likelihood: Watched, start: Floats, widths: Floats) -> tuple[float, Floats]:
    """Return the height and place of the peak above `start`, stepping in units of `widths`."""

    def downhill(scaled: Floats) -> tuple[float, Floats]:
        u = scaled * widths
        steps = np.where(u < 0.5, 1e-5, -1e-5)
        # The floor keeps an impossible point from wrecking the line search.
        values = np.maximum([likelihood.evaluate(x) for x in (u, *(u + np.diag(steps)))], -1e12)
        return -values[0], (values[0] - values[1:]) / steps * widths

    found = minimize(
        downhill,
        start / widths,
        jac=True,
        method="L-BFGS-B",
        bounds=np.outer(1 / widths, [_EDGE, 1 - _EDGE]),
        options={"maxfun": _GRADIENTS, "maxcor": 30, "ftol": 1e-6},
    )
    return -float(found.fun), found.x * widths


def _laplace(likelihood: Watched, peak: Floats) -> Mixture:
    """Return one component with the curvature of ln L, measured over about its own width."""
    d, height = len(peak), likelihood.evaluate(peak)
    steps = np.where(peak < 0.5, 0.1, -0.1)  # inwards, since a peak may lie on an edge
    for i, axis in enumerate(np.eye(d)):
        while abs(steps[i]) > _EDGE and height - likelihood.evaluate(peak + steps * axis) > 0.3:
            steps[i] /= 2
    moves = np.diag(steps)
    single = np.array([likelihood.evaluate(peak + move) for move in moves]) - height
    double = np.array([[likelihood.evaluate(peak + a + b) for a in moves] for b in moves]) - height
    curvature = np.clip(single[:, None] + single - double, -1e3, 1e3) / np.outer(steps, steps)
    # A slope that ends at an edge confines a parameter too, and so does the prior's own width.
    on_edge = np.minimum(peak, 1 - peak) < 2 * _EDGE
    curvature += np.diag(on_edge * (single / steps) ** 2)
    values, vectors = np.linalg.eigh(curvature)
    covariance = (vectors / (np.abs(values) + 12)) @ vectors.T
    return Mixture(np.ones(1), peak[None], np.linalg.cholesky(covariance)[None])
