"""Photometry as a CSV file: one comment line of JSON, then the table with its units."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from grbstat.afterglow.data.flags import YES_NO, read_flags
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
}
HEADER = [f"{name} [{unit}]" if unit else name for name, unit in UNITS.items()]
_MARK = "# grbstat photometry "


def write(
    path: StrPath,
    table: pd.DataFrame,
    notes: Sequence[str],
    name: str | None,
    z: float | None,
    host: Host | None,
) -> None:
    """Write the file atomically."""
    require_csv(path)
    about = {"format_version": FORMAT_VERSION, "name": name, "z": z, "host": host and vars(host)}
    line = json.dumps({**about, "notes": list(notes)}, default=_plain)
    # A spreadsheet splits this line too, and would run a piece that starts like a formula.
    line = re.sub(r"(?<=[,;])[=+@-]", lambda mark: f"\\u{ord(mark[0]):04x}", line)
    with atomic(path) as scratch:
        write_csv(scratch, table.set_axis(HEADER, axis=1))
        scratch.write_bytes(f"{_MARK}{line}\n".encode() + scratch.read_bytes())


def _plain(value: Any) -> Any:
    return value.settings() if hasattr(value, "settings") else float(value)


def is_saved(cells: Cells, *, in_memory: bool) -> bool:
    """Tell whether these are the cells of a saved file, or of a `Photometry.table`."""
    names = [name.lower() for name in cells.frame.columns]
    return names == [name.lower() for name in HEADER] or (in_memory and names == list(UNITS))


def load(cells: Cells) -> dict[str, Any]:
    """Return the arguments of the `Photometry` in these cells."""
    table: dict[str, Any] = {}
    for (name, unit), column in zip(UNITS.items(), cells.frame.columns, strict=True):
        if unit:
            table[name] = cells.numbers(column)
            cells.refuse(pd.isna(table[name]), column, "expected a number")
        elif name.startswith("is_"):
            table[name] = read_flags(cells, column, YES_NO)
        else:
            table[name] = [from_text(cell) for cell in cells.text(column)]
    line = next((text for text in cells.comments.values() if _MARK in text), None)
    if line is None:
        return {"table": table}
    try:
        about, _ = json.JSONDecoder().raw_decode(line.partition(_MARK)[2])
        version, host = about["format_version"], about["host"] and Host(**about["host"])
        found = {"notes": tuple(about["notes"]), "name": about["name"], "z": about["z"]}
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{cells.name}: the line that starts {_MARK.strip()!r} is damaged. Delete it to read "
            "the table without its name, redshift, host and notes."
        ) from None
    require_known_format(cells.name, version)
    return {"table": table, "host": host, **found}
