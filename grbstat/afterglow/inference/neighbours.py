"""What a point's neighbours in time say that it should be, without any model."""

from __future__ import annotations

import numpy as np

from grbstat.arrays import Floats

_MOST_NEIGHBOURS, FEWEST_NEIGHBOURS = 6, 4
_BENDING = 2.0  # the variance that a light curve's slope gains in a decade


def from_neighbours(time: Floats, level: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """Set each level against a smoothing spline through its neighbours, all in dex.

    The spline is a straight line plus integrated Brownian motion. Returns the differences, their
    variances, and the neighbours' own reduced χ².
    """
    n, k = len(time), min(len(time) - 1, _MOST_NEIGHBOURS)
    own = np.arange(n)[:, None]
    others = np.clip(own - k // 2, 0, n - k - 1) + np.arange(k)
    others += others >= own
    x, y = time[others] - time[own], level[others] - level[own]

    a, b = x[:, :, None], x[:, None, :]
    near, far = np.minimum(abs(a), abs(b)), np.maximum(abs(a), abs(b))
    covariance = _BENDING * (a * b > 0) * near**2 * (3 * far - near) / 6
    covariance += 5.0**2 * a * b + variance[others, None] * np.eye(k)
    columns = np.stack([np.ones_like(y), y], axis=2)
    products = columns.mT @ np.linalg.solve(covariance, columns)
    weight, prediction = products[:, 0, 0], products[:, 0, 1] / products[:, 0, 0]
    disagreement = (products[:, 1, 1] - weight * prediction**2) / (k - 2)
    return -prediction, variance + 1 / weight, disagreement
