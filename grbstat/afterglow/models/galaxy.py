"""The host galaxy in a model: its dust, and its own light."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, log2
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.component import DARK, Component, Stage
from grbstat.afterglow.models.dust import extinction
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import Uniform, plain_prior
from grbstat.afterglow.models.screens import tabulated
from grbstat.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

HOST_DUST = Parameter("host_A_V", "mag", (0.0, math.inf), Uniform(0.0, 5.0), "A_V")


@dataclass(frozen=True)
class HostDust(Component):
    """Extinction by a `law` of Pei (1992). `A_V` is a number, a prior or ``"fit"``."""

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
        most = (table["flux"].clip(lower=0) + 3 * table["flux_err"]).groupby(table["band"]).min()
        bands = {b: Uniform(0.0, 2 * most[b]) if v == "fit" else v for b, v in self.bands.items()}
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
