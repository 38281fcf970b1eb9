"""A mixture of Student-t distributions, fitted to samples."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grbstat.afterglow.compiled.fastmath import LN2, LOG2_E, compiled, exp2, log2
from grbstat.arrays import Floats

DEGREES_OF_FREEDOM = 10.0


@dataclass(frozen=True)
class Mixture:
    """``k`` components in ``d`` dimensions.

    Attributes
    ----------
    shares : ndarray, shape (k,)
    centres : ndarray, shape (k, d)
    factors : ndarray, shape (k, d, d)
        Lower Cholesky factors of the scale matrices.
    """

    shares: Floats
    centres: Floats
    factors: Floats

    @cached_property
    def inverses(self) -> Floats:
        """The matrices that whiten each component."""
        return np.linalg.inv(self.factors).astype(float)

    def heights(self, nu: float = DEGREES_OF_FREEDOM) -> Floats:
        """Return ln(share × density) at each component's centre."""
        d = self.centres.shape[1]
        constant = math.lgamma((nu + d) / 2) - math.lgamma(nu / 2) - d / 2 * math.log(nu * math.pi)
        log_volumes = np.log(np.diagonal(self.factors, axis1=1, axis2=2)).sum(axis=1)
        return constant + np.log(self.shares) - log_volumes

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Return ``count`` random points."""
        white: Floats = rng.standard_normal((count, self.centres.shape[1]))
        white /= np.sqrt(rng.chisquare(DEGREES_OF_FREEDOM, (count, 1)) / DEGREES_OF_FREEDOM)
        own = rng.choice(len(self.shares), count, p=self.shares)
        return self.centres[own] + np.einsum("nij,nj->ni", self.factors[own], white)

    def log_density(self, points: Floats) -> Floats:
        """Return the natural logarithm of the density at each row."""
        return self.membership(np.ascontiguousarray(points.T), DEGREES_OF_FREEDOM)[1]

    def membership(self, columns: Floats, nu: float) -> tuple[Floats, Floats]:
        """Return each component's share (k, n) of the density at points (d, n), and its ln."""
        return _membership(columns, self.centres, self.inverses, self.heights(nu), nu)


@compiled
def _membership(
    columns: Floats, centres: Floats, inverses: Floats, heights: Floats, nu: float
) -> tuple[Floats, Floats]:
    d, n = columns.shape
    terms, white, top = np.zeros((len(heights), n)), np.empty(n), np.full(n, -math.inf)
    for k in range(len(heights)):
        term = terms[k]
        for i in range(d):
            white[:] = 0.0
            for j in range(i + 1):
                weight, centre, column = inverses[k, i, j], centres[k, j], columns[j]
                for p in range(n):
                    white[p] += weight * (column[p] - centre)
            for p in range(n):
                term[p] += white[p] * white[p]
        for p in range(n):
            term[p] = heights[k] - 0.5 * (nu + d) * LN2 * log2(1.0 + term[p] / nu)
            top[p] = max(top[p], term[p])
    total = np.zeros(n)
    for term in terms:
        for p in range(n):
            term[p] = exp2(max(LOG2_E * (term[p] - top[p]), -300.0))
            total[p] += term[p]
    for p in range(n):
        top[p] += LN2 * log2(total[p])
    for term in terms:
        for p in range(n):
            term[p] /= total[p]
    return terms, top


def fit_mixture(samples: Floats, components: int, rng: np.random.Generator) -> Mixture:
    """Fit up to ``components`` components by expectation-maximisation.

    Each scale matrix is the covariance of its points, so the mixture is somewhat wider than
    they are, as a proposal should be.
    """
    _, first, repeats = np.unique(samples.sum(axis=1), return_index=True, return_counts=True)
    columns, weights = np.ascontiguousarray(samples[first].T), repeats / len(samples)
    whole = _from_groups(columns, weights[None])
    white = np.einsum("ij,jn->in", whole.inverses[0], columns)
    mixture, membership = whole, _seed_groups(white, weights, components, rng)
    for _ in range(4 + 16 // components if components > 1 else 0):
        mixture = _from_groups(columns, membership * weights)
        membership, _ = mixture.membership(columns, 1e3)  # all but Gaussian, to match the moments
    return mixture


def _seed_groups(white: Floats, weights: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Split the points among centres chosen far apart (k-means++); shape (k, n) of 0 and 1."""
    distances: list[Floats] = []
    nearest = np.ones(len(weights))
    for _ in range(count):
        odds = np.cumsum(weights * nearest + 1e-300)
        centre = white[:, np.searchsorted(odds, rng.random() * odds[-1])]
        distances.append(((white - centre[:, None]) ** 2).sum(axis=0))
        nearest = np.min(distances, axis=0)
    return (np.argmin(distances, axis=0) == np.arange(count)[:, None]).astype(float)


@compiled
def _moments(columns: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Return each group's mean and covariance. With no threads, any machine sums in one order."""
    d, n = columns.shape
    centres, spreads = np.empty((len(masses), d)), np.empty((len(masses), d, d))
    offsets = np.empty((d, n))
    for k, mass in enumerate(masses):
        for i in range(d):
            centre = 0.0
            for p in range(n):
                centre += mass[p] * columns[i, p]
            centres[k, i] = centre
            for p in range(n):
                offsets[i, p] = columns[i, p] - centre
            for j in range(i + 1):
                total = 0.0
                for p in range(n):
                    total += mass[p] * offsets[i, p] * offsets[j, p]
                spreads[k, i, j] = spreads[k, j, i] = total
    return centres, spreads


def _from_groups(columns: Floats, masses: Floats) -> Mixture:
    """Return the mixture whose components have the moments of these weighted groups."""
    d = len(columns)
    masses = masses[masses.sum(axis=1) > 1e-9]
    shares = masses.sum(axis=1)
    masses = masses / shares[:, None]
    centres, spreads = _moments(columns, masses)
    # Each group's variances are drawn towards the groups' typical ones, by a power and a floor
    # that fade as it grows. Few points cannot collapse it, and many can make it very narrow.
    points_per_dimension = (1 / (masses**2).sum(axis=1))[:, None] / d
    typical = np.linalg.cholesky(np.einsum("k,kij->ij", shares, spreads) + 1e-14 * np.eye(d))
    whiten = np.linalg.inv(typical)
    variances, axes = np.linalg.eigh(whiten @ spreads @ whiten.T)
    variances = np.maximum(variances, np.exp(-np.minimum(points_per_dimension / 2, 20)))
    variances **= points_per_dimension / (points_per_dimension + 1)
    factors = typical @ np.linalg.cholesky((axes * variances[:, None]) @ axes.mT)
    return Mixture(shares / shares.sum(), centres, factors.astype(float))
