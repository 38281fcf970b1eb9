"""What the verdict weighs: the residuals from the model alone, averaged in cells of time."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from grbstat.afterglow.inference.gp.points import DETECTION_SIGMA
from grbstat.afterglow.inference.outliers import scintillation
from grbstat.afterglow.inference.problem import Problem
from grbstat.arrays import Floats

#: The width of a cell, in dex of time.
CELL = 0.1

_LEAST_ERROR = 0.03  # dex, for a cell of any number of rows
_LIMIT_ERROR = 0.1  # dex


def rows_against(problem: Problem, x: Floats) -> pd.DataFrame:
    """Return each row that is no outlier, against the median of the model over these samples.

    A faint row's ``level`` is the most that it allows.
    """
    table, points = problem.data.table, problem.points
    model = np.median(problem.log10_flux(table, x), axis=0)
    order = np.argsort(points.rows)
    position, is_faint = points.position[order], points.faint[order]
    flux, error = table["flux"].to_numpy(), table["flux_err"].to_numpy()
    most = np.where(table["is_limit"], flux, np.maximum(flux, 0.0) + DETECTION_SIGMA * error)
    level = np.log10(np.where(is_faint, most, flux))

    # A 3σ flux is 3σ from any model below it, however many dex that is.
    above = math.log(10) * np.clip(level - model, 1e-6, None)
    noise = points.noise[order] * (above / -np.expm1(-above)) ** 2
    rows = pd.DataFrame(
        {
            "row": np.arange(len(table)),
            "time": position[:, 0],
            "band": position[:, 2].astype(int),
            "regime": position[:, 3].astype(int),
            "source": pd.factorize(table["source"])[0],
            "is_faint": is_faint,
            "level": level,
            "model": model,
            "variance": np.where(is_faint, _LIMIT_ERROR**2, noise) + scintillation(position) ** 2,
        }
    )
    return rows[problem.outliers == 0]


def cells_of(rows: pd.DataFrame, width: float = CELL) -> pd.DataFrame:
    """Average each band's and file's detections in cells of time, or keep their hardest limit.

    A cell is its middle row, with the cell's ``residual`` and its ``variance``, its ``count`` of
    rows, and their ``first`` and ``last`` time.
    """
    rows = rows.assign(residual=rows["level"] - rows["model"], slot=rows["time"] // width)
    keys = ["band", "source", "is_faint", "slot"]
    rows = rows.iloc[np.lexsort([rows["time"], *(rows[key] for key in reversed(keys))])]
    starts = np.flatnonzero(rows[keys].astype(float).diff().ne(0).any(axis=1))
    count = np.diff(starts, append=len(rows))
    residual, time = rows["residual"].to_numpy(), rows["time"].to_numpy()
    weight = 1 / (rows["variance"].to_numpy() + _LEAST_ERROR**2)
    total = np.add.reduceat(weight, starts)
    mean = np.add.reduceat(weight * residual, starts) / total
    # Rows that disagree within a cell are less precise than they claim.
    chi2 = np.add.reduceat(weight * (residual - np.repeat(mean, count)) ** 2, starts)
    variance = np.maximum(chi2 / np.maximum(count - 1, 1), 1.0) / total

    cells = rows.iloc[starts + count // 2].reset_index(drop=True)
    is_faint = cells["is_faint"].to_numpy()
    return cells.assign(
        residual=np.where(is_faint, np.minimum.reduceat(residual, starts), mean),
        variance=np.where(is_faint, cells["variance"], np.maximum(variance, _LEAST_ERROR**2)),
        count=count,
        first=time[starts],
        last=time[starts + count - 1],
    )
