"""A spherical blast wave, from Blandford-McKee to Sedov-Taylor, in scaled units."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import inlined
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.arrays import Floats


def speed_squared(specific_energy: Any, medium: Medium) -> Any:
    """Return (Γβ)² behind the shock, from the energy per unit of swept-up mass."""
    x = specific_energy / medium.transition
    efficiency = 1.0 / medium.sedov_taylor + x / medium.blandford_mckee
    return specific_energy * efficiency / (1.0 + x + medium.cocoon * x / (1.0 + x))


def shock_deficit(u: Any) -> Any:
    """Return 1 − β of the shock that leaves fluid at Γβ = u, with no loss of precision."""
    lorentz = np.sqrt(1.0 + u * u)
    return (4.0 * lorentz / (lorentz + u) - 1.0) / (4.0 * u * u + 3.0)


inlined_speed_squared = inlined(speed_squared)
inlined_shock_deficit = inlined(shock_deficit)


def time_of(lorentz: Any, medium: Medium) -> Any:
    """Return the lab time at which a Blandford-McKee sphere has this Lorentz factor."""
    index = 3.0 - medium.k
    return (index / (4.0 * np.pi * medium.blandford_mckee * lorentz**2)) ** (1.0 / index)


inlined_time_of = inlined(time_of)


def sphere(t: Floats | float, energy: Floats, medium: Medium) -> tuple[Floats, Floats, Floats]:
    """Return the mass per steradian, the radius and the lag t − R at lab time `t`.

    `energy` is the isotropic-equivalent energy; it broadcasts against `t`.
    """
    index = 3.0 - medium.k
    length = energy ** (1.0 / index)
    log_t, log_radius, log_lag = _solution(medium)
    scaled = np.log(t / length)
    radius = length * np.exp(np.interp(scaled, log_t, log_radius))
    return radius**index / index, radius, length * np.exp(np.interp(scaled, log_t, log_lag))


@lru_cache(maxsize=4)
def _solution(medium: Medium) -> tuple[Floats, Floats, Floats]:
    """Integrate dt/dR = 1/β_shock for unit energy, and return ln t, ln R and ln(t − R)."""
    index = 3.0 - medium.k
    log_radius = np.linspace(-250.0, 150.0, 10_001) / index
    u = np.sqrt(speed_squared(index / (4.0 * np.pi) * np.exp(-index * log_radius), medium))
    shock_speed = 4.0 * u * np.sqrt(1.0 + u * u) / (4.0 * u * u + 3.0)
    rate = np.exp(log_radius) * shock_deficit(u) / shock_speed
    # The rate is a power law in each step, and before the first.
    steps = np.diff(rate) / np.diff(np.log(rate)) * np.diff(log_radius)
    lag = np.cumsum(np.r_[rate[0] / (index + 1.0), steps])
    return np.log(np.exp(log_radius) + lag), log_radius, np.log(lag)
