"""The refinement repairs a nested run that is deliberately wrong."""

import math

import numpy as np
import pytest
from scipy import stats

from grbstat.afterglow.inference.samplers import refinement
from grbstat.afterglow.inference.samplers.settings import Sampler
from grbstat.afterglow.inference.samplers.target import Draws, Watched


def refined(log_likelihood, start, samples=2000, hints=None, **more):
    values = np.array([log_likelihood(u) for u in start])
    nested = Draws(start, values, np.full(len(start), 1 / len(start)), 99.0, 0.1, len(start))
    likelihood = Watched(log_likelihood, lambda *_: None)
    return refinement.refine(
        likelihood, nested, Sampler(samples=samples, **more), np.random.default_rng(1), hints
    )


def log_normal(x, mean, sd):
    return -0.5 * ((x - mean) / sd) ** 2 - math.log(sd * math.sqrt(math.tau))


def test_clipped_tails_of_a_curved_posterior_grow_back():
    def banana(u):
        return log_normal(u[0], 0.5, 0.08) + log_normal(u[1], 0.2 + 4 * (u[0] - 0.5) ** 2, 0.005)

    rng = np.random.default_rng(0)
    x = stats.truncnorm(-1.2, 1.2, 0.5, 0.08).rvs(3000, rng)
    start = np.column_stack([x, rng.normal(0.2 + 4 * (x - 0.5) ** 2, 0.005)])
    draws = refined(banana, start)
    assert x.std() < 0.055
    assert draws.cube[:, 0].std() == pytest.approx(0.08, rel=0.06)
    assert draws.log_evidence == pytest.approx(0, abs=0.04)


def test_modes_get_their_true_shares():
    def two_modes(u):
        small = math.log(0.2) + log_normal(u, 0.25, 0.01).sum()
        return np.logaddexp(small, math.log(0.8) + log_normal(u, 0.7, 0.03).sum())

    rng = np.random.default_rng(0)
    start = np.vstack([rng.normal(0.25, 0.01, (2700, 4)), rng.normal(0.7, 0.03, (300, 4))])
    draws = refined(two_modes, start)
    assert (draws.cube[:, 0] < 0.4).mean() == pytest.approx(0.2, abs=0.03)
    assert draws.log_evidence == pytest.approx(0, abs=0.04)


def test_hints_bring_in_what_the_nested_run_lost(monkeypatch):
    """They lack the last parameter, as a simpler model's samples would."""

    def two_modes(u):
        near, far = log_normal(u[:3], 0.25, 0.01).sum(), log_normal(u[:3], 0.7, 0.01).sum()
        return np.logaddexp(near, math.log(3) + far) + log_normal(u[3], 0.4, 0.02)

    monkeypatch.setattr(refinement, "find_modes", lambda *_: [])
    rng = np.random.default_rng(0)
    start = rng.normal([0.25, 0.25, 0.25, 0.4], [0.01, 0.01, 0.01, 0.02], (2000, 4))
    assert refined(two_modes, start, 500).log_evidence == pytest.approx(0, abs=0.1)
    draws = refined(two_modes, start, hints=rng.normal([0.7, 0.7, 0.7, np.nan], 0.01, (200, 4)))
    assert (draws.cube[:, 0] > 0.5).mean() == pytest.approx(0.75, abs=0.04)
    assert draws.log_evidence == pytest.approx(math.log(4), abs=0.05)


def test_a_posterior_against_the_priors_edge_stays_inside():
    start = np.random.default_rng(0).uniform(0, 0.05, (3000, 2))
    draws = refined(lambda u: -30 * u.sum(), start)
    assert draws.cube.min() > 0
    assert draws.cube.mean() == pytest.approx(1 / 30, rel=0.06)
    assert draws.log_evidence == pytest.approx(-2 * math.log(30), abs=4 * draws.log_evidence_error)


def test_chains_that_cannot_move_have_no_effective_samples():
    start = np.random.default_rng(0).random((300, 2))
    allowed = set(start[:, 0])
    draws = refined(lambda u: 0.0 if u[0] in allowed else -1e6, start, samples=200, most_steps=40)
    assert draws.effective_samples < 1
