"""A component that may state the burst's redshift and distance, or take them from its sum."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from grbstat.afterglow.compiled.fastmath import inlined
from grbstat.afterglow.models.component import MILLIJANSKY, Component
from grbstat.afterglow.models.frame import DISTANCE, STRETCH, Frame
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats
from grbstat.errors import InputError

DAY = 86400.0
_LOG2_SPHERE = math.log2(4 * math.pi * MILLIJANSKY)


@dataclass(frozen=True)
class Located(Component):
    """A component with a redshift `z` (a number or a prior) and a luminosity `distance`."""

    z: Any = None
    _: KW_ONLY
    distance: Any = None

    def __post_init__(self) -> None:
        self.__dict__.update(z=self.frame.z, distance=self.frame.distance)

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.z, self.distance)

    def settings(self) -> dict[str, Any]:
        return super().settings() | self.frame.settings()

    def require_distance(self, nodes: Nodes) -> None:
        """Raise `InputError` unless a luminosity can be turned into a flux at these nodes.

        :meta private:
        """
        if not nodes.frame.has_distance:
            raise InputError(
                f"The {self.label} needs a redshift z above 0, or a distance: "
                "give it one, or add it to a Jet."
            )


@inlined
def log2_dilution(state: Floats) -> float:
    """Return log2 of the flux density [mJy] that 1 erg/s/Hz gives: (1 + z) / 4πD²."""
    return state[STRETCH] - 2.0 * state[DISTANCE] - _LOG2_SPHERE
