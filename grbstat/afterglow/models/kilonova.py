"""A kilonova: ejecta heated by the decay of r-process nuclei, which shine as black bodies."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import (
    LOG2_E,
    compiled,
    exp2_single,
    inlined,
    log2,
    log2_single,
)
from grbstat.afterglow.compiled.lanes import WIDTH, Lanes, floor, load, pick, store, where_positive
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.frame import STRETCH
from grbstat.afterglow.models.located import DAY, Located, log2_dilution
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import LogUniform, Prior, Uniform
from grbstat.afterglow.models.regimes import REGIMES
from grbstat.afterglow.models.window import Window
from grbstat.arrays import Floats
from grbstat.errors import InputError

Singles = NDArray[np.float32]

_SUN, _C, _SIGMA, _H_OVER_K = 1.9884e33, 2.99792458e10, 5.670374e-5, 4.799243e-11
#: The decays' power at one day [erg/s/g], and its index in time (Korobkin et al. 2012).
_POWER, _INDEX = 1.96e10, -1.3

#: For each number of components: their names' ends, opacities [cm²/g] and lowest temperatures [K].
#: The opacities do not overlap, so that two components cannot change places.
_EJECTA: dict[int, dict[str, tuple[Prior, Prior | float]]] = {
    1: {"": (LogUniform(0.1, 30.0), LogUniform(1000.0, 5000.0))},
    2: {"_blue": (LogUniform(0.1, 2.0), 4000.0), "_red": (LogUniform(2.0, 30.0), 1200.0)},
}


@dataclass(frozen=True)
class Kilonova(Located):
    """Spheres of ejecta with grey opacities, after Arnett (1982) and Villar et al. (2017).

    Parameters
    ----------
    z, distance
        As for `Jet`. In a sum they may be left to another component.
    components
        2 for blue (lanthanide-poor) and red (lanthanide-rich) ejecta, as AT2017gfo needs; or 1.

    Notes
    -----
    `flux` takes `kn_mass` [solar masses], `kn_speed` [c], `kn_opacity` [cm²/g] and `kn_floor` [K],
    the temperature below which the photosphere recedes. With two components each name ends in
    ``_blue`` or ``_red``, and the floors are 4,000 and 1,200 K unless they are given.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> kilonova = models.Kilonova(distance="40 Mpc", components=1)
    >>> ejecta = {"kn_mass": 0.02, "kn_speed": 0.25, "kn_opacity": 0.5, "kn_floor": 2500}
    >>> print(kilonova.flux("1 d", "620 nm", **ejecta).round(1))  # mJy
    0.3
    """

    _: KW_ONLY
    components: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.components not in (1, 2):
            raise InputError(f"A kilonova has 1 or 2 components, not {self.components!r}.")

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        described: dict[str, Parameter] = {}
        for end, (opacity, coolest) in _EJECTA[self.components].items():
            of = rf"_\mathrm{{{end[1:] or 'ej'}}}"
            mass, speed = LogUniform(1e-3, 0.1), Uniform(0.03, 0.4)
            edges = ("lower", "upper")
            described |= by_name(
                Parameter(f"kn_mass{end}", "solMass", (1e-6, 10.0), mass, f"M{of}"),
                Parameter(f"kn_speed{end}", "", (0.01, 0.9), speed, rf"\beta{of}"),
                Parameter(
                    f"kn_opacity{end}", "cm2/g", (1e-3, 1e3), opacity, rf"\kappa{of}",
                    natural_edges=edges,
                ),
                Parameter(f"kn_floor{end}", "K", (100.0, 1e5), coolest, f"T{of}"),
            )  # fmt: skip
        return described | self.frame.parameters

    @property
    def defaults(self) -> dict[str, float]:
        return {k: each.prior for k, each in self.parameters.items() if type(each.prior) is float}

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        self.require_distance(nodes)
        lit = Window(nodes, *REGIMES["optical"].edges)
        ejecta, n = values[: 4 * self.components].reshape(-1, 4), len(lit.log2_t)
        points = np.zeros((5, n + -n % WIDTH), np.float32)
        points[:2, :n] = lit.log2_t, lit.log2_nu
        arrays = ejecta, nodes.state, _table(), np.empty(_N_T, np.float32), points, lit.log2_flux
        return [Step(_shine, *arrays), lit.spread(out)]


# Thermalisation depends on the density alone. So in units of θ = (M/0.01)^½ (v/0.1)^(−3/2) days,
# one table, over log2 of the diffusion time and of the time, serves all ejecta.
_FIRST_DELAY, _STEP_DELAY, _N_DELAYS = -10.0, 1 / 8, 161
_FIRST_T, _STEP_T, _N_T = -16.0, 1 / 16, 448


@cache
def _table() -> Singles:
    """Return log2 of L / M θ^−1.3 [erg/s/g], where dL/dt = 2t (heating − L) / t_d²."""
    t = np.exp2(_FIRST_T + _STEP_T * np.arange(_N_T))
    delay = np.exp2(_FIRST_DELAY + _STEP_DELAY * np.arange(_N_DELAYS))
    # Barnes et al. (2016), for 0.01 solar masses at 0.1 c.
    slow = 2 * 0.17 * t**0.74
    heating = _POWER * t**_INDEX * 0.36 * (np.exp(-0.56 * t) + np.log1p(slow) / slow)
    light = [heating[0] * (t[0] / delay) ** 2 * 2 / (2 + _INDEX)]
    for i in range(1, _N_T):  # exact, if the heating is linear in t² over a step
        lapse = (t[i] ** 2 - t[i - 1] ** 2) / delay**2
        gone, change = -np.expm1(-lapse), heating[i] - heating[i - 1]
        light.append(light[-1] + gone * (heating[i - 1] - light[-1]) + change * (1 - gone / lapse))
    return np.ascontiguousarray(np.log2(light).T, np.float32)


_LOG2_DAY = math.log2(DAY)
_LOG2_THETA = math.log2(0.01**-0.5 * 0.1**1.5)
_LOG2_DELAY = math.log2(2 * _SUN / (13.7 * _C**2)) / 2 - _LOG2_DAY  # t_d² = 2κM / 13.7 v c
_LOG2_SURFACE = math.log2(4 * math.pi * _SIGMA * _C**2)
_LOG2_SUN, _LOG2_H_OVER_K = math.log2(_SUN), math.log2(_H_OVER_K)
_LOG2_PLANCK = math.log2(15 / math.pi**4)


@compiled
def _shine(
    ejecta: Floats, state: Floats, table: Singles, curve: Singles, points: Singles, out: Floats
) -> None:
    """`points` has rows of log2 t and log2 ν, then room to work in, as `curve` is."""
    shift, log2_t, log2_nu = state[STRETCH], points[0], points[1]
    log2_x, own, total = points[2], points[3], points[4]
    for k in range(len(ejecta)):
        mass, speed, opacity = log2(ejecta[k, 0]), log2(ejecta[k, 1]), log2(ejecta[k, 2])
        theta = _LOG2_THETA + 0.5 * mass - 1.5 * speed
        row = (_LOG2_DELAY + 0.5 * (opacity + mass - speed) - theta - _FIRST_DELAY) / _STEP_DELAY
        below, scale = int(min(max(row, 0.0), _N_DELAYS - 2)), mass + _LOG2_SUN + _INDEX * theta
        for j in range(0, _N_T, WIDTH):
            lower, upper = load(table, below * _N_T + j), load(table, (below + 1) * _N_T + j)
            store(curve, j, lower + (row - below) * (upper - lower) + scale)

        first_t, surface = _FIRST_T + theta + _LOG2_DAY + shift, _LOG2_SURFACE + 2 * (speed - shift)
        coolest = log2(ejecta[k, 3])
        # Three short loops overlap their passes in the processor, as one long one cannot.
        for i in range(0, len(total), WIDTH):
            time = load(log2_t, i)
            place = (time - first_t) * (1 / _STEP_T)
            before = floor(min(max(place, 0.0), _N_T - 2.0))
            start = pick(curve, before)
            light = start + (place - before) * (pick(curve, before + 1.0) - start)
            temperature = max(0.25 * (light - surface - 2.0 * time), coolest)
            store(log2_x, i, load(log2_nu, i) + (shift + _LOG2_H_OVER_K) - temperature)
            store(own, i, light)
        for i in range(0, len(total), WIDTH):
            store(own, i, load(own, i) + _planck(load(log2_x, i)))
        for i in range(0, len(total), WIDTH):
            store(total, i, _both(load(own, i), load(total, i)) if k else load(own, i))
    level = _LOG2_PLANCK + log2_dilution(state) - shift
    for i in range(len(out)):
        out[i] = level - log2_nu[i] + total[i]


@inlined
def _planck(log2_x: Lanes) -> Lanes:
    """Return log2 of x⁴ / (eˣ − 1). With x = hν/kT, ν L_ν is this share of 15 L / π⁴."""
    x = exp2_single(min(log2_x, 20.0))
    rest = where_positive(
        x - 0.05, 1.0 - exp2_single(max(-LOG2_E * x, -60.0)), x - x * x * (0.5 - x * (1 / 6))
    )
    return 4.0 * log2_x - LOG2_E * x - log2_single(rest)


@inlined
def _both(one: Lanes, other: Lanes) -> Lanes:
    most = max(one, other)
    return most + log2_single(1.0 + exp2_single(max(min(one, other) - most, -60.0)))
