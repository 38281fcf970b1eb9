"""Files put end to end: where a second header starts a table of its own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import pandas as pd

from grbstat.tables.cells import Cells, split_unit
from grbstat.tables.layout import HeaderTest, is_data, is_unit_row
from grbstat.tables.numbers import BLANKS, is_number, starts_number
from grbstat.tables.splitting import COMMENT, RULE, SEPARATORS, Line, split

# A number that fills a cell. A header may hold one inside a name, as in "flux at 3 GHz".
_NUMBER = r"[-+−<>$\"]{0,3}\.?\d[\d.eE+:-]*"
_HAS_VALUE = re.compile(
    rf"^\s*{_NUMBER}|[\t,;|&] *{_NUMBER}\S* *(?:[\t,;|&]|$)|\s{_NUMBER}(?:\s+{_NUMBER}\s|\s*$)"
)
_BRACKETS = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_PROSE = re.compile(
    r"\b(the|and|from|of|is|are|was|were|by|for|with|to|after|below|above|not|these|here)\b|: ",
    re.I,
)


def cut(lines: Sequence[Line], is_header: HeaderTest) -> list[Sequence[Line]]:
    """Return the lines of each table. Titles and comments go with the header below them."""
    starts: list[int] = [0]
    header: list[str] = []
    above: list[Line] = []  # the lines since the last row of data
    rows = after_data = 0
    for index, line in enumerate(lines):
        if COMMENT.match(line[1]) or not _has_value(line[1]):
            if not RULE.fullmatch(line[1]):
                above.append(line)
            continue
        names = _header(above[-5:], line, header, is_header) if above else None
        if names is not None:
            # The same header alone, as atop each printed page, keeps the units that it had.
            is_new = names != header or not all(COMMENT.match(text) for _, text in above[:-1])
            if is_new and (header or (rows > 1 and COMMENT.match(above[-1][1]))):
                starts.append(after_data)
            header = names
        above, rows, after_data = [], rows + 1, index + 1
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def _has_value(line: str) -> bool:
    return bool(_HAS_VALUE.match(line) or _HAS_VALUE.search(_BRACKETS.sub("", line)))


def _header(
    above: list[Line], row: Line, last: list[str], is_header: HeaderTest
) -> list[str] | None:
    """Return the names in one of the lines `above` a row of data, if they head that row."""
    known = {split_unit(name)[0].lower() for name in last}
    for separator in SEPARATORS:
        cells = _cells(row, separator)
        if len(cells) < 2 or not any(map(starts_number, cells)):
            continue
        for number, text in above:
            names = _cells((number, text.lstrip("#%!/ ")), separator)
            fits = len(names) == len(cells) or (separator == "\t" and len(names) > len(cells))
            words = [name for name in names if name.lower() not in BLANKS]
            if not fits or len(words) < 2 or is_data(names) or any(map(is_number, names)):
                continue
            if 2 * sum(split_unit(name)[0].lower() in known for name in words) > len(words):
                return names
            is_comment = COMMENT.match(text)
            if (is_comment and _PROSE.search(text)) or 2 * len(words) <= len(names):
                continue
            # New units in a comment must not pass unseen, whatever the names beside them.
            has_unit = any(is_unit_row([split_unit(name)[1]]) for name in names)
            if (last and is_comment and has_unit) or is_header(names):
                return names
    return None


def _cells(line: Line, separator: str) -> list[str]:
    return next((cells for _, cells in split("", [line], separator, strict=False)), [])


def merged(parts: Iterable[Cells]) -> list[Cells]:
    """Join neighbouring parts that have the same columns, with the same units."""
    result = []
    for _, group in groupby(parts, key=lambda part: (part.has_header, *part.frame.columns)):
        same = list(group)
        joined = replace(
            same[0],
            frame=pd.concat([part.frame for part in same]),
            comments={row: text for part in same for row, text in part.comments.items()},
            footnoted={place: cell for part in same for place, cell in part.footnoted.items()},
        )
        result.append(joined)
    return result
