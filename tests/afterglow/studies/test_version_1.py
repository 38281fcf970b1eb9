"""Studies that grbstat 0.1.0 saved continue without fitting anything again."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from grbstat import afterglow, storage
from grbstat.afterglow.studies import batches, trials
from grbstat.errors import InputError

BOXFIT = {"physics": "boxfit"}


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "saved", tmp_path / "saved"))
    for module in (batches, trials):
        monkeypatch.setattr(module, "_fit_burst", None)


def batch(**changes):
    return afterglow.batch("bursts", "batch_v1", changes=changes, workers=1, progress=False)


def test_a_batch_continues_with_its_own_physics_and_settings():
    for changes in ({"physics": "full"}, {"sampler": {"samples": 300}}, {"priors": {"p": 2.3}}):
        with pytest.raises(InputError, match="--physics boxfit"):
            batch(**BOXFIT | changes)
    recorded = storage.read_json("batch_v1/fits/a/summary.json")
    assert batch(**BOXFIT).fits["a"].log_evidence == recorded["log_evidence"]


def test_fluxes_may_differ_only_within_their_errors(caplog):
    data = afterglow.read("bursts/a.csv")

    def scale(factor):
        table = data.table.assign(flux=factor * data.table["flux"])
        replace(data, table=table).save("bursts/a.csv", overwrite=True)

    scale(1.02)
    assert batch(**BOXFIT).fits
    assert "0.2 σ" in caplog.text
    scale(1.2)
    with pytest.raises(InputError, match="other data"):
        batch(**BOXFIT)


def test_a_coverage_test_continues():
    fixed = {"theta_0": 0.1, "theta_obs_ratio": 0.3, "n_0": 1, "eps_B": 0.01, "eps_e_bar": 0.03}
    options = {"priors": fixed, "workers": 1, "out": "coverage_v1", "progress": False}
    options["sampler"] = afterglow.Sampler(live_points=40, samples=200)
    jet = afterglow.Jet(z=1.0, **BOXFIT)
    with pytest.raises(InputError, match="other data"):
        afterglow.coverage(1, jet, **options)
    study = afterglow.coverage(1, jet, systematics=["flare"], **options)
    recorded = storage.read_json("coverage_v1/fits/0001-chi2/marginals.json")
    assert list(study.results["median"][:2]) == [row["median"] for row in recorded]
