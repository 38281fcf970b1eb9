"""A jet's parameters, and the other ways to state them.

The default priors are Table 5 of Aksulu et al. (2020), with their ξ_N.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.frame import STRETCH
from grbstat.afterglow.models.jet import engine
from grbstat.afterglow.models.jet.electrons import epoch_constants, solve_eps_e_bar
from grbstat.afterglow.models.jet.grid import NARROWEST, SHALLOWEST, STEEPEST, WIDEST_GAUSSIAN
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY
from grbstat.afterglow.models.parameter import Parameter, Reparametrisation, by_name, in_order
from grbstat.afterglow.models.priors import LogUniform, Sine, Uniform
from grbstat.arrays import Floats

#: In the order of the positions in `radiation`.
TOP_HAT = by_name(
    Parameter("theta_0", "rad", (NARROWEST, np.pi), LogUniform(0.01, 1.6), r"\theta_0"),
    Parameter("E_iso", "erg", (1e40, 1e62), LogUniform(1e48, 1e55), r"E_\mathrm{iso}", is_log=True),
    Parameter("n_0", "cm-3", (1e-10, 1e10), LogUniform(1e-4, 1e3), "n_0", is_log=True),
    Parameter("theta_obs", "rad", (0.0, 2 * np.pi), None, r"\theta_\mathrm{obs}"),
    Parameter("p", "", (1.0, 3.5), Uniform(1.0, 3.0), "p"),
    Parameter("eps_B", "", (1e-15, 1.0), LogUniform(1e-7, 0.5), r"\epsilon_B", is_log=True),
    Parameter(
        "eps_e_bar", "", (1e-12, 100.0), LogUniform(1e-5, 10.0), r"\bar{\epsilon}_e", is_log=True
    ),
    Parameter("xi_N", "", (1e-8, 1.0), 0.1, r"\xi_N"),
)
#: A structured jet is mostly fitted to mergers, seen from the side.
STRUCTURED = TOP_HAT | by_name(
    replace(TOP_HAT["theta_0"], bounds=(NARROWEST, WIDEST_GAUSSIAN)),
    replace(TOP_HAT["n_0"], prior=LogUniform(1e-6, 1e3)),
    replace(TOP_HAT["theta_obs"], prior=Sine(0.0, np.pi / 2)),
)
GAMMA_0 = Parameter(
    "Gamma_0",
    "",
    (2.0, math.inf),
    LogUniform(10.0, 2000.0),
    r"\Gamma_0",
    is_log=True,
    natural_edges=("upper",),  # data that begin after the deceleration give only a lower limit
    if_absent=math.inf,
)
_TIMES = (1e-3, 1e10)
INJECTION = by_name(
    Parameter(
        "t_injection_start",
        "s",
        _TIMES,
        LogUniform(10.0, 1e6),
        r"t_\mathrm{start}",
        is_log=True,
        natural_edges=("lower",),
    ),
    Parameter(
        "t_injection_stop", "s", _TIMES, LogUniform(100.0, 1e7), r"t_\mathrm{stop}", is_log=True
    ),
    Parameter("injection_index", "", (0.0, 4.0), Uniform(0.0, 2.0), "e", natural_edges=("lower",)),
)
SLOPE = Parameter("slope", "", (SHALLOWEST, STEEPEST), Uniform(SHALLOWEST, STEEPEST), "s")
#: The entries of a `burst`: the vector that the jet's compiled code reads, whatever its options.
BURST = (*TOP_HAT, GAMMA_0.name, *INJECTION, SLOPE.name)

_POSITIVE = (0.0, math.inf)
RATIO = Parameter(
    "theta_obs_ratio", "", _POSITIVE, Uniform(0.0, 2.0), r"\theta_\mathrm{obs}/\theta_0"
)
EPS_E = Parameter("eps_e", "", (1e-10, 1.0), None, r"\epsilon_e", is_log=True)
A_STAR = Parameter("A_star", "", _POSITIVE, None, "A_*", is_log=True)


def of_jet(structure: str, coasting: bool, injection: bool) -> dict[str, Parameter]:
    """Return the parameters of a jet with these options."""
    more = [SLOPE] * (structure == "powerlaw") + [GAMMA_0] * coasting
    more += [*INJECTION.values()] * injection
    return (TOP_HAT if structure == "tophat" else STRUCTURED) | by_name(*more)


def to_burst(names: Iterable[str], values: Floats, state: Floats) -> tuple[Step, Floats]:
    """Return the step that fills a `burst` from the `values` of these names, and the burst."""
    places = _places(tuple(names))
    burst = np.array([0.0] * len(TOP_HAT) + [*engine.NEUTRAL])
    return Step(_fill, values, places, state, burst), burst


def to_bursts(samples: Mapping[str, Any], z: Any) -> Floats:
    """Return a `burst` for each sample of the parameters, as rows."""
    absent = dict(zip(BURST[len(TOP_HAT) :], engine.NEUTRAL, strict=True))
    columns = np.broadcast_arrays(*(samples.get(name, absent.get(name)) for name in BURST))
    rows = np.column_stack(columns)
    rows[:, [engine.T_START, engine.T_STOP]] /= np.reshape(1.0 + z, (-1, 1))
    return rows


@cache
def _places(names: tuple[str, ...]) -> Integers:
    return np.array([names.index(name) if name in names else -1 for name in BURST], np.int64)


@compiled
def _fill(values: Floats, places: Integers, state: Floats, burst: Floats) -> None:
    for i in range(len(burst)):
        if places[i] >= 0:
            burst[i] = values[places[i]]
    if places[engine.T_START] >= 0:
        burst[engine.T_START] *= exp2(-state[STRETCH])
        burst[engine.T_STOP] *= exp2(-state[STRETCH])


def reparametrisations(medium: Medium) -> tuple[Reparametrisation, ...]:
    """Return what may replace θ_obs, a wind's n_0, and ε̄_e, in the order of their dependence."""
    too_wide = (
        "These priors allow a viewing angle past 2π. Narrow them, or give theta_obs a prior in "
        "place of theta_obs_ratio."
    )
    angle = Reparametrisation(RATIO, "theta_obs", _product, ("theta_0",), (1.0,), too_wide)
    wind = Reparametrisation(A_STAR, "n_0", _product, (), (1 / A_STAR_PER_DENSITY,))
    others = tuple(name for name in TOP_HAT if name != "eps_e_bar")
    electrons = Reparametrisation(
        EPS_E, "eps_e_bar", solve_eps_e_bar, others, epoch_constants(medium)
    )
    return (angle, wind, electrons) if medium.k else (angle, electrons)


@compiled
def _product(inputs: Floats, constants: Floats, out: Floats) -> None:
    out[0] = constants[0]
    for value in inputs:
        out[0] *= value


IN_ORDER = in_order(*tuple(INJECTION)[:2])
