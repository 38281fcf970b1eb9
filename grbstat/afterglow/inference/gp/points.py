"""Photometry as the likelihood sees it, and its packing for the compiled code."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.lanes import WIDTH
from grbstat.afterglow.inference.gp import blocks
from grbstat.afterglow.inference.gp.kernels import REGIMES, BandKernel
from grbstat.afterglow.models.regimes import regime_of
from grbstat.arrays import Floats, Mask

if TYPE_CHECKING:
    import pandas as pd


#: A flux below this many σ has no useful logarithm, and enters as a forced flux.
DETECTION_SIGMA = 3.0


def is_faint(table: pd.DataFrame) -> Mask:
    """Mark the limits, and the fluxes too faint to count as detections."""
    weak = table["flux"] < DETECTION_SIGMA * (1 - 1e-9) * table["flux_err"]
    return (table["is_limit"] | weak).to_numpy(dtype=bool)


@dataclass(frozen=True)
class Points:
    """The rows of a table in order of band, then detections before faint points, then time."""

    rows: NDArray[np.intp]  # where each is in the table
    position: Floats  # log10 t, log10 ν, the band's number and the regime's
    level: Floats  # log10 flux; for a faint point, flux / σ
    noise: Floats  # the variance of log10 flux; for a faint point, log10 σ
    faint: Mask
    is_limit: Mask
    bands: tuple[str, ...]  # by rising frequency
    regimes: tuple[str, ...]  # of each band

    @classmethod
    def of(cls, table: pd.DataFrame, faint: Mask | None = None) -> Points:
        """Arrange a photometry table, whose `faint` rows are by default those below 3σ."""
        centres = table.groupby("band", observed=True)["nu"].median().sort_values(kind="stable")
        bands, regimes = tuple(centres.index), tuple(map(regime_of, centres))
        position = _position(table, bands, regimes)
        faint = is_faint(table) if faint is None else faint
        rows = np.lexsort((position[:, 0], faint, position[:, 2]))
        flux, error = table[["flux", "flux_err"]].to_numpy(dtype=float)[rows].T
        faint = faint[rows]
        bright = np.where(faint, 1.0, flux)
        return cls(
            rows=rows,
            position=position[rows],
            level=np.where(faint, flux / error, np.log10(bright)),
            noise=np.where(faint, np.log10(error), (error / (bright * math.log(10))) ** 2),
            faint=faint,
            is_limit=table["is_limit"].to_numpy(dtype=bool)[rows],
            bands=bands,
            regimes=regimes,
        )

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest log10 t."""
        return self.position[:, 0].min(), self.position[:, 0].max()

    def locate(self, table: pd.DataFrame) -> Floats:
        """Return the `position` of other rows in the same bands."""
        return _position(table, self.bands, self.regimes)

    def pack(
        self, kernel: BandKernel | None, names: Sequence[str]
    ) -> tuple[Floats, Floats, NDArray[np.int64]]:
        """Return the arrays that `blocks` reads, for hyperparameters in the order of `names`."""
        bands = np.zeros((len(self.bands), blocks.FINEST + 1), dtype=np.int64)
        slots = np.empty(len(self.rows), dtype=np.intp)
        edges = np.searchsorted(self.position[:, 2], np.arange(len(bands) + 1))
        size = 0
        for b, (band, regime) in enumerate(zip(bands, self.regimes, strict=True)):
            source = edges[b]
            n_faint = int(self.faint[source : edges[b + 1]].sum())
            n = edges[b + 1] - source - n_faint
            band[: blocks.AMPLITUDE] = size, source, n, n_faint
            band[blocks.FINEST] = np.argmin(self.noise[source : source + n]) if n else 0
            if kernel:
                indices = [names.index(name) for name in kernel.names(regime)]
                band[blocks.AMPLITUDE : blocks.FINEST] = [*indices, -1, -1][:5]
            for first, count in ((source, n), (source + n, n_faint)):
                slots[first : first + count] = size + np.arange(count)
                size += count + -count % WIDTH

        points = np.ones((4, size))
        points[blocks.TIME] = 1e12 * (1 + np.arange(size))  # padding is far from everything
        points[:, slots] = self.position[:, 0], self.level, self.noise, self.is_limit
        own = kernel.features(self.position, self.span) if kernel else np.empty((len(slots), 0))
        features = np.zeros((size, own.shape[1] // WIDTH * WIDTH + WIDTH))
        features[slots, : own.shape[1]] = own
        return points, features.reshape(size, -1, WIDTH).transpose(1, 0, 2).copy(), bands


def _position(table: pd.DataFrame, bands: Sequence[str], regimes: Sequence[str]) -> Floats:
    band = table["band"].map({name: i for i, name in enumerate(bands)}).to_numpy(dtype=int)
    regime = np.array([REGIMES.index(name) for name in regimes])[band]
    return np.column_stack([np.log10(table["t"]), np.log10(table["nu"]), band, regime])
