"""Synchrotron radiation: the factors that turn scaled quantities into physical ones.

The conventions are BOXFIT's (van Eerten, Zhang & MacFadyen 2010, ApJ 722, 235, Appendix A).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, inlined, log2
from grbstat.afterglow.models.component import MILLIJANSKY
from grbstat.arrays import Floats

#: Positions in a vector of parameters.
THETA_0, E_ISO, N_0, THETA_OBS, P, EPS_B, EPS_E_BAR, XI_N = range(8)

# CODATA 2018, in cgs units.
_C = 2.99792458e10
_CHARGE = 4.80320471e-10
_ELECTRON = 9.1093837015e-28
_PROTON = 1.67262192369e-24
_THOMSON = 6.6524587321e-25

_LOG_REST_ENERGY = math.log2(_PROTON * _C**2)
_LOG_WIND_RADIUS = math.log2(1e17)
_LOG_C = math.log2(_C)
_LOG_FIELD = 0.5 * math.log2(8.0 * math.pi * _PROTON * _C**2)
_LOG_MASS_RATIO = math.log2(_PROTON / _ELECTRON)
_LOG_GYRATION = math.log2(3.0 * _CHARGE / (4.0 * math.pi * _ELECTRON * _C))
_LOG_BURN_OFF = 0.5 * math.log2(6.0 * math.pi * _CHARGE / _THOMSON)
_LOG_COOLING = math.log2(6.0 * math.pi * _ELECTRON * _C / _THOMSON)
_EMISSION = 9.6323 * math.sqrt(3.0) * _CHARGE**3 / (8.0 * math.pi * _ELECTRON * _C**2 * MILLIJANSKY)
_ABSORPTION = math.sqrt(3.0) * _CHARGE**3 / (16.0 * math.pi * _ELECTRON**2 * _C**2)

#: A wind's A* (Chevalier & Li 2000: ρ r² in units of 5e11 g/cm) for n_0 = 1 cm⁻³ at 1e17 cm.
A_STAR_PER_DENSITY = _PROTON * 1e34 / 5e11


@inlined
def viewing_angle(theta_obs: Any) -> Any:
    """Return the angle from the line of sight to the nearer of the jet and its counter-jet."""
    return abs(theta_obs - np.pi * np.rint(theta_obs / np.pi))


@inlined
def units(values: Floats, k: float) -> tuple[float, float, float, float]:
    """Return log2 of the units of length [cm], density [cm⁻³], magnetic field [G] and γ_m."""
    log_n = log2(values[N_0]) + k * _LOG_WIND_RADIUS
    length = (log2(values[E_ISO]) - _LOG_REST_ENERGY - log_n) / (3.0 - k)
    density = log_n - k * length
    field = _LOG_FIELD + 0.5 * (density + log2(values[EPS_B]))
    return length, density, field, _LOG_MASS_RATIO + log2(values[EPS_E_BAR]) - log2(values[XI_N])


@inlined
def burn_off(field: float) -> float:
    """Return log2 of the γ at which electrons cool as fast as they gyrate, from log2 B."""
    return _LOG_BURN_OFF - 0.5 * field


@inlined
def thinning(p: float) -> float:
    """Return the power of γ_m to which the electrons' number falls, once γ_m would be below 1.

    It keeps their energy (Sironi & Giannios 2013, ApJ 778, 107). Below p = 2 the fastest electrons
    hold that, so the top of the power law stays as it was.
    """
    return min(p - 1.0, 1.0)


@compiled
def scales(values: Floats, k: float) -> tuple[float, float, float, float, float]:
    """Return log2 of the rest-frame units of time, flux × distance², ν_m, ν_c and depth × ν².

    With λ = (E / n m_p c²)^(1/(3−k)) the unit of length, and N the density there, these go as λ,
    ξ E (N ε_B)^½, (ε̄_e/ξ)² (N ε_B)^½, (N ε_B)^(−3/2) λ⁻² and ξ² N λ (N ε_B)^½ / ε̄_e.
    """
    p, log_xi = values[P], log2(values[XI_N])
    length, density, field, gamma_m = units(values, k)
    time = length - _LOG_C
    column = log_xi + density + length + field
    return (
        time,
        log2(_EMISSION * (p - 1.0) / (3.0 * p - 1.0)) + column + 2.0 * length,
        _LOG_GYRATION + field + 2.0 * gamma_m,
        _LOG_GYRATION + field + 2.0 * (_LOG_COOLING - 2.0 * field - time),
        log2(_ABSORPTION * (p - 1.0) * (p + 2.0)) + column - gamma_m,
    )
