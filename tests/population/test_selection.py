"""Which bursts take part, and predictions taken as they are."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from grbstat import InputError, population
from grbstat.population.histories import STANDARD, madau_dickinson
from grbstat.population.simulation import weak_predictions

analyse = partial(population.efron_petrosian, predictions="raw", bootstraps=0, progress=False)
TABLE = population.simulate(200, seed=1).table
Z = TABLE["z"].to_numpy()
HALF = np.where(np.arange(200) < 100, Z, np.nan)
DATA = {"flux": TABLE["flux"], "flux_limit": 2e-8}


def scattered(width, draws=10):
    return Z[:, None] * np.exp(np.random.default_rng(1).normal(0, width, (200, draws)))


def test_perfect_predictions_give_the_full_sample_beside_the_measured_half():
    mixed = analyse(HALF, z_draws=scattered(0), weights=1, **DATA)
    floor = {"luminosity_min": mixed.luminosity_min}
    np.testing.assert_allclose(mixed.summary()["mixed"], analyse(Z, **DATA, **floor).summary())
    half = analyse(HALF, weights=1, **DATA, **floor)
    assert mixed.measured.k == half.k
    # Half of the bursts stand for all of them.
    np.testing.assert_allclose(mixed.measured.rate["rate"], 2 * half.rate["rate"])
    assert mixed.ks["p_value"].min() > 0.01


def test_the_scatter_of_the_draws_reaches_the_errors():
    draws = scattered(0.4, 50)
    many = analyse(HALF, z_draws=draws, bootstraps=300, **DATA)
    with pytest.warns(UserWarning, match="no draws"):
        single = analyse(HALF, z_draws=draws[:, 0], **DATA)
    assert np.ptp(many.k_interval) > 1.05 * np.ptp(single.k_interval)
    assert many.k_error == pytest.approx(np.ptp(many.k_interval) / 2, rel=0.25)


def test_a_measured_redshift_wins_unless_predictions_are_asked_for():
    options = {"z_draws": np.tile(2 * Z, (20, 1)).T.clip(max=20), **DATA}
    assert analyse(Z, **options).measured is None
    predicted = analyse(Z, redshifts="predicted", **options)
    np.testing.assert_allclose(predicted.bursts["z"], np.minimum(2 * Z, 20))
    assert predicted.measured.k == analyse(Z, **DATA).k
    assert predicted.ks.loc["z", "p_value"] < 1e-6
    combined = analyse(Z, redshifts="combined", **options)
    assert combined.n == 200
    middle = [r.binned_rate.eval("z * n").sum() for r in (combined.measured, combined, predicted)]
    assert middle[1] == pytest.approx((middle[0] + middle[2]) / 2, rel=0.03)


def test_the_papers_cut_drops_vague_predictions_only():
    draws = scattered(0.01)
    draws[50:130] = np.geomspace(0.1, 20, 10)
    result = analyse(HALF, z_draws=draws, max_relative_error=1, **DATA)
    assert (result.n, result.measured.n) == (170, 100)


def test_without_measured_bursts_it_says_that_nothing_stands_beside_it():
    with pytest.warns(UserWarning, match="measured-only"):
        assert analyse(Z * np.nan, z_draws=scattered(0.1), **DATA).measured is None


def test_a_luminosity_cannot_follow_a_drawn_redshift():
    with pytest.raises(InputError, match="give flux"):
        analyse(HALF, z_draws=scattered(0.1), luminosity=TABLE["luminosity"], flux_limit=2e-8)


def test_raw_weak_predictions_recover_little_of_another_rate_and_strong_ones_most():
    known = population.simulate(1000, seed=1).table
    others = population.simulate(
        1000, rate=lambda z: madau_dickinson(z) / (1 + z) ** 2, seed=2
    ).table

    def log_excess(table):
        return np.log(analyse(table).excess.loc[STANDARD, "excess"])

    start, truth = log_excess(known), log_excess(pd.concat([known, others]))
    weak, strong = (
        (log_excess(weak_predictions(known, others, correlation=r, draws=4)) - start)
        / (truth - start)
        for r in (0.5, 0.98)
    )
    assert 0 < weak < 0.6
    assert strong > 0.8


def test_short_bursts_that_predict_leaves_blank_are_left_out_and_counted():
    table = weak_predictions(TABLE[:100], TABLE[100:], draws=3).assign(reason="")
    short = table.index % 20 == 0
    table.loc[short, table.filter(like="z_draw").columns] = np.nan
    table.loc[short, "reason"] = "a short burst"
    result = analyse(table)
    assert any(note.startswith("Short bursts") and note.endswith(": 10.") for note in result.notes)
    pd.testing.assert_frame_equal(result.summary(), analyse(table[~short]).summary())


def test_prompt_samples_are_cut_at_two_seconds_unless_told_otherwise():
    t90 = np.resize([0.5, 2, 30, 40, 50, 60, 300, np.nan], 200)
    prompt = {"fluence": TABLE["flux"], "flux_limit": 2e-8, "t90": t90, "threshold": "stated"}
    cuts = ({}, {"t90_min": 0}, {"t90_max": 2}, {"t90_min": 35, "t90_max": 100})
    assert [analyse(Z, **prompt, **cut).n for cut in cuts] == [150, 200, 75, 100]
    assert analyse(Z, t90=t90, **DATA).n == 200


def test_five_bursts_are_enough_though_one_has_only_a_redshift_limit(from_text):
    text = "grb,z,flux\nA,1.0,1e-7\nB,<4,2e-7\nC,2.0,3e-7\nD,0.5,5e-7\nE,3.1,1.5e-7\n"
    assert analyse(from_text(text), flux_limit=1e-8).bursts["grb"].tolist() == list("ACDE")
