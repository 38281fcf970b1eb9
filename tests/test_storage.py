"""Saved files are whole, plain, safe in a spreadsheet, and never replaced unasked."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat import InputError, RunError, afterglow, population, redshift, storage


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    def interrupted():
        with storage.atomic(tmp_path / "a.txt") as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    storage.write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("a.txt", "old")]


def test_json_is_strict(tmp_path):
    storage.write_json(tmp_path / "a.json", {"x": np.array([1.5, np.nan]), "n": np.int64(3)})
    assert json.loads((tmp_path / "a.json").read_text()) == {"x": [1.5, None], "n": 3}


def test_a_spreadsheet_runs_no_cell(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", "-2+3", "-2.5"], "x": -1.5})
    storage.write_csv(tmp_path / "a.csv", table)
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@SUM(A1)", "'-2+3", "-2.5"]
    assert rows[1][1] == "-1.5"


@given(
    st.lists(st.text("=+-@'\",\n 01NAé", min_size=1), min_size=1, max_size=4),
    st.floats(allow_nan=False),
)
def test_tables_come_back_exactly(tmp_path, names, number):
    storage.write_csv(tmp_path / "a.csv", pd.DataFrame({"name": names, "x": number}))
    table = storage.read_csv(tmp_path / "a.csv", text=["name"])
    assert table["name"].tolist() == names
    assert (table["x"] == number).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "damaged"),
        ("[]", "kind"),
        ('{"kind": "other"}', "other"),
        ('{"kind": "fit", "format_version": 99}', "Upgrade"),
    ],
)
def test_a_bad_summary_is_explained(tmp_path, text, message):
    (tmp_path / "summary.json").write_text(text)
    with pytest.raises(InputError, match=message):
        storage.read_summary(tmp_path, "fit")


def test_a_folder_serves_one_run_and_keeps_its_result(tmp_path):
    with storage.claim(tmp_path, "fit"):
        with pytest.raises(RunError, match="Another run"), storage.claim(tmp_path, "fit"):
            pass
        storage.write_summary(tmp_path, "fit", {"answer": 1})
    with pytest.raises(InputError, match="--overwrite"), storage.claim(tmp_path, "fit"):
        pass
    with storage.claim(tmp_path, "fit", overwrite=True):
        assert storage.read_summary(tmp_path, "fit")["answer"] == 1


def test_every_result_is_saved_and_opened_under_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    afterglow.simulate().save("~/burst.csv")
    (tmp_path / "home/burst.toml").write_text('data = "~/burst.csv"\nlikelihood = "chi2"\n')
    quick = afterglow.Sampler(live_points=50, refine=False)
    fit = afterglow.read_config("~/burst.toml").updated(sampler=vars(quick)).fit(out="~/fit")
    assert afterglow.load("~/fit").log_evidence == fit.log_evidence
    assert len(afterglow.compare([fit, "~/fit"]).fits) == 2
    rates = population.efron_petrosian(population.simulate(40).table, bootstraps=0)
    rates.save("~/rates")
    assert population.load("~/rates").k == rates.k
    redshift.train(redshift.simulate(20), features=["log10_Fa"]).save("~/model.json")
    with pytest.raises(InputError, match="exists"):
        redshift.load("~/model.json").save("~/model.json")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_tilde_that_is_no_users_home_stays_in_the_name():
    assert storage.as_path("~old copy.csv").name == "~old copy.csv"


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_result_never_replaces_one_of_another_kind(tmp_path, overwrite):
    storage.write_summary(tmp_path, "fit", {})
    claim = storage.claim(tmp_path, "comparison", overwrite=overwrite)
    with pytest.raises(InputError, match="holds a saved fit"), claim:
        pass


def test_a_csv_file_is_not_given_another_formats_name(tmp_path):
    with pytest.raises(InputError, match="should end in"):
        storage.write_csv(tmp_path / "z.xlsx", pd.DataFrame({"z": [1]}))


def test_a_failed_write_names_the_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match=r"Not a directory.*result\.csv"):
        storage.write_text(tmp_path / "file" / "result.csv", "")
    with pytest.raises(OSError, match=r"No space.*a\.csv"), storage.atomic(tmp_path / "a.csv"):
        raise OSError(28, "No space left on device")
