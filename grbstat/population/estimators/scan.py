"""k and the low-redshift excess against the flux limit.

A limit below the one where the sample is really complete leaves a dearth of faint bursts at every
redshift, which τ takes for evolution. k then falls as the limit is raised.
"""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from grbstat.parallel import Workers, parallel_map
from grbstat.population.estimators.bootstrap import Estimator, default_floor, summarise
from grbstat.population.estimators.evolution import Evolution, Root, choose
from grbstat.population.estimators.rates import Shells
from grbstat.population.histories import madau_dickinson
from grbstat.population.sample.flux_limited import FEWEST_BURSTS, ROUNDING, Sample
from grbstat.population.sample.realisations import Realiser

_LOWER, _HIGHER = 3, 8  # limits on each side of the one used
_POINTS, _REALISATIONS, _BOOTSTRAPS = 37, 12, 60  # less than the main analysis has
_SIGNIFICANT = 2.7  # standard deviations; the largest of several correlated differences is tested


def scan_limits(
    sample: Sample,
    evolution: Evolution,
    shells: Shells,
    *,
    fixed: Root | None,
    bootstraps: int,
    seed: int,
    workers: Workers,
    progress: str | None,
) -> pd.DataFrame:
    """Repeat the analysis at other limits, from the faintest burst to the brightest quarter.

    Limits that differ by burst are all multiplied by one ``factor``, and ``flux_limit`` is their
    median. With a limit of zero, the scan tries common limits instead.
    """
    sample = sample.bounded()
    margins = np.sort(sample.margin[sample.has_firm_z])
    above = int(np.sum(margins >= -ROUNDING))
    fewest = min(max(above // 4, min(20, len(margins) // 2), FEWEST_BURSTS), len(margins))
    higher = np.linspace(max(margins[0], 0), max(margins[-fewest], 0), _HIGHER)
    steps = np.append(np.linspace(min(margins[0], 0), 0, _LOWER, endpoint=False), higher)
    steps = np.unique(np.append(steps[abs(steps) > np.ptp(steps) / 40 + ROUNDING], 0.0))
    work = partial(_at_limit, sample, evolution, shells, fixed, min(bootstraps, _BOOTSTRAPS))
    return pd.DataFrame(parallel_map(work, steps, seed=seed, workers=workers, progress=progress))


def _at_limit(
    sample: Sample,
    evolution: Evolution,
    shells: Shells,
    fixed: Root | None,
    bootstraps: int,
    raised: float,
    seed: int,
) -> dict[str, float]:
    realiser = Realiser(sample.raised(raised))
    realisations = realiser.central(seed, _REALISATIONS)
    root = choose(evolution.solve(realisations, _POINTS)[2])
    used, excess = fixed or root, [np.nan] * 3
    if np.isfinite(used.k):
        floor = default_floor(realisations, evolution, used.k)
        estimator, history = Estimator(evolution, used, floor, shells), madau_dickinson(shells.z)
        central = shells.compare(estimator.central(realisations)["counts"], history)[0]
        replicates = None
        if bootstraps:
            counts = estimator.replicates(realiser, range(bootstraps), seed + 1)["counts"]
            replicates = shells.compare(counts, history)[0]
        excess = [float(value) for value in summarise(central, replicates, "excess").values()]
    return {
        "flux_limit": 10 ** (np.median(sample.log10_flux_limit) + raised),
        "factor": 10**raised,
        "n": len(realisations[0].z),
        **dict(zip(("k", "k_lower", "k_upper"), root, strict=False)),
        **dict(zip(("excess", "excess_lower", "excess_upper"), excess, strict=True)),
    }


def drift_warning(scan: pd.DataFrame) -> str | None:
    """Say so if k falls at a higher limit by more than the loss of bursts explains."""
    errors = (scan["k_upper"] - scan["k_lower"]) / 2
    here = (scan["factor"] - 1).abs().idxmin()
    # Each sample lies within the last, so the variance of a difference is the difference of the
    # variances. The floor keeps noise in those from making a small step look significant.
    variance = np.maximum(errors**2 - errors[here] ** 2, errors**2 / 2)
    drop = ((scan["k"][here] - scan["k"]) / np.sqrt(variance))[scan["factor"] > 1 + ROUNDING]
    if not (drop > _SIGNIFICANT).any():
        return None
    worst = scan.loc[drop.idxmax()]
    return (
        f"k falls to {worst['k']:.2f} at a flux limit of {worst['flux_limit']:.2g}, by more than "
        "chance allows. The sample is probably incomplete near its limit, which fakes evolution. "
        "Raise the limit to where the scan is level."
    )
