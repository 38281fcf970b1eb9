"""The smoothly broken power law, fitted to truncated luminosities by maximum likelihood.

Φ(≥ L) ∝ L^−a [1 + (L / L_b)^s]^(−(b − a) / s), with slope a below the break and b above it.
The points of a cumulative curve are far from independent, so the fit is to the bursts themselves:
each has the likelihood −Φ′(L) / Φ(its limit).
"""

from __future__ import annotations

import math

import numba
import numpy as np

from grbstat.arrays import Floats

#: s. Of 0.7, 1 and 2, this fits the prompt and the plateau catalogues best taken together.
SHARPNESS = 1.0
PARAMETERS = ("log10_break", "faint_slope", "bright_slope")

_LN10 = math.log(10)
_TRIALS = 13  # breaks tried in each of two passes
_FEWEST = 10


def log10_shape(log10_L: Floats, log10_break: float, faint: float, bright: float) -> Floats:
    """Return log10 Φ, up to a constant."""
    x = log10_L - log10_break
    bend = np.logaddexp(0, SHARPNESS * _LN10 * x) / (SHARPNESS * _LN10)
    return -faint * x - (bright - faint) * bend


def fit_power_law(values: Floats, limits: Floats, weights: Floats) -> Floats:
    """Return the `PARAMETERS`, and twice the log-likelihood gained over a single power law.

    `values` and `limits` are log10 luminosities. The break lies among the central 90% of values.
    """
    span = float(weights @ (values - limits)) * _LN10
    if len(values) < _FEWEST or span <= 0:
        return np.full(4, np.nan)
    ordered = np.sort(values)
    margin = len(values) // 20
    low, high = ordered[margin], ordered[-1 - margin]
    centre = (low + high) / 2
    # Clipped so that the powers below stay finite, however wild one value is.
    x, x_limit = (np.clip(SHARPNESS * _LN10 * (v - centre), -300, 300) for v in (values, limits))
    powers = np.exp(x), np.exp(x_limit)
    for _ in range(2):
        breaks = np.linspace(low, high, _TRIALS)
        trials = _profile(*powers, weights, span, 10 ** (SHARPNESS * (centre - breaks)))
        best = int(trials[:, 2].argmax())
        low, high = breaks[max(best - 1, 0)], breaks[min(best + 1, _TRIALS - 1)]
    return np.array([breaks[best], *trials[best].round(5)])


@numba.njit(cache=True, fastmath={"reassoc", "contract", "arcp"}, error_model="numpy")
def _profile(
    power: Floats, at_limit: Floats, weights: Floats, span: float, scales: Floats
) -> Floats:
    """Return both best slopes, and the gain, for each break; power × scale is (L / L_b)^s.

    The local slope is a (1 − q) + b q, where q rises from 0 to 1 across the break. At the maximum,
    a × (the span of ln L below the break) + b × (that above) is the total weight. That leaves one
    unknown, the `share` of the second term, in which the likelihood is concave.
    """
    total, n = weights.sum(), len(power)
    trials = np.zeros((len(scales), 3))
    base, gain = np.empty(n), np.empty(n)
    for trial, scale in enumerate(scales):
        above = 0.0
        for i in range(n):
            above += weights[i] * math.log((1 + power[i] * scale) / (1 + at_limit[i] * scale))
        above = min(max(above / SHARPNESS, 1e-12 * span), (1 - 1e-12) * span)
        for i in range(n):
            rest = 1 / (1 + power[i] * scale)
            base[i] = rest / (span - above)
            gain[i] = power[i] * scale * rest / above - base[i]
        share = 0.5
        for _ in range(30):
            slope = curvature = 0.0
            for i in range(n):
                term = gain[i] / (base[i] + share * gain[i])
                slope += weights[i] * term
                curvature += weights[i] * term * term
            step = min(max(slope / (curvature + 1e-300), -0.9 * share), 0.9 * (1 - share))
            share += step
            if abs(step) < 1e-6:
                break
        trials[trial, 0] = total * (1 - share) / (span - above)
        trials[trial, 1] = total * share / above
        for i in range(n):
            trials[trial, 2] += 2 * weights[i] * math.log((base[i] + share * gain[i]) * span)
    return trials
