"""The light curves of a posterior, as plain numbers for the plots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from grbstat.afterglow.inference.problem import Problem
from grbstat.arrays import Floats

_GRID = 160  # times a band, besides those of the data
_MARGIN = 1.6  # how far the curves run past the data, as a factor in time


class Curves(NamedTuple):
    """Light curves in log10 mJy.

    Attributes
    ----------
    grid
        A row for each band and time: ``band``, ``t``, ``nu``, ``log10_model`` (the median of the
        draws), and ``log10_gp`` and ``log10_gp_sd``, the mean and spread of model plus process.
    draws
        log10 of the model on that grid, one row for each posterior sample.
    points
        ``log10_model`` at each row of the data.
    """

    grid: pd.DataFrame
    draws: Floats
    points: pd.DataFrame


def light_curves(problem: Problem, x: Floats) -> Curves:
    """Evaluate the model for every row of free parameters, and the process for a few of them."""
    table, points, process = problem.data.table, problem.points, problem.process()
    grid, vectors = _grid(table, points.bands), problem.parameters.values(x)
    on_grid, at_data = problem.log10_flux(grid, x), problem.log10_flux(table, x)

    totals, variances = on_grid, np.zeros(1)
    if process is not None:
        count = min(len(vectors), 24 if len(table) < 300 else 8)  # george's cost is cubic
        position = points.locate(grid)
        shifts, variances = np.swapaxes(
            [process.predict(at_data[i, points.rows], vectors[i], position) for i in range(count)],
            0,
            1,
        )
        totals = on_grid[:count] + shifts
    return Curves(
        grid=grid[["band", "t", "nu"]].assign(
            log10_model=np.median(on_grid, axis=0),
            log10_gp=totals.mean(axis=0),
            log10_gp_sd=np.sqrt(totals.var(axis=0) + variances.mean(axis=0)),
        ),
        draws=on_grid,
        points=pd.DataFrame({"log10_model": np.median(at_data, axis=0)}),
    )


def _grid(table: pd.DataFrame, bands: Sequence[str]) -> pd.DataFrame:
    """Return even times for each band, with the data's own, where a short ℓ has its features."""
    even = np.geomspace(table["t"].min() / _MARGIN, table["t"].max() * _MARGIN, _GRID)
    parts = []
    for band in bands:
        rows = table[table["band"] == band].sort_values("nu")
        own = np.sort(rows["t"])[:: 1 + len(rows) // _GRID]
        middle = rows[["nu", "nu_low", "nu_high"]].iloc[len(rows) // 2]
        parts.append(pd.DataFrame({"band": band, "t": np.union1d(even, own), **middle}))
    return pd.concat(parts, ignore_index=True)
