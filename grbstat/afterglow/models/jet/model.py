"""The jet as users meet it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.models.jet import inputs, table
from grbstat.afterglow.models.jet.grid import NARROWEST, WIDEST_GAUSSIAN
from grbstat.afterglow.models.jet.landmarks import Breaks, jet_break, log2_breaks
from grbstat.afterglow.models.jet.medium import MEDIA, STRUCTURES
from grbstat.afterglow.models.jet.radiation import MILLIJANSKY, THETA_0
from grbstat.arrays import Floats
from grbstat.errors import InputError

_CHOICES = {"medium": tuple(MEDIA), "structure": STRUCTURES, "method": ("table", "direct")}
_PARSEC = 3.0857e18
_LIMITS = {
    structure: MappingProxyType(
        {
            "theta_0": (NARROWEST, widest),
            "E_iso": (1e40, 1e62),
            "n_0": (1e-10, 1e10),
            "theta_obs": (0.0, 2.0 * math.pi),
            "p": (1.0, 3.5),
            "eps_B": (1e-15, 1.0),
            "eps_e_bar": (1e-12, 100.0),
            "xi_N": (1e-8, 1.0),
        }
    )
    for structure, widest in (("tophat", math.pi), ("gaussian", WIDEST_GAUSSIAN))
}


@dataclass(frozen=True)
class Jet:
    """The synchrotron afterglow of a jet's forward shock, and of its counter-jet's.

    Parameters
    ----------
    z
        Redshift.
    medium
        ``"ism"`` for a uniform density n_0, or ``"wind"`` for n_0 (r / 1e17 cm)⁻².
    structure
        ``"tophat"``, or ``"gaussian"`` for an energy of E_iso exp(−θ² / 2θ_0²).
    distance
        Luminosity distance, in cm or as a quantity. By default it follows from z in Planck18.
    method
        ``"table"`` takes microseconds. ``"direct"`` solves the dynamics and adds up the light of
        every part of the jet, which takes some tens of milliseconds.

    Examples
    --------
    >>> Jet(z=1.619).flux(
    ...     [1e4, 1e5], 4.5e14, theta_0=0.1, E_iso=1e53, n_0=1, theta_obs=0.03, p=2.4,
    ...     eps_B=0.01, eps_e_bar=0.03, xi_N=1,
    ... ).shape
    (2,)
    """

    z: float = 0.0
    _: KW_ONLY
    medium: str = "ism"
    structure: str = "tophat"
    distance: float | None = None
    method: str = "table"
    #: The distance in use, in cm.
    luminosity_distance: float = field(init=False, repr=False, compare=False)

    parameters: ClassVar[tuple[str, ...]] = tuple(inputs.UNITS)

    def __post_init__(self) -> None:
        settled: dict[str, Any] = {"z": inputs.number(self.z, "", "z")}
        if not 0.0 <= settled["z"] <= 100.0:
            raise InputError(f"z must be between 0 and 100, not {self.z}.")
        for name, choices in _CHOICES.items():
            given = getattr(self, name)
            settled[name] = "".join(filter(str.isalpha, str(given).lower()))
            if settled[name] not in choices:
                raise InputError(f"{name} must be {' or '.join(choices)}, not {given!r}.")
        if self.distance is not None:
            distance = settled["distance"] = inputs.number(self.distance, "cm", "distance")
            if not _PARSEC <= distance < 1e32:
                raise InputError(
                    f"distance is in cm (1 Mpc is 3.086e24), so {distance:g} cannot be right."
                )
        elif settled["z"] > 0.0:
            distance = _planck_distance(settled["z"])
        else:
            raise InputError("A jet needs a redshift z above 0, or a distance.")
        self.__dict__.update(settled, luminosity_distance=distance)

    @property
    def limits(self) -> Mapping[str, tuple[float, float]]:
        """The range of each parameter in which the model holds."""
        return _LIMITS[self.structure]

    def settings(self) -> dict[str, Any]:
        """Return plain data from which ``Jet(**settings)`` makes an equal jet."""
        return {name: getattr(self, name) for name in ("z", *_CHOICES, "distance")}

    def flux(self, t: ArrayLike, nu: ArrayLike, **parameters: Any) -> Floats:
        """Return the flux density in mJy.

        Parameters
        ----------
        t, nu
            The observer's times since the burst [s] and frequencies [Hz]; they broadcast. As a
            quantity, `nu` may also be a wavelength or a photon energy.
        theta_0, theta_obs
            The jet's half-opening angle, and the angle from its axis to the line of sight [rad].
        E_iso, n_0
            The isotropic-equivalent kinetic energy on the axis [erg], and the density [cm⁻³].
        p
            The index of the electrons' power law.
        eps_B, eps_e_bar, xi_N
            The magnetic field's share of the thermal energy, the electrons' share times
            (p − 2)/(p − 1), and the fraction of the electrons that is accelerated.
        """
        values = inputs.vector(parameters, self.limits)
        times, frequencies = inputs.positive_arrays(t=(t, "s"), nu=(nu, "Hz"))
        if not times.size:
            return np.empty(times.shape)
        log10_flux = self.at(times.ravel(), frequencies.ravel())(values)
        return np.exp(math.log(10.0) * log10_flux).reshape(times.shape)[()]

    def band_flux(
        self, t: ArrayLike, nu_low: ArrayLike, nu_high: ArrayLike, **parameters: Any
    ) -> Floats:
        """Return the flux between two frequencies, in erg/cm²/s. The arguments are as in `flux`.

        The edges may come in either order, as wavelengths do.
        """
        times, low, high = inputs.positive_arrays(
            t=(t, "s"), nu_low=(nu_low, "Hz"), nu_high=(nu_high, "Hz")
        )
        span = np.log(high / low)[..., None]
        n_nodes = 8 + 4 * math.ceil(np.abs(span).max(initial=0.0))
        nodes, weights = np.polynomial.legendre.leggauss(n_nodes)
        nu = low[..., None] * np.exp(0.5 * span * (nodes + 1.0))
        density = self.flux(times[..., None], nu, **parameters)
        return (0.5 * MILLIJANSKY * np.abs(span) * nu * density) @ weights

    def breaks(self, t: ArrayLike, **parameters: Any) -> Breaks:
        """Return the observed `nu_a`, `nu_m`, `nu_c` [Hz] and `peak_flux` [mJy] at each time."""
        values, medium = inputs.vector(parameters, self.limits), MEDIA[self.medium]
        (times,) = inputs.positive_arrays(t=(t, "s"))
        stretch = 1.0 + self.z
        distinct, places = np.unique(times / stretch, return_inverse=True)
        if self.method == "table" or not times.size:
            features = table.features(self.medium, self.structure, values, distinct)
        else:
            from grbstat.afterglow.models.jet.features import direct_features

            features = direct_features(medium, self.structure, values, distinct)
        *frequencies, peak = np.exp2(log2_breaks(features, values, medium.k))[:, places]
        nu_a, nu_m, nu_c = (nu / stretch for nu in frequencies)
        return Breaks(nu_a, nu_m, nu_c, peak * stretch / self.luminosity_distance**2)

    def jet_break(self, **parameters: Any) -> float:
        """Return the observed time of the jet break, in s, or infinity for a sphere.

        This is when the far edge comes into view: the time R / 4Γ²c of Sari, Piran & Halpern
        (1999), at Γ = 1 / (θ_0 + θ_obs). The light curve bends over about a decade around it.
        """
        values = inputs.vector(parameters, self.limits)
        if self.structure == "tophat" and values[THETA_0] >= math.pi / 2:
            return math.inf
        return float((1.0 + self.z) * jet_break(values, MEDIA[self.medium]))

    def at(self, t: Floats, nu: Floats) -> Callable[[Floats], Floats]:
        """Prepare to evaluate the same points many times. Nothing is checked.

        Returns a function from a float64 vector, which starts with the values of `parameters`,
        to log10 of the flux [mJy] at each point. It may reuse the array that it returns.
        """
        stretch = 1.0 + self.z
        offset = math.log10(stretch / self.luminosity_distance**2)
        t, nu = t / stretch, nu * stretch
        if self.method == "table":
            return table.bind(self.medium, self.structure, t, nu, offset)

        from grbstat.afterglow.models.jet.direct import log10_luminosity

        medium = MEDIA[self.medium]
        return lambda values: offset + log10_luminosity(medium, self.structure, values, t, nu)


@lru_cache(maxsize=64)
def _planck_distance(z: float) -> float:
    from astropy.cosmology import Planck18

    return float(Planck18.luminosity_distance(z).to_value("cm"))
