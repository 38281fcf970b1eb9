"""Files of VLBI positions and sizes, in the spellings and units that observers use."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from grbstat.afterglow.data.astrometry import MOST_EPOCHS, USUAL_FREQUENCY, Astrometry, faults
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.flags import LIMIT_WORDS, YES_NO, read_flags
from grbstat.afterglow.data.parsers.measurements import stated_values
from grbstat.afterglow.data.parsers.names import NAMES
from grbstat.afterglow.data.parsers.times import read_times
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.tables import Cells, read_cells
from grbstat.tables.headers import Meaning, Vocabulary, best_columns, joined, only_column
from grbstat.tables.numbers import BLANKS
from grbstat.units import FREQUENCY, factor

#: A limit on the size stands this many times above the noise, unless its row has an error.
LIMIT_SIGMA = 3.0
#: A uniform disc has the second moment of a Gaussian whose FWHM is this share of its diameter.
_FWHM_OF_DISC = math.sqrt(math.log(2.0) / 2.0)

_MAS_PER_DEGREE = 3.6e6

_COS, _OFFSET = "_ cosdec cosδ cosdelta", "_ offset"
# Offsets are taken before coordinates, where a file has both.
_QUANTITIES = {
    "east": (
        joined(_OFFSET, "_ d delta δ", "east ra α alpha rightascension x", _COS, _OFFSET),
        joined("ra rightascension", _COS),
    ),
    "north": (
        joined(_OFFSET, "_ d delta δ", "north dec δ delta declination y", _OFFSET),
        joined("dec declination"),
    ),
    "size": (joined("_ angular gaussian source", "size fwhm"),),
    "diameter": (joined("_ angular disc disk", "diameter"),),
}
_ERROR = "err error unc uncertainty sigma σ"
_understand = Vocabulary(
    {role: NAMES[role] for role in ("t", "t_unit", "date", "nu", "nu_unit", "limit")}
    | _QUANTITIES
    | {
        f"{role}_err": [joined(k, _ERROR) + joined(f"{_ERROR} e", k) for k in map(" ".join, ranks)]
        for role, ranks in _QUANTITIES.items()
    }
    | {"err": [joined(f"{_ERROR} ±")]},
    fillers="j2000|icrs|position",
).understand


def read_astrometry(
    source: Any, *, units: Mapping[str, str] | None = None, trigger: Any = None
) -> Astrometry:
    r"""Read an afterglow's positions and sizes.

    Parameters
    ----------
    source
        A file, DataFrame or astropy Table with a time, and any of: ``east`` and ``north`` offsets,
        ``ra`` and ``dec``, a Gaussian's ``size`` (FWHM), and a uniform disc's ``diameter``.
        Errors are in columns like ``east_err``, or in cells like ``2.7 ± 0.3``. A limit on the size
        is written ``<2.5``.
    units
        For columns whose header states none, as in ``{"t": "d", "east": "mas"}``.
    trigger
        The time of the burst, if the rows have dates.

    Returns
    -------
    Astrometry
        In s, Hz and mas, for ``fit(..., astrometry=)``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from grbstat import afterglow
    >>> rows = ["t [d],east [mas],north [mas]", "70,0,0", "200,2.5 +/- 0.3,0.1 +/- 0.4"]
    >>> _ = Path("vlbi.csv").write_text("\n".join(rows))
    >>> afterglow.read_astrometry("vlbi.csv").table["east"].tolist()
    [0.0, 2.5]
    """
    if isinstance(source, Astrometry):
        return source
    cells = read_cells(source, is_header=_is_header)
    if len(cells) > MOST_EPOCHS:
        raise InputError(f"{cells.name} is too long: astrometry takes {MOST_EPOCHS:,} rows.")
    given = {key: str(unit) for key, unit in (units or {}).items()}
    if not isinstance(source, str | PathLike) and "is_limit" in cells.frame:  # an Astrometry.table
        given = {"t": "s", "nu": "Hz", "east": "mas", "north": "mas", "size": "mas"} | given
    columns = _columns(cells, given)
    options = ReadOptions.checked({"trigger": trigger})
    table = pd.DataFrame({"t": read_times(columns, options, Notes())[0], "nu": USUAL_FREQUENCY})
    if "nu" in columns:
        nu = cells.numbers(columns.names["nu"]) * columns.unit("nu", (FREQUENCY,), "GHz")[1]
        table["nu"] = np.where(np.isnan(nu), USUAL_FREQUENCY, nu)
    table = table.assign(**_positions(columns), **_sizes(columns))
    is_blank = table[["east", "north", "size"]].isna().all(axis=1).to_numpy()  # a flux alone
    for faulty, problem in faults(table):
        if (rows := cells.frame.index[faulty & (~is_blank | is_blank.all())]).size:
            raise InputError(f"{cells.name}, row {rows[0]}: {problem}.")
    return Astrometry(table[~is_blank])


def _is_header(names: list[str]) -> bool:
    roles = {_understand(name)[0] for name in names}
    return bool(roles & {"t", "date"} and roles & set(_QUANTITIES))


def _columns(cells: Cells, given: dict[str, str]) -> Columns:
    meanings: dict[str, Meaning] = {}
    last = Meaning(None, 0, "")
    for label in cells.frame.columns:
        own = _understand(label)
        if own.role == "err":  # it belongs to the column before it
            own = Meaning(
                f"{last.role}_err" if last.role in _QUANTITIES else None, last.rank, own.unit
            )
        meanings[label] = last = own
    names = {
        role: best[0] if role == "date" else only_column(cells, role, best, "Rename one")
        for role, best in best_columns(meanings.items()).items()
    }
    if not _is_header(list(cells.frame.columns)):
        raise InputError(
            f"{cells.name} has no header that names a time and a position or size, as in "
            '"t [d], east [mas], east_err, north [mas], north_err, size [mas], size_err".'
        )
    if {"size", "diameter"} <= names.keys():
        raise InputError(f"{cells.name} has both a size and a diameter. Keep one.")
    units = {role: unit for role, label in names.items() if (unit := meanings[label].unit)}
    return Columns(cells, names, units, given)


def _unit(columns: Columns, role: str, default: str = "") -> str:
    return columns.units.get(role) or columns.given.get(role) or default


def _in_mas(columns: Columns, role: str, default: str = "") -> float:
    unit = _unit(columns, role, default)
    if (mas := factor(unit, "mas")) is None:
        problem = f"is in {unit!r}, and not mas, uas, arcsec or deg" if unit else "has no unit"
        raise InputError(
            f"{columns.cells.name}, column {columns.names[role]!r} {problem}. Write the unit in "
            f'the header, as in "{role} [mas]", or give units={{"{role}": "mas"}}.'
        )
    return mas


def _errors(columns: Columns, role: str, default: str, second: float | None = None) -> Floats:
    """Return a column of errors in mas. Those of a right ascension may be in seconds of time."""
    if (own := f"{role}_err") not in columns:
        return np.full(len(columns.cells), np.nan)
    errors = columns.cells.numbers(columns.names[own])
    is_time = second and factor(_unit(columns, own), "s") == 1
    return errors * (second if second and is_time else _in_mas(columns, own, default))


def _measured(columns: Columns, role: str) -> tuple[Floats, Floats, Any]:
    """Return a quantity and its error in mas, and which rows are limits."""
    if role not in columns:
        blank = np.full(len(columns.cells), np.nan)
        return blank, blank, np.zeros(len(blank), dtype=bool)
    is_floor = np.array([cell.startswith((">", "≥")) for cell in columns.text(role)])
    columns.refuse(is_floor, role, "a lower limit cannot be fitted; remove it")
    value, upper, lower, is_limit = stated_values(columns, role)
    scale, apart = _in_mas(columns, role), _errors(columns, role, _unit(columns, role))
    return scale * value, np.where(np.isnan(upper), apart, scale * (upper + lower) / 2), is_limit


def _positions(columns: Columns) -> dict[str, Floats]:
    is_sexagesimal = any(re.search(r"\d[h: ] ?\d\d?[m: ]", cell) for cell in columns.text("east"))
    if is_sexagesimal or ("east" in columns and factor(_unit(columns, "east"), "deg") == 1):
        return _from_coordinates(columns, "hourangle" if is_sexagesimal else "deg")
    found = {}
    for role in ("east", "north"):
        found[role], found[f"{role}_err"], is_limit = _measured(columns, role)
        if is_limit.any():
            columns.refuse(is_limit, role, "give a position with an error, and not a limit")
    is_reference = (found["east"] == 0) & (found["north"] == 0)
    for role in ("east_err", "north_err"):
        found[role] = np.where(is_reference & np.isnan(found[role]), 0.0, found[role])
    return found


def _from_coordinates(columns: Columns, unit: str) -> dict[str, Floats]:
    """Return the offsets from the first position. Errors in angles are on the sky."""
    ra, dec = _degrees(columns, "east", unit), _degrees(columns, "north", "deg")
    first = np.argmax(np.isfinite(ra))
    cos = math.cos(math.radians(dec[first]))
    return {
        "east": ((ra - ra[first] + 180.0) % 360.0 - 180.0) * cos * _MAS_PER_DEGREE,
        "east_err": _errors(columns, "east", "", 15e3 * cos),
        "north": (dec - dec[first]) * _MAS_PER_DEGREE,
        "north_err": _errors(columns, "north", ""),
    }


def _degrees(columns: Columns, role: str, unit: str) -> Floats:
    from astropy.coordinates import Angle

    degrees = np.full(len(columns.cells), np.nan)
    for row, cell in enumerate(columns.text(role)):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                if cell.lower() not in BLANKS:
                    degrees[row] = Angle(cell[:80].lower(), unit).degree
        except (ValueError, Warning):
            problem = "expected a coordinate like 13:09:48.06864 or -23d22m53.3909s"
            raise columns.cells.error(row, columns.names[role], problem) from None
    return degrees


def _sizes(columns: Columns) -> dict[str, Any]:
    role, scale = ("diameter", _FWHM_OF_DISC) if "diameter" in columns else ("size", 1.0)
    size, error, is_limit = _measured(columns, role)
    if "limit" in columns:
        is_limit |= read_flags(columns.cells, columns.names["limit"], YES_NO | LIMIT_WORDS)
    error = np.where(is_limit & ~(error > 0), size / LIMIT_SIGMA, error)
    return {"size": scale * size, "size_err": scale * error, "is_limit": is_limit}
