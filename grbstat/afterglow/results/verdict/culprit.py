"""Which regime is off, when a fit has shared one regime's misfit among them all.

The model is fitted again by least squares, to a few cells and with its known errors in place of
the Gaussian process: once as it is, and once with a free factor on each regime in turn.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from grbstat.afterglow.compiled.program import Program, Step
from grbstat.afterglow.inference.gp.kernels import REGIMES
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.problem import Problem
from grbstat.afterglow.models.priors import from_unit_cube
from grbstat.afterglow.results.verdict.cells import CELL, cells_of
from grbstat.arrays import Floats

_MOST_CELLS = 100
_FROM_POSTERIOR, _FROM_PRIOR, _PRIOR_DRAWS = 4, 6, 500
_ROUNDS = (10,) * 8 + (3,) * 14  # the starts that each iteration keeps
_MODEL_ERROR = {"radio": 0.1, "optical": 0.05, "xray": 0.05}  # dex
_SHARED_ERROR, _LENGTH = 0.06, 0.6  # dex of flux, and of time
_OFFSET_PRIOR = 2.0  # dex
_DEGREES = 5.0  # of Student's t, so that a flare does not steer the fit
_STEP = 2e-3


class Refit(NamedTuple):
    """The best fit with one `regime` scaled by 10^`offset`, or with none (-1).

    `cost` is −2 ln of the posterior, and `x` the free parameters.
    """

    regime: int
    cost: float
    offset: float
    offset_error: float
    x: Floats


def refits(problem: Problem, x: Floats, rows: pd.DataFrame) -> list[Refit]:
    """Return the fit without a factor, then those with one, best first."""
    regimes = np.unique(rows.loc[~rows["is_faint"], "regime"])
    target = _Target(problem, x, rows)
    if len(regimes) < 2 or not target.free.any():
        return []
    regimes = np.append(-1, regimes)
    scaled = (target.regime == regimes[:, None]).astype(float)[:, None]

    probes = ndtri(np.random.default_rng(0).random((_PRIOR_DRAWS, target.free.sum())))
    starts = []
    for candidates, count in ((target.samples, _FROM_POSTERIOR), (probes, _FROM_PRIOR)):
        misses = target.misses(candidates)
        offsets = [np.median(misses[:, target.regime == r], axis=1) for r in regimes[1:]]
        offsets = np.nan_to_num([np.zeros(len(misses)), *offsets])[..., None] / _OFFSET_PRIOR
        v = np.concatenate([np.tile(candidates, (len(regimes), 1, 1)), offsets], axis=2)
        starts.append(_best(target.terms(v, misses, scaled), count, v)[0])
    v, terms, curvature = _descend(target, np.concatenate(starts, axis=1), scaled)

    errors = np.sqrt(np.linalg.inv(curvature)[:, -1, -1])
    found = [
        Refit(
            int(regime),
            float(cost),
            float(_OFFSET_PRIOR * own[-1]),
            float(_OFFSET_PRIOR * error),
            target.x(own),
        )
        for regime, own, cost, error in zip(regimes, v, _cost(terms), errors, strict=True)
    ]
    return [found[0], *sorted(found[1:], key=lambda each: each.cost)]


class _Target:
    """The least-squares problem, in variables whose priors are all standard normal."""

    def __init__(self, problem: Problem, x: Floats, rows: pd.DataFrame) -> None:
        width, rows = CELL, rows.assign(source=0)
        while len(cells := cells_of(rows, width)) > _MOST_CELLS and width < 2:
            width *= max(len(cells) / _MOST_CELLS, 1.3)
        self.regime, self._is_faint = cells["regime"].to_numpy(), cells["is_faint"].to_numpy()
        self._level = (cells["model"] + cells["residual"]).to_numpy()
        self._whitener = np.linalg.inv(np.linalg.cholesky(_covariance(cells))).T

        own = problem.kernel.parameters(problem.points.regimes) if problem.kernel else {}
        self.free = np.array([name not in own for name in problem.names], dtype=bool)
        cube = np.array([p.cdf(c) for p, c in zip(problem.priors.values(), x.T, strict=True)])
        self.samples = ndtri(np.clip(cube.T[:, self.free], 1e-4, 1 - 1e-4))
        self._transform, u = problem.prior_transform, np.empty(len(problem.names))
        mean = Mean.of(problem.whole, problem.data.table.iloc[cells["row"]])
        program, self._out = mean.program(problem.parameters)
        first = Step(from_unit_cube, u, problem.parameters.coefficients, program.given)
        self._program = Program(u, [first, *program.steps])

    def _cube(self, v: Floats) -> Floats:
        u = np.full((*v.shape[:-1], len(self.free)), 0.5)
        u[..., self.free] = ndtr(np.clip(v[..., : self.free.sum()], -6, 6))
        return u

    def x(self, v: Floats) -> Floats:
        return self._transform(self._cube(v))

    def misses(self, v: Floats) -> Floats:
        """Return data less model for each vector; NaN if it is impossible."""
        totals, model = self._program.map(self._cube(v).reshape(-1, len(self.free)), self._out)
        model[totals < 0] = np.nan
        return (self._level - np.maximum(model, -30.0)).reshape(*v.shape[:-1], -1)

    def terms(self, v: Floats, misses: Floats, scaled: Floats) -> Floats:
        """Return the terms whose squares add up to the cost."""
        misses = misses - _OFFSET_PRIOR * v[..., -1:] * scaled
        white = np.where(self._is_faint, np.minimum(misses, 0.0), misses) @ self._whitener
        robust = np.sign(white) * np.sqrt((_DEGREES + 1) * np.log1p(white**2 / _DEGREES))
        return np.concatenate([robust, v], axis=-1)


def _covariance(cells: pd.DataFrame) -> Floats:
    """Return the noise, plus smooth errors of the model: in each band, each regime, and all."""
    time, band, regime = (cells[name].to_numpy() for name in ("time", "band", "regime"))
    size = np.array([_MODEL_ERROR[name] for name in REGIMES])[regime]
    alike = (band[:, None] == band) / 2 + (regime[:, None] == regime) / 2
    smooth = np.outer(size, size) * alike + _SHARED_ERROR**2
    smooth *= np.exp(-0.5 * ((time[:, None] - time) / _LENGTH) ** 2)
    is_detected = ~cells["is_faint"].to_numpy()
    smooth *= np.outer(is_detected, is_detected) | np.eye(len(cells), dtype=bool)
    return smooth + np.diag(cells["variance"])


def _cost(terms: Floats) -> Floats:
    return np.nan_to_num((terms**2).sum(axis=-1), nan=np.inf)


def _best(terms: Floats, count: int, *arrays: Floats) -> list[Floats]:
    """Keep each hypothesis's `count` best starts, in each array."""
    order = np.argsort(_cost(terms), axis=1)[:, :count]
    return [array[np.arange(len(array))[:, None], order] for array in arrays]


def _descend(target: _Target, v: Floats, scaled: Floats) -> list[Floats]:
    """Run Levenberg-Marquardt from every start at once. Return each hypothesis's best end."""
    terms, eye = target.terms(v, target.misses(v), scaled), np.eye(v.shape[-1])
    damping = np.ones(v.shape[:-1])
    for count in _ROUNDS:
        v, terms, damping = _best(terms, count, v, terms, damping)
        moved = v[:, :, None] + _STEP * eye
        changes = target.terms(moved, target.misses(moved), scaled[:, None]) - terms[:, :, None]
        jacobian = np.nan_to_num(changes / _STEP)
        curvature = jacobian @ jacobian.mT + 1e-9 * eye
        gradient = jacobian @ np.nan_to_num(terms)[..., None]
        # Three dampings are tried at once, and the step that does best is taken.
        tried = damping[:, :, None] * np.array([0.05, 1.0, 20.0, np.nan])
        matrices = curvature[:, :, None] + tried[..., :3, None, None] * eye
        trials = v[:, :, None] - np.linalg.solve(matrices, gradient[:, :, None])[..., 0]
        outcomes = target.terms(trials, target.misses(trials), scaled[:, None])
        tried[..., 3] = 400 * damping
        trials = np.concatenate([trials, v[:, :, None]], axis=2)
        outcomes = np.concatenate([outcomes, terms[:, :, None]], axis=2)
        chosen = (*np.indices(damping.shape), _cost(outcomes).argmin(axis=2))
        v, terms, damping = trials[chosen], outcomes[chosen], np.clip(tried[chosen], 1e-2, 1e8)
    return [array[:, 0] for array in _best(terms, 1, v, terms, curvature)]
