"""Each row's time, and the start and end of its exposure."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.times import CLOCK, DAY, read_times
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.tables.numbers import BLANKS, WHICH_MARK
from grbstat.units import TIME, Unit, parse_unit

_FRAMES = re.compile(r"(\d{1,4}) ?[x×*] ?(\d+(?:\.\d*)?)")  # 5x300
_ROUNDING = 0.01  # of the time: how far outside its exposure a printed time may fall


def time_role(columns: Columns) -> str:
    """Return the role that places the rows in time."""
    if "t" in columns:
        return "t"
    if "t_start" not in columns or not ("t_stop" in columns or "exposure" in columns):
        return "date"
    is_clear = columns.has_unit("t_start") or _is_clock(columns, "t_start")
    return "t_start" if is_clear or "date" not in columns else "date"


def read_exposures(
    columns: Columns, options: ReadOptions, notes: Notes
) -> tuple[dict[str, Floats], str]:
    """Return ``t``, ``t_start`` and ``t_stop`` [s], and the role of the column that gave ``t``."""
    role = time_role(columns)
    if role == "t_start":
        start, stop = _ends(columns, options, notes)
        columns.refuse(np.isnan(start), role, "every row needs a time")
        if "t_stop" in columns:
            columns.refuse(~(stop >= start), "t_stop", "an exposure must end after it starts")
        stop = np.where(np.isnan(stop), start, stop)
        t = (start + stop) / 2
    else:
        t, role = read_times(columns, options, notes)
        start, stop = _around(t, columns, options, notes)
    notes.count((stop > start) & (t > 0), "read with the start and end of the exposure")
    return {"t": t, "t_start": np.clip(start, 0, t), "t_stop": np.maximum(stop, t)}, role


def _around(
    t: Floats, columns: Columns, options: ReadOptions, notes: Notes
) -> tuple[Floats, Floats]:
    """Return the exposures about known times. One that makes no sense does not lose its row."""
    try:
        if "t_start" in columns and ("t_stop" in columns or "exposure" in columns):
            start, stop = _ends(columns, options, Notes())
        elif "t_err" in columns:
            before = abs(_lengths(columns, "t_err2" if "t_err2" in columns else "t_err"))
            start, stop = np.maximum(t - before, 0), t + abs(_lengths(columns, "t_err"))
        elif "exposure" in columns:
            half = _lengths(columns, "exposure") / 2
            start, stop = t - half, t + half
        else:
            return t, t
    except InputError as error:
        if WHICH_MARK in str(error):
            raise
        notes.add(f"its exposures were passed over: {str(error).rstrip('.')}")
        return t, t
    is_given = ~np.isnan(start + stop) & (t > 0)
    is_sound = (start >= 0) & (start <= t * (1 + _ROUNDING)) & (stop >= t * (1 - _ROUNDING))
    is_sound &= (start < stop) & (stop < np.inf)
    notes.count(
        is_given & ~is_sound & (start != stop),
        "taken at their time alone, as the exposure misses it or starts before the burst",
    )
    return np.where(is_sound, start, t), np.where(is_sound, stop, t)


def _ends(columns: Columns, options: ReadOptions, notes: Notes) -> tuple[Floats, Floats]:
    start = _moments(columns, "t_start", options, notes)
    if "t_stop" not in columns:
        return start, start + _lengths(columns, "exposure")
    stop = _moments(columns, "t_stop", options, Notes())
    if _is_clock(columns, "t_stop") and "date" in columns:
        stop = np.where(stop < start, stop + DAY, stop)  # past midnight
    return start, stop


def _is_clock(columns: Columns, role: str) -> bool:
    return re.fullmatch(CLOCK, next(filter(None, columns.text(role)), "")) is not None


def _moments(columns: Columns, role: str, options: ReadOptions, notes: Notes) -> Floats:
    """Read a start or an end as a time is read; NaN where it is blank."""
    label = columns.names[role]
    if re.search(r"(?<![a-z])m?jd", label, re.I):
        columns = replace(columns, units={role: "mjd"} | columns.units)
    lender = next((r for r in (role, "t_start", "t_stop") if columns.has_unit(r)), "t")
    is_given = np.array([cell.lower() not in BLANKS for cell in columns.text(role)])
    alone = columns.take(is_given).recast("t", label, lender)
    if not _is_clock(columns, role):
        alone = replace(alone, names={r: name for r, name in alone.names.items() if r != "date"})
    moments = np.full(len(is_given), np.nan)
    if is_given.any():
        moments[is_given] = read_times(alone, options, notes)[0]
    return moments


def _lengths(columns: Columns, role: str) -> Floats:
    """Return a column of durations in seconds.

    A time's error is in the time's unit. An exposure is so only if that is seconds, since
    observers give one in seconds beside times in days.
    """
    label, text = columns.names[role], columns.text(role)
    if role == "exposure":
        frames = [_FRAMES.fullmatch(cell) for cell in text]
        text = [str(int(f[1]) * float(f[2])) if f else c for f, c in zip(frames, text, strict=True)]
    lengths = columns.cells.numbers(label, text)
    if role == "exposure":
        columns.refuse(lengths < 0, role, "expected a length of time")
    if not columns.has_unit(role):
        if role != "exposure":
            columns = columns.recast(role, label, "t_err" if columns.has_unit("t_err") else "t")
        elif label.lower() == "exptime" or _is_in_seconds(columns):
            return lengths
    is_given = ~np.isnan(lengths)
    if is_given.any():
        lengths[is_given] *= columns.take(is_given).unit(role, (TIME,), "s")[1]
    return lengths


def _is_in_seconds(columns: Columns) -> bool:
    stated = columns.given | columns.units
    return parse_unit(stated.get("t_start") or stated.get("t", "")) == Unit(TIME)
