"""Run MultiNest in a child process, and judge it by the result that it sends back.

MultiNest keeps global state, ends its process on errors (with status 0), and ignores
exceptions and Ctrl-C, so it never runs in the caller's process.
"""

from __future__ import annotations

import ctypes
import ctypes.util
import importlib.util
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from grbstat.errors import InputError, RunError

if TYPE_CHECKING:
    from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint
    from grbstat.afterglow.inference.samplers.settings import Sampler
    from grbstat.afterglow.inference.samplers.target import Draws, Watched

INSTALL = "Install it with: conda install -c conda-forge pymultinest"
CHILD = "grbstat.afterglow.inference.samplers.multinest_child"
#: MultiNest cuts file names at 100 characters, and adds up to 25 of its own to the folder's.
LONGEST_TEMPORARY_ROOT = 50


def multinest_missing() -> str | None:
    """Return why MultiNest cannot run and how to get it, or None if it can.

    pymultinest is not imported, since that ends the process when the library is missing.
    """
    if importlib.util.find_spec("pymultinest") is None:
        return f"pymultinest is not installed. {INSTALL}"
    mac = sys.platform == "darwin"
    try:
        ctypes.CDLL((mac and ctypes.util.find_library("multinest")) or "libmultinest.so")
    except OSError:
        return f"The MultiNest library (libmultinest) was not found. {INSTALL}"
    return None


def run_multinest(
    likelihood: Watched, dimensions: int, sampler: Sampler, seed: int, checkpoint: Checkpoint | None
) -> Draws:
    """Sample ``likelihood`` over the unit cube, continuing from ``checkpoint`` if it has begun."""
    short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_TEMPORARY_ROOT
    with (
        tempfile.TemporaryDirectory(prefix="grbstat", dir=None if short else "/tmp") as folder,
        tempfile.TemporaryFile() as log,
    ):
        for name, content in (checkpoint.read() if checkpoint else {}).items():
            Path(folder, Path(name).name).write_bytes(content)
        job = _pickled((likelihood.function, dimensions, sampler, seed, folder, checkpoint))

        def receive(kind: str, content: Any) -> None:
            if kind == "tick":
                likelihood.calls, likelihood.best = content
                likelihood.tick(*content)
            elif checkpoint is not None:
                checkpoint.write(content)

        draws: Draws = _run_child(job, log, receive)
        return draws


def _pickled(job: object) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(job))
    except Exception as error:
        raise InputError(
            f"MultiNest runs in a child process, and the model cannot be sent there ({error}). "
            'Define it in a module that can be imported, or use sampler="dynesty".'
        ) from error


def _run_child(job: bytes, log: IO[bytes], receive: Callable[[str, Any], None]) -> Any:
    # The matrices are tiny, so threads in the linear algebra would only wait for each other.
    environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | dict(os.environ)
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", CHILD],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=environment,
    )
    assert child.stdin is not None
    assert child.stdout is not None
    try:
        # The pipe stays open: its closing tells the child that this process has died.
        pickle.dump(job, child.stdin)
        child.stdin.flush()
        while (message := pickle.load(child.stdout))[0] not in ("result", "error"):
            receive(*message)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        status = child.wait()
        log.seek(0)
        last_words = " ".join(log.read().decode(errors="replace").split())[-400:]
        raise RunError(
            f"MultiNest's process ended without a result (status {status}). {last_words}"
        ) from None
    finally:
        child.kill()
        child.wait()
        child.stdout.close()
        with suppress(BrokenPipeError):
            child.stdin.close()
    kind, content = message
    if kind == "error":
        error, cause = content
        raise error from cause
    return content
