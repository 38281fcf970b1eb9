"""Simulated bursts have the stated design, noise and systematics."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grbstat import InputError, afterglow
from grbstat.afterglow.studies import simulation
from grbstat.afterglow.studies.simulation import SYNTHETIC_PRIORS, Simulator, observe, schedule

JET = afterglow.Jet(z=1.0, physics="boxfit")


def test_the_papers_design_with_gaussian_noise():
    tables = [afterglow.simulate(JET, {"p": 2.2}, seed=seed).table for seed in range(20)]
    table = pd.concat(tables)
    assert tables[0].groupby("nu").size().tolist() == [10, 10, 10]
    fraction = table["flux_err"] / table["flux"]
    np.testing.assert_allclose(fraction.groupby(table["nu"].to_numpy()).mean(), [0.1, 0.02, 0.1])
    truth = JET.flux(
        table["t"], table["nu"], theta_0=0.1, E_iso=1e53, n_0=1, theta_obs=0.03, p=2.2,
        eps_B=0.01, eps_e_bar=0.04 / 1.4, xi_N=0.1,
    )  # fmt: skip
    pulls = (table["flux"] / truth - 1) / fraction
    assert stats.kstest(pulls, "norm").pvalue > 0.01
    assert stats.kstest(pulls * 1.5, "norm").pvalue < 0.01
    pd.testing.assert_frame_equal(tables[3], afterglow.simulate(JET, {"p": 2.2}, seed=3).table)


@pytest.mark.parametrize(
    ("kind", "touched"),
    [("scintillation", [8.5e9]), ("flare", [2.4e17]), ("offset", [8.5e9, 4.5e14, 2.4e17])],
)
def test_each_systematic_touches_only_its_bands(kind, touched):
    clean, changed = (afterglow.simulate(systematics=s, seed=1).table for s in ((), [kind]))
    assert sorted(set(clean["nu"][clean["flux"] != changed["flux"]])) == touched


def test_a_users_limit_stays_a_limit_until_the_source_is_above_it():
    table = pd.DataFrame({"t": [1e4, 1e5], "nu": 5e9, "flux": 0.3, "flux_err": 0.1})
    plan = schedule(afterglow.Photometry(table.assign(is_limit=True)))
    result = observe(plan, np.array([1e-3, 50.0]), seed=1)
    assert result["is_limit"].tolist() == [True, False]
    assert result["flux"].tolist() == [0.3, pytest.approx(50, abs=0.4)]
    assert result["flux_err"].tolist() == [0.1, 0.1]


@pytest.mark.parametrize(
    "options",
    [{"parameters": {"E": 1}}, {"parameters": {"p": 4}}, {"systematics": ["fog"]}, {"seed": -1}],
)
def test_a_mistake_is_refused(options):
    with pytest.raises(InputError):
        afterglow.simulate(**options)


def test_a_faint_row_never_gets_finer_than_the_best_detection():
    table = pd.DataFrame({"t": [1e4, 1e5, 1e6], "nu": 5e9, "flux": [2, 0.1, 0.1], "flux_err": 0.1})
    result = observe(schedule(afterglow.Photometry(table)), np.array([2.0, 1.0, 1e6]), seed=1)
    assert result["flux_err"][1] == 0.1
    assert result["flux_err"][2] / result["flux"][2] == pytest.approx(0.05)


def test_random_bursts_follow_table_1():
    simulator = Simulator(JET, SYNTHETIC_PRIORS)
    truths = pd.DataFrame(simulator.draw(seed)[1] for seed in range(150))
    laws = {
        "theta_0": stats.loguniform(0.01, 1.6),
        "E_iso": stats.loguniform(1e50, 1e55),
        "n_0": stats.loguniform(1e-4, 1e3),
        "theta_obs_ratio": stats.uniform(0, 2),
        "p": stats.uniform(1.5, 1.5),
        "eps_B": stats.loguniform(1e-7, 0.5),
        "eps_e_bar": stats.loguniform(1e-4, 10),
    }
    for name, law in laws.items():
        assert stats.kstest(truths[name], law.cdf).pvalue > 0.001, name
    assert stats.kstest(truths["p"], stats.uniform(1, 2).cdf).pvalue < 0.001
    data, truth = simulator.draw(7)
    pd.testing.assert_frame_equal(data.table, afterglow.simulate(JET, truth, seed=7).table)
    pd.testing.assert_frame_equal(data.table, afterglow.simulate(JET, random=True, seed=7).table)


def test_random_bursts_on_a_users_schedule_are_about_as_bright_as_theirs():
    own = afterglow.simulate(afterglow.Jet(z=2.0)).select(t_max=1e6)
    for seed in range(5):
        other = afterglow.simulate(like=own, random=True, seed=seed)
        assert other.z == 2.0
        assert other.table[["t", "nu", "band"]].equals(own.table[["t", "nu", "band"]])
        assert np.log10(other.table["flux"] / own.table["flux"]).abs().median() < 1


def test_a_schedule_that_no_burst_resembles_is_refused(monkeypatch):
    monkeypatch.setattr(simulation, "_MOST_DRAWS", 500)
    table = pd.DataFrame({"t": [1e4, 1e5], "nu": 5e9, "flux": 1e20, "flux_err": 1e19})
    with pytest.raises(InputError, match="fluxes' unit"):
        afterglow.simulate(like=afterglow.Photometry(table), random=True)


def test_the_direct_model_gives_a_similar_but_different_burst():
    direct = afterglow.simulate(afterglow.Jet(z=1.0, method="direct")).table["flux"]
    assert 0 < np.log10(direct / afterglow.simulate().table["flux"]).abs().median() < 0.15
