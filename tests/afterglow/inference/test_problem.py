"""A Problem's likelihood, parameters and checks, through the public interface."""

import math
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import george
import numpy as np
import pandas as pd
import pytest
from astropy import units
from scipy import integrate, stats

from grbstat import InputError, afterglow
from grbstat.afterglow import Host, Jet, Kernel, LogUniform, Problem, Uniform
from grbstat.afterglow.models.dust import extinction
from grbstat.afterglow.studies.simulation import FIDUCIAL

JET = Jet(z=1.0, physics="boxfit")
JET_NAMES = ("theta_0", "E_iso", "n_0", "theta_obs_ratio", "p", "eps_B", "eps_e_bar")


@pytest.fixture(scope="module")
def data():
    return afterglow.simulate(JET, seed=1)


def draws(problem, count):
    cube = np.random.default_rng(1).uniform(size=(count, len(problem.names)))
    return [problem.prior_transform(u) for u in cube]


def jet_flux(jet, t, nu, values):
    angle = values["theta_obs_ratio"] * values["theta_0"]
    named = {name: values[name] for name in JET_NAMES if name != "theta_obs_ratio"}
    return jet.flux(t, nu, theta_obs=angle, xi_N=0.1, **named)


def in_logs(table, flux):
    sigma = table["flux_err"] / table["flux"] / math.log(10)
    return np.log10(table["flux"] / flux).to_numpy(), sigma.to_numpy()


def test_on_grb_990510_it_equals_george_and_the_dense_equations(real_data):
    jet = Jet(z=1.619, physics="boxfit")
    data = afterglow.read(real_data / "afterglow" / "grb990510data.txt")
    problem = Problem(data, jet, kernel="paper", limits=False)
    table = data.table
    x = np.log10(table[["t", "nu"]].to_numpy())
    for draw in draws(problem, 40):
        values = dict(zip(problem.names, draw, strict=True))
        residual, sigma = in_logs(table, jet_flux(jet, table["t"], table["nu"], values))
        sigma = sigma * values["error_scale"]
        lengths = np.array([values["gp_length"], 1e-4])

        kernel = values["gp_amplitude"] * george.kernels.ExpSquaredKernel(lengths**2, ndim=2)
        process = george.GP(kernel, white_noise=-np.inf)
        process.compute(x, sigma)
        distance = (((x[:, None] - x) / lengths) ** 2).sum(axis=2)
        covariance = values["gp_amplitude"] * np.exp(-distance / 2) + np.diag(sigma**2)
        dense = -0.5 * (
            residual @ np.linalg.solve(covariance, residual)
            + np.linalg.slogdet(covariance)[1]
            + len(x) * math.log(2 * math.pi)
        )
        assert problem.log_likelihood(draw) == pytest.approx(dense, rel=1e-8)
        assert problem.log_likelihood(draw) == pytest.approx(process.log_likelihood(residual), 1e-8)


def test_chi2_with_host_dust_and_light_and_a_band_flux(data):
    """Every step between the jet and the likelihood, against scipy."""
    table = data.table.copy()
    xray = table["nu"] > 1e17
    table.loc[xray, ["nu_low", "nu_high"]] = 7e16, 2.4e18
    optical = data.find_band(4.5e14)
    host = Host("mw", A_V=0.5, flux={optical: 2e-4})
    problem = Problem(afterglow.Photometry(table), JET, "chi2", host=host)

    flux = jet_flux(JET, table["t"], table["nu"], FIDUCIAL)
    flux = flux * 10 ** (-0.2 * extinction(2 * table["nu"].to_numpy(), "mw"))
    flux += 2e-4 * (table["band"] == optical).to_numpy()
    nu = np.geomspace(7e16, 2.4e18, 401)
    spectra = jet_flux(JET, table["t"][xray].to_numpy()[:, None], nu, FIDUCIAL)
    flux[xray] = integrate.simpson(spectra, x=nu) / np.ptp(nu)
    residual, sigma = in_logs(table, flux)
    expected = stats.norm.logpdf(residual, scale=sigma).sum()
    ours = problem.log_likelihood([FIDUCIAL[name] for name in problem.names])
    assert ours == pytest.approx(expected, rel=1e-3)
    assert Problem(data, JET, "chi2").log_likelihood([FIDUCIAL[n] for n in JET_NAMES]) > ours + 100


def test_the_default_priors_are_table_5(data):
    problem = Problem(data, JET, "chi2")
    assert problem.names == JET_NAMES
    assert problem.fixed == {"xi_N": 0.1}
    low, middle, high = (problem.prior_transform(np.full(7, u)) for u in (0, 0.5, 1))
    np.testing.assert_allclose(low, [0.01, 1e48, 1e-4, 0, 1, 1e-7, 1e-5])
    np.testing.assert_allclose(high, [1.6, 1e55, 1e3, 2, 3, 0.5, 10])
    linear = np.isin(JET_NAMES, ["theta_obs_ratio", "p"])
    np.testing.assert_allclose(middle, np.where(linear, (low + high) / 2, np.sqrt(low * high)))


@pytest.mark.parametrize("likelihood", ["gp", "chi2"])
def test_it_is_finite_over_the_prior_and_impossible_outside(data, likelihood):
    problem = Problem(data, JET, likelihood)
    sample = draws(problem, 2000)
    assert np.isfinite([problem.log_likelihood(x) for x in sample]).all()
    for name, value in (("p", 0.9), ("E_iso", -1.0), ("n_0", math.nan)):
        x = np.where(np.array(problem.names) == name, value, sample[0])
        assert problem.log_likelihood(x) == -math.inf
    with pytest.raises(ValueError, match="one number for each"):
        problem.log_likelihood(sample[0][:-1])


def test_parameters_can_be_fixed_freed_or_given_as_an_angle(data):
    priors = {"p": 2.4, "xi_N": LogUniform(0.01, 1), "theta_obs": {"uniform": [0, 0.2]}}
    problem = Problem(data, JET, "chi2", priors=priors)
    assert problem.names == ("theta_0", "E_iso", "n_0", "theta_obs", "eps_B", "eps_e_bar", "xi_N")
    x = [(FIDUCIAL | {"theta_obs": 0.03})[name] for name in problem.names]
    usual = Problem(data, JET, "chi2").log_likelihood([FIDUCIAL[name] for name in JET_NAMES])
    assert problem.log_likelihood(x) == pytest.approx(usual, rel=1e-9)
    row = problem.describe(x).iloc[0]
    assert row["theta_obs_ratio"] == pytest.approx(0.3)
    assert row["E_K"] == pytest.approx(4.9958e50, rel=1e-4)


def test_a_gaussian_jet_in_a_wind_has_its_own_priors_and_quantities(data):
    problem = Problem(
        data, Jet(z=1.0, medium="wind", structure="gaussian", physics="boxfit"), "chi2"
    )
    assert problem.priors["n_0"].low == 1e-6
    assert problem.priors["theta_obs"].cdf(math.pi / 3) == pytest.approx(0.5)
    row = problem.describe([0.05, 1e53, 29.893, 0.3, 2.2, 0.01, 0.01]).iloc[0]
    assert row["A_star"] == pytest.approx(1, rel=1e-4)
    assert row["E_K"] == pytest.approx(1e53 * 0.05**2, rel=2e-3)  # the small-angle integral


def test_a_users_kernel_and_a_free_frequency_scale_reduce_to_the_papers(data):
    def own(height):
        return height * george.kernels.ExpSquaredKernel([0.09, 1e-6], ndim=2)

    x = [FIDUCIAL[name] for name in JET_NAMES]
    paper = Problem(data, JET, kernel="paper").log_likelihood([*x, 0.01, 0.3, 1.2])
    custom = Problem(data, JET, kernel=Kernel(own, {"height": LogUniform(1e-4, 1)}))
    assert custom.log_likelihood([*x, 0.01, 1.2]) == pytest.approx(paper, rel=1e-9)
    free = Problem(data, JET, kernel="frequency")
    assert free.log_likelihood([*x, 0.01, 0.3, 1e-3, 1.2]) == pytest.approx(paper, rel=1e-9)
    assert free.log_likelihood([*x, 0.01, 0.3, 3.0, 1.2]) != pytest.approx(paper, rel=1e-3)


def test_a_limit_below_the_model_counts_unless_limits_are_dropped(data):
    limit = data.table[:1].assign(is_limit=True, flux=1e-6, flux_err=1e-6 / 3)
    both = afterglow.Photometry(pd.concat([data.table, limit], ignore_index=True))
    x = [FIDUCIAL[name] for name in JET_NAMES]
    plain = Problem(data, JET, "chi2").log_likelihood(x)
    assert Problem(both, JET, "chi2").log_likelihood(x) < plain - 100
    dropped = Problem(both, JET, "chi2", limits=False)
    assert dropped.log_likelihood(x) == plain
    assert dropped.data.notes[-1].endswith("left out on request: 1.")


def test_threads_pickles_and_row_order_change_nothing(data):
    problem = Problem(data, JET)
    sample = draws(problem, 3000)
    expected = [problem.log_likelihood(x) for x in sample]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(problem.log_likelihood, sample)) == expected
    copy = cloudpickle.loads(cloudpickle.dumps(problem))
    shuffled = Problem(afterglow.Photometry(data.table.sample(frac=1, random_state=1)), JET)
    assert copy.log_likelihood(sample[0]) == shuffled.log_likelihood(sample[0]) == expected[0]
    assert copy.fingerprint() == shuffled.fingerprint() == problem.fingerprint()


def test_the_fingerprint_follows_data_model_and_priors(data):
    problems = [
        Problem(data, JET),
        Problem(afterglow.simulate(JET, seed=2), JET),
        Problem(data, Jet(z=1.001, physics="boxfit")),
        Problem(data, JET, priors={"p": Uniform(2, 3)}),
        Problem(data, JET, "chi2"),
    ]
    assert len({problem.fingerprint() for problem in problems}) == len(problems)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": {"theta0": 0.1}}, "no parameter 'theta0'"),
        ({"priors": {"p": Uniform(0.5, 3)}}, "p must stay between"),
        ({"priors": {"p": "two"}}, "p: .two. is not a number, a prior"),
        ({"priors": {"theta_obs": 0, "theta_obs_ratio": 0}}, "not both"),
        ({"priors": {"theta_obs_ratio": Uniform(0, 10)}}, "viewing angle"),
        ({"host": Host(A_V=-1)}, "host_A_V must stay"),
        ({"kernel": "matern"}, "kernel must be"),
        ({"likelihood": "gauss"}, "'gp' or 'chi2'"),
    ],
)
def test_a_mistake_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        Problem(data, JET, **options)


def test_too_many_points_are_refused():
    table = pd.DataFrame({"t": np.arange(1.0, 50_002), "nu": 1e9, "flux": 1.0, "flux_err": 0.1})
    with pytest.raises(InputError, match="at most 50,000"):
        Problem(afterglow.Photometry(table), JET)


def test_priors_and_the_host_take_quantities(data):
    priors = {
        "theta_0": Uniform(1 * units.deg, 10 * units.deg),
        "theta_obs": afterglow.Normal(20 * units.deg, 2 * units.deg),
        "E_iso": LogUniform(1e44 * units.J, 1e46 * units.J),
        "n_0": 1e6 / units.m**3,
        "eps_B": 1 * units.percent,
    }
    host = Host(A_V=0.2 * units.mag, flux={"8.5 GHz": 39 * units.uJy})
    problem = Problem(data, JET, priors=priors, host=host)
    assert problem.priors["theta_0"].high == pytest.approx(math.radians(10))
    assert problem.priors["theta_obs"].low == pytest.approx(math.radians(8))
    assert problem.priors["E_iso"].low == pytest.approx(1e51)
    wanted = {"n_0": 1, "eps_B": 0.01, "xi_N": 0.1, "host_A_V": 0.2, "host_flux_8.5 GHz": 0.039}
    assert problem.fixed == pytest.approx(wanted)


def test_a_redshift_that_contradicts_the_data_is_pointed_out(data):
    with pytest.warns(UserWarning, match="z = 2, although the data state z = 1"):
        assert "z = 2, although" in Problem(data, Jet(z=2.0, physics="boxfit")).data.notes[-1]
    assert Problem(data, Jet(z=1.001, physics="boxfit")).data.notes == data.notes
