"""The files that R's tests read give the same answers through Python."""

import csv

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import InputError, datasets, redshift
from grbstat.cli.main import main
from grbstat.redshift.bridge import package_folder
from grbstat.redshift.catalog import DATA_SETS

pytestmark = pytest.mark.filterwarnings("ignore:Cells that are", "ignore:The catalogue has no")

CASES = package_folder() / "tests" / "testthat" / "cases"
ANSWERS = list(csv.reader((CASES / "answers.csv").read_text("utf-8").splitlines()))[1:]


@pytest.mark.parametrize(("file", "column", "values"), ANSWERS)
def test_answers(file, column, values):
    if column == "error":
        with pytest.raises(InputError, match=values):
            redshift.read(CASES / file)
    else:
        expected = [float(value.replace("NA", "nan")) for value in values.split()]
        np.testing.assert_allclose(redshift.read(CASES / file)[column], expected, rtol=1e-8)


def test_every_join_applies_and_brings_its_own_columns(tmp_path):
    j0, j1, j2, out = *(str(CASES / f"j{i}.csv") for i in range(3)), str(tmp_path / "all.csv")
    CliRunner().invoke(main, ["redshift", "read", j0, "--join", j1, "--join", j2, "--out", out])
    joined = pd.read_csv(out)[["gamma", "Epeak", "uvot_band"]]
    assert joined.to_numpy().tolist() == [[1.9, 80, 3], [2.1, 120, 7]]


def test_a_short_burst_keeps_its_row_and_gets_no_estimate(model):
    table = model.predict(CASES / "uvot_spellings.csv")
    estimates = table.filter(regex="^(z_(pred|lower|upper|draw)|p_z)")
    assert estimates.iloc[:-1].notna().all(axis=None)
    assert estimates.loc["270102G"].isna().all()
    assert ["short" in reason for reason in table["reason"]] == [False] * 6 + [True]


def test_both_languages_take_the_data_sets_from_one_place():
    listed = pd.read_csv(package_folder() / "inst" / "data-sets.csv", dtype=str, na_filter=False)
    assert dict(zip(listed["name"], listed["file"], strict=True)) == DATA_SETS
    for row in listed.loc[:, "file":].to_dict("records"):
        assert row.items() <= datasets.sources()[row["file"]].items()
