"""Priors against scipy's distributions."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from grbstat import InputError
from grbstat.afterglow import LogUniform, Normal, Sine, Uniform
from grbstat.afterglow.models.priors import Lomax, from_unit_cube, parse_prior

LOMAX = stats.lomax(3, scale=0.06)
QUANTILES = {
    Uniform(1, 3): stats.uniform(1, 2).ppf,
    LogUniform(1e48, 1e55): stats.loguniform(1e48, 1e55).ppf,
    Lomax(0.005, 2, 0.06, 3): lambda u: LOMAX.isf(np.interp(u, [0, 1], LOMAX.sf([0.005, 2]))),
    Sine(0, math.pi / 2): lambda u: np.arccos(1 - u),
    Normal(2.2, 0.1): stats.truncnorm(-6, 6, 2.2, 0.1).ppf,
    Normal(0.2, 0.1, low=0, high=0.3): stats.truncnorm(-2, 1, 0.2, 0.1).ppf,
}


@given(st.floats(0, 1))
def test_the_unit_cube_maps_to_quantiles_and_back(u):
    x = np.empty(len(QUANTILES))
    from_unit_cube(np.full_like(x, u), np.array([p.coefficients() for p in QUANTILES]), x)
    for (prior, quantile), value in zip(QUANTILES.items(), x, strict=True):
        assert value == pytest.approx(quantile(u), rel=1e-7, abs=2e-8)
        assert prior.low <= value <= prior.high
        assert prior.cdf(value) == pytest.approx(u, abs=1e-9)


@pytest.mark.parametrize("prior", QUANTILES)
def test_the_plain_form_round_trips(prior):
    assert parse_prior(prior.settings()) == prior


@pytest.mark.parametrize(
    "value",
    [
        "2",
        True,
        math.nan,
        (1, 2),
        {"uniform": [2, 1]},
        {"uniform": [1]},
        {"uniform": ["a", 2]},
        {"log_uniform": [-4, 3]},
        {"sine": [0, 90]},
        {"normal": [0, 0]},
        {"normal": [0, 1, 9, 10]},
        {"lomax": [1, 2, 1, 0]},
        {"flat": [0, 1]},
    ],
)
def test_a_bad_prior_is_refused(value):
    with pytest.raises(InputError):
        parse_prior(value)
