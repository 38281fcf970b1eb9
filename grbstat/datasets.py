"""Other people's public data files, from a local folder or their pinned commits on GitHub.

sources.csv lists each file's repository, commit and path, and its SHA-256 checksum or, where
none is known, how many lines it has. The package holds none of the data.
"""

from __future__ import annotations

import csv
import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import quote

from grbstat.errors import InputError, RunError
from grbstat.storage import atomic

SERVER = "https://raw.githubusercontent.com"
TIMEOUT = 30  # seconds of silence from the server


@cache
def sources() -> dict[str, dict[str, str]]:
    """Return the rows of sources.csv, by file."""
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8", newline="") as listing:
        return {row["file"]: row for row in csv.DictReader(listing)}


def fetch(file: str, convert: Callable[[bytes], bytes] | None = None) -> Path:
    """Return the path of a checked copy of a data file, such as ``"redshift/optical_data.csv"``.

    The file is in the folder that the variable ``GRBSTAT_DATA`` names. If that is not set, it is
    downloaded once into the user's cache. `convert` makes it from a source that is not a table.
    """
    if file not in sources():
        raise InputError(f"{file!r} is not a known data file. These are: {', '.join(sources())}.")
    source = sources()[file]
    if folder := os.environ.get("GRBSTAT_DATA"):
        path = Path(folder).expanduser() / file
        if fault := _fault(path, source):
            raise InputError(
                f"{path} {fault}. Put a copy of {address(file)} there, "
                "or unset GRBSTAT_DATA to let grbstat download it."
            )
        return path
    import pooch

    path = Path(pooch.os_cache("grbstat")) / source["commit"][:12] / file
    if _fault(path, source):
        _download(path, source, convert)
    return path


def address(file: str) -> str:
    """Return the address of a data file at its pinned commit."""
    source = sources()[file]
    return f"{SERVER}/{source['repository']}/{source['commit']}/{quote(source['path'])}"


def _fault(path: Path, source: dict[str, str]) -> str | None:
    if not path.is_file():
        return "is missing"
    content = path.read_bytes()
    if source["sha256"]:
        is_intact = hashlib.sha256(content).hexdigest() == source["sha256"]
        return None if is_intact else "does not have the published file's checksum"
    lines = sum(bool(line.strip()) for line in content.splitlines())
    return None if lines == int(source["lines"]) else f"has {lines} lines, not {source['lines']}"


def _download(path: Path, source: dict[str, str], convert: Callable[[bytes], bytes] | None) -> None:
    import pooch

    url = address(source["file"])
    advice = f"Save it as {source['file']} in a folder, and name that folder in GRBSTAT_DATA."
    with atomic(path) as scratch:
        try:
            with _quiet(pooch.get_logger()):
                downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
                pooch.retrieve(url, None, scratch.name, scratch.parent, downloader=downloader)
        except OSError as error:
            raise RunError(f"Cannot download {url} ({type(error).__name__}). {advice}") from error
        if wanted := source["only_lines_with"].encode():
            header, *rows = scratch.read_bytes().splitlines(keepends=True) or [b""]
            scratch.write_bytes(header + b"".join(row for row in rows if wanted in row))
        if convert:
            scratch.write_bytes(convert(scratch.read_bytes()))
        if fault := _fault(scratch, source):
            raise RunError(f"The download from {url} {fault}. {advice}")


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(level)
