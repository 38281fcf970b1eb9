"""What to predict: times, and frequencies, filters or energy bands, as rows like the data's."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data import bands
from grbstat.afterglow.data.filters import STANDING_ALONE, find_filter
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import hertz, positive_arrays
from grbstat.units import energy_range

LOWEST = 1e6  # Hz; a smaller number was meant to have a unit
_SPECTRAL = ["nu", "nu_low", "nu_high", "filter", "band"]


def in_seconds(t: Any) -> Floats:
    """Return times, from seconds, quantities, or texts like ``"30 d"``."""
    return positive_arrays(t=(t, "s"))[0]


def target_rows(t: Any, nu: Any, table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each of `t` and `nu`, broadcast. Its ``band`` is the table's, or ``""``."""
    times = in_seconds(t)
    if _has_text(nu):
        given = np.array(nu, dtype=object)
        places, distinct = pd.factorize(given.ravel().astype(str))
        spectral = pd.DataFrame([_named(text, table) for text in distinct], columns=_SPECTRAL)
    else:
        (given,) = positive_arrays(nu=(nu, "Hz"))
        places, values = pd.factorize(given.ravel())
        spectral = pd.DataFrame(dict(zip(_SPECTRAL, [values] * 3 + ["", ""], strict=True)))
    if (least := spectral["nu"].min()) < LOWEST:
        raise InputError(f'nu is in Hz, so {least:g} cannot be right. Give its unit, as "6 GHz".')
    is_open = (spectral["band"] == "") & ~spectral["filter"].isin(STANDING_ALONE)
    spectral.loc[is_open, "band"] = _nearest_bands(spectral["nu"].to_numpy()[is_open], table)
    try:
        times, places = np.broadcast_arrays(times, places.reshape(given.shape))
    except ValueError:
        raise InputError(
            f"The shapes of t {times.shape} and nu {given.shape} do not broadcast. For every time "
            "at every frequency, pass t as a column, like t[:, None]."
        ) from None
    return spectral.iloc[places.ravel()].reset_index(drop=True).assign(t=times.ravel())


def typical_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return each band's row of median frequency, without what is particular to one measurement."""
    ordered = table.sort_values("nu", kind="stable")
    groups = ordered.groupby("band", sort=False)["nu"]
    is_middle = groups.cumcount() == groups.transform("size") // 2
    return ordered.loc[is_middle, [*_SPECTRAL, "ebl_corrected"]]


def _has_text(given: Any) -> bool:
    if hasattr(given, "dtype"):
        return given.dtype.kind in "OUT"
    is_list = isinstance(given, list | tuple)
    return isinstance(given, str) or (is_list and any(map(_has_text, given)))


def _named(text: str, table: pd.DataFrame) -> tuple[Any, ...]:
    if edges := energy_range(text):
        return (
            math.sqrt(edges[0] * edges[1]),
            *edges,
            "",
            text if text in set(table["band"]) else "",
        )
    if known := find_filter(text):
        own = table.loc[table["filter"] == known.name, "band"]
        return known.nu, known.nu, known.nu, known.name, own.iloc[0] if len(own) else ""
    if nu := hertz(text) or hertz(f"{text} Hz"):
        return nu, nu, nu, "", ""
    if len(rows := table[table["band"] == text]):
        return tuple(typical_rows(rows)[_SPECTRAL].iloc[0])
    raise InputError(
        f'nu must be a frequency ("6 GHz"), a filter ("R") or an energy band ("0.3-10 keV"), not '
        f"{text!r}."
    )


def _nearest_bands(nu: Floats, table: pd.DataFrame) -> Any:
    """Return the observed band within 5% of each frequency, or the energy band that holds it."""
    rows = table[~table["filter"].isin(STANDING_ALONE)]
    ends = rows.groupby("band").agg(low=("nu_low", "min"), high=("nu_high", "max"))
    low, high = np.log(ends.to_numpy(dtype=float)).T
    place = np.log(nu)[:, None]
    is_near = (low - bands.WIDTH <= place) & (place <= high + bands.WIDTH)
    distance = np.where(is_near, np.abs(place - (low + high) / 2), np.inf)
    nowhere = np.full((len(nu), 1), 1e300)
    return np.array([*ends.index, ""], dtype=object)[np.hstack([distance, nowhere]).argmin(axis=1)]
