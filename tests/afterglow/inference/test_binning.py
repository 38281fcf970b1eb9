"""Binned light curves give the likelihood of all their points."""

import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow
from grbstat.afterglow.inference.binning import binned
from grbstat.afterglow.studies.simulation import FIDUCIAL

JET = afterglow.Jet(z=1.0, physics="boxfit")
PROCESS = {"gp_amplitude_xray": 0.003, "gp_length_xray": 0.4, "gp_shared_amplitude": 0.01}


@pytest.fixture(scope="module")
def dense():
    t = 10 ** (2 + 4 * np.random.default_rng(1).random(1500) ** 3)
    plan = pd.DataFrame({"t": t, "nu": 2.4e17, "flux": 1.0, "flux_err": 0.1})
    return afterglow.simulate(JET, like=afterglow.Photometry(plan), seed=2)


@pytest.mark.parametrize("change", [{}, {"p": 2.6}, {"error_scale": 1.1}, {"gp_length_xray": 0.15}])
def test_ln_l_changes_as_it_does_without_bins(dense, change):
    problems = [afterglow.Problem(dense, JET, binning=binning) for binning in (True, False)]
    assert "were binned" in problems[0].data.notes[-1]
    assert len(problems[0].data) == 1500
    base = FIDUCIAL | PROCESS | {"error_scale": 1.0}
    (before, after), (exact_before, exact_after) = (
        [each.log_likelihood([values[n] for n in each.names]) for values in (base, base | change)]
        for each in problems
    )
    assert after - before == pytest.approx(exact_after - exact_before, abs=0.5, rel=0.05)
    assert before == pytest.approx(exact_before, abs=0.01 * 1500)


def test_a_sharp_flare_keeps_finer_bins(dense):
    time, none = np.log10(dense.table["t"]), np.zeros(1500, dtype=bool)
    bump = 1 + 4 * np.exp(-0.5 * ((time - 2.105) / 0.004) ** 2)
    flared = dense.table.assign(
        flux=dense.table["flux"] * bump, flux_err=dense.table["flux_err"] * bump
    )
    plain, finer = binned(dense.table, none)[0], binned(flared, none)[0]
    assert len(plain) < len(finer) < 160
    assert finer["flux"].max() > 0.6 * flared["flux"].max()
