"""Which rows a fit should not see: the user's cuts, the Lyman forest, and repeats."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grbstat.afterglow.data.bands import band_names, find_band
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.passbands import quadrature
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.afterglow.models.hydrogen import LYMAN_ALPHA
from grbstat.arrays import Mask
from grbstat.errors import InputError
from grbstat.quantities import is_real, parse_quantity, seconds
from grbstat.units import LIGHT_SPEED

#: A filter straddles Lyman α if this share of its response is still redward of it.
_STRADDLING = 0.1
_WINDOW = re.compile(r"(.+?)\s*\.\.\s*(.+?)(?:\s+in\s+(.+))?")


class Window(NamedTuple):
    """A span of time [s] to leave out, in these bands or, if there are none, in all."""

    start: float
    stop: float
    bands: list[Any]


def listed(bands: Any) -> list[Any]:
    """Return one band, several or None as a list."""
    if bands is None:
        return []
    return [bands] if isinstance(bands, str) or not np.iterable(bands) else list(bands)


def windows(given: Any) -> list[Window]:
    """Return the windows in ``exclude_times``: one or several, as sequences or as text."""
    items = given.split(",") if isinstance(given, str) else listed(given)
    if items and parse_quantity(items[0]):
        items = [items]
    found = []
    for item in items:
        parts = listed(item)
        if isinstance(item, str) and (match := _WINDOW.fullmatch(item.strip())):
            parts = [match[1], match[2], match[3] and re.split(r"\s*\+\s*", match[3])]
        ends = [seconds(end, "exclude_times") for end in parts[:2] if len(parts) in (2, 3)]
        if not ends or not ends[0] < ends[1]:
            raise InputError(
                "exclude_times must hold windows with the start first, like (200, 900), "
                f'("5 d", "30 d", ["R", "I"]) or "5 d..30 d in R+I", not {item!r}.'
            )
        found.append(Window(ends[0], ends[1], listed(parts[2] if len(parts) == 3 else None)))
    return found


def cut(
    table: pd.DataFrame,
    among: Mask,
    notes: Notes,
    *,
    t_min: Any = None,
    t_max: Any = None,
    bands: Any = None,
    exclude_bands: Any = None,
    exclude_times: Any = None,
    limits: bool = True,
    in_bands: Callable[[pd.DataFrame, list[Any]], Mask] | None = None,
) -> Mask:
    """Return the rows `among` those given that the cuts keep. Each is counted once.

    `in_bands` stands in for `rows_in_bands`.
    """
    t, in_bands = table["t"].to_numpy(), in_bands or rows_in_bands
    reasons = []
    if t_min is not None:
        first = seconds(t_min, "t_min")
        reasons.append((t < first, f"as earlier than {first:g} s"))
    if t_max is not None:
        last = seconds(t_max, "t_max")
        reasons.append((t > last, f"as later than {last:g} s"))
    for chosen, is_wanted in ((bands, True), (exclude_bands, False)):
        if chosen is not None:
            rows = in_bands(table, listed(chosen)) != is_wanted
            reasons.append((rows, f"by band ({', '.join(band_names(table[rows & among]))})"))
    for start, stop, only in windows(exclude_times):
        rows = (start <= t) & (t <= stop) & (in_bands(table, only) if only else True)
        where = f" in {', '.join(map(str, only))}" if only else ""
        reasons.append((rows, f"from {start:g} to {stop:g} s{where}"))
    if not limits:
        reasons.append((table["is_limit"].to_numpy(), "as upper limit{s}, which can bias a fit"))
    kept = among.copy()
    for rows, reason in reasons:
        notes.count(rows & kept, f"left out {reason}")
        kept &= ~rows
    return kept


def rows_in_bands(table: pd.DataFrame, bands: list[Any]) -> Mask:
    """Return the rows in any of these bands, each of which the table must have."""
    return table["band"].isin([find_band(table, band) for band in bands]).to_numpy()


def outside_lyman_forest(table: pd.DataFrame, z: float, notes: Notes) -> Mask:
    """Return the rows redward of Lyman α, those in a filter that straddles it, and X-rays."""
    if not is_real(z) or not 0 <= z < math.inf:
        raise InputError(f"The redshift must be a number from 0 up, not {z!r}.")
    nu, line = table["nu"].to_numpy(), LYMAN_ALPHA * (1 + z)
    inside = (1e10 * LIGHT_SPEED / nu < line) & (nu < X_RAY_EDGE)
    for name in set(table.loc[inside, "filter"]) - {""}:
        wavelength, weight = quadrature(name)
        if weight[wavelength > line].sum() >= _STRADDLING:
            inside &= (table["filter"] != name).to_numpy()
    bands = ", ".join(band_names(table[inside]))
    notes.count(inside, f"left out as blueward of Lyman α at z = {z:g} ({bands})")
    return ~inside


def repeats(table: pd.DataFrame) -> Mask:
    """Return the rows that report another row's measurement again.

    They have the same frequency, flux and error. Their times may differ by rounding: by up to
    1 s, and one part in 10,000.
    """
    keys = [table[name].to_numpy(float) for name in ("t", "is_limit", "flux_err", "flux", "nu")]
    order = np.lexsort(keys)
    t, *rest = (key[order] for key in keys)
    same = np.diff(t) <= np.minimum(1.0, 1e-4 * t[1:])
    for key in rest:
        same &= key[1:] == key[:-1]
    repeated = np.zeros(len(table), dtype=bool)
    repeated[order[1:][same]] = True
    return repeated
