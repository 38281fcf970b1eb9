"""A source that does not vary, such as a host's radio emission or an active nucleus."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from grbstat.afterglow.compiled.fastmath import compiled, log2
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import Normal, Uniform
from grbstat.afterglow.models.regional import Regional
from grbstat.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_BETA = Normal(0.7, 0.5)


@dataclass(frozen=True)
class Constant(Regional):
    """A steady source, F = F_0 (ν/ν_0)^−β.

    Parameters
    ----------
    regime
        ``"radio"`` (ν_0 is 3 GHz), ``"optical"`` (the R band) or ``"xray"`` (1 keV).
    flux_range
        The ends of F_0's uniform prior [mJy]: by default, 0 and twice what the data allow.
    number
        It tells several in one model apart, and a sum sets it.

    Notes
    -----
    `flux` takes `constant_flux` [mJy] and `constant_beta`.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> steady = models.Constant()
    >>> steady.flux("1 d", ["3 GHz", "6 GHz"], constant_flux=0.2, constant_beta=1).round(3)
    array([0.2, 0.1])
    """

    _: KW_ONLY
    regime: str = "radio"

    word = stem = "constant"

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        name, symbol, flux = self.name, self.symbol, Uniform(*self.flux_range or (0.0, 1.0))
        return by_name(
            Parameter(
                name("flux"), "mJy", (0.0, math.inf), flux, symbol("F"), natural_edges=("lower",)
            ),
            Parameter(name("beta"), "", (-5.0, 10.0), _BETA, symbol(r"\beta")),
        )

    def suited_to(self, table: pd.DataFrame) -> Constant:
        most = 2 * self.rows(table, _BETA.mean)["ceiling"].min()
        return replace(self, flux_range=self.flux_range or (0.0, most))

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        lit = self.window(nodes)
        return [Step(_shine, values, lit.log2_nu, lit.log2_flux), lit.spread(out)]


@compiled
def _shine(values: Floats, log2_nu: Floats, out: Floats) -> None:
    level, beta = log2(max(values[0], 1e-300)), values[1]
    for i in range(len(out)):
        out[i] = level - beta * log2_nu[i]
