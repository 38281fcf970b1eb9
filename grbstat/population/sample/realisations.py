"""From a sample to realisations, in which every burst has one redshift and a weight."""

from __future__ import annotations

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.population.sample.completeness import Completeness
from grbstat.population.sample.flux_limited import Realisation, Sample, dense_ranks
from grbstat.population.sample.hardness import hardening
from grbstat.population.sample.predictions import calibrated

#: The realisations that central values rest on: of calibrated predictions, and of raw ones.
_MOST_CALIBRATED, _MOST_RAW = 40, 100


class Realiser:
    """Makes the realisations and the bootstrap replicates of the bursts above the limit.

    A replicate gives each burst an exponentially distributed weight (Rubin 1981). Drawing bursts
    with replacement would repeat some, which are then false ties, and leave out others, which opens
    empty sets in C⁻. The weights are not normalised, so they carry the count's Poisson error too.

    Attributes
    ----------
    sample
        The whole sample; without its predictions, if calibration finds that they know nothing.
    share
        The number of bursts in a realisation, over the number that they stand for.
    hardening
        The power of L by which the K-correction grows.
    """

    def __init__(self, sample: Sample) -> None:
        above, self._predictions = sample[sample.is_above], None
        if sample.is_calibrated and sample.is_drawn.any():
            self._predictions = calibrated(above) if above.is_drawn.any() else None
            if self._predictions is None:
                sample, above = sample.measured(), above.measured()
        self.sample, self._has_z = sample, np.isfinite(above.z) | above.is_drawn
        self._bursts, self._drawn = above[self._has_z], above[above.is_drawn]
        self._completeness = None
        if above.weights is None and not self._has_z.all():
            self._completeness = Completeness(above.log10_flux, ~self._has_z, above.z_range)
        self.hardening, self._hardening_error = hardening(above)
        self.share = self._has_z.sum() / above.counts_as.sum()

    def central(self, seed: int, most: int = _MOST_RAW) -> list[Realisation]:
        """Return the realisations, which differ by all that is uncertain in the predictions."""
        count = _MOST_CALIBRATED if self._predictions else self._drawn.draws.shape[1]
        random, ones = np.random.default_rng(seed), np.ones(len(self._has_z))
        return [
            self._realise(
                self._redshifts(i, random.standard_exponential(len(ones)), random),
                ones,
                self.hardening,
            )
            for i in range(min(count, most) if len(self._drawn.z) else 1)
        ]

    def replicate(self, number: int, random: np.random.Generator) -> Realisation:
        """Return a bootstrap replicate. Its `number` picks the column of raw draws."""
        resampled = random.standard_exponential(len(self._has_z))
        power = self.hardening
        if power:
            power = min(random.normal(power, self._hardening_error), 0.8)
        return self._realise(self._redshifts(number, resampled, random), resampled, power)

    def _redshifts(self, number: int, resampled: Floats, random: np.random.Generator) -> Floats:
        if self._predictions:
            return self._predictions.draw(resampled, random)
        return self._drawn.draws[:, number % self._drawn.draws.shape[1]]

    def _realise(self, drawn: Floats, resampled: Floats, power: float) -> Realisation:
        bursts = self._bursts
        z, values = bursts.z.copy(), bursts.log10_L.copy()
        if len(drawn):
            z[bursts.is_drawn], values[bursts.is_drawn] = drawn, self._drawn.log10_luminosity(drawn)
        weights = resampled[self._has_z]
        if self._completeness:
            weights = self._completeness.weights(z, resampled) * len(z) / len(resampled)
        elif bursts.weights is not None:
            weights = weights * bursts.weights / bursts.weights.mean()
        limits = values - bursts.margin.clip(0) / (1 - power)
        unexplained = self._predictions.unexplained if self._predictions else 0.0
        known = 1 - unexplained * len(drawn) / len(z)
        return Realisation(z, dense_ranks(z), values, limits, weights, known)

    def table(self, realisations: list[Realisation]) -> pd.DataFrame:
        """Return the bursts with a redshift, on both sides of the limit; medians if it is drawn."""
        sample = self.sample[np.isfinite(self.sample.z) | self.sample.is_drawn]
        z, weights = sample.z.copy(), np.full(len(sample.z), np.nan)
        z[sample.is_drawn] = np.median(sample.draws[sample.is_drawn], axis=1)
        z[sample.is_above] = np.median([bursts.z for bursts in realisations], axis=0)
        weights[sample.is_above] = np.mean([bursts.weights for bursts in realisations], axis=0)
        log10_L = np.where(sample.is_drawn, sample.log10_luminosity(z), sample.log10_L)
        return pd.DataFrame(
            {
                "grb": pd.Series(sample.names, dtype=str),
                "z": z,
                "is_predicted": sample.is_drawn,
                "flux": 10**sample.log10_flux,
                "flux_limit": 10**sample.log10_flux_limit,
                "beta": sample.correction.spectra.beta,
                "luminosity": 10**log10_L,
                "luminosity_limit": 10 ** (log10_L - sample.margin / (1 - self.hardening)),
                "is_above_limit": sample.is_above,
                "weight": weights / self.share,
            }
        )
