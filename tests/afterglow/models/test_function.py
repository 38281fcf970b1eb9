"""A user's function as the mean of the process."""

import math

import astropy.units as u
import numpy as np
import pytest
from scipy import stats

from grbstat import InputError, RunError, afterglow
from grbstat.afterglow import LogUniform, Model, Problem, Uniform
from grbstat.afterglow.studies.simulation import observe, schedule


def observed(function, **parameters):
    plan = schedule().sort_values("t")
    flux = function(plan["t"].to_numpy(), plan["nu"].to_numpy(), **parameters)
    return afterglow.Photometry(observe(plan, flux, seed=1).sample(frac=1, random_state=1))


def power_law(t, nu, norm, alpha):
    return norm * (t / 1e5) ** -alpha * (nu / 5e14) ** -0.7


PRIORS = {"norm": LogUniform(1e-3, 1), "alpha": Uniform(0, 3)}
DATA = observed(power_law, norm=0.05, alpha=1.2)


@pytest.mark.parametrize("unit", [1.0, 1000 * u.uJy])
def test_the_likelihood_is_that_of_the_function(unit):
    model = Model(lambda t, nu, **values: power_law(t, nu, **values) * unit, PRIORS)
    t, nu, flux, error = DATA.table[["t", "nu", "flux", "flux_err"]].to_numpy().T
    mean = np.log10(power_law(t, nu, 0.04, 1.1))
    expected = stats.norm.logpdf(np.log10(flux), mean, error / flux / math.log(10)).sum()
    assert Problem(DATA, model, "chi2").log_likelihood([0.04, 1.1]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda t, nu, norm, alpha: 1 / 0, "ZeroDivisionError.*'alpha': 1.5"),
        (lambda t, nu, norm, alpha: t * math.nan, "NaN.*'alpha': 1.5"),
        (lambda t, nu, norm, alpha: t[:3], "ValueError"),
    ],
)
def test_a_broken_model_gives_its_exception_and_parameters(function, message):
    with pytest.raises(RunError, match=message):
        Problem(DATA, Model(function, PRIORS), "chi2").log_likelihood([0.1, 1.5])


def test_host_dust_needs_a_redshift():
    with pytest.raises(InputError, match="needs its z"):
        Problem(DATA, Model(power_law, PRIORS), host=afterglow.Host(A_V=0.3))


def test_another_code_is_fitted_under_the_process():
    vegas = pytest.importorskip("VegasAfterglow")

    def flux(t, nu, E_iso):
        model = vegas.Model(
            vegas.TophatJet(0.3, E_iso, 300),
            vegas.ISM(1.0),
            vegas.Observer(2e28, 1.0, 0.0),
            vegas.Radiation(0.1, 0.01, 2.3),
        )
        return model.flux_density(t, nu).total * 1e26

    model = Model(flux, {"E_iso": LogUniform(1e51, 1e53)}, z=1.0)
    hyper = {"gp_amplitude": 1e-4, "gp_length": 0.3, "error_scale": 1}
    sampler = afterglow.Sampler(live_points=50)
    fit = afterglow.fit(
        observed(flux, E_iso=2e52), model, kernel="paper", priors=hyper, sampler=sampler, seed=1
    )
    low, high = fit.samples["E_iso"].quantile([0.001, 0.999])
    assert low < 2e52 < high < 1.2 * low
