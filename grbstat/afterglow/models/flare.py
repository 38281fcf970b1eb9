"""A flare: a quick rise and a slower fall, with a power-law spectrum."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, log2
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Constraint, Parameter, by_name, in_order
from grbstat.afterglow.models.priors import LogUniform
from grbstat.afterglow.models.regional import Regional, positive, span
from grbstat.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

#: A flare said to be near a time peaks within this factor of it.
NEAR = 1.5
_ASYMMETRY, _BETA = 3.0, 1.0
_POSITIVE = (1e-30, 1e30)


@dataclass(frozen=True)
class Flare(Regional):
    """A flare, F = F_p (r + d) / (d x^−r + r x^d) (ν/ν_0)^−β with x = t/t_p, which peaks at t_p.

    Parameters
    ----------
    t
        When it peaks: a time, which allows a factor of 1.5 either way, or two, between which it
        does. By default, at any time that its regime's data span.
    regime
        ``"xray"`` (ν_0 is 1 keV), ``"optical"`` (the R band) or ``"radio"`` (3 GHz).
    flux_range
        The ends of F_p's prior [mJy]. By default they follow from the data.
    number
        It tells several in one model apart, and a sum sets it.

    Notes
    -----
    `flux` takes `flare_t` [s], `flare_flux` [mJy] and `flare_width`, which is 1/r + 1/d: the full
    width at half maximum is about 1.2 times this share of t_p. Unless they are given a value or a
    prior, `flare_asymmetry` (r/d) is 3 and `flare_beta` is 1.

    A second flare in a sum has `flare2_t` and so on. Flares with the same settings peak in order.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> flare = models.Flare(t="500 s")
    >>> print(flare.flux(500, "1 keV", flare_t=500, flare_flux=0.3, flare_width=0.2).round(3))
    0.3
    """

    t: Any = None
    #: The peak time that this one's must follow, if an earlier flare could take its place.
    follows: str | None = field(default=None, init=False, repr=False, compare=False)

    word = stem = "flare"

    def __post_init__(self) -> None:
        super().__post_init__()
        t = self.t
        is_range = isinstance(t, list | tuple) or np.ndim(t)
        if not is_range and (middle := positive(t, "s", "t")):
            t = middle / NEAR, middle * NEAR
        self.__dict__.update(t=span(t, "s", "t"))

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        name, symbol = self.name, self.symbol
        time, flux = LogUniform(*self.t or (10.0, 1e6)), LogUniform(*self.flux_range or (1e-6, 1e3))
        return by_name(
            Parameter(name("t"), "s", _POSITIVE, time, symbol("t"), is_log=True),
            Parameter(name("flux"), "mJy", _POSITIVE, flux, symbol("F"), is_log=True),
            Parameter(name("width"), "", (1e-3, 10.0), LogUniform(0.03, 0.7), symbol("w")),
            Parameter(name("asymmetry"), "", (0.01, 100.0), _ASYMMETRY, symbol("a")),
            Parameter(name("beta"), "", (-5.0, 10.0), _BETA, symbol(r"\beta")),
        )

    @property
    def defaults(self) -> dict[str, float]:
        return {self.name("asymmetry"): _ASYMMETRY, self.name("beta"): _BETA}

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return (in_order(self.follows, self.name("t")),) if self.follows else ()

    def after(self, earlier: Sequence[Component]) -> Flare:
        flare = replace(super().after(earlier))
        flares = [part for part in earlier if isinstance(part, Flare)]
        twins = [part for part in flares if replace(part, number=flare.number) == flare]
        flare.__dict__.update(follows=twins[-1].name("t") if twins else None)
        return flare

    def suited_to(self, table: pd.DataFrame) -> Flare:
        """Let it peak among the data, from a tenth of the faintest to ten times the brightest."""
        rows = self.rows(table, _BETA)
        t = self.t or (rows["t"].min() / NEAR, rows["t"].max() * NEAR)
        near = rows["ceiling"][rows["t"].between(t[0] / NEAR, t[1] * NEAR)]
        levels = near if len(near) else rows["ceiling"]
        flux = self.flux_range or (levels.min() / 10, levels.max() * 10)
        return replace(self, t=t, flux_range=flux)

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        lit = self.window(nodes)
        return [Step(_shine, values, lit.log2_t, lit.log2_nu, lit.log2_flux), lit.spread(out)]


@compiled
def _shine(values: Floats, log2_t: Floats, log2_nu: Floats, out: Floats) -> None:
    peak, width, asymmetry, beta = log2(values[0]), values[2], values[3], values[4]
    rise = (1.0 + asymmetry) / width
    decay, level = rise / asymmetry, log2(values[1] * (1.0 + asymmetry))
    for i in range(len(out)):
        x = log2_t[i] - peak
        # The smaller of the two terms is taken relative to the larger, which cannot overflow.
        lesser = exp2(-(rise + decay) * abs(x))
        both = asymmetry + lesser if x > 0.0 else 1.0 + asymmetry * lesser
        out[i] = level + min(rise * x, -decay * x) - log2(both) - beta * log2_nu[i]
