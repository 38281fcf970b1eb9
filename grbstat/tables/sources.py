"""Opening a table: text, workbooks, astropy's formats, and tables in memory."""

from __future__ import annotations

import gzip
import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from grbstat.errors import InputError
from grbstat.storage import StrPath, as_path
from grbstat.tables.cells import MAX_BYTES, Cells, check_size, make_frame, shorten
from grbstat.tables.latex import is_latex, latex_tables
from grbstat.tables.layout import HeaderTest, Row, any_header
from grbstat.tables.numbers import with_plain_numbers
from grbstat.tables.parts import cut, merged
from grbstat.tables.text import from_lines, from_rows

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # text that is valid in two is in the first
_IPAC_TYPES = re.compile(r"^\|( *(double|float|real|int|long|char|date) *\|)+ *$", re.M | re.I)


def read_cells(source: Any, **options: Any) -> Cells:
    """Return the cells of a source that holds one table. `options` are those of `read_parts`."""
    first, *others = read_parts(source, **options)
    if others:
        raise InputError(
            f"{first.name} holds {len(others) + 1} tables with different columns or units; the "
            f"second one's data start at row {others[0].frame.index[0]}. Save each in its own file."
        )
    return first


def read_parts(
    source: Any,
    *,
    is_header: HeaderTest = any_header,
    need_header: bool = True,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> list[Cells]:
    """Return the cells of a table as text, with a part for each header if files were joined.

    Parameters
    ----------
    source
        A path to delimited or spaced text, LaTeX, xlsx, ECSV, FITS or an AAS machine-readable
        table, perhaps gzipped (told apart by content); or a DataFrame, an astropy Table or a dict
        of columns or of one row. Text is UTF-8, UTF-16 or Windows-1252.
    is_header
        Tells whether a row's cells name the columns. Rows above the header are titles.
    need_header
        If false, a table with no such row is returned with numbered columns.
    decimal
        ``"."`` or ``","``, for a file in which ``1,234`` could mean either of two numbers.
    sheet
        The name or number of the worksheet (from 1) or FITS extension, if several hold tables.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    if not isinstance(source, str | PathLike):
        return [_from_memory(source)]
    name, content = as_path(source).name, _content(source)
    how = is_header, need_header, decimal
    if content.startswith(b"PK\x03\x04"):
        return _from_workbook(name, content, sheet, *how)
    if content.startswith(b"SIMPLE  ="):
        return [_from_fits(name, content, sheet)]
    text = _decode(name, content)
    check_size(name, rows=text.count("\n") - 1)
    lines = text.split("\n")
    if re.search(r"^# %ECSV", text[:1000], re.M):
        return _from_astropy_text(name, lines, "ascii.ecsv", "# %ECSV")
    if "byte-by-byte description" in text[:50_000].lower():
        return _from_astropy_text(name, lines, "ascii.cds", "")
    if _IPAC_TYPES.search(text[:50_000]):
        (cells,) = _from_astropy_text(name, lines, "ascii.ipac", "")
        return [replace(cells, comments={n: x for n, x in enumerate(lines, 1) if x[:1] == "\\"})]
    if is_latex(text):
        return merged(part for rows in latex_tables(text) for part in _row_parts(name, rows, *how))
    parts = cut(list(enumerate(lines, 1)), is_header)
    return merged(from_lines(name, part, *how) for part in parts)


def _content(source: StrPath) -> bytes:
    path = as_path(source)
    try:
        check_size(path.name, size=path.stat().st_size)
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            with _library(path.name, "a gzip file"), gzip.open(io.BytesIO(content)) as packed:
                content = packed.read(MAX_BYTES + 1)
            check_size(path.name, size=len(content))
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {shorten(str(source), 300)}: {reason}.") from None
    return content


def _decode(name: str, content: bytes) -> str:
    # The library's default threshold is for prose, and takes a table of symbols for noise.
    readings = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    text = str(min(readings, key=lambda text: _ENCODINGS.index(text.encoding), default="\0"))
    if "\0" in text:
        raise InputError(
            f"{name} is not text (UTF-8, UTF-16 or Windows-1252), xlsx or FITS. "
            "If it is an old .xls workbook, save it as xlsx or CSV."
        )
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def _row_parts(name: str, rows: list[Row], is_header: HeaderTest, *how: Any) -> list[Cells]:
    cells = dict(rows)
    if len(cells) < len(rows):  # LaTeX, with several rows on a line
        return [from_rows(name, rows, is_header, *how)]
    lines = [(number, "\t".join(" ".join(c.split()) for c in row)) for number, row in rows]
    return merged(
        from_rows(name, [(number, cells[number]) for number, _ in part], is_header, *how)
        for part in cut(lines, is_header)
    )


@contextmanager
def _library(name: str, kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, whatever it raises, as the user's error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except InputError:
        raise
    except Exception as error:
        reason = shorten(" ".join(str(error).split()), 200)
        raise InputError(f"{name} cannot be read as {kind}: {reason}") from None


def _from_workbook(name: str, content: bytes, sheet: str | int | None, *how: Any) -> list[Cells]:
    import openpyxl

    sheets: dict[str, list[Row]] = {}
    with _library(name, "an xlsx workbook"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(name, size=sum(part.file_size for part in archive.infolist()))
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for number, page in enumerate(book.worksheets, 1):
            if sheet is None or str(sheet).lower() in (str(number), page.title.lower()):
                page.reset_dimensions()
                sheets[page.title] = list(_worksheet_rows(name, page))
    if not sheets:
        raise InputError(f"{name} has no sheet {sheet!r}, only {', '.join(book.sheetnames)}.")
    tables, errors = {}, []
    for title, rows in sheets.items():
        try:
            tables[title] = _row_parts(name, rows, *how)
        except InputError as error:
            errors.append((len(rows), error))
    tables = {title: parts for title, parts in tables.items() if parts[0].has_header} or tables
    if not tables:
        raise max(errors, key=lambda pair: pair[0])[1]
    return _only(name, tables)


def _worksheet_rows(name: str, page: Any) -> Iterator[Row]:
    for number, values in enumerate(page.values, 1):
        cells = ["" if value is None else str(value).strip() for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            check_size(name, rows=number - 1, columns=len(cells))
            yield number, cells


def _only(name: str, tables: dict[str, Any]) -> Any:
    if len(tables) > 1:
        raise InputError(f"{name} holds several tables: choose with sheet= from {list(tables)}.")
    return next(iter(tables.values()))


def _from_fits(name: str, content: bytes, sheet: str | int | None) -> Cells:
    from astropy.io import fits
    from astropy.table import Table

    with _library(name, "a FITS table"), fits.open(io.BytesIO(content)) as parts:
        tables = {
            f"{number} {part.name}".strip(): part
            for number, part in enumerate(parts)
            if isinstance(part, fits.BinTableHDU | fits.TableHDU)
            and (sheet is None or str(sheet).upper() in (str(number), part.name))
        }
        if not tables:
            raise InputError(f"{name} has no table extension{f' {sheet!r}' if sheet else ''}.")
        part = _only(name, tables)
        check_size(name, rows=part.header["NAXIS2"])
        table = Table.read(part, unit_parse_strict="silent")
        return _from_columns(name, _astropy_columns(table))


def _from_astropy_text(name: str, lines: list[str], form: str, opening: str) -> list[Cells]:
    starts = [i for i, line in enumerate(lines) if line.startswith(opening)] if opening else [0]
    return merged(
        _astropy_part(
            name, [(i + 1, lines[i]) for i in range(start, end) if lines[i].strip()], form
        )
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    )


def _astropy_part(name: str, kept: list[tuple[int, str]], form: str) -> Cells:
    from astropy.table import Table

    with _library(name, "ECSV" if form == "ascii.ecsv" else "a machine-readable table"):
        table = Table.read([line for _, line in kept], format=form)
        cells = _from_columns(name, _astropy_columns(table))
    rows = np.array([number for number, _ in kept][-len(table) :])[cells.frame.index - 1]
    return replace(cells, frame=cells.frame.set_axis(pd.Index(rows, name="row")))


def _from_memory(source: Any) -> Cells:
    if isinstance(source, pd.DataFrame):
        check_size("the table", rows=len(source))
        if source.index.name is not None and source.index.name not in source.columns:
            source = source.reset_index()
        columns = [
            (f"{label} [s]", column.dt.total_seconds())
            if column.dtype.kind == "m"
            else (str(label), column.to_numpy(object))
            for label, column in source.items()
        ]
        return _from_columns("the table", columns)
    from astropy.table import Table

    if not isinstance(source, Table | dict | np.ndarray):
        raise InputError(
            f"Expected a path, a DataFrame or an astropy Table, but got {type(source).__name__}."
        )
    with _library("the table", "columns of equal length"):
        is_one_row = isinstance(source, dict) and not any(map(np.ndim, source.values()))
        table = Table(rows=[source]) if is_one_row else Table(source)
        check_size("the table", rows=len(table))
        return _from_columns("the table", _astropy_columns(table))


def _astropy_columns(table: Any) -> list[tuple[str, Any]]:
    from astropy.time import Time, TimeDelta

    columns = []
    for label, column in table.columns.items():
        if isinstance(column, Time):
            columns.append((label, Time(column.utc, precision=6).isot))
            continue
        column = column.to("s") if isinstance(column, TimeDelta) else column
        if getattr(column, "ndim", 1) == 1:
            unit = str(getattr(column, "unit", None) or "")
            values = np.asarray(column).astype(str)
            values[np.ma.getmaskarray(column)] = ""
            columns.append((f"{label} [{unit}]" if unit else label, values.tolist()))
    return columns


def _from_columns(name: str, columns: list[tuple[str, Any]]) -> Cells:
    check_size(name, columns=len(columns))
    text = [
        [
            "" if cell in ("nan", "None", "<NA>", "NaT") else cell.strip()
            for cell in map(str, values)
        ]
        for _, values in columns
    ]
    rows = range(1, len(text[0]) + 1 if text else 1)
    text, marked = with_plain_numbers(text)
    frame = make_frame([label for label, _ in columns], text, rows)
    frame = frame[(frame.to_numpy() != "").any(axis=1)]
    if frame.empty:
        raise InputError(f"{name} holds no rows of data.")
    footnoted = {(row + 1, frame.columns[j]): cell for (row, j), cell in marked.items()}
    return Cells(name, frame, footnoted=footnoted)
