"""Check the default sampler against itself, and against a long dynesty run, on a rich model.

    python benchmarks/sampling.py FOLDER

The burst is simulated with a reverse shock, injection, a supernova, and the host's dust and light.
Finished fits in FOLDER are reused.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow import Host, Sampler, models
from grbstat.afterglow.results.typesetting import scaled

#: Another nested sampler, and longer chains. Unrefined, it stops short of the main mode's top.
LONG = Sampler("dynesty", live_points=500, walks=100, samples=2000, most_steps=6000)
MODEL = afterglow.Jet(0.3, reverse_shock=True, injection=True, duration=10.0) + models.Supernova()
TRUTH = {"theta_0": 0.15, "E_iso": 2e53, "n_0": 0.1, "p": 2.25, "eps_B": 1e-3, "eps_e_bar": 4e-3}
TRUTH |= {"Gamma_0": 200, "eps_B_reverse": 0.03, "R_e": 10, "g": 2.5}
TRUTH |= {"t_injection_start": 1e3, "t_injection_stop": 1e4, "injection_index": 0.7}
TRUTH |= {"sn_luminosity": 1.0, "sn_stretch": 1.0}
#: Each band's frequency, first and last time, and the host's flux [mJy].
BANDS = {
    "C": (5e9, 3e4, 1e7, 0.0),
    "Ku": (1.5e10, 3e4, 1e7, 0.0),
    "J": (2.4e14, 3e3, 2e7, 4e-3),
    "r": (4.8e14, 100, 2e7, 2e-3),
    "g": (6.4e14, 3e3, 2e7, 1e-3),
    "X": (2.4e17, 100, 2e6, 0.0),
}


def burst() -> afterglow.Photometry:
    plan = pd.concat(
        pd.DataFrame({"t": np.geomspace(first, last, 16), "nu": nu, "band": band, "flux": 1.0})
        for band, (nu, first, last, _) in BANDS.items()
    )
    like = afterglow.Photometry(plan.assign(flux_err=0.06))
    table = afterglow.simulate(MODEL, TRUTH, like=like, systematics=["scintillation"], seed=1).table
    host = table["band"].map({band: row[-1] for band, row in BANDS.items()})
    noise = np.random.default_rng(1).normal(0, 0.06, len(table))
    flux, error = table["flux"] + host * (1 + noise), np.hypot(table["flux_err"], 0.06 * host)
    return afterglow.Photometry(table.assign(flux=flux, flux_err=error))


def spread(fit: afterglow.Fit) -> np.ndarray:
    """Return rows of median, standard deviation and 95% width, with a column a free parameter."""
    x = np.array([scaled(fit.samples[name], fit.parameters[name].is_log) for name in fit.names])
    lower, median, upper = np.quantile(x, [0.025, 0.5, 0.975], axis=1)
    return np.array([median, x.std(axis=1), upper - lower])


def worst(fits: list[afterglow.Fit]) -> str:
    """Describe the largest difference between any two fits, in any free parameter."""
    median, sd, width = np.stack([spread(fit) for fit in fits], axis=1)
    shift = np.ptp(median, axis=0) / sd.mean(axis=0)
    excess = width.max(axis=0) / width.min(axis=0) - 1
    names, evidences = fits[0].names, [fit.log_evidence for fit in fits]
    return (
        f"medians {shift.max():.2f} σ ({names[shift.argmax()]}), "
        f"widths {excess.max():.0%} ({names[excess.argmax()]}), ln Z {np.ptp(evidences):.2f}"
    )


def main(folder: Path) -> None:
    host, fits = Host(A_V="fit", flux=dict.fromkeys("Jrg", "fit")), []
    for sampler, seed in [*((Sampler("multinest"), seed) for seed in (1, 2, 3)), (LONG, 1)]:
        out = folder / f"{sampler.name}_{seed}"
        if not (out / "summary.json").exists():
            afterglow.fit(
                burst(), MODEL, host=host, sampler=sampler, seed=seed, out=out, progress=False
            )
        fits.append(fit := afterglow.load(out))
        print(f"{out.name}: {len(fit.names)} parameters, {fit.log_evidence:.2f}, {fit.diagnostics}")
    print(f"Between seeds: {worst(fits[:-1])}\nWith dynesty: {worst(fits)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
