"""Set the two default kernels side by side, on the catalogue's bursts with six optical bands.

    python benchmarks/kernels.py OUT

Every fourth of those bursts served to design the kernel "common", and is left out.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catalogue import write_settings

from grbstat import afterglow
from grbstat.afterglow.models.regimes import regime_of
from grbstat.parallel import parallel_map

BRIEF = afterglow.Sampler(live_points=60, samples=300, most_steps=400)


def optical_bands(config: Any) -> int:
    table = config.arguments()["data"].table
    return table.loc[table["nu"].map(regime_of) == "optical", "band"].nunique()


def scores(job: tuple[Any, str], seed: int) -> dict[str, Any]:
    config, kernel = job
    with warnings.catch_warnings(action="ignore"):
        fit = config.updated(kernel=kernel).fit(sampler=BRIEF, seed=seed, progress=False)
    rows = fit.residuals[~fit.residuals["is_limit"]]
    # A dense stretch of a light curve counts once for each 0.1 dex of time.
    keys = [rows["nu"].map(regime_of), rows["band"], np.log10(rows["t"]).round(1)]
    rms = rows.groupby(keys)["residual"].median().pow(2).groupby(level=0).mean() ** 0.5
    widths = fit.summary().eval("upper - lower")
    return {
        "burst": fit.name,
        "kernel": kernel,
        "log_evidence": fit.log_evidence,
        "adequate": fit.is_adequate,
        "xrays_lost": rms["xray"] > 0.4,
        "optical_lost": rms["optical"] > 0.4,
        **rms,
        **widths[["p", "host_A_V"]],
    }


def main(out: str) -> None:
    configs = [afterglow.read_config(path) for path in write_settings(Path(out))]
    many = [config for config in configs if optical_bands(config) >= 6]
    del many[::4]
    jobs = [(config, kernel) for config in many for kernel in ("regimes", "common")]
    table = pd.DataFrame(parallel_map(scores, jobs)).set_index(["kernel", "burst"]).astype(float)
    counts = table.groupby("kernel")[["adequate", "xrays_lost", "optical_lost"]].sum()
    print(f"{len(many)} bursts", counts.join(table.groupby("kernel")[["xray", "optical"]].mean()))
    old, new = table.loc["regimes"], table.loc["common"]
    print("Gain in ln Z:", (new - old)["log_evidence"].describe(), sep="\n")
    print("Median ratio of 95% widths:", (new / old)[["p", "host_A_V"]].median(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
