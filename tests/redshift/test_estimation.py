"""One burst's redshift from its features and its colours, and the cached model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import InputError, afterglow, redshift
from grbstat.cli.main import main
from grbstat.redshift import bridge, cached

CIRCULARS = Path(__file__).resolve().parents[2] / "vignettes" / "data" / "circulars.csv"
FEATURES = {"T90": 45, "log10_Fa": -12.5}


@pytest.fixture(scope="module")
def photoz():
    return afterglow.photometric_redshift(CIRCULARS)


def test_together_is_the_features_density_times_the_colours_likelihood(model):
    data = afterglow.read(CIRCULARS, bands=["r", "J", "H"])
    photoz = afterglow.photometric_redshift(data)
    found = redshift.estimate(FEATURES, photoz.as_row(), model=model).table
    grid = photoz.density().query("z < 10")
    with pytest.warns(UserWarning, match="imputing"):
        features = model.density(pd.DataFrame([FEATURES]), grid["z"]).iloc[0].to_numpy()
    mass = features * grid["posterior"] / grid["prior"] * np.gradient(grid["z"])
    expected = mass[grid["z"] > 4].sum() / mass.sum()
    assert found.loc["together", "p_z_above_4"] == pytest.approx(expected, abs=0.02)
    assert abs(expected - found["p_z_above_4"][["colours", "features"]]).min() > 0.05


def test_colours_that_say_nothing_leave_the_features_answer(model):
    blank = afterglow.photometric_redshift(afterglow.read(CIRCULARS, bands="z"))
    found = redshift.estimate(FEATURES, blank.as_row(), model=model)
    np.testing.assert_allclose(*found.table.to_numpy()[1:], rtol=0.02, atol=0.003)


def test_uvot_counts_once(photoz):
    known = redshift.simulate(80)
    known["uvot_band"] = np.clip(np.round(1.5 * known["z"]), 1, 7)
    model = redshift.train(known, features=["log10_T90", "uvot_band"], imputations=1)
    without = afterglow.photometric_redshift(afterglow.read(CIRCULARS, exclude_bands="white"))
    for colours, counts in ((photoz, False), (without, True)):
        near, far = (
            redshift.estimate({"T90": 45, "uvot_band": band}, colours.as_row(), model=model).table
            for band in (2, 7)
        )
        assert near.equals(far) != counts


def test_a_catalogues_row_with_values_on_top(model):
    catalog = redshift.simulate(3, seed=2).set_axis(["050315", "060418", "070110"])
    row = redshift.estimate(catalog=catalog, burst="GRB 060418A", model=model).table
    expected = model.predict(catalog).loc["060418"]
    assert row.loc["features", "z_upper68"] == pytest.approx(expected["z_upper68"])
    changed = redshift.estimate({"T90": 900}, catalog=catalog, burst="060418", model=model).table
    assert not changed.equals(row)
    for burst, message in ((None, "name one"), ("990123", "no burst 990123")):
        with pytest.raises(InputError, match=message):
            redshift.estimate(catalog=catalog, burst=burst, model=model)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({"T9O": 4}, "not a feature"),
        ({"T90": "soon"}, "soon"),
        ({"T90": 1}, "short"),
        ({}, "needs"),
    ],
)
def test_features_that_cannot_be_used_are_refused(model, features, message):
    with pytest.raises(InputError, match=message):
        redshift.estimate(features, model=model)


def test_a_short_burst_or_no_r_leaves_the_colours(model, photoz, monkeypatch):
    short = redshift.estimate({"T90": 0.5}, photoz.as_row(), model=model)
    monkeypatch.setattr(bridge, "missing", lambda: ["R is not installed."])
    for found, why in ((short, "short"), (redshift.estimate(FEATURES, photoz.as_row()), "need R")):
        assert found.table.to_dict("index") == {"colours": photoz.summary().to_dict()}
        assert why in str(found)


def test_the_cached_model_is_trained_again_if_stale_or_damaged(model, tmp_path, monkeypatch):
    trained = []
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    monkeypatch.setattr(cached, "train", lambda name: trained.append(name) or model)
    assert [cached.swift_model().bursts for _ in range(2)] == [model.bursts] * 2
    assert trained == ["swift"]
    (path,) = tmp_path.glob("models/*")
    path.write_text(path.read_text().replace("3", "4", 1))
    for _ in range(2):
        cached.swift_model()
    assert len(trained) == 2
    monkeypatch.setattr(cached, "__version__", "99")
    cached.swift_model()
    assert len(trained) == 3


def test_the_command_writes_colours_that_predict_joins(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model.json")
    header, *rows = CIRCULARS.read_text("utf-8").splitlines()[1:]
    for name, own in (("a.csv", rows[:4]), ("b.csv", rows[4:])):
        Path(name).write_text("\n".join([header, *own]), "utf-8")
    words = "redshift estimate --set T90=45 --photometry a.csv b.csv --model model.json"
    words += " --burst 300101A --out night"
    done = CliRunner().invoke(main, words.split(), catch_exceptions=False)
    assert "The colours drove the answer." in done.output
    together = pd.read_csv("night/estimate.csv", index_col="evidence").loc["together"]
    assert together["p_z_above_5"] > 0.9

    burst = redshift.read(pd.DataFrame({"grb": ["300101A"], "T90": [45]}), join="night/colours.csv")
    with pytest.warns(UserWarning, match="imputing"):
        again = model.predict(burst).iloc[0]
    assert again["p_z_above_5"] == pytest.approx(together["p_z_above_5"])
    assert "already holds" in CliRunner().invoke(main, words.split()).output
