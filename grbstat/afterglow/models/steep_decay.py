"""The steep decay with which the prompt emission ends in X-rays."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, log2
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import LogUniform, Uniform
from grbstat.afterglow.models.regional import Regional, positive
from grbstat.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_BETA, _START = 1.0, 100.0


@dataclass(frozen=True)
class SteepDecay(Regional):
    """The tail of the prompt emission, F = F_0 (t/t_0)^−α (ν/ν_0)^−β. It is level before t_0/2.

    Parameters
    ----------
    t
        t_0 [s]: by default the first time in its regime's data, or 100 s without data.
    regime, flux_range, number
        As for `Flare`.

    Notes
    -----
    `flux` takes `steep_flux` [mJy] and `steep_alpha`. `steep_beta` is 1 unless it is given a value
    or a prior.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> models.SteepDecay(t=100).flux([100, 200], "1 keV", steep_flux=8, steep_alpha=3).round(3)
    array([8., 1.])
    """

    t: Any = None

    word, stem = "steep decay", "steep"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.__dict__.update(t=positive(self.t, "s", "t"))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        name, symbol, flux = self.name, self.symbol, LogUniform(*self.flux_range or (1e-4, 1e3))
        return by_name(
            Parameter(name("flux"), "mJy", (1e-30, 1e30), flux, symbol("F"), is_log=True),
            Parameter(name("alpha"), "", (0.0, 50.0), Uniform(2.0, 10.0), symbol(r"\alpha")),
            Parameter(name("beta"), "", (-5.0, 10.0), _BETA, symbol(r"\beta")),
        )

    @property
    def defaults(self) -> dict[str, float]:
        return {self.name("beta"): _BETA}

    def suited_to(self, table: pd.DataFrame) -> SteepDecay:
        """Start it with the data, from a hundredth to ten times the row that is nearest t_0."""
        rows = self.rows(table, _BETA)
        t = self.t or rows["t"].min()
        level = rows["ceiling"].iloc[np.abs(np.log(rows["t"] / t)).argmin()]
        return replace(self, t=t, flux_range=self.flux_range or (level / 100, level * 10))

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        lit = self.window(nodes)
        lapse = np.maximum(lit.log2_t - math.log2(self.t or _START), -1.0)
        return [Step(_shine, values, lapse, lit.log2_nu, lit.log2_flux), lit.spread(out)]


@compiled
def _shine(values: Floats, lapse: Floats, log2_nu: Floats, out: Floats) -> None:
    level, alpha, beta = log2(values[0]), values[1], values[2]
    for i in range(len(out)):
        out[i] = level - alpha * lapse[i] - beta * log2_nu[i]
