"""The nodes at which a component can shine, so that it does no work at the others."""

from __future__ import annotations

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.component import DARK
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats


class Window:
    """The nodes between two frequencies [Hz].

    Attributes
    ----------
    log2_t, log2_nu
        Their observed times in s, and frequencies in units of `unit` Hz.
    log2_flux
        For a component's step to fill, in mJy.
    """

    def __init__(self, nodes: Nodes, low: float, high: float, unit: float = 1.0) -> None:
        self._places = np.flatnonzero((low <= nodes.nu) & (nodes.nu < high))
        self.log2_t = np.log2(nodes.t[self._places])
        self.log2_nu = np.log2(nodes.nu[self._places] / unit)
        self.log2_flux = np.empty(len(self._places))

    def spread(self, out: Floats) -> Step:
        """Return the step that gives `out` log10 of the flux here, and darkness elsewhere."""
        return Step(_spread, self.log2_flux, self._places, out)


@compiled
def _spread(log2_flux: Floats, places: Integers, out: Floats) -> None:
    if len(places) < len(out):
        for i in range(len(out)):
            out[i] = DARK
        for i in range(len(places)):
            out[np.uint64(places[i])] = max(log2_flux[i] / LOG2_10, DARK)
    else:
        for i in range(len(out)):
            out[i] = max(log2_flux[i] / LOG2_10, DARK)
