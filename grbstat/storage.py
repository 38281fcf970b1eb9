"""Saved results: plain data, written atomically, in folders that one run holds at a time."""

from __future__ import annotations

import json
import math
import os
import platform
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from os import PathLike
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd

from grbstat import __version__
from grbstat.errors import InputError, RunError

FORMAT_VERSION = 2
SUMMARY = "summary.json"

StrPath = str | PathLike[str]

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_path(path: StrPath) -> Path:
    """Return a user's path, with ``~`` expanded as a shell would."""
    if not isinstance(path, str | PathLike):
        raise InputError(f"Expected the path of a file or folder, not a {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on a name like ~old.csv)


def refuse_existing(path: StrPath, *, overwrite: bool) -> None:
    """Raise `InputError` unless a file may be written at `path`."""
    if as_path(path).is_dir():
        raise InputError(f"{path} is a folder; give the name of a file.")
    if as_path(path).exists() and not overwrite:
        raise InputError(
            f"{path} exists. Choose another name, "
            "or replace it with --overwrite (overwrite=True in Python)."
        )


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` if the block succeeds."""
    path = as_path(path)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        # A full disk names no file, and other failures would name the scratch one.
        if error.errno and str(error.filename) in ("None", str(scratch), str(path.parent)):
            reason = "Not a directory" if path.parent.is_file() else error.strerror
            raise OSError(error.errno, reason, str(path)) from None
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: StrPath, content: Any) -> None:
    """Write strict JSON atomically. Numbers that are not finite become null."""
    write_text(path, json.dumps(_plain(content), indent=2, ensure_ascii=False) + "\n")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PathLike) else value


def read_json(path: StrPath) -> Any:
    """Read a JSON file, or raise `InputError` naming it."""
    try:
        return json.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from None


def write_csv(path: StrPath, table: pd.DataFrame, *, index: bool = False) -> None:
    """Write a table atomically, with an apostrophe before text that a spreadsheet would run."""
    require_csv(path)
    table = table.reset_index() if index else table
    with atomic(path) as scratch:
        _map_text(table, _as_text).to_csv(scratch, index=False)


def require_csv(path: StrPath) -> None:
    """Refuse a name that promises another format."""
    if as_path(path).suffix.lower() in (".ecsv", ".fits", ".json", ".tsv", ".xls", ".xlsx"):
        raise InputError(f"The table is saved as CSV, so {path} should end in .csv.")


def read_csv(path: StrPath, *, text: Sequence[str] = ()) -> pd.DataFrame:
    """Read back what `write_csv` wrote. The columns named in `text` are never made numbers."""
    try:
        table = pd.read_csv(
            path,
            dtype={_as_text(name): str for name in text},
            float_precision="round_trip",
            keep_default_na=False,
            na_values=[""],
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from None
    return _map_text(table, from_text)


def _as_text(cell: Any) -> Any:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell


def from_text(cell: Any) -> Any:
    """Remove the apostrophe that `write_csv` put before a cell."""
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell) else cell


def _map_text(table: pd.DataFrame, change: Any) -> pd.DataFrame:
    table = table.rename(columns=change)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].map(change)
    return table


def write_summary(folder: StrPath, kind: str, content: Mapping[str, Any]) -> None:
    """Write summary.json. Call this last: the file marks the folder as a finished result."""
    head = {"kind": kind, "format_version": FORMAT_VERSION}
    write_json(Path(folder) / SUMMARY, {**head, "versions": versions(), **content})


def read_summary(folder: StrPath, kind: str) -> dict[str, Any]:
    """Read summary.json, checking that it holds this kind of result in a format we know."""
    path = Path(folder) / SUMMARY
    if not path.is_file():
        raise InputError(f"{folder} holds no finished {kind}: it has no {SUMMARY}.")
    summary, found = read_json(path), _kind_in(path.parent)
    if found != kind:
        raise InputError(f"{path} should describe a saved {kind}, but its kind is {found!r}.")
    require_known_format(path, summary.get("format_version"))
    return summary


def require_known_format(path: StrPath, version: Any) -> None:
    """Refuse a saved result whose format is newer than this program's."""
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format version {version!r}, and grbstat {__version__} reads versions up "
            f"to {FORMAT_VERSION}. Upgrade grbstat."
        )


def _kind_in(folder: Path) -> str | None:
    try:
        summary = read_json(folder / SUMMARY)
    except InputError:
        return None
    return summary.get("kind") if isinstance(summary, dict) else None


def versions(*packages: str) -> dict[str, str]:
    """Return the versions of grbstat, Python, the numerical core and any other `packages`."""
    others = {name: metadata.version(name) for name in ("numpy", "scipy", "numba", *packages)}
    return {"grbstat": __version__, "python": platform.python_version(), **others}


@contextmanager
def claim(
    folder: StrPath, kind: str, files: Iterable[str] = (), *, overwrite: bool = False
) -> Iterator[Path]:
    """Hold a result folder for one run. The lock dies with the process, so it is never stale.

    Raises
    ------
    RunError
        If another run holds the folder.
    InputError
        If it holds a result of another `kind`; or, unless `overwrite` is true, a finished result
        or any of the `files` to be written.
    """
    folder = as_path(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file; results are saved in a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise RunError(f"Another run is using {folder}. Wait, or choose another folder.") from None
    try:
        if (held := _kind_in(folder)) not in (None, kind):
            raise InputError(f"{folder} holds a saved {held}. Choose another folder.")
        if (folder / SUMMARY).exists() and not overwrite:
            raise InputError(
                f"{folder} already holds a finished result. Choose another folder, "
                "or replace it with --overwrite (overwrite=True in Python)."
            )
        for name in () if overwrite else files:
            if (folder / name).exists():
                raise InputError(
                    f"The result would replace {folder / name}. Choose another folder, or "
                    "allow it with --overwrite (overwrite=True in Python)."
                )
        yield folder
    finally:
        lock.release()
