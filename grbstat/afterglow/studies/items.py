"""A study's folder: its items are saved as they finish, so that a stopped study continues."""

from __future__ import annotations

import hashlib
import json
import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grbstat import __version__, storage
from grbstat.errors import InputError
from grbstat.parallel import Failure, Workers, as_finished
from grbstat.storage import StrPath

if TYPE_CHECKING:
    from grbstat.afterglow.inference.problem import Problem
    from grbstat.afterglow.inference.samplers.settings import Sampler

#: Marks a folder as a study's from the start, and an item's folder as finished.
STUDY, ITEM = "study.json", "item.json"

#: What a worker sends back: the contents of the item's files, by name.
Files = dict[str, bytes]

_OLD = ' Those of grbstat 0.1.0 continue with --physics boxfit (physics="boxfit").'

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Item:
    """What a worker is sent, and a hash of all that decides its result.

    The hashes of format version 1 were made differently, so `is_inherited` judges its folders.
    """

    job: Any
    fingerprint: str
    is_inherited: Callable[[Path], bool] = lambda folder: False


def fingerprint(problem: Problem, sampler: Sampler, *others: Any) -> str:
    """Return a hash of a posterior, how it is sampled, and any other plain values."""
    inputs = [__version__, problem.fingerprint(), asdict(sampler), *others]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()


def item_folder(fits: Path, key: str) -> Path:
    """Return an item's folder. A name that a file system would misread is made safe and unique."""
    safe = re.sub(r"[^\w .+-]|^[. ]|[. ]$", "_", key)[:60] or "_"
    return fits / (key if safe == key else f"{safe}-{hashlib.sha256(key.encode()).hexdigest()[:8]}")


@contextmanager
def claim_study(
    folder: StrPath, kind: str, files: Iterable[str], *, overwrite: bool
) -> Iterator[Path]:
    """Hold a folder that is new or an earlier run's of this kind, in which `files` get written."""
    marker = storage.as_path(folder) / STUDY
    head = {"kind": kind, "format_version": storage.FORMAT_VERSION}
    is_ours = marker.is_file() and storage.read_json(marker) in (head, head | {"format_version": 1})
    with storage.claim(folder, kind, [STUDY, *files], overwrite=overwrite or is_ours) as claimed:
        storage.write_json(marker, head)
        yield claimed


def run_items(
    work: Callable[[Any, int], Files],
    items: Mapping[str, Item],
    read: Callable[[Path], Any],
    fits: Path,
    *,
    seed: int,
    workers: Workers,
    overwrite: bool,
    progress: bool,
) -> tuple[dict[str, Any], dict[str, str]]:
    """Run the items that `fits` lacks. Return what `read` makes of each, and why any failed.

    Raises
    ------
    InputError
        If an item finished there with other data or settings, and `overwrite` is false.
    """
    folders = {key: item_folder(fits, key) for key in items}
    _require_distinct(folders)
    head = {"format_version": storage.FORMAT_VERSION, "seed": seed}
    stamps = {key: head | {"fingerprint": item.fingerprint} for key, item in items.items()}
    results, changed, advice = {}, [], ""
    for key, folder in folders.items():
        try:
            if not (folder / ITEM).exists():
                continue
            stamp = storage.read_json(folder / ITEM)
            is_old = isinstance(stamp, dict) and stamp.keys() == {"fingerprint", "seed"}
            if stamp == stamps[key] or (
                is_old and stamp["seed"] == seed and items[key].is_inherited(folder)
            ):
                results[key] = read(folder)
            else:
                changed.append(key)
                advice = _OLD if is_old else advice
        except InputError as error:
            logger.warning("%s is fitted again. %s", key, error)
    if changed and not overwrite:
        raise InputError(
            f"{fits} holds fits made with other data, settings or versions: {_listed(changed)}. "
            "Choose another folder, or fit those again with --overwrite (overwrite=True in Python)."
            + advice
        )
    if results:
        logger.info("%d of %d fits are finished already.", len(results), len(items))

    jobs = {key: item.job for key, item in items.items() if key not in results}
    if jobs:
        (fits.parent / storage.SUMMARY).unlink(missing_ok=True)
    failures = {}
    label = "fits" if progress else None
    with closing(as_finished(work, jobs, seed=seed, workers=workers, progress=label)) as outcomes:
        for key, outcome in outcomes:
            if isinstance(outcome, Failure):
                failures[key] = str(outcome)
            else:
                _keep(folders[key], outcome, stamps[key])
                results[key] = read(folders[key])
    return (
        {key: results[key] for key in items if key in results},
        {key: failures[key] for key in items if key in failures},
    )


def _require_distinct(folders: Mapping[str, Path]) -> None:
    seen: dict[str, str] = {}
    for key, folder in folders.items():
        if (other := seen.setdefault(folder.name.casefold(), key)) != key:
            raise InputError(f"Rename {key} or {other}: some file systems ignore letter case.")


def _keep(folder: Path, files: Files, stamp: Mapping[str, Any]) -> None:
    for marker in (ITEM, storage.SUMMARY):
        (folder / marker).unlink(missing_ok=True)
    for name in sorted(files, key=lambda name: name == storage.SUMMARY):
        with storage.atomic(folder / Path(name).name) as scratch:
            scratch.write_bytes(files[name])
    storage.write_json(folder / ITEM, stamp)


def failure_lines(failures: Mapping[str, str]) -> list[str]:
    """Return a sentence for each distinct cause, with the items that it stopped."""
    by_cause: dict[str, list[str]] = {}
    for key, cause in failures.items():
        by_cause.setdefault(cause, []).append(key)
    return [f"{_listed(keys)} failed. {cause}" for cause, keys in by_cause.items()]


def warn_of(failures: Mapping[str, str]) -> None:
    """Warn the caller of a study's public function of each failure."""
    for line in failure_lines(failures):
        warnings.warn(line, stacklevel=3)


def _listed(keys: list[str]) -> str:
    return ", ".join(keys[:5]) + (f" and {len(keys) - 5} more" if len(keys) > 5 else "")
