"""Would radio errors that follow interstellar scintillation narrow the intervals?

    python benchmarks/scintillation.py [COUNT]

Each simulated burst scintillates according to its frequency and its image's size. It is fitted
with its stated errors, and again with the true scatter added to them: no fit could know more.
"""

import sys

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow.results.typesetting import scaled
from grbstat.afterglow.studies.simulation import Simulator, observe, schedule
from grbstat.arrays import Floats
from grbstat.parallel import parallel_map

#: Typical of high Galactic latitudes: the transition frequency [Hz] and its Fresnel angle [mas].
TRANSITION, FRESNEL = 1e10, 4e-3
BRIEF = afterglow.Sampler(live_points=80, samples=400)
SPANS = dict.fromkeys((1.4e9, 5e9, 1e10, 2.2e10, 9e10), (4e4, 1e7)) | {
    4.8e14: (1e3, 1e6),
    2.4e17: (1e3, 1e6),
}


def modulation(nu: Floats, size: Floats) -> Floats:
    """Return the rms fractional scatter of a source with this radius [mas] (Walker 1998)."""
    x = nu / TRANSITION

    def quenched(scale: Floats, power: float) -> Floats:
        return np.minimum(FRESNEL * scale / size, 1.0) ** power

    weak = x ** (-17 / 12) * quenched(x**-0.5, 7 / 6)
    refractive = x ** (17 / 30) * quenched(x ** (-11 / 5), 7 / 6)
    # A band of a tenth of the frequency averages over the narrow diffractive scintles.
    diffractive = quenched(x ** (6 / 5), 1) * np.minimum(10 * x ** (17 / 5), 1.0) ** 0.5
    return np.where(x > 1, weak, np.hypot(refractive, diffractive))


def trial(number: int, seed: int) -> pd.DataFrame:
    rows = pd.concat(
        pd.DataFrame({"t": np.geomspace(*span, 10), "nu": nu, "flux": 1.0, "flux_err": 0.05})
        for nu, span in SPANS.items()
    )
    plan, jet = schedule(afterglow.Photometry(rows)), afterglow.Jet(z=0.5)
    priors = {
        "theta_0": afterglow.LogUniform(0.05, 0.3),
        "E_iso": afterglow.LogUniform(1e52, 1e54),
        "n_0": afterglow.LogUniform(0.01, 10),
        "theta_obs_ratio": afterglow.Uniform(0, 1),
        "p": afterglow.Uniform(2.05, 2.7),
        "eps_B": afterglow.LogUniform(1e-5, 1e-2),
        "eps_e_bar": afterglow.LogUniform(1e-3, 0.02),
    }
    truth = Simulator(jet, priors | {"Gamma_0": 300.0}).draw(number)[1]
    truth["theta_obs"] = truth["theta_obs_ratio"] * truth["theta_0"]
    burst, (t, nu) = {name: truth[name] for name in jet.parameters}, plan[["t", "nu"]].to_numpy().T
    radius = 2 * jet.image(t, nu, **burst).size_across
    spread = np.sqrt(np.log1p(modulation(nu, radius) ** 2))  # in ln flux
    factor = np.exp(spread * np.random.default_rng(seed).standard_normal(len(t)) - spread**2 / 2)
    stated = observe(plan, jet.flux(t, nu, **burst) * factor, seed=number)
    # Past a third of the flux, a row would count as no detection.
    known = np.minimum(np.hypot(stated["flux_err"] / stated["flux"], spread), 0.33)
    found = []
    tables = {"stated": stated, "known": stated.assign(flux_err=known * stated["flux"])}
    for errors, table in tables.items():
        fit = afterglow.fit(
            afterglow.Photometry(table), jet, sampler=BRIEF, progress=False, seed=seed
        )
        for name in priors:
            ends = fit.summary().loc[name, ["lower", "upper"]].to_numpy(float)
            width = np.ptp(scaled(ends, fit.parameters[name].is_log))
            found.append((errors, name, number, width, ends[0] <= truth[name] <= ends[1]))
    return pd.DataFrame(found, columns=["errors", "parameter", "burst", "width", "covered"])


def main(count: str = "30") -> None:
    table = pd.concat(parallel_map(trial, range(int(count))))
    print("95% intervals cover:", table.groupby("errors")["covered"].mean(), sep="\n")
    widths = table.pivot_table("width", ["parameter", "burst"], "errors")
    ratios = (widths["known"] / widths["stated"]).groupby("parameter").median()
    print("Median ratio of widths:", ratios, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
