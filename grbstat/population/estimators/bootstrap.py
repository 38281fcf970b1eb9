"""Every estimate that follows from one k, for the sample and for its bootstrap replicates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from grbstat.arrays import Floats
from grbstat.population.estimators.evolution import Evolution, Root
from grbstat.population.estimators.lynden_bell import Steps, lowest_linked, product_limit
from grbstat.population.estimators.power_law import fit_power_law
from grbstat.population.estimators.rates import Shells
from grbstat.population.sample.flux_limited import ROUNDING, Realisation
from grbstat.population.sample.realisations import Realiser

#: Arrays by name, with one row for each realisation or replicate.
Estimates = dict[str, Floats]

_MOST_POINTS = 1000


@dataclass(frozen=True)
class Estimator:
    """What stays fixed from one replicate to the next.

    Attributes
    ----------
    floor
        log10 of the de-evolved luminosity above which the rate counts bursts.
    grids
        Where to evaluate the ``corrected`` and ``raw`` luminosity functions, each from its own
        floor, and the ``observed`` luminosities and ``z``. None gives the counts in shells alone.
    """

    evolution: Evolution
    root: Root
    floor: float
    shells: Shells
    grids: dict[str, Floats] | None = None

    def central(self, realisations: Sequence[Realisation]) -> Estimates:
        """Return the estimates at the best k."""
        return _stack([self._estimate(bursts, self.root.k) for bursts in realisations])

    def replicates(self, realiser: Realiser, numbers: range, seed: int) -> Estimates:
        """Return the bootstrap replicates with these `numbers`, each with its own k."""
        random = np.random.default_rng(seed)
        rows = []
        for number in numbers:
            bursts, k = realiser.replicate(number, random), self.root.k
            if self.root.lower < self.root.upper:
                k = self.evolution.root_near(bursts, self.root)
            rows.append(self._estimate(bursts, k))
        return _stack(rows)

    def _estimate(self, bursts: Realisation, k: float) -> dict[str, Any]:
        weights = bursts.weights
        values, limits = self.evolution.remove(bursts, k)
        kept, corrected = _above(values, limits, weights, self.floor)
        steps = product_limit(*corrected)
        # Each burst stands for 1 / Φ(its limit) bursts. For one limit that rises with z, their sum
        # is C⁻ in redshift; unlike that, it holds for any limits.
        z, stands_for = bursts.z[kept], weights[kept] / steps.at(corrected[1])
        # The rate is of bursts strictly above the floor. The burst that sets the floor is there by
        # construction, and counting it would raise the rate by 1 / C⁻ of that burst.
        edge = np.array(self.floor + ROUNDING)
        counted = corrected[0] >= edge
        seen = steps.at(np.maximum(corrected[1][counted], edge)) / steps.at(edge)
        row = {"k": k, "counts": self.shells.count(z[counted], weights[kept][counted] / seen)}
        if self.grids is None:
            return row
        grids, unlimited = self.grids, np.full(len(weights), -np.inf)
        row |= _curve("corrected", steps, corrected, grids)
        for name, own_limits in (("raw", bursts.log10_limit), ("observed", unlimited)):
            _, part = _above(bursts.log10_L, own_limits, weights, grids[name][0])
            row |= _curve(name, product_limit(*part), part, grids)
        cells = grids["z"].searchsorted(z)
        for name, each in (("cumulative", stands_for), ("seen", np.ones(len(z)))):
            row[name] = np.bincount(cells, each, len(grids["z"]) + 1).cumsum()[:-1]
        return row


def _above(
    values: Floats, limits: Floats, weights: Floats, floor: float
) -> tuple[Any, tuple[Floats, Floats, Floats]]:
    floor -= ROUNDING
    kept = values >= floor
    return kept, (values[kept], np.maximum(limits[kept], floor), weights[kept])


def _curve(
    name: str, steps: Steps, bursts: tuple[Floats, Floats, Floats], grids: dict[str, Floats]
) -> dict[str, Floats]:
    return {name: steps.at(grids[name] - ROUNDING), f"{name}_fit": fit_power_law(*bursts)}


def _stack(rows: Sequence[dict[str, Any]]) -> Estimates:
    return {name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]}


def default_floor(realisations: Sequence[Realisation], evolution: Evolution, k: float) -> float:
    """Return the lowest log10 L / g(z) that the data tie to the rest, or NaN if k is."""
    if np.isnan(k):
        return np.nan
    return float(np.median([lowest_linked(*evolution.remove(b, k)) for b in realisations]))


def make_grids(
    realisations: Sequence[Realisation], evolution: Evolution, k: float, floor: float
) -> dict[str, Floats]:
    """Return the grids of `Estimator`: the bursts' own values, or evenly ranked ones among them."""

    def spread(values: list[Floats], start: float) -> Floats:
        pooled = np.sort(np.concatenate(values))
        pooled = pooled[pooled >= start]
        # The middle of each run of len(realisations) values: the median of each order statistic.
        typical = pooled[len(realisations) // 2 :: len(realisations)]
        picks = np.linspace(0, len(typical) - 1, min(len(typical), _MOST_POINTS)).round()
        return np.unique(np.append(typical[picks.astype(int)], start))

    raw, z = [bursts.log10_L for bursts in realisations], [bursts.z for bursts in realisations]
    return {
        "corrected": spread([evolution.remove(bursts, k)[0] for bursts in realisations], floor),
        "raw": spread(raw, default_floor(realisations, evolution, 0.0)),
        "observed": spread(raw, float(np.median(np.min(raw, axis=1)))),
        "z": spread(z, float(np.median(np.min(z, axis=1)))),
    }


def summarise(
    central: Floats, replicates: Floats | None, name: str, tail: float = 0.1587
) -> dict[str, Floats]:
    """Return the median over realisations as `name`, with bounds that leave a `tail` each side.

    In a small sample the replicates can fall mostly to one side; the bounds then reach the value.
    """
    value = _quantiles(central, [0.5])[0]
    lower, upper = _quantiles(central[:0] if replicates is None else replicates, [tail, 1 - tail])
    return {name: value, "lower": np.minimum(lower, value), "upper": np.maximum(upper, value)}


def _quantiles(rows: Floats, levels: list[float]) -> Floats:
    """Return quantiles over the rows that hold no NaN, if those are at least half."""
    whole = rows[np.isfinite(rows).all(axis=tuple(range(1, rows.ndim)))]
    if 2 * len(whole) < max(len(rows), 1):
        return np.full((len(levels), *rows.shape[1:]), np.nan)
    return np.quantile(whole, levels, axis=0)
