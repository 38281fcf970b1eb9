"""Flares, the steep decay and a constant source: their shapes, numbers and priors."""

import numpy as np
import pandas as pd
import pytest
from astropy import units
from hypothesis import given
from hypothesis import strategies as st

from grbstat import InputError, afterglow
from grbstat.afterglow import LogUniform, Problem, Uniform
from grbstat.afterglow.models import Constant, Flare, SteepDecay

KEV = 2.417989e17
T = np.geomspace(100, 1e4, 41)


def photometry(nu, flux=1e-3):
    return afterglow.read(pd.DataFrame({"t": T, "nu": nu, "flux": flux, "flux_err": 0.1 * flux}))


@given(st.floats(0.1, 2), st.floats(0.5, 5), st.floats(-1, 3))
def test_a_flare_has_its_stated_shape(width, asymmetry, beta):
    rise = (1 + asymmetry) / width
    decay, x = rise / asymmetry, T / 1e3
    values = {"flare_width": width, "flare_asymmetry": asymmetry, "flare_beta": beta}
    flux = Flare().flux(T, 3 * KEV, flare_t=1e3, flare_flux=2, **values)
    expected = 2 * (rise + decay) / (decay * x**-rise + rise * x**decay) * 3**-beta
    np.testing.assert_allclose(flux, expected, rtol=1e-10)


def test_a_flare_peaks_when_it_says_and_is_as_wide():
    t = np.linspace(700, 1500, 801)
    flux = Flare().flux(t, "1 keV", flare_t=1e3, flare_flux=2, flare_width=0.2)
    assert (t[flux.argmax()], flux.max()) == pytest.approx((1e3, 2), rel=1e-6)
    assert np.ptp(t[flux > 1]) == pytest.approx(1.2 * 0.2 * 1e3, rel=0.05)


@pytest.mark.parametrize(("regime", "place"), [("radio", 0), ("Optical", 1), ("X-ray", 2)])
def test_each_shines_in_its_regime_alone(regime, place):
    nu = [3e9, 4.654e14, KEV, 1e26]
    flux = Constant(regime=regime).flux(1e4, nu, constant_flux=2, constant_beta=0.7)
    np.testing.assert_allclose(flux, 2 * np.eye(4)[place], atol=1e-200)


def test_the_steep_decay_is_a_power_law_that_does_not_diverge():
    flux = SteepDecay(t="2 min").flux([1, 60, 120, 1200], 2 * KEV, steep_flux=6, steep_alpha=3)
    np.testing.assert_allclose(flux, [24, 24, 3, 3e-3])


def test_flares_take_numbers_and_twins_keep_their_order():
    model = (Flare() + Flare(t=300)) + (Flare() + SteepDecay())
    assert model.label == "flare + flare 2 + flare 3 + steep decay"
    problem = Problem(photometry(KEV), model, "chi2")
    assert problem.priors["flare2_t"] == LogUniform(200, 450)
    assert problem.priors["flare3_t"] == problem.priors["flare_t"] == LogUniform(100 / 1.5, 1.5e4)
    assert np.exp(problem.parameters.log_prior_share) == pytest.approx(0.5, abs=0.01)
    for first, third, is_allowed in ((0.2, 0.8, True), (0.8, 0.2, False)):
        u = [{"flare_t": first, "flare3_t": third}.get(name, 0.5) for name in problem.names]
        assert np.isfinite(problem.log_likelihood(problem.prior_transform(u))) == is_allowed


def test_priors_follow_the_data_unless_they_are_given():
    table = photometry(12e9).table
    flux = Constant().suited_to(table).parameters["constant_flux"].prior
    assert (flux.low, flux.high) == pytest.approx((0, 2 * 1.3e-3 * 4**0.7))
    given = Constant(flux_range=[0, "5 uJy"]).suited_to(table)
    assert given.parameters["constant_flux"].prior == Uniform(0, 5e-3)
    assert SteepDecay().suited_to(photometry(KEV).table).t == 100
    assert Flare(t=[1, 2] * units.ks) == Flare(t=("1 ks", 2000))
    assert Flare(t=1.5 * units.ks) == Flare("1500 s") == Flare(t=(1000, 2250))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Flare(regime="gamma"), "radio or optical or xray"),
        (lambda: Flare(t=-1), "positive"),
        (lambda: Flare(t=0), "positive"),
        (lambda: Flare(t=(300, 200)), "two rising"),
        (lambda: SteepDecay(t="3 GHz"), "units like s"),
        (lambda: Problem(photometry(5e14), Flare()), "no data"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
