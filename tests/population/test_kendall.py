"""The truncated τ against its definition, against scipy, and against the normal distribution."""

import numpy as np
import pytest
from astropy import units
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from grbstat import InputError
from grbstat.population import kendall_tau
from grbstat.population.estimators.kendall import dense_ranks, score_and_variance

# Few distinct values, so that ties of every kind and bursts on their limits are common.
BURSTS = st.lists(st.tuples(*[st.integers(0, 6)] * 3), min_size=1, max_size=30)


def brute_force(z, luminosity, limit):
    total = variance = 0.0
    for level in np.unique(luminosity):
        members = (luminosity >= level) & (limit <= level)
        ranks, tied = stats.rankdata(z[members]), luminosity[members] == level
        total += np.sum(ranks.mean() - ranks[tied])
        if members.sum() > 1:
            variance += ranks.var() * tied.sum() * (~tied).sum() / (members.sum() - 1)
    return total / np.sqrt(variance) if variance else np.nan


@settings(max_examples=200)
@given(BURSTS)
def test_equals_brute_force(bursts):
    z, luminosity, margin = np.array(bursts, dtype=float).T
    expected = brute_force(z, luminosity, luminosity - margin)
    assert kendall_tau(z, luminosity, luminosity - margin) == pytest.approx(expected, nan_ok=True)


@given(BURSTS, st.integers(0, 99))
def test_a_weight_counts_as_that_many_copies(bursts, seed):
    z, luminosity, margin = np.array(bursts, dtype=float).T
    copies = np.random.default_rng(seed).integers(1, 4, len(z))
    data = dense_ranks(z), luminosity, luminosity - margin
    repeated = [np.repeat(column, copies) for column in data]
    assert score_and_variance(*data, copies.astype(float)) == pytest.approx(
        score_and_variance(*repeated, np.ones(copies.sum()))
    )


@pytest.mark.parametrize("slope", [-0.3, 0.2])
@pytest.mark.parametrize(("decimals", "tolerance"), [(12, 1e-9), (0, 0.02)])
def test_without_truncation_it_is_scipys_test(slope, decimals, tolerance):
    z, noise = np.random.default_rng(1).normal(size=(2, 400))
    z, luminosity = z.round(decimals), (slope * z + noise).round(decimals)
    test = stats.kendalltau(z, luminosity, method="asymptotic")
    expected = np.sign(test.statistic) * stats.norm.isf(test.pvalue / 2)
    assert kendall_tau(z, luminosity) == pytest.approx(expected, rel=tolerance)


def test_it_is_standard_normal_under_ragged_limits_that_rise_and_fall():
    random = np.random.default_rng(2)
    truncated, naive = [], []
    for _ in range(600):
        z, luminosity = random.uniform(0, 4, 300).round(1), random.normal(size=300).round(1)
        limit = 1.5 * np.sin(0.6 * z) - 1 + random.normal(0, 0.5, 300)
        seen = luminosity >= limit
        truncated.append(kendall_tau(z[seen], luminosity[seen], limit[seen]))
        naive.append(kendall_tau(z[seen], luminosity[seen]))
    assert abs(np.mean(truncated)) < 0.12
    assert np.std(truncated) == pytest.approx(1, abs=0.08)
    assert np.mean(naive) > 2


def test_limits_are_converted_to_the_luminosities_unit():
    z, luminosity, limit = [1, 2, 3, 4], np.array([2.0, 5, 3, 9]), np.array([1.0, 1, 2.5, 4])
    converted = kendall_tau(z, luminosity * units.W, 1e7 * limit * units.erg / units.s)
    assert converted == pytest.approx(kendall_tau(z, luminosity, limit))


def test_a_burst_below_its_limit_is_refused():
    with pytest.raises(InputError, match="position 1"):
        kendall_tau([1, 2], [3, 1], [2, 2])
