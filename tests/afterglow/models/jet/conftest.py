import numpy as np
import pytest


@pytest.fixture
def burst():
    """The afterglow paper's fiducial burst."""
    return {
        "theta_0": 0.1,
        "E_iso": 1e53,
        "n_0": 1.0,
        "theta_obs": 0.03,
        "p": 2.4,
        "eps_B": 0.01,
        "eps_e_bar": 0.03,
        "xi_N": 1.0,
    }


@pytest.fixture
def draw():
    """A function that draws parameters from the paper's Table 5, and points from 10 s to 30 yr."""
    rng = np.random.default_rng(7)

    def log_uniform(low, high, size=None):
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    def draw(n_points):
        theta_0 = log_uniform(0.01, 1.6)
        parameters = {
            "theta_0": theta_0,
            "E_iso": log_uniform(1e48, 1e55),
            "n_0": log_uniform(1e-4, 1e3),
            "theta_obs": theta_0 * rng.uniform(0, 2),
            "p": rng.uniform(1, 3),
            "eps_B": log_uniform(1e-7, 0.5),
            "eps_e_bar": log_uniform(1e-5, 10),
            "xi_N": 0.1,
        }
        return log_uniform(10, 1e9, n_points), log_uniform(1e8, 1e19, n_points), parameters

    return draw
