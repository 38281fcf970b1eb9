"""Verdicts on bursts with one known fault. The true parameters stand in for a posterior."""

import json

import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow
from grbstat.afterglow.results.verdict import Verdict, judge
from grbstat.afterglow.studies.simulation import FIDUCIAL

JET = afterglow.Jet(z=0.3, physics="boxfit")
RADIO, OPTICAL, XRAY = "nu < 1e12", "1e12 < nu < 1e16", "nu > 1e16"


def burst(seed=1):
    plan = pd.concat(
        pd.DataFrame({"t": np.geomspace(*span, n), "nu": nu, "flux": 1.0, "flux_err": error})
        for nu, span, n, error in [
            (5e9, (3e4, 1e7), 12, 0.1),
            (1.5e10, (3e4, 1e7), 12, 0.1),
            (1.4e14, (1e2, 3e6), 24, 0.03),
            (4.8e14, (1e2, 3e6), 24, 0.03),
            (6.5e14, (1e2, 3e6), 24, 0.03),
            (2.4e17, (1e2, 1e6), 50, 0.1),
        ]
    )
    like = afterglow.Photometry(plan)
    return afterglow.simulate(JET, like=like, systematics=["scintillation"], seed=seed).table


def scaled(table, where, factor):
    factor = np.where(table.eval(where), factor, 1.0)
    return table.assign(flux=table["flux"] * factor, flux_err=table["flux_err"] * factor)


def verdict_on(table, likelihood="gp", model=JET, **changes):
    problem = afterglow.Problem(afterglow.Photometry(table), model, likelihood)
    middle = problem.prior_transform(np.full(len(problem.names), 0.5))
    values = dict(zip(problem.names, middle, strict=True)) | FIDUCIAL | changes
    return judge(problem, [values[name] for name in problem.names])


@pytest.mark.parametrize("seed", range(3))
def test_a_true_model_is_adequate_despite_scintillation(seed):
    verdict = verdict_on(burst(seed))
    assert verdict.adequate
    assert verdict.findings == ()
    assert verdict.headline() == "The model describes the data."


def test_a_flare_is_suggested_on_top_of_a_longer_misfit():
    table = scaled(burst(), f"{XRAY} and t < 3e4", 2.5)
    assert "flare" not in verdict_on(table).suggestions
    first = verdict_on(scaled(table, f"{XRAY} and 2e3 < t < 2.8e3", 5)).details[0]
    assert first.suggestions[0] == "flare"
    assert 2e3 < first.t_peak < 2.8e3


def test_a_small_error_of_the_model_is_allowed_and_a_large_one_is_not():
    assert verdict_on(scaled(burst(), "t > 1e5", 1.3)).adequate
    assert not verdict_on(scaled(burst(), "t > 1e5", 1.8)).adequate


@pytest.mark.parametrize("likelihood", ["gp", "chi2"])
def test_a_misfit_shared_among_the_regimes_is_laid_on_the_right_one(likelihood):
    # With less energy the model is too faint elsewhere, and too bright in X-rays by less than 30.
    verdict = verdict_on(scaled(burst(), XRAY, 1 / 30), likelihood, E_iso=2e52)
    first = verdict.details[0]
    assert (first.kind, first.regime, first.sign) == ("offset", "xray", -1)
    assert first.factor == pytest.approx(30, rel=0.3)
    assert all(each.kind != "misfit" for each in verdict.details)
    assert "X-rays: about" in verdict.headline()


@pytest.mark.parametrize(
    ("where", "factor", "regime", "suggestion"),
    [
        (RADIO, 1000, "radio", "unit"),
        ("nu == 5e9", 1e-3, "radio", "unit"),
        ("nu == 1.4e14", 2.5, "optical", "calibration"),
        (f"{RADIO} and t < 2e5", 8, "radio", "reverse_shock"),
        (f"{OPTICAL} and t < 500", 5, "optical", "reverse_shock"),
        (f"{OPTICAL} and t < 500", 0.2, "optical", "coasting"),
        (f"{OPTICAL} and 6e5 < t < 2e6", 6, "optical", "supernova"),
        (f"{OPTICAL} and 5e4 < t < 3e5", 4, "optical", "kilonova"),
        (f"{XRAY} and t < 300", 20, "xray", "steep_decay"),
        (f"{XRAY} and 2e3 < t < 5e3", 6, "xray", "flare"),
        (f"{XRAY} and 1e3 < t < 5e4", 2.5, "xray", "injection"),
    ],
)
def test_a_fault_is_found_where_it_is_with_its_size_and_remedy(where, factor, regime, suggestion):
    table = burst()
    verdict = verdict_on(scaled(table, where, factor))
    first, rows = verdict.details[0], table.query(where)
    assert not verdict.adequate
    assert (first.regime, first.suggestions[0]) == (regime, suggestion)
    assert first.dex == pytest.approx(np.log10(factor), abs=0.2)
    assert [first.t_start, first.t_stop] == pytest.approx(rows["t"].agg(["min", "max"]), rel=0.7)
    assert Verdict.from_dict(json.loads(json.dumps(verdict.to_dict()))) == verdict


def test_no_kilonova_is_suggested_beside_a_supernova():
    table = scaled(burst(), f"{OPTICAL} and 5e4 < t < 3e5", 4)
    verdict = verdict_on(table, model=JET + afterglow.models.Supernova(), sn_luminosity=0.1)
    assert verdict.details[0].regime == "optical"
    assert "kilonova" not in verdict.suggestions


def test_a_late_floor_suggests_the_host():
    table = burst()
    host = 30 * table.query("nu == 4.8e14")["flux"].min()
    verdict = verdict_on(scaled(table, OPTICAL, 1 + host / table["flux"]))
    assert "host_light" in verdict.details[0].suggestions[:2]


def test_a_file_in_the_wrong_unit_is_named():
    table = burst()
    table["source"] = np.where(table.eval(RADIO) & (table.index % 3 == 0), "b.csv", "a.csv")
    first = verdict_on(scaled(table, "source == 'b.csv'", 1000)).details[0]
    assert (first.source, first.suggestions) == ("b.csv", ("unit",))
    assert str(first).startswith("Radio in b.csv: ")


def test_only_a_limit_that_the_model_breaks_counts():
    def with_limits(factor):
        late = f"{XRAY} and t > 3e5"
        table = scaled(burst(), late, factor)
        error = table["flux_err"].mask(table.eval(late), table["flux"] / 3)
        return verdict_on(table.assign(is_limit=table.eval(late), flux_err=error))

    assert with_limits(100).adequate
    assert "X-rays: limits" in with_limits(0.1).findings[0]


def test_marginal_detections_far_above_a_faint_model_are_only_noise():
    late = f"{XRAY} and t > 7e5"
    table = scaled(burst(), late, 1000)
    table["flux_err"] = table["flux_err"].mask(table.eval(late), table["flux"] / 3.1)
    assert table.eval(late).sum() == 2
    assert verdict_on(table.drop(index=table.index[-1])).adequate


def test_an_outlier_is_named_and_does_not_count_against_the_model():
    verdict = verdict_on(scaled(burst(), "index == 60", 10))
    assert verdict.adequate
    assert [(each.kind, each.row) for each in verdict.details] == [("outlier", 60)]
    assert "row 60" in verdict.findings[0]
    assert "apart from 1 lone outlier." in verdict.headline()


@pytest.mark.parametrize("where", ["index == 60", XRAY, f"{XRAY} or index == 0"])
def test_few_points_or_one_regime_can_be_judged(where):
    assert verdict_on(burst().query(where)).adequate


def test_a_function_is_judged_without_a_jets_advice(power_law, power_law_fit):
    data, model = power_law
    x = power_law_fit.samples[list(power_law_fit.names)]
    assert judge(afterglow.Problem(data, model, "chi2"), x).adequate
    bumped = afterglow.Photometry(scaled(data.table, f"{OPTICAL} and t > 3e5", 5))
    verdict = judge(afterglow.Problem(bumped, model, "chi2"), x)
    assert set(verdict.suggestions) <= {"supernova", "kilonova", "host_light"}
    assert "supernova" in verdict.suggestions
