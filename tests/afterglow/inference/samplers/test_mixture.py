import numpy as np
import pytest
from scipy import stats

from grbstat.afterglow.inference.samplers.mixture import DEGREES_OF_FREEDOM, Mixture, fit_mixture

MIXTURE = Mixture(
    np.array([0.3, 0.7]),
    np.array([[0.0, 0.0], [3.0, 1.0]]),
    np.array([[[1.0, 0.0], [0.8, 0.3]], [[0.4, 0.0], [-1.0, 2.0]]]),
)


def test_the_density_equals_scipys():
    points = np.random.default_rng(0).normal(0, 3, (50, 2))
    parts = zip(MIXTURE.shares, MIXTURE.centres, MIXTURE.factors, strict=True)
    expected = sum(
        share * stats.multivariate_t(centre, factor @ factor.T, df=DEGREES_OF_FREEDOM).pdf(points)
        for share, centre, factor in parts
    )
    np.testing.assert_allclose(np.exp(MIXTURE.log_density(points)), expected, rtol=1e-10)


@pytest.mark.parametrize("steps", [0, 10])
def test_draws_follow_the_density_and_steps_keep_it(steps):
    rng = np.random.default_rng(0)
    points = MIXTURE.draw(20_000, rng)
    for _ in range(steps):
        points = MIXTURE.step(points, rng)

    def cdf(x):
        t = stats.t(DEGREES_OF_FREEDOM)
        return 0.3 * t.cdf(x) + 0.7 * t.cdf((x - 3) / 0.4)

    assert stats.kstest(points[:, 0], cdf).pvalue > 0.01


def test_a_fit_finds_two_clusters():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(0, 1, (600, 2)), rng.normal(30, 2, (1400, 2))])
    mixture = fit_mixture(points, 2, rng)
    order = np.argsort(mixture.shares)
    assert mixture.shares[order] == pytest.approx([0.3, 0.7], abs=0.01)
    assert mixture.centres[order, 0] == pytest.approx([0, 30], abs=0.2)
    assert mixture.factors[order, 0, 0] == pytest.approx([1, 2], rel=0.1)
