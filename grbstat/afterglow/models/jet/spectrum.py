"""The smoothly broken spectrum whose features the tables store. Everything here is a log2.

The breaks are rounded by polynomials, which cost a fraction of the usual exponentials and leave
exact power laws between them. The functions work on eight points at a time.
"""

from __future__ import annotations

from grbstat.afterglow.compiled.fastmath import fused
from grbstat.afterglow.compiled.lanes import Lanes, sqrt

Four = tuple[Lanes, Lanes, Lanes, Lanes]
#: The features in the order below, in groups of four.
Features = tuple[Four, Four, Four, Four]

#: The features that change with time as power laws: the peak flux, ν_m, ν_c, and the optical
#: depth at ν_m times ν_m².
PEAK, NU_M, NU_C, DEPTH = range(4)
#: How far above ν_m the absorption breaks; and how ν_m, ν_c and the depth shift in fast cooling,
#: when other parts of the jet are the brightest.
DEPTH_BREAK, FAST_M, FAST_C, FAST_DEPTH = range(4, 8)
#: In slow and in fast cooling, the shift and the softness of the end of the ν^(1/3) segment.
RISE_SLOW, RISE_FAST, SOFT_SLOW, SOFT_FAST = range(8, 12)
#: The softness of the breaks at ν_m and ν_c, and of self-absorption below and above ν_m.
SOFT_M, SOFT_C, SOFT_LOW, SOFT_HIGH = range(12, 16)
N_FEATURES = 16
#: The features that also have a slope in p, about `P_PIVOT`. The slopes follow the features.
SLOPED = (PEAK, NU_M, NU_C, DEPTH, DEPTH_BREAK, FAST_C, RISE_SLOW, RISE_FAST)
N_STORED = N_FEATURES + len(SLOPED)
P_PIVOT = 2.3


@fused
def reach(softness: Lanes) -> Lanes:
    """Return how far a break of this softness is rounded on each side."""
    return 3.0 + 8.0 * softness * softness


@fused
def softness(reach: Lanes) -> Lanes:
    """Return the inverse of `reach`."""
    return sqrt(max(0.125 * (reach - 3.0), 0.0))


@fused
def rounded(x: Lanes, reach: Lanes) -> Lanes:
    """Return max(x, 0), rounded so that its second derivative is continuous."""
    near = max(1.0 - max(x, 0.0 - x) * (1.0 / reach), 0.0)
    cube = near * near * near
    return max(x, 0.0) + cube * cube * (reach * (1.0 / 12.0))


@fused
def _hinge(x: Lanes, softness: Lanes) -> Lanes:
    return rounded(x, reach(softness))


@fused
def step(x: Lanes) -> Lanes:
    """Return a smooth step from 0 to 1, over a factor 250 in frequency each way."""
    s = min(max(x * 0.125, -1.0), 1.0)
    return 0.5 + s * (0.9375 + s * s * (0.1875 * s * s - 0.625))


@fused
def spectrum(features: Features, x_m: Lanes, x_c: Lanes, depth: Lanes, p: Lanes) -> Lanes:
    """Return the scaled flux.

    `x_m` and `x_c` are the frequency in the units of ν_m and of ν_c, and `depth` is the unit of
    optical depth at that frequency.
    """
    return transparent(features, x_m, x_c, p) - absorbed(features, x_m, x_c, depth, p)


@fused
def transparent(features: Features, x_m: Lanes, x_c: Lanes, p: Lanes) -> Lanes:
    """Return the flux that there would be without self-absorption."""
    peak, nu_m, nu_c, _ = features[0]
    _, fast_m, fast_c, _ = features[1]
    rise_slow, rise_fast, soft_slow, soft_fast = features[2]
    soft_m, soft_c, _, _ = features[3]
    above_m, above_c = x_m - nu_m, x_c - nu_c
    fast = step(above_c - above_m)
    shift_m, shift_c = fast * fast_m, fast * fast_c
    rise = rise_slow + fast * (rise_fast - rise_slow)
    below_both = rise - above_m - _hinge(above_c - above_m, 1.0)
    # The shifts leave the spectrum above both breaks as it was.
    return (
        peak
        - (1.0 / 3.0) * _hinge(below_both, soft_slow + fast * (soft_fast - soft_slow))
        - 0.5 * (p - 1.0) * (shift_m + _hinge(above_m - shift_m, soft_m))
        - 0.5 * (shift_c + _hinge(above_c - shift_c, soft_c))
    )


@fused
def absorbed(features: Features, x_m: Lanes, x_c: Lanes, depth: Lanes, p: Lanes) -> Lanes:
    """Return how much self-absorption takes from the flux."""
    _, nu_m, nu_c, opacity = features[0]
    depth_break, _, _, fast_depth = features[1]
    soft_m, _, soft_low, soft_high = features[3]
    above_m, above_c = x_m - nu_m, x_c - nu_c
    above_break = above_m - depth_break
    depth = depth + opacity + step(above_c - above_m) * fast_depth + above_m * (1.0 / 3.0)
    depth = depth - (1.0 / 3.0 + 0.5 * p) * _hinge(above_break, soft_m)
    return _hinge(depth, soft_low + step(above_break) * (soft_high - soft_low))
