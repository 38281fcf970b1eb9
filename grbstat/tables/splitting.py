"""Lines of text as rows of cells, at each separator that people use."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence

from grbstat.errors import InputError
from grbstat.tables.layout import Row

Line = tuple[int, str]

SPACE, WIDE, DATED = " ", "  ", " T"  # the last keeps a date with its time of day
SPACES = (SPACE, WIDE, DATED)
SEPARATORS = ("\t", ";", "|", "&", ",", *SPACES)  # the first wins a tie

# A spreadsheet's #N/A or #VALUE! is a cell. QDP files have commands, and NO between blocks.
COMMENT = re.compile(
    r"""\s*"?(?:\#(?!N/A|[A-Z/0]+[!?])|[%!]|//|READ\W+[ST]ERR\b|NO\W+NO\W+NO(?:\W+NO)*\W*$)""",
    re.I,
)
RULE = re.compile(r"""[-=_+|:;,"\s]*|\s*```\w*\s*""")
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\[[^\[\]]{0,60}\](?!\S)|\([^()]{0,60}\)(?!\S)|\S+)')
_UNIT_IN_NAME = re.compile(r"[^\s\[(]*(?:\[[^\[\]]{0,60}\]|\([^()]{0,60}\))(?!\S)|\S+")
_PLUS_MINUS = re.compile(r" ?(±|\+/-|\+or-|\+-) ?")
_DATED = re.compile(r"(\d{4}-\d\d-\d\d) (?=\d\d?:\d\d)")
_BOUND = re.compile(r"([<>≤≥]) +")
_TIMES = re.compile(r"(?<=[\d)]) ?([x×]) ?(?=10[-+−^⁻⁰¹²³⁴-⁹])")
_IN_BRACKETS = re.compile(r"(?<=\d) (?=\(\d*\.\d+\))")
_THIN = re.compile(r"(?<=\d)[\u2009\u202f](?=\d{3})")


def split(name: str, lines: Sequence[Line], separator: str, *, strict: bool) -> list[Row]:
    """Return the cells of `lines`. Unless `strict`, those that cannot be split are left out."""
    if separator in SPACES:  # a spreadsheet pads every line to its widest
        lines = [(number, line.rstrip(",; \t")) for number, line in lines]
    if separator == DATED:
        lines = [(number, _DATED.sub(r"\1T", line)) for number, line in lines]
    if separator in (SPACE, DATED):
        return [(number, words) for number, line in lines if (words := _words(line))]
    if separator == WIDE:
        return [(number, re.split(r"\s{2,}|\t", line.strip())) for number, line in lines]
    if separator == "|":
        lines = [(number, line.strip().removeprefix("|")) for number, line in lines]
    reader = csv.reader(
        (line + "\n" for _, line in lines), delimiter=separator, skipinitialspace=True
    )
    rows, done = [], 0
    try:
        for cells in reader:
            number = lines[done][0]
            if strict and reader.line_num > done + 1:
                _check_quotes(name, number, cells, separator)
            rows.append((number, [cell.strip() for cell in cells] or [""]))
            done = reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(f"{name}, row {lines[done][0]} cannot be split: {error}.") from None
    return rows


def _check_quotes(name: str, number: int, cells: list[str], separator: str) -> None:
    """Refuse a cell of several lines that has swallowed rows of the table."""
    for column, cell in enumerate(cells, 1):
        if cell.endswith("\n") or any(
            line.count(separator) >= max(len(cells) - 1, 1) for line in cell.split("\n")[1:]
        ):
            raise InputError(f"{name}, row {number}, column {column}: a quote is never closed.")


def _words(line: str) -> list[str]:
    """Split at spaces, keeping whole ``t [s]``, ``"a b"``, ``5 ± 1``, ``2 × 10³`` and ``< 5``."""
    if re.search(r'["\[(#±<>≤≥×\u2009\u202f]|\+[-/o]|x ?10', line) is None:
        return line.split()
    line = " ".join(_THIN.sub("", line).split()).partition(" #")[0]
    line = _IN_BRACKETS.sub("", _TIMES.sub(r"\1", line))
    line = _BOUND.sub(r"\1", _PLUS_MINUS.sub(r"\1", line))
    if '"' in line:
        found = [quoted or bare for quoted, bare in _WORD.findall(line)]
    else:
        found = _UNIT_IN_NAME.findall(line)
    words: list[str] = []
    for word in found:
        if words and word[:1] in ("[", "(") and words[-1][-1:].isalnum() and words[-1][0].isalpha():
            words[-1] += f" {word}"
        else:
            words.append(word)
    return words
