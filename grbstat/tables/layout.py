"""Finding the table among a file's rows: titles, header, units, data and footnotes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grbstat.errors import InputError
from grbstat.tables.cells import Cells, check_size, make_frame, shorten, split_unit
from grbstat.tables.numbers import (
    BLANKS,
    WHICH_MARK,
    UnreadableNumber,
    is_number,
    starts_number,
    with_decimal_points,
    with_plain_numbers,
)

Row = tuple[int, list[str]]
HeaderTest = Callable[[list[str]], bool]

SAMPLE = 200  # rows that decide the layout
_UNIT = re.compile(r"[\[(].*[\])]|s|sec|d|days?|[kmgt]?hz|[muµμn]?jy|mag|kev|erg\b.*", re.I)


@dataclass(frozen=True)
class Layout:
    """One way to see a file's rows as a table."""

    header: Row | None
    start: int  # the first row after the header, or the first of data
    width: int
    fitting: int  # how many rows of the sample have this width
    numeric: float  # the share of their cells that are numbers
    trimmed: bool = False  # whether rows may lack their last cells, as editors trim tabs

    def rank(self) -> tuple[bool, int, int, float]:
        """Order layouts from worst to best."""
        unnamed = self.header[1].count("") if self.header else 0
        return self.header is not None, self.fitting, -unnamed, self.numeric


def any_header(names: list[str]) -> bool:
    """Accept any row of words as a header."""
    return not any(is_number(name) for name in names)


def _filled(cells: list[str]) -> int:
    """Count the cells up to the last one that is not blank."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count


def is_data(cells: list[str]) -> bool:
    """Tell whether a row is mostly numbers."""
    numbers = sum(map(starts_number, cells))
    return numbers >= 2 and 2 * numbers >= sum(map(bool, cells))


def _measure(
    header: Row | None, start: int, width: int, rows: Sequence[Row], trimmed: bool = False
) -> Layout:
    least = 2 if trimmed else width
    fitting = [
        cells
        for _, cells in rows[start:]
        if _filled(cells) <= width and least <= len(cells) and any(map(starts_number, cells))
    ]
    numbers = sum(is_number(cell) for cells in fitting[:20] for cell in cells)
    share = numbers / max(width * len(fitting[:20]), 1)
    return Layout(header, start, width, len(fitting), share, trimmed)


def layouts(
    rows: Sequence[Row], commented: Sequence[Row], is_header: HeaderTest, *, trimmed: bool = False
) -> list[Layout]:
    """Return the layouts that the first rows allow. A header may be among the `commented`."""
    rows = rows[:SAMPLE]
    data = [i for i, (_, cells) in enumerate(rows) if is_data(cells)]
    found, widths = [], set()
    for index, (number, cells) in enumerate(rows[: SAMPLE // 2]):
        width = _filled(cells)
        if index in data:
            widths.add(width)
        elif width not in widths and _is_named(cells[:width], is_header):
            width = _with_unnamed(cells, rows[index + 1 :])
            found.append(_measure((number, cells[:width]), index + 1, width, rows, trimmed))
    for number, cells in reversed(commented):
        width = _filled(cells)
        start = _first_row(rows, data, width)
        if rows and number < rows[start][0] and _is_named(cells[:width], is_header):
            found.append(_measure((number, cells[:width]), start, width, rows, trimmed))
    if data:
        width = Counter(_filled(rows[i][1]) for i in data).most_common(1)[0][0]
        found.append(_measure(None, _first_row(rows, data, width), width, rows))
    return found


def _with_unnamed(names: list[str], rows: Sequence[Row]) -> int:
    """Return a header's width, counting its blank last cells if there is something under them."""
    width = max((_filled(cells) for _, cells in rows if len(cells) == len(names)), default=0)
    return max(width, _filled(names)) if 2 * sum(map(bool, names)) > width else _filled(names)


def _is_named(names: list[str], is_header: HeaderTest) -> bool:
    return sum(map(bool, names)) >= 2 and not is_data(names) and is_header(names)


def _first_row(rows: Sequence[Row], data: list[int], width: int) -> int:
    """Return where the data start if no header shows it. A row with a slip in it is no title."""
    first = data[0] if data else 0
    while first and _filled(above := rows[first - 1][1]) <= width <= len(above):
        shared = [
            starts_number(a)
            for a, b in zip(above, rows[first][1], strict=False)
            if starts_number(b)
        ]
        if 2 * sum(shared) < len(shared) and not starts_number(above[0]):
            break
        first -= 1
    return first


def assemble(
    name: str,
    rows: list[Row],
    layout: Layout,
    comments: dict[int, str],
    *,
    decimal: str | None,
    delimited: bool,
) -> Cells:
    """Return the cells of `rows` in this `layout`. If not `delimited`, no cell can be blank."""
    check_size(name, columns=layout.width)
    header_row, names = layout.header or (0, [""] * layout.width)
    above, body = rows[: layout.start], rows[layout.start :]
    units: list[str] = []
    if layout.header and body and is_unit_row(body[0][1]):
        units = body.pop(0)[1]
    body = [row for row in body if row[1][: layout.width] != names and row[1] != units]
    body = _mend(body, layout.width) if delimited else body
    while body and _is_footnote(body[-1][1], delimited):
        above.append(body.pop())
    for number, cells in above:
        if number != header_row:
            comments[number] = " ".join(filter(None, cells))
    if not body:
        raise InputError(f"{name} has a header but no rows of data.")
    if units:
        bare = [unit.strip("[]() ") for unit in units] + [""] * layout.width
        names = [
            name if unit.lower() in (*BLANKS, split_unit(name)[1].lower()) else f"{name} [{unit}]"
            for name, unit in zip(names, bare, strict=False)
        ]
    numbers = [number for number, _ in body]
    columns, marked = with_plain_numbers(_columns(name, body, names, delimited, layout.trimmed))
    try:
        columns = with_decimal_points(columns, decimal)
    except UnreadableNumber as doubt:
        table = Cells(name, make_frame(names, columns, numbers))
        raise table.error(doubt.position, table.frame.columns[doubt.column], WHICH_MARK) from None
    frame = make_frame(names, columns, numbers)
    comments = dict(sorted(comments.items()))
    footnoted = {(numbers[row], frame.columns[j]): cell for (row, j), cell in marked.items()}
    return Cells(name, frame, layout.header is not None, comments, tuple(units), footnoted)


def is_unit_row(cells: list[str]) -> bool:
    """Tell whether a row gives the columns' units."""
    return not any(map(is_number, cells)) and any(map(_UNIT.fullmatch, cells))


def _is_footnote(cells: list[str], delimited: bool) -> bool:
    if next(filter(None, cells), "").lower().rstrip(":") in ("total", "totals", "sum"):
        return True
    if delimited:
        return _filled(cells) == 1 and " " in cells[0] and not starts_number(cells[0])
    return not starts_number(cells[0]) and sum(map(starts_number, cells)) * 4 < len(cells)


def _mend(rows: list[Row], width: int) -> list[Row]:
    """Join rows that an unquoted line break cut inside a cell of text, as in Swift's table."""
    mended: list[Row] = []
    for row in rows:
        cells = row[1]
        if len(cells) < width and mended and cells[0][:1].isalpha():
            start, before = mended[-1]
            is_cut = len(before) < width == len(before) + len(cells) - 1
            # Two trimmed rows can add up too, but then both start with a name of one kind.
            if is_cut and not is_number(before[-1]) and before[0][:2] != cells[0][:2]:
                mended[-1] = start, [*before[:-1], f"{before[-1]} {cells[0]}", *cells[1:]]
                continue
        mended.append(row)
    return mended


def _columns(
    name: str, rows: list[Row], names: list[str], delimited: bool, trimmed: bool
) -> list[list[str]]:
    width = len(names)
    # Editors trim tabs from a line's end. With another separator, a row that stops before a column
    # that is always a number has more likely lost a cell, and the rest have shifted.
    needed = width
    if trimmed:
        needed = 1 if all(" " not in cells[0] for _, cells in rows if len(cells) == 1) else 2
    elif delimited and any(len(cells) < width for _, cells in rows):
        full = [cells for _, cells in rows if len(cells) >= width]
        while needed > 2 and not (full and all(is_number(cells[needed - 1]) for cells in full)):
            needed -= 1
    table = []
    for number, cells in rows:
        if len(cells) != width:
            is_limit = cells[-1].startswith(("<", ">")) and len(cells) == needed - 1
            if _filled(cells) > width or (len(cells) < needed and not is_limit):
                raise InputError(_width_message(name, number, cells, names))
            cells = (cells + [""] * width)[:width]
        table.append(cells)
    return [[cells[index] for cells in table] for index in range(width)]


def _width_message(name: str, number: int, cells: list[str], names: list[str]) -> str:
    count, width = len(cells), len(names)
    start = f"{name}, row {number} has {count} cells, but the table has {width} columns"
    shown = shorten(" | ".join(cells), 100)
    if count > width:
        return f"{start}: {shown}. Name every column, and quote any cell that holds the separator."
    column = repr(names[count]) if names[count] else count + 1
    return f"{start}, so nothing is left for column {column}: {shown}. Write nan for a blank cell."
