"""The simulate and coverage commands. Batches are tested with their module."""

import pandas as pd
import pytest
from click.testing import CliRunner

from grbstat import afterglow, storage
from grbstat.afterglow.studies.simulation import FIDUCIAL
from grbstat.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: CliRunner().invoke(main, ["afterglow", *words.split()])


def test_simulate_writes_what_python_gives_and_keeps_an_existing_file(run):
    words = "simulate --out a.csv --z 2 --medium wind --set p=2.2 --systematic Flare --seed 3"
    assert "p = 2.2" in run(words).output
    jet = afterglow.Jet(z=2, medium="wind")
    expected = afterglow.simulate(jet, {"p": 2.2}, systematics=["flare"], seed=3)
    assert "--overwrite" in run("simulate --out a.csv").stderr
    pd.testing.assert_frame_equal(afterglow.read("a.csv").table, expected.table)

    assert run("simulate --out b.csv --like a.csv --read t_max=1d --random").exit_code == 0
    copy = afterglow.read("b.csv")
    assert (len(copy), copy.z) == (9, 2)


def test_a_small_study_of_the_papers_design(run, tmp_path):
    result = run(
        "coverage --out study --physics boxfit --bursts 2 --live-points 100 --workers 1 --quiet"
    )
    assert result.exit_code == 0, result.output
    results = storage.read_csv("study/results.csv")
    assert results.groupby("fit").size().tolist() == [14, 14]
    assert results["truth"].between(results["lower"], results["upper"]).mean() > 0.7
    assert results["prior_share"].median() < 0.4
    assert (tmp_path / "study/report.html").read_text().count("<img") == 3
    assert len(list(tmp_path.glob("study/*.pdf"))) == 3


def test_given_bursts_come_from_a_table(run, tmp_path):
    afterglow.simulate().save("data/one.csv")
    (tmp_path / "data/truths.csv").write_text("Mine\n\nFile;e iso (J);Note\none.csv;1,0e46;ok\n")
    fixed = " ".join(f"--prior {k}={v}" for k, v in FIDUCIAL.items() if k != "E_iso")
    words = f"coverage --out s --given data/truths.csv --likelihood chi2 --live-points 30 {fixed}"
    assert "--z" in run(words).stderr
    assert run(f"{words} --z 1 --prior Gamma_0=300").exit_code == 0
    (row,) = storage.read_csv("s/results.csv").itertuples()
    assert (row.burst, row.truth, row.median) == (
        "one.csv",
        pytest.approx(1e53),
        pytest.approx(1e53, rel=0.05),
    )
