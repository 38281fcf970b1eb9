"""Which rows a fit should not see: the user's cuts, the Lyman forest, and repeats."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data.bands import band_names, find_band
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.units import LIGHT_SPEED, is_real, seconds
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.arrays import Mask
from grbstat.errors import InputError

LYMAN_ALPHA = LIGHT_SPEED / 1215.67e-10  # Hz


def cut(
    table: pd.DataFrame,
    among: Mask,
    notes: Notes,
    *,
    t_min: Any = None,
    t_max: Any = None,
    bands: Any = None,
    exclude_bands: Any = None,
    limits: bool = True,
) -> Mask:
    """Return the rows `among` those given that the cuts keep. Each is counted once."""
    t = table["t"].to_numpy()
    reasons = []
    if t_min is not None:
        first = seconds(t_min, "t_min")
        reasons.append((t < first, f"as earlier than {first:g} s"))
    if t_max is not None:
        last = seconds(t_max, "t_max")
        reasons.append((t > last, f"as later than {last:g} s"))
    for chosen, is_wanted in ((bands, True), (exclude_bands, False)):
        if chosen is not None:
            is_single = isinstance(chosen, str) or not np.iterable(chosen)
            labels = [find_band(table, band) for band in ([chosen] if is_single else chosen)]
            rows = table["band"].isin(labels).to_numpy() != is_wanted
            reasons.append((rows, f"by band ({', '.join(band_names(table[rows & among]))})"))
    if not limits:
        reasons.append((table["is_limit"].to_numpy(), "as upper limit{s}, which can bias a fit"))
    kept = among.copy()
    for rows, reason in reasons:
        notes.count(rows & kept, f"left out {reason}")
        kept &= ~rows
    return kept


def outside_lyman_forest(table: pd.DataFrame, z: float, notes: Notes) -> Mask:
    """Return the rows that hydrogen between the burst and us does not absorb."""
    if not is_real(z) or not 0 <= z < math.inf:
        raise InputError(f"The redshift must be a number from 0 up, not {z!r}.")
    nu = table["nu"].to_numpy()
    inside = (nu * (1 + z) > LYMAN_ALPHA) & (nu < X_RAY_EDGE)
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
