"""The cells of a table, and errors that point at one of them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.tables.numbers import WHICH_MARK, UnreadableNumber, is_number, parse_numbers

MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_BYTES = 100_000_000

_TRAILING_UNIT = re.compile(r"\[([^\[\]]*)\]$|\(((?:[^()]|\([^()]*\))*)\)$")


@dataclass(frozen=True)
class Cells:
    """A table as text.

    Attributes
    ----------
    name
        The file's name, for messages.
    frame
        Stripped text, ``""`` where blank, with plain numbers and decimal points. The index is
        the row in the file, from 1.
        Units that the file keeps apart follow the name, as in ``"t [s]"``.
    has_header
        If false, the columns are called ``"column 1"``, ``"column 2"`` and so on.
    comments
        Titles, comments and footnotes, by row.
    unit_row
        The row of units under the header, if there is one.
    footnoted
        The numbers from which a footnote mark was dropped, as written, by row and column.
    """

    name: str
    frame: pd.DataFrame
    has_header: bool = True
    comments: Mapping[int, str] = field(default_factory=dict)
    unit_row: tuple[str, ...] = ()
    footnoted: Mapping[tuple[int, str], str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def text(self, column: str) -> list[str]:
        """Return a column's cells."""
        return self.frame[column].tolist()

    def numbers(self, column: str, text: Sequence[str] | None = None) -> Floats:
        """Return a column, or `text` taken from it, as numbers; NaN where a cell is blank."""
        text = self.text(column) if text is None else text
        try:
            return parse_numbers(text)
        except UnreadableNumber as error:
            problem = WHICH_MARK if is_number(text[error.position]) else "expected a number"
            raise self.error(error.position, column, problem) from None

    def error(self, position: int, column: str, problem: str) -> InputError:
        """Return the error to raise about the cell at `position`, counted from 0, in `column`."""
        cell = self.frame[column].iloc[position]
        found = f"holds {shorten(cell)!r}" if cell else "is blank"
        row = self.frame.index[position]
        return InputError(f"{self.name}, row {row}, column {column!r} {found}: {problem}.")

    def refuse(self, faulty: Mask, column: str, problem: str) -> None:
        """Raise `error` about the first row that is `faulty`, if any is."""
        if faulty.any():
            raise self.error(int(faulty.argmax()), column, problem)


def shorten(text: str, length: int = 60) -> str:
    """Return as much of `text` as a message can show."""
    return text if len(text) <= length else text[: length - 3] + "..."


def split_unit(name: str) -> tuple[str, str]:
    """Split ``"Flux (mJy)"`` or ``"Flux [mJy]"`` into name and unit; ``""`` if it has none."""
    match = _TRAILING_UNIT.search(name) if len(name) < 300 else None
    if not match:
        return name, ""
    return name[: match.start()].strip(), (match[1] or match[2] or "").strip()


def check_size(name: str, *, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Refuse a table past the limits, before time is spent on it."""
    sizes = (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (size, MAX_BYTES, "bytes"),
    )
    for count, limit, what in sizes:
        if count > limit:
            raise InputError(f"{name} is too large: grbstat reads up to {limit:,} {what}.")


def make_frame(
    names: Sequence[str], columns: Sequence[Sequence[str]], rows: Sequence[int]
) -> pd.DataFrame:
    """Return the frame of `Cells`. A repeated name becomes ``"name #2"``."""
    seen: dict[str, int] = {}
    labels = []
    for number, name in enumerate(names, 1):
        label = " ".join(name.split()) or f"column {number}"
        seen[label] = seen.get(label, 0) + 1
        labels.append(label if seen[label] == 1 else f"{label} #{seen[label]}")
    content = np.empty((len(rows), len(labels)), dtype=object)
    for index, column in enumerate(columns):
        content[:, index] = column
    return pd.DataFrame(content, index=pd.Index(rows, name="row"), columns=labels, dtype=object)
