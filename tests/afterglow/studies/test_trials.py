"""The coverage test, on a model whose posterior is known and on a small study of jets."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from grbstat import InputError, RunError, afterglow, storage
from grbstat.afterglow.inference.gp.kernels import AMPLITUDE, BandKernel
from grbstat.afterglow.studies.simulation import FIDUCIAL

LEVEL = {"level": afterglow.Uniform(-1, 1)}
FLAT = afterglow.Model(lambda t, nu, level: 10**level, LEVEL)
QUICK = {
    "sampler": afterglow.Sampler("dynesty", live_points=25, walks=3, samples=500),
    "workers": 1,
    "progress": False,
}


def flat_burst(level, seed=0):
    return afterglow.simulate(FLAT, {"level": level}, seed=seed)


def test_ranks_and_widths_are_those_of_the_exact_posterior():
    bursts = [(flat_burst(0.3, seed), {"level": 0.3}) for seed in range(4)]
    results = afterglow.coverage(bursts, FLAT, likelihoods="chi2", **QUICK).results
    for (data, _), row in zip(bursts, results.itertuples(), strict=True):
        weight = (data.table["flux"] * np.log(10) / data.table["flux_err"]) ** 2
        law = stats.norm(
            np.average(np.log10(data.table["flux"]), weights=weight), weight.sum() ** -0.5
        )
        assert row.rank == pytest.approx(law.cdf(0.3), abs=0.05)
        assert row.width == pytest.approx(3.92 * law.std(), rel=0.15)
        assert row.prior_share == pytest.approx(row.width / 2)


def test_chi2_fails_under_systematics_and_the_gp_does_not():
    """The process is fixed to be the very one that the offsets are drawn from."""
    exact = {"gp_amplitude": 0.05**2, "gp_length": 1e3, "error_scale": 1}
    study = afterglow.coverage(
        12, FLAT, systematics="offset", kernels="paper", priors=exact, **QUICK
    )
    assert study.tests()["verdict"].tolist() == ["too narrow", "no fault found"]


def test_a_study_grows_in_its_folder_and_refuses_other_settings(tmp_path):
    options = {"out": tmp_path, "likelihoods": ["chi2"], **QUICK}
    afterglow.coverage(1, FLAT, **options)
    first = (tmp_path / "fits/0001-chi2/marginals.json").stat().st_mtime_ns
    grown = afterglow.coverage(2, FLAT, **options)
    assert (tmp_path / "fits/0001-chi2/marginals.json").stat().st_mtime_ns == first
    fresh = afterglow.coverage(2, FLAT, likelihoods=["chi2"], **QUICK)
    pd.testing.assert_frame_equal(grown.results, fresh.results)
    saved = storage.read_csv(tmp_path / "results.csv", text=["burst"])
    pd.testing.assert_frame_equal(saved, fresh.results)
    changes = [
        {"seed": 1},
        {"systematics": ["flare"]},
        {"priors": {"level": afterglow.Uniform(-1, 2)}},
        {"sampler": afterglow.Sampler("dynesty", live_points=26)},
        {"truth": afterglow.Model(lambda t, nu, level: 1.1 * 10**level, LEVEL)},
    ]
    for change in changes:
        with pytest.raises(InputError, match="other data, settings"):
            afterglow.coverage(2, FLAT, **options | change)
    assert json.loads((tmp_path / "summary.json").read_text())["tests"][0]["fit"] == "chi2"


def test_each_kernel_gets_only_its_own_hyperpriors():
    kernels = ["paper", "regimes"]
    priors = {"gp_amplitude": 1e-2, "gp_amplitude_xray": AMPLITUDE.prior, "gp_length": 1}
    study = afterglow.coverage(1, FLAT, kernels=kernels, priors=priors, **QUICK)
    assert study.results["fit"].tolist() == ["chi2", "gp-paper", "gp-regimes"]
    assert study.results["width"][1] > 10 * study.results["width"][0]


def test_a_failed_fit_is_left_out_with_a_warning():
    def fragile(t, nu, level):
        return 10**level if abs(level - 0.3) > 1e-3 else np.nan

    bursts = {name: (flat_burst(x), {"level": x}) for name, x in (("a", 0.3), ("b", -0.5))}
    bursts["a"] += (afterglow.Model(fragile, LEVEL),)
    with pytest.warns(UserWarning, match="a-chi2 failed. The model gave a NaN"):
        study = afterglow.coverage(bursts, FLAT, likelihoods="chi2", **QUICK)
    assert study.results["burst"].tolist() == ["b"]
    assert "1 fits failed" in str(study)
    with pytest.raises(RunError, match="a-chi2 failed"):
        afterglow.coverage({"a": bursts["a"]}, likelihoods="chi2", **QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bursts": 0}, "1 to 10,000"),
        ({"bursts": 2.5}, "1 to 10,000"),
        ({"bursts": 10**6}, "1 to 10,000"),
        ({"likelihoods": ["gauss"]}, "likelihoods must be"),
        ({"likelihoods": "chi2", "kernels": "paper"}, "leaves out"),
        ({"kernels": ["paper", BandKernel("paper", True)]}, "Two kernels"),
        ({"truth": "boxfit"}, "table or direct"),
        ({"priors": {"energy": 1}}, "no parameter 'energy'"),
        ({"priors": FIDUCIAL | {"Gamma_0": 300}}, "fix them all"),
        ({"bursts": [("a.csv",)]}, "should be"),
        ({"bursts": [], "systematics": ["flare"]}, "not given ones"),
    ],
)
def test_a_mistake_is_refused_before_any_fit(options, message):
    with pytest.raises(InputError, match=message):
        afterglow.coverage(**{"bursts": 1} | options)


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ({"theta_0": 0.1}, "no true E_iso"),
        (FIDUCIAL | {"E_iso": 53}, "no interval can hold"),
        (FIDUCIAL | {"xi_N": 1}, "fixes it at 0.1"),
        (FIDUCIAL | {"p": np.nan}, "must be a number"),
    ],
)
def test_a_truth_that_the_fit_cannot_reach_is_refused(truth, message):
    with pytest.raises(InputError, match=message):
        afterglow.coverage([(afterglow.simulate(), truth)], afterglow.Jet(z=1, physics="boxfit"))
