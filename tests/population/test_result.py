"""Saved results: they come back whole, and a damaged one gives a clear error."""

import dataclasses
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grbstat import InputError, population
from grbstat.population.results import report

VERSION_1 = Path(__file__).with_name("format_version_1")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")


def assert_same(first, second):
    for field in dataclasses.fields(first):
        one, other = getattr(first, field.name), getattr(second, field.name)
        if isinstance(one, pd.DataFrame):
            pd.testing.assert_frame_equal(one, other, check_exact=True, check_dtype=len(one) > 0)
        elif dataclasses.is_dataclass(one):
            assert_same(one, other)
        else:
            np.testing.assert_equal(one, other)


def test_format_version_1_opens_and_saves_again(tmp_path):
    result = population.load(VERSION_1)
    assert (result.n, result.measured.n) == (30, 20)
    assert result.k == json.loads((VERSION_1 / "summary.json").read_text("utf-8"))["k"]
    assert_same(result, population.load(result.save(tmp_path)))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<img") == len(list(tmp_path.glob("*.pdf"))) == 5
    assert "Dependence on the flux limit" in page
    assert "measured" in result._repr_html_()
    with pytest.raises(InputError, match="already holds"):
        result.save(tmp_path)


def test_a_result_without_a_root_replaces_an_older_one_and_names_stay_text(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "result")
    table = population.simulate(40).table
    population.efron_petrosian(table, k_range=(-6, -4), bootstraps=5).save(folder, overwrite=True)
    assert np.isnan(population.load(folder).k)
    assert not list(folder.glob("measured_*"))

    name = "=<b>$x^$"
    result = population.efron_petrosian(table, compare={name: lambda z: 1 + z}, bootstraps=0)
    result.save(folder, overwrite=True)
    assert "<b>" not in (folder / "report.html").read_text("utf-8")
    assert f"'{name}" in (folder / "excess.csv").read_text("utf-8")


# Coarse values give ties, empty sets, open intervals and no root at all.
BURST = st.tuples(
    st.sampled_from(["", "050401", "NA", "=1+1", "a,b"]),
    st.sampled_from([0.01, 0.5, 1.0, 1.0, 2.0, 3.0, 9.0, np.nan]),
    st.sampled_from([1e-9, 1e-8, 1e-8, 2e-8, 3e-7, 1e-5]),
)


@settings(max_examples=60)
@given(st.lists(BURST, min_size=8, max_size=20), st.booleans(), st.sampled_from([0, 1e-8]))
def test_any_sample_saves_whole_or_is_refused(tmp_path, monkeypatch, bursts, drawn, limit):
    monkeypatch.setattr(report, "write_report", lambda *_: None)
    table = pd.DataFrame(bursts, columns=["grb", "z", "flux"])
    draws = np.random.default_rng(1).uniform(0.1, 5, (len(table), 2)) if drawn else None
    try:
        result = population.efron_petrosian(
            population.Catalog(table), flux_limit=limit, z_draws=draws, bootstraps=3
        )
    except InputError as error:
        assert "needs 5 bursts" in str(error)  # noqa: PT017
        return
    assert_same(result, population.load(result.save(tmp_path, overwrite=True)))


@pytest.fixture(scope="module")
def raised(tmp_path_factory):
    """A result whose stated limit was rejected, and its folder."""
    table = population.simulate(200, k=0).table
    result = population.efron_petrosian(table, flux_limit=2e-9, bootstraps=5)
    return result, result.save(tmp_path_factory.mktemp("raised"))


def test_the_threshold_fit_and_the_stated_limit_are_saved_and_reported(raised):
    result, folder = raised
    assert result.stated.flux_limit == pytest.approx(2e-9)
    assert_same(result, population.load(folder))
    page = (folder / "report.html").read_text("utf-8")
    assert page.count("<img") == 6
    assert "at the stated limit" in page


@pytest.mark.parametrize("version", [1, 2])
def test_a_table_that_is_cut_short_is_refused(raised, tmp_path, version):
    folder = shutil.copytree(VERSION_1 if version == 1 else raised[1], tmp_path / "result")
    for path in sorted(folder.glob("*.csv")):
        whole = path.read_bytes()
        lines = whole.splitlines(keepends=True)
        for kept in (whole[:-3], b"".join(lines[: len(lines) // 2])):
            path.write_bytes(kept)
            with pytest.raises(InputError, match=rf"\W{path.name} is damaged"):
                population.load(folder)
        path.write_bytes(whole.replace(b"\n", b"\r\n"))
    assert population.load(folder).n > 0


def test_a_changed_digit_is_refused(raised, tmp_path):
    path = shutil.copytree(raised[1], tmp_path / "result") / "rate.csv"
    path.write_text(path.read_text().replace("7", "8", 1))
    with pytest.raises(InputError, match="changed after it was saved"):
        population.load(path.parent)


@given(st.data())
def test_any_damage_gives_a_result_or_a_clear_error(tmp_path, data):
    folder = shutil.copytree(VERSION_1, tmp_path / "result", dirs_exist_ok=True)
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    if data.draw(st.booleans()):
        junk = st.sampled_from([None, "x", [], {}, [1, "a"], 3, {"a": 1}])
        summary[data.draw(st.sampled_from(sorted(summary)))] = data.draw(junk)
        (folder / "summary.json").write_text(json.dumps(summary))
    else:
        path = data.draw(st.sampled_from(sorted(folder.glob("*.csv"))))
        kept = path.read_bytes()[: data.draw(st.integers(0, 400))]
        path.write_bytes(kept + data.draw(st.binary(max_size=5)))
    try:
        result = population.load(folder)
    except InputError:
        return
    assert "excess at z < 1" in repr(result)


def test_the_plots_are_there_before_any_report_has_imported_them():
    code = "from grbstat import population; population.plots.threshold"
    subprocess.run([sys.executable, "-c", code], check=True)
