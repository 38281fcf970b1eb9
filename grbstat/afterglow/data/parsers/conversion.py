"""One file's cells as rows in s, Hz and mJy."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from grbstat.afterglow.data.corrections import needs_correction
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns, find_columns
from grbstat.afterglow.data.parsers.flags import YES_NO, lowered, read_flags
from grbstat.afterglow.data.parsers.fluxes import read_fluxes
from grbstat.afterglow.data.parsers.formats import recognise
from grbstat.afterglow.data.parsers.times import read_times
from grbstat.afterglow.data.units import MAGNITUDE, parse_unit
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.errors import InputError
from grbstat.tables import Cells
from grbstat.tables.cells import shorten
from grbstat.tables.numbers import BLANKS, is_number

_PLAIN_UNITS = {"t": "s", "nu": "Hz", "flux": "mJy"}


def convert(cells: Cells, options: ReadOptions, notes: Notes, *, in_memory: bool) -> pd.DataFrame:
    """Return the measurements in a table, with each row's ``filter`` but not yet its band."""
    for row, line in cells.comments.items():
        if line[:1].isdigit():
            notes.add(f"row {row} passed over as a title: {shorten(line)!r}")
    cells = recognise(cells, options, notes)
    columns = find_columns(cells, options)
    if in_memory and {"t", "nu", "flux", "flux_err"} <= set(cells.frame) and not options.units:
        notes.add("its plain numbers are s, Hz and mJy")
        plain = {role: unit for role, unit in _PLAIN_UNITS.items() if not columns.has_unit(role)}
        columns = replace(columns, given=plain)
    if "burst" in columns:
        bursts = np.array([re.sub(r"grb|\W", "", cell.lower()) for cell in columns.text("burst")])
        named = bursts[bursts != ""]
        problem = 'the table holds several bursts; if it does not, give columns={"burst": ""}'
        columns.refuse((bursts != "") & (bursts != next(iter(named), "")), "burst", problem)
    if "discard" in columns and not options.keep_flagged:
        flagged = read_flags(cells, columns.names["discard"], YES_NO)
        notes.count(flagged, "left out as flagged outlier{s}")
        columns = columns.take(~flagged)
    # Values at the ends of the floating-point range are refused by the checks that follow.
    with np.errstate(all="ignore"):
        parts = [read_fluxes(part, role, options, notes) for part, role in _parts(columns)]
        if not sum(map(len, parts)):
            raise InputError(f"{cells.name} holds no usable measurement. {' '.join(notes.lines)}")
        table = pd.concat(parts).sort_index()
        columns = columns.take(columns.cells.frame.index.isin(table.index))
        t, time_role = read_times(columns, options, notes)

    early = t <= 0
    if options.t_min is None:
        problem = "a detection must come after the burst; check trigger=, or cut it with t_min=0"
        if time_role == "date" and is_number(columns.text("date")[0]):
            problem += ". A number here is read as an MJD, not as a spreadsheet's date"
        columns.refuse(early & ~table["is_limit"].to_numpy(), time_role, problem)
    notes.count(early, "left out as not after the burst")

    is_corrected = np.full(len(table), bool(options.dust_corrected))
    if options.dust_corrected is None and "corrected" in columns:
        meanings = YES_NO | {"unknown": False, "unspecified": False}
        is_corrected = read_flags(columns.cells, columns.names["corrected"], meanings)
    is_corrected = is_corrected & (table["nu"] < X_RAY_EDGE) | ~needs_correction(table)
    table = table.assign(t=t, t_start=t, t_stop=t, ebl_corrected=False)
    return table.assign(source=cells.name, is_corrected=is_corrected)[~early]


def _parts(columns: Columns) -> Iterator[tuple[Columns, str]]:
    """Part the rows of flux from those of magnitudes. A row with both gives its flux."""
    cells, names = columns.cells, dict(columns.names)
    if not len(cells):
        return
    is_flux = np.full(len(cells), "flux" in columns)
    if "flux" in columns and "mag" in columns:
        is_flux = np.array([cell.lower() not in BLANKS for cell in columns.text("flux")])
        if "err" in names:  # one plain error column belongs to the value that precedes it
            place = {
                role: cells.frame.columns.get_loc(names[role]) for role in ("flux", "mag", "err")
            }
            owner = max(("flux", "mag"), key=lambda role: (place[role] < place["err"], place[role]))
            names.setdefault(f"{owner}_err", names["err"])
            units = {f"{owner}_err": columns.units["err"]} if "err" in columns.units else {}
            del names["err"]
            columns = replace(columns, names=dict(names), units=units | columns.units)
    elif "flux_unit" in columns and "flux" in columns:  # the unit column may say "mag"
        codes, words = lowered(cells, names["flux_unit"])
        kinds = [getattr(parse_unit(word, composite=False), "kind", None) for word in words]
        is_flux = np.array([kind != MAGNITUDE for kind in kinds])[codes]
        names |= {role.replace("flux", "mag"): names[role] for role in names if "flux" in role}
    if is_flux.any():
        yield columns.take(is_flux), "flux"
    if not is_flux.all():
        yield replace(columns, names=names).take(~is_flux), "mag"
