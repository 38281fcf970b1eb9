"""The hot path: free parameters in, ln L out. It unpickles with numpy and numba alone."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.inference.gp import blocks
from grbstat.afterglow.inference.gp.general import GeorgeProcess
from grbstat.afterglow.inference.gp.kernels import BandKernel, Kernel
from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.parameters import Parameters, expand
from grbstat.afterglow.models.priors import from_unit_cube
from grbstat.arrays import Floats


class Likelihood:
    """Chains the parameters, the mean and the process. `kernel` is None for χ²."""

    def __init__(
        self, parameters: Parameters, mean: Mean, points: Points, kernel: Kernel | BandKernel | None
    ) -> None:
        self._arguments = parameters, mean, points, kernel
        self._priors = np.array([prior.coefficients() for prior in parameters.priors.values()])
        self._priors = self._priors.reshape(-1, 7)
        self._table, self._jet_limit = parameters.table(), float(parameters.jet_limit)
        self._values = np.empty(len(parameters.names))
        self._mean = mean.bind()
        self._lock = threading.Lock()  # the buffers serve one call at a time
        self._process: Callable[..., float]
        self._arrays: tuple[Any, ...] = ()
        if isinstance(kernel, Kernel):
            self._process = GeorgeProcess(points, kernel, parameters.names).log_likelihood
        else:
            self._process = blocks.gp_log_likelihood if kernel else blocks.chi2_log_likelihood
            self._arrays = points.pack(kernel, parameters.names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Likelihood, self._arguments

    def __call__(self, u: ArrayLike) -> float:
        """Return ln L at a point of the unit cube."""
        return self.log_likelihood(self.prior_transform(u))

    def prior_transform(self, u: ArrayLike) -> Floats:
        """Map a point of the unit cube to the free parameters, in the order of `names`."""
        x = np.empty(len(self._priors))
        from_unit_cube(np.ascontiguousarray(u, float), self._priors, x)
        return x

    def log_likelihood(self, x: ArrayLike) -> float:
        """Return ln L of the free parameters, in the order of `names`; -inf if impossible."""
        values = self._values
        with self._lock:
            if not expand(np.ascontiguousarray(x, float), self._table, self._jet_limit, values):
                return -math.inf
            result = self._process(self._mean(values), values, *self._arrays)
        # NaN is a covariance that rounding left singular, or a jet with no flux at all.
        return result if result < math.inf else -math.inf

    def values(self, x: ArrayLike) -> Floats:
        """Return the whole parameter vector that the mean and the process read."""
        values = np.empty_like(self._values)
        if not expand(np.ascontiguousarray(x, float), self._table, self._jet_limit, values):
            raise ValueError(f"These parameters are impossible: {x!r}")
        return values
