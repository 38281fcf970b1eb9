"""The times and frequencies at which a model is evaluated, and averages over them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.models.frame import Frame
from grbstat.arrays import Floats

#: An exposure shorter than this in ln t is taken at its stated time. For a flux that falls as
#: t⁻², that errs by a quarter of a per cent.
SHORT_EXPOSURE = 0.1
#: An exposure that began with the burst is followed back to this share of its end.
_EARLIEST = 1e-3


@dataclass(frozen=True)
class Nodes:
    """Points at which a component gives its flux.

    Attributes
    ----------
    t, nu
        The observer's times [s] and frequencies [Hz], as contiguous arrays.
    frame, state
        The burst's redshift and distance, and their values for compiled code (see `frame.STRETCH`).
        Read `state` in the step, since a fitted redshift changes it from call to call.
    columns
        Where the points stand for rows of data, those rows' ``band``, ``source`` and so on.
    """

    t: Floats
    nu: Floats
    frame: Frame
    state: Floats
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def where(self, column: str, value: Any) -> NDArray[np.bool_]:
        """Mark the points whose row of data has this value."""
        if column not in self.columns:
            return np.zeros(len(self.t), dtype=bool)
        return self.columns[column] == value


class Quadrature(NamedTuple):
    """Nodes whose weighted sums are means over intervals, and the interval that each serves."""

    x: Floats
    weight: Floats
    row: NDArray[np.intp]


def over_bands(nu: Floats, low: Floats, high: Floats, fineness: float = 0.55) -> Quadrature:
    """Return the nodes for mean flux densities. The default takes three for 0.3-10 keV."""
    return _gauss(nu, low, high, np.ceil(1 + fineness * np.abs(np.log(high / low))), high - low)


def over_exposures(t: Floats, start: Floats, stop: Floats) -> Quadrature:
    """Return the nodes for means over time. A short exposure gets the one node `t`."""
    low = np.where(start > 0, start, _EARLIEST * stop)
    width = np.log(stop / low)
    counts = np.where(width < SHORT_EXPOSURE, 1, np.ceil(1 + 1.3 * width))
    return _gauss(t, low, stop, counts, stop - low)


def _gauss(middle: Floats, low: Floats, high: Floats, counts: Floats, span: Floats) -> Quadrature:
    """Place Gauss-Legendre nodes in ln x, or just `middle` where one is enough."""
    sizes = counts.astype(int)
    row, ends, width = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes), np.log(high / low)
    x, weight = middle[row], np.ones(len(row))
    for size in np.unique(sizes[sizes > 1]).tolist():
        rows = np.flatnonzero(sizes == size)[:, None]
        places, shares = _legendre(size)
        nodes = ends[rows] - size + np.arange(size)
        x[nodes] = low[rows] * np.exp(width[rows] * (places + 1) / 2)
        weight[nodes] = shares / 2 * x[nodes] * width[rows] / span[rows]
    return Quadrature(x, weight, row)


_legendre = cache(np.polynomial.legendre.leggauss)
