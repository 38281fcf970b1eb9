"""Components together: sums, shared and tied parameters, other priors, and exposures."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from grbstat import InputError, afterglow
from grbstat.afterglow import Host, Jet, LogUniform, Model, Problem, Uniform, models
from grbstat.afterglow.inference.mean import Mean
from grbstat.afterglow.inference.parameters import Parameters
from grbstat.afterglow.models.dust import extinction

JET = Jet(z=1.0)
T, NU = np.geomspace(1e3, 1e7, 9), np.array([[5e9], [5e14]])


def flash(t, nu, height, p):
    return height * (t / 1e3) ** -2 * (nu / 5e14) ** ((1 - p) / 2)


BOTH = JET + Model(flash, {"height": LogUniform(0.1, 10)})


@pytest.fixture(scope="module")
def data():
    return afterglow.simulate(JET, seed=1)


def middle(problem, u=0.45):
    x = problem.prior_transform(np.full(len(problem.names), u))
    return x, problem.describe(x).iloc[0]


def own(model, row):
    return {name: row[name] for name in model.parameters}


def test_a_sum_adds_fluxes_and_shares_parameters_by_name(data):
    problem = Problem(data, BOTH, "chi2")
    assert problem.priors == Problem(data, JET, "chi2").priors | {"height": LogUniform(0.1, 10)}
    _, row = middle(problem)
    expected = JET.flux(T, NU, **own(JET, row)) + flash(T, NU, row["height"], row["p"])
    np.testing.assert_allclose(BOTH.flux(T, NU, **own(BOTH, row)), expected, rtol=1e-11)
    assert row["E_K"] == pytest.approx(row["E_iso"] * (1 - math.cos(row["theta_0"])))


def test_dust_dims_the_sources_but_not_the_host_and_a_calibration_scales_all(data):
    table, band = data.table.assign(source=["a", "b"] * 15), data.find_band(4.5e14)
    model, host = BOTH + models.Calibration("b"), Host("smc", 0.4, {band: 0.01})
    problem = Problem(afterglow.Photometry(table), model, "chi2", host=host)
    x, row = middle(problem, 0.6)
    dimming = 10 ** (-0.16 * extinction(2 * table["nu"], "smc"))
    scale = 10 ** (row["offset_b"] * (table["source"] == "b"))
    parts = {
        "jet": JET.flux(table["t"], table["nu"], **own(JET, row)) * dimming,
        "flash": flash(table["t"], table["nu"], row["height"], row["p"]) * dimming,
        "host": 0.01 * (table["band"] == band),
    }
    for part, flux in (parts | {None: sum(parts.values())}).items():
        found = 10 ** problem.log10_flux(table, x, part)[0]
        np.testing.assert_allclose(found, flux * scale, rtol=1e-10, atol=1e-200)


def test_a_tied_parameter_follows_its_partner(data):
    problem = Problem(data, JET, "chi2", priors={"eps_B": "eps_e_bar"})
    x, row = middle(problem)
    assert "eps_B" not in problem.names
    assert row["eps_B"] == row["eps_e_bar"]
    free = Problem(data, JET, "chi2")
    assert problem.log_likelihood(x) == free.log_likelihood(row[list(free.names)])


def test_the_impossible_part_of_a_prior_is_measured(data):
    priors = {"eps_B": "height", "xi_N": 1e-3, "eps_e_bar": 1e-5, "p": 2.5}
    problem = Problem(data, BOTH, "chi2", priors=priors)
    assert problem.parameters.log_prior_share == pytest.approx(math.log(0.5), abs=0.01)


@pytest.mark.parametrize(
    ("name", "given", "cut"),
    [
        ("p", stats.beta(2, 3, 2, 1), None),
        ("E_iso", stats.lognorm(2.0, scale=1e52), None),
        ("p", stats.Normal(mu=2.2, sigma=0.6), stats.truncnorm(-2, 1.3 / 0.6, 2.2, 0.6)),
    ],
)
def test_any_scipy_distribution_is_a_prior(data, name, given, cut):
    problem = Problem(data, JET, "chi2", priors={name: given})
    for u in (0.001, 0.1, 0.5, 0.8, 0.999):
        value = middle(problem, u)[1][name]
        assert value == pytest.approx((cut or given).ppf(u), rel=3e-4)
        assert problem.priors[name].cdf(value) == pytest.approx(u, rel=1e-6)


@pytest.mark.parametrize("p", [1.3, 2.0, 2.1, 2.9])
def test_priors_on_eps_e_and_a_star(data, p):
    wind = Jet(z=1.0, medium="wind")
    _, row = middle(Problem(data, wind, priors={"eps_e": 0.1, "A_star": 0.1, "p": p}))
    assert row["n_0"] == pytest.approx(2.989, rel=1e-3)
    chosen = {"eps_e_bar": row["eps_e_bar"], "n_0": row["n_0"], "p": p}
    assert middle(Problem(data, wind, priors=chosen))[1]["eps_e"] == pytest.approx(0.1, rel=1e-5)
    if p > 2.5:
        assert row["eps_e_bar"] == pytest.approx(0.1 * (p - 2) / (p - 1), rel=1e-3)


@pytest.mark.parametrize("z", [0.1, 0.77, 3.0, 8.0])
def test_a_fitted_redshift_gives_the_flux_of_that_redshift(data, z):
    data = afterglow.Photometry(data.table)
    options = {"host": Host("mw", 0.5), "lyman_cut": False}
    free, known = Problem(data, Jet(z=Uniform(0.1, 8)), **options), Problem(data, Jet(z), **options)
    x, row = middle(known)
    found = free.log10_flux(data.table, [z if n == "z" else row[n] for n in free.names])
    np.testing.assert_allclose(found, known.log10_flux(data.table, x), atol=2e-4)


def test_samples_broadcast(data):
    burst = own(JET, middle(Problem(data, JET))[1])
    p = np.linspace(2.1, 2.9, 9)
    each = np.array([JET.flux(T, 1e14, **burst | {"p": value}) for value in p])
    np.testing.assert_allclose(JET.flux(T, 1e14, **burst | {"p": p[:, None]}), each)
    # The tables work in single precision, whose rounding depends on a point's neighbours.
    np.testing.assert_allclose(JET.flux(T, 1e14, **burst | {"p": p}), np.diag(each), rtol=3e-5)
    bands = JET.band_flux(T, 1e17, 2e18, **burst | {"p": p[:, None]})
    np.testing.assert_allclose(bands[3], JET.band_flux(T, 1e17, 2e18, **burst | {"p": p[3]}))


def test_a_problem_is_rebuilt_from_its_settings(data):
    priors = {"p": stats.beta(2, 3, 2, 1), "eps_e": "eps_B"}
    problem = Problem(data, BOTH, priors=priors, host=Host("lmc", "fit", {"8.5 GHz": "fit"}))
    settings, (x, row) = json.loads(json.dumps(problem.settings())), middle(problem)
    again = Problem.from_settings(problem.data, settings, [flash])
    assert again.log_likelihood(x) == problem.log_likelihood(x) > -math.inf
    without = Problem.from_settings(problem.data, settings)
    pd.testing.assert_series_equal(without.describe(x).iloc[0], row)
    with pytest.raises(InputError, match="your function flash"):
        without.log_likelihood(x)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda data: JET + JET, "jet twice"),
        (lambda data: JET + Model(flash, {}, z=2.0), "disagree on z"),
        (lambda data: Problem(data, Model(flash, {"height": 1})), "p needs a prior"),
        (lambda data: Problem(data, JET + models.Calibration("x")), "No rows come from x"),
        (lambda data: Problem(data, JET, priors={"p": stats.poisson(2)}), "continuous"),
        (lambda data: Problem(data, JET, priors={"p": "p"}), "tied itself"),
    ],
)
def test_a_mistake_is_named(data, make, message):
    with pytest.raises(InputError, match=message):
        make(data)


@pytest.mark.parametrize("alpha", [-1.0, 1.0, 2.5])
@pytest.mark.parametrize("stop", [105.0, 140.0, 260.0, 1900.0, 1e5])
def test_a_row_is_the_mean_over_its_exposure_and_its_band(alpha, stop):
    model = Model(lambda t, nu, norm: norm * (t / 1e3) ** -alpha * 1e17 / nu, {"norm": 1.0})
    row = {"t": 50 + stop / 2, "t_start": 100, "t_stop": stop, "nu": 1e17}
    mean = Mean.of(model, pd.DataFrame([row, row | {"nu_low": 1e17, "nu_high": 2e18}]).fillna(1e17))
    exact = integrate.quad(lambda t: (t / 1e3) ** -alpha, 100, stop)[0] / (stop - 100)
    found = 10 ** mean.evaluate(Parameters.of(model, {}), np.empty((1, 0)))[0]
    np.testing.assert_allclose(found, [exact, exact * math.log(20) / 19], rtol=2e-3)
    assert (mean.ends[0] == 1) == (stop < 110)


def test_a_hosts_spectrum_passes_through_its_bands_and_continues_beyond():
    nu = np.array([5e9, 1e10, 1e14, 2e14, 4e14, 8e14, 1.6e15, 1e18])
    table = afterglow.Photometry(
        pd.DataFrame({"t": 1e5, "nu": nu, "flux": 1, "flux_err": 0.1})
    ).table
    host = models.HostSpectrum(table["band"][[5, 0, 3]].tolist()).suited_to(table)
    flux = host.flux(1e6, nu, **dict(zip(host.parameters, [0.1, 0.04, 0.01], strict=True)))
    expected = [0.1, 0.1 * 2**-0.7, 0.04, 0.04, 0.02, 0.01, 0.01 * 2**-1.5, 0]
    np.testing.assert_allclose(flux, expected, atol=1e-12)
    assert host.most == pytest.approx([2.6] * 3)
