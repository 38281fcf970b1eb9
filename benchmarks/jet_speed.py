"""Time the jet model, in CPU time on one core: ``python benchmarks/jet_speed.py``."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
from timing import seconds_a_call

from grbstat.afterglow import Jet

FIRST_CALL = """
import time
from grbstat.afterglow import Jet
Jet(1.0).flux(1e5, 1e9, theta_0=0.1, E_iso=1e53, n_0=1, theta_obs=0, p=2.4, eps_B=0.01,
              eps_e_bar=0.03, xi_N=1)
print(f"Start, import and first call: {time.process_time():.2f} s")
"""


def timings(n_points: int) -> dict[str, float]:
    """Time points over four decades, for jets drawn from the paper's Table 5."""
    rng = np.random.default_rng(1)
    t, nu = 10 ** rng.uniform(3, 7, n_points), 10 ** rng.uniform(9, 18, n_points)
    low, high = np.log(
        [[0.01, 1e48, 1e-4, 0.01, 1.1, 1e-7, 1e-5, 0.1], [1.6, 1e55, 1e3, 2, 3, 0.5, 10, 0.1]]
    )
    draws = np.exp(rng.uniform(low, high, (min(3000, 3_000_000 // n_points), 8)))
    draws[:, 3] *= draws[:, 0]
    named = [dict(zip(Jet(1.0).parameters, row.tolist(), strict=True)) for row in draws]
    flux = partial(Jet(1.0).flux, t, nu)
    direct = Jet(1.0, method="direct").at(t, nu)
    return {
        "Jet.at": seconds_a_call(Jet(1.0).at(t, nu), list(draws), 3),
        "Jet.flux": seconds_a_call(lambda parameters: flux(**parameters), named, 3),
        "direct": seconds_a_call(direct, list(draws[:10]), 3) if n_points <= 2000 else np.nan,
    }


if __name__ == "__main__":
    print("Microseconds a call, by number of points")
    table = 1e6 * pd.DataFrame({n: timings(n) for n in (30, 200, 2000, 200_000)})
    print(table.T.round(1), flush=True)
    subprocess.run([sys.executable, "-c", FIRST_CALL], check=True)
