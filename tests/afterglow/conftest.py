import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow


@pytest.fixture(scope="session")
def quick():
    """Sampler settings for tests that are not about the sampler."""
    return afterglow.Sampler(live_points=50, samples=400)


@pytest.fixture(scope="session")
def power_law():
    """Data in two bands with 0.02 dex of noise, and a user's model that is linear in log flux."""
    t = np.tile(np.geomspace(1e4, 1e6, 10), 2)
    flux = 2.0 * (t / 1e5) ** -1.2 * 10 ** np.random.default_rng(0).normal(0, 0.02, 20)
    columns = {"t": t, "nu": np.repeat([8.5e9, 4.5e14], 10), "flux": flux}
    data = afterglow.read(pd.DataFrame({**columns, "flux_err": flux * 0.02 * np.log(10)}))
    priors = {"norm": afterglow.LogUniform(0.1, 10), "alpha": afterglow.Uniform(0, 3)}
    return data, afterglow.Model(lambda t, nu, norm, alpha: norm * (t / 1e5) ** -alpha, priors)


@pytest.fixture(scope="session")
def power_law_fit(power_law):
    sampler = afterglow.Sampler(live_points=100)
    return afterglow.fit(*power_law, "chi2", sampler=sampler, seed=1, name="<b>50% $x$_1")


@pytest.fixture(scope="session")
def jet_fit():
    """A GP fit of the fiducial simulated burst, with the paper's physics."""
    jet = afterglow.Jet(z=1.0, physics="boxfit")
    return afterglow.fit(afterglow.simulate(jet, seed=1), jet, seed=1)
