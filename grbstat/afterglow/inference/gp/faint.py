"""What a limit or a faint forced flux adds to the likelihood.

With g the log flux that the GP predicts, a forced flux f adds ln ∫ N(f | 10^g, σ) p(g) dg,
and a limit adds ln ∫ Φ((limit - 10^g) / σ) p(g) dg. Below, y is ln(10^g / σ).
"""

from __future__ import annotations

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from grbstat.afterglow.compiled.fastmath import LN2, LOG2_E, compiled, exp2, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, load, total, where_positive

_LN10 = math.log(10.0)
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(2 * WIDTH)


def _scaled_tail(t: float) -> float:
    """Return Φ(-x) exp(x²/2) / t, where t = 1 / (1 + x/4). It is smooth on 0 < t ≤ 1."""
    x = 4.0 * (1.0 / t - 1.0)
    if x < 30.0:
        return 0.5 * math.erfc(x / math.sqrt(2.0)) * math.exp(0.5 * x * x) / t
    return (1.0 - x**-2 + 3.0 * x**-4 - 15.0 * x**-6) / (x * math.sqrt(2.0 * math.pi) * t)


_TAIL = (
    Chebyshev.interpolate(np.vectorize(_scaled_tail), 12, [0, 1])
    .convert(kind=Polynomial)
    .coef[::-1]
).copy()


@fused
def _measurement(excess: Lanes, is_limit: bool) -> tuple[Lanes, Lanes]:
    """Return a factor and an exponent, whose factor × e^exponent is Φ(-excess) for a limit."""
    exponent = excess * (excess * -0.5)
    polynomial = excess * 0.0
    if not is_limit:
        return polynomial + 1.0, exponent
    t = 1.0 / (1.0 + 0.25 * max(excess, 0.0 - excess))
    for coefficient in _TAIL:
        polynomial = polynomial * t + coefficient
    tail = polynomial * t
    factor = where_positive(excess, tail, 1.0 - tail * exp2(exponent * LOG2_E))
    return factor, where_positive(excess, exponent, 0.0)


@fused
def _peak(level: float, mean: float, sd: float) -> float:
    """Return roughly where the integrand peaks, once the measurement pulls it below `mean`."""
    floor = max(level, 0.0)
    y = min(mean, LN2 * log2(floor + 1.0 + math.sqrt(max(mean + 10.0, 0.0)) / sd))
    for _ in range(60):
        flux = exp2(y * LOG2_E)
        if flux <= level:
            break
        curvature = 1.0 / (sd * sd) + flux * (2.0 * flux - level)
        step = ((y - mean) / (sd * sd) + flux * (flux - level)) / curvature
        y -= step
        if step * step * curvature < 0.05:
            break
    return y


@compiled
def faint_term(
    level: float, log10_sigma: float, is_limit: bool, log10_flux: float, variance: float
) -> float:
    """Return one point's term of ln L, for a flux density in mJy.

    `level` is the flux or the limit over σ. The process predicts `log10_flux` with `variance`.
    """
    mean = min((log10_flux - log10_sigma) * _LN10, 100.0)
    sd = math.sqrt(max(variance, 0.0)) * _LN10
    constant = 0.0 if is_limit else -log10_sigma * _LN10 - 0.5 * math.log(2.0 * math.pi)
    if sd < 1e-9:
        excess = exp2(mean * LOG2_E) - level
        factor, exponent = _measurement(load(_NODES, 0) * 0.0 + excess, is_limit)
        return constant + total(exponent) / WIDTH + LN2 * log2(total(factor) / WIDTH)

    peak = _peak(level, mean, sd)
    flux = exp2(peak * LOG2_E)
    misfit = max(flux - level, 0.0) ** 2
    reference = -0.5 * (misfit + ((peak - mean) / sd) ** 2)
    # The integrand is negligible outside low to high. The measurement cuts it off steeply near
    # high, and leaves it a plain Gaussian below, so each part gets its own 16 nodes.
    high = min(peak + 6.0 * sd, LN2 * log2(max(flux, level) + 6.0))
    low = max(peak - 6.0 * sd, mean - math.sqrt((mean - peak) ** 2 + sd * sd * (36.0 + misfit)))
    if flux > max(level, 0.0) + 7.0:
        low = max(low, LN2 * log2(flux - 6.0))
    split = max(0.5 * (low + high), high - 3.5)
    if level > 6.0:
        split = max(split, min(LN2 * log2(level - 5.0), high))

    integral = 0.0
    for start, stop in ((low, split), (split, high)):
        half = 0.5 * (stop - start)
        for i in range(0, len(_NODES), WIDTH):
            y = load(_NODES, i) * half + (start + half)
            factor, exponent = _measurement(exp2(y * LOG2_E) - level, is_limit)
            deviation = (y - mean) * (1.0 / sd)
            height = exp2((exponent - deviation * deviation * 0.5 - reference) * LOG2_E)
            integral += half * total(factor * height * load(_WEIGHTS, i))
    return (
        constant + reference + LN2 * log2(max(integral / (sd * math.sqrt(2.0 * math.pi)), 1e-300))
    )
