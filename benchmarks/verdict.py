"""How often the verdict is right, on good fits and on bursts with a known fault.

    python benchmarks/verdict.py report [COUNT] [--boxfit COUNT] [--cache FOLDER]
    python benchmarks/verdict.py tune   [COUNT] [--boxfit COUNT] [--cache FOLDER]

The tolerances were chosen on ``tune``: even seeds, and BOXFIT's even-numbered jets. With a cache,
each fit's samples are kept, so that the verdict can be changed without fitting again.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from coverage_cases import BOXFIT_PRIORS, boxfit_bursts

from grbstat import afterglow
from grbstat.afterglow.inference.gp.kernels import REGIMES
from grbstat.afterglow.inference.samplers.sampling import sample
from grbstat.afterglow.models.regimes import regime_of
from grbstat.afterglow.results.verdict import judge

SAMPLER = afterglow.Sampler(live_points=60, samples=200)
JET = afterglow.Jet(z=1.0, physics="boxfit")
#: A well-observed burst: frequency [Hz], first and last time [s], epochs and fractional error.
CAMPAIGN = (
    (4.9e9, 1e5, 1e7, 8, 0.1),
    (1.5e10, 1e5, 1e7, 8, 0.1),
    (1.4e14, 1e4, 2e6, 10, 0.03),
    (4.8e14, 1e4, 2e6, 10, 0.03),
    (6.3e14, 1e4, 2e6, 10, 0.03),
    (2.4e17, 1e4, 1e6, 18, 0.1),
)


def own_burst(seed: int) -> afterglow.Photometry:
    """Return a random jet with scintillation, in the campaign above."""
    plan = pd.concat(
        pd.DataFrame({"t": np.geomspace(first, last, n), "nu": nu, "flux": 1.0, "flux_err": error})
        for nu, first, last, n, error in CAMPAIGN
    )
    notes = afterglow.simulate(JET, random=True, seed=seed).notes[0]
    pairs = (pair.split(" = ") for pair in notes.removeprefix("Simulated with ")[:-1].split(", "))
    truth = {name: float(value) for name, value in pairs}
    like = afterglow.Photometry(plan)
    return afterglow.simulate(JET, truth, like=like, systematics=["scintillation"], seed=seed)


def spoiled(kind: str, seed: int) -> tuple[afterglow.Photometry, str]:
    """Return a burst with one regime off by 10, or with a bump of 2 mag, and that regime."""
    table, rng = own_burst(seed).table, np.random.default_rng([seed, 2])
    regime = REGIMES[seed // 2 % 3]
    inside = np.array([regime_of(nu) == regime for nu in table["nu"]])
    log10_t = np.log10(table["t"].to_numpy())
    if kind == "offset":
        factor = 10.0 ** rng.choice([-1, 1])
    else:  # from a flare's width to a supernova's
        peak = log10_t[inside].min() + rng.uniform(0.15, 0.85) * np.ptp(log10_t[inside])
        width = rng.uniform(0.35, 0.7) / 2.355
        factor = 1 + (10**0.8 - 1) * np.exp(-0.5 * ((log10_t - peak) / width) ** 2)
    factor = np.where(inside, factor, 1.0)
    table = table.assign(flux=table["flux"] * factor, flux_err=table["flux_err"] * factor)
    return afterglow.Photometry(table), regime


def cases(
    parity: int, count: int, n_boxfit: int
) -> Iterator[tuple[str, str, str, afterglow.Problem]]:
    """Yield each burst's kind, name, faulty regime or viewpoint, and problem."""
    boxfit = boxfit_bursts(n_boxfit, ["scintillation"], parity)
    for name, (data, truth, jet) in boxfit.items():
        jet = afterglow.Jet(0.0, medium=jet.medium, distance=jet.distance, physics="boxfit")
        view = "inside the cone" if truth["theta_obs"] < truth["theta_0"] else "outside the cone"
        yield "BOXFIT", name, view, afterglow.Problem(data, jet, priors=BOXFIT_PRIORS)
    for seed in range(parity, 2 * count, 2):
        yield "own", f"own{seed}", "", afterglow.Problem(own_burst(seed), JET)
        for kind, first in (("offset", 1200), ("bump", 2400)):
            data, regime = spoiled(kind, first + seed)
            yield kind, f"{kind}{seed}", regime, afterglow.Problem(data, JET)


def posterior(name: str, problem: afterglow.Problem, cache: Path | None) -> Any:
    """Return a problem's samples, from the cache if they are there."""
    if cache and (path := cache / f"{name}.npy").exists():
        return np.load(path)
    x = sample(problem, SAMPLER, seed=1, progress=False).samples
    if cache:
        np.save(path, x)
    return x


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=["tune", "report"])
    parser.add_argument("count", type=int, nargs="?", default=30)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--boxfit", type=int, default=60)
    given = parser.parse_args()
    rows = []
    for kind, name, regime, problem in cases(
        int(given.part == "report"), given.count, given.boxfit
    ):
        x = posterior(name, problem, given.cache)
        start = time.process_time()
        verdict = judge(problem, x)
        rows.append(
            {
                "kind": kind,
                "regime": regime,
                "bursts": 1,
                "inadequate": not verdict.adequate,
                "regime named first": not verdict.adequate and verdict.details[0].regime == regime,
                "outliers": np.count_nonzero(problem.outliers),
                "seconds": time.process_time() - start,
            }
        )
        print(name, regime, verdict.headline(), flush=True)
    table = pd.DataFrame(rows)
    print(f"A verdict takes {table.pop('seconds').median():.2f} s.")
    print(table.groupby(["kind", "regime"]).sum())


if __name__ == "__main__":
    main()
