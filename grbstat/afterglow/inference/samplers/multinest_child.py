"""The process in which MultiNest runs, and the only importer of pymultinest.

It is forked with its job, or reads one pickled from standard input. It answers on standard output
with pickled messages: pairs of a kind and its content. Any number are "tick" or "checkpoint", and
the last is "result" or "error".
"""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from grbstat.afterglow.inference.samplers.checkpoint import Checkpoint
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.afterglow.inference.samplers.target import Draws, Watched, nested_draws
from grbstat.arrays import Floats
from grbstat.errors import RunError

#: MultiNest's generator takes seeds up to about 30,000.
SEEDS = 30_000
#: With more parameters, almost all of an early ellipsoid lies outside the cube, and drawing again
#: takes minutes. A rough run wraps such draws round instead.
_MOST_UNWRAPPED = 28


class Parent:
    """The line back to the process that asked for the run."""

    def __init__(self) -> None:
        # MultiNest and the user's model print as they like, so their output goes to the log.
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    def send(self, kind: str, content: object) -> None:
        """Send one message."""
        self._pipe.write(pickle.dumps((kind, content)))
        self._pipe.flush()

    def fail(self, error: BaseException) -> NoReturn:
        """Send an exception and exit: raising it inside a callback would be ignored."""
        self.send("error", (error, _portable(error.__cause__)))
        os._exit(1)


def _portable(error: BaseException | None) -> BaseException | None:
    """Return the model's exception with its traceback as a note, or a stand-in that pickles."""
    if error is None:
        return None
    trace = "".join(traceback.format_exception(error))
    try:
        copy: BaseException = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note(f"In MultiNest's process:\n{trace}")
    return copy


def _leave_with_parent(folder: str) -> None:
    os.read(0, 1)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def _import_run() -> Callable[..., None]:
    # pymultinest skips these when they fail to import. Its plots would load pyplot, which takes
    # longer than a small fit, and MPI would join the fits that a cluster runs side by side.
    for name in ("pymultinest.watch", "pymultinest.plot", "mpi4py"):
        sys.modules[name] = None  # type: ignore[assignment]
    from pymultinest import run

    return run


def _send_files(parent: Parent, folder: Path) -> None:
    """Send MultiNest's files, which are whole and consistent between two of its updates."""
    state = folder / "resume.dat"
    if state.exists() and state.read_bytes().split()[:1] == [b"F"]:  # past its first points
        parent.send("checkpoint", {path.name: path.read_bytes() for path in folder.iterdir()})


def _sample(
    parent: Parent,
    function: Callable[[Floats], float],
    dimensions: int,
    sampler: Sampler,
    seed: int,
    folder: str,
    checkpoint: Checkpoint | None,
) -> Draws:
    def tick(calls: int, best: float) -> None:
        if checkpoint is not None and checkpoint.due():
            _send_files(parent, Path(folder))
        parent.send("tick", (calls, best))

    likelihood = Watched(function, tick)
    evaluate, array = likelihood.evaluate, np.array
    dumped: list[Any] = []

    def callback(cube: Any, _dimensions: int, _parameters: int) -> float:
        try:
            return evaluate(array(cube[:dimensions]))
        except BaseException as error:
            parent.fail(error)

    def dump(*state: Any) -> None:
        # The arrays come from memory: the files round, and write 0.1e-100 as 0.1-100.
        posterior, plain, importance = state[4], state[7], state[8]
        dumped[:] = posterior.copy(), plain, importance

    _import_run()(
        callback,
        None,
        dimensions,
        n_live_points=sampler.n_live,
        evidence_tolerance=sampler.tolerance,
        sampling_efficiency=sampler.efficiency or (0.15 if sampler.is_rough else 0.8),
        importance_nested_sampling=sampler.importance,
        wrapped_params=[int(sampler.is_rough and dimensions > _MOST_UNWRAPPED)] * dimensions,
        multimodal=False,
        const_efficiency_mode=sampler.is_rough,
        seed=seed % SEEDS,
        outputfiles_basename=folder + os.sep,
        resume=Path(folder, "resume.dat").exists(),
        write_output=checkpoint is not None,
        n_iter_before_update=2 * sampler.n_live,
        dump_callback=dump,
    )
    if not dumped:
        raise RunError("MultiNest stopped without giving any samples.")
    parent.send("tick", (likelihood.calls, likelihood.best))
    posterior, plain, importance = dumped
    cube, log_likelihood, weights = posterior[:, :-2], posterior[:, -2], posterior[:, -1]
    # pymultinest names the last number logZerr, but it is the importance evidence.
    log_evidence = importance if sampler.importance else plain
    return nested_draws(cube, log_likelihood, weights, log_evidence, sampler.n_live)


def serve(job: tuple[Any, ...] | None = None) -> NoReturn:
    """Run one job, by default the one on standard input, and end the process."""
    # Ctrl-C reaches the whole process group, and it is the parent that answers it. pymultinest
    # leaves this alone because a second thread is running.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = Parent()
    job = job or pickle.loads(pickle.load(sys.stdin.buffer))
    threading.Thread(target=_leave_with_parent, args=(job[4],), daemon=True).start()
    parent.send("result", _sample(parent, *job))
    os._exit(0)


if __name__ == "__main__":
    serve()
