"""What `physics="full"` and Compton scattering make of a zone of shocked gas.

A zone is a column of rows, laid out as in `state`: a node in time for the table method, and a
piece of the jet for the direct one.
"""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, fused, log2
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, load, sqrt, store
from grbstat.afterglow.models.jet import compton
from grbstat.afterglow.models.jet.compton import Zone
from grbstat.afterglow.models.jet.points import Singles
from grbstat.afterglow.models.jet.radiation import EPS_B, EPS_E_BAR, P, thinning
from grbstat.afterglow.models.jet.spectrum import DEPTH, NU_C, NU_M, PEAK, SOFT_C, reach, softness
from grbstat.afterglow.models.jet.state import FIELD, GAMMA_M, N_ROWS
from grbstat.arrays import Floats

#: The rows that `settle` adds: `Zone.ratio`, `Zone.thomson` and `Zone.cooled`.
RATIO, THOMSON, COOLED = range(N_ROWS, N_ROWS + 3)
N_ZONE_ROWS = COOLED + 1

#: Entries of `switches`. The last two are log2 of a factor on ν_c, and its break's rounding.
_IS_FULL, _SCATTERS, _SHIFT, REACH = range(4)
# BOXFIT cools all gas for as long as the burst has lasted, though most was shocked far later. These
# give the cooling break of Granot & Sari (2002), who follow each parcel from the shock.
_LOCAL_COOLING = {"ism": (math.log2(9.0), 20.0), "wind": (math.log2(3.3), 24.0)}


def switches(medium: str, *, is_full: bool, scatters: bool) -> Floats:
    """Return what compiled code needs to know of the options."""
    return np.array([is_full, scatters, *(_LOCAL_COOLING[medium] if is_full else (0.0, 1e-6))])


@fused
def row(rows: Singles, which: int, start: int) -> Lanes:
    """Return one row of the eight zones from `start` on."""
    return load(rows, which * rows.shape[1] + start)


@fused
def _put(rows: Singles, which: int, start: int, lanes: Lanes) -> None:
    store(rows, which * rows.shape[1] + start, lanes)


@fused
def zone_of(rows: Singles, start: int, p: float) -> Zone:
    """Return the eight settled zones from `start` on."""
    gamma_c = 0.5 * (row(rows, NU_C, start) - row(rows, NU_M, start))
    gamma_m, thomson = row(rows, GAMMA_M, start), row(rows, THOMSON, start)
    return Zone(p, row(rows, RATIO, start), gamma_m, thomson, gamma_c, row(rows, COOLED, start))


@compiled
def settle(rows: Singles, burst: Floats, switches: Floats) -> None:
    """Floor γ_m, move ν_c, and solve for the Compton cooling, in place."""
    p, ratio = burst[P], log2(burst[EPS_E_BAR] / burst[EPS_B]) if switches[_SCATTERS] else -300.0
    for j in range(0, rows.shape[1], WIDTH):
        gamma_m = row(rows, GAMMA_M, j)
        lift = switches[_IS_FULL] * compton.ramp(0.0 - gamma_m, 1.5)
        nu_m, nu_c = row(rows, NU_M, j) + 2.0 * lift, row(rows, NU_C, j) + switches[_SHIFT]
        _put(rows, GAMMA_M, j, gamma_m + lift)
        lost = thinning(p) * lift
        _put(rows, PEAK, j, row(rows, PEAK, j) - lost)
        _put(rows, DEPTH, j, row(rows, DEPTH, j) - lost - lift)
        _put(rows, RATIO, j, lift - lost + ratio)
        _put(rows, NU_M, j, nu_m)
        _put(rows, NU_C, j, nu_c)
        rounding = reach(row(rows, SOFT_C, j))
        _put(rows, SOFT_C, j, softness(sqrt(rounding * rounding + switches[REACH] ** 2)))
        thomson = compton.LOG_QED_FIELD - row(rows, FIELD, j) - 3.0 * (gamma_m + lift)
        _put(rows, THOMSON, j, thomson)
        _put(rows, COOLED, j, compton.first_guess(ratio, 0.5 * (nu_c - nu_m)))
    for _ in range(3):
        for j in range(0, rows.shape[1], WIDTH):
            _put(rows, COOLED, j, compton.improve(zone_of(rows, j, p)))


@compiled
def move_cooling_break(rows: Singles, burst: Floats) -> None:
    """Put the settled ν_c at the slowest electrons that cool in time, by both kinds of light."""
    for j in range(0, rows.shape[1], WIDTH):
        zone = zone_of(rows, j, burst[P])
        gamma_c = zone.cooled - 8.0
        for _ in range(40):
            gamma_c = zone.gamma_c - compton.cooling(zone, gamma_c)
        _put(rows, NU_C, j, row(rows, NU_M, j) + 2.0 * gamma_c)
