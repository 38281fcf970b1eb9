"""The threshold fit, and the limit that the headline figures come from."""

from functools import partial

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import approx_fprime

from grbstat import population
from grbstat.population.estimators.evolution import Evolution
from grbstat.population.estimators.likelihood import Likelihood, ln_efficiency
from grbstat.population.histories import STANDARD
from grbstat.population.sample.flux_limited import Realisation

analyse = partial(population.efron_petrosian, bootstraps=0, progress=False)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")


def ramp(flux):
    """A shape that the fit does not assume, complete from 2e-8."""
    return np.log10(flux / 2e-9)


def test_the_likelihood_is_the_integral_and_has_its_gradient():
    table = population.simulate(50).table
    z, values = table["z"].to_numpy(), np.log10(table["luminosity"].to_numpy())
    limits = np.log10(population.luminosity(z, 2e-8))
    likelihood = Likelihood(Realisation(z, None, values, limits, 1 + z), Evolution(), 1.5)
    p = np.array([0.5, 0.8, 0.9, 0.5, -1.0, -4.0, 0.3, 0.4, -2.0, 1.0, 0.2])

    def integrand(m, limit):
        ln_eta = ln_efficiency(np.array([m]), p[-4:])[0][0]
        return np.exp(likelihood.basis(np.array([limit + m]))[0] @ p[:-4] + ln_eta)

    top = likelihood.margin.max() + 2
    direct = [np.log(quad(integrand, 0, top, (limit,))[0]) for limit in likelihood.limits[:4]]
    np.testing.assert_allclose(likelihood.ln_seen(p)[:4], direct, atol=2e-3)
    numerical = approx_fprime(p, lambda q: likelihood(q)[0], 1e-7)
    np.testing.assert_allclose(likelihood(p)[1], numerical, rtol=1e-3, atol=1e-3)


def test_a_fading_threshold_is_found_and_keeping_the_stated_limit_fails():
    mock = population.simulate(4000, k=0, flux_limit=2e-9, efficiency=ramp, seed=3)
    result = analyse(mock.table, sky_fraction=1, duration=mock.duration)
    fit = result.threshold_fit
    assert result.stated.k > 1
    assert [result.k, fit.k] == pytest.approx([0, 0], abs=0.5)
    assert fit.is_rejected
    assert result.flux_limit == pytest.approx(fit.supported_limit)
    assert np.log10([fit.half_flux / 6.3e-9, fit.supported_limit / 2e-8]) == pytest.approx(
        0, abs=0.2
    )
    assert fit.excess.loc[STANDARD, "excess"] == pytest.approx(1, abs=0.2)
    rate = np.interp(2, fit.rate["z"], fit.rate["rate"])
    assert rate == pytest.approx(mock.rate(2, fit.luminosity_min), rel=0.3)
    assert fit.efficiency["expected"].sum() == pytest.approx(fit.efficiency["observed"].sum(), 0.03)
    assert "reject the stated flux limit" in result.warnings[0]


def test_the_headline_is_the_analysis_at_the_supported_limit_and_the_stated_one_can_be_kept():
    table = population.simulate(600, k=0, flux_limit=2e-9, efficiency=ramp).table
    result, kept = analyse(table), analyse(table, threshold="stated")
    assert result.k == analyse(table, flux_limit=result.flux_limit, threshold="stated").k
    assert (kept.n, kept.k, kept.stated) == (600, result.stated.k, None)
    assert "kept as asked" in kept.warnings[0]


def test_a_sharp_and_correct_limit_is_kept():
    results = [analyse(population.simulate(500, seed=seed).table) for seed in range(4)]
    assert [(result.n, result.stated) for result in results] == [(500, None)] * 4


@pytest.mark.parametrize("limit", [None, 0, 1e-12])
def test_a_limit_that_is_missing_or_far_too_low_is_estimated(limit):
    table = population.simulate(300, k=0).table[["z", "flux"]]
    result = analyse(table, flux_limit=limit)
    assert 2e-8 <= result.flux_limit < 1e-7
    assert abs(result.k) < np.ptp(result.k_interval)
    assert (result.stated is not None) == bool(limit)
    assert analyse(table, flux_limit=0, threshold="stated").k_interval[0] > 1.5
