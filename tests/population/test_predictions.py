"""Calibrated predictions recover what raw ones cannot, and claim nothing that they do not know."""

import numpy as np
import pandas as pd
import pytest

from grbstat import population
from grbstat.population.histories import madau_dickinson
from grbstat.population.simulation import weak_predictions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
N = 2000
KNOWN = population.simulate(N, seed=1).table
NEARER = population.simulate(N, rate=lambda z: madau_dickinson(z) / (1 + z) ** 2, seed=2).table
ALIKE = population.simulate(N, seed=3).table


@pytest.fixture
def analyse(monkeypatch):
    """The analysis, less the steps that only take time here."""
    scan = pd.DataFrame({"factor": [1.0], "k": 0.0, "k_lower": -1.0, "k_upper": 1.0})
    monkeypatch.setattr("grbstat.population.study.scan_limits", lambda *_, **__: scan)
    monkeypatch.setattr("grbstat.population.study.Threshold.fit", lambda *_, **__: None)
    monkeypatch.setattr("grbstat.population.study._POINTS", 13)
    return lambda table, **options: population.efron_petrosian(
        population.Catalog(table.assign(grb="")), **{"bootstraps": 0} | options
    )


def mean_x(result):
    table = result.redshift_distribution
    return np.average(np.log1p(table["z"]), weights=np.diff(table["observed"], prepend=0))


def recovered(result):
    start, end = np.log1p(KNOWN["z"]).mean(), np.log1p([KNOWN["z"], NEARER["z"]]).mean()
    return (mean_x(result) - start) / (end - start)


def test_another_rate_is_recovered_from_weak_predictions(analyse):
    table = weak_predictions(KNOWN, NEARER, draws=20)
    assert recovered(analyse(table)) == pytest.approx(1, abs=0.2)
    assert recovered(analyse(table, predictions="raw")) < 0.5

    draws = table.filter(like="z_draw").columns
    biased = table.assign(**(1.3 * (1 + table[draws]) - 1).clip(upper=30))
    assert recovered(analyse(biased)) == pytest.approx(1, abs=0.2)

    table.loc[: N - 1, draws] = np.nan
    result = analyse(table)
    assert recovered(result) == pytest.approx(1, abs=0.25)
    assert "predict them too" in result.warnings[-1]


def test_perfect_predictions_give_the_whole_sample(analyse):
    whole = pd.concat([KNOWN[:200], NEARER[:200]], ignore_index=True).drop(columns="luminosity")
    result = analyse(whole.assign(z=whole["z"][:200], z_draw_1=whole["z"]))
    assert abs(np.log1p(result.bursts["z"]) - np.log1p(whole["z"])).max() < 0.05
    assert result.k_interval == pytest.approx(analyse(whole).k_interval, abs=0.15)


def test_useless_predictions_narrow_nothing(analyse):
    table = weak_predictions(KNOWN[:300], NEARER[:300], draws=20)
    table[table.filter(like="z_draw").columns] = np.random.default_rng(1).choice(
        KNOWN["z"][:300], (600, 20)
    )
    result, raw = analyse(table), analyse(table, predictions="raw")
    assert result.k_interval == result.measured.k_interval
    assert "not used" in result.warnings[-1]
    assert raw.n == 600


def test_completeness_that_follows_flux_is_no_shift(analyse):
    whole = pd.concat([KNOWN, ALIKE], ignore_index=True)
    known = np.random.default_rng(1).random(2 * N) < 0.1 + 0.8 * whole["flux"].rank(pct=True)
    result, truth = analyse(weak_predictions(whole[known], whole[~known])), np.log1p(whole["z"])
    assert mean_x(result) == pytest.approx(truth.mean(), abs=0.03)
    assert mean_x(result.measured) < truth.mean() - 0.04


def test_dark_bursts_are_not_taken_for_distant_ones(analyse):
    """Dust and distance both hide a burst from UVOT, and a hidden one seldom gets a redshift."""
    random, table = np.random.default_rng(1), KNOWN.drop(columns="luminosity")
    x = np.log1p(table["z"].to_numpy())
    is_dark = (random.random(N) < 0.4) | (x > 1.5)
    known = random.random(N) < np.where(is_dark, 0.3, 0.7)
    design = np.c_[np.ones(N), is_dark, random.normal(x, 0.9)]
    mean = design @ np.linalg.lstsq(design[known], x[known])[0]
    draws = np.expm1(mean[:, None] + random.choice((x - mean)[known], (N, 50))).clip(0.01)
    table = table.assign(z=table["z"].where(known))
    aware = analyse(table.assign(uvot_band=np.where(is_dark, 7, 3)), z_draws=draws)
    assert mean_x(aware) == pytest.approx(x.mean(), abs=0.06)
    assert mean_x(analyse(table, z_draws=draws)) != pytest.approx(x.mean(), abs=0.1)


def test_drawn_redshifts_keep_within_their_limits_and_the_bootstrap_widens(analyse):
    table = weak_predictions(KNOWN[:200], ALIKE[:200], draws=20)
    result = analyse(table.assign(z_below=np.where(table.index >= 390, 0.8, np.nan)), bootstraps=40)
    assert result.bursts["z"][390:].max() < 0.8 < result.bursts["z"][200:390].median()
    assert result.k_error > 0.2


@pytest.mark.parametrize("seed", range(3))
def test_the_interval_of_k_allows_for_the_calibration(seed):
    known, others = (population.simulate(200, seed=2 * seed + i).table for i in range(2))
    table = weak_predictions(known, others, draws=20, seed=seed)
    result = population.efron_petrosian(table, bootstraps=40, seed=seed, progress=False)
    assert result.bursts["is_predicted"].any()
    assert np.abs(np.subtract(result.k_interval, result.k)).min() > 0.999 * result.k_error
