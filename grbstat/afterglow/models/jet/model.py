"""The jet as users meet it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.fastmath import LOG2_10
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.frame import DISTANCE, STRETCH, Frame
from grbstat.afterglow.models.jet import derived, parameters, table
from grbstat.afterglow.models.jet.landmarks import Breaks, jet_break, log2_breaks
from grbstat.afterglow.models.jet.medium import MEDIA, STRUCTURES
from grbstat.afterglow.models.jet.radiation import THETA_0, P
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, Reparametrisation
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import positive_arrays

_CHOICES = {
    "medium": tuple(MEDIA),
    "structure": STRUCTURES,
    "method": ("table", "direct"),
    "physics": ("boxfit",),
}


@dataclass(frozen=True)
class Jet(Component):
    """The synchrotron afterglow of a jet's forward shock, and of its counter-jet's.

    Parameters
    ----------
    z
        Redshift, or a prior for one that is unknown.
    medium
        ``"ism"`` for a uniform density n_0, or ``"wind"`` for n_0 (r / 1e17 cm)⁻².
    structure
        ``"tophat"``, or ``"gaussian"`` for an energy of E_iso exp(−θ² / 2θ_0²).
    distance
        Luminosity distance, in cm or as a quantity. By default it follows from z in Planck18.
    method
        ``"table"`` takes microseconds. ``"direct"`` solves the dynamics and adds up the light of
        every part of the jet, which takes some tens of milliseconds.

    Notes
    -----
    `flux` takes these parameters:

    theta_0, theta_obs
        The jet's half-opening angle, and the angle from its axis to the line of sight [rad].
    E_iso, n_0
        The isotropic-equivalent kinetic energy on the axis [erg], and the density [cm⁻³].
    p
        The index of the electrons' power law.
    eps_B, eps_e_bar, xi_N
        The magnetic field's share of the thermal energy, the electrons' share times
        (p − 2)/(p − 1), and the fraction of the electrons that is accelerated.

    Examples
    --------
    >>> Jet(z=1.619).flux(
    ...     [1e4, 1e5], 4.5e14, theta_0=0.1, E_iso=1e53, n_0=1, theta_obs=0.03, p=2.4,
    ...     eps_B=0.01, eps_e_bar=0.03, xi_N=1,
    ... ).shape
    (2,)
    """

    z: Any = 0.0
    _: KW_ONLY
    medium: str = "ism"
    structure: str = "tophat"
    distance: Any = None
    method: str = "table"
    physics: str = "boxfit"

    def __post_init__(self) -> None:
        frame = Frame(self.z, self.distance)
        if not frame.has_distance:
            raise InputError("A jet needs a redshift z above 0, or a distance.")
        settled: dict[str, Any] = {"z": frame.z or 0.0, "distance": frame.distance}
        for name, choices in _CHOICES.items():
            given = getattr(self, name)
            settled[name] = "".join(filter(str.isalpha, str(given).lower()))
            if settled[name] not in choices:
                raise InputError(f"{name} must be {' or '.join(choices)}, not {given!r}.")
        self.__dict__.update(settled)

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.z, self.distance)

    @property
    def luminosity_distance(self) -> float:
        """The distance in use, in cm."""
        return self.frame.luminosity_distance

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return parameters.of_jet(self.structure) | self.frame.parameters

    @property
    def reparametrisations(self) -> tuple[Reparametrisation, ...]:
        return parameters.reparametrisations(MEDIA[self.medium])

    @property
    def derived(self) -> dict[str, Parameter]:
        return derived.quantities(MEDIA[self.medium])

    def derive(self, samples: Mapping[str, Floats], frame: Frame) -> dict[str, Floats]:
        z = samples["z"] if frame.is_fitted else frame.z
        return derived.derive(samples, MEDIA[self.medium], self.structure, z)

    def settings(self) -> dict[str, Any]:
        """Return plain data from which ``Jet(**settings)`` makes an equal jet."""
        return super().settings() | self.frame.settings()

    def vector(self, given: Mapping[str, Any]) -> Floats:
        values = super().vector(given)
        if (values[..., P] == 1.0).any():
            raise InputError("p must be above 1: at p = 1 no electron radiates.")
        return values

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        if self.method == "table":
            return table.steps(self.medium, self.structure, nodes, values, out)

        from grbstat.afterglow.models.jet.direct import log10_luminosity

        def evaluate(state: Floats) -> None:
            stretch = 2.0 ** state[STRETCH]
            rest = nodes.t / stretch, nodes.nu * stretch
            out[:] = log10_luminosity(MEDIA[self.medium], self.structure, values, *rest)
            out[:] += (state[STRETCH] - 2.0 * state[DISTANCE]) / LOG2_10

        return [Step(evaluate, nodes.state)]

    def _one_burst(self, given: Mapping[str, Any]) -> tuple[Floats, Frame]:
        values = self.vector(given)
        if values.ndim > 1:
            raise InputError("Give one number for each parameter.")
        return values, Frame(given["z"]) if self.frame.is_fitted else self.frame

    def breaks(self, t: ArrayLike, **parameters: Any) -> Breaks:
        """Return the observed `nu_a`, `nu_m`, `nu_c` [Hz] and `peak_flux` [mJy] at each time."""
        (values, frame), medium = self._one_burst(parameters), MEDIA[self.medium]
        (times,) = positive_arrays(t=(t, "s"))
        stretch = 1.0 + frame.z
        distinct, places = np.unique(times / stretch, return_inverse=True)
        if self.method == "table" or not times.size:
            features = table.features(self.medium, self.structure, values, distinct)
        else:
            from grbstat.afterglow.models.jet.features import direct_features

            features = direct_features(medium, self.structure, values, distinct)
        *frequencies, peak = np.exp2(log2_breaks(features, values, medium.k))[:, places]
        nu_a, nu_m, nu_c = (nu / stretch for nu in frequencies)
        return Breaks(nu_a, nu_m, nu_c, peak * stretch / frame.luminosity_distance**2)

    def jet_break(self, **parameters: Any) -> float:
        """Return the observed time of the jet break, in s, or infinity for a sphere.

        This is when the far edge comes into view: the time R / 4Γ²c of Sari, Piran & Halpern
        (1999), at Γ = 1 / (θ_0 + θ_obs). The light curve bends over about a decade around it.
        """
        values, frame = self._one_burst(parameters)
        if self.structure == "tophat" and values[THETA_0] >= math.pi / 2:
            return math.inf
        return float((1.0 + frame.z) * jet_break(values, MEDIA[self.medium]))
