"""The curves drawn through the data."""

import numpy as np
import pytest

from grbstat import afterglow
from grbstat.afterglow.results.curves import light_curves
from grbstat.afterglow.results.prediction import Predictor
from grbstat.afterglow.studies.simulation import FIDUCIAL, schedule

JET = afterglow.Jet(z=1.0, physics="boxfit")


@pytest.mark.parametrize("repeats", [1, 40])
def test_the_process_follows_a_flare_that_the_model_misses(repeats):
    """The longer schedule is past the size at which neighbours are averaged."""
    plan = schedule().loc[lambda table: table.index.repeat(repeats)]
    plan["t"] *= np.random.default_rng(1).uniform(0.7, 1.4, len(plan))
    like = afterglow.Photometry(plan.sample(frac=1, random_state=1).reset_index(drop=True))
    data = afterglow.simulate(JET, like=like, systematics=["flare"], seed=1)
    problem = afterglow.Problem(data, JET, kernel="paper")
    values = FIDUCIAL | {"gp_amplitude": 0.1, "gp_length": 0.15, "error_scale": 1.0}
    curves = light_curves(Predictor(problem, np.array([[values[k] for k in problem.names]] * 2)))

    measured = np.log10(data.table["flux"])
    flare = measured - np.log10(afterglow.simulate(JET, like=like, seed=1).table["flux"]) > 0.15
    assert (measured - curves.points["log10_model"])[flare].mean() > 0.15
    xray = curves.grid[curves.grid["nu"] > 1e17]
    followed, spread = (
        np.interp(data.table["t"][flare], xray["t"], xray[name])
        for name in ("log10_gp", "log10_gp_sd")
    )
    assert abs((measured[flare] - followed).mean()) < 0.02
    assert spread.max() < 0.05 < xray["log10_gp_sd"].max()
    assert curves.draws.shape == (2, len(curves.grid))
    np.testing.assert_allclose(curves.draws[0], curves.grid["log10_model"])
