"""Weights with which the bursts that have a redshift stand for those that have none."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from grbstat.arrays import Floats, Mask
from grbstat.population.sample.newton import maximise

#: Widths of the normal priors on the coefficients of `flux_terms`.
FLUX_PRIOR = np.array([10.0, 1.0, 1.0, 1.0])


def flux_terms(log10_flux: Floats) -> Floats:
    """Return a column of ones and three smooth functions of flux, each with a scatter near 1.

    Two are of the flux's rank, so that the odd very bright burst bends nothing.
    """
    ordered = np.sort(log10_flux)
    rank = (ordered.searchsorted(log10_flux) + ordered.searchsorted(log10_flux, "right")) / 2
    rank = (rank / len(ordered) - 0.5) * np.sqrt(12)
    scaled = (log10_flux - log10_flux.mean()) / max(log10_flux.std(), 1e-3)
    return np.c_[np.ones(len(rank)), scaled, rank, rank**2 - 1]


def logistic(
    log_odds: Floats, slopes: Floats, is_missing: Mask, weights: Floats, offset: Floats, sd: Floats
) -> tuple[float, Floats, Floats]:
    """Return the `newton.Objective` of the `log_odds` that each burst `is_missing` a redshift.

    `slopes` is their gradient, and the parameters are `offset` from normal priors of width `sd`.
    """
    chance = expit(log_odds)
    value = float(weights @ (is_missing * log_odds - np.logaddexp(0, log_odds)))
    gradient = (weights * (is_missing - chance)) @ slopes
    information = (slopes.T * (weights * chance * (1 - chance))) @ slopes + np.diag(sd**-2.0)
    return value - np.sum((offset / sd) ** 2) / 2, gradient - offset / sd**2, information


class Completeness:
    """The odds that a burst lacks a redshift, as a smooth function of its flux."""

    def __init__(self, log10_flux: Floats, is_missing: Mask, z_range: Floats) -> None:
        self._terms, self._is_missing = flux_terms(log10_flux), is_missing
        self._z_range = z_range[is_missing]
        self._best = self._fit(np.ones(len(is_missing)), np.zeros(len(FLUX_PRIOR)))

    def _fit(self, weights: Floats, start: Floats) -> Floats:
        terms, is_missing = self._terms, self._is_missing
        return maximise(
            lambda p: logistic(terms @ p, terms, is_missing, weights, p, FLUX_PRIOR), start
        )[1]

    def weights(self, z: Floats, resampled: Floats) -> Floats:
        """Return the weights of the bursts at `z`, given every burst's bootstrap weight.

        Each burst without a redshift shares its own weight among those within its redshift limits,
        in proportion to their odds. Without limits, that makes a weight 1 / completeness.
        """
        odds = np.exp(self._terms[~self._is_missing] @ self._fit(resampled, self._best))
        own, order = resampled[~self._is_missing], z.argsort()
        first = z[order].searchsorted(self._z_range[:, 0])
        end = z[order].searchsorted(self._z_range[:, 1], "right")
        first, end = np.where(first < end, [first, end], [[0], [len(z)]])
        claims = np.append(0, (odds * own)[order].cumsum())
        gifts = resampled[self._is_missing] / np.maximum(claims[end] - claims[first], 1e-9)
        steps = np.bincount(first, gifts, len(z) + 1) - np.bincount(end, gifts, len(z) + 1)
        received = np.empty(len(z))
        received[order] = steps.cumsum()[:-1]
        return own * (1 + odds * received.clip(0))
