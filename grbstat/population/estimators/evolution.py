"""Luminosity evolution: the g(z) for which L / g(z) is independent of redshift."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from grbstat.arrays import Floats
from grbstat.population.estimators.kendall import score_and_variance
from grbstat.population.sample.flux_limited import Realisation

_TOLERANCE = 1e-3  # in k


class Root(NamedTuple):
    """A k at which τ is zero, and those at which it is ±1 (infinite if it never is)."""

    k: float
    lower: float
    upper: float
    is_falling: bool = True


NO_ROOT = Root(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Evolution:
    """A family of curves g(z), with g(0) = 1, and the range of k to search.

    With Z = 1 + z, g is Z^k. If `z_flat` is given it is Z^k (1 + Z_f^k) / (Z^k + Z_f^k), which
    flattens beyond that redshift; for negative k, it is 1 / g of −k, so that it still does.
    """

    z_flat: float | None = None
    k_range: tuple[float, float] = (-6.0, 12.0)

    def log10_g(self, z: Floats, k: float) -> Floats:
        """Return log10 g(z)."""
        if self.z_flat is None:
            return k * np.log10(1 + z)
        floor = (1 + self.z_flat) ** -abs(k)
        return np.sign(k) * np.log10((1 + floor) / ((1 + z) ** -abs(k) + floor))

    def remove(self, bursts: Realisation, k: float) -> tuple[Floats, Floats]:
        """Return the luminosities and their limits, both divided by g(z), as log10."""
        shift = self.log10_g(bursts.z, k)
        return bursts.log10_L - shift, bursts.log10_limit - shift

    def tau(self, realisations: Sequence[Realisation], k: float) -> float:
        """Return τ(k). The scatter among realisations adds to its variance, by Rubin's rule.

        The variance is at least that of a sample with only the redshifts that are known.
        """
        pairs = [self._score(bursts, k) for bursts in realisations]
        score, variance = pairs[0]
        if len(pairs) > 1:
            score, variance = np.mean(pairs, axis=0)
            between = (1 + 1 / len(pairs)) * np.var(pairs, axis=0, ddof=1)[0]
            variance = max(variance + between, variance / realisations[0].known)
        return score / math.sqrt(variance) if variance > 0 else math.nan

    def _score(self, bursts: Realisation, k: float) -> tuple[float, float]:
        ranked = bursts.ranks, *self.remove(bursts, k)
        score, variance = score_and_variance(*ranked, bursts.weights)
        if (bursts.weights != 1).any():  # a weight of 2 is not two bursts
            variance = bursts.inflation * score_and_variance(*ranked, np.ones(len(bursts.z)))[1]
        return score, variance

    def solve(
        self, realisations: Sequence[Realisation], points: int
    ) -> tuple[Floats, Floats, list[Root]]:
        """Return k at this many `points`, τ at each, and the roots."""
        tau = cache(lambda k: self.tau(realisations, k))
        grid = np.linspace(*self.k_range, points)
        return grid, np.array([tau(k) for k in grid]), find_roots(tau, grid)

    def root_near(self, bursts: Realisation, start: Root) -> float:
        """Return a replicate's k, or the end of the range if τ keeps its sign that far."""
        score = cache(
            lambda k: score_and_variance(bursts.ranks, *self.remove(bursts, k), bursts.weights)[0]
        )
        width = min(max(start.upper - start.lower, 0.01), 2.0)
        near, side = start.k, np.sign(score(start.k))
        step = side * width / 2
        while (far := min(max(near + step, self.k_range[0]), self.k_range[1])) != near:
            if side * score(far) <= 0:
                return brentq(score, near, far, xtol=width / 100)
            near, step = far, 2 * step
        return near


def find_roots(tau: Callable[[float], float], grid: Floats) -> list[Root]:
    """Return each passage of τ through zero, by rising k.

    τ is a step function that may jitter about zero. Crossings are one root unless |τ| passes 1
    between them, and a stretch that leaves |τ| ≤ 1 on the side where it entered holds none.
    """
    grid = np.array([k for k in grid if math.isfinite(tau(k))])
    values = np.array([tau(k) for k in grid])
    if len(grid) < 2:
        return []

    def crossing(cell: int, level: float) -> float:
        def height(k: float) -> float:
            return np.nan_to_num(tau(k)) - level

        return brentq(height, grid[cell], grid[cell + 1], xtol=_TOLERANCE)

    roots = []
    for left, right in pairwise(sorted({0, *np.flatnonzero(abs(values) > 1), len(grid) - 1})):
        if values[left] * values[right] >= 0:
            continue
        side = np.sign(values[left])
        stretch = side * values[left : right + 1]
        first = left + np.flatnonzero(stretch <= 0)[0] - 1
        last = left + np.flatnonzero(stretch >= 0)[-1]
        k = (crossing(first, 1e-9 * side) + crossing(last, -1e-9 * side)) / 2
        lower = crossing(left, side) if stretch[0] > 1 else -math.inf
        upper = crossing(right - 1, -side) if stretch[-1] < -1 else math.inf
        roots.append(Root(k, min(lower, k), max(upper, k), bool(side > 0)))
    return roots


def choose(roots: Sequence[Root]) -> Root:
    """Return the root nearest to no evolution, among those where τ falls as the true one must."""
    falling = [root for root in roots if root.is_falling]
    return min(falling, key=lambda root: abs(root.k), default=NO_ROOT)
