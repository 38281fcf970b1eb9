"""The astrometric term of ln L, against a sum over the origin and the position angle."""

import pickle
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grbstat import afterglow
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models import Component, Parameter
from grbstat.afterglow.results.verdict import judge
from grbstat.afterglow.studies.simulation import Simulator
from grbstat.errors import InputError

DAY = 86400.0
FLUXES = afterglow.Photometry(pd.DataFrame({"t": [1e5, 2e5], "nu": 5e9, "flux": 9, "flux_err": 1}))
PLACES = {
    "t": DAY * np.array([0, 30, 80]),
    "east": [5.0, 5.7, 7.1],
    "east_err": [0.1, 0.3, 0.15],
    "north": [-2.0, -2.6, -3.0],
    "north_err": [0.4, 0.25, 0.2],
}


@dataclass(frozen=True)
class Blob(Component):
    """A source of 1 mJy that moves at `speed` mas a day, with widths of 0.3 and 0.4 mas."""

    @property
    def parameters(self):
        return {"speed": Parameter("speed", prior=afterglow.Uniform(0, 1))}

    def steps(self, nodes, values, out):
        return [Step(lambda out: out.fill(0.0), out)]

    def image_steps(self, nodes, values, out):
        def fill():
            out[0], out[1], out[2] = values[0] * nodes.t / DAY, 0.3, 0.4

        return [Step(fill)]


def term(table, speed):
    problems = [
        afterglow.Problem(FLUXES, Blob(), "chi2", astrometry=given)
        for given in (afterglow.Astrometry(pd.DataFrame(table)), None)
    ]
    return problems[0].log_likelihood([speed]) - problems[1].log_likelihood([speed])


@pytest.mark.parametrize("sharper", [1, 30])
@pytest.mark.parametrize("speed", [0.0, 0.028, 0.06])
def test_positions_give_the_density_of_their_differences(speed, sharper):
    table = pd.DataFrame(PLACES)
    table[["east_err", "north_err"]] /= sharper
    angle, total = np.linspace(0, 2 * np.pi, 40_000, endpoint=False)[:, None], 0.0
    for axis, share in (("east", np.sin(angle)), ("north", np.cos(angle))):
        place, variance = table[axis].to_numpy(), table[f"{axis}_err"].to_numpy() ** 2
        normal = stats.multivariate_normal(
            place[1:] - place[0], np.diag(variance[1:]) + variance[0]
        )
        total = total + normal.logpdf(share * speed * np.array([30, 80]))
    expected = np.logaddexp.reduce(total) - np.log(len(angle))
    assert term(table, speed) == pytest.approx(expected, abs=1e-3, rel=1e-4)


def test_a_reference_without_errors_is_exact():
    table = pd.DataFrame(PLACES).assign(east_err=[0, 0.3, 0.3], north_err=[0, 0.3, 0.3])
    moved = table[["east", "north"]].diff().cumsum().dropna().to_numpy()
    assert term(table, 0.0) == pytest.approx(stats.norm(0, 0.3).logpdf(moved).sum(), abs=1e-4)


@pytest.mark.parametrize("error", [0.2, 0.005])
def test_sizes_and_limits(error):
    fwhm = 2.35482 * np.sqrt((0.3**2 + 0.4**2) / 2)
    table = {"t": [DAY, DAY], "size": [0.9, 0.6], "size_err": error, "is_limit": [False, True]}
    expected = stats.norm(fwhm, error).logpdf(0.9) + stats.norm(fwhm, error).logcdf(0.6)
    assert term(table, 0.1) == pytest.approx(expected, rel=1e-4)


def test_astrometry_stays_with_the_problem_unless_it_is_left_out(tmp_path):
    data = replace(FLUXES, astrometry=afterglow.Astrometry(PLACES))
    problem = afterglow.Problem(data, Blob(), "chi2")
    problem.data.save(tmp_path / "data.csv")
    again = afterglow.Problem.from_settings(
        afterglow.read(tmp_path / "data.csv"), problem.settings()
    )
    assert again.fingerprint() == problem.fingerprint()
    assert again.data.notes == problem.data.notes == ("Astrometry in the fit. Positions: 3.",)
    without = afterglow.Problem(problem.data, Blob(), "chi2", astrometry=False)
    assert without.log_likelihood([0.1]) == without.log_likelihood([0.2])
    assert without.data.notes == ("Astrometry left out: the fit is to the fluxes alone.",)


def test_a_model_without_an_image_refuses_astrometry_that_is_asked_for(power_law):
    data, model = power_law
    astrometry = afterglow.Astrometry(PLACES)
    with pytest.raises(InputError, match="needs a Jet"):
        afterglow.Problem(data, model, astrometry=astrometry)
    assert afterglow.Problem(replace(data, astrometry=astrometry), model).data.astrometry is None


def test_simulated_positions_scatter_by_their_errors():
    plan = pd.DataFrame(PLACES).assign(east_err=0.1, north_err=0.1)
    simulator = Simulator(
        Blob(), {"speed": 0.05}, replace(FLUXES, astrometry=afterglow.Astrometry(plan))
    )
    tables = [simulator.draw(seed)[0].astrometry.table for seed in range(40)]
    moved = np.array([each["east"][2] + 1j * each["north"][2] for each in tables])
    assert abs(moved).mean() == pytest.approx(4.0, abs=0.06)
    assert abs(moved).std() == pytest.approx(0.1, rel=0.35)
    assert abs(moved.mean()) < 1.5


@pytest.mark.parametrize(
    ("speed", "size", "is_limit", "expected"),
    [
        (0.028, 0.9, False, {}),
        (0.007, 5.0, True, {"motion": 4.0}),
        (0.028, 0.3, False, {"size": 0.3 / 0.833}),
        (0.028, 0.3, True, {"size": 0.3 / 0.833}),
    ],
)
def test_the_verdict_judges_the_image_too(speed, size, is_limit, expected):
    # The source moved 2.3 mas in 80 days, and the blob's FWHM is 0.833 mas.
    table = pd.DataFrame(PLACES).assign(size=[np.nan, np.nan, size], is_limit=[0, 0, is_limit])
    astrometry = afterglow.Astrometry(table.assign(size_err=table["size"] / 10))
    fluxes = afterglow.Photometry(FLUXES.table.assign(flux=1.0, flux_err=0.1))
    verdict = judge(afterglow.Problem(fluxes, Blob(), "chi2", astrometry=astrometry), [speed])
    assert {each.kind: 10**each.dex for each in verdict.details} == pytest.approx(expected, rel=0.1)
    assert verdict.adequate == (not expected)


def test_a_jet_s_simulated_motion_picks_out_its_viewing_angle():
    """The same term, compiled, with a fitted redshift and after a trip to another process."""
    burst = {"theta_0": 0.06, "E_iso": 5e52, "n_0": 1e-3, "p": 2.15, "eps_B": 1e-4}
    burst |= {"eps_e_bar": 0.01, "xi_N": 1.0, "Gamma_0": 300.0}
    jet = afterglow.Jet(afterglow.Uniform(0.005, 0.02), structure="gaussian", coasting=True)
    plan = pd.DataFrame(PLACES).assign(east_err=0.02, north_err=0.02)
    like = replace(FLUXES, astrometry=afterglow.Astrometry(plan))
    data = afterglow.simulate(jet, burst | {"theta_obs": 0.3, "z": 0.01}, like=like)
    both, fluxes = (
        afterglow.Problem(data, jet, "chi2", priors=burst, astrometry=on) for on in (True, False)
    )
    assert both.names == ("theta_obs", "z")
    copy = pickle.loads(pickle.dumps(both.cube_likelihood()))
    true, *wrong = (
        copy.log_likelihood(x) - fluxes.log_likelihood(x)
        for x in ([0.3, 0.01], [0.6, 0.01], [0.3, 0.013])
    )
    assert true > 0 > -50 > max(wrong)
