"""Rows left out before they are understood: other bursts', unknown filters', the user's cuts."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data import selection
from grbstat.afterglow.data.bands import WIDTH, describe, distances
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.exposures import read_exposures, time_role
from grbstat.afterglow.data.parsers.frequencies import RADIO_BANDS, read_spectrum
from grbstat.arrays import Mask
from grbstat.errors import InputError
from grbstat.tables.cells import shorten
from grbstat.tables.headers import chosen_column
from grbstat.tables.numbers import BLANKS
from grbstat.units import energy_range


def _burst(name: Any) -> str:
    """Return one spelling for 050126, "GRB 050126A" and a spreadsheet's 50126."""
    bare = re.sub(r"grb|[\W_]", "", str(name).lower())
    return re.sub(r"(?<=\d)a$", "", bare).lstrip("0")


def one_burst(columns: Columns, options: ReadOptions, notes: Notes) -> Columns:
    """Return the rows of the burst that the user names, or else of the table's only one."""
    if "burst" not in columns:
        return columns
    codes, written = pd.factorize(np.array(columns.text("burst"), dtype=object))
    names = np.array([_burst(name) for name in written], dtype=object)[codes]
    is_named = names != ""
    if options.burst is None or not is_named.any():
        problem = (
            f'the table holds several bursts; choose one, as in burst="{next(iter(written), "")}", '
            'or give columns={"burst": ""} if it does not'
        )
        columns.refuse(is_named & (names != next(iter(names[is_named]), "")), "burst", problem)
        return columns
    # A journal's table names each burst once, at the top of its rows.
    chosen = pd.Series(names).where(is_named).ffill().eq(_burst(options.burst)).to_numpy()
    if not chosen.any():
        raise InputError(
            f"{columns.cells.name} has no rows of the burst {options.burst!r}, only of "
            f"{shorten(', '.join(filter(None, written)), 200)}."
        )
    notes.count(~chosen, f"left out as not of {options.burst}")
    return columns.take(chosen)


def where(columns: Columns, options: ReadOptions, notes: Notes) -> Columns:
    """Return the rows whose cells equal the texts in `where`, or hold them if none does."""
    for wanted, texts in options.where.items():
        label = chosen_column(columns.cells, "the column of where=", wanted) or wanted
        cells = columns.cells.frame.get(label, pd.Series(dtype=object))
        rows = np.zeros(len(cells), dtype=bool)
        for text in map(str, selection.listed(texts)):
            found = cells == text
            found = found if found.any() else cells.str.contains(text, case=False, regex=False)
            if not found.any():
                raise InputError(f"{columns.cells.name} has no row with {text!r} in {label!r}.")
            rows |= found.to_numpy(bool)
        notes.count(~rows, f"left out by the column {label!r}")
        columns = columns.take(rows)
    return columns


def unknown_filters(table: pd.DataFrame, name: str, notes: Notes) -> Mask:
    """Return the rows in unknown filters if they are few, and refuse them if they are many.

    Few is a tenth of the rows, up to 30; in a short table, a third of them, up to 5.
    """
    is_unknown = table["nu"].isna().to_numpy()
    if not is_unknown.any():
        return is_unknown
    counts = table.loc[is_unknown, "label"].value_counts()
    labels = [" ".join(str(label)[:30].split()) for label in counts.index]
    few = min(30, max(len(table) / 10, min(5, len(table) / 3)))
    # A radio band's letter, or a frequency with a slip in it, is no filter that nobody knows.
    is_radio = any(label.upper() in RADIO_BANDS for label in labels) and not table["is_mag"].any()
    advice = f'filters={{"{labels[0]}": "{"8.5 GHz" if is_radio else "589 nm"}"}}'
    if is_unknown.sum() > few or is_radio or any(label[:1].isdigit() for label in labels):
        listed = ", ".join(f"{label!r} ({n:,})" for label, n in zip(labels, counts, strict=True))
        raise InputError(
            f"{name} has rows in unknown filters: {shorten(listed, 2000)}. Give each its "
            f"wavelength, its frequency or a filter like it, as in {advice}, or leave it out, as "
            f'in exclude_bands=["{labels[0]}"].'
        )
    notes.count(
        is_unknown, f"left out for an unknown filter ({', '.join(labels)}); to keep, give {advice}"
    )
    return is_unknown


def places(rows: pd.DataFrame) -> pd.DataFrame:
    """Return rows with a ``label``, ``nu`` and ``filter`` as a table in which to seek a band."""
    ranges = {label: energy_range(label) for label in rows["label"].unique()}
    names = {nu: describe(nu) for nu in rows["nu"].dropna().unique() if nu > 0}
    low, high = (
        rows["label"].map({k: edges[end] for k, edges in ranges.items() if edges}).astype(float)
        for end in (0, 1)
    )
    band = rows["filter"].where(rows["filter"] != "", rows["nu"].map(names)).fillna(rows["label"])
    return rows[["label", "nu", "filter"]].assign(
        nu_low=low.fillna(rows["nu"]), nu_high=high.fillna(rows["nu"]), band=band, t=np.nan
    )


def in_bands(table: pd.DataFrame, bands: list[Any]) -> Mask:
    """Return the rows of `places` that have one of these labels, or lie in one of these bands."""
    labels = table["label"].str.casefold().isin([str(band).casefold() for band in bands])
    near = [distances(table, band) <= WIDTH for band in bands]
    return np.any([labels.to_numpy() & table["nu"].isna().to_numpy(), *near], axis=0)


@np.errstate(all="ignore")
def cut_unread(columns: Columns, options: ReadOptions, notes: Notes) -> tuple[Mask, pd.DataFrame]:
    """Return the rows that the user's cuts keep, and the `places` of the others.

    Only times and bands are read. A row stays if they cannot be.
    """
    none = np.zeros(len(columns.cells), dtype=bool)
    rows = pd.DataFrame({"label": columns.text("filter"), "nu": np.nan, "filter": ""}, dtype=object)
    with suppress(InputError):
        spectrum = read_spectrum(columns, options, none, magnitudes="mag" in columns)
        rows = rows.assign(label=spectrum.labels, nu=spectrum.nu, filter=spectrum.filters)
    if "energy_band" in columns:
        rows["label"] = [
            a or b for a, b in zip(columns.text("energy_band"), rows["label"], strict=True)
        ]
    table = places(rows.astype({"nu": float}))
    is_placed = ~table["label"].str.lower().isin(BLANKS).to_numpy() | table["nu"].notna().to_numpy()
    by_band = {"bands": options.bands, "exclude_bands": options.exclude_bands}
    kept = selection.cut(table, is_placed, notes, in_bands=in_bands, **by_band) | ~is_placed

    timed = kept & np.array(
        [cell.lower() not in BLANKS for cell in columns.text(time_role(columns))]
    )
    if timed.any():
        with suppress(InputError):
            table.loc[timed, "t"] = read_exposures(columns.take(timed), options, Notes())[0]["t"]
    by_time = {name: getattr(options, name) for name in ("t_min", "t_max", "exclude_times")}
    kept = selection.cut(table, kept, notes, in_bands=in_bands, **by_time)
    return kept, table[~kept]
