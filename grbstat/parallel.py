"""The one parallel map: joblib on this machine, or Dask on a cluster."""

from __future__ import annotations

import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import joblib
from joblib.parallel import LokyBackend

from grbstat.errors import GrbstatError, InputError, MissingDependencyError, RunError
from grbstat.progress import progress_bar, tqdm
from grbstat.seeds import item_seed

Item = TypeVar("Item")
Key = TypeVar("Key", int, str)
Result = TypeVar("Result")

#: A number of local processes (None: one a core), a Dask scheduler's address, or a Dask client.
Workers = Any
#: Seconds that a Dask scheduler has to answer in.
TIMEOUT = 10.0

_Call = tuple[Callable[[Any, int], Any], Any, Any, int]  # function, key, item and seed
_Outcomes = Generator[tuple[Any, Any], None, None]


@dataclass(frozen=True)
class Failure:
    """Stands for the result of an item that raised."""

    error: BaseException

    def __str__(self) -> str:
        is_ours = isinstance(self.error, GrbstatError)
        return str(self.error) if is_ours else f"{type(self.error).__name__}: {self.error}"


def parallel_map(
    function: Callable[[Item, int], Result],
    items: Iterable[Item],
    *,
    seed: int = 0,
    workers: Workers = None,
    progress: str | None = None,
) -> list[Result]:
    """Return ``[function(item, its_seed) for item in items]``, raising the first error.

    The result does not depend on `workers`. `progress` labels a progress bar.
    """
    numbered = dict(enumerate(items))
    results = {}
    outcomes = as_finished(function, numbered, seed=seed, workers=workers, progress=progress)
    with closing(outcomes):
        for key, result in outcomes:
            if isinstance(result, Failure):
                raise result.error
            results[key] = result
    return [results[key] for key in numbered]


def as_finished(
    function: Callable[[Item, int], Result],
    items: Mapping[Key, Item],
    *,
    seed: int = 0,
    workers: Workers = None,
    progress: str | None = None,
) -> Generator[tuple[Key, Result | Failure], None, None]:
    """Yield ``(key, function(item, its_seed))`` as each item ends, with a `Failure` for an error.

    Results travel back to the caller, so workers need no shared disk. Each seed follows from the
    item's key, so a study that resumes with fewer items gives the same results. Closing the
    generator abandons the items that are left.
    """
    calls = [(function, key, item, item_seed(seed, key)) for key, item in items.items()]
    workers = checked_workers(workers)
    run = _on_this_machine if isinstance(workers, int) else _on_cluster
    with progress_bar(progress, len(calls)) as bar, closing(run(calls, workers)) as outcomes:
        for outcome in outcomes if calls else ():
            bar.update()
            yield outcome


def checked_workers(workers: Workers) -> Workers:
    """Return a number of local processes, an address or a client, or raise `InputError`."""
    if workers is None:
        return joblib.cpu_count()
    if isinstance(workers, str) and workers.strip().lstrip("-").isdecimal():
        workers = int(workers)
    if isinstance(workers, Integral):
        if workers < 1:
            raise InputError(f"workers must be at least 1, not {workers}.")
        return int(workers)
    if hasattr(workers, "submit") or (isinstance(workers, str) and ":" in workers):
        return workers
    raise InputError(
        "workers is a number of processes, a Dask scheduler's address such as tcp://head:8786, "
        f"or a Dask client, not {workers!r}."
    )


def _attempt(call: _Call) -> tuple[Any, Any]:
    function, key, item, seed = call
    try:
        return key, function(item, seed)
    except Exception as error:
        return key, Failure(error)


def _on_this_machine(calls: list[_Call], workers: int) -> _Outcomes:
    count = min(workers, len(calls))
    if count < 2:
        yield from map(_attempt, calls)
        return
    waiting = {call[1]: call for call in calls}
    while waiting:
        try:
            with closing(_in_pool(list(waiting.values()), count)) as outcomes:
                for key, result in outcomes:
                    del waiting[key]
                    yield key, result
        except BrokenExecutor:
            # One process that dies takes the pool with it. The oldest items were the ones running,
            # so each of them runs alone to find which was at fault.
            for key in list(waiting)[:count]:
                try:
                    yield from _in_pool([waiting.pop(key)], count)
                except BrokenExecutor:
                    cause = "Its process ended without a result: it crashed, or ran out of memory."
                    yield key, Failure(RunError(cause))


class _Processes(LokyBackend):
    """joblib's processes, made safe to abandon at any moment.

    In joblib 1.6, killing the workers while an item is submitted but not yet queued ends the
    pool's own thread with a KeyError, before it has cleaned up. Subclassing this backend is not
    in joblib's documented interface, so pyproject.toml caps joblib's version.
    """

    def __init__(self) -> None:
        super().__init__()
        self.gate = threading.Lock()
        self.is_open = True
        self.newest: Future[Any] | None = None

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        with self.gate:
            if not self.is_open:
                return Future()
            future = self.newest = super().submit(func)
        future.add_done_callback(callback)  # outside the gate, since it submits the next item
        return future

    def abort_everything(self, ensure_ready: bool = True) -> None:
        with self.gate:
            self.is_open = False
        # Items are queued in order. One that still waits after seconds is behind a full queue.
        for _ in range(300):
            if not self.newest or self.newest.running() or self.newest.done():
                break
            time.sleep(0.01)
        super().abort_everything(ensure_ready)


def _in_pool(calls: list[_Call], count: int) -> _Outcomes:
    pool = joblib.Parallel(
        count,
        backend=_Processes(),
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=_serve,
        initargs=(os.getpid(),),
    )
    outcomes = pool(joblib.delayed(_attempt)(call) for call in calls)
    try:
        for outcome in outcomes:  # noqa: UP028 ("yield from" would close it outside the filter)
            yield outcome
    finally:
        # joblib kills the busy workers, and warns of the work that we meant to abandon.
        with warnings.catch_warnings(action="ignore"):
            outcomes.close()


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end this worker if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed worker would leak
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(calls: list[_Call], cluster: Workers) -> _Outcomes:
    try:
        import distributed
    except ImportError:
        raise MissingDependencyError("A cluster needs Dask: pip install distributed") from None

    try:
        connection: Any = (
            distributed.Client(cluster, set_as_default=False, timeout=TIMEOUT)
            if isinstance(cluster, str)
            else nullcontext(cluster)
        )
    except (OSError, ValueError) as error:
        raise RunError(f"No Dask scheduler answers at {cluster}: {error}") from None
    with connection as client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
        # partial hides the call from Dask, which would search its tuples for tasks.
        keys = {client.submit(partial(_attempt, call), pure=False): call[1] for call in calls}
        try:
            for future in distributed.as_completed(list(keys), loop=client.loop):
                key = keys.pop(future)
                try:
                    outcome = future.result()
                except (CancelledError, OSError) as error:
                    raise RunError(f"The Dask scheduler was lost: {error}") from None
                except Exception as error:  # it killed its workers, or could not be unpickled
                    outcome = key, Failure(error)
                future.release()
                yield outcome
        finally:
            for future in keys:
                future.release()
