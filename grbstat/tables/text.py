"""Text files and worksheets: setting comments aside, and finding the separator."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from grbstat.errors import InputError
from grbstat.tables.cells import Cells, shorten
from grbstat.tables.layout import SAMPLE, HeaderTest, Layout, Row, assemble, layouts
from grbstat.tables.splitting import COMMENT, RULE, SEPARATORS, SPACES, Line, split

_QUOTED = re.compile(r'"[^"]*"\s*')


def from_lines(
    name: str, lines: Sequence[Line], is_header: HeaderTest, need_header: bool, decimal: str | None
) -> Cells:
    """Return the table in the lines of a text file."""
    content: list[Line] = []
    comments: dict[int, str] = {}
    for number, line in lines:
        if COMMENT.match(line):
            comments[number] = line.strip()
        elif not RULE.fullmatch(line):
            content.append((number, line))
    if not content:
        raise InputError(f"{name} holds no rows of data.")
    if all(_QUOTED.fullmatch(line) for _, line in content):  # a spreadsheet took it for one column
        content = [(number, line.strip()[1:-1]) for number, line in content]
        comments = {number: line.strip('"') for number, line in comments.items()}
    end = content[:SAMPLE][-1][0]
    bare = [(n, line.lstrip("#%!/").lstrip(" ")) for n, line in comments.items() if n < end]
    options = []
    for separator in SEPARATORS:
        rows = split(name, content[:SAMPLE], separator, strict=False)
        commented = [
            row for line in bare[-SAMPLE:] for row in split(name, [line], separator, strict=False)
        ]
        found = layouts(rows, commented, is_header, trimmed=separator == "\t")
        options += [(layout, separator) for layout in found]
    layout, separator = _best(name, options, need_header, content[0][1])
    rows = split(name, content, separator, strict=True)
    delimited = separator not in SPACES
    return assemble(name, rows, layout, comments, decimal=decimal, delimited=delimited)


def from_rows(
    name: str, rows: Iterable[Row], is_header: HeaderTest, need_header: bool, decimal: str | None
) -> Cells:
    """Return the table in the rows of a worksheet or a LaTeX table."""
    content, commented = [], []
    comments: dict[int, str] = {}
    rows = list(rows)
    width = max((len(cells) for _, cells in rows), default=0)
    for number, cells in rows:
        line = " ".join(filter(None, cells))
        if COMMENT.match(line):
            comments[number] = line
            commented.append((number, [cells[0].lstrip("#%! "), *cells[1:]]))
        elif not RULE.fullmatch(line):
            content.append((number, cells + [""] * (width - len(cells))))
    if not content:
        raise InputError(f"{name} holds no rows of data.")
    options = [(layout, "\t") for layout in layouts(content, commented, is_header)]
    layout, _ = _best(name, options, need_header, " ".join(content[0][1]))
    return assemble(name, content, layout, comments, decimal=decimal, delimited=True)


def _best(
    name: str, options: list[tuple[Layout, str]], need_header: bool, first: str
) -> tuple[Layout, str]:
    most = max((layout.fitting for layout, _ in options), default=0)
    # A sentence can pass for a header split at spaces, and so can a comment: these must fit.
    usable = [
        (layout, separator)
        for layout, separator in options
        if (layout.header is None and not need_header)
        or (layout.header and layout.fitting and 2 * layout.fitting >= most)
        or (layout.header and layout.start and separator not in SPACES)
        or (layout.header and (need_header or not most))
    ]
    if not usable:
        missing = "no header that names its columns" if options or need_header else "no table"
        raise InputError(f"{name} has {missing}. It starts with {shorten(first.strip())!r}.")
    return max(usable, key=lambda option: option[0].rank())
