"""One checksummed, atomically written file that lets a stopped run continue."""

from __future__ import annotations

import io
import time
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.errors import RunError

FIRST_SECONDS = 2.0
LONGEST_SECONDS = 60.0
_START_AFRESH = "Choose another folder, or start afresh with --overwrite (overwrite=True)."


@dataclass
class Checkpoint:
    """A sampler's state on disk, tied to the inputs that it was computed from.

    Parameters
    ----------
    path : Path
        The archive. It holds plain text and arrays only.
    fingerprint : str
        Stands for the data, model, priors, sampler settings and seed.
    seed : int
        Stored too, so that a run started without a seed can continue.
    """

    path: Path
    fingerprint: str
    seed: int

    def __post_init__(self) -> None:
        self._interval = FIRST_SECONDS
        self._written = time.monotonic()

    def due(self) -> bool:
        """Say whether to write now. The intervals grow, so a long run writes once a minute."""
        if time.monotonic() - self._written < self._interval:
            return False
        self._interval = min(1.1 * self._interval, LONGEST_SECONDS)
        self._written = time.monotonic()
        return True

    def write(self, files: Mapping[str, bytes]) -> None:
        """Replace the stored state."""
        from grbstat.storage import atomic  # loads pandas, which MultiNest's process does without

        with atomic(self.path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
            archive.writestr("fingerprint", self.fingerprint)
            archive.writestr("seed", str(self.seed))
            for name, content in files.items():
                archive.writestr(name, content)

    def read(self) -> dict[str, bytes]:
        """Return the stored files, which are none for a new run."""
        if not self.path.exists():
            return {}
        fingerprint, _, files = _open(self.path)
        if fingerprint != self.fingerprint:
            raise RunError(
                f"{self.path.parent} holds an unfinished fit of other data, model, priors, "
                f"sampler settings or seed. {_START_AFRESH}"
            )
        return files


def stored_seed(path: Path) -> int:
    """Return the seed of the unfinished run at ``path``."""
    return _open(path)[1]


def pack(**arrays: ArrayLike) -> bytes:
    """Turn arrays into the content of a checkpoint's file."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(content: bytes) -> dict[str, Any]:
    """Invert ``pack``."""
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return dict(arrays)


def _open(path: Path) -> tuple[str, int, dict[str, bytes]]:
    content = path.read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        return files.pop("fingerprint").decode(), int(files.pop("seed")), files
    except Exception as error:  # zipfile has no one exception for damage
        raise RunError(f"The checkpoint {path} is damaged ({error}). {_START_AFRESH}") from error
