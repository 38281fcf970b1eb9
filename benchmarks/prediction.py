"""How often predictions hold later points, and how fast they are.

    python benchmarks/prediction.py coverage [BURSTS]
    python benchmarks/prediction.py speed FIT

Each burst is drawn from the priors, with every systematic, and fitted up to two thirds of its span
in log time.
"""

import sys
import time

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow.studies.simulation import SYSTEMATICS


def held_out(seed: int) -> pd.DataFrame:
    jet = afterglow.Jet(z=1.0, physics="boxfit")
    data = afterglow.simulate(jet, systematics=SYSTEMATICS, random=True, seed=seed)
    split = 1.001 * 10 ** np.quantile(np.log10(data.table["t"]), 2 / 3)
    sampler = afterglow.Sampler(live_points=60, samples=400)
    fit = afterglow.fit(data.select(t_max=split), jet, sampler=sampler, seed=seed, progress=False)
    later = data.select(t_min=split).table[["t", "nu", "band", "flux"]].reset_index(drop=True)
    for name, gp in (("with GP", True), ("model alone", False)):
        found = fit.predict(later["t"], later["nu"], gp=gp)
        later[name] = later["flux"].between(found["lower"], found["upper"])
        later[f"width {name}"] = np.log10(found["upper"] / found["lower"])
    return later


def coverage(count: str = "50") -> None:
    parts = []
    for seed in range(int(count)):
        parts.append(held_out(seed))
        print(seed, parts[-1]["with GP"].sum(), "of", len(parts[-1]), flush=True)
    table = pd.concat(parts)
    figures = dict.fromkeys(table.select_dtypes(bool), "mean")
    figures |= dict.fromkeys(table.filter(like="width"), "median")
    for column in ("band", "t"):
        print(table.groupby(column).agg(figures).round(3))
    print(table.agg(figures).round(3))


def speed(folder: str) -> None:
    fit = afterglow.load(folder)
    rows = fit.data.table.sample(10_000, replace=True, random_state=0)
    t = rows["t"].to_numpy() * 10 ** np.random.default_rng(0).uniform(-0.5, 1, len(rows))
    for label, gp in (("first call, with imports", True), ("with GP", True), ("without", False)):
        fit, start = afterglow.load(folder), time.process_time()
        fit.predict(t, rows["nu"].to_numpy(), gp=gp)
        print(f"{label}: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    {"coverage": coverage, "speed": speed}[sys.argv[1]](*sys.argv[2:])
