"""Lynden-Bell's (1971) C⁻ estimate of a luminosity function from truncated data."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grbstat.arrays import Floats
from grbstat.population.estimators.kendall import truncated


class Steps(NamedTuple):
    """A cumulative luminosity function, which steps down after each of its rising `levels`."""

    levels: Floats
    fractions: Floats  # at or above each level, and then a final 0
    brighter: NDArray[np.intp]  # C⁻: the brighter bursts that would have been seen at each level

    def at(self, values: Floats) -> Floats:
        """Return the fraction of the population at or above `values`."""
        return self.fractions[self.levels.searchsorted(values)]


def c_minus(luminosity: Any, limit: Any = -np.inf) -> pd.DataFrame:
    """Return Φ(≥ L) = Π C⁻_i / (C⁻_i + 1) over the fainter bursts, given each burst's `limit`.

    An empty set would make Φ zero for all brighter bursts, so it counts as a set of one.

    Parameters
    ----------
    luminosity
        Shape (n,), in any unit.
    limit
        The lowest luminosity at which each burst would have been seen, in the same unit.

    Returns
    -------
    DataFrame
        One row for each distinct ``luminosity``, with ``phi`` and ``c_minus``.

    Examples
    --------
    >>> from grbstat import population
    >>> population.c_minus([1e50, 2e50, 4e50, 8e50])["phi"].round(6).tolist()  # with no limit
    [1.0, 0.75, 0.5, 0.25]
    """
    values, limits = truncated(luminosity, limit)
    steps = product_limit(values, limits, np.ones(len(values)))
    return pd.DataFrame(
        {"luminosity": steps.levels, "phi": steps.fractions[:-1], "c_minus": steps.brighter}
    )


def product_limit(values: Floats, limits: Floats, weights: Floats) -> Steps:
    """Return the C⁻ estimate for weighted bursts. Tied bursts make one step."""
    if not len(values):
        return Steps(values, np.zeros(1), np.zeros(0, dtype=np.intp))
    by_value, by_limit = values.argsort(), limits.argsort()
    ordered = values[by_value]
    ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    levels = ordered[ends]
    joined = limits[by_limit].searchsorted(levels, side="right")
    passed = weights[by_value].cumsum()[ends]
    brighter = joined - ends - 1
    staying = np.where(brighter > 0, weights[by_limit].cumsum()[joined - 1] - passed, 1.0)
    factors = staying / (staying + np.diff(passed, prepend=0.0))
    factors[-1] = 0.0
    return Steps(levels, np.append(1.0, factors.cumprod()), brighter)


def lowest_linked(values: Floats, limits: Floats) -> float:
    """Return the faintest value in the longest run of bursts that no empty set interrupts.

    Across an empty set the data cannot say how common the faint bursts are beside the bright ones
    (Woodroofe 1985), so the luminosity function starts above it.
    """
    steps = product_limit(values, limits, np.ones(len(values)))
    bounds = np.append(0, np.flatnonzero(steps.brighter == 0) + 1)
    return float(steps.levels[bounds[np.diff(bounds).argmax()]])
