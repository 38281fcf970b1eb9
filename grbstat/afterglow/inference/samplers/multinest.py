"""Run MultiNest in a child process, and judge it by the result that it sends back.

MultiNest keeps global state, ends its process on errors (with status 0), and ignores
exceptions and Ctrl-C, so it never runs in the caller's process.
"""

from __future__ import annotations

import copy
import ctypes
import ctypes.util
import gc
import importlib.util
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from grbstat.afterglow.inference.samplers import multinest_child
from grbstat.errors import InputError, RunError

if TYPE_CHECKING:
    from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint
    from grbstat.afterglow.inference.samplers.settings import Sampler
    from grbstat.afterglow.inference.samplers.target import Draws, Watched

INSTALL = "Install it with: conda install -c conda-forge"
#: MultiNest cuts file names at 100 characters, and adds up to 25 of its own to the folder's.
LONGEST_TEMPORARY_ROOT = 50


def multinest_missing() -> str | None:
    """Return why MultiNest cannot run and how to get it, or None if it can.

    pymultinest is not imported, since that ends the process when the library is missing.
    """
    if importlib.util.find_spec("pymultinest") is None:
        return f"pymultinest is not installed. {INSTALL} pymultinest"
    mac = sys.platform == "darwin"
    try:
        ctypes.CDLL((mac and ctypes.util.find_library("multinest")) or "libmultinest.so")
    except OSError:
        return f"The MultiNest library (libmultinest) was not found. {INSTALL} multinest"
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
        job = likelihood.function, dimensions, sampler, seed, folder, checkpoint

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


class _Fork:
    """A forked child, with the part of `subprocess.Popen` that is used here.

    A new interpreter takes longer to start than a small fit takes. A fork is safe where the
    likelihood is compiled, since the child then runs nothing that another thread could hold.
    """

    def __init__(self, job: tuple[Any, ...], log: IO[bytes]) -> None:
        job = copy.copy(job[0]), *job[1:]
        job[0](np.full(job[1], 0.5))  # so that its code is loaded once, here
        (child_in, own_out), (own_in, child_out) = os.pipe(), os.pipe()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self._pid = os.fork()
        if not self._pid:
            try:
                for source, target in ((child_in, 0), (child_out, 1), (log.fileno(), 2)):
                    os.dup2(source, target)
                gc.disable()  # the parent's objects must not be finalised twice
                os.closerange(3, 2**16)
                sys.stdout = sys.stderr = os.fdopen(2, "w")
                multinest_child.serve(job)
            except BaseException:
                os.write(2, traceback.format_exc().encode())
            os._exit(1)
        os.close(child_in)
        os.close(child_out)
        self.stdin, self.stdout = os.fdopen(own_out, "wb"), os.fdopen(own_in, "rb")
        self._status: int | None = None

    def wait(self) -> int:
        if self._status is None:
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return self._status

    def kill(self) -> None:
        if self._status is None:
            os.kill(self._pid, signal.SIGKILL)


def _new_interpreter(log: IO[bytes]) -> subprocess.Popen[bytes]:
    # The matrices are tiny, so threads in the linear algebra would only wait for each other.
    environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | dict(os.environ)
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", multinest_child.__name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=environment,
    )


def _run_child(job: tuple[Any, ...], log: IO[bytes], receive: Callable[[str, Any], None]) -> Any:
    forks = sys.platform == "linux" and getattr(job[0], "is_compiled", False)
    pickled = None if forks else _pickled(job)
    child: Any = _Fork(job, log) if forks else _new_interpreter(log)
    try:
        # The pipe stays open: its closing tells the child that this process has died.
        if pickled:
            pickle.dump(pickled, child.stdin)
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
