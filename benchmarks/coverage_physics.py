"""Do default fits cover the truth when another code supplies the effects?

    python benchmarks/coverage_physics.py --out study

Each burst is our jet without coasting or Compton scattering, times VegasAfterglow's factor for
those, and for the case's own effect. A run that was stopped continues.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from swift_bursts import draw, log_uniform, peer

from grbstat import afterglow
from grbstat.afterglow.studies.simulation import observe, schedule

CASES = ("default", "reverse", "injection", "losses", "boxfit", "bands")
SAMPLER = afterglow.Sampler(samples=800)
#: Each band's frequency, first and last time, number of points, and fractional error.
BANDS = (
    (4.9e9, 1e5, 1e7, 8, 0.1),
    (8.5e9, 1e5, 1e7, 8, 0.1),
    (1.4e14, 100, 1e6, 14, 0.03),
    (3.3e14, 100, 1e6, 14, 0.03),
    (6.3e14, 100, 1e6, 14, 0.03),
    (2.4e17, 100, 1e6, 30, 0.1),
)
#: The case "bands" has these too, and is fitted with both default kernels.
MORE_BANDS = tuple((nu, 100, 1e6, 8, 0.03) for nu in (1.8e14, 2.4e14, 4e14, 4.8e14))


def plan(case: str) -> pd.DataFrame:
    rows = [
        {"t": t, "nu": nu, "flux": 1.0, "flux_err": error}
        for nu, first, last, points, error in BANDS + MORE_BANDS * (case == "bands")
        for t in np.geomspace(first, last, points)
    ]
    return schedule(afterglow.Photometry(pd.DataFrame(rows)))


def burst(case: str, number: int) -> tuple[Any, dict[str, float], afterglow.Jet] | None:
    """Return photometry, the true parameters and the model to fit. Every third has a wind.

    Returns None where VegasAfterglow gives no flux, as for a few bursts with injection.
    """
    rng, table = np.random.default_rng([7, number]), plan(case)
    jet, truth, lorentz = draw(rng, "wind" if number % 3 == 2 else "ism")
    model, more = afterglow.Jet(jet.z, medium=jet.medium), {}
    if case == "reverse":
        more = {"eps_B_reverse": min(truth["eps_B"] * log_uniform(rng, 1, 100), 0.3)}
        more["duration"] = log_uniform(rng, 5, 100)
        model = replace(model, reverse_shock=True, duration=more["duration"])
    elif case == "injection":
        start = log_uniform(rng, 300, 3000)
        more = {"t_injection_start": start, "t_injection_stop": start * log_uniform(rng, 3, 30)}
        more["injection_index"], model = rng.uniform(0.3, 1), replace(model, injection=True)
    elif case == "boxfit":
        model = afterglow.Jet(jet.z, medium=jet.medium, physics="boxfit")

    order = np.argsort(table["t"].to_numpy())
    t, nu = table[["t", "nu"]].to_numpy()[order].T.copy()
    real = peer(jet, truth | more, lorentz, compton=True, losses=case == "losses")
    factor = real.flux_density(t, nu).total / peer(jet, truth).flux_density(t, nu).total
    if not (factor > 0).all():
        return None
    flux = (jet.flux(t, nu, **truth) * factor)[np.argsort(order)]
    truth |= more | {"Gamma_0": lorentz, "theta_obs_ratio": truth["theta_obs"] / truth["theta_0"]}
    if case == "reverse":  # VegasAfterglow has no g: it solves for the ejecta's slowing.
        truth |= {"R_e": 1.0, "g": model.parameters["g"].if_absent}
    return afterglow.Photometry(observe(table, flux, seed=number)), truth, model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--bursts", type=int, default=60)
    parser.add_argument("--first", type=int, default=0, help="the first burst's number")
    parser.add_argument("--workers")
    arguments = parser.parse_args()

    for case in arguments.cases:
        drawn = ((f"{number:03d}", burst(case, number)) for number in count(arguments.first))
        bursts = dict(islice(((name, one) for name, one in drawn if one), arguments.bursts))
        options = {"workers": arguments.workers, "out": arguments.out / case, "progress": False}
        options["kernels"] = ["regimes", "common"] if case == "bands" else []
        study = afterglow.coverage(bursts, likelihoods="gp", sampler=SAMPLER, **options)
        table = study.summary().drop("g", level=1, errors="ignore")
        means = table.groupby("fit")[["coverage68", "coverage95"]].mean().round(3).T.to_dict()
        print(
            f"\n{case}: {means}", table.round(2).to_string(), *study.notes(), sep="\n", flush=True
        )


if __name__ == "__main__":
    main()
