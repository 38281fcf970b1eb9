"""A saved fit comes back whole, and a damaged one gives a clear error."""

import json
import re
import shutil
from pathlib import Path

import george
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat import afterglow, storage
from grbstat.errors import InputError

FILES = ["summary.json", "samples.csv", "fitted_data.csv", "curves.npz", "residuals.csv"]


@pytest.fixture(scope="module")
def folder(power_law_fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("fit")
    power_law_fit.save(path)
    return path


def test_a_fit_of_a_users_function_loads_and_saves_again(power_law_fit, folder, tmp_path):
    afterglow.load(folder).save(tmp_path)
    loaded = afterglow.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.samples, power_law_fit.samples, check_exact=True)
    pd.testing.assert_frame_equal(loaded.data.table, power_law_fit.data.table, check_exact=True)
    pd.testing.assert_frame_equal(loaded.curves.grid, power_law_fit.curves.grid)
    pd.testing.assert_frame_equal(loaded.residuals, power_law_fit.residuals)
    np.testing.assert_array_equal(loaded.log_likelihood, power_law_fit.log_likelihood)
    np.testing.assert_allclose(loaded.curves.draws, power_law_fit.curves.draws, atol=1e-6)
    for name in (
        "name",
        "names",
        "priors",
        "log_evidence",
        "seed",
        "settings",
        "versions",
        "verdict",
    ):
        assert getattr(loaded, name) == getattr(power_law_fit, name)


def test_the_summary_has_the_documented_keys(jet_fit, tmp_path):
    jet_fit.save(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    for name in ("theta_0", "theta_obs_ratio", "E_K"):
        expected = np.quantile(jet_fit.samples[name], [0.5, 0.025, 0.975])
        found = [summary["parameters"][name][key] for key in ("median", "lower", "upper")]
        assert found == pytest.approx(expected)
    assert (summary["verdict"]["adequate"], summary["verdict"]["findings"]) == (True, [])
    assert summary["log_evidence"] == jet_fit.log_evidence
    assert (summary["format_version"], summary["seed"]) == (2, 1)
    assert afterglow.Jet(**summary["settings"]["model"]) == afterglow.Jet(z=1.0, physics="boxfit")


def test_the_report_is_self_contained_and_keeps_text_as_text(folder):
    html = (folder / "report.html").read_text()
    assert re.findall(r'(?:src|href)="(.{10})', html) == ["data:image"] * 3
    assert "<b>50%" not in html
    assert "&lt;b&gt;50% $x$_1" in html
    assert re.search(r"all bands</th>\s*<td>20</td>\s*<td>0</td>\s*<td>0</td>", html)


@given(name=st.sampled_from(FILES), kept=st.floats(0, 0.97))
def test_a_file_cut_short_is_noticed(folder, tmp_path, name, kept):
    for each in FILES:
        shutil.copy(folder / each, tmp_path)
    content = (folder / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(InputError, match="damaged"):
        afterglow.load(tmp_path)


def test_loading_runs_no_pickle(folder, tmp_path):
    for each in FILES:
        shutil.copy(folder / each, tmp_path)
    np.savez(tmp_path / "curves.npz", grid=np.array([{"an": "object"}]))
    with pytest.raises(InputError, match="allow_pickle"):
        afterglow.load(tmp_path)


def test_format_version_1_opens_whole(tmp_path):
    saved = Path(__file__).parent / "saved" / "fit_v1"
    summary = json.loads((saved / "summary.json").read_text(encoding="utf-8"))
    fit = afterglow.load(saved)
    assert (summary["format_version"], len(fit.samples), len(fit.data)) == (1, 40, 30)
    assert (fit.name, fit.seed, fit.data.z) == ("Simulated burst", 1, 1.0)
    assert fit.log_evidence == summary["log_evidence"]
    assert fit.priors["p"] == afterglow.Uniform(1, 3)
    assert fit.summary().to_dict("index").items() > summary["parameters"].items()
    assert fit.samples["theta_0_deg"].to_numpy() == pytest.approx(
        np.degrees(fit.samples["theta_0"])
    )
    assert {"eps_e", "t_jet"} < set(fit.samples)
    row = fit.data.table.iloc[15]
    assert fit.predict(row["t"], row["nu"])["median"][0] == pytest.approx(row["flux"], rel=0.05)
    assert fit.curves.draws.shape == (3, len(fit.curves.grid))
    fit.save(tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text(encoding="utf-8")) == summary | {
        "format_version": storage.FORMAT_VERSION,
        "settings": fit.settings,
        "parameters": fit.summary().to_dict("index"),
        "verdict": fit.verdict.to_dict(),
    }
    assert fit.settings["model"] == summary["settings"]["model"] | {"physics": "boxfit"}
    assert all(fit.settings[k] == v for k, v in summary["settings"].items() if k != "model")


def power_law(t, nu, norm, gp_alpha):
    return norm * (t / 1e5) ** -gp_alpha * (nu / 4.5e14) ** -0.8


def matern(amp):
    return amp * george.kernels.Matern32Kernel([1.0, 1.0], ndim=2)


@pytest.mark.parametrize(
    ("name", "kernel"), [("function_v1", None), ("kernel_v1", afterglow.Kernel(matern, {"amp": 1}))]
)
def test_a_users_code_from_version_1_is_asked_for_only_to_predict(name, kernel, tmp_path):
    """The first has host dust and light. `with_code` holds ln L to what 0.1.0 recorded."""
    saved = Path(__file__).parent / "saved" / name
    afterglow.load(saved).save(tmp_path)
    fit = afterglow.load(tmp_path)
    assert str(fit).startswith("The model has not been judged")
    with pytest.raises(InputError, match="function="):
        fit.predict(1e5, "R")
    fit = afterglow.load(saved, function=power_law, kernel=kernel)
    row = fit.data.table.iloc[5]
    assert fit.predict(row["t"], row["nu"])["median"][0] == pytest.approx(row["flux"], rel=0.3)
    assert fit.is_adequate is False
