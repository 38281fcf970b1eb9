"""What a sampler sees of a problem, and what it hands back."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats
from grbstat.errors import RunError

#: Stands in for a log-likelihood of minus infinity. MultiNest would discard such a point, and
#: with it the share of the prior that it represents.
IMPOSSIBLE = -1e30
#: A run stops if this many calls in a row, from the first, are impossible.
PATIENCE = 50_000
#: Seconds between two reports of progress.
TICK_SECONDS = 0.2


class Target(Protocol):
    """The part of a ``Problem`` that samplers use."""

    @property
    def names(self) -> Sequence[str]:
        """The free parameters."""

    def prior_transform(self, u: Floats, /) -> Floats:
        """Map a point of the unit cube to parameters."""

    def log_likelihood(self, x: Floats, /) -> float:
        """Return the natural logarithm of the likelihood."""

    def fingerprint(self) -> str:
        """Return text that changes whenever the posterior does."""


@dataclass(frozen=True)
class Draws:
    """Weighted posterior draws in the unit cube, with the evidence.

    Attributes
    ----------
    cube : ndarray, shape (n, n_parameters)
    log_likelihood, weights : ndarray, shape (n,)
        The weights sum to one.
    log_evidence, log_evidence_error : float
        Natural logarithm of the evidence, and its standard error.
    effective_samples : float
        The number of independent draws that these are worth.
    """

    cube: Floats
    log_likelihood: Floats
    weights: Floats
    log_evidence: float
    log_evidence_error: float
    effective_samples: float


def resample(weights: Floats, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Return shuffled row numbers by systematic resampling, which adds the least noise."""
    edges = np.cumsum(weights)
    rows = np.searchsorted(edges, (rng.random() + np.arange(count)) / count * edges[-1])
    return rng.permutation(rows)


def nested_draws(
    cube: Floats, log_likelihood: Floats, weights: Floats, log_evidence: float, live_points: int
) -> Draws:
    """Wrap a nested run's points; the error is Skilling's sqrt(information / live points)."""
    weights = weights / weights.sum()
    information = max(float(weights @ (log_likelihood - log_evidence)), 0.0)
    error = math.sqrt(information / live_points)
    return Draws(cube, log_likelihood, weights, log_evidence, error, 1 / float(weights @ weights))


class ModelFailure(Exception):
    """The likelihood raised, or was not a number, at a point of the unit cube."""

    def __init__(self, cube: Floats, what: str) -> None:
        super().__init__(cube, what)
        self.cube, self.what = cube, what

    def explain(self, target: Target) -> RunError:
        """Return the error for the user, with the parameters by name."""
        values = target.prior_transform(self.cube)
        pairs = zip(target.names, values, strict=True)
        where = ", ".join(f"{name}={float(value)!r}" for name, value in pairs)
        return RunError(f"{self.what} at {where}")


def cube_function(target: Target) -> Callable[[Floats], float]:
    """Return the log-likelihood as a function on the unit cube, the leanest that is offered."""
    if hasattr(target, "cube_likelihood"):
        function: Callable[[Floats], float] = target.cube_likelihood()
        return function
    transform, log_likelihood = target.prior_transform, target.log_likelihood
    return lambda u: log_likelihood(transform(u))


class Watched:
    """A log-likelihood on the unit cube that is counted, checked and always finite.

    Parameters
    ----------
    function : callable
        The log-likelihood of a point of the unit cube.
    tick : callable
        Called a few times a second with the calls so far and the highest log-likelihood.
    """

    def __init__(
        self, function: Callable[[Floats], float], tick: Callable[[int, float], None]
    ) -> None:
        self.function = function
        self.tick = tick
        self.calls = 0
        self.best = IMPOSSIBLE
        self.journal: Callable[[Floats, Callable[[Floats], Floats]], Floats] | None = None
        self._next_tick = 0.0

    def many(self, points: Floats) -> Floats:
        """Return the log-likelihood at each row, or -inf outside the unit cube."""
        inside = ((points > 0) & (points < 1)).all(axis=1)
        values = np.full(len(points), -np.inf)
        if self.journal is None:
            values[inside] = self._together(points[inside])
        else:
            values[inside] = self.journal(points[inside], self._together)
        return values

    def _together(self, points: Floats) -> Floats:
        function: Any = self.function
        if not getattr(function, "is_compiled", False):
            return np.array([self.evaluate(u) for u in points])
        values = np.maximum(function.many(points), IMPOSSIBLE)
        self.calls += len(points)
        self.best = values.max(initial=self.best)
        self._tick_if_due()
        return values

    def _tick_if_due(self) -> None:
        if time.monotonic() > self._next_tick:
            self.tick(self.calls, self.best)
            self._next_tick = time.monotonic() + TICK_SECONDS

    def evaluate(self, u: Floats) -> float:
        """Return the log-likelihood, or raise ``ModelFailure``."""
        try:
            value = float(self.function(u))
        except RunError:
            raise  # a user's Model has named its parameters already
        except Exception as error:
            what = f"The model raised {type(error).__name__}: {error}"
            raise ModelFailure(u.copy(), what) from error
        self.calls += 1
        if not IMPOSSIBLE < value <= self.best:
            value = self._unusual(u, value)
        self._tick_if_due()
        return value

    def _unusual(self, u: Floats, value: float) -> float:
        if math.isnan(value) or value == math.inf:
            raise ModelFailure(u.copy(), f"The log-likelihood is {value}")
        if value > IMPOSSIBLE:
            self.best = value
            return value
        if self.best == IMPOSSIBLE and self.calls >= PATIENCE:
            raise RunError(
                f"The likelihood is zero at each of {PATIENCE:,} draws from the prior. "
                "Check that the priors allow a model that is finite and positive at every point."
            )
        # Nested sampling cannot order equal values, so a hash of the point breaks the tie.
        return IMPOSSIBLE * (1.0 + float(u.sum()) * 1e6 % 1.0)
