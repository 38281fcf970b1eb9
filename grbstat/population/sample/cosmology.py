"""Luminosities, K-corrections and volumes, in any astropy cosmology."""

from __future__ import annotations

from typing import Any

import numpy as np
from astropy import cosmology as models
from numpy.polynomial import Chebyshev

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.population.sample.quantities import FLUX, MAX_HORIZON, check_redshifts
from grbstat.quantities import numbers

H0, OM0 = 70.0, 0.3


def flat(h0: float = H0, om0: float = OM0) -> Any:
    """Return a flat ΛCDM cosmology; by default, that of Dainotti et al. (2024)."""
    if not (h0 > 0 and 0 < om0 <= 1):
        raise InputError(f"Expected H0 > 0 and 0 < Om0 <= 1, not {h0} and {om0}.")
    return models.FlatLambdaCDM(H0=h0, Om0=om0)


def as_cosmology(cosmology: Any) -> Any:
    """Return an astropy cosmology, from one, from its name, or from None for the default."""
    if cosmology is None:
        return flat()
    if isinstance(cosmology, models.FLRW):
        return cosmology
    names = {name.lower(): name for name in models.available}
    if isinstance(cosmology, str) and cosmology.lower() in names:
        return getattr(models, names[cosmology.lower()])
    raise InputError(
        f"cosmology must be an astropy cosmology or one of {', '.join(models.available)}, "
        f"not {cosmology!r}."
    )


class Sphere:
    """The area 4π d_L². astropy integrates once for each redshift, and draws bring millions."""

    def __init__(self, cosmology: Any) -> None:
        def smooth_part(x: Floats) -> Floats:
            return np.log10(cosmology.luminosity_distance(np.expm1(x)).to_value("cm") / np.expm1(x))

        self._curve = Chebyshev.interpolate(smooth_part, 48, domain=(0.0, np.log1p(MAX_HORIZON)))

    def log10_area(self, z: Floats) -> Floats:
        """Return log10 of the area in cm², good to 1e-9."""
        return np.log10(4 * np.pi) + 2 * (self._curve(np.log1p(z)) + np.log10(z))


def luminosity(z: Any, flux: Any, *, beta: Any = None, cosmology: Any = None) -> Floats:
    """Convert fluxes to L = 4π d_L² F K, with K = (1+z)^(β−1) for F_ν ∝ ν^−β.

    Parameters
    ----------
    z, flux, beta
        Broadcast together. `flux` is an energy flux in erg/cm²/s. Without `beta`, K = 1.
    cosmology
        An astropy cosmology or its name. The default is flat, with H0 = 70 and Ωm = 0.3.

    Returns
    -------
    numpy.ndarray
        The luminosities in erg/s.

    Examples
    --------
    >>> from grbstat import population
    >>> print(f"{population.luminosity(1.0, 1e-7):.2e} erg/s")
    5.22e+50 erg/s
    """
    z = numbers(z, "", "z")
    check_redshifts(z, "z")
    index = 1.0 if beta is None else numbers(beta, "", "beta")
    area = 10 ** Sphere(as_cosmology(cosmology)).log10_area(z)
    return numbers(flux, FLUX, "flux") * area * (1 + z) ** (index - 1)


def dilated_volumes(edges: Floats, cosmology: Any) -> Floats:
    """Return ∫ dV / (1+z) in Gpc³ over the whole sky, for thin shells between redshifts."""
    volumes = np.diff(cosmology.comoving_volume(edges).to_value("Gpc3"))
    return volumes / np.sqrt((1 + edges[1:]) * (1 + edges[:-1]))
