"""The moments of the jet's image, from its pieces."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, log2
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import P, scales, units
from grbstat.afterglow.models.jet.shell import NU_C, NU_M, POWER
from grbstat.afterglow.models.jet.spectrum import P_PIVOT
from grbstat.afterglow.models.jet.state import FIELD, N_STATE, RADIUS, describe
from grbstat.afterglow.models.jet.surface import Surface, observe, prepare
from grbstat.arrays import Floats

#: The tables hold three moments for each of three parts of the spectrum: below ν_m, between ν_m
#: and ν_c, and above both.
N_MOMENTS = 9


@compiled
def moments(surface: Surface, radius: Floats, light: Floats) -> tuple[float, float, float]:
    """Return the centroid's offset, and the standard deviations along and across the axis.

    `radius` and `light` are log2 of each piece's.
    """
    along, across = surface.sky[0], surface.sky[1]
    total = first = second = sideways = 0.0
    for j in range(len(light)):
        weight, r = exp2(light[j]), exp2(radius[j])
        total += weight
        first += weight * r * along[j]
        second += weight * (r * along[j]) ** 2
        sideways += weight * r * r * across[j]
    offset = first / total
    return offset, math.sqrt(second / total - offset * offset), math.sqrt(sideways / total)


@compiled
def tabulated_moments(
    surface: Surface, seen: Floats, state: Floats, radius: float, sine: float
) -> Floats:
    """Return the offset over R sin θ_obs, and log2 of the sizes over R, for log2 R = `radius`."""
    out, light = np.empty(N_MOMENTS), np.empty(seen.shape[1])
    rise, fall = -1.0 / 3.0, 0.5 * (P_PIVOT - 1.0)
    for part, (m, c) in enumerate(((rise, 0.0), (fall, 0.0), (fall, 0.5))):
        for j in range(len(light)):
            light[j] = seen[POWER, j] + m * seen[NU_M, j] + c * seen[NU_C, j]
        offset, along, across = moments(surface, state[RADIUS - FIELD], light)
        out[3 * part] = offset / (exp2(radius) * sine)
        out[3 * part + 1], out[3 * part + 2] = log2(along) - radius, log2(across) - radius
    return out


def direct_moments(medium: Medium, structure: str, burst: Floats, t: Floats, nu: Floats) -> Floats:
    """Return the moments (3, n) in cm, at rest-frame times and frequencies."""
    order, out = np.argsort(t), np.empty((3, len(t)))
    pieces, times = prepare(medium, structure, burst, t[order])
    seen, state = np.empty((8, len(pieces.row))), np.empty((N_STATE, len(pieces.row)))
    _, _, unit_m, unit_c, _ = scales(burst, medium.k)
    for i, time in zip(order, times, strict=True):
        observe(pieces, time, seen)
        describe(pieces, time, seen, state)
        x = math.log2(nu[i])
        light = seen[POWER] + sharp(x - unit_m - seen[NU_M], x - unit_c - seen[NU_C], burst[P])
        out[:, i] = moments(pieces, state[RADIUS - FIELD], light)
    return out * 2.0 ** units(burst, medium.k)[0]


def sharp(above_m: Floats, above_c: Floats, p: float) -> Floats:
    """Return log2 of a piece's light over its peak, from log2 of ν/ν_m and of ν/ν_c."""
    rise = np.minimum(np.maximum(above_m, above_c), 0.0) / 3.0
    return rise - 0.5 * (np.maximum(above_c, 0.0) + (p - 1.0) * np.maximum(above_m, 0.0))
