"""The Gaussian process through george, for any kernel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grbstat.afterglow.inference.gp.faint import faint_term
from grbstat.afterglow.inference.gp.kernels import BandKernel, Kernel
from grbstat.afterglow.inference.gp.points import Points
from grbstat.arrays import Floats


@dataclass(frozen=True)
class GeorgeProcess:
    """The Gaussian process of some points, with hyperparameters in the order of `names`."""

    points: Points
    kernel: Kernel | BandKernel
    names: Sequence[str]

    def log_likelihood(self, model: Floats, values: Floats) -> float:
        """Return ln L of Eqs. 2-4, with the faint points' terms, given log10 of the model."""
        points = self.points
        bright, faint = ~points.faint, np.flatnonzero(points.faint)
        inputs = self.kernel.coordinates(points.position, points.span)
        residuals = (points.level - model)[bright]
        try:
            process = self._condition(values, inputs[bright], points.noise[bright])
        except np.linalg.LinAlgError:
            return -math.inf
        result = process.log_likelihood(residuals) if len(residuals) else 0.0
        shifts, variances = _predict(process, residuals, inputs[faint])
        for i, shift, variance in zip(faint, shifts, variances, strict=True):
            measured = points.level[i], points.noise[i], points.is_limit[i]
            result += faint_term(*measured, model[i] + shift, variance)
        return float(result)

    def predict(self, model: Floats, values: Floats, position: Floats) -> tuple[Floats, Floats]:
        """Return the mean and variance of the residual at other positions."""
        points, bright = self.points, ~self.points.faint
        inputs = self.kernel.coordinates(points.position[bright], points.span)
        process = self._condition(values, inputs, points.noise[bright])
        residuals = (points.level - model)[bright]
        return _predict(process, residuals, self.kernel.coordinates(position, points.span))

    def _condition(self, values: Floats, inputs: Floats, noise: Floats) -> Any:
        import george

        named = dict(zip(self.names, values, strict=True))
        # Without white_noise, george adds a jitter of 1.25e-12 to the diagonal.
        process = george.GP(self.kernel.george(named), white_noise=-math.inf)
        if len(inputs):
            process.compute(inputs, named["error_scale"] * np.sqrt(noise))
        return process


def _predict(process: Any, residuals: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    inputs = np.ascontiguousarray(inputs)
    if not len(inputs):
        return np.empty(0), np.empty(0)
    if not len(residuals):
        return np.zeros(len(inputs)), process.kernel.get_value(inputs, diag=True)
    mean, variance = process.predict(residuals, inputs, return_var=True)
    return mean, np.maximum(variance, 0.0)
