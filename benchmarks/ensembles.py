"""Do the mean and scatter of p cover the truth, over sets of 50 simulated and fitted bursts?

    python benchmarks/ensembles.py [SETS]

Half of the sets have one p for every burst, and half a spread. No burst is in two sets.
"""

import sys

import numpy as np

from grbstat import afterglow
from grbstat.afterglow.results.ensemble import of_samples
from grbstat.afterglow.studies.simulation import SYNTHETIC_PRIORS, Simulator
from grbstat.parallel import parallel_map

JET, BURSTS, MEAN, SCATTERS = afterglow.Jet(1.0), 50, 2.3, (0.0, 0.2)
SAMPLER = afterglow.Sampler(live_points=50, samples=200, most_steps=200)


def fitted(scatter: float, seed: int) -> np.ndarray:
    """Return the posterior of p for a random burst with scintillation, under the default priors."""
    p = float(np.clip(np.random.default_rng(seed).normal(MEAN, scatter), 1.5, 2.99))
    priors = SYNTHETIC_PRIORS | {"p": p, "E_iso": afterglow.LogUniform(1e52, 1e54)}
    data, _ = Simulator(JET, priors, systematics=["scintillation"]).draw(seed)
    return afterglow.fit(data, JET, sampler=SAMPLER, seed=seed, progress=False).samples["p"].values


def main(sets: str = "20") -> None:
    problem = afterglow.Problem(afterglow.simulate(JET), JET)
    prior = problem.describe(problem.parameters.draw(20_000))["p"].to_numpy()
    for number in range(int(sets)):
        scatter = SCATTERS[number % 2]
        posteriors = dict(enumerate(parallel_map(fitted, [scatter] * BURSTS, seed=number)))
        found = of_samples(JET.parameters["p"], posteriors, [prior] * BURSTS)
        table = found.summary()
        held = table["lower"].le([MEAN, scatter]) & table["upper"].ge([MEAN, scatter])
        print(f"Scatter {scatter}: {held.to_dict()}. {found}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
