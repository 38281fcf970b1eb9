import numpy as np
import pytest
from scipy import stats

from grbstat.afterglow.inference.samplers import moves
from grbstat.afterglow.inference.samplers.mixture import DEGREES_OF_FREEDOM, Mixture, fit_mixture
from grbstat.afterglow.inference.samplers.warp import Warp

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


@pytest.mark.parametrize(
    "what", [None, moves.FRESH, moves.LONG, moves.JUMP, moves.WALK, moves.KICK]
)
def test_draws_follow_the_density_and_each_move_keeps_it(what):
    rng, proposal = np.random.default_rng(0), moves.pack([MIXTURE], [np.arange(2)])
    start = points = MIXTURE.draw(20_000, rng)
    for _ in range(0 if what is None else 10):
        moved, log_odds, _ = moves.propose(proposal, points, moves.JOINT, what, rng)
        log_odds += MIXTURE.log_density(moved) - MIXTURE.log_density(points)
        points = np.where((log_odds > -rng.exponential(size=20_000))[:, None], moved, points)
    assert what is None or (points != start).any(axis=1).mean() > 0.7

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


def test_blocks_hold_parameters_that_depend_on_each_other_even_without_correlation():
    x = np.random.default_rng(0).normal(size=(2000, 5))
    x[:, 1] *= np.exp(x[:, 3])
    x[:, 4] += x[:, 3]
    assert [block.tolist() for block in moves.find_blocks(x)] == [[1, 3, 4], [0], [2]]


def test_the_warp_is_undone_and_gives_its_volume():
    rng = np.random.default_rng(0)
    u = rng.beta(1, 6, (2000, 3))
    u[:, 2] = u[:, 1] + rng.uniform(0, 0.01, 2000)
    warp = Warp.of(u)
    scores = warp.from_cube(u)
    assert warp.is_bent.tolist() == [True, False, False]
    assert stats.kstest(scores[:, 0], "norm").pvalue > 0.01
    back, log_volume = warp.to_cube(scores)
    np.testing.assert_allclose(back, u, atol=1e-12)
    slopes = (warp.to_cube(scores + 1e-8)[0] - back) / 1e-8
    np.testing.assert_allclose(np.log(slopes).sum(axis=1), log_volume, atol=1e-4)
