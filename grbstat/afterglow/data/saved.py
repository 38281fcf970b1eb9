"""Photometry as a CSV file: one comment line of JSON, then the table with its units."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from grbstat.afterglow.data.astrometry import Astrometry
from grbstat.afterglow.data.parsers.flags import YES_NO, read_flags
from grbstat.afterglow.models.host import Host
from grbstat.errors import InputError
from grbstat.storage import (
    FORMAT_VERSION,
    StrPath,
    atomic,
    from_text,
    require_csv,
    require_known_format,
    write_csv,
)
from grbstat.tables import Cells
from grbstat.tables.numbers import BLANKS

UNITS = {
    "t": "s",
    "nu": "Hz",
    "flux": "mJy",
    "flux_err": "mJy",
    "band": "",
    "is_limit": "",
    "source": "",
    "nu_low": "Hz",
    "nu_high": "Hz",
    "is_corrected": "",
    "t_start": "s",
    "t_stop": "s",
    "filter": "",
    "ebl_corrected": "",
}
_ALWAYS = list(UNITS)[:10]  # the columns of format version 1
_FLAGS = ("is_limit", "is_corrected", "ebl_corrected")
HEADER = [f"{name} [{unit}]" if unit else name for name, unit in UNITS.items()]
_MARK = "# grbstat photometry "
_CUT_SHORT = "; the file may be damaged or cut short"


def write(
    path: StrPath,
    table: pd.DataFrame,
    notes: Sequence[str],
    name: str | None,
    z: float | None,
    host: Host | None,
    astrometry: Astrometry | None,
) -> None:
    """Write the file atomically."""
    require_csv(path)
    about = {"format_version": FORMAT_VERSION, "name": name, "z": z, "host": host and vars(host)}
    about |= {"astrometry": astrometry.settings()} if astrometry else {}
    line = json.dumps({**about, "rows": len(table), "notes": list(notes)}, default=_plain)
    # A spreadsheet splits this line too, and would run a piece that starts like a formula.
    line = re.sub(r"(?<=[,;])[=+@-]", lambda mark: f"\\u{ord(mark[0]):04x}", line)
    with atomic(path) as scratch:
        write_csv(scratch, table.set_axis(HEADER, axis=1))
        scratch.write_bytes(f"{_MARK}{line}\n".encode() + scratch.read_bytes())


def _plain(value: Any) -> Any:
    return value.settings() if hasattr(value, "settings") else float(value)


def _columns(cells: Cells, *, in_memory: bool) -> dict[str, str]:
    """Return the cells' column for each column of a `Photometry.table` that they have."""
    names = dict(zip(map(str.lower, HEADER), UNITS, strict=True))
    names |= {name: name for name in UNITS if in_memory}
    return {names[label.lower()]: label for label in cells.frame if label.lower() in names}


def is_saved(cells: Cells, *, in_memory: bool) -> bool:
    """Tell whether these are the cells of a saved file, or of a `Photometry.table`."""
    return _columns(cells, in_memory=in_memory).keys() >= set(_ALWAYS)


def load(cells: Cells) -> dict[str, Any]:
    """Return the arguments of the `Photometry` in these cells."""
    about = _about(cells)
    table: dict[str, Any] = {}
    words = {word: meaning for word, meaning in YES_NO.items() if word not in BLANKS}
    for name, column in _columns(cells, in_memory=True).items():
        if UNITS[name]:
            table[name] = cells.numbers(column)
            cells.refuse(pd.isna(table[name]), column, f"expected a number{_CUT_SHORT}")
        elif name in _FLAGS:
            table[name] = read_flags(cells, column, words, f"expected True or False{_CUT_SHORT}")
        else:
            table[name] = [from_text(cell) for cell in cells.text(column)]
    return {"table": table, **about}


def _about(cells: Cells) -> dict[str, Any]:
    """Return what the first line holds, after checking that the table is whole."""
    line = next((text for text in cells.comments.values() if _MARK in text), None)
    if line is None:
        return {}
    try:
        about, _ = json.JSONDecoder().raw_decode(line.partition(_MARK)[2])
        version, host = about["format_version"], about["host"] and Host(**about["host"])
        found = {"notes": tuple(about["notes"]), "name": about["name"], "z": about["z"]}
        found["astrometry"] = Astrometry(about["astrometry"]) if "astrometry" in about else None
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{cells.name}: the line that starts {_MARK.strip()!r} is damaged. Delete it to read "
            "the table without its name, redshift, host and notes."
        ) from None
    require_known_format(cells.name, version)
    if about.get("rows", len(cells)) != len(cells):
        raise InputError(
            f"{cells.name} was saved with {about['rows']} rows but holds {len(cells)}, so it is "
            f'damaged or cut short. If you changed the rows yourself, correct "rows" in its first '
            "line."
        )
    return {"host": host, **found}
