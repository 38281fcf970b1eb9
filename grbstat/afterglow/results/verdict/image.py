"""Whether the model's image moves as far, and is as large, as VLBI finds."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from grbstat.afterglow.inference.motion import Motion
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.results.verdict.findings import Finding
from grbstat.afterglow.results.verdict.scan import LEAST_SIGMA, TOLERANCE
from grbstat.arrays import Floats

#: log10 of the factors on the model that are tried.
_DEX = np.linspace(-2.0, 2.0, 401)
_ANGLES = np.linspace(0.0, math.tau, 720, endpoint=False)


def image_misfits(problem: Problem, x: Floats) -> Iterator[Finding]:
    """Yield a finding if the positions, or the sizes, need a factor beyond the tolerance."""
    if (astrometry := problem.data.astrometry) is None:
        return
    motion, table = Motion.of(problem.whole, astrometry), astrometry.table
    offset, size = np.median([motion.evaluate(problem.parameters, row) for row in x[:16]], axis=0)
    for kind, column, model, misfit in (
        ("motion", "east", offset, _of_positions),
        ("size", "size", size, _of_sizes),
    ):
        has = table[column].notna().to_numpy()
        if not has.any():
            continue
        rows = table[has]
        chi2 = misfit(rows, model[has])
        sigma = math.sqrt(chi2[np.abs(_DEX) < TOLERANCE + 1e-9].min() - chi2.min())
        if sigma > LEAST_SIGMA:
            best = _DEX[chi2 < chi2.min() + 1e-3]  # under limits, every smaller factor ties
            yield Finding(
                kind,
                "radio",
                float(rows["t"].min()),
                float(rows["t"].max()),
                points=len(rows),
                dex=float(best[np.abs(best).argmin()]),
                sigma=sigma,
                suggestions=("structure", "medium"),
            )


def _of_positions(rows: pd.DataFrame, offset: Floats) -> Floats:
    """Return χ² at each factor, less a constant, for the best origin and position angle."""
    errors = rows[["east_err", "north_err"]].to_numpy()
    weights = np.maximum(errors, 1e-4 * errors.max()) ** -2.0
    chi2 = np.zeros((len(_DEX), len(_ANGLES)))
    for axis, weight, share in zip(("east", "north"), weights.T, (np.sin, np.cos), strict=True):
        place, model = (v - np.average(v, weights=weight) for v in (rows[axis].to_numpy(), offset))
        scale = np.outer(10**_DEX, share(_ANGLES))
        chi2 += scale * (scale * (weight @ model**2) - 2 * (weight @ (place * model)))
    return chi2.min(axis=1)


def _of_sizes(rows: pd.DataFrame, size: Floats) -> Floats:
    excess = (np.outer(10**_DEX, size) - rows["size"].to_numpy()) / rows["size_err"].to_numpy()
    return (np.where(rows["is_limit"], np.maximum(excess, 0.0), excess) ** 2).sum(axis=1)
