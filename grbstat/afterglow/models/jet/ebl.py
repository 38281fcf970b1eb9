"""Absorption of gamma rays by the extragalactic background light, on their way to us.

The optical depths are those of Saldana-Lopez et al. (2021, MNRAS 507, 5144), from ``ebltable``.
"""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.frame import PLACE, at_place
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

_GEV = 2.417989e23  # Hz
# The table's range. Below its lowest energy [GeV] nothing is absorbed; past the others it is held.
_LOWEST, _HIGHEST, _FARTHEST = 1.0, 1e5, 6.0


def optical_depth(nu: Floats, z: Floats) -> Floats:
    """Return the depth for each observed frequency [Hz] (rows) and each redshift (columns)."""
    tev = np.clip(nu / _GEV, _LOWEST, _HIGHEST) / 1e3
    depth = _table().opt_depth(np.minimum(z, _FARTHEST), tev).reshape(len(z), len(nu)).T
    return np.maximum(depth, 0.0) * (nu > _LOWEST * _GEV)[:, None]


@cache
def _table() -> Any:
    from ebltable.tau_from_model import OptDepth

    return OptDepth.readmodel("saldana-lopez")


def steps(nodes: Nodes, out: Floats) -> list[Step]:
    """Return the step that dims the log10 fluxes `out`, but for rows marked ``ebl_corrected``."""
    places = np.flatnonzero((nodes.nu > _LOWEST * _GEV) & ~nodes.where("ebl_corrected", True))
    if not len(places):
        return []
    nu, kinds = np.unique(nodes.nu[places], return_inverse=True)
    dimming = np.ascontiguousarray(optical_depth(nu, nodes.frame.redshifts) / math.log(10.0))
    return [Step(_dim, dimming, kinds, places, nodes.state, out)]


@compiled
def _dim(dimming: Floats, kinds: Integers, places: Integers, state: Floats, out: Floats) -> None:
    for i in range(len(places)):
        out[places[i]] -= at_place(dimming[kinds[i]], state[PLACE])
