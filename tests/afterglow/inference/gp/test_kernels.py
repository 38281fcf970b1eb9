"""The kernel for many optical bands: when it is chosen, and what it is for."""

import numpy as np
import pandas as pd
import pytest

from grbstat import InputError, afterglow
from grbstat.afterglow.results.prediction import Predictor

JET = afterglow.Jet(z=1.0, physics="boxfit")


def burst(bands):
    t, nu = np.meshgrid(np.geomspace(1e3, 1e6, 12), [*np.geomspace(1.4e14, 7e14, bands), 2.4e17])
    plan = pd.DataFrame({"t": t.ravel(), "nu": nu.ravel(), "flux": 1.0, "flux_err": 0.03})
    return afterglow.simulate(JET, like=afterglow.Photometry(plan), seed=1)


@pytest.mark.parametrize(
    ("bands", "given", "name"),
    [(4, None, "regimes"), (5, None, "common"), (5, "regimes", "regimes"), (2, "Common", "common")],
)
def test_five_optical_bands_choose_it_and_saved_settings_keep_the_choice(bands, given, name):
    problem = afterglow.Problem(burst(bands), JET, kernel=given)
    assert problem.settings()["kernel"] == name
    assert ("gp_common_amplitude" in problem.names) == (name == "common")
    again = afterglow.Problem.from_settings(problem.data, problem.settings())
    assert again.fingerprint() == problem.fingerprint()


def test_one_optical_band_has_nothing_in_common():
    with pytest.raises(InputError, match="at least two"):
        afterglow.Problem(burst(1), JET, kernel="common")


def test_chi2_passes_over_a_prior_on_it():
    problem = afterglow.Problem(burst(5), JET, "chi2", priors={"gp_common_amplitude": 0.01})
    assert "gp_common_amplitude" not in problem.fixed


def test_its_predictions_are_georges():
    """Within the data, far beyond them, and in an optical band that was never observed."""
    problem = afterglow.Problem(burst(5), JET)
    cube = np.random.default_rng(1).uniform(0.3, 0.8, (3, len(problem.names)))
    predictor = Predictor(problem, np.array([problem.prior_transform(row) for row in cube]))
    rows = pd.DataFrame({"t": [2e4, 1e12, 1e5, 1e5], "nu": [1.4e14, 1.4e14, 2.4e17, 1e14]})
    mean, sd = predictor.shifts(rows.assign(band=[*np.take(problem.points.bands, [0, 0, 5]), ""]))
    position = np.column_stack([np.log10(rows), [0, 0, 5, 9], [1, 1, 2, 1]])
    for i, values in enumerate(problem.parameters.values(predictor.x)):
        model = predictor.at_data[i, problem.points.rows]
        expected = problem.process().predict(model, values, position)
        np.testing.assert_allclose([mean[i], sd[i] ** 2], expected, atol=1e-8)


def test_a_real_burst_keeps_its_xrays(real_data):
    """With independent bands, the jet misses the X-rays of GRB 110731A by a factor of ten."""
    folder = real_data / "catalogue"
    known = pd.read_csv(folder / "index.csv").set_index("grb").loc["110731A"]
    data = afterglow.read(
        {"file": next(folder.glob("optical/110731A*")), "galactic_av": known["galactic_av"]},
        {"file": folder / "xrt_rates.csv.gz", "burst": "110731A", "xrt_ratio": 1.2}
        | {"flux_per_count": known["flux_per_count"]},
        t_min=1000,
    )
    options = {"host": afterglow.Host(A_V="fit"), "seed": 1, "progress": False}
    options["sampler"] = afterglow.Sampler(live_points=60, samples=200, most_steps=400)
    misses = {}
    for kernel in ("regimes", None):
        rows = afterglow.fit(data, afterglow.Jet(known["z"]), kernel=kernel, **options).residuals
        misses[kernel] = rows.loc[rows["nu"] > 1e17, "residual"].abs().median()
    assert misses[None] < 0.2
    assert misses["regimes"] > 0.5
