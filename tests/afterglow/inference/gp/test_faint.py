"""The terms for limits and forced fluxes, against a brute-force integral."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from grbstat.afterglow.inference.gp.faint import faint_term

SIGMA = 0.02


def measurement(level, is_limit, g):
    excess = 10 ** np.minimum(g, 100) / SIGMA - level
    return special.log_ndtr(-excess) if is_limit else stats.norm.logpdf(excess) - np.log(SIGMA)


def brute_force(level, is_limit, mean, sd):
    g, step = np.linspace(min(mean - 9 * sd, -4), mean + 9 * sd, 60_001, retstep=True)
    terms = measurement(level, is_limit, g) + stats.norm.logpdf(g, mean, sd)
    return special.logsumexp(terms) + np.log(step)


@settings(max_examples=150)
@given(st.floats(-4, 3), st.booleans(), st.floats(-5, 0), st.floats(-2.5, 0.5))
def test_equals_the_integral(level, is_limit, mean, log10_sd):
    level = 2 * abs(level) + 1 if is_limit else level
    sd = 10**log10_sd
    ours = faint_term(level, np.log10(SIGMA), is_limit, mean, sd**2)
    assert ours == pytest.approx(brute_force(level, is_limit, mean, sd), abs=1e-3, rel=1e-4)


@given(st.floats(-4, 3), st.booleans(), st.floats(-8, 3))
def test_without_a_process_it_is_the_plain_density(level, is_limit, mean):
    ours = faint_term(level, np.log10(SIGMA), is_limit, mean, 0.0)
    assert ours == pytest.approx(measurement(level, is_limit, mean), abs=1e-7, rel=1e-9)


@pytest.mark.parametrize("is_limit", [False, True])
@pytest.mark.parametrize("variance", [0.0, 1e-12, 1e-6, 0.01, 10.0])
def test_far_above_a_limit_it_keeps_falling_and_stays_finite(is_limit, variance):
    """A sampler needs a slope to climb from anywhere in the prior."""
    means = np.linspace(-1, 25, 400)
    terms = np.array([faint_term(2.0, np.log10(SIGMA), is_limit, g, variance) for g in means])
    assert np.isfinite(terms).all()
    assert (np.diff(terms) < 0).all()
