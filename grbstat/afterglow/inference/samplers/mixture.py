"""A mixture of Student-t distributions, fitted to samples and used to propose moves."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from grbstat.arrays import Floats

DEGREES_OF_FREEDOM = 10.0
STEPS = 10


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

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Return ``count`` random points."""
        white: Floats = rng.standard_normal((count, self.centres.shape[1]))
        white /= np.sqrt(rng.chisquare(DEGREES_OF_FREEDOM, (count, 1)) / DEGREES_OF_FREEDOM)
        return self._placed(white, rng.choice(len(self.shares), count, p=self.shares))

    def step(self, points: Floats, rng: np.random.Generator) -> Floats:
        """Move each point at random, in a way that is reversible under this distribution.

        A point takes a Crank-Nicolson step of random length within one of its components. For
        half the points it is short, and ends at that place in another, which links the modes.
        """
        count, d = points.shape
        own = _choose(self.log_terms(points), rng)
        white = np.einsum("nij,nj->ni", self.inverses[own], points - self.centres[own])
        # A t variate is a Gaussian of random width, and this is that width given the point.
        squares = DEGREES_OF_FREEDOM + (white**2).sum(axis=1, keepdims=True)
        width = np.sqrt(squares / rng.chisquare(DEGREES_OF_FREEDOM + d, (count, 1)))
        jumps = rng.random(count) < 0.5
        length = np.where(jumps, 0.1, rng.uniform(0.1, 1.0, count))[:, None]
        white = np.sqrt(1 - length**2) * white + length * width * rng.standard_normal((count, d))
        other = rng.choice(len(self.shares), count, p=self.shares)
        return self._placed(white, np.where(jumps, other, own))

    def walk(self, points: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Take a random walk's step in the shape of one of each point's components.

        Unlike `step`, this feels no pull towards the centres, so it can enter a tail that the
        mixture lacks. Returns the new points, and ln of the chance of going back over forth.
        """
        count, d = points.shape
        before = self.log_terms(points)
        own = _choose(before, rng)
        length = 2.4 / math.sqrt(d) * np.exp(rng.uniform(-1.0, 0.5, (count, 1)))
        moved = points + self._placed(length * rng.standard_normal((count, d)), own)
        moved -= self.centres[own]
        change = log_softmax(self.log_terms(moved), axis=0) - log_softmax(before, axis=0)
        return moved, change[own, np.arange(count)]

    def _placed(self, white: Floats, component: np.ndarray) -> Floats:
        return self.centres[component] + np.einsum("nij,nj->ni", self.factors[component], white)

    def log_density(self, points: Floats) -> Floats:
        """Return the natural logarithm of the density at each row."""
        terms = self.log_terms(points)
        top = terms.max(axis=0)
        return top + np.log(np.exp(terms - top).sum(axis=0))

    def log_terms(self, points: Floats, nu: float = DEGREES_OF_FREEDOM) -> Floats:
        """Return ln(share × density) for each component and point, shape (k, n)."""
        d = points.shape[1]
        squares = np.empty((len(self.shares), len(points)))
        for k, inverse in enumerate(self.inverses):
            white = (points - self.centres[k]) @ inverse.T
            squares[k] = np.einsum("ij,ij->i", white, white)
        constant = math.lgamma((nu + d) / 2) - math.lgamma(nu / 2) - d / 2 * math.log(nu * math.pi)
        log_volumes = np.log(np.diagonal(self.factors, axis1=1, axis2=2)).sum(axis=1)
        heights = constant + np.log(self.shares) - log_volumes
        return heights[:, None] - (nu + d) / 2 * np.log1p(squares / nu)


def _choose(log_terms: Floats, rng: np.random.Generator) -> np.ndarray:
    """Draw each point's component, in proportion to its terms."""
    return np.argmax(log_terms + rng.gumbel(size=log_terms.shape), axis=0)


def fit_mixture(samples: Floats, components: int, rng: np.random.Generator) -> Mixture:
    """Fit up to ``components`` components by expectation-maximisation.

    Each scale matrix is the covariance of its points, so the mixture is somewhat wider than
    they are, as a proposal should be.
    """
    points, repeats = np.unique(samples, axis=0, return_counts=True)
    weights = repeats / len(samples)
    d = points.shape[1]
    spread = np.atleast_2d(np.cov(points.T, aweights=weights, ddof=0)) + 1e-14 * np.eye(d)
    white = points @ np.linalg.inv(np.linalg.cholesky(spread)).T
    membership = _seed_groups(white, weights, components, rng)
    for _ in range(STEPS):
        mixture = _from_groups(points, membership * weights)
        terms = mixture.log_terms(points, nu=1e3)  # all but Gaussian, to match the moments
        membership = np.exp(terms - terms.max(axis=0))
        membership /= membership.sum(axis=0)
    return mixture


def _seed_groups(white: Floats, weights: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Split the points among centres chosen far apart (k-means++); shape (k, n) of 0 and 1."""
    distances: list[Floats] = []
    nearest = np.ones(len(white))
    for _ in range(count):
        odds = weights * nearest + 1e-300
        centre = white[rng.choice(len(white), p=odds / odds.sum())]
        distances.append(((white - centre) ** 2).sum(axis=1))
        nearest = np.min(distances, axis=0)
    return (np.argmin(distances, axis=0) == np.arange(count)[:, None]).astype(float)


def _from_groups(points: Floats, masses: Floats) -> Mixture:
    """Return the mixture whose components have the moments of these weighted groups."""
    d = points.shape[1]
    masses = masses[masses.sum(axis=1) > 1e-9]
    shares = masses.sum(axis=1)
    masses = masses / shares[:, None]
    centres = masses @ points
    spreads = np.empty((len(shares), d, d))
    for k, mass in enumerate(masses):
        offsets = points - centres[k]
        spreads[k] = (offsets.T * mass) @ offsets
    # Each group's variances are drawn towards the groups' typical ones, by a power and a floor
    # that fade as it grows. Few points cannot collapse it, and many can make it very narrow.
    points_per_dimension = (1 / (masses**2).sum(axis=1))[:, None] / d
    typical = np.linalg.cholesky(np.average(spreads, axis=0, weights=shares) + 1e-14 * np.eye(d))
    whiten = np.linalg.inv(typical)
    variances, axes = np.linalg.eigh(whiten @ spreads @ whiten.T)
    variances = np.maximum(variances, np.exp(-np.minimum(points_per_dimension / 2, 20)))
    variances **= points_per_dimension / (points_per_dimension + 1)
    factors = typical @ np.linalg.cholesky((axes * variances[:, None]) @ axes.mT)
    return Mixture(shares / shares.sum(), centres, factors.astype(float))
