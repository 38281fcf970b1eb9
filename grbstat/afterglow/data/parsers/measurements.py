"""Values, errors and limits as a file states them, before any unit is applied."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.flags import LIMIT_WORDS, YES_NO, lowered, read_flags
from grbstat.arrays import Floats, Mask
from grbstat.tables.numbers import BLANKS, UnreadableNumber, is_number, parse_numbers
from grbstat.tables.typeset import plain_number
from grbstat.units import parse_unit

_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_BOUND = re.compile(r"(<=?|≤)|(>=?|≥)")
_WITH_ERROR = re.compile(
    rf"([-+]?{_NUMBER}) ?(?:± ?({_NUMBER})"
    rf"|\(?\+({_NUMBER}) ?[_/,]? ?-({_NUMBER})\)?|\(?-({_NUMBER}) ?[/,]? ?\+({_NUMBER})\)?)"
)
_CODE = re.compile(r"-?\d(\.0)?")
_USUAL_SENTINELS = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999)


@dataclass(frozen=True)
class Measurements:
    """By row: the value, its error (NaN if none), and what kind of row it is."""

    value: Floats
    error: Floats
    has_inline_error: Mask  # the error shares the value's cell, and so its unit
    is_limit: Mask
    is_noise_only: Mask  # a non-detection for which only the error is given
    is_asymmetric: Mask
    is_zero: Mask  # a detection whose error is printed as 0; here it is 1
    error_role: str


def stated_values(columns: Columns, role: str) -> tuple[Floats, Floats, Floats, Mask]:
    """Return the values, upper and lower errors and limit marks in cells like ``<5`` or ``5±1``."""
    text = columns.text(role)
    upper, lower = np.full((2, len(text)), np.nan)
    is_limit, is_floor = np.zeros((2, len(text)), dtype=bool)
    try:
        return parse_numbers(text), upper, lower, is_limit
    except UnreadableNumber:
        pass
    for row, cell in enumerate(text):
        if cell[-1:].isdigit() and cell.replace(".", "").isdigit():
            continue
        cell = plain_number(cell[:200])[0].replace("−", "-")
        if bound := _BOUND.match(cell):
            is_limit[row], is_floor[row] = True, bound[2] is not None
            cell = cell[bound.end() :].strip() or "?"
        if match := _WITH_ERROR.fullmatch(cell):
            errors = [float(group) for group in match.groups()[1:] if group]
            cell, upper[row], lower[row] = match[1], errors[0], errors[-1]
        text[row] = cell
    # Observers write a non-detection both as "> 22 mag" and as "< 22 mag".
    if role == "flux":
        columns.refuse(is_floor, role, "a lower limit on the flux cannot be fitted; remove the row")
    return columns.cells.numbers(columns.names[role], text), upper, lower, is_limit


def _marks(values: Floats, sentinel: float | str | None) -> Mask:
    return np.isnan(values) if sentinel == "blank" else values == sentinel


def _depths(columns: Columns, role: str) -> str | None:
    """Return the column that gives each row's limit itself, and no yes or no, if one does."""
    if "limit" in columns:
        words = lowered(columns.cells, columns.names["limit"])[1]
        numbers = [word for word in words if word not in YES_NO]
        # Small whole numbers are codes, as GRBSN's -1 is for a lower limit.
        if all(map(is_number, numbers)) and not all(map(_CODE.fullmatch, numbers)):
            return "limit"
    return f"{role}_depth" if f"{role}_depth" in columns else None


def _flagged_limits(columns: Columns, role: str, value: Floats, error: Floats) -> Mask:
    """Return the rows that a column marks as limits. A column of limits fills in `value`."""
    cells, names = columns.cells, columns.names
    words = LIMIT_WORDS | (dict.fromkeys((">", "≥", ">="), True) if role == "mag" else {})
    is_limit = np.zeros(len(cells), dtype=bool)
    depths = _depths(columns, role)
    other = "mag" if role == "flux" else "flux"
    if depths and (other not in names[depths].lower() or names.get("mag") == names.get("flux")):
        depth = cells.numbers(names[depths])
        if role == "mag":
            value[abs(value) >= 90] = np.nan  # surveys write 99 for a non-detection
        is_limit = (np.isnan(value) | ((value == depth) & ~(error > 0))) & ~np.isnan(depth)
        if role == "mag":
            error[is_limit] = np.nan
        value[is_limit] = depth[is_limit] * _in_same_unit(columns, depths, role)
    if "limit" in columns and depths != "limit":
        advice = 'expected 1 for an upper limit or 0; columns={"limit": ""} ignores the column'
        is_limit = is_limit | read_flags(cells, names["limit"], words | YES_NO, advice)
    if "detected" in columns:
        meanings = words | {word: not yes for word, yes in YES_NO.items() if word not in BLANKS}
        is_limit = is_limit | read_flags(cells, names["detected"], meanings)
    elif "flag" in columns and "limit" not in columns:
        advice = (
            'say what the column means, with columns={{"limit": "{0}"}}, {{"detected": "{0}"}} or '
            '{{"discard": "{0}"}}, or ignore it with columns={{"flag": ""}}'
        )
        meanings = words | dict.fromkeys(("0", "no", "false", "ok", "good"), False)
        is_limit = read_flags(cells, names["flag"], meanings, advice.format(names["flag"]))
    return is_limit


def read_measurements(columns: Columns, role: str, options: ReadOptions) -> Measurements:
    """Return what the columns of ``"flux"`` or ``"mag"``, the `role`, say."""
    value, upper, lower, is_limit = stated_values(columns, role)
    inline = ~np.isnan(upper)
    error_role = next((name for name in (f"{role}_err", "err") if name in columns), role)
    second = next((name for name in (f"{role}_err2", "err2") if name in columns), None)
    if error_role != role:
        stated = _errors(columns, error_role)
        upper = np.where(inline, upper, stated)
        lower = np.where(inline, lower, abs(_errors(columns, second)) if second else stated)
        lower = np.where(np.isnan(lower), upper, lower)
    is_limit |= _flagged_limits(columns, role, value, upper)
    is_marked = (_marks(upper, options.error_sentinel) | np.isposinf(upper)) & ~np.isnan(value)
    error = np.where(is_marked, np.nan, (upper + lower) / 2)
    is_limit |= is_marked

    is_noise_only = _marks(value, options.flux_sentinel) | (is_limit & np.isnan(value))
    is_noise_only &= (error > 0) & (role == "flux")
    value[_marks(value, options.flux_sentinel)] = np.nan
    if options.flux_sentinel is None and role == "flux":
        problem = (
            "if that marks a non-detection whose error is the noise, say so with flux_sentinel={}; "
            'if it is a measured flux, give flux_sentinel="none"'
        )
        for sentinel in _USUAL_SENTINELS:
            columns.refuse(value == sentinel, role, problem.format(sentinel))
    problem = 'the row has only an error; if that is a non-detection, give flux_sentinel="blank"'
    columns.refuse(np.isnan(value) & (error > 0) & ~is_noise_only, role, problem)
    columns.refuse(np.isinf(value), role, "expected a finite number")
    is_detected = ~is_limit & ~np.isnan(value)
    faulty = is_detected & ((upper < 0) | np.isinf(error))
    if faulty.any():
        mark = upper[faulty.argmax()]
        problem = (
            f"an error must be above 0; if this marks an upper limit, give error_sentinel={mark:g}"
        )
        columns.refuse(faulty, error_role, problem)
    is_zero = is_detected & (error == 0)
    error[~(error > 0) | np.isinf(error)] = np.nan
    error[is_zero] = 1.0
    is_asymmetric = ~is_limit & (abs(upper - lower) > 1e-6 * error)
    return Measurements(
        value, error, inline, is_limit, is_noise_only, is_asymmetric, is_zero, error_role
    )


def _in_same_unit(columns: Columns, depths: str, role: str) -> float:
    """Return the factor that puts a column of limits in the unit of the values."""
    own, theirs = (parse_unit(columns.units.get(key, "")) for key in (depths, role))
    if own is None or theirs is None or role == "mag":
        return 1.0
    problem = "its unit measures something other than the flux's does"
    columns.refuse(np.full(len(columns.cells), own.kind != theirs.kind), depths, problem)
    return own.size / theirs.size


def _errors(columns: Columns, role: str) -> Floats:
    text = [cell.lstrip("± ") for cell in columns.text(role)]
    return columns.cells.numbers(columns.names[role], text)
