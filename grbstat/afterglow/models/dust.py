"""Dust extinction in the Milky Way and the Magellanic Clouds (Pei 1992, ApJ 395, 130)."""

from __future__ import annotations

from typing import Any

import numpy as np

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import numbers

LIGHT_SPEED = 2.99792458e14  # µm/s
X_RAY_EDGE = 2.4e16  # Hz, or 0.1 keV

_R_V = {"mw": 3.08, "lmc": 3.16, "smc": 2.93}
LAWS = tuple(_R_V)

# Pei's Table 4. The six terms are the background, the far ultraviolet, the features at
# 2175 Å, 9.7 µm and 18 µm, and the far infrared. Each row is (a, λ in µm, b, n).
_TERMS = {
    "mw": (
        (165.0, 0.047, 90.0, 2.0),
        (14.0, 0.08, 4.0, 6.5),
        (0.045, 0.22, -1.95, 2.0),
        (0.002, 9.7, -1.95, 2.0),
        (0.002, 18.0, -1.8, 2.0),
        (0.012, 25.0, 0.0, 2.0),
    ),
    "lmc": (
        (175.0, 0.046, 90.0, 2.0),
        (19.0, 0.08, 5.5, 4.5),
        (0.023, 0.22, -1.95, 2.0),
        (0.005, 9.7, -1.95, 2.0),
        (0.006, 18.0, -1.8, 2.0),
        (0.020, 25.0, 0.0, 2.0),
    ),
    "smc": (
        (185.0, 0.042, 90.0, 2.0),
        (27.0, 0.08, 5.5, 4.0),
        (0.005, 0.22, -1.95, 2.0),
        (0.010, 9.7, -1.95, 2.0),
        (0.012, 18.0, -1.8, 2.0),
        (0.030, 25.0, 0.0, 2.0),
    ),
}


def extinction(nu: Any, law: str = "mw") -> Floats:
    """Return A_ν / A_V = (1 + 1/R_V) ξ, with Pei's ξ(λ) = Σ a / ((λ/λ_i)^n + (λ_i/λ)^n + b).

    The curves are fits to the whole range, so at 550 nm they give between 0.97 and 1.

    Parameters
    ----------
    nu
        Frequency in the frame of the dust, in Hz or as an astropy quantity. Above 0.1 keV the
        result is 0: X-ray fluxes are corrected for gas and dust together, from their spectrum.
    law
        ``"mw"``, ``"lmc"`` or ``"smc"``.
    """
    law = str(law).lower()
    if law not in _TERMS:
        raise InputError(f"The dust law must be one of {', '.join(_TERMS)}, not {law!r}.")
    nu = numbers(nu, "Hz", "nu")
    if not np.all(nu > 0):
        raise InputError("Extinction needs frequencies above 0 Hz.")
    wavelength = LIGHT_SPEED / np.minimum(nu, X_RAY_EDGE)
    xi = sum(
        a / ((wavelength / centre) ** n + (centre / wavelength) ** n + b)
        for a, centre, b, n in _TERMS[law]
    )
    return np.where(nu < X_RAY_EDGE, xi * (1 + 1 / _R_V[law]), 0.0)
