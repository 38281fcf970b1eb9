"""The broken power law beside astropy's, and its priors."""

import numpy as np
import pytest
from astropy.modeling.powerlaws import SmoothlyBrokenPowerLaw1D
from hypothesis import given
from hypothesis import strategies as st

from grbstat import InputError, afterglow
from grbstat.afterglow.models import BrokenPowerLaw

T = np.geomspace(10, 1e7, 25)


def bent(x, origin, place, before, after, width):
    curve = SmoothlyBrokenPowerLaw1D(1, place, before, after, width)
    return curve(x) / curve(origin)


@given(st.lists(st.floats(-2, 5), min_size=3, max_size=3), st.floats(0.3, 1))
def test_two_breaks_are_a_product_of_astropys(alphas, width):
    a, b, c = alphas
    values = {"alpha_1": a, "alpha_2": b, "alpha_3": c, "t_break_1": 1e3, "t_break_2": 2e5}
    flux = BrokenPowerLaw(2, nu=1e14).flux(T, 4e14, flux_0=3, beta=0.5, smoothness=width, **values)
    expected = 1.5 * bent(T, 1e4, 1e3, a, b, width) * bent(T, 1e4, 2e5, 0, c - b, width)
    np.testing.assert_allclose(flux, expected, rtol=1e-3)


def test_a_moving_spectral_break_steepens_the_decay_above_it():
    model = BrokenPowerLaw(0, spectral_break=True, t=1e4, nu=1e14)
    values = {"beta": 0.6, "beta_2": 1.1, "nu_break": 1e16, "nu_break_alpha": 0.5}
    flux = model.flux([[1e4], [1e5]], [1e13, 1e14, 1e18, 1e19], flux_0=2, alpha_1=0.9, **values)
    assert flux[0, 1] == pytest.approx(2)
    np.testing.assert_allclose(np.log10(flux[0] / flux[1]), [0.9, 0.9, 1.15, 1.15], atol=1e-6)
    np.testing.assert_allclose(np.log10(flux[0, ::2] / flux[0, 1::2]), [0.6, 1.1], atol=1e-6)


def test_breaks_lie_among_the_data_and_in_order(power_law):
    problem = afterglow.Problem(power_law[0], BrokenPowerLaw(3), "chi2")
    prior = problem.priors["t_break_2"]
    assert (prior.low, prior.high) == pytest.approx((1e4, 1e6), rel=0.02)
    assert np.exp(problem.parameters.log_prior_share) == pytest.approx(1 / 6, abs=0.01)


@pytest.mark.parametrize("breaks", [-1, 1.5, "two", 1000])
def test_the_number_of_breaks_is_checked(breaks):
    with pytest.raises(InputError, match="whole number"):
        BrokenPowerLaw(breaks)
