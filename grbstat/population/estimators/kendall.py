"""Kendall's τ for truncated data (Efron & Petrosian 1992), in O(n log n).

The associated set of burst i holds every burst j that is at least as luminous, and that would have
been seen with i's luminosity: limit_j ≤ L_i ≤ L_j. If L is independent of z, each member is as
likely as any other to be the faintest, so the rank of z_i in the set is uniform. This asks nothing
of the limits: they may differ from burst to burst, and need not rise with z.
"""

from __future__ import annotations

import math
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.population.sample.flux_limited import dense_ranks
from grbstat.population.sample.quantities import per_burst, refuse
from grbstat.quantities import numbers


def kendall_tau(z: Any, luminosity: Any, limit: Any = -np.inf) -> float:
    """Return τ = Σ(E_i − R_i) / √ΣV_i, which is standard normal if L is independent of z.

    τ is positive if L rises with z, and NaN if no two bursts can be compared. Ties take their mean
    rank, and V allows for them.

    Parameters
    ----------
    z, luminosity
        Shape (n,). Only the order matters, so logarithms do as well.
    limit
        The lowest luminosity at which each burst would have been seen, on the same scale.

    Returns
    -------
    float

    Examples
    --------
    >>> from grbstat import population
    >>> z, luminosity = [1, 2, 3, 4], [1e50, 2e50, 4e50, 8e50]
    >>> round(population.kendall_tau(z, luminosity), 2)
    2.04
    >>> limits = [0.5e50, 0.9e50, 3e50, 5e50]  # which leave only one pair to compare
    >>> round(population.kendall_tau(z, luminosity, limits), 2)
    1.0
    """
    values, limits = truncated(luminosity, limit)
    z = per_burst(z, "z", len(values))
    refuse(np.isnan(z), z, "z", "a number")
    score, variance = score_and_variance(dense_ranks(z), values, limits, np.ones(len(z)))
    return score / math.sqrt(variance) if variance > 0 else math.nan


def truncated(luminosity: Any, limit: Any) -> tuple[Floats, Floats]:
    """Return a caller's luminosities and limits as arrays, with none below its limit."""
    unit = getattr(luminosity, "unit", None) or ""
    values = numbers(luminosity, unit, "luminosity")
    if values.ndim != 1 or not values.size:
        raise InputError(f"luminosity must hold one value a burst, but has shape {values.shape}.")
    limits = per_burst(limit, "limit", len(values), unit).copy()
    refuse(~(values >= limits), values, "luminosity", "at or above its limit")
    return values, limits


def score_and_variance(
    ranks: NDArray[np.intp], values: Floats, limits: Floats, weights: Floats
) -> tuple[float, float]:
    """Return 2 Σ(E_i − R_i) and its variance. The variance holds for whole-number weights."""
    # numpy's sort is several times quicker than numba's.
    return _sweep(ranks, values, limits, weights, values.argsort(), limits.argsort())


@numba.njit(cache=True)
def _change(tree: Floats, at_rank: Floats, rank: int, weight: float) -> float:
    """Add `weight` at a rank of a Fenwick tree, and return the change in Σ (tie size)³."""
    node = rank + 1
    while node < len(tree):
        tree[node] += weight
        node += node & -node
    before = at_rank[rank]
    at_rank[rank] += weight
    return at_rank[rank] ** 3 - before**3


@numba.njit(cache=True, error_model="numpy")
def _sweep(
    ranks: NDArray[np.intp],
    values: Floats,
    limits: Floats,
    weights: Floats,
    by_value: NDArray[np.intp],
    by_limit: NDArray[np.intp],
) -> tuple[float, float]:
    """Rise through the luminosities. A burst joins the set at its limit and leaves at its value."""
    n = len(values)
    tree, at_rank = np.zeros(n + 1), np.zeros(n)
    size = cubes = score = variance = 0.0
    joined = first = 0
    while first < n:
        level = values[by_value[first]]
        while joined < n and limits[by_limit[joined]] <= level:
            burst = by_limit[joined]
            cubes += _change(tree, at_rank, ranks[burst], weights[burst])
            size += weights[burst]
            joined += 1
        last, tied = first, 0.0
        while last < n and (last == first or values[by_value[last]] == level):
            burst = by_value[last]
            node, nearer = ranks[burst], 0.0
            while node:
                nearer += tree[node]
                node &= node - 1
            score += weights[burst] * (size - at_rank[ranks[burst]] - 2 * nearer)
            tied += weights[burst]
            last += 1
        if size > 1:
            # Tied luminosities are a draw without replacement from the set's mean ranks.
            variance += (size**3 - cubes) / (3 * size) * tied * (size - tied) / (size - 1)
        for burst in by_value[first:last]:
            cubes += _change(tree, at_rank, ranks[burst], -weights[burst])
        size -= tied
        first = last
    return score, variance
