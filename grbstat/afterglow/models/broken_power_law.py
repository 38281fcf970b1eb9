"""A light curve of power laws that are joined smoothly, for fits without a jet."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, exp2, inlined, log2
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.located import Located
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Constraint, Parameter, by_name, in_order
from grbstat.afterglow.models.priors import LogUniform, Uniform
from grbstat.afterglow.models.regimes import REGIMES
from grbstat.afterglow.models.regional import positive, span
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MOST_BREAKS = 20
_SMOOTHNESS = 0.2
_POSITIVE, _SLOPES = (1e-30, 1e30), (-50.0, 50.0)
#: Without data: t_0 [s] and ν_0 [Hz].
_T, _NU = 1e4, REGIMES["optical"].reference


@dataclass(frozen=True)
class BrokenPowerLaw(Located):
    """F ∝ t^−α ν^−β, where α changes at each break, over about `smoothness` in ln t either way.

    A break at t_b multiplies the flux by [1 + (t/t_b)^(1/w)]^(−w Δα), where w is the smoothness.

    Parameters
    ----------
    breaks
        How many there are in time. They come in order.
    spectral_break
        Whether the spectrum steepens, at a frequency that moves as a power of time.
    t, nu
        t_0 and ν_0, at which `flux_0` is the flux. By default they lie in the middle of the data,
        or without data at 1e4 s in the R band.
    t_range, nu_range, flux_range
        The ends of the priors of the breaks [s and Hz] and of `flux_0` [mJy]. By default they
        follow from the data.
    z, distance
        As for `Jet`. Only the host's dust and the cut at Lyman α need the redshift.

    Notes
    -----
    `flux` takes `flux_0` [mJy], `alpha_1`, then `t_break_1` [s] and `alpha_2`, ..., and `beta`.
    `smoothness` is 0.2 unless it is given a value or a prior. With a spectral break, `beta` and the
    alphas hold below `nu_break` (t/t_0)^−`nu_break_alpha`, and `beta_2` holds above it.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> curve = models.BrokenPowerLaw(breaks=0, t="1 d", nu="1 keV")
    >>> print(curve.flux("10 d", "1 keV", flux_0=1, alpha_1=2, beta=1).round(6))  # mJy
    0.01
    """

    breaks: int = 1
    _: KW_ONLY
    z: Any = None
    spectral_break: bool = False
    t: Any = None
    nu: Any = None
    t_range: Any = None
    nu_range: Any = None
    flux_range: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.breaks, int | np.integer) and 0 <= self.breaks <= MOST_BREAKS):
            raise InputError(
                f"breaks must be a whole number from 0 to {MOST_BREAKS}, not {self.breaks!r}."
            )
        settled: dict[str, Any] = {"breaks": int(self.breaks)}
        settled |= {"t": positive(self.t, "s", "t"), "nu": positive(self.nu, "Hz", "nu")}
        for name, unit in (("t_range", "s"), ("nu_range", "Hz"), ("flux_range", "mJy")):
            settled[name] = span(getattr(self, name), unit, name)
        self.__dict__.update(settled)

    @property
    def label(self) -> str:
        return "broken power law"

    @property
    def reference(self) -> tuple[float, float]:
        """t_0 [s] and ν_0 [Hz]."""
        return self.t or _T, self.nu or _NU

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        flux = LogUniform(*self.flux_range or (1e-9, 1e4))
        time, alpha = LogUniform(*self.t_range or (10.0, 1e8)), Uniform(-4.0, 8.0)
        beta = Uniform(-2.5, 3.0)
        listed = [
            Parameter("flux_0", "mJy", _POSITIVE, flux, "F_0", is_log=True),
            Parameter("alpha_1", "", _SLOPES, alpha, r"\alpha_1"),
        ]
        for i in range(1, self.breaks + 1):
            listed += [
                Parameter(f"t_break_{i}", "s", _POSITIVE, time, f"t_{{{i}}}", is_log=True),
                Parameter(f"alpha_{i + 1}", "", _SLOPES, alpha, rf"\alpha_{{{i + 1}}}"),
            ]
        listed += [
            Parameter("smoothness", "", (1e-3, 10.0), _SMOOTHNESS, "w"),
            Parameter("beta", "", _SLOPES, beta, r"\beta"),
        ]
        if self.spectral_break:
            where = LogUniform(*self.nu_range or (1e9, 1e19))
            listed += [
                Parameter("beta_2", "", _SLOPES, beta, r"\beta_2"),
                Parameter("nu_break", "Hz", _POSITIVE, where, r"\nu_b", is_log=True),
                Parameter("nu_break_alpha", "", _SLOPES, Uniform(-1.0, 2.0), r"\alpha_\nu"),
            ]
        return by_name(*listed) | self.frame.parameters

    @property
    def defaults(self) -> dict[str, float]:
        return {"smoothness": _SMOOTHNESS}

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        times = in_order(*(f"t_break_{i + 1}" for i in range(self.breaks)))
        return (times,) * (self.breaks > 1) + (in_order("beta", "beta_2"),) * self.spectral_break

    def suited_to(self, table: pd.DataFrame) -> BrokenPowerLaw:
        """State the flux midway through the best-observed band, and keep breaks among the data."""
        best = table[table["band"] == table["band"].mode().iloc[0]]
        levels = table["flux"].clip(lower=0) + table["flux_err"]
        t, nu = table["t"], table["nu"]
        return replace(
            self,
            t=self.t or np.sqrt(best["t"].min() * best["t"].max()),
            nu=self.nu or best["nu"].median(),
            t_range=self.t_range or (t.min() / 1.01, t.max() * 1.01),
            nu_range=self.nu_range or (nu.min() / 1.01, nu.max() * 1.01),
            flux_range=self.flux_range or _flux_range(levels, self.t or self.nu),
        )

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        (t, nu), n = self.reference, 2 + 2 * self.breaks
        spectrum = values[n : n + 2 + 3 * self.spectral_break]
        log2_t, log2_nu, origin = np.log2(nodes.t / t), np.log2(nodes.nu / nu), np.log2([t, nu])
        return [Step(_shine, values[:n], spectrum, origin, log2_t, log2_nu, out)]


def _flux_range(levels: pd.Series[float], is_elsewhere: Any) -> tuple[float, float]:
    """Reach beyond the data's fluxes, and far beyond if the flux is stated away from them."""
    margin = 1e8 if is_elsewhere else 10.0
    return levels.min() / margin, levels.max() * margin


@inlined
def _bend(x: float, width: float) -> float:
    """Return w log2(1 + 2^(x/w)): 0 well before x = 0, and x well after."""
    return max(x, 0.0) + width * log2(1.0 + exp2(-abs(x) / width))


@compiled
def _shine(
    curve: Floats, spectrum: Floats, origin: Floats, log2_t: Floats, log2_nu: Floats, out: Floats
) -> None:
    level, alpha, width, beta = log2(curve[0]), curve[1], spectrum[0], spectrum[1]
    for i in range(len(out)):
        out[i] = (level - alpha * log2_t[i] - beta * log2_nu[i]) / LOG2_10
    for k in range(2, len(curve), 2):
        place, change = log2(curve[k]) - origin[0], (curve[k + 1] - curve[k - 1]) / LOG2_10
        start = _bend(-place, width)
        for i in range(len(out)):
            out[i] -= change * (_bend(log2_t[i] - place, width) - start)
    if len(spectrum) > 2:
        place, change = log2(spectrum[3]) - origin[1], (spectrum[2] - beta) / LOG2_10
        start, drift = _bend(-place, width), spectrum[4]
        for i in range(len(out)):
            out[i] -= change * (_bend(log2_nu[i] - place + drift * log2_t[i], width) - start)
