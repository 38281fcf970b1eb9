"""What a reader of the result must be told."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.population.estimators.bootstrap import Estimator
from grbstat.population.estimators.evolution import Root
from grbstat.population.estimators.lynden_bell import product_limit
from grbstat.population.sample.flux_limited import ROUNDING, Realisation, Sample

_BREAK_GAIN = 6.0  # χ² for two more parameters, at 95%


def root_warnings(roots: Sequence[Root], chosen: Root, k: Floats, tau: Floats) -> Iterator[str]:
    """Explain a τ(k) that does not fall through zero exactly once."""
    span = f"for k from {k[0]:g} to {k[-1]:g}"
    if math.isnan(chosen.k):
        cause = (
            f"it runs from {np.nanmin(tau):.1f} to {np.nanmax(tau):.1f}"
            if np.isfinite(tau).any()
            else "no two bursts can be compared"
        )
        yield (
            f"τ does not fall through zero {span}: {cause}. So there is no k, and no corrected "
            "luminosity function or rate. Widen k_range, try the other evolution, or fix k."
        )
        return
    if len(roots) > 1:
        found = ", ".join(f"{root.k:.2f}" for root in roots)
        yield (
            f"τ has {len(roots)} roots, at k = {found}. The results are for {chosen.k:.2f}, the "
            "nearest to zero at which τ falls. Fix k to see another."
        )
    if math.isinf(chosen.upper - chosen.lower):
        yield f"τ does not reach both +1 and −1 {span}, so the interval of k is open."


def limit_warnings(sample: Sample) -> Iterator[str]:
    """Point out a limit that is far below every burst."""
    lowest = sample.margin.min()
    if 1 < lowest < math.inf:
        yield (
            f"The faintest burst is {10**lowest:.3g} times above the flux limit. A limit set too "
            "low fakes evolution: check its value and unit."
        )


def bootstrap_warnings(k: Floats, k_range: tuple[float, float]) -> Iterator[str]:
    """Point out replicates whose k is only a bound."""
    share = np.isin(k, k_range).mean()
    if share > 0.05:
        yield f"{share:.0%} of the bootstrap replicates have no root, and take the end of k_range."


def curve_notes(estimator: Estimator, bursts: Realisation, fits: pd.DataFrame) -> Iterator[str]:
    """Say where the luminosity function rests on little."""
    values, limits = estimator.evolution.remove(bursts, estimator.root.k)
    kept = values >= estimator.floor - ROUNDING
    if not kept.all():
        yield f"Bursts fainter than luminosity_min, which count for k alone: {np.sum(~kept)}."
    sizes = product_limit(values[kept], limits[kept], np.ones(kept.sum())).brighter
    if empty := np.sum(sizes[:-1] == 0):
        yield f"Empty associated sets above luminosity_min, each counted as a set of one: {empty}."
    if len(sizes) > 10 and sizes[0] < 5:
        yield (
            f"The faintest burst has an associated set of {sizes[0]}, so the level of the rate is "
            "much less certain than its shape. A higher luminosity_min gives a firmer level."
        )
    if not fits.loc["corrected", "break_gain"] > _BREAK_GAIN:
        yield "The corrected luminosity function does not need a break: do not quote its position."
