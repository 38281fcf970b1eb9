"""A fit gives the posterior that is known, and never loses or corrupts a result."""

import math

import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow, storage
from grbstat.afterglow.inference.samplers import checkpoint, sampling
from grbstat.afterglow.results import report as reporting
from grbstat.afterglow.studies.simulation import FIDUCIAL
from grbstat.errors import InputError, MissingDependencyError, RunError


def test_a_linear_model_gives_least_squares_and_its_evidence(power_law, power_law_fit):
    table = power_law[0].table
    design = np.column_stack([np.ones(20), -np.log10(table["t"] / 1e5)]) / 0.02
    best, (chi2,), *_ = np.linalg.lstsq(design, np.log10(table["flux"]) / 0.02)
    covariance = np.linalg.inv(design.T @ design)
    log_peak = -chi2 / 2 - 20 * math.log(0.02 * math.sqrt(math.tau))
    volume = math.tau * math.sqrt(np.linalg.det(covariance))
    samples = np.column_stack(
        [np.log10(power_law_fit.samples["norm"]), power_law_fit.samples["alpha"]]
    )
    sd = np.sqrt(np.diag(covariance))
    assert (samples.mean(axis=0) - best) / sd == pytest.approx([0, 0], abs=0.1)
    assert samples.std(axis=0) == pytest.approx(sd, rel=0.05)
    assert power_law_fit.log_evidence == pytest.approx(log_peak + math.log(volume / 6), abs=0.05)


def test_a_simulated_jet_is_recovered(jet_fit):
    summary, truth = jet_fit.summary(0.999).loc[list(FIDUCIAL)], pd.Series(FIDUCIAL)
    assert ((summary["lower"] <= truth) & (truth <= summary["upper"])).all()
    _, lower, upper = jet_fit.summary().loc["p"]
    assert upper - lower < 0.23  # the GP's width in Table 3 of Aksulu et al. (2020)


def test_a_finished_result_is_replaced_only_on_request(power_law, quick, tmp_path):
    folder = tmp_path / ("résultats de l'été " * 7).strip() / ("é " * 60 + "x")
    afterglow.fit(*power_law, "chi2", sampler=quick, seed=1, out=folder)
    with pytest.raises(InputError, match="already holds a finished result"):
        afterglow.fit(*power_law, "chi2", sampler=quick, seed=2, out=folder)
    assert afterglow.load(folder).seed == 1
    afterglow.fit(*power_law, "chi2", sampler=quick, seed=2, out=folder, overwrite=True)
    assert afterglow.load(folder).seed == 2


def test_a_failed_overwrite_keeps_the_old_result(
    power_law, power_law_fit, quick, tmp_path, monkeypatch
):
    power_law_fit.save(tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(reporting, "write_report", full_disk)
    with pytest.raises(OSError, match="No space"):
        afterglow.fit(*power_law, "chi2", sampler=quick, out=tmp_path, overwrite=True)
    assert {name: (tmp_path / name).read_bytes() for name in before} == before


def test_a_users_own_file_is_not_replaced(power_law, tmp_path):
    (tmp_path / "samples.csv").write_text("mine")
    with pytest.raises(InputError, match=r"would replace .*samples\.csv"):
        afterglow.fit(*power_law, out=tmp_path)
    assert (tmp_path / "samples.csv").read_text() == "mine"


def test_a_busy_folder_is_refused(power_law, tmp_path):
    with storage.claim(tmp_path, "afterglow fit"), pytest.raises(RunError, match="Another run"):
        afterglow.fit(*power_law, out=tmp_path, overwrite=True)


@pytest.mark.parametrize("changed", [False, True])
def test_a_stopped_fit_continues_unless_its_data_changed(power_law, tmp_path, monkeypatch, changed):
    data, model = power_law
    options = {"sampler": afterglow.Sampler("dynesty", 50, samples=400), "out": tmp_path}

    def stop(t, nu, **parameters):
        if (tmp_path / "checkpoint.zip").exists():
            raise KeyboardInterrupt
        return model.function(t, nu, **parameters)

    stop.__name__ = model.function.__name__
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "FIRST_SECONDS", 0.0)
        with pytest.raises(KeyboardInterrupt):
            afterglow.fit(data, afterglow.Model(stop, model.priors), "chi2", **options)
    if changed:
        data = data.select(t_min=2e4)
        with pytest.raises(RunError, match="unfinished fit of other data"):
            afterglow.fit(data, model, "chi2", **options)
    result = afterglow.fit(data, model, "chi2", overwrite=True, **options)
    assert result.diagnostics["resumed"] is not changed
    assert not (tmp_path / "checkpoint.zip").exists()


def test_a_users_model_that_raises_gives_its_exception_and_parameters(power_law):
    def fragile(t, nu, norm):
        return norm * t / t if norm < 0.9 else {}["table"]

    model = afterglow.Model(fragile, {"norm": afterglow.Uniform(0, 1)})
    with pytest.raises(RunError, match=r"KeyError: 'table'.*norm.*0\.9") as caught:
        afterglow.fit(power_law[0], model, seed=1)
    assert isinstance(caught.value.__cause__, KeyError)


def test_a_fit_with_nothing_free_is_refused(power_law):
    with pytest.raises(InputError, match="at least one free parameter"):
        afterglow.fit(*power_law, "chi2", priors={"norm": 2, "alpha": 1})


def test_a_missing_sampler_leaves_no_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(sampling, "multinest_missing", lambda: "MultiNest is missing.")
    data, out = afterglow.simulate(seed=1), tmp_path / "fit"
    with pytest.raises(MissingDependencyError):
        afterglow.fit(data, afterglow.Jet(z=1.0), sampler="multinest", out=out)
    assert not out.exists()
