"""Dense light curves, averaged for the likelihood where that loses nothing.

Swift-XRT gives thousands of points, hundreds of them within a few per cent in time. No model
bends on that scale, so such a run enters as its weighted mean. Its scatter about that mean does
not depend on the model; it stays in ln L, where it still measures the error scale σ_h. The bins
follow from the data alone, so every model sees the same ones.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.inference.gp.kernels import ERROR_SCALE
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.models.regimes import regime_of
from grbstat.arrays import Floats, Mask

if TYPE_CHECKING:
    import pandas as pd

#: The longest bin, in dex of time.
WIDEST = 0.03
#: Data with no more rows than this are quick as they are.
FEWEST_ROWS = 250
#: A bin is split if its points stray from a straight line by more than this many σ of χ², after
#: allowing for the band's usual scatter. Flares so keep their shape.
_MOST_MISFIT = 3.0
_ALIKE = ("band", "nu", "nu_low", "nu_high", "source", "filter")


@dataclass(frozen=True)
class Scatter:
    """The part of ln L that lies within the bins: −½ (χ² / σ_h² + 2 n ln σ_h + constant)."""

    chi2: float = 0.0
    count: int = 0
    constant: float = 0.0

    def steps(self, parameters: Parameters, values: Floats) -> list[Step]:
        """Return the steps of this term, from the problem's `values`."""
        copy, scale = parameters.gather(values, [ERROR_SCALE.name])
        return [copy, Step(_within_bins, np.array([self.chi2, self.count, self.constant]), scale)]


@compiled
def _within_bins(terms: Floats, scale: Floats) -> float:
    return -0.5 * (terms[0] / scale[0] ** 2 + 2.0 * terms[1] * math.log(scale[0]) + terms[2])


def binned(table: pd.DataFrame, is_faint: Mask) -> tuple[pd.DataFrame, Scatter]:
    """Return the table with each bin in its first row's place, and what that leaves out of ln L."""
    x = np.log10(table["t"].to_numpy())
    is_short = (table["t_stop"] - table["t_start"] < WIDEST * table["t"] * math.log(10)).to_numpy()
    # Radio points scintillate from one hour to the next, which the GP must see.
    rows = np.flatnonzero(~is_faint & is_short & (table["nu"].map(regime_of) != "radio"))
    if len(table) <= FEWEST_ROWS or not len(rows):
        return table, Scatter()
    curve = table.iloc[rows].groupby(list(_ALIKE), sort=False).ngroup().to_numpy()
    order = np.lexsort((x[rows], curve))
    rows, curve = rows[order], curve[order]
    flux, error = table[["flux", "flux_err"]].to_numpy(dtype=float)[rows].T
    x, y, weight = x[rows], np.log10(flux), (math.log(10) * flux / error) ** 2

    width = np.full(len(rows), WIDEST)
    for is_last in (False, False, True):
        cell = np.floor(x / width)
        is_first = np.r_[True, (np.diff(curve) != 0) | (np.diff(cell) != 0) | (np.diff(width) != 0)]
        which = np.cumsum(is_first) - 1
        size, total, time, level, chi2 = _lines(which, curve[is_first], x, y, weight)
        if not is_last and (size > 2).any():
            usual = max(np.median((chi2 / np.maximum(size - 1, 1))[size > 2]), 1.0)
            is_bent = chi2 / usual > size - 1 + _MOST_MISFIT * np.sqrt(2.0 * size)
            width[is_bent[which]] /= 4

    several, first = size > 1, rows[is_first]
    changes = dict.fromkeys(("t", "t_start", "t_stop"), 10**time)
    changes |= {"flux": 10**level, "flux_err": 10**level * math.log(10) / np.sqrt(total)}
    result = table.copy()
    for name, values in changes.items():
        result.iloc[first[several], result.columns.get_loc(name)] = values[several]
    kept = np.ones(len(table), dtype=bool)
    kept[rows[~is_first]] = False
    lost = int((~kept).sum())
    constant = lost * math.log(2 * math.pi) - np.log(weight).sum() + np.log(total).sum()
    return result[kept], Scatter(chi2.sum(), lost, constant)


def _lines(which: Floats, curve: Floats, x: Floats, y: Floats, weight: Floats) -> list[np.ndarray]:
    """Return each bin's size, weight, mean time and level, and χ² about a line through them.

    A line's slope comes from the bin with its neighbours, so that it takes no freedom from the bin.
    """
    size, total = np.bincount(which), np.bincount(which, weight)
    time, level = np.bincount(which, weight * x) / total, np.bincount(which, weight * y) / total
    dx, dy = x - time[which], y - level[which]
    xx, xy = np.bincount(which, weight * dx * dx), np.bincount(which, weight * dx * dy)
    gap, rise = np.diff(time), np.diff(level)
    pull = (np.diff(curve) == 0) * (gap < 5 * WIDEST) / (1 / total[1:] + 1 / total[:-1])
    for side in (slice(1, None), slice(None, -1)):
        xx[side] += pull * gap * gap
        xy[side] += pull * gap * rise
    slope = (xy - 1.0) / (xx + 1.0)  # where nothing says otherwise, it fades as 1/t
    return [size, total, time, level, np.bincount(which, weight * (dy - slope[which] * dx) ** 2)]
