"""Published star-formation histories and burst rates, and a user's own, to compare with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.population.sample.columns import Columns
from grbstat.population.sample.quantities import per_burst

History = Callable[[Floats], Floats]


def madau_dickinson(z: Floats) -> Floats:
    """Return the star-formation rate of Madau & Dickinson (2014), in M☉ / yr / Mpc³."""
    return 0.015 * (1 + z) ** 2.7 / (1 + ((1 + z) / 2.9) ** 5.6)


def hopkins_beacom(z: Floats) -> Floats:
    """Return the star-formation rate of Hopkins & Beacom (2006), in M☉ / yr / Mpc³."""
    return 0.7 * (0.0170 + 0.13 * z) / (1 + (z / 3.3) ** 5.3)


def li(z: Floats) -> Floats:
    """Return the star-formation rate of Li (2008), in M☉ / yr / Mpc³."""
    return (0.0157 + 0.118 * z) / (1 + (z / 3.23) ** 4.66)


def wanderman_piran(z: Floats) -> Floats:
    """Return the long-burst rate of Wanderman & Piran (2010), relative to that at z = 0."""
    return np.minimum((1 + z) ** 2.1, 4.1**2.1 * ((1 + z) / 4.1) ** -1.4)


#: The history against which the headline excess and the scan are measured.
STANDARD = "Madau & Dickinson 2014"
STAR_FORMATION: dict[str, History] = {
    STANDARD: madau_dickinson,
    "Hopkins & Beacom 2006": hopkins_beacom,
    "Li 2008": li,
}
_BUILT_IN = STAR_FORMATION | {"Wanderman & Piran 2010": wanderman_piran}


def histories(compare: Mapping[str, Any] | None, z: Floats) -> dict[str, Floats]:
    """Return each built-in history, and each in `compare`, at `z`; NaN where it has no value."""
    if not isinstance(compare, Mapping | None):
        raise InputError('compare must name its tables or functions: {"Author 2020": "rate.csv"}.')
    curves = {name: history(z) for name, history in _BUILT_IN.items()}
    for label, source in (compare or {}).items():
        if str(label) in curves or not str(label).strip():
            raise InputError(f"{label!r} is blank or taken. Give the comparison another name.")
        curve = per_burst(source(z), label, len(z)) if callable(source) else _tabulated(source, z)
        curves[str(label)] = np.where(curve > 0, curve, np.nan)
    return curves


def _tabulated(source: Any, z: Floats) -> Floats:
    """Read a table of z and rate, and join its points by power laws in 1+z."""
    columns, *others = Columns.of(source, ("z", "rate"))
    if others:
        raise InputError(f"{columns.cells.name} holds several tables. Give each rate its own file.")
    if not (columns.has("z") and columns.has("rate")):
        raise columns.lacks("a column z, and one called rate or log10_rate")
    nodes, rate = columns.values("z"), columns.values("rate")
    columns.refuse(nodes < 0, "z", "a redshift cannot be negative")
    known = np.isfinite(nodes) & np.isfinite(rate)
    nodes, first = np.unique(nodes[known], return_index=True)
    if len(nodes) < max(known.sum(), 2):
        raise InputError(f"{columns.cells.name} needs one rate at each of two or more redshifts.")
    logs = np.log(rate[known][first])
    return np.exp(np.interp(np.log1p(z), np.log1p(nodes), logs, left=np.nan, right=np.nan))
