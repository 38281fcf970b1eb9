"""Newton's method, for the small smooth likelihoods that every bootstrap replicate fits again."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from grbstat.arrays import Floats

#: From parameters to a ln posterior, its gradient, and a positive definite information matrix.
Objective = Callable[[Floats], tuple[float, Floats, Floats]]

_STEPS, _HALVINGS = 60, 20


def maximise(
    objective: Objective, start: Floats, tolerance: float = 1e-3
) -> tuple[float, Floats, Floats]:
    """Return the highest value, the parameters that give it, and the information there.

    It stops once a further step would gain less than `tolerance` in 2 ln L.
    """
    parameters, (value, gradient, information) = start, objective(start)
    for _ in range(_STEPS):
        step = np.linalg.lstsq(information, gradient, rcond=1e-14)[0]
        if step @ gradient < tolerance:
            break
        for _ in range(_HALVINGS):
            if (trial := objective(parameters + step))[0] > value:
                break
            step = step / 2
        else:
            break
        parameters, (value, gradient, information) = parameters + step, trial
    return value, parameters, information
