"""The filter-by-filter likelihood, against sums that need no approximation."""

import numpy as np
import pytest
from scipy import stats

from grbstat.afterglow.photoz import likelihood

RNG = np.random.default_rng(0)
DIRECTIONS = RNG.normal(0, 0.3, (2, 7, 1)).astype(np.float32)
SHARED = 0.01 * (np.eye(4) + 0.5)
SCATTER = np.full((4, 1), 0.02)
COVARIANCE = DIRECTIONS[:, :4, 0].T @ DIRECTIONS[:, :4, 0] + SHARED + np.diag(SCATTER[:, 0])
LESS_FIRST = np.eye(4)[1:] - np.eye(4)[0]
COLOURS = stats.multivariate_normal(np.zeros(3), LESS_FIRST @ COVARIANCE @ LESS_FIRST.T, seed=1)


def found(observed, last="detection"):
    kinds = np.array(["detection"] * 3 + [last])
    arrays = np.zeros((7, 1)), DIRECTIONS, SCATTER, SHARED, np.array(observed), kinds, np.zeros(4)
    return likelihood._condition(*arrays, stray=0.0)[0, 0]


@pytest.fixture(autouse=True)
def _without_tails(monkeypatch):
    for name in ("_BLUNDER", "_WRONG_LIMIT"):
        monkeypatch.setattr(likelihood, name, 0.0)


def test_detections_give_the_gaussian_density_of_the_colours():
    observed = [5.0, 5.3, 4.6, 5.1]
    assert found(observed) == pytest.approx(COLOURS.logpdf(LESS_FIRST @ observed), abs=1e-4)


def test_a_limit_gives_its_integral():
    fainter = np.linspace(-6, -0.4, 5000)
    density = COLOURS.pdf(np.column_stack([np.full((5000, 2), [0.3, -0.4]), fainter]))
    expected = np.log(np.trapezoid(density, fainter))
    assert found([5.0, 5.3, 4.6, 4.6], "limit") == pytest.approx(expected, abs=1e-3)


def test_the_dust_prior_is_a_distribution_at_every_redshift():
    np.testing.assert_allclose(likelihood.Tuning().dust_prior().sum(axis=0), 1)
