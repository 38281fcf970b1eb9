"""The reverse shock as a part of a model."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.component import Component
from grbstat.afterglow.models.frame import Frame
from grbstat.afterglow.models.jet.electrons import epoch_constants, eps_e_of
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.parameters import TOP_HAT
from grbstat.afterglow.models.jet.reverse import total
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Constraint, Parameter, Reparametrisation, by_name
from grbstat.afterglow.models.priors import LogUniform, Uniform
from grbstat.arrays import Floats
from grbstat.errors import InputError

EPS_B = Parameter(
    "eps_B_reverse", "", (1e-15, 1.0), LogUniform(1e-7, 0.5), r"\epsilon_{B,r}", is_log=True
)
# The textbook's thin shell is some hundred times hotter than a solved one, and fits may need it.
R_E = Parameter("R_e", "", (1e-4, 1e4), LogUniform(0.1, 300.0), "R_e", is_log=True, if_absent=1.0)
DURATION = Parameter(
    "duration",
    "s",
    (1e-4, 1e6),
    LogUniform(0.1, 3000.0),
    r"T_\mathrm{burst}",
    is_log=True,
    natural_edges=("lower",),
)
R_B = Parameter("R_B", "", (1e-8, 1e8), None, "R_B", is_log=True)
T_CROSS = Parameter("t_cross", "s", symbol=r"t_\times", is_log=True)

_OF_JET = ("theta_0", "E_iso", "n_0", "theta_obs", "p", "eps_e_bar", "xi_N")
_FINITE_GAMMA_0 = Parameter("Gamma_0", bounds=(2.0, 1e5))
#: The g of a hydrodynamic solution, long after the crossing.
_SOLVED_G = {"ism": 2.2, "wind": 0.7}
_INJECTION = ("t_injection_start", "t_injection_stop", "injection_index")


@dataclass(frozen=True)
class ReverseShock(Component):
    """The light of a jet's shocked ejecta. ``Jet(reverse_shock=True)`` makes it, with its settings.

    `duration` is the burst's, in the observer's seconds, or None to fit it.
    """

    medium: str = "ism"
    structure: str = "tophat"
    method: str = "table"
    injection: bool = False
    duration: float | None = None

    def __post_init__(self) -> None:
        low, high = DURATION.bounds
        if self.duration is not None and not low <= self.duration <= high:
            raise InputError(
                f"duration must be between {low:g} and {high:g} s, not {self.duration}."
            )

    @property
    def label(self) -> str:
        return "reverse shock"

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        shared = _OF_JET + ("slope",) * (self.structure == "powerlaw") + _INJECTION * self.injection
        # The ejecta cannot slow more gently than the forward shock, and steep indices look alike.
        prior = Uniform(0.5 * (3.0 - MEDIA[self.medium].k), 7.0)
        usual = _SOLVED_G[self.medium]
        g = Parameter(
            "g", "", (0.4, 8.0), prior, "g", natural_edges=("lower", "upper"), if_absent=usual
        )
        own = [EPS_B, R_E, g] + [DURATION] * (self.duration is None)
        return by_name(*map(Parameter, shared), _FINITE_GAMMA_0, *own)

    @property
    def reparametrisations(self) -> tuple[Reparametrisation, ...]:
        return (Reparametrisation(R_B, EPS_B.name, _from_field_ratio, ("eps_B",)),)

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        needs, constants = (*TOP_HAT, R_E.name, EPS_B.name), epoch_constants(MEDIA[self.medium])
        return (Constraint("R_e eps_e + eps_B_reverse ≤ 1", _within_budget, needs, constants),)

    @property
    def derived(self) -> dict[str, Parameter]:
        return by_name(R_B, T_CROSS)

    def derive(self, samples: Mapping[str, Floats], frame: Frame) -> dict[str, Floats]:
        bursts = np.tile(self._blank(), (len(samples["g"]), 1))
        bursts[:, self._places()] = np.column_stack([samples[name] for name in self.parameters])
        z = np.broadcast_to(samples["z"] if frame.is_fitted else frame.z, len(bursts))
        return {
            R_B.name: np.sqrt(samples[EPS_B.name] / samples["eps_B"]),
            T_CROSS.name: total.crossing_times(bursts, MEDIA[self.medium].k, z),
        }

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        burst, grid, k = self._blank(), total.GRIDS[self.method], MEDIA[self.medium].k
        return [
            Step(_spread, values, self._places(), burst),
            total.step(grid, k, self.structure == "tophat", nodes, burst, out),
        ]

    def _blank(self) -> Floats:
        return np.array(list((total.ENTRIES | {"duration": self.duration or 0.0}).values()))

    def _places(self) -> Integers:
        return np.array([list(total.ENTRIES).index(name) for name in self.parameters])


@compiled
def _spread(values: Floats, places: Integers, burst: Floats) -> None:
    for i in range(len(places)):
        burst[places[i]] = values[i]


@compiled
def _from_field_ratio(inputs: Floats, constants: Floats, out: Floats) -> None:
    out[0] = inputs[0] ** 2 * inputs[1]


@compiled
def _within_budget(values: Floats, constants: Floats) -> float:
    """The ejecta's electrons and field hold no more than all of their heat."""
    return 0.0 if values[-2] * eps_e_of(values, constants) + values[-1] <= 1.0 else -np.inf
