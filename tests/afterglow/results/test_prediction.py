"""Predictions, against the samples themselves and against george."""

import pickle

import numpy as np
import pandas as pd
import pytest
from astropy import units as u

from grbstat import afterglow
from grbstat.afterglow.results.prediction import Predictor
from grbstat.errors import InputError

ENDS = ["median", "lower", "upper"]


def test_the_model_alone_gives_the_samples_quantiles(power_law_fit):
    samples = power_law_fit.samples
    fluxes = samples["norm"] * (30 * 0.864) ** -samples["alpha"]
    found = power_law_fit.predict("30 d", "6 GHz", level=0.68)
    assert list(found) == ["t", "nu", *ENDS]
    expected = [30 * 86400, 6e9, *fluxes.quantile([0.5, 0.16, 0.84])]
    assert list(found.iloc[0]) == pytest.approx(expected, rel=0.005)


def test_every_spelling_and_unit(power_law_fit):
    predict = power_law_fit.predict
    plain = predict([1e5, 2e5], 6e9)
    for t, nu in [([1e2, 2e2] * u.ks, 6 * u.GHz), (["1e5", 2e2 * u.ks], [6e9, "4.99654 cm"])]:
        pd.testing.assert_frame_equal(predict(t, nu), plain, rtol=1e-5)
    assert len(predict([[1e5], [2e5]], ["R", "J", "1 keV"])) == 6
    assert len(predict([], 6e9)) == 0
    mJy = plain[ENDS].to_numpy()[0]
    assert predict(1e5, "r", unit="AB")[["median", "upper", "lower"]].iloc[0].to_numpy() == (
        pytest.approx((mJy * u.mJy).to_value(u.ABmag))
    )
    width = (9.7 * u.keV).to_value(u.Hz, u.spectral())
    band = predict(1e5, "0.3-10 keV", unit="erg/cm2/s")[ENDS].to_numpy()[0]
    assert band / (1e-26 * width) == pytest.approx(mJy, rel=1e-3)


@pytest.mark.parametrize(
    ("t", "nu", "options", "message"),
    [
        ("soon", 1e9, {}, "like .2 d"),
        (-1, 1e9, {}, "positive"),
        (1e5, 6, {}, "6 GHz"),
        (1e5, "Q7", {}, "a filter"),
        ([1, 2], [1e9, 2e9, 3e9], {}, "broadcast"),
        (1e5, "R", {"unit": "mag"}, "AB"),
        (1e5, "R", {"unit": "erg/cm2/s"}, "energy band"),
        (1e5, "R", {"component": "jet"}, "no 'jet'"),
        (1e5, "R", {"component": "jet", "gp": True}, "whole model"),
        (1e5, "R", {"function": lambda t, nu, norm, alpha: norm + 0 * t}, "not the code"),
    ],
)
def test_a_mistake_is_named(power_law_fit, t, nu, options, message):
    with pytest.raises(InputError, match=message):
        power_law_fit.predict(t, nu, **options)


def test_a_fit_without_its_function_asks_for_it(power_law, power_law_fit):
    copy = pickle.loads(pickle.dumps(power_law_fit))
    with pytest.raises(InputError, match="function="):
        copy.predict(1e5, 1e9)
    found = copy.predict(1e5, 1e9, function=power_law[1].function)
    pd.testing.assert_frame_equal(found, power_law_fit.predict(1e5, 1e9))


@pytest.mark.parametrize("kernel", ["regimes", "paper", "frequency"])
def test_the_gaussian_process_is_georges(power_law, kernel):
    """Within the data, beyond them, and in a band that was never observed."""
    problem = afterglow.Problem(*power_law, kernel=kernel)
    cube = np.random.default_rng(1).uniform(0.3, 0.8, (3, len(problem.names)))
    predictor = Predictor(problem, np.array([problem.prior_transform(row) for row in cube]))
    rows = pd.DataFrame({"t": [2e4, 1e5, 1e7, 1e5], "nu": [8.5e9, 4.5e14, 4.5e14, 1e9]})
    mean, sd = predictor.shifts(rows.assign(band=[*np.take(problem.points.bands, [0, 1, 1]), ""]))
    position = np.column_stack([np.log10(rows), [0, 1, 1, 9], [0, 1, 1, 0]])
    for i, values in enumerate(problem.parameters.values(predictor.x)):
        model = predictor.at_data[i, problem.points.rows]
        expected = problem.process().predict(model, values, position)
        np.testing.assert_allclose([mean[i], sd[i] ** 2], expected, atol=1e-8)


def test_the_intervals_are_those_of_georges_draws(jet_fit):
    """The reference conditions george on each sample's own hyperparameters, and draws from it."""
    problem, x = jet_fit.problem, jet_fit.predictor.x
    rows = jet_fit.data.table.iloc[[4, 9, 14, 19, 29]][["t", "nu", "band"]]
    rows["t"] *= [1.3, 3, 1.3, 3, 10]
    at_data = problem.log10_flux(jet_fit.data.table, x)[:, problem.points.rows]
    position, process = problem.points.locate(rows), problem.process()
    each = zip(at_data, problem.parameters.values(x), strict=True)
    mean, variance = np.swapaxes([process.predict(*pair, position) for pair in each], 0, 1)
    draws = np.random.default_rng(0).normal(
        problem.log10_flux(rows, x) + mean, np.sqrt(variance), (100, *mean.shape)
    )
    expected = np.quantile(draws, [0.5, 0.025, 0.975], axis=(0, 1))
    found = np.log10(jet_fit.predict(rows["t"], rows["nu"])[ENDS].to_numpy().T)
    assert (abs(found - expected) < 0.17 * (expected[2] - expected[1])).all()
    # In a large job the samples are grouped, which can misplace a faint tail.
    many = jet_fit.predict(np.tile(rows["t"], 100), np.tile(rows["nu"], 100))[:5]
    errors = abs(np.log10(many[ENDS].to_numpy().T) - expected) / (expected[2] - expected[1])
    assert np.median(errors) < 0.1
    assert errors[0].max() < 0.1


def test_crowded_times_give_what_they_do_alone(power_law):
    problem = afterglow.Problem(*power_law)
    predictor = Predictor(problem, problem.prior_transform([0.8] * len(problem.names))[None])
    rows = pd.DataFrame({"t": np.geomspace(3e3, 1e7, 2000), "nu": 8.5e9, "band": "8.5 GHz"})
    crowded, alone = np.array(predictor.shifts(rows)), predictor.shifts(rows[::97])
    assert 0 < np.abs(crowded[..., ::97] - alone).max() < 1e-3


def test_the_lyman_forest_is_not_passed_off_as_observable(jet_fit):
    with pytest.warns(UserWarning, match="Lyman"):
        jet_fit.predict(1e5, "uvw2")


def test_a_regime_without_data_is_less_sure_than_the_model_alone(power_law):
    problem = afterglow.Problem(*power_law)
    predictor = Predictor(problem, problem.prior_transform([0.5] * len(problem.names))[None])
    _, sd = predictor.shifts(pd.DataFrame({"t": [1e5, 1e30], "nu": 1e18, "band": ""}))
    assert (sd > np.sqrt(problem.describe(predictor.x)["gp_amplitude_radio"][0])).all()


def test_components_add_up_and_the_host_shines_in_its_band(power_law):
    problem = afterglow.Problem(*power_law, host=afterglow.Host(flux={"8.5 GHz": 0.25}))
    x = problem.prior_transform([0.5] * len(problem.names))[None]
    fields = dict.fromkeys(["log_likelihood", "log_evidence", "log_evidence_error", "seed"], 0)
    fields |= {"diagnostics": {}, "warnings": (), "versions": {}, "at_hand": {"problem": problem}}
    fit = afterglow.Fit(
        "", problem.data, problem.describe(x), settings=problem.settings(), **fields
    )
    total, own, host = (
        fit.predict(1e5, [8.4e9, 5e9], gp=False, component=part)["median"]
        for part in (None, "<lambda>", "host")
    )
    assert list(host) == pytest.approx([0.25, 0])
    assert list(own + host) == pytest.approx(list(total))
    assert "host" in [text.get_text() for text in fit.plot().axes[0].get_legend().texts]
