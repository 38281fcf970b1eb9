"""The electrons' share of the energy, ε_e, beside the ε̄_e that sets γ_m.

Their power law ends at the burn-off γ_max, so that for every p

    ε_e = ε̄_e (p − 1) / (p − 2) × [1 − (γ_max / γ_m)^(2 − p)].

The ratio changes slowly with time. It is taken just behind a spherical shock, at `EPOCH`.
"""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import LN2, compiled, exp2, inlined, log2
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import EPS_B, EPS_E_BAR, XI_N, P, burn_off, units
from grbstat.afterglow.models.jet.sphere import time_of
from grbstat.afterglow.models.parameter import Constraint
from grbstat.arrays import Floats

#: One day after the burst, in its rest frame [s].
EPOCH = 86_400.0
_LOG_LIGHT_DAY = math.log2(2.99792458e10 * EPOCH)


def epoch_constants(medium: Medium) -> tuple[float, float]:
    """Return k, and log2 of the scaled radius at which a Blandford-McKee Γ would be 1."""
    return medium.k, math.log2(time_of(1.0, medium))


@inlined
def _log_range(values: Floats, constants: Floats) -> float:
    """Return log2(γ_max / γ_m), where the time R / 4Γ²c is `EPOCH`."""
    k, index = constants[0], 3.0 - constants[0]
    length, _, field, gamma_m = units(values, k)
    log_u = (constants[1] - 2.0 - _LOG_LIGHT_DAY + length) / (2.0 + 2.0 / index)
    lorentz = math.sqrt(1.0 + exp2(2.0 * log_u))
    heat = 2.0 * log_u - log2(1.0 + lorentz)
    density = log2(4.0 * lorentz) - k * (constants[1] - 2.0 * log_u / index)
    return burn_off(field + 0.5 * (density + heat)) - gamma_m - heat


@inlined
def _energy_per_gamma_m(p: float, log_range: float) -> float:
    """Return ε_e / ε̄_e. The power law spans at least a factor of two."""
    span = LN2 * max(log_range, 1.0)
    x = (2.0 - p) * span
    return (p - 1.0) * span * (math.expm1(x) / x if abs(x) > 1e-12 else 1.0)


@inlined
def eps_e_of(values: Floats, constants: Floats) -> float:
    """Return ε_e for a vector of a jet's parameters."""
    return values[EPS_E_BAR] * _energy_per_gamma_m(values[P], _log_range(values, constants))


@compiled
def eps_e(rows: Floats, constants: Floats) -> Floats:
    """Return ε_e for each row of a jet's parameters."""
    out = np.empty(len(rows))
    for i in range(len(rows)):
        out[i] = eps_e_of(rows[i], constants)
    return out


def energy_budget(medium: Medium, names: tuple[str, ...]) -> Constraint:
    """Return the condition that the electrons and the field hold no more than all the energy."""
    return Constraint("eps_e + eps_B ≤ 1", _within_budget, names, epoch_constants(medium))


@compiled
def _within_budget(values: Floats, constants: Floats) -> float:
    # Above p = 2, no γ_max can raise ε_e past ε̄_e (p − 1) / (p − 2), which spares the logarithms.
    p, room = values[P], 1.0 - values[EPS_B]
    if values[EPS_E_BAR] * (p - 1.0) < room * (p - 2.0):
        return 0.0
    return 0.0 if eps_e_of(values, constants) <= room else -math.inf


@compiled
def solve_eps_e_bar(inputs: Floats, constants: Floats, out: Floats) -> None:
    """Write the ε̄_e for which ε_e is ``inputs[0]``. The jet's other parameters follow it."""
    values = np.empty(XI_N + 1)
    for i in range(EPS_E_BAR):
        values[i] = inputs[1 + i]
    values[EPS_E_BAR], values[XI_N] = 1.0, inputs[XI_N]
    p, log_range, wanted = values[P], _log_range(values, constants), log2(inputs[0])
    # Newton's method on log2 ε̄_e. γ_m is in proportion to it, and the curve is nearly straight.
    x = wanted
    for _ in range(30):
        miss = x + log2(_energy_per_gamma_m(p, log_range - x)) - wanted
        nearby = x - 1e-4 + log2(_energy_per_gamma_m(p, log_range - x + 1e-4)) - wanted
        x = min(max(x - miss * 1e-4 / (miss - nearby), -60.0), 20.0)
        if abs(miss) < 1e-6:
            break
    out[0] = exp2(x)
