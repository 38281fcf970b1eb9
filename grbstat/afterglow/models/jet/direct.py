"""The direct method: add up the synchrotron light of every piece of the jet."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, LOG2_E, compiled, exp2
from grbstat.afterglow.compiled.lanes import WIDTH, store
from grbstat.afterglow.models.jet import compton, high_energy, state, zones
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.points import Singles
from grbstat.afterglow.models.jet.radiation import P, scales, units
from grbstat.afterglow.models.jet.shell import NU_C, NU_M, OPACITY, POWER
from grbstat.afterglow.models.jet.spectrum import rounded
from grbstat.afterglow.models.jet.surface import Surface, observe, prepare
from grbstat.arrays import Floats


def log10_luminosity(
    medium: Medium,
    structure: str,
    values: Floats,
    t: Floats,
    nu: Floats,
    resolution: float = 1.0,
    switches: Floats | None = None,
) -> Floats:
    """Return log10 of flux × distance² [mJy cm²] at rest-frame times and frequencies.

    Without `zones.switches`, the radiation is BOXFIT's.
    """
    _, flux, nu_m, nu_c, depth = scales(values, medium.k)
    order = np.argsort(t)
    pieces, times = prepare(medium, structure, values, t[order], resolution)
    out, log_nu = np.empty(len(t)), np.log2(nu[order])
    if switches is None:
        out[order] = _light_curve(pieces, times, log_nu, values[P], (nu_m, nu_c, depth))
    else:
        unit = np.array([0.0, nu_m, nu_c, depth, *units(values, medium.k)[2:]])
        out[order] = _light_of_zones(pieces, times, log_nu, values, unit, switches)
    return (out + flux) / LOG2_10


@compiled
def _light_curve(
    pieces: Surface, times: Floats, log_nu: Floats, p: float, units: tuple[float, float, float]
) -> Floats:
    out = np.empty(len(times))
    seen = np.empty((8, len(pieces.row)))
    columns = np.empty((2, len(pieces.row) // pieces.n_layers))
    for i in range(len(times)):
        if i == 0 or times[i] != times[i - 1]:
            observe(pieces, times[i], seen)
        x = log_nu[i]
        add_layers(seen, x - units[0], x - units[1], units[2] - 2.0 * x, p, columns)
        out[i] = math.log2(escaping(columns))
    return out


@compiled
def add_layers(
    seen: Floats, x_m: float, x_c: float, depth: float, p: float, columns: Floats
) -> None:
    """Sum each column's flux without absorption, and its optical depth.

    `x_m` and `x_c` are log2 of the frequency in the units of ν_m and of ν_c. A piece's spectrum
    is a sharply broken power law, and its absorption ignores cooling.
    """
    n = columns.shape[1]
    for j in range(n):
        columns[0, j] = columns[1, j] = 0.0
    for start in range(0, seen.shape[1], n):
        power, opacity = seen[POWER, start:], seen[OPACITY, start:]
        nu_m, nu_c = seen[NU_M, start:], seen[NU_C, start:]
        for j in range(n):
            above_m, above_c = x_m - nu_m[j], x_c - nu_c[j]
            shape = min(max(above_m, above_c), 0.0) / 3.0
            shape -= 0.5 * (max(above_c, 0.0) + (p - 1.0) * max(above_m, 0.0))
            columns[0, j] += exp2(power[j] + shape)
            columns[1, j] += exp2(opacity[j] + depth + min(above_m / 3.0, -0.5 * p * above_m))


@compiled
def _light_of_zones(
    pieces: Surface, times: Floats, log_nu: Floats, burst: Floats, unit: Floats, switches: Floats
) -> Floats:
    """Take each piece as one zone. `unit` is for the four rows of `observe`, then B and γ_m."""
    n, out = len(pieces.row), np.empty(len(times))
    seen, described = np.empty((8, n)), np.empty((state.N_STATE, n))
    rows = np.zeros((zones.N_ZONE_ROWS, n + -n % WIDTH), np.float32)
    light = np.empty((2, rows.shape[1]), np.float32)
    columns = np.empty((2, n // pieces.n_layers))
    for i in range(len(times)):
        if i == 0 or times[i] != times[i - 1]:
            observe(pieces, times[i], seen)
            state.describe(pieces, times[i], seen, described)
            for j in range(n):
                for row in range(4):
                    rows[row, j] = seen[row, j] + unit[row]
                for row in range(2):
                    rows[state.FIELD + row, j] = described[row, j] + unit[4 + row]
            zones.settle(rows, burst, switches)
        _shine(rows, log_nu[i], burst, switches, light)
        for row in range(2):
            sums = columns[row]
            sums[:] = 0.0
            for start in range(0, n, len(sums)):
                layer = light[row, start:]
                for j in range(len(sums)):
                    sums[j] += exp2(np.float64(layer[j]))
        out[i] = math.log2(escaping(columns))
    return out


@compiled
def _shine(rows: Singles, x: float, burst: Floats, switches: Floats, light: Singles) -> None:
    """Fill `light` with log2 of each zone's flux without absorption, and of its optical depth."""
    p, n = burst[P], rows.shape[1]
    for j in range(0, n, WIDTH):
        zone, above_m = zones.zone_of(rows, j, p), x - zones.row(rows, NU_M, j)
        cooling = compton.cooling(zone, 0.5 * above_m)
        above_c = x - zones.row(rows, NU_C, j) + 2.0 * cooling
        fall = rounded(above_c, switches[zones.REACH]) + (p - 1.0) * max(above_m, 0.0)
        shape = min(max(above_m, above_c), 0.0) * (1.0 / 3.0) - 0.5 * fall
        flux = high_energy.complete(zone, 0.5 * above_m, shape, 0.0)
        depth = min(above_m * (1.0 / 3.0), -0.5 * p * above_m) - 2.0 * x
        depth = depth + compton.dimming(zone, 0.5 * above_m, cooling)
        store(light, j, zones.row(rows, POWER, j) + flux)
        store(light, n + j, zones.row(rows, OPACITY, j) + depth)


@compiled
def escaping(columns: Floats) -> float:
    """Return the flux that leaves the columns, each taken as a uniform slab."""
    total = 0.0
    for j in range(columns.shape[1]):
        depth = columns[1, j] + 1e-7
        total += columns[0, j] * (1.0 - exp2(-LOG2_E * depth)) / depth
    return total
