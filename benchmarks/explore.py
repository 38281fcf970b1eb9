"""Explore real bursts from their raw files, or simulated ones whose parts are known.

    python benchmarks/explore.py real OUT [161219B 130427A ...]
    python benchmarks/explore.py simulated [COUNT [FIRST_SEED]]

The real bursts' files are looked for in GRBSTAT_DATA, and they continue where they stopped in OUT.
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow import LogUniform, Uniform, models
from grbstat.afterglow.models.galaxy import HostDust
from grbstat.afterglow.studies.config import Config
from grbstat.afterglow.studies.simulation import Simulator
from grbstat.parallel import parallel_map

#: XRT's fluxes are absorbed, and the bursts' own ratios are not at hand. This is a typical one.
XRT_RATIO = 1.2


def real_bursts(folder: Path) -> dict[str, dict[str, Any]]:
    """Return the settings of each burst: only facts about its data."""

    def file(pattern: str, **options: Any) -> dict[str, Any]:
        return {"file": next(folder.glob(pattern)), **options}

    def xrt(name: str) -> dict[str, Any]:
        return file(f"bursts/{name}/*xrtlc.txt", xrt_ratio=XRT_RATIO)

    perley = {"columns": {"flux": "flux_density"}, "where": {"reference": "2014ApJ...781"}}
    # The file's other reference repeats UVOT's rows, in Vega magnitudes that it calls AB.
    de_ugarte_postigo = {"columns": {"mag": "mag"}, "where": {"reference": "620A.190D"}}
    # Its "Oates" rows repeat Roming's UVOT exposures, scaled to V, on a clock 50 s ahead.
    papers = {"source": ["Molinari", "Roming", "Melandri", "Kann"]}
    rates = {"burst": "060418A", "flux_per_count": 4e-11, "xrt_ratio": XRT_RATIO}
    return {
        "161219B": {
            "z": 0.1475,
            "duration": 6.9,
            "data": [
                # Laskar et al. (2018) include the other two references' rows, on one system.
                file("bursts/161219B/*Optical*", galactic_av=0.09, where={"reference": "2018ApJ"}),
                file("afterglow/161219B_radio_mrt.txt"),
                # This file's VLA errors are in another unit than it states.
                file("bursts/161219B/*Radio*", where={"instrument": "ALMA"}),
                xrt("161219B"),
            ],
        },
        "130427A": {
            "z": 0.34,
            "duration": 163.0,
            "data": [
                file("bursts/130427A/*Optical*", dust_corrected=True, **perley),
                file("bursts/130427A/*Radio*"),
                xrt("130427A"),
            ],
        },
        "100418A": {
            "z": 0.6235,
            "duration": 7.0,
            "data": [
                file("bursts/100418A/*Optical*", galactic_av=0.2, **de_ugarte_postigo),
                file("bursts/100418A/*Radio*"),
                xrt("100418A"),
            ],
        },
        "060418A": {
            "z": 1.489,
            "data": [
                file("catalogue/optical/060418A*", galactic_av=0.626, where=papers),
                file("catalogue/xrt_rates.csv.gz", **rates),
            ],
        },
        "211211A": {
            "z": 0.076,
            "data": [file("afterglow/nmma_GRB211211A.txt", trigger="2021-12-11T13:09:59")],
        },
        "190114C": {
            "z": 0.4245,
            "data": [
                file("bursts/190114C/*Optical*", system="ab", galactic_av=0.035),
                file("bursts/190114C/*Radio*", error_sentinel=0, missing_error="skip"),
                file("bursts/190114C/magic*", ebl_corrected=True),
                xrt("190114C"),
            ],
        },
        "gw170817": {"data": "gw170817"},
    }


def real(out: str, *names: str) -> None:
    bursts = real_bursts(Path(os.environ["GRBSTAT_DATA"]))
    for name in names or bursts:
        started = time.perf_counter()
        found = Config(bursts[name] | {"name": name}).explore(out=Path(out, name), progress=False)
        print(f"\n{name}, in {time.perf_counter() - started:.0f} s\n{found}", flush=True)
        fit = found.best
        print(f"The best model at ξ_N = 1:\n{fit.summary(xi_N=1).loc[['E_iso', 'E_K', 'n_0']]}")
        rows = fit.residuals[~fit.residuals["is_limit"]]
        regime = pd.cut(rows["nu"], [0, 3e12, 2.4e16, 1e22, np.inf])
        print(rows.groupby(regime, observed=True)["residual"].median(), flush=True)


Z = 0.3
PRIORS = {
    "theta_0": LogUniform(0.05, 0.3),
    "E_iso": LogUniform(1e52, 1e54),
    "n_0": LogUniform(0.01, 10),
    "theta_obs_ratio": Uniform(0, 1),
    "p": Uniform(2.05, 2.7),
    "eps_B": LogUniform(1e-5, 1e-2),
    "eps_e_bar": LogUniform(1e-3, 0.02),
    "Gamma_0": LogUniform(80, 500),
}
#: What may be put in: the jet's settings, another component, and their priors.
PARTS: dict[str, tuple[dict[str, Any], Any, dict[str, Any]]] = {
    "nothing": ({}, None, {}),
    "wind": ({"medium": "wind"}, None, {}),
    "reverse shock": ({"reverse_shock": True}, None, {}),
    "injection": (
        {"injection": True},
        None,
        {
            "t_injection_start": LogUniform(300, 3e3),
            "t_injection_stop": LogUniform(1e4, 1e5),
            "injection_index": Uniform(0.5, 1.2),
        },
    ),
    "supernova": ({}, models.Supernova(), {}),
    "kilonova": ({"z": 0.05}, models.Kilonova(), {"E_iso": LogUniform(1e49, 1e51)}),
    "flare": ({}, models.Flare(t=(300, 3e4), flux_range=(0.03, 3)), {"flare_width": 0.5}),
    "host dust": ({}, HostDust(), {"host_A_V": Uniform(0.3, 2)}),
}


def explore_simulated(seed: int, _: int) -> dict[str, Any]:
    spans = {5e9: (5e4, 1e7), 2e10: (5e4, 1e7), 2e14: (3e3, 5e6), 4.8e14: (100, 5e6)}
    times = {nu: np.geomspace(*span, 12) for nu, span in (spans | {6.4e14: (3e3, 5e6)}).items()}
    if seed // len(PARTS) % 2:  # six optical bands, for the other default kernel
        times |= {nu: np.geomspace(1e3, 1e6, 6) for nu in (1.4e14, 3.3e14, 8.6e14)}
    plan = pd.concat(
        pd.DataFrame({"t": t, "nu": nu, "flux": 1.0, "flux_err": 0.08})
        for nu, t in (times | {2.4e17: np.geomspace(100, 2e6, 36)}).items()
    )
    part = list(PARTS)[seed % len(PARTS)]
    settings, other, priors = PARTS[part]
    jet = afterglow.Jet(**{"z": Z} | settings, duration=10.0)
    model, schedule = jet + other if other else jet, afterglow.Photometry(plan)
    truth = Simulator(model, PRIORS | priors).draw(seed)[1]
    systematics = ["scintillation", "offset"]
    data = afterglow.simulate(model, truth, like=schedule, systematics=systematics, seed=seed)
    found = afterglow.explore(data, duration=10.0, workers=1, progress=False)
    weights, summary = found.weights().drop(["uniform medium", "top hat"]), found.summary()
    held = [summary.loc[k, "lower"] <= truth[k] <= summary.loc[k, "upper"] for k in PRIORS]
    # A part shows if, with all else as it is, it changes three points by a factor of two.
    plain, t, nu = afterglow.Jet(jet.z), *plan[["t", "nu"]].to_numpy().T
    true = truth | {"theta_obs": truth["theta_obs_ratio"] * truth["theta_0"]}
    both = [m.flux(t, nu, **{k: true[k] for k in m.parameters}) for m in (model, plain)]
    row = {
        "put in": part,
        "shows": (np.abs(np.log10(both[0] / both[1])) > 0.3).sum() >= 3,
        "weight": weights.get(part, np.nan),
        "false": ", ".join(weights.drop(part, errors="ignore").loc[lambda w: w > 0.5].index),
        "covered": np.mean(held),
    }
    print(seed, *row.values(), flush=True)
    return row


def simulated(count: str = "60", first: str = "0") -> None:
    seeds = range(int(first), int(first) + int(count))
    table = pd.DataFrame(parallel_map(explore_simulated, seeds), seeds)
    shown = table[table["shows"]].assign(found=table["weight"] > 0.5)
    print(shown.groupby("put in")["found"].agg(["sum", "size"]))
    print(f"Found: {shown['found'].sum()} of the {len(shown)} parts that show")
    false = table["false"].str.split(", ").explode().loc[lambda part: part != ""]
    print(f"With a false part: {false.index.nunique()} of {len(table)}", false.value_counts())
    print(f"95% intervals cover {table['covered'].mean():.1%}")


if __name__ == "__main__":
    {"real": real, "simulated": simulated}[sys.argv[1]](*sys.argv[2:])
