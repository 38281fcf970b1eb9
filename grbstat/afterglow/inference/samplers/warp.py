"""Coordinates in which each parameter's marginal posterior is nearly a unit Gaussian.

Many parameters fill their prior, or pile against its edge, and a mixture of bells fits such shapes
badly. Each is therefore mapped through its own quantiles. A parameter on a narrow ridge is only
scaled, since that map would bend the ridge.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr

from grbstat.afterglow.compiled.fastmath import LN2, LOG2_E, compiled, exp2, log2
from grbstat.arrays import Floats, Mask

_SCORES = np.linspace(-2.0, 2.0, 7)
#: On a ridge, a parameter's width with the others held is under this share of its whole width.
_RIDGE = 0.45


class Warp(NamedTuple):
    """Each parameter's values at `_SCORES`: as log-odds if it `is_bent`, else as they are."""

    knots: Floats
    is_bent: Mask

    @classmethod
    def of(cls, samples: Floats) -> Warp:
        """Fit the map to samples of the unit cube."""
        mean, sd = samples.mean(axis=0), samples.std(axis=0) + 1e-12
        white = (samples - mean) / sd
        correlation = np.einsum("ni,nj->ij", white, white) / len(white) + 1e-9 * np.eye(len(sd))
        is_bent = np.diag(np.linalg.inv(correlation)) < _RIDGE**-2
        odds = logit(np.quantile(samples, ndtr(_SCORES), axis=0).T)
        odds += (0.02 * np.ptp(odds, axis=1, keepdims=True) + 1e-9) * _SCORES  # no flat stretch
        straight = mean[:, None] + sd[:, None] * _SCORES
        return cls(np.where(is_bent[:, None], odds, straight), is_bent)

    def from_cube(self, points: Floats) -> Floats:
        """Return the coordinates of points of the unit cube."""
        values = np.where(self.is_bent, logit(points), points)
        cell = (values[..., None] > self.knots[:, 1:-1]).sum(axis=-1)
        low, high = (self.knots[np.arange(len(self.knots)), cell + end] for end in (0, 1))
        return _SCORES[cell] + (values - low) / (high - low) * (_SCORES[1] - _SCORES[0])

    def to_cube(self, scores: Floats) -> tuple[Floats, Floats]:
        """Return the points with these coordinates, and ln of their volume for a unit one here."""
        return _to_cube(scores, self.knots, self.is_bent)


@compiled
def _to_cube(scores: Floats, knots: Floats, is_bent: Mask) -> tuple[Floats, Floats]:
    points, log_volumes = np.empty_like(scores), np.empty(len(scores))
    density = 1.0 / (_SCORES[1] - _SCORES[0])
    for i in range(len(scores)):
        volume, log_volume = 1.0, 0.0
        for j in range(len(knots)):
            place = (scores[i, j] - _SCORES[0]) * density
            cell = int(min(max(place, 0.0), len(_SCORES) - 2.0))
            slope = knots[j, cell + 1] - knots[j, cell]
            value = knots[j, cell] + (place - cell) * slope
            if is_bent[j]:
                value = 1.0 / (1.0 + exp2(-LOG2_E * value))
                slope *= value * (1.0 - value)
            points[i, j], volume = value, volume * max(slope * density, 1e-30)
            if volume < 1e-200:
                volume, log_volume = 1.0, log_volume + math.log(volume)
        log_volumes[i] = log_volume + LN2 * log2(volume)
    return points, log_volumes
