"""Look for modes that nested sampling passed by.

Nested sampling finds a mode by its volume, so it loses a narrow one behind a broad one, and does
so for every seed alike. An optimiser finds a mode by its basin, however narrow the top.
"""

from __future__ import annotations

import numpy as np

from grbstat.afterglow.inference.samplers.mixture import Mixture
from grbstat.afterglow.inference.samplers.target import Watched
from grbstat.arrays import Floats

MOST_MODES = 4
_HINTED, _HINTED_TRIES = 12, 2000
_SLICES, _TRIES = 6, 40  # of each parameter's prior, and samples moved into each slice
#: The optimiser's iterations in each heat. Only the better half of the starts go on to the next.
_HEATS = (12, 10, 15, 40)
_LENGTHS = np.array([0.02, 0.15, 0.5, 1.0, 2.5])  # of the steps that it tries
_EDGE = 1e-6
#: Slopes are taken over this share of a parameter's width. The jet is in single precision, so
#: over much less they would be its rounding.
_NUDGE = 0.02
#: A mode is passed over if its rough ln Z is this far below that of the known posterior.
_NEGLIGIBLE = 6.0


def find_modes(
    likelihood: Watched,
    known: Floats,
    mixture: Mixture,
    effort: int,
    hints: Floats | None,
    rng: np.random.Generator,
) -> list[Mixture]:
    """Return a Laplace approximation of each sizeable peak that the samples do not account for.

    Parameters
    ----------
    known : ndarray, shape (n, d + 1)
        Posterior samples: the unit cube's coordinates, then ln L.
    mixture : Mixture
        A fit to those samples.
    effort
        The nested run's live points. The search grows with them.
    hints
        More points to start from, with NaN where a coordinate is unknown.
    """
    ratios = known[:, -1] - mixture.log_density(known[:, :-1])
    log_evidence, usual = np.quantile(ratios, [0.5, 0.99])
    lowest, samples = np.quantile(known[:, -1], 0.25), known[:, :-1]
    d = samples.shape[1]
    draws = rng.random((50 * (count := min(6 * d, 24 + effort // 10, effort // 4)), d))
    far = draws[np.argsort(likelihood.many(draws))[-count:]]
    starts = np.vstack([far, *_near_starts(likelihood, samples, rng)[-effort // 5 :]])
    if hints is not None:
        tries = hints[rng.integers(len(hints), size=_HINTED_TRIES)]
        tries = np.where(np.isnan(tries), rng.random(tries.shape), tries).clip(_EDGE, 1 - _EDGE)
        starts = np.vstack([starts, tries[np.argsort(likelihood.many(tries))[-_HINTED:]]])
    spread = np.atleast_2d(np.cov(samples.T)) + 1e-14 * np.eye(d)
    heights, peaks = _optimise(likelihood, starts, np.diag(np.linalg.inv(spread)) ** -0.5)
    modes: list[Mixture] = []
    for i in np.argsort(-heights):
        height, peak = heights[i], peaks[i]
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


def _near_starts(likelihood: Watched, samples: Floats, rng: np.random.Generator) -> list[Floats]:
    """Return the samples that best survive one parameter's move out of its known range.

    A neighbouring mode often differs mainly in one parameter, such as a kernel's length.
    """
    found = []
    for i, (low, high) in enumerate(np.quantile(samples, [0.005, 0.995], axis=0).T):
        for part in range(_SLICES):
            if low < (part + 0.5) / _SLICES < high:
                continue
            moved = samples[rng.integers(len(samples), size=_TRIES)]
            moved[:, i] = (part + rng.uniform(_EDGE, 1 - _EDGE, _TRIES)) / _SLICES
            values = likelihood.many(moved)
            values[(low < moved[:, i]) & (moved[:, i] < high)] = -np.inf
            found.append((values.max(), moved[values.argmax()]))
    return [u for _, u in sorted(found, key=lambda pair: pair[0])[-samples.shape[1] :]]


def _optimise(likelihood: Watched, starts: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """Run BFGS from all the starts in step, and return the height and place that each reached.

    It works in angles x, where u = (1 + sin x) / 2, so that the cube's faces are no obstacle.
    """

    def cube(angles: Floats) -> Floats:
        return 0.5 + (0.5 - _EDGE) * np.sin(angles)

    def at(angles: Floats) -> Floats:
        # The floor keeps an impossible point from wrecking a slope.
        values = likelihood.many(cube(angles).reshape(-1, d))
        return np.maximum(values, -1e9).reshape(angles.shape[:-1])

    def slopes(rows: np.ndarray) -> Floats:
        return (at(x[rows, None] + np.diag(nudges)) - heights[rows, None]) / nudges

    (n, d), nudges = starts.shape, _NUDGE * widths
    x, active = np.arcsin(2 * starts - 1), np.arange(n)
    heights = at(x)
    gradients, metrics = slopes(active), np.tile(np.diag(4 * widths**2), (n, 1, 1))
    for iterations in _HEATS:
        runners = active
        for _ in range(iterations):
            if not len(active):
                break
            direction = np.einsum("nij,nj->ni", metrics[active], gradients[active])
            direction /= np.maximum(np.abs(direction).max(axis=1, keepdims=True) / 0.5, 1.0)
            tried = at(x[active, None] + _LENGTHS[:, None] * direction[:, None])
            step, gain = _LENGTHS[tried.argmax(axis=1), None] * direction, tried.max(axis=1)
            gain -= heights[active]
            metrics[active[gain <= 0]] *= 0.02
            rows, step = active[gain > 0], step[gain > 0]
            x[rows] += step
            heights[rows] += gain[gain > 0]
            change = gradients[rows] - (new := slopes(rows))
            gradients[rows], metrics[rows] = new, _bfgs(metrics[rows], step, change)
            active = active[(gain <= 0) | (gain > 1e-3)]
        better = runners[np.argsort(heights[runners])[len(runners) // 2 :]]
        active = np.intersect1d(active, better)
    return heights, cube(x)


def _bfgs(metrics: Floats, step: Floats, change: Floats) -> Floats:
    """Update inverse Hessians. Where ln L curves upward, the steps are lengthened instead."""
    curvature = (step * change).sum(axis=1)[:, None, None]
    is_concave = curvature > 1e-12
    outer = step[:, :, None] / np.where(is_concave, curvature, np.inf)
    left = np.eye(step.shape[1]) - outer * change[:, None]
    return (left @ metrics @ left.mT + outer * step[:, None]) * np.where(is_concave, 1.0, 2.0)


def _laplace(likelihood: Watched, peak: Floats) -> Mixture:
    """Return one component with the curvature of ln L, measured over about its own width."""
    d, height = len(peak), likelihood.evaluate(peak)
    steps = np.where(peak < 0.5, 0.1, -0.1)  # inwards, since a peak may lie on an edge
    for i, axis in enumerate(np.eye(d)):
        while abs(steps[i]) > _EDGE and height - likelihood.evaluate(peak + steps * axis) > 0.3:
            steps[i] /= 2
    moves = np.diag(steps)
    single = likelihood.many(peak + moves) - height
    double = likelihood.many((peak + moves + moves[:, None]).reshape(-1, d)).reshape(d, d) - height
    curvature = np.clip(single[:, None] + single - double, -1e3, 1e3) / np.outer(steps, steps)
    # A slope that ends at an edge confines a parameter too, and so does the prior's own width.
    on_edge = np.minimum(peak, 1 - peak) < 2 * _EDGE
    curvature += np.diag(on_edge * (np.maximum(single, -1e3) / steps) ** 2)
    values, vectors = np.linalg.eigh(curvature)
    covariance = (vectors / (np.abs(values) + 12)) @ vectors.T
    return Mixture(np.ones(1), peak[None], np.linalg.cholesky(covariance)[None])
