"""The top of the spectrum: burn-off, self-Compton light, and the pairs that absorb it.

The scattered spectrum is a convolution of the electrons with their own light. It is taken at the
electrons that give the most, times the width of the range that gives as much (the logarithm of
Sari & Esin 2001). The constants are fitted to a numerical solution. Lorentz factors are
log2(γ / γ_m), and `gamma` stands for the frequency at which that electron would shine.
"""

from __future__ import annotations

from grbstat.afterglow.compiled.fastmath import LOG2_E, exp2_single, fused, log2_single
from grbstat.afterglow.compiled.lanes import Lanes, total
from grbstat.afterglow.models.jet.compton import LOG_QED_FIELD, Zone, cooling, power, ramp
from grbstat.afterglow.models.jet.radiation import burn_off

# Effects under 2⁻⁹ of the flux are tapered to nothing, so that they can be skipped with no jump.
_LEAST = -9.0
_TAPER = 2.0**_LEAST
#: log2 of the energy of a photon at ν_m, in m c², is this less `thomson` and `gamma_m`.
_LOG_ENERGY = 0.585


@fused
def _past_burn_off(zone: Zone, gamma: Lanes) -> Lanes:
    """Return log2 of (γ / γ_max)². Klein-Nishina leaves such electrons no Compton cooling."""
    return 2.0 * gamma - zone.thomson - zone.gamma_m - 2.0 * burn_off(LOG_QED_FIELD)


@fused
def _energy(zone: Zone, gamma: Lanes) -> Lanes:
    """Return log2 of the photon's comoving energy, in m c²."""
    return 2.0 * gamma + _LOG_ENERGY - zone.thomson - zone.gamma_m


@fused
def _most_scattered(zone: Zone, gamma: Lanes) -> Lanes:
    """Return a cheap upper bound on `_scattered`."""
    half = 0.5 * (gamma - zone.gamma_m)
    tail = (8.0 / 3.0) * half - (2.0 / 3.0) * min(zone.cooled, 0.0)
    bent = (3.0 - zone.p) * half
    each = min(min(tail, bent), min(bent - half, half) + zone.gamma_c)
    return zone.ratio - zone.gamma_c + 2.0 * each + 4.0


@fused
def _scattered(zone: Zone, gamma: Lanes, boost: float) -> Lanes:
    """Return log2 of the scattered ν F_ν, over the synchrotron light's ν_m F_peak."""
    # In the Thomson limit the electron and the one that gave the seed are best alike.
    half = 0.5 * (gamma - zone.gamma_m)
    upper = ramp(zone.cooled, 2.0)
    lower = zone.cooled - upper
    best = max(half, lower - 1.3)
    # But an electron cannot give more energy than it has.
    least = _energy(zone, gamma) - zone.gamma_m + (0.7 - boost)
    excess = ramp(least - best, 4.0)
    electron = best + excess
    reach = ramp(min(half - lower, max(half - upper, upper - half)), 2.0)
    span = max(reach + min(reach, half - least), 0.0)
    width = 4.5 * span / (span + 8.0) - 1.5 * excess / (excess + 2.0) + 0.72 * zone.p - 1.27
    return (
        (zone.ratio - zone.gamma_c + width)
        + power(zone.p, electron, zone.gamma_c - cooling(zone, electron))
        + power(zone.p, 2.0 * half - electron, zone.cooled)
        - LOG2_E * exp2_single(_past_burn_off(zone, electron))
    )


@fused
def _pair_depth(zone: Zone, gamma: Lanes) -> Lanes:
    """Return log2 of the optical depth to pairs on the synchrotron light, over the path c t."""
    energy = _energy(zone, gamma)
    target = 0.5 * (1.74 - energy + zone.thomson + zone.gamma_m)
    light = power(zone.p, target, zone.gamma_c - cooling(zone, target))
    return light + zone.ratio - 2.0 * zone.gamma_c - zone.gamma_m + energy - 4.22


@fused
def complete(zone: Zone, gamma: Lanes, synchrotron: Lanes, boost: float) -> Lanes:
    """Return log2 of F_ν / F_peak with these three effects, from the same without them.

    Where a zone stands for a whole jet, the hardest light comes from the gas with the highest
    Doppler factor. `boost` is log2 of that over the zone's.
    """
    bound = _most_scattered(zone, gamma) - 2.0 * gamma
    burnt = _past_burn_off(zone, gamma) - boost
    if total(max(max(bound - synchrotron, burnt) - _LEAST, 0.0)) <= 0.0:
        return synchrotron
    scattered = min(_scattered(zone, gamma, boost) - 2.0 * gamma, bound)
    burnt = max(exp2_single(min(burnt, 10.0)) - _TAPER, 0.0)
    synchrotron = synchrotron - LOG2_E * burnt
    larger = max(synchrotron, scattered)
    fainter = exp2_single(min(synchrotron, scattered) - larger)
    flux = larger + log2_single(1.0 + max(fainter - _TAPER, 0.0))
    if total(burnt) <= 0.0:
        return flux
    # A photon is lost to pairs or escapes, at rates in the ratio of the depth to 1.
    depth = exp2_single(_pair_depth(zone, gamma)) * min(burnt * (1.0 / _TAPER), 1.0)
    return flux - log2_single(1.0 + depth)
