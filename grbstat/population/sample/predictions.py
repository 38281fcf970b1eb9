"""Predicted redshifts as likelihoods, from which a sample's own distribution is estimated.

With x = ln(1+z), a burst's draws have a mean μ and a variance v. They are a posterior under the
training set's redshifts, so they cannot be used as they are. Two fits replace that prior:

1. *Calibration.* Among the measured bursts, p(x | flux, draws) ∝ b(x, flux) exp(−c (x − μ)² / 2v).
   The smooth function b divides the training distribution out, whatever it was, and c says how
   far the draws can be believed.
2. *Shift.* At a given flux, the bursts without a redshift are distributed as the measured ones
   times exp(θ₁x + θ₂x²): the same luminosity function, with another rate. A burst's odds of lacking
   a redshift are then a(flux) E[exp(θ₁x + θ₂x²) | flux, draws], and that logistic likelihood gives
   θ. Completeness that depends on flux goes into a, and cannot pose as a shift.

UVOT's detection joins the flux in both a and b. A burst that is dark for any reason seldom gets a
redshift, and a shift would explain that by distance alone.

Each bootstrap replicate repeats both, and then draws the redshifts.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.polynomial import legendre

from grbstat.arrays import Floats, Mask
from grbstat.population.sample.completeness import FLUX_PRIOR, flux_terms, logistic
from grbstat.population.sample.flux_limited import Sample
from grbstat.population.sample.newton import maximise

_CELLS = 72
_DEGREE = 5  # of b's polynomial in x
_FEWEST = 10  # measured bursts to calibrate on
_SKILL = 9.0  # the gain in 2 ln L, from c, below which the predictions are taken to know nothing
_SHIFT_PRIOR = np.array([2.0, 0.75])  # θ₁ = 2 is a rate (1+z)² times the measured bursts'
_IMPLAUSIBLE = 3.0  # prior widths: such a shift is selection on the features, not on redshift
_UVOT_PRIOR = 3.0


def calibrated(sample: Sample) -> Predictions | None:
    """Return the predictions of bursts above the limit, or None if they cannot be trusted."""
    if np.isfinite(sample.z).sum() < _FEWEST:
        return None
    predictions = Predictions(sample)
    is_plausible = np.hypot(*predictions.shift / _SHIFT_PRIOR) < _IMPLAUSIBLE
    return predictions if predictions.skill > _SKILL and is_plausible else None


def lacks_own_predictions(sample: Sample) -> bool:
    """Tell whether too few measured bursts have draws, so that theirs must be simulated."""
    has_draws = np.isfinite(sample.draws[np.isfinite(sample.z), 0])
    return bool(has_draws.sum() < np.clip(len(has_draws) / 2, _FEWEST, 100))


class Predictions:
    """The two fits. `skill` is what the draws add to the measured bursts' 2 ln L; `shift` is θ."""

    def __init__(self, sample: Sample) -> None:
        x, logs = np.log1p(sample.z), np.log1p(sample.draws)
        mean, variance = logs.mean(axis=1), logs.var(axis=1)
        mean = np.where(np.isnan(sample.z_out_of_fold), mean, np.log1p(sample.z_out_of_fold))
        terms, draws, self._doubt = flux_terms(sample.log10_flux), logs.shape[1], 0.0
        if lacks_own_predictions(sample):
            self._doubt = _simulate_training(
                x, terms[:, :2], mean, variance, sample.is_drawn, draws
            )
        elif np.isfinite(band := sample.uvot_band).any():
            terms = np.c_[terms, np.isnan(band), band == 7, np.nan_to_num(band - 4).clip(-3, 2) / 2]
        extra = np.full(terms.shape[1] - len(FLUX_PRIOR), _UVOT_PRIOR)
        self._prior = np.concatenate([FLUX_PRIOR, extra, _SHIFT_PRIOR])
        self._rows = rows = sample.is_drawn | (np.isfinite(x) & np.isfinite(mean))
        self._is_drawn, self._terms, self._mean = sample.is_drawn[rows], terms[rows], mean[rows]
        self._limits = np.log1p(sample.z_range[sample.is_drawn])
        x, known = x[rows & ~sample.is_drawn], ~self._is_drawn

        span = np.concatenate([x, self._mean, self._limits[self._limits[:, 0] > 0, 0]])
        self._edges = np.linspace(span.min() / 2, span.max() + 0.1, _CELLS + 1)
        self._x = (self._edges[1:] + self._edges[:-1]) / 2
        self._shift_terms = np.c_[self._x - x.mean(), (self._x - x.mean()) ** 2]
        self._variance = self._believable(variance[rows], x - self._mean[known], draws)
        self._features = self._make_features()

        covariates, cells = self._covariates(0.0)[known], self._edges.searchsorted(x) - 1
        without = _Calibration(self._features[:-1], covariates, cells, np.zeros(1))
        self._calibration = _Calibration(self._features, covariates, cells, np.ones(1))
        self.skill = 2 * (self._calibration.value - without.value)
        self.unexplained = float(np.exp(-max(self.skill, 0) / len(x)))  # 1 − R²
        chances = self._calibration.chances(self._covariates(0.0), self._calibration.best)
        start = np.zeros(len(self._prior))
        self._odds = self._fit_odds(chances, np.ones(len(known)), start, start)
        self.shift = self._odds[-2:]

    def _believable(self, variance: Floats, errors: Floats, draws: int) -> Floats:
        """Steady the variances of few draws, and scale them to the measured bursts' errors."""
        floor, trust = np.diff(self._edges)[0] ** 2 / 4, draws / (draws + 4)
        variance = variance + floor
        variance = variance**trust * np.median(variance) ** (1 - trust)
        scale = np.mean((errors - errors.mean()) ** 2 / variance[~self._is_drawn])
        return np.maximum(scale * variance, floor)

    def _covariates(self, offset: float) -> Floats:
        mean = self._mean + offset * self._is_drawn
        return np.c_[self._terms, mean / self._variance, 1 / self._variance]

    def _make_features(self) -> Floats:
        """Return the terms of ln p, of shape (parameters, covariates, cells); c's is the last."""
        scaled = np.linspace(-1, 1, _CELLS)
        ln_z = np.log(np.expm1(self._x))  # as volume and luminosity go, nearby
        shapes = [*legendre.legvander(scaled, _DEGREE).T[1:], ln_z]
        pairs = [(0, shape) for shape in shapes] + [(i, s) for i in (1, 2) for s in (scaled, ln_z)]
        pairs += [(i, scaled) for i in range(len(FLUX_PRIOR), self._terms.shape[1])]
        features = np.zeros((len(pairs) + 1, self._terms.shape[1] + 2, _CELLS))
        for feature, (covariate, shape) in zip(features, pairs, strict=False):
            feature[covariate] = shape
        features[-1, -2:] = self._x, -(self._x**2) / 2
        return features

    def _fit_odds(self, chances: Floats, weights: Floats, centre: Floats, start: Floats) -> Floats:
        def objective(p: Floats) -> tuple[float, Floats, Floats]:
            shift = np.exp(self._shift_terms @ p[-2:])
            sums = chances @ np.c_[shift, shift[:, None] * self._shift_terms]
            log_odds = self._terms @ p[:-2] + np.log(sums[:, 0])
            slopes = np.c_[self._terms, sums[:, 1:] / sums[:, :1]]
            return logistic(log_odds, slopes, self._is_drawn, weights, p - centre, self._prior)

        return maximise(objective, start)[1]

    def draw(self, resampled: Floats, random: np.random.Generator) -> Floats:
        """Return a redshift for each predicted burst, given every burst's bootstrap weight."""
        weights = resampled[self._rows]
        parameters = self._calibration.resampled(weights[~self._is_drawn])
        covariates = self._covariates(random.normal(0, self._doubt))
        chances = self._calibration.chances(covariates, parameters)
        # The prior's centre is drawn too, so that a shift which the data leave open stays open.
        centre = np.append(np.zeros(self._terms.shape[1]), random.normal(0, _SHIFT_PRIOR))
        shift = self._shift_terms @ self._fit_odds(chances, weights, centre, self._odds)[-2:]
        low, high = self._limits.T
        allowed = (self._edges[1:] > low[:, None]) & (self._edges[:-1] < high[:, None])
        totals = ((chances[self._is_drawn] + 1e-200) * allowed * np.exp(shift)).cumsum(axis=1)
        cells = np.sum(totals < random.random((len(totals), 1)) * totals[:, -1:], axis=1)
        return np.expm1(np.clip(random.uniform(*self._edges[[cells, cells + 1]]), low, high))


class _Calibration:
    """A log-linear model of which cell of x each measured burst is in."""

    def __init__(self, features: Floats, covariates: Floats, cells: Any, last: Floats) -> None:
        self._features, self._covariates = features, covariates
        self._own = np.einsum("iq,pqi->ip", covariates, features[:, :, cells])
        self._cells = cells
        self._centre = np.append(np.zeros(len(features) - 1), last)
        self._precision = np.full(len(features), 1 / 5.0**2)
        self.value, self.best, information = maximise(self._objective, self._centre)
        scores = self._own - self._expected(self.chances(covariates, self.best))
        self._influence = np.linalg.lstsq(information, scores.T, rcond=1e-14)[0]

    def chances(self, covariates: Floats, parameters: Floats) -> Floats:
        """Return the probability of each cell, for each burst."""
        logs = covariates @ np.tensordot(parameters, self._features, 1)
        chances = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -300))
        return chances / chances.sum(axis=1, keepdims=True)

    def _expected(self, chances: Floats) -> Floats:
        each = chances @ self._features.reshape(-1, _CELLS).T
        return np.einsum(
            "ipq,iq->ip", each.reshape(-1, *self._features.shape[:2]), self._covariates
        )

    def _objective(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        features, covariates = self._features, self._covariates
        chances = self.chances(covariates, parameters)
        expected, offset = self._expected(chances), parameters - self._centre
        value = np.log(chances[np.arange(len(chances)), self._cells]).sum()
        pairs = np.tensordot(covariates[:, :, None] * covariates[:, None], chances, (0, 0))
        squares = np.tensordot(
            np.einsum("pqg,qrg->prg", features, pairs), features, ((1, 2), (1, 2))
        )
        return (
            value - self._precision @ offset**2 / 2,
            (self._own - expected).sum(axis=0) - self._precision * offset,
            squares - expected.T @ expected + np.diag(self._precision),
        )

    def resampled(self, weights: Floats) -> Floats:
        """Return the parameters under bootstrap weights, to first order."""
        return self.best + self._influence @ (weights - 1)


def _simulate_training(
    x: Floats, terms: Floats, mean: Floats, variance: Floats, is_drawn: Mask, draws: int
) -> float:
    """Fill in the `mean` and `variance` that an honest model gives the bursts it was trained on.

    Its predictions follow x with a slope of R², the share of x's variance that they hold. Return
    the error that the predictions would share had it been trained on other such bursts.
    """

    def residuals(values: Floats, design: Floats) -> Floats:
        return values - design @ np.linalg.lstsq(design, values, rcond=None)[0]

    known = np.isfinite(x)
    scatter, typical = residuals(x[known], terms[known]), np.median(variance[is_drawn])
    total, chance = scatter.var() + 1e-12, typical / max(draws - 1, 1)
    share = np.clip((residuals(mean[is_drawn], terms[is_drawn]).var() - chance) / total, 0, 0.95)
    noise = np.random.default_rng(0).normal(size=known.sum())
    noise[np.lexsort((terms[known, 1], x[known]))] = noise.copy()  # whatever the rows' order
    noise = residuals(noise, np.c_[terms[known], x[known]])
    noise *= np.sqrt(share * (1 - share) * total + chance) / noise.std()
    mean[known], variance[known] = x[known] - (1 - share) * scatter + noise, typical
    return float((1 - share) * np.sqrt(total / known.sum()))
