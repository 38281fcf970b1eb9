"""Averages over a filter's curve."""

from __future__ import annotations

from functools import cache

import numpy as np

from grbstat.afterglow.data.filters import FILTERS
from grbstat.arrays import Floats

_STEP = 0.004  # in ln λ


@cache
def quadrature(name: str) -> tuple[Floats, Floats]:
    """Return a filter's wavelengths [Å], and the weights that average F_ν as a magnitude does."""
    wavelength, transmission = FILTERS[name].curve()
    x = np.log(wavelength)
    below = np.cumsum(np.diff(x) * (transmission[1:] + transmission[:-1]))
    edges = np.arange(x[0], x[-1] + _STEP, _STEP)
    weight = np.diff(np.interp(edges, x, np.append(0.0, below / below[-1])))
    return np.exp(edges[:-1] + _STEP / 2)[weight > 0], weight[weight > 0]
