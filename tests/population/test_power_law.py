"""The broken power law's fit against a general optimiser and a known parent."""

import numpy as np
import pytest
from scipy.optimize import minimize

from grbstat.population.estimators.power_law import fit_power_law, log10_shape

TRUTH = (51.0, 0.3, 1.4)


def draw(n, truth=TRUTH, seed=3):
    random = np.random.default_rng(seed)
    ladder = np.linspace(48, 60, 5000)
    limits = random.uniform(49.5, 52, n)
    depth = -log10_shape(limits, *truth) - np.log10(random.random(n))
    return np.interp(depth, -log10_shape(ladder, *truth), ladder), limits


def test_it_finds_the_maximum_of_the_weighted_likelihood():
    values, limits = draw(400)
    weights = np.random.default_rng(1).exponential(size=400)

    def cost(p):
        density = 10 ** log10_shape(values - 1e-5, *p) - 10 ** log10_shape(values + 1e-5, *p)
        return -weights @ (np.log10(density) - log10_shape(limits, *p))

    best, fitted = (
        minimize(cost, TRUTH, method="Nelder-Mead"),
        fit_power_law(values, limits, weights),
    )
    assert cost(fitted[:3]) == pytest.approx(best.fun, abs=0.01)
    assert fitted[0] == pytest.approx(best.x[0], abs=0.03)


def test_it_recovers_a_break_and_seldom_finds_one_in_a_single_power_law():
    ones = np.ones(20_000)
    *fitted, gain = fit_power_law(*draw(20_000), ones)
    assert fitted == pytest.approx(TRUTH, abs=0.06)
    assert gain > 1000
    gains = [fit_power_law(*draw(400, (51, 0.7, 0.7), seed), ones[:400])[3] for seed in range(300)]
    assert 0.02 < np.mean(np.array(gains) > 6) < 0.09


def test_too_few_bursts_give_no_fit():
    assert np.isnan(fit_power_law(*draw(6), np.ones(6))).all()
