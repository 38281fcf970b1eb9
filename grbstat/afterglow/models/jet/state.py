"""The state of the gas that an observer sees: of each piece, and on average."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, log2
from grbstat.afterglow.models.jet import shell
from grbstat.afterglow.models.jet.spectrum import N_FEATURES, P_PIVOT
from grbstat.afterglow.models.jet.surface import Surface
from grbstat.arrays import Floats

#: Rows after the spectrum's features, all log2: the comoving magnetic field and γ_m, the gas's Γβ,
#: Doppler factor and radius, and the lab time at which it emitted.
FIELD, GAMMA_M, SPEED, DOPPLER, RADIUS, AGE = range(N_FEATURES, N_FEATURES + 6)
#: Γβ and t − R on the jet's axis at that lab time, which tell how far the engine had got.
AXIS_SPEED, AXIS_LAG = AGE + 1, AGE + 2
N_ROWS = AXIS_LAG + 1
N_STATE = N_ROWS - N_FEATURES


@compiled
def describe(surface: Surface, time: float, seen: Floats, out: Floats) -> None:
    """Fill `out` (N_STATE, n_pieces) with the rows from `FIELD` on, in scaled units.

    `seen` is what `observe` has just found for this time.
    """
    t, lags, geometry, axis = surface.t, surface.lags, surface.geometry, surface.axis
    n, first, step = seen.shape[1], math.log2(t[0]), math.log2(t[1] / t[0])
    age, radius = out[AGE - FIELD], out[RADIUS - FIELD]
    for j in range(n):
        row, i, away = surface.row[j], surface.cursor[j], geometry[0, j]
        early = away * t[i] + (1.0 - away) * lags[row, i]
        late = away * t[i + 1] + (1.0 - away) * lags[row, i + 1]
        share = (time - early) * (late + early) / ((time + early) * (late - early))
        age[j] = first + step * (i + share)
        radius[j] = t[i] - lags[row, i]
        radius[j] += share * (t[i + 1] - lags[row, i + 1] - radius[j])
        for k in range(2):
            out[AXIS_SPEED - FIELD + k, j] = axis[k, i] + share * (axis[k, i + 1] - axis[k, i])
    factor_m, factor_c = math.log2(surface.medium.nu_m), math.log2(surface.medium.nu_c)
    for j in range(n):
        u = exp2(seen[shell.SPEED, j])
        lorentz = math.sqrt(1.0 + u * u)
        aside = seen[shell.ASIDE, j] + seen[shell.AROUND, j] * geometry[1, j]
        doppler = -log2(1.0 / (lorentz + u) + u * aside)
        # The comoving ν_c is (Γ/t)² / B³, and ν_m is B γ_m².
        field = (2.0 * (log2(lorentz) - age[j]) + factor_c + doppler - seen[shell.NU_C, j]) / 3.0
        out[0, j] = field
        out[GAMMA_M - FIELD, j] = 0.5 * (seen[shell.NU_M, j] - doppler - factor_m - field)
        out[SPEED - FIELD, j], out[DOPPLER - FIELD, j] = seen[shell.SPEED, j], doppler
        radius[j] = log2(max(radius[j], 1e-300))


@compiled
def mean_state(seen: Floats, state: Floats) -> Floats:
    """Return the mean of each row of `state`, weighted by the pieces' light above ν_m."""
    weights = np.empty(seen.shape[1])
    for j in range(len(weights)):
        weights[j] = exp2(seen[shell.POWER, j] + 0.5 * (P_PIVOT - 1.0) * seen[shell.NU_M, j])
    return state @ weights / weights.sum()
