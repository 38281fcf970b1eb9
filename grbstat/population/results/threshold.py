"""The threshold fit as a user gets it: numbers and tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.population.estimators.rates import Shells
from grbstat.population.estimators.threshold import COMPLETE, Threshold
from grbstat.population.results.tabulation import rate_tables

_MOST_REPLICATES = 200
_BINS = 24


@dataclass(frozen=True, eq=False, repr=False)
class ThresholdFit:
    """Luminosity function, evolution, rate and detection efficiency, fitted together.

    Fluxes are in the flux limit's unit. Where limits differ by burst, they are for the median one.

    Attributes
    ----------
    n
        The bursts fitted: those with a measured redshift, down to the stated limit.
    k, k_interval
        The best k, and its 68% interval from the profile likelihood.
    gain
        What the smooth threshold adds to 2 ln L, over a sharp one.
    flux_limit, supported_limit
        The limit tested (the faintest flux, if none was stated), and the lowest that the data
        support. They are equal unless `is_rejected`.
    half_flux, complete_flux
        Where the efficiency reaches 50% and 97%; the faintest flux, if it does so there.
    efficiency
        By ``flux``: the ``efficiency``, and the bursts ``observed`` and ``expected`` for each dex.
    profile
        By ``k``, the ``fall`` of 2 ln L from its peak.
    luminosity_min, luminosity_function, rate, binned_rate, excess
        As in `Population`, at this fit's k.
    is_rejected
        Whether the data reject a sharp threshold at `flux_limit`.

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table  # complete down to its limit
    >>> fit = population.efron_petrosian(bursts, bootstraps=0, progress=False).threshold_fit
    >>> print(fit.is_rejected, f"{fit.supported_limit:.1e}")
    False 2.0e-08
    """

    n: int
    k: float
    k_interval: tuple[float, float]
    gain: float
    is_rejected: bool
    flux_limit: float
    supported_limit: float
    half_flux: float
    complete_flux: float
    luminosity_min: float
    efficiency: pd.DataFrame
    profile: pd.DataFrame
    luminosity_function: pd.DataFrame
    rate: pd.DataFrame
    binned_rate: pd.DataFrame
    excess: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"Threshold fit of {self.n} bursts: k = {self.k:.2f} ({self.k_interval[0]:.2f} to "
            f"{self.k_interval[1]:.2f}); {COMPLETE:.0%} efficient from {self.complete_flux:.2g}."
        )


def threshold_fit(
    threshold: Threshold,
    floor: float,
    shells: Shells,
    histories: Mapping[str, Floats],
    *,
    bootstraps: int,
    seed: int,
) -> ThresholdFit:
    """Tabulate a fit, with its rate above the log10 luminosity `floor`, or its faintest burst."""
    bursts, profile, realiser = threshold.bursts, threshold.profile, threshold.realiser
    values = threshold.evolution.remove(bursts, profile.best.k)[0]
    floor = floor if np.isfinite(floor) else values.min()
    random = np.random.default_rng(seed)
    weights = (realiser.replicate(0, random).weights for _ in range(_MOST_REPLICATES)[:bootstraps])
    counts = threshold.counts(floor, shells, weights)
    tables = rate_tables(shells.scaled(realiser.share), *counts, [bursts], histories)

    likelihood, parameters = threshold.likelihood(profile.best), profile.best.parameters
    grid = np.linspace(floor, max(values.max(), floor), 60)
    ln_phi = np.array([likelihood.ln_above(value, parameters) for value in grid])
    seen, edges = np.histogram(likelihood.margin, _BINS, weights=bursts.weights)
    margins = (edges[1:] + edges[:-1]) / 2
    faintest = 10 ** np.median(realiser.sample.log10_flux_limit)
    to_flux = 1 - realiser.hardening
    k, fall = profile.falls(bursts.inflation)
    return ThresholdFit(
        n=len(values),
        k=float(profile.root.k),
        k_interval=(float(profile.root.lower), float(profile.root.upper)),
        gain=float(threshold.gain),
        is_rejected=bool(threshold.supported > 0),
        flux_limit=float(faintest / 10**threshold.edge),
        supported_limit=float(faintest * 10 ** (threshold.supported - threshold.edge)),
        half_flux=float(faintest * 10 ** (to_flux * profile.margin_at(0.5))),
        complete_flux=float(faintest * 10 ** (to_flux * profile.margin_at(COMPLETE))),
        luminosity_min=float(10**floor),
        efficiency=pd.DataFrame(
            {
                "flux": faintest * 10 ** (to_flux * margins),
                "efficiency": profile.efficiency(margins),
                "observed": seen / np.diff(edges) / to_flux,
                "expected": [likelihood.density(m, parameters) / to_flux for m in margins],
            }
        ),
        profile=pd.DataFrame({"k": k[::10], "fall": fall[::10]}),
        luminosity_function=pd.DataFrame(
            {"luminosity": 10**grid, "phi": np.exp(ln_phi - ln_phi[0])}
        ),
        **{name: tables[name] for name in ("rate", "binned_rate", "excess")},
    )
