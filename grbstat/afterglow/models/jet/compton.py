"""How the electrons cool by scattering their own synchrotron light, with Klein-Nishina's limit.

An electron's Compton Y is the energy density of the photons that it scatters in the Thomson limit,
over the magnetic field's (Nakar, Ando & Sari 2009, ApJ 703, 675). Those come from the electrons
below some γ̂, whose light is an integral over a broken power law, for every p:

    Y(γ) = ε̄_e / ε_B × γ_m / γ_c × ∫ (γ'/γ_m)² dN(γ' < γ̂) / (p − 1),    γ̂² γ ≈ B_QED / 2B.

γ_c is that of synchrotron cooling alone. The rounding of the breaks is fitted to a numerical
solution. Lorentz factors are log2(γ / γ_m), and the functions take eight zones at a time.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from grbstat.afterglow.compiled.fastmath import exp2_single, fused, log2_single
from grbstat.afterglow.compiled.lanes import Lanes

#: log2 of the field [G] in which an electron's gyration energy is m c².
LOG_QED_FIELD = math.log2(4.414e13)


class Zone(NamedTuple):
    """A patch of shocked gas. All but `p` are log2."""

    p: float
    #: ε̄_e / ε_B, which is vanishingly small without scattering.
    ratio: Lanes
    gamma_m: Lanes
    #: B_QED / (B γ_m³), which is small where γ_m scatters its own light past the Thomson limit.
    thomson: Lanes
    #: γ_c / γ_m by synchrotron cooling alone, and with the cooling of the seed photons' electrons.
    gamma_c: Lanes
    cooled: Lanes


@fused
def ramp(x: Lanes, width: float) -> Lanes:
    """Return max(x, 0), rounded by a parabola within ± `width`."""
    inside = min(max(x + width, 0.0), 2.0 * width)
    return max(x, inside * inside * (0.25 / width))


@fused
def _integral(slope: float, span: Lanes) -> tuple[Lanes, Lanes]:
    """Return x^slope and its integral over ln x, from x = 1 to 2^span."""
    slope = math.copysign(max(abs(slope), 5e-4), slope)
    power = exp2_single(span * slope)
    return power, (power - 1.0) * (1.0 / slope)


@fused
def _cooling(zone: Zone, gamma: Lanes) -> Lanes:
    """Return log2(1 + Y)."""
    seed = min(0.5 * (zone.thomson - 1.1 - gamma), 40.0)
    upper = ramp(zone.cooled, 2.0)
    lower = zone.cooled - upper
    past_lower, past_m = ramp(seed - lower, 6.0), ramp(seed, 6.0)
    # The light from below both breaks, from between them in fast or slow cooling, and from above.
    fast = exp2_single(past_lower - past_m)
    slow, between = _integral(3.0 - zone.p, past_m - ramp(seed - upper, 6.0))
    above = _integral(2.0 - zone.p, ramp(seed - upper - 1.3, 4.0))[1]
    light = 2.3 + fast * (1.0 + between + slow * above)
    scale = zone.ratio - zone.gamma_c + 2.0 * lower + (8.0 / 3.0) * (seed - lower - past_lower)
    return log2_single(1.0 + exp2_single(scale) * light)


@fused
def cooling(zone: Zone, gamma: Lanes) -> Lanes:
    """Return log2(1 + Y) for the electrons that shine where these would, were there any."""
    lower = zone.cooled - ramp(zone.cooled, 2.0)
    return _cooling(zone, lower + ramp(gamma - lower, 2.0))


@fused
def first_guess(ratio: float, gamma_c: Lanes) -> Lanes:
    """Return a start for `Zone.cooled`: Y = √(ε̄_e / ε_B)."""
    return gamma_c - 0.5 * max(ratio, 0.0)


@fused
def improve(zone: Zone) -> Lanes:
    """Return a better `Zone.cooled`. Each call leaves at most 0.4 of the error.

    Its Y is that of the electrons which just scatter their own light. Faster ones take their seeds
    from below these, and slower ones from above.
    """
    wanted = zone.gamma_c - _cooling(zone, (zone.thomson - 1.1) * (1.0 / 3.0))
    return zone.cooled + 0.6 * (wanted - zone.cooled)


@fused
def power(p: float, gamma: Lanes, gamma_c: Lanes) -> Lanes:
    """Return log2 of the synchrotron ν F_ν at the frequency of `gamma`, over ν_m F_peak."""
    tail = (8.0 / 3.0) * gamma - (2.0 / 3.0) * max(gamma, min(gamma_c, 0.0))
    return tail - (p - 1.0) * ramp(gamma, 2.0) - ramp(gamma - gamma_c, 3.0)


@fused
def dimming(zone: Zone, gamma: Lanes, cooling: Lanes) -> Lanes:
    """Return log2 of the factor by which this `cooling` changes the synchrotron light.

    The absorption changes by the same factor, since an opaque shock shows only its front.
    """
    return power(0.0, gamma, zone.gamma_c - cooling) - power(0.0, gamma, zone.gamma_c)
