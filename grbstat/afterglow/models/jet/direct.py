"""The direct method: add up the synchrotron light of every piece of the jet."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, LOG2_E, compiled, exp2
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import P, scales
from grbstat.afterglow.models.jet.shell import NU_C, NU_M, OPACITY, POWER
from grbstat.afterglow.models.jet.surface import Surface, observe, prepare
from grbstat.arrays import Floats


def log10_luminosity(
    medium: Medium, structure: str, values: Floats, t: Floats, nu: Floats, resolution: float = 1.0
) -> Floats:
    """Return log10 of flux × distance² [mJy cm²] at rest-frame times and frequencies."""
    _, flux, nu_m, nu_c, depth = scales(values, medium.k)
    order = np.argsort(t)
    pieces, times = prepare(medium, structure, values, t[order], resolution)
    out = np.empty(len(t))
    out[order] = _light_curve(pieces, times, np.log2(nu[order]), values[P], (nu_m, nu_c, depth))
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
def escaping(columns: Floats) -> float:
    """Return the flux that leaves the columns, each taken as a uniform slab."""
    total = 0.0
    for j in range(columns.shape[1]):
        depth = columns[1, j] + 1e-7
        total += columns[0, j] * (1.0 - exp2(-LOG2_E * depth)) / depth
    return total
