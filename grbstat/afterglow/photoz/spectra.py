"""An afterglow's spectrum through filters: a power law × host dust × hydrogen."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.data.passbands import quadrature
from grbstat.afterglow.models.dust import LAWS, extinction
from grbstat.afterglow.models.hydrogen import HOST_COLUMN, HOST_COLUMN_SPREAD, transmission
from grbstat.arrays import Floats
from grbstat.units import LIGHT_SPEED

LOWEST, HIGHEST = 0.01, 12.0
#: Where the likelihood is evaluated: evenly in ln(1 + z).
REDSHIFTS = np.geomspace(1 + LOWEST, 1 + HIGHEST, 200) - 1
#: The host's law and A_V [mag]. The least amounts need no choice of law.
DUSTS = [("smc", 0.025), ("smc", 0.08)] + [
    (law, A_V) for A_V in (0.18, 0.38, 0.75, 1.5, 3.0) for law in LAWS
]
#: The mean and the spread of β, in F_ν ∝ ν^−β.
SLOPE, SLOPE_SPREAD = 0.7, 0.3
PIVOT = 1e4  # Å

#: No filter blocks more than this, given its leaks.
_DARKEST = 1e-4
_MAGNITUDE = 0.4 * np.log(10)


class Response(NamedTuple):
    """ln of a filter's flux over the power law's at `PIVOT`, term by term, at `REDSHIFTS`."""

    power_law: float
    hydrogen: Floats
    dust: Floats  # with a row for each of DUSTS
    per_slope: Floats  # the change with β
    per_column: Floats  # the change with one standard deviation of the host's N_HI


@lru_cache(maxsize=256)
def response(name: str, wavelength: float) -> Response:
    """Return a filter's response. A band without a curve is 2% wide about its `wavelength` [Å]."""
    if name in FILTERS:
        wavelengths, weight = quadrature(name)
    else:
        wavelengths, weight = wavelength * np.linspace(0.992, 1.008, 5), np.full(5, 0.2)
    z, x = REDSHIFTS[:, None], np.log(wavelengths / PIVOT)
    weight = weight * np.exp(SLOPE * x)
    thin, typical, thick = (
        weight * (transmission(wavelengths, z, HOST_COLUMN + step) + _DARKEST) / weight.sum()
        for step in (-HOST_COLUMN_SPREAD, 0.0, HOST_COLUMN_SPREAD)
    )
    low, high = np.log(thick.sum(axis=1)), np.log(thin.sum(axis=1))
    passed = typical.sum(axis=1)
    typical /= passed[:, None]
    curves = {law: dust_depth(wavelengths / (1 + z), law).astype(np.float32) for law in LAWS}
    dust = [np.vecdot(typical, np.exp(-np.minimum(A_V * curves[law], 80))) for law, A_V in DUSTS]
    return Response(
        float(np.log(weight.sum())), np.log(passed), np.log(dust), typical @ x, (low - high) / 2
    )


def dust_depth(wavelength: Floats, law: str) -> Floats:
    """Return the optical depth of one magnitude of A_V, at rest wavelengths [Å]."""
    return np.interp(wavelength, *_curve(law))


@cache
def _curve(law: str) -> tuple[Floats, Floats]:
    wavelength = np.geomspace(900, 1e5, 600)
    return wavelength, _MAGNITUDE * extinction(1e10 * LIGHT_SPEED / wavelength, law)


def spectrum(wavelength: Floats, z: float, slope: float, law: str, A_V: float) -> Floats:
    """Return the flux density at observed wavelengths [Å], over the power law's at `PIVOT`."""
    dust = np.exp(-A_V * dust_depth(wavelength / (1 + z), law))
    return (wavelength / PIVOT) ** slope * dust * transmission(wavelength, z)
