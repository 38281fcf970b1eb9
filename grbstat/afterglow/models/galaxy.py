"""The host galaxy in a model: its dust, and its own light."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, log2
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.component import DARK, Component, Stage
from grbstat.afterglow.models.dust import extinction
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import LogUniform, Uniform, plain_prior
from grbstat.afterglow.models.regimes import regime_of
from grbstat.afterglow.models.screens import tabulated
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

HOST_DUST = Parameter("host_A_V", "mag", (0.0, math.inf), Uniform(0.0, 5.0), "A_V")


@dataclass(frozen=True)
class HostDust(Component):
    """Extinction by the host's dust, at the rest wavelength. `Host` adds it to a fit.

    Parameters
    ----------
    law
        The extinction curve of Pei (1992): ``"mw"``, ``"lmc"`` or ``"smc"``.
    A_V
        The parameter ``host_A_V`` [mag]: a number, a prior, or ``"fit"`` for 0 to 5.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> model = models.BrokenPowerLaw(0, z=1.0, t="1 d") + models.HostDust("smc")
    >>> flat = {"flux_0": 1.0, "alpha_1": 1.0, "beta": 0.0}  # 1 mJy at every frequency
    >>> print(model.flux("1 d", "1100 nm", **flat, host_A_V=2.5).round(1))  # the host's V band
    0.1
    """

    law: str = "smc"
    A_V: Any = "fit"

    stage = Stage.SCREEN

    @property
    def label(self) -> str:
        return "host dust"

    @property
    def parameters(self) -> dict[str, Parameter]:
        return by_name(HOST_DUST if self.A_V == "fit" else replace(HOST_DUST, prior=self.A_V))

    def settings(self) -> dict[str, Any]:
        return {"law": self.law, "A_V": plain_prior(self.A_V)}

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        nu, kinds = np.unique(nodes.nu, return_inverse=True)
        dimming = -0.4 * extinction(np.outer(nu, 1 + nodes.frame.redshifts), self.law)
        return [tabulated(dimming, kinds, nodes, values, out)]


def brightest_host(table: pd.DataFrame) -> pd.Series:
    """Return, for each band, twice the most that its faintest point allows a constant source."""
    return 2 * (table["flux"].clip(lower=0) + 3 * table["flux_err"]).groupby(table["band"]).min()


@dataclass(frozen=True)
class HostLight(Component):
    """A constant flux [mJy] in each of `bands`: a number, a prior or ``"fit"``."""

    bands: Mapping[str, Any]

    stage = Stage.HOST

    @property
    def label(self) -> str:
        return "host"

    @property
    def parameters(self) -> dict[str, Parameter]:
        return by_name(
            *(
                Parameter(f"host_flux_{band}", "mJy", (0.0, math.inf), prior, is_nuisance=True)
                for band, prior in self.bands.items()
            )
        )

    def suited_to(self, table: pd.DataFrame) -> HostLight:
        """Let each ``"fit"`` run from zero to a little above the band's faintest point."""
        most = brightest_host(table)
        bands = {b: Uniform(0.0, most[b]) if v == "fit" else v for b, v in self.bands.items()}
        return HostLight(bands)

    def settings(self) -> dict[str, Any]:
        return {"bands": {band: plain_prior(value) for band, value in self.bands.items()}}

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        places = np.full(len(out), len(self.bands))
        for i, band in enumerate(self.bands):
            places[nodes.where("band", band)] = i
        return [Step(_shine, values, np.full(len(values) + 1, DARK), places, out)]


@compiled
def _shine(values: Floats, levels: Floats, places: Integers, out: Floats) -> None:
    for i in range(len(values)):
        levels[i] = log2(max(values[i], 1e-300)) / LOG2_10
    for i in range(len(out)):
        out[i] = levels[places[i]]


@dataclass(frozen=True)
class HostSpectrum(Component):
    """The host's light in every band, from its flux [mJy] in a few.

    It is a power law between those of a regime. Beyond them it goes as ν^−0.7 in the radio, and
    in the optical it is flat to the red and falls as ν^−1.5 to the blue. With many bands this
    takes far fewer parameters than `Host`, and the GP takes up the rest.

    Parameters
    ----------
    bands
        Those in which the flux is fitted, as ``host_flux_<band>``.
    nu, most
        Their frequencies [Hz] and their priors' upper ends [mJy]. A fit takes both from the data.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> model = afterglow.Jet(z=1.0) + afterglow.models.HostSpectrum(["8.5 GHz"])
    >>> "host_flux_8.5 GHz" in afterglow.Problem(afterglow.simulate(), model).names
    True
    """

    bands: Sequence[str] | str
    nu: Sequence[float] = ()
    most: Sequence[float] = ()

    stage = Stage.HOST

    def __post_init__(self) -> None:
        if isinstance(self.bands, str):
            self.__dict__.update(bands=[self.bands])

    @property
    def label(self) -> str:
        return "host light"

    @property
    def parameters(self) -> dict[str, Parameter]:
        # The GP's shared term can scale all these together, and uniform priors would pull it up.
        priors = [LogUniform(most / 100, most) for most in self.most or [1.0] * len(self.bands)]
        return HostLight(dict(zip(self.bands, priors, strict=True))).parameters

    def suited_to(self, table: pd.DataFrame) -> HostSpectrum:
        centres = table.groupby("band")["nu"].median()
        if unknown := set(self.bands) - set(centres.index):
            raise InputError(f"There is no band {unknown.pop()!r}, but {', '.join(centres.index)}.")
        nu = centres[list(self.bands)].sort_values()
        return HostSpectrum(list(nu.index), nu.tolist(), brightest_host(table)[nu.index].tolist())

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        nu, kinds = np.unique(nodes.nu, return_inverse=True)
        # A row for each frequency: its weight on each band's log flux, and then an offset.
        mixing = np.column_stack([np.zeros((len(nu), len(self.nu))), np.full(len(nu), DARK)])
        for regime, (red, blue) in _HOST_SLOPES.items():
            own, lit = (np.flatnonzero([regime_of(v) == regime for v in x]) for x in (self.nu, nu))
            if len(own):
                x, knots = np.log10(nu[lit]), np.log10(self.nu)[own]
                for place, unit in zip(own, np.eye(len(own)), strict=True):
                    mixing[lit, place] = np.interp(x, knots, unit)
                beyond = x - np.clip(x, knots[0], knots[-1])
                mixing[lit, -1] = beyond * np.where(beyond < 0, red, blue)
        return [Step(_mix, values, mixing, np.empty(len(nu)), kinds.astype(np.int64), out)]


_HOST_SLOPES = {"radio": (-0.7, -0.7), "optical": (0.0, -1.5)}


@compiled
def _mix(values: Floats, mixing: Floats, levels: Floats, kinds: Integers, out: Floats) -> None:
    for i in range(len(levels)):
        levels[i] = mixing[i, -1]
    for j in range(len(values)):
        level = log2(max(values[j], 1e-300)) / LOG2_10
        for i in range(len(levels)):
            levels[i] += mixing[i, j] * level
    for i in range(len(out)):
        out[i] = levels[kinds[i]]
