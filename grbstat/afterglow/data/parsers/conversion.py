"""One table's cells as rows in s, Hz and mJy."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from grbstat.afterglow.data.corrections import needs_correction
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers import omissions
from grbstat.afterglow.data.parsers.columns import Columns, find_columns
from grbstat.afterglow.data.parsers.errors import settle_errors
from grbstat.afterglow.data.parsers.exposures import read_exposures
from grbstat.afterglow.data.parsers.flags import YES_NO, read_flags
from grbstat.afterglow.data.parsers.fluxes import read_fluxes
from grbstat.afterglow.data.parsers.formats import Format, recognise
from grbstat.afterglow.data.saved import UNITS
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.arrays import Mask
from grbstat.errors import InputError
from grbstat.tables import Cells
from grbstat.tables.cells import shorten

_PLAIN_UNITS = {"t": "s", "nu": "Hz", "flux": "mJy"}
_DEREDDENED = re.compile(
    r"de-?reddened|corrected\W+for\W+(\w+\W+){0,2}(galactic|foreground|milky|extinction|redden)"
    r"|(extinction|reddening)\W+corrected",
    re.I,
)
_DENIAL = re.compile(r"\b(not?|un\w*|without)\b|n't", re.I)


@dataclass(frozen=True)
class Converted:
    """A table's measurements, without bands; None if the user's cuts leave none.

    `passed_over` has the place in the spectrum of each row that was left out unread.
    """

    table: pd.DataFrame | None
    passed_over: list[pd.DataFrame]


def convert(cells: Cells, options: ReadOptions, notes: Notes, *, in_memory: bool) -> Converted:
    """Return the measurements in a table."""
    for row, line in cells.comments.items():
        if line[:1].isdigit():
            notes.add(f"row {row} passed over as a title: {shorten(line)!r}")
    if marked := list(cells.footnoted.items()):
        first = f"as in row {marked[0][0][0]}: {shorten(marked[0][1])!r}"
        notes.add(f"footnote marks were dropped from numbers, {first}; check that none is a limit")
    found = recognise(cells, options, notes)
    cells, options = found.cells, found.options
    columns = find_columns(cells, options)
    if in_memory and {"t", "nu", "flux", "flux_err"} <= set(cells.frame) and not options.units:
        notes.add("its plain numbers are s, Hz and mJy")
        plain = {role: unit for role, unit in _PLAIN_UNITS.items() if not columns.has_unit(role)}
        columns = replace(columns, given=plain)
    columns = omissions.one_burst(omissions.where(columns, options, notes), options, notes)
    if "discard" in columns and not options.keep_flagged:
        flagged = read_flags(columns.cells, columns.names["discard"], YES_NO)
        notes.count(flagged, "left out as flagged outlier{s}")
        columns = columns.take(~flagged)

    # Cuts wait until all files are read, since bands span them. But a fault in a row that the
    # user cuts is no reason to refuse the file, so after a fault those rows go first.
    before = len(notes.lines)
    try:
        return _rows(columns, found, notes)
    except InputError:
        cut_notes = Notes(source=notes.source)
        kept, passed_over = omissions.cut_unread(columns, options, cut_notes)
        if kept.all():
            raise
    notes.lines[before:] = cut_notes.lines
    rest = _rows(columns.take(kept), found, notes) if kept.any() else Converted(None, [])
    return Converted(rest.table, [passed_over, *rest.passed_over])


# Values at the ends of the floating-point range are refused by the checks that follow them.
@np.errstate(all="ignore")
def _rows(columns: Columns, found: Format, notes: Notes) -> Converted:
    name, options = columns.cells.name, found.options
    if found.untrusted:
        untrusted, problem = found.untrusted
        columns.refuse(columns.cells.frame.index.isin(untrusted), "filter", problem)
    if found.doubt:
        notes.add(found.doubt)
    table = read_fluxes(columns, options, notes)
    is_unknown = omissions.unknown_filters(table, name, notes)
    passed_over = [omissions.places(table[is_unknown])] if is_unknown.any() else []
    table = table[~is_unknown] if passed_over else table
    if len(table):
        columns = columns.take(np.isin(np.arange(len(columns.cells)), table.index))
        times, role = read_exposures(columns, options, notes)
        table = table.reset_index(drop=True).assign(**times)
        table = table.assign(is_corrected=_is_corrected(columns, table, options), source=name)
        table = settle_errors(table, columns.cells, options, notes)
    if not len(table):
        raise InputError(f"{name} holds no usable measurement. {' '.join(notes.lines)}")

    early = table["t"].to_numpy() <= 0
    if options.t_min is None and early.any():
        problem = "a detection must come after the burst; check trigger=, or cut it with t_min=0"
        is_detected = ~table["is_limit"] & (table["flux"] > 3 * table["flux_err"])
        rows = np.arange(len(columns.cells))
        columns.refuse(np.isin(rows, table.index[early & is_detected]), role, problem)
    notes.count(early, "left out as not after the burst")
    table = table.assign(band="", ebl_corrected=False)
    return Converted(table.loc[~early, list(UNITS)], passed_over)


def _is_corrected(columns: Columns, table: pd.DataFrame, options: ReadOptions) -> Mask:
    """Return the rows that neither Galactic dust nor absorption still dims."""
    is_dimmed, is_optical = needs_correction(table), table["nu"].to_numpy() < X_RAY_EDGE
    said = np.full(len(table), bool(options.dust_corrected))
    if options.dust_corrected is None and "corrected" in columns:
        meanings = YES_NO | {"unknown": False, "unspecified": False}
        said = read_flags(columns.cells, columns.names["corrected"], meanings)
    elif options.dust_corrected is None and options.galactic_av and (is_dimmed & is_optical).any():
        chosen = [columns.names.get(role, "") for role in ("mag", "flux")]
        for line in (*columns.cells.comments.values(), *chosen):
            words = line[:1000].replace("_", " ")
            if _DEREDDENED.search(words) and not _DENIAL.search(words):
                raise InputError(
                    f"{columns.cells.name} says {shorten(line, 200)!r}, so galactic_av might "
                    "correct it twice. Give dust_corrected=True or dust_corrected=False for it."
                )
    return is_optical & said | ~is_dimmed
