"""The jet as users meet it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.component import Component, Sum
from grbstat.afterglow.models.frame import DISTANCE, STRETCH, Frame
from grbstat.afterglow.models.jet import derived, emission, image, parameters, table
from grbstat.afterglow.models.jet.electrons import energy_budget
from grbstat.afterglow.models.jet.image import Image
from grbstat.afterglow.models.jet.landmarks import Breaks, break_times, log2_breaks
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.parameters import to_bursts
from grbstat.afterglow.models.jet.radiation import THETA_0, P
from grbstat.afterglow.models.jet.reverse import ReverseShock
from grbstat.afterglow.models.jet.shock import Shock, row_units
from grbstat.afterglow.models.jet.spectrum import N_FEATURES, PEAK
from grbstat.afterglow.models.jet.state import N_ROWS
from grbstat.afterglow.models.jet.structure import STRUCTURES
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Constraint, Parameter, Reparametrisation
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import number, positive_arrays

_CHOICES = {
    "medium": tuple(MEDIA),
    "structure": STRUCTURES,
    "method": ("table", "direct"),
    "physics": ("full", "boxfit"),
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
        ``"tophat"``, ``"gaussian"`` for an energy of E_iso exp(−θ² / 2θ_0²), or ``"powerlaw"`` for
        E_iso (1 + θ² / θ_0²)^(−slope/2).
    distance
        Luminosity distance, in cm or as a quantity. By default it follows from z in Planck18.
    method
        ``"table"`` takes microseconds. ``"direct"`` solves the dynamics and adds up the light of
        every part of the jet, which takes some tens of milliseconds.
    physics
        ``"full"`` has what every real burst has. ``"boxfit"`` has only what BOXFIT does.
    coasting, compton
        Whether the ejecta have a finite Lorentz factor, and whether electrons scatter their own
        light. By default both follow `physics`.
    injection
        Whether the energy grows as a power law of time, between two times.
    reverse_shock, duration
        Whether the shocked ejecta shine too, and the burst's observed duration [s]. Without one
        it is fitted.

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
    slope
        How steeply a power-law jet's wings fall.
    Gamma_0
        With coasting, the ejecta's Lorentz factor on the axis. Left out, it is infinite.
    t_injection_start, t_injection_stop, injection_index
        With injection, the energy grows as t^injection_index between these times [s], which are
        those of an observer on the axis. E_iso is the final energy.
    eps_B_reverse, R_e, g, duration
        With a reverse shock: the ejecta's ε_B, their ε̄_e over the forward shock's (1 if left out),
        the index in Γβ ∝ R^−g after the crossing (2.2, or 0.7 in a wind, if left out), and the
        burst's duration unless it was given.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> jet = afterglow.Jet(z=1.0)
    >>> burst = dict(theta_0=0.1, E_iso=1e53, n_0=1, theta_obs=0.03)
    >>> burst |= dict(p=2.4, eps_B=0.01, eps_e_bar=0.03, xi_N=1)
    >>> print(f"{jet.flux('1 d', '8.5 GHz', **burst):.1f} mJy")
    0.6 mJy
    >>> print(f"{jet.jet_break(**burst) / 86400:.0f} d")
    2 d
    >>> early, late = jet.breaks(["1 h", "1 d"], **burst).nu_m
    >>> bool(late < early)
    True
    """

    z: Any = 0.0
    _: KW_ONLY
    medium: str = "ism"
    structure: str = "tophat"
    distance: Any = None
    method: str = "table"
    physics: str = "full"
    coasting: Any = None
    compton: Any = None
    injection: bool = False
    reverse_shock: bool = False
    duration: Any = None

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
        is_full = settled["physics"] == "full"
        presets = {"coasting": is_full or self.reverse_shock, "compton": is_full}
        for name in ("reverse_shock", "injection", "coasting", "compton"):
            given = getattr(self, name)
            if given is not None and not isinstance(given, bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {given!r}.")
            settled[name] = bool(presets.get(name) if given is None else given)
        if settled["reverse_shock"] and not settled["coasting"]:
            raise InputError("A reverse shock runs into coasting ejecta, so leave coasting on.")
        if self.duration is not None:
            settled["duration"] = number(self.duration, "s", "duration")
        self.__dict__.update(settled)
        self.parts  # noqa: B018 (a duration that cannot be is refused now)

    @cached_property
    def parts(self) -> tuple[Component, ...]:
        if not self.reverse_shock:
            return (self,)
        shared = self.medium, self.structure, self.method, self.injection, self.duration
        return replace(self, reverse_shock=False), ReverseShock(*shared)

    @cached_property
    def _both_shocks(self) -> Sum:
        return Sum(self.parts)

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.z, self.distance)

    @property
    def luminosity_distance(self) -> float:
        """The distance in use, in cm."""
        return self.frame.luminosity_distance

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        if self.reverse_shock:
            return self._both_shocks.parameters
        own = parameters.of_jet(self.structure, self.coasting, self.injection)
        return own | self.frame.parameters

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        if self.reverse_shock:
            return self._both_shocks.constraints
        budget = energy_budget(MEDIA[self.medium], tuple(parameters.TOP_HAT))
        return (budget,) * (self.physics == "full") + (parameters.IN_ORDER,) * self.injection

    @property
    def variances(self) -> dict[str, float]:
        # Compton cooling errs by about 0.06 dex, and mostly acts above the optical.
        return {"optical": 1e-3, "xray": 4e-3} if self.compton else {}

    @property
    def reparametrisations(self) -> tuple[Reparametrisation, ...]:
        if self.reverse_shock:
            return self._both_shocks.reparametrisations
        return parameters.reparametrisations(MEDIA[self.medium])

    @property
    def derived(self) -> dict[str, Parameter]:
        if self.reverse_shock:
            return self._both_shocks.derived
        return derived.quantities(MEDIA[self.medium], self.coasting)

    def derive(self, samples: Mapping[str, Floats], frame: Frame) -> dict[str, Floats]:
        if self.reverse_shock:
            return self._both_shocks.derive(samples, frame)
        z = samples["z"] if frame.is_fitted else frame.z
        found = derived.derive(samples, MEDIA[self.medium], self.structure, z)
        return {name: found[name] for name in self.derived}

    def settings(self) -> dict[str, Any]:
        """Return plain data from which ``Jet(**settings)`` makes an equal jet."""
        return super().settings() | self.frame.settings()

    def vector(self, given: Mapping[str, Any]) -> Floats:
        values = super().vector(given)
        if (values[..., P] == 1.0).any():
            raise InputError("p must be above 1: at p = 1 no electron radiates.")
        if self.injection:
            start, stop = map(list(self.parameters).index, parameters.IN_ORDER.needs)
            if (values[..., start] > values[..., stop]).any():
                raise InputError("t_injection_start must not be later than t_injection_stop.")
        return values

    @property
    def _is_plain(self) -> bool:
        """Whether the tables serve as they are, with nothing between them and the spectrum."""
        has_more = self.coasting or self.injection or self.compton or self.structure == "powerlaw"
        return self.physics == "boxfit" and self.method == "table" and not has_more

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        if self.reverse_shock:
            return self._both_shocks.steps(nodes, values, out)
        if self._is_plain:
            return table.steps(self.medium, self.structure, nodes, values, out)
        fill, burst = parameters.to_burst(self.parameters, values, nodes.state)
        return [fill, *emission.steps(self, nodes, burst, out)]

    def _one_burst(self, given: Mapping[str, Any]) -> tuple[Floats, Frame]:
        values = self.vector(given)
        if values.ndim > 1:
            raise InputError("Give one number for each parameter.")
        return values, Frame(given["z"]) if self.frame.is_fitted else self.frame

    def breaks(self, t: ArrayLike, **parameters: Any) -> Breaks:
        """Return the spectrum's observed breaks and peak flux.

        Parameters
        ----------
        t
            The observer's times since the burst [s].
        **parameters
            One number for each, as for `flux`.

        Returns
        -------
        Breaks
            ``nu_a``, ``nu_m``, ``nu_c`` [Hz] and ``peak_flux`` [mJy] at each time.
        """
        (values, frame), (times,) = self._one_burst(parameters), positive_arrays(t=(t, "s"))
        distinct, places = np.unique(times, return_inverse=True)
        rows, burst = self._rows(Nodes(distinct, distinct, frame, frame.state()), values)
        rows = emission.adjusted(self, rows, burst)
        *frequencies, peak = np.exp2(log2_breaks(rows, burst[P]))[:, places]
        nu_a, nu_m, nu_c = (nu / (1.0 + frame.z) for nu in frequencies)
        return Breaks(nu_a, nu_m, nu_c, peak)

    def _rows(self, nodes: Nodes, values: Floats) -> tuple[Floats, Floats]:
        """Return the rows of a `Shock` at rising times, and the burst."""
        fill, burst = parameters.to_burst(self.parameters, values, nodes.state)
        fill()
        rows, medium = np.zeros((N_ROWS, len(nodes.t))), MEDIA[self.medium]
        t = nodes.t / 2.0 ** nodes.state[STRETCH]
        if self._is_plain:
            rows[:N_FEATURES] = table.features(self.medium, self.structure, burst, t)
        elif self.method == "direct" and len(t):
            from grbstat.afterglow.models.jet.features import direct_features

            rows[:] = direct_features(medium, self.structure, burst, t)
        else:
            shock = Shock(self.medium, self.structure, nodes, burst)
            for step in (*shock.steps, shock.at_points(rows)):
                step()
            return rows, burst
        rows[np.r_[:4, N_FEATURES:N_ROWS]] += np.array(row_units(burst, medium.k))[:, None]
        rows[PEAK] += nodes.state[STRETCH] - 2.0 * nodes.state[DISTANCE]
        return rows, burst

    def jet_break(self, **parameters: Any) -> float:
        """Return the observed time of the jet break, in s, or infinity for a sphere.

        This is when the far edge comes into view: the time R / 4Γ²c of Sari, Piran & Halpern
        (1999), at Γ = 1 / (θ_0 + θ_obs). The light curve bends over about a decade around it.

        Parameters
        ----------
        **parameters
            One number for each, as for `flux`.
        """
        values, frame = self._one_burst(parameters)
        if self.structure == "tophat" and values[THETA_0] >= math.pi / 2:
            return math.inf
        bursts = to_bursts(dict(zip(self.parameters, values, strict=True)), frame.z)
        return float((1.0 + frame.z) * break_times(bursts, MEDIA[self.medium])[1][0])

    def image(self, t: ArrayLike, nu: ArrayLike, **parameters: Any) -> Image:
        """Return the position and size on the sky of the forward shock's light, unabsorbed.

        Parameters
        ----------
        t, nu
            The observer's times since the burst [s] and frequencies [Hz].
        **parameters
            One number for each, as for `flux`.

        Returns
        -------
        Image
            The centroid's ``offset``, and the standard deviations ``size_along`` and
            ``size_across`` [mas].
        """
        values, frame = self._one_burst(parameters)
        times, frequencies = positive_arrays(t=(t, "s"), nu=(nu, "Hz"))
        nodes = Nodes(times.ravel(), frequencies.ravel(), frame, frame.state())
        out = np.empty((3, times.size))
        for step in self.image_steps(nodes, values, out) if times.size else ():
            step()
        return Image(*out.reshape(3, *times.shape))

    def image_steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        """Return the steps that fill `out` (3, n_points) with the fields of an `Image`.

        :meta private:
        """
        fill, burst = parameters.to_burst(self.parameters, values, nodes.state)
        return [fill, *image.steps(self.medium, self.structure, self.method, nodes, burst, out)]
