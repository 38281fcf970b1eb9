"""Fit GW170817 with its VLBI positions and without them, under the default priors.

    python benchmarks/astrometry.py

Its light curve peaks at 155 ± 4 days (Makhathini et al. 2021). The ranges are 95% intervals.
"""

import numpy as np
from gw170817 import DAYS, interval

from grbstat.afterglow.studies.config import Config

CASES = {
    "With positions": {},
    "With positions, and a constant source": {"components": ["constant"]},
    "Fluxes alone": {"astrometry": False},
}


def main() -> None:
    print("| | θ_obs [rad] | θ_0 [rad] | p | Jet's peak at 3 GHz [d] | Motion [mas] | Adequate |")
    print("|---|---|---|---|---|---|---|")
    for label, settings in CASES.items():
        config = Config({"data": "gw170817", "physics": "full", "seed": 1, **settings})
        fit = config.fit(progress=False)
        jet, samples = fit.problem.whole.parts[0], fit.samples
        draws = samples[list(jet.parameters)][:500].to_dict("records")
        peaks = DAYS[[np.argmax(jet.flux(DAYS * 86400, 3e9, **draw)) for draw in draws]]
        moved = [np.ptp(jet.image(86400 * np.array([75, 230]), 4.5e9, **d).offset) for d in draws]
        cells = [interval(samples[name], 3) for name in ("theta_obs", "theta_0", "p")]
        cells += [interval(peaks, 0), interval(np.array(moved), 1), str(fit.verdict.adequate)]
        print(f"| {label} | {' | '.join(cells)} |", *fit.verdict.findings, sep="\n", flush=True)


if __name__ == "__main__":
    main()
