"""The hot path: free parameters in, ln L out. It unpickles with numpy and numba alone."""

from __future__ import annotations

import copy
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.program import Program, Step
from grbstat.afterglow.inference.binning import Scatter
from grbstat.afterglow.inference.gp import blocks
from grbstat.afterglow.inference.gp.general import GeorgeProcess
from grbstat.afterglow.inference.gp.kernels import BandKernel, Kernel
from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.motion import Motion
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.models.priors import from_unit_cube
from grbstat.arrays import Floats

MOST_THREADS = 16


@cache
def _threads() -> int:
    """Return the cores for one fit. Batches' workers, and users, limit it by OMP_NUM_THREADS."""
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cpu_count(), int(limit) if limit.isdecimal() else MOST_THREADS, MOST_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Return this process's threads: a forked child does not inherit them."""
    return ThreadPoolExecutor(MOST_THREADS, "grbstat")


class Likelihood:
    """Chains the parameters, the mean, the GP and any other terms. `kernel` is None for χ².

    A copy has arrays of its own, so copies can run side by side in threads.
    """

    def __init__(
        self,
        parameters: Parameters,
        mean: Mean,
        points: Points,
        kernel: Kernel | BandKernel | None,
        others: Sequence[Motion | Scatter] = (),
    ) -> None:
        self._arguments = parameters, mean, points, kernel, others
        self.prior_transform = parameters.prior_transform
        self._lock = threading.Lock()  # the arrays serve one call at a time
        self._copies: list[Likelihood] = []
        self._seconds = 0.0  # that a call takes

    def __reduce__(self) -> tuple[Any, ...]:
        return Likelihood, self._arguments

    @cached_property
    def _program(self) -> Program:
        parameters, mean, points, kernel, others = self._arguments
        first, values = parameters.program()
        steps, model = mean.steps(parameters, values)
        if isinstance(kernel, Kernel):
            process = GeorgeProcess(points, kernel, parameters.names)
            term = Step(process.log_likelihood, model, values)
        else:
            function = blocks.gp_log_likelihood if kernel else blocks.chi2_log_likelihood
            term = Step(function, model, values, *points.pack(kernel, parameters.names))
        more = [step for other in others for step in other.steps(parameters, values)]
        return Program(first.given, [*first.steps, *steps, term, *more])

    @cached_property
    def on_cube(self) -> Program:
        """The program from a point of the unit cube to ln L."""
        u, x = np.empty_like(self._program.given), self._program.given
        transform = Step(from_unit_cube, u, self._arguments[0].coefficients, x)
        return Program(u, [transform, *self._program.steps])

    def __call__(self, u: ArrayLike) -> float:
        """Return ln L at a point of the unit cube."""
        with self._lock:
            return self.on_cube(np.ascontiguousarray(u, float))

    @property
    def is_compiled(self) -> bool:
        """Whether it runs without the interpreter, as no user's function or kernel does."""
        return self.on_cube.is_compiled

    def many(self, u: Floats) -> Floats:
        """Return ln L at each row of points of the unit cube, on as many cores as are free."""
        with self._lock:
            # Waking a thread takes as long as several calls.
            count = min(_threads(), int(len(u) * self._seconds / 2e-4)) if self.is_compiled else 1
            if count < 2:
                started, values = time.perf_counter(), self.on_cube.map(u)[0]
                self._seconds = (time.perf_counter() - started) / max(len(u), 1)
                return values
            self._copies += [copy.copy(self) for _ in range(count - 1 - len(self._copies))]
            own, *others = np.array_split(u, count)
            pool = _pool(os.getpid())
            jobs = [
                pool.submit(c.on_cube.map, rows)
                for c, rows in zip(self._copies, others, strict=False)
            ]
            return np.concatenate([self.on_cube.map(own)[0], *(job.result()[0] for job in jobs)])

    def log_likelihood(self, x: ArrayLike) -> float:
        """Return ln L of the free parameters, in the order of `names`; -inf if impossible."""
        with self._lock:
            return self._program(np.ascontiguousarray(x, float))
