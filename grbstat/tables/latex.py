"""The rows of AASTeX's deluxetable and of LaTeX's tabular, as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grbstat.tables.layout import Row
from grbstat.tables.numbers import starts_number
from grbstat.tables.typeset import plain_text

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*\}"
_TABLE = re.compile(
    r"\\startdata(?P<data>.*?)(?:\\enddata|\Z)"
    r"|\\begin\{(?P<kind>tabular[x*]?|longtable)\}(?P<rows>.*?)(?:\\end\{(?P=kind)\}|\Z)",
    re.S,
)
_HEAD = re.compile(rf"\\tablehead\s*({_GROUP})")
_ROW_END = re.compile(r"\\\\\*?(?:\[[^\]\n]*\])?|\\(?:tabularnewline|cr|nl)\b")
_NOT_CELLS = re.compile(
    r"\\(?:hline|tableline|(?:top|mid|bottom)rule|end(?:first)?head|end(?:last)?foot|tablebreak)\b"
    rf"|\\(?:cline|cmidrule(?:\(\w*\))?|noalign|cutinhead|sidehead|caption|end)\s*{_GROUP}"
)
_SPAN = re.compile(r"\\multicolumn\s*\{(\d{1,3})\}\s*" + _GROUP)
_FOOTNOTE = re.compile(r"\^[a-z*†‡](,[a-z])*(?= |$)")


def is_latex(text: str) -> bool:
    """Tell whether text holds a LaTeX table, or rows pasted from one."""
    return "&" in text and bool(re.search(r"\\startdata|&.*\\\\[ \t]*(\\hline|%.*)?$", text, re.M))


def latex_tables(text: str) -> list[list[Row]]:
    """Return each table's rows. A deluxetable's lines of headings become one row."""
    text = re.sub(r"(?<!\\)%.*", "", text)
    tables, done = [], 0
    for table in _TABLE.finditer(text):
        if table["kind"]:
            arguments = re.match(rf"(?:\[\w*\]|{_GROUP})*", table["rows"])
            start = table.start("rows") + (arguments.end() if arguments else 0)
            tables.append(list(_rows(text, start, table.end("rows"))))
        else:
            rows = list(_rows(text, *table.span("data")))
            if head := _HEAD.search(text, done, table.start()):
                rows = _header(list(_rows(text, head.start(1) + 1, head.end(1) - 1))) + rows
            tables.append(rows)
        done = table.end()
    return tables or [list(_rows(text, 0, len(text)))]


def _rows(text: str, start: int, end: int) -> Iterator[Row]:
    number = text.count("\n", 0, start) + 1
    for source in _ROW_END.split(text[start:end]):
        row = _NOT_CELLS.sub(lambda found: "\n" * found[0].count("\n"), source)
        first = number + row[: len(row) - len(row.lstrip())].count("\n")
        number += source.count("\n")
        cells: list[str] = []
        for cell in re.split(r"(?<!\\)&", row):
            span = _SPAN.search(cell)
            content = plain_text(_SPAN.sub("", cell))
            if not starts_number(content):
                content = _FOOTNOTE.sub("", content)
            extra = int(span[1]) - 1 if span else 0
            # A heading belongs to every column under it, and a value to the first.
            is_heading = not starts_number(content) and "&" in row
            cells += [content] + [content if is_heading else ""] * extra
        # Column numbers, (1) (2) (3), are neither names nor data.
        if any(cells) and not all(re.fullmatch(r"(\(\d+\))?", cell) for cell in cells):
            yield first, cells


def _header(rows: list[Row]) -> list[Row]:
    width = max((len(cells) for _, cells in rows), default=0)
    names = [
        " ".join(cells[index] for _, cells in rows if index < len(cells)).strip()
        for index in range(width)
    ]
    return [(rows[0][0], names)] if rows else []
