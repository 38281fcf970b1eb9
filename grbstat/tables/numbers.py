"""Numbers as people write them: blanks, decimal commas and grouped thousands."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from grbstat.arrays import Floats
from grbstat.tables.typeset import MARKUP, plain_number

BLANKS = frozenset(
    {"", "-", "--", "---", "–", "—", "...", "…", "na", "n/a", "#n/a", "nan", "none", "null"}
    | {"<na>", "nat", r"\nodata", r"\ldots", "cdots"}
)

WHICH_MARK = (
    "its mark could be a decimal one or stand between thousands; "
    'say which mark is the decimal one, with decimal="." or decimal=","'
)

_STARTS_NUMBER = re.compile(r"[<>≤≥~$ ]{0,4}[-+−]?[.,]?\d")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|[-+]?inf(inity)?", re.I | re.A)
_FORTRAN = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+$)")
_SIGN = r"^[<>≤≥~]? ?[-+−]?"
_SPACED = re.compile(_SIGN + r"[1-9]\d{0,2}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?$", re.M)


class UnreadableNumber(ValueError):
    """The cell at `position` of a column is not a number, or could be either of two."""

    def __init__(self, position: int, column: int = 0) -> None:
        super().__init__(position, column)
        self.position, self.column = position, column


def starts_number(cell: str) -> bool:
    """Tell whether a cell starts as a number or a date does."""
    if not cell or cell[0].isalpha():  # most text, which would be slow to rid of its markup
        return False
    return bool(_STARTS_NUMBER.match(cell) or _STARTS_NUMBER.match(plain_number(cell)[0]))


def is_number(cell: str) -> bool:
    """Tell whether a cell is one number, with either decimal mark."""
    return _NUMBER.fullmatch(plain_number(cell)[0].replace(",", ".")) is not None


def parse_numbers(cells: Sequence[str]) -> Floats:
    """Return cells as numbers, with NaN for blanks, or raise `UnreadableNumber`."""
    # Python reads 1_000 as a number, which no table means.
    if "_" not in "".join(cells):
        try:
            return np.array([float(cell or "nan") for cell in cells], dtype=float)
        except ValueError:
            pass
    values = np.full(len(cells), np.nan)
    for position, cell in enumerate(cells):
        plain = _FORTRAN.sub("e", plain_number(cell)[0])
        if plain.lower() not in BLANKS:
            if not _NUMBER.fullmatch(plain):
                raise UnreadableNumber(position)
            values[position] = float(plain)
    return values


def with_plain_numbers(
    columns: list[list[str]],
) -> tuple[list[list[str]], dict[tuple[int, int], str]]:
    """Rewrite typeset numbers. Also return those that lost a footnote mark, by row and column."""
    result = []
    marked: dict[tuple[int, int], str] = {}
    for index, column in enumerate(columns):
        if MARKUP.search("\n".join(column)):
            plain = [plain_number(cell) for cell in column]
            marked |= {(row, index): column[row] for row, (_, mark) in enumerate(plain) if mark}
            column = [cell for cell, _ in plain]
        result.append(column)
    return result, marked


class _Convention:
    """Numbers with one decimal `mark`, and the `other` mark between thousands."""

    def __init__(self, mark: str, other: str) -> None:
        self.mark, self.other = mark, other
        point, group = re.escape(mark), re.escape(other)
        head = _SIGN + r"[1-9]\d{0,2}"
        self.grouped = re.compile(rf"{head}(?:{group}\d{{3}})+(?:{point}\d*)?$", re.M)
        self.surely_grouped = re.compile(
            rf"{head}{group}\d{{3}}(?:(?:{group}\d{{3}})+(?:{point}\d*)?|{point}\d+)$", re.M
        )
        # 1,234 proves nothing, but 0,234 and 1,23 and 1234,567 do.
        self.surely_decimal = re.compile(
            rf"(?!{head}{point}\d{{3}}$){_SIGN}\d*{point}\d+(?:[eE][-+]?\d+)?(?: |±|$)", re.M
        )


_POINT, _COMMA = _Convention(".", ","), _Convention(",", ".")
_COMMAS = re.compile(r"(?<![^\d\s<>±+-]),(?=\d)")


def with_decimal_points(columns: list[list[str]], decimal: str | None) -> list[list[str]]:
    """Rewrite every number with a decimal point and no mark between thousands.

    A cell like ``1,234`` is read as its column shows, or else as the table shows. Where neither
    does, and `decimal` is not given, it stays as it is and is no number. A ``1.234`` among
    decimal commas would pass for one, so it raises `UnreadableNumber`.
    """
    texts = ["\n".join(column) for column in columns]
    for index, text in enumerate(texts):
        if any(mark in text for mark in " '’\u00a0\u202f") and _SPACED.search(text):
            columns[index] = [
                re.sub(r"[\s'’]", "", cell) if _SPACED.match(cell) else cell
                for cell in columns[index]
            ]
            texts[index] = "\n".join(columns[index])
    whole = "\n".join(texts)
    if decimal is None and "," not in whole:
        return columns
    usual = {".": _POINT, ",": _COMMA}[decimal] if decimal else _shown(whole)
    grouping = {c for c in (_POINT, _COMMA) if decimal or c.surely_grouped.search(whole)}
    result = []
    for index, (column, text) in enumerate(zip(columns, texts, strict=True)):
        convention = (None if decimal else _shown(text)) or usual or _POINT
        # Among decimal points, 1,234 is as likely a slip as a thousand, unless others are grouped.
        if convention.other in text and convention.grouped.search(text):
            grouped, other = convention.grouped.fullmatch, convention.other
            if convention in grouping:
                column = [cell.replace(other, "") if grouped(cell) else cell for cell in column]
            elif convention is _COMMA:
                for position, cell in enumerate(column):
                    if grouped(cell):
                        raise UnreadableNumber(position, index)
        if convention is _COMMA and "," in text:
            column = [_COMMAS.sub(".", cell) if starts_number(cell) else cell for cell in column]
        result.append(column)
    return result


def _shown(text: str) -> _Convention | None:
    """Return the convention that `text` proves, unless it proves both or neither."""
    proven = [
        convention
        for convention in (_POINT, _COMMA)
        if (convention.mark in text and convention.surely_decimal.search(text))
        or (convention.other in text and convention.surely_grouped.search(text))
    ]
    return proven[0] if len(proven) == 1 else None
