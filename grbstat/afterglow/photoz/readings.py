"""The ways in which UVOT's magnitudes may have been meant.

Compilations often label its Vega magnitudes AB, or list a light curve in which every filter was
scaled to match one. Either hides the Lyman break, so the estimate weighs all three readings.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from grbstat.afterglow.data.filters import AB_ZERO_POINT, FILTERS, UVOT_ONLY
from grbstat.afterglow.photoz.colours import DETECTION, Colours
from grbstat.afterglow.photoz.spectra import dust_depth

#: From the reddest.
UVOT = ("UVOT v", "UVOT b", "white", "UVOT u", *UVOT_ONLY[:3])
AS_GIVEN, VEGA, MERGED = "as given", "like Vega ones labelled AB", "scaled to one filter"
ODDS = {AS_GIVEN: 0.4, VEGA: 0.3, MERGED: 0.3}
#: Kinds of row that say only that a filter saw the burst, or that the list stops short of it.
SEEN, UNLISTED = "seen", "unlisted"

_MATCH = 0.07  # how well scaled filters agree, in ln F
_DEREDDENING = 0.15  # the mean and the spread of the Galactic A_V that was applied afterwards


class Reading(NamedTuple):
    """Colours as one reading has them, and ln of the density of the values that it sets aside."""

    name: str
    colours: Colours
    ln_density: float = 0.0


def readings(colours: Colours) -> list[Reading]:
    """Return the colours as given, and under each other reading that would change them."""
    table, found = colours.table, [Reading(AS_GIVEN, colours)]
    shift = np.log([FILTERS[x].vega / AB_ZERO_POINT if x in UVOT else 1 for x in table["name"]])
    if shift.any():
        shifted = table.assign(ln_flux=table["ln_flux"] + shift)
        found.append(Reading(VEGA, colours._replace(table=shifted)))
    seen = {x: i for i, x in enumerate(table["name"]) if table["kind"].iloc[i] == DETECTION}
    if len(rows := [seen[name] for name in UVOT if name in seen]) > 1:
        found.append(_merged(colours, rows))
    return found


def _merged(colours: Colours, rows: list[int]) -> Reading:
    """Keep the flux of the first of UVOT's `rows`. The others should only repeat it."""
    table = colours.table.copy()
    less_first = np.eye(len(table))[rows[1:]] - np.eye(len(table))[rows[0]]
    depth = dust_depth(table["wavelength"].to_numpy(), "mw") * table["is_corrected"].to_numpy()
    dust = _DEREDDENING * less_first @ depth
    gap = less_first @ table["ln_flux"].to_numpy() - dust
    covariance = less_first @ (colours.covariance + _MATCH**2 * np.eye(len(table))) @ less_first.T
    covariance += np.outer(dust, dust)
    misfit = gap @ np.linalg.solve(covariance, gap) + np.linalg.slogdet(2 * np.pi * covariance)[1]
    table.loc[rows[1:], "kind"] = SEEN
    places = list(range(len(table)))
    # Such a light curve lists only the filters that saw the burst.
    bluer = UVOT[1 + UVOT.index(table["name"][rows[-1]]) :]
    if bluer and not table["name"].isin(bluer).any():
        name = next(name for name in bluer if name != "white")
        own = {"name": name, "kind": UNLISTED, "wavelength": FILTERS[name].wavelength}
        table.loc[len(table)] = table.loc[rows[0]].to_dict() | own
        places.append(rows[0])
    widened = colours.covariance[np.ix_(places, places)]
    widened[rows[0], rows[0]] += 0.3**2  # which filter they were scaled to is unknown
    return Reading(MERGED, Colours(colours.t, table, widened), -0.5 * misfit)
