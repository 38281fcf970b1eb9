"""Factors on the flux whose logarithm is a parameter times a known profile."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.component import Component, Stage
from grbstat.afterglow.models.frame import PLACE, at_place
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import Normal
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def tabulated(profiles: Floats, kinds: Integers, nodes: Nodes, scale: Floats, out: Floats) -> Step:
    """Return the step that gives each node ``scale[0]`` times the profile of its kind.

    `profiles` has a row for each kind, and a column for each of ``nodes.frame.redshifts``, or one.
    """
    arrays = np.ascontiguousarray(profiles, float), kinds.astype(np.int64)
    return Step(_scale, *arrays, nodes.state, scale, np.empty(len(profiles)), out)


@compiled
def _scale(
    profiles: Floats, kinds: Integers, state: Floats, scale: Floats, levels: Floats, out: Floats
) -> None:
    for i in range(len(levels)):
        levels[i] = scale[0] * at_place(profiles[i], state[PLACE])
    for i in range(len(out)):
        out[i] = levels[kinds[i]]


@dataclass(frozen=True)
class Calibration(Component):
    """An error in one file's calibration, which is fitted as ``offset_<source>``.

    The offset is log10 of the file's fluxes over the true ones. Its default prior is normal, with
    0.1 dex (0.25 mag) of spread.

    Parameters
    ----------
    source
        The file, as the photometry's ``source`` column names it.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> model = afterglow.Jet(z=1.0) + afterglow.models.Calibration("amateur.csv")
    >>> model.parameters["offset_amateur.csv"].unit
    'dex'
    """

    source: str

    stage = Stage.INSTRUMENT

    @property
    def label(self) -> str:
        return f"calibration of {self.source}"

    @property
    def parameters(self) -> dict[str, Parameter]:
        name, prior = f"offset_{self.source}", Normal(0.0, 0.1)
        return by_name(Parameter(name, "dex", prior=prior, is_nuisance=True))

    def suited_to(self, table: pd.DataFrame) -> Calibration:
        sources = list(table["source"].unique())
        for source in (str(self.source), Path(self.source).name):
            if source in sources:
                return Calibration(source)
        raise InputError(f"No rows come from {self.source}. The sources are: {', '.join(sources)}.")

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        is_own = nodes.where("source", self.source).astype(np.int64)
        return [tabulated(np.array([[0.0], [1.0]]), is_own, nodes, values, out)]
