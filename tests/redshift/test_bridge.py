"""The traps of rpy2, and what happens without R."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from grbstat import InputError, MissingDependencyError, RunError, redshift
from grbstat.redshift import bridge

FIRST_USE = """
import os, shutil, signal, sys
from concurrent.futures import ThreadPoolExecutor
from grbstat import redshift
redshift.train, redshift.validate, redshift.paper.sample
assert "rpy2" not in sys.modules
assert not (shutil.which("R") or "").startswith(sys.prefix)
mine = lambda *_: None
signal.signal(signal.SIGINT, mine)
catalog = {start}
assert signal.getsignal(signal.SIGINT) is mine
from rpy2 import rinterface
before = list(rinterface.baseenv["search"]())
{then}
assert list(rinterface.baseenv["search"]()) == before
assert not list(rinterface.globalenv.keys())
"""


@pytest.mark.parametrize(
    ("start", "then"),
    [
        ("redshift.simulate(20)", "redshift.train(catalog, imputations=1)"),
        ("ThreadPoolExecutor().submit(redshift.simulate, 20).result()", "redshift.read(catalog)"),
    ],
    ids=["main thread", "other thread"],
)
def test_r_starts_on_first_use_off_path_and_leaves_state_alone(new_process, start, then):
    assert new_process("python", "-c", FIRST_USE.format(start=start, then=then)) == ""


def test_threads_get_the_serial_answers(model):
    catalogs = [redshift.simulate(5, seed=seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        for catalog, answer in zip(catalogs, pool.map(model.predict, catalogs), strict=True):
            pd.testing.assert_frame_equal(answer, model.predict(catalog))


def test_missing_integers_logicals_and_text_come_back_missing():
    r = bridge._r()
    assert np.isnan(bridge._from_r(r.IntSexpVector([1, r.NA_Integer]))).tolist() == [False, True]
    assert np.isnan(bridge._from_r(r.BoolSexpVector([r.NA_Logical])))
    assert bridge._from_r(r.StrSexpVector(["NA", r.NA_Character])).tolist() == ["NA", None]


def test_vectors_from_r_cost_no_references_to_none():
    """Python 3.11 aborts when they run out, as it did with rpy2's memoryview."""
    r = bridge._r()
    vectors = [r.FloatSexpVector([1.0]), r.IntSexpVector([1]), r.BoolSexpVector([True])]
    before = sys.getrefcount(None)
    for vector in vectors * 300:
        bridge._from_r(vector)
    assert sys.getrefcount(None) > before - 100


def test_errors_are_python_errors_and_r_prints_nothing(capfd):
    with pytest.raises(InputError, match="n must be a whole number"):
        redshift.simulate(0)
    with pytest.raises(RunError, match="could not finish to_log"):
        bridge.call("to_log", z="text")
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def fresh_lookups(monkeypatch):
    monkeypatch.setattr(bridge, "_missing", bridge._missing.__wrapped__)
    monkeypatch.setattr(bridge, "_package", bridge._package.__wrapped__)


@pytest.mark.usefixtures("fresh_lookups")
def test_without_r_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setitem(sys.modules, "rpy2", None)
    monkeypatch.setenv("GRBSTAT_DATA", str(tmp_path))  # it is said before any data set is sought
    remedies = r"R is not installed.*conda install.* r-mice .*packages.*'mice'.*pip install rpy2"
    for needs_r in (
        lambda: redshift.simulate(3),
        lambda: redshift.train("xray"),
        lambda: redshift.estimate({"T90": 45}),
    ):
        with pytest.raises(MissingDependencyError, match=remedies):
            needs_r()


@pytest.mark.usefixtures("fresh_lookups")
def test_a_missing_r_package_is_named(monkeypatch, tmp_path):
    (tmp_path / "DESCRIPTION").write_text("Imports:\n    mice,\n    noSuchPackage\nSuggests: a\n")
    monkeypatch.setattr(bridge, "package_folder", lambda: tmp_path)
    (sentence,) = bridge.missing()
    assert 'install.packages("noSuchPackage")' in sentence
