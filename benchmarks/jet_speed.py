"""Time the jet model, in CPU time on one core: ``python benchmarks/jet_speed.py``."""

import subprocess
import sys
from dataclasses import replace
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
RANGES = {
    "theta_0": (0.01, 1.6),
    "E_iso": (1e48, 1e55),
    "n_0": (1e-4, 1e3),
    "theta_obs": (0.01, 2),
    "p": (1.1, 3),
    "eps_B": (1e-7, 0.5),
    "eps_e_bar": (1e-5, 10),
    "xi_N": (0.1, 0.1),
    "slope": (2, 10),
    "Gamma_0": (10, 2000),
    "t_injection_start": (10, 1e4),
    "t_injection_stop": (1e4, 1e6),
    "injection_index": (0.1, 2),
}
JETS = {
    "boxfit": {"physics": "boxfit"},
    "boxfit, coasting": {"physics": "boxfit", "coasting": True},
    "full": {"physics": "full"},
    "full, injection": {"physics": "full", "injection": True},
    "full, power law": {"physics": "full", "structure": "powerlaw"},
}


def timings(jet: Jet, n_points: int) -> dict[str, float]:
    """Time points over four decades, for jets drawn from the paper's Table 5."""
    rng = np.random.default_rng(1)
    t, nu = 10 ** rng.uniform(3, 7, n_points), 10 ** rng.uniform(9, 18, n_points)
    low, high = np.log([RANGES[name] for name in jet.parameters]).T
    draws = np.exp(rng.uniform(low, high, (min(3000, 600_000 // n_points), len(low))))
    draws[:, 3] *= draws[:, 0]
    named = [dict(zip(jet.parameters, row.tolist(), strict=True)) for row in draws[:300]]
    flux, (program, _) = partial(jet.flux, t, nu), jet.program(t, nu)
    found = {
        "in a fit": seconds_a_call(program.map, [draws], 5) / len(draws),
        "Jet.flux": seconds_a_call(lambda parameters: flux(**parameters), named, 3),
    }
    if n_points == 200:
        direct = replace(jet, method="direct").at(t, nu)
        found["direct"] = seconds_a_call(direct, list(draws[:10]), 1)
    return found


if __name__ == "__main__":
    print("Microseconds a call, by number of points")
    sizes = (30, 200, 2000, 200_000)
    table = {(name, n): timings(Jet(1.0, **on), n) for name, on in JETS.items() for n in sizes}
    print((1e6 * pd.DataFrame(table)).T.round(1), flush=True)
    subprocess.run([sys.executable, "-c", FIRST_CALL], check=True)
