"""Seconds since the burst, from elapsed times, day numbers or dates."""

from __future__ import annotations

import calendar
import datetime
import re
from typing import Any

import numpy as np

from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.tables.numbers import is_number
from grbstat.units import DATE, DAY_NUMBER, TIME, parse_unit

DAY = 86400.0
LATEST = 100 * 365.25 * DAY
_MJD_ZERO = datetime.date(1858, 11, 17).toordinal()
_SHEET_ZERO = datetime.datetime(1899, 12, 30)
_ROUGH = 10 * DAY  # later than this, half a day is under 5% of the time

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
CLOCK = r"(\d\d?):([0-5]\d)(?::([0-6]\d(?:\.\d+)?))?"
_TAIL = re.compile(
    rf"(?:(?:t|,? |-|_){CLOCK} ?([ap]m)?)? ?(?:z|utc?|gmt|(?<=\d\d) ?([-+]\d\d):?(\d\d))?"
)
_ORDERS = (
    re.compile(r"(?P<y>\d{4})[-/. ](?P<m>\d\d?|[a-z]{3,9}\.?)[-/. ]?(?<!\d)(?P<d>\d\d?(?:\.\d*)?)"),
    re.compile(r"(?P<d>\d\d?(?:\.\d+)?)[-/. ]*(?P<m>[a-z]{3,9})[-/., ]+(?P<y>\d{4})"),
    re.compile(r"(?P<m>[a-z]{3,9})[-. ]+(?P<d>\d\d?(?:\.\d+)?)[-, ]+(?P<y>\d{4})"),
    re.compile(r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})"),
)
_EITHER = re.compile(r"(\d\d?)[-/](\d\d?)[-/](\d{4})")


def parse_date(text: str, day_first: bool | None = None) -> tuple[float, bool] | None:
    """Return the seconds from MJD 0 to a date in UTC, and whether it has a time of day."""
    text = " ".join(text[:80].lower().split())
    if match := _EITHER.match(text):
        if day_first is None:
            return None
        day, month, year = match.groups() if day_first else (match[2], match[1], match[3])
    elif match := next(filter(None, (order.match(text) for order in _ORDERS)), None):
        year, month, day = match["y"], match["m"], match["d"]
    else:
        return None
    tail = _TAIL.fullmatch(text, match.end())
    whole, _, share = day.partition(".")
    number = int(month) if month.isdecimal() else _MONTHS.get(month.rstrip("."), 0)
    if not tail or (share and tail[1]) or not (1 <= number <= 12 and int(year) > 1900):
        return None
    if not 1 <= int(whole) <= calendar.monthrange(int(year), number)[1]:
        return None
    days = datetime.date(int(year), number, int(whole)).toordinal() - _MJD_ZERO
    hour, minute, second, half, zone_hours, zone_minutes = tail.groups()
    if hour is None:
        return None if zone_hours else ((days + float(f"0.{share}")) * DAY, bool(share))
    if int(hour) > (12 if half else 24):
        return None
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    minutes = 60 * hours + int(minute)
    if zone_hours:
        minutes -= 60 * int(zone_hours) + int(zone_hours[0] + zone_minutes)
    return days * DAY + 60 * minutes + float(second or 0), True


def _from_day_number(number: Any) -> Any:
    """Return seconds from MJD 0, or NaN. MJDs and JDs of the space age cannot be confused."""
    mjd = np.where(number > 2_400_000.5, number - 2_400_000.5, number)
    return np.where((mjd > 39_000) & (mjd < 90_000), mjd, np.nan) * DAY


def _trigger(options: ReadOptions, columns: Columns, role: str) -> float:
    value = options.trigger
    if value is None:
        raise InputError(
            f"{columns.cells.name}, column {columns.names[role]!r} holds dates, so the burst's "
            'time is needed: give it in UTC or as an MJD, as in trigger="2021-12-11T13:09:59".'
        )
    text = str(value.utc.isot if hasattr(value, "utc") else value)
    if is_number(text) and "," not in text:
        start = float(_from_day_number(float(text.replace("−", "-"))))
    else:
        start, has_clock = parse_date(text, options.day_first) or (np.nan, False)
        start = start if has_clock else np.nan
    if np.isnan(start):
        raise InputError(
            f'trigger must be an MJD or a date with its time, like "2021-12-11T13:09:59", '
            f"not {value!r}."
        )
    return start


def is_day_number(cell: str) -> bool:
    """Tell whether a cell could be an MJD or a Julian date."""
    return re.fullmatch(r"[4-8]\d{4}(\.\d*)?|24[4-8]\d{4}(\.\d*)?", cell) is not None


def read_times(columns: Columns, options: ReadOptions, notes: Notes) -> tuple[Floats, str]:
    """Return each row's seconds since the burst, and the role of the column that gave them."""
    first = next(filter(None, columns.text("t")), "")
    has_clock = re.fullmatch(CLOCK, first) is not None
    is_elapsed = columns.has_unit("t") and not has_clock
    by_date = "date" in columns and not is_elapsed and (options.trigger or not is_number(first))
    role = "date" if by_date or "t" not in columns else "t"
    text = columns.text(role)
    if role == "date" and is_number(next(filter(None, text), "")):
        text = _spreadsheet_dates(columns, options) or text
    if role == "date" and has_clock:
        text = [f"{date} {clock}" for date, clock in zip(text, columns.text("t"), strict=True)]
    stated = parse_unit(columns.units.get(role, ""))
    if is_date(next(filter(None, text), "")) or (stated and stated.kind == DATE):
        t = _from_dates(columns, role, text, options, notes)
    else:
        t = columns.cells.numbers(columns.names[role])
        columns.refuse(~np.isfinite(t), role, "every row needs a time")
        is_day, size = np.ones(len(t), dtype=bool), np.ones(len(t))
        if role == "t":
            kind, size = columns.unit("t", (TIME, DAY_NUMBER), "d")
            is_day = kind == DAY_NUMBER
        t = t * size
        if is_day.any():
            t = np.where(is_day, _from_day_number(t) - _trigger(options, columns, role), t)
            columns.refuse(np.isnan(t), role, "expected a date, an MJD or a Julian date")
    problem = (
        'that is over 100 years after the burst; for MJDs give units={"t": "mjd"} and trigger='
    )
    columns.refuse(t > LATEST, role, problem)
    frames = np.array(
        [cell.lower().startswith(("rest", "source")) for cell in columns.text("frame")]
    )
    if frames.any():
        columns.refuse(frames, "frame", "times must be the observer's, so multiply them by 1 + z")
    return t, role


def _spreadsheet_dates(columns: Columns, options: ReadOptions) -> list[str] | None:
    """Return a spreadsheet's day numbers as dates, if they begin within a year of the burst.

    As MJDs, the same numbers would be 41 years before it.
    """
    if re.search("jd", columns.names["date"] + columns.given.get("date", ""), re.I):
        return None
    serials = columns.cells.numbers(columns.names["date"])
    since = (serials + _SHEET_ZERO.toordinal() - _MJD_ZERO) * DAY - _trigger(
        options, columns, "date"
    )
    if not (abs(since.min()) < 365 * DAY and since.max() < LATEST):
        return None
    form = "%Y-%m-%dT%H:%M:%S.%f" if (serials % 1).any() else "%Y-%m-%d"
    return [f"{_SHEET_ZERO + datetime.timedelta(days=serial):{form}}" for serial in serials]


def is_date(cell: str) -> bool:
    """Tell whether a cell is a date, with the day or the month first."""
    return parse_date(cell, True) is not None or parse_date(cell, False) is not None


def _from_dates(
    columns: Columns, role: str, text: list[str], options: ReadOptions, notes: Notes
) -> Floats:
    day_first = options.day_first
    either = [_EITHER.match(cell) for cell in text]
    if day_first is None and any(either):
        shown = {int(m[1]) > 12 for m in either if m and max(int(m[1]), int(m[2])) > 12}
        if len(shown) != 1:
            problem = "say whether the day comes first, with day_first=True or day_first=False"
            columns.refuse(np.array([m is not None for m in either]), role, problem)
        day_first = shown.pop()
    dates = {cell: parse_date(cell, day_first) or (np.nan, False) for cell in set(text)}
    moment, has_clock = np.array([dates[cell] for cell in text], dtype=float).T
    columns.refuse(
        np.isnan(moment), role, "expected a date like 2021-12-11T14:21:59 or 1999 Dec 9.8"
    )
    is_rough = has_clock == 0
    t = moment + is_rough * DAY / 2 - _trigger(options, columns, role)
    problem = "within 10 days of the burst, a date needs its time of day"
    columns.refuse(is_rough & (t > -DAY) & (t < _ROUGH), role, problem)
    notes.count(is_rough, "without a time of day placed at 12:00 UT")
    return t
