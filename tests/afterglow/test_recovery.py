"""Whole fits recover bursts that are hard to fit."""

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow.models.dust import extinction
from grbstat.afterglow.studies.simulation import SYNTHETIC_PRIORS, Simulator
from grbstat.seeds import item_seed

JET = afterglow.Jet(z=0.8, physics="boxfit")
TRUTH = {"theta_0": 0.12, "E_iso": 2e53, "n_0": 3.0, "theta_obs": 0.04, "p": 2.3}
TRUTH |= {"eps_B": 0.005, "eps_e_bar": 0.01}
HOST = {"host_A_V": 0.6, "host_flux_R": 4e-4}
BANDS = {"C": 5e9, "K": 2.2e10, "J": 2.4e14, "R": 4.6e14, "B": 6.8e14, "X": 2.4e17}


def burst():
    """In every band but the host's, the faintest 40% of the points are 3σ limits."""
    rng = np.random.default_rng(1)
    parts = []
    for band, nu in BANDS.items():
        t = np.geomspace(3e3, 3e7, 15)
        flux = JET.flux(t, nu, xi_N=0.1, **TRUTH)
        flux = flux * 10 ** (-0.4 * HOST["host_A_V"] * extinction(nu * 1.8, "smc"))
        flux += HOST["host_flux_R"] * (band == "R")
        noise = 0 if band == "R" else np.sqrt(np.prod(np.sort(flux)[5:7])) / 3
        error = np.hypot(noise, 0.04 * flux)
        flux = flux + error * rng.standard_normal(len(t))
        limit = flux < 3 * error
        columns = {"flux": np.where(limit, 3 * error, flux), "flux_err": error, "is_limit": limit}
        parts.append(pd.DataFrame({"t": t, "nu": nu, "band": band, **columns}))
    return afterglow.Photometry(pd.concat(parts, ignore_index=True))


def test_host_dust_host_flux_and_a_third_as_limits():
    data = burst()
    assert 0.3 < data.table["is_limit"].mean() < 0.37
    host = afterglow.Host("smc", A_V="fit", flux={"R": "fit"})
    sampler = afterglow.Sampler(live_points=200, samples=800)
    fit = afterglow.fit(data, JET, host=host, sampler=sampler, seed=1, progress=False)

    truth = pd.Series(TRUTH | HOST)
    found = fit.summary().loc[truth.index]
    assert truth.between(found["lower"], found["upper"]).all(), found.assign(truth=truth)
    width = found["upper"] - found["lower"]
    assert (width[["host_A_V", "p"]] < [0.4, 0.3]).all(), width
    assert found.loc["theta_0", "upper"] < 8 * found.loc["theta_0", "lower"]  # the prior's is 160
    assert found.loc["host_flux_R", "lower"] > truth["host_flux_R"] / 2


def test_chi2_finds_the_narrow_peak_of_a_wide_jet_seen_from_the_side():
    """With 200 live points, some seeds end over 100 lower in ln Z."""
    jet = afterglow.Jet(z=1.0, physics="boxfit")
    data, truth = Simulator(jet, SYNTHETIC_PRIORS).draw(item_seed(0, "burst 0083"))
    problem = afterglow.Problem(data, jet, "chi2")
    at_truth = problem.log_likelihood([truth[name] for name in problem.names])
    for seed in (1, 2, 3):
        fit = afterglow.fit(data, jet, "chi2", priors=SYNTHETIC_PRIORS, seed=seed, progress=False)
        assert fit.log_likelihood.max() > at_truth - 1
