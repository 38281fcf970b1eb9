"""Fit the five bursts of Aksulu et al. (2020), and set the results beside their Tables 6-10.

    python benchmarks/five_bursts.py FOLDER

It prints the tables of docs/validation/bursts.md, and leaves each fit and their comparison in
FOLDER. Finished fits there are reused.
"""

import argparse
from pathlib import Path

import numpy as np

from grbstat import afterglow

#: Each row's label, and how it follows from the samples.
ROWS = {
    "θ0 [rad]": lambda s: s["theta_0"],
    "log10 E_iso [10⁵³ erg]": lambda s: np.log10(s["E_iso"] / 1e53),
    "log10 n_0 [cm⁻³]": lambda s: np.log10(s["n_0"]),
    "θ_obs / θ0": lambda s: s["theta_obs_ratio"],
    "p": lambda s: s["p"],
    "log10 ε_B": lambda s: np.log10(s["eps_B"]),
    "log10 ε̄_e": lambda s: np.log10(s["eps_e_bar"]),
}
#: The paper's results in the order of ROWS: the GP's median, its 95% errors above and below, and
#: the χ² median.
PAPER = {
    "grb970508": [
        (0.74, 0.52, 0.28, 0.5007), (0.53, 0.28, 0.28, 0.370), (0.80, 0.90, 0.69, 0.407),
        (0.750, 0.093, 0.096, 0.6977), (2.39, 0.10, 0.12, 2.404), (-3.5, 1.2, 1.4, -2.729),
        (-1.97, 0.30, 0.25, -2.078),
    ],
    "grb980703": [
        (0.199, 0.043, 0.042, 0.14990), (-0.02, 0.19, 0.17, 0.139), (0.58, 0.33, 0.34, 0.156),
        (0.31, 0.28, 0.29, 0.313), (2.049, 0.092, 0.094, 2.202), (-0.87, 0.28, 0.31, -0.588),
        (-2.36, 0.13, 0.13, -2.520),
    ],
    "grb990510": [
        (0.0671, 0.0062, 0.0042, 0.06423), (0.870, 0.18, 0.089, 1.125), (-0.01, 0.15, 0.13, 0.293),
        (0.297, 0.057, 0.074, 0.705), (1.91, 0.12, 0.089, 2.230), (-1.72, 0.42, 1.0, -3.620),
        (-2.49, 0.11, 0.12, -1.803),
    ],
    "grb991208": [
        (0.0350, 0.0072, 0.0088, 0.02261), (1.58, 0.30, 0.23, 1.951), (0.14, 0.36, 0.32, -0.1410),
        (1.58, 0.38, 0.34, 0.0079), (1.55, 0.13, 0.12, 1.1964), (-0.86, 0.35, 0.38, -0.30186),
        (-2.57, 0.23, 0.21, -3.241),
    ],
    "grb991216": [
        (0.033, 0.028, 0.012, 0.1268), (1.34, 0.36, 0.51, 1.9961), (-0.60, 1.0, 0.64, -0.6833),
        (0.43, 0.54, 0.33, 0.7979), (1.49, 0.18, 0.16, 2.536), (-0.76, 0.46, 0.70, -5.041),
        (-2.77, 0.42, 0.36, -1.601),
    ],
}  # fmt: skip


#: The fits of each burst, by the name of their folders.
FITS = {"gp": {}, "paper": {"kernel": "paper"}, "chi2": {"likelihood": "chi2"}}


def fitted(folder: Path, burst: str, options: dict[str, str]) -> afterglow.Fit:
    if (folder / "summary.json").exists():
        return afterglow.load(folder)
    data = afterglow.read(burst)
    jet = afterglow.Jet(z=data.z, physics="boxfit")
    return afterglow.fit(data, jet, screen_outliers=False, seed=1, out=folder, **options)


def cell(places: int, median: float, *ends: float) -> str:
    first, *others = (f"{value:.{places}f}".replace("-", "−") for value in (median, *ends))
    return first + (" ({}, {})".format(*others) if ends else "")


def beside(places: int, values: np.ndarray, median: float, above: float, below: float) -> str:
    """Return our interval: marked if it lacks the paper's median, bold if it misses its range."""
    ours = np.quantile(values, [0.5, 0.025, 0.975])
    text = cell(places, *ours)
    if ours[1] > median + above or ours[2] < median - below:
        return f"**{text}**"
    return text if ours[1] <= median <= ours[2] else f"{text} †"


def print_table(burst: str, fits: list[afterglow.Fit]) -> None:
    *processes, chi2 = fits
    print(f"\n### {chi2.name}\n")
    print("| | Paper, GP | GP | GP, paper's kernel | Paper, χ² | χ² |\n|---|---|---|---|---|---|")
    for (label, quantity), theirs in zip(ROWS.items(), PAPER[burst], strict=True):
        median, above, below, their_chi2 = theirs
        places = 3 if label.startswith("θ0") else 2
        cells = [label, cell(places, median, median - below, median + above)]
        cells += [beside(places, quantity(f.samples), median, above, below) for f in processes]
        narrow = np.quantile(quantity(chi2.samples), [0.5, 0.025, 0.975])
        print(f"| {' | '.join(cells)} | {cell(places, their_chi2)} | {cell(places, *narrow)} |")
    print("| ln Z | | {} | {} | | {} |\n".format(*(cell(1, fit.log_evidence) for fit in fits)))
    for fit in fits:
        energy = "{:.2g} ({:.2g}, {:.2g})".format(*fit.summary().loc["E_K"])
        print(f"{fit.headline()}, E_K {energy}, {fit.diagnostics}", *fit.warnings, sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    compared = []
    for burst in PAPER:
        fits = [fitted(folder / f"{burst}_{name}", burst, FITS[name]) for name in FITS]
        print_table(burst, fits)
        compared += [fits[0], fits[-1]]
    afterglow.compare(*compared).save(folder / "comparison", overwrite=True)


if __name__ == "__main__":
    main()
