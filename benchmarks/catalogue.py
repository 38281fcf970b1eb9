"""Fit the well-observed bursts of grbLC's catalogue in one batch, from 1 ks on.

    python benchmarks/catalogue.py OUT [--seeds 0 1] [--every 4] [--explore 20]

The files are looked for in GRBSTAT_DATA. A second seed is compared with the first.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

from grbstat import afterglow
from grbstat.afterglow.results.typesetting import scaled
from grbstat.parallel import parallel_map

#: XRT's fluxes are absorbed, and the bursts' own ratios are not at hand. This is a typical one.
XRT_RATIO = 1.2
SETTINGS = """name = "{grb}"
z = {z}

[[data]]
file = '{optical}'
galactic_av = {galactic_av}

[[data]]
file = '{rates}'
burst = "{grb}"
flux_per_count = {flux_per_count}
xrt_ratio = {ratio}

[read]
t_min = 1000

[host]
A_V = "fit"
"""


def write_settings(folder: Path) -> list[Path]:
    """Write a TOML file for each burst with 20 optical points in 3 bands, and 20 XRT bins."""
    data = Path(os.environ["GRBSTAT_DATA"]) / "catalogue"
    index, rates = (
        pd.read_csv(data / "index.csv").fillna({"galactic_av": 0}),
        data / "xrt_rates.csv.gz",
    )
    xrt = pd.read_csv(rates)
    bins = xrt.loc[xrt.iloc[:, 1] > 1000].iloc[:, 0].value_counts()
    folder.mkdir(parents=True, exist_ok=True)
    for row in index.dropna(subset=["z", "flux_per_count"]).to_dict("records"):
        optical = next(data.glob(f"optical/{row['grb']}*"), None)
        if optical and bins.get(row["grb"], 0) >= 20:
            table = afterglow.read(optical).table
            table = table[~table["is_limit"]]
            if len(table) >= 20 and table["band"].nunique() >= 3:
                text = SETTINGS.format(**row, optical=optical, rates=rates, ratio=XRT_RATIO)
                (folder / f"{row['grb']}.toml").write_text(text, "utf-8")
    return sorted(folder.glob("*.toml"))


def shift(one: afterglow.Fit, other: afterglow.Fit) -> float:
    """Return the largest difference between two fits' medians, in σ."""
    pairs = (
        [scaled(f.samples[n], one.parameters[n].is_log) for f in (one, other)] for n in one.names
    )
    return max(abs(np.median(a) - np.median(b)) / np.concatenate([a, b]).std() for a, b in pairs)


def explored(path: Path, _seed: int) -> tuple[str, bool, bool, str]:
    found = afterglow.read_config(path).explore(workers=1, progress=False)
    print(path.stem, found.headline(), flush=True)
    return path.stem, found.best.is_adequate, found.table["adequate"].any(), found.table["model"][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--every", type=int, default=1, help="fit only every nth burst")
    parser.add_argument("--explore", type=int, default=0, help="explore so many, drawn at random")
    arguments = parser.parse_args()
    paths, batches = write_settings(arguments.out / "settings")[:: arguments.every], []
    for seed in arguments.seeds:
        started = time.perf_counter()
        batches.append(afterglow.batch(paths, arguments.out / str(seed), seed=seed, progress=False))
        fits = batches[-1].fits.values()
        enough = sum(fit.diagnostics["effective_samples"] >= 1000 for fit in fits)
        print(
            f"Seed {seed}: {len(fits)} of {len(paths)} in {time.perf_counter() - started:.0f} s, "
            f"{enough} with 1,000 effective samples, {sum(f.is_adequate for f in fits)} adequate"
        )
    for other in batches[1:]:
        pairs = [
            (fit, other.fits[key]) for key, fit in batches[0].fits.items() if key in other.fits
        ]
        agree = [abs(a.log_evidence - b.log_evidence) < 1 and shift(a, b) < 0.3 for a, b in pairs]
        for (a, b), holds in zip(pairs, agree, strict=True):
            if not holds:
                print(f"  {a.name}: {a.log_evidence - b.log_evidence:+.1f}, {shift(a, b):.2f} σ")
        print(f"{sum(agree)} of {len(agree)} agree within 1 in ln Z and 0.3 σ")
    comparison = afterglow.compare(*batches[0].fits.values(), xi_N=1)
    print(comparison.distribution("p"), comparison.distribution("E_K"), sep="\n", flush=True)
    if arguments.explore:
        drawn = np.random.default_rng(0).choice(np.array(paths), arguments.explore, replace=False)
        table = pd.DataFrame(parallel_map(explored, drawn), columns=["grb", "best", "any", "model"])
        table["plain"] = [batches[0].fits[name].is_adequate for name in table["grb"]]
        print(table.to_string(), "Adequate:", table[["plain", "best", "any"]].sum(), sep="\n")


if __name__ == "__main__":
    main()
