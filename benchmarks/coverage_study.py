"""Tables 2 and 3 and Figs. 2 and 3 of Aksulu et al. (2020), as docs/validation/fits.md gives them.

    pip install --no-deps DeepGlow==1.1.0 h5py   # BOXFIT's fiducial burst
    GRBSTAT_DATA=... python benchmarks/coverage_study.py --out study --figures docs/figures

A run that was stopped continues. Each case's own report is in a folder under --out.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from coverage_cases import BOXFIT_PRIORS, WEATHER, boxfit_bursts, fiducial_bursts

from grbstat import afterglow
from grbstat.afterglow.inference.gp.kernels import find_kernel
from grbstat.afterglow.studies.calibration import Coverage
from grbstat.figures import png_bytes

CASES = ("fiducial", "white", "boxfit", "weather", "unseen", "sampler")
#: The study's sampler, and the heavier one that the case "sampler" compares it with.
SAMPLER = afterglow.Sampler(samples=800)
HEAVY = afterglow.Sampler(live_points=400, samples=2000)
DEFAULT = f"gp-{find_kernel(None).name}"
#: The widths of the 95% intervals in the GP column of the paper's Table 3.
PAPER_WIDTHS = {
    "theta_0": 0.062 + 0.039,
    "E_iso": 0.87 + 1.0,
    "n_0": 1.2 + 1.3,
    "theta_obs_ratio": 0.46 + 0.58,
    "p": 0.11 + 0.12,
    "eps_B": 1.5 + 1.6,
    "eps_e_bar": 0.46 + 0.52,
}


def run(case: str, count: int, **options: Any) -> Coverage:
    if case == "white":
        return afterglow.coverage(
            count, afterglow.Jet(1.0, physics="boxfit"), sampler=SAMPLER, **options
        )
    if case == "unseen":  # the last twenty odd-numbered jets, which informed no choice
        bursts = dict(list(boxfit_bursts(120).items())[100:][:count])
        options = {"likelihoods": "gp", "sampler": SAMPLER} | options
        return afterglow.coverage(bursts, priors=BOXFIT_PRIORS, **options)
    if case == "sampler":
        bursts = boxfit_bursts(max(count // 5, 1))
        options = {"likelihoods": "gp", "sampler": HEAVY} | options
        return afterglow.coverage(bursts, priors=BOXFIT_PRIORS, **options)
    options = {"kernels": [None, "paper"]} | options
    if case == "fiducial":
        return afterglow.coverage(fiducial_bursts(), **options)
    bursts = boxfit_bursts(count, WEATHER if case == "weather" else ())
    return afterglow.coverage(bursts, priors=BOXFIT_PRIORS, sampler=SAMPLER, **options)


def show(title: str, table: pd.DataFrame) -> None:
    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n")


def wide(cells: pd.Series) -> pd.DataFrame:
    """Spread cells indexed by fit and parameter, keeping the order of both."""
    return pd.DataFrame({fit: cells[fit] for fit in cells.index.unique("fit")})


def show_fiducial(study: Coverage) -> None:
    for burst, rows in study.results.groupby("burst", sort=False):
        rows = rows.set_index(["fit", "parameter"])
        values = rows[["truth", "median", "lower", "upper"]].copy()
        logged = rows["is_log"] & (rows.index.get_level_values("parameter") != "theta_0")
        values[logged] = np.log10(values[logged])
        cells = values.apply(interval, axis=1)
        table = wide(cells).assign(truth=values["truth"]["chi2"].round(2))
        widths = (values["upper"] - values["lower"])[DEFAULT]
        table["default's width"] = widths.round(3)
        table["paper's width"] = pd.Series(PAPER_WIDTHS).round(3)
        show(f"Fiducial burst, {burst}: medians and 95% intervals", table)
        print("No wider than the paper's:", bool((widths <= pd.Series(PAPER_WIDTHS)).all()))


def interval(row: pd.Series) -> str:
    truth, median, lower, upper = row
    places = 3 if upper - lower < 0.2 else 2
    mark = "✓" if lower <= truth <= upper else "✗"
    return f"{median:.{places}f} +{upper - median:.{places}f} −{median - lower:.{places}f} {mark}"


def show_coverage(case: str, study: Coverage) -> None:
    cells = study.summary().apply(
        lambda row: f"{100 * row.coverage68:.0f} / {100 * row.coverage95:.0f} ({row.width:.2g})",
        axis=1,
    )
    table, tests = wide(cells), study.tests()
    table.loc["mean"] = tests.apply(
        lambda row: f"{100 * row.coverage68:.1f} / {100 * row.coverage95:.1f}", axis=1
    )
    show(f"{case}: per cent covered at 68% / 95% (median width of the 95% interval)", table)
    # A burst's parameters miss together, so the mean's error comes from the scatter of bursts.
    results = study.results.assign(covered=study.results["rank"].between(0.025, 0.975))
    tests["error95"] = results.groupby(["fit", "burst"])["covered"].mean().groupby("fit").sem()
    print("", tests.to_string(), *study.notes(), sep="\n")


def show_sampler(light: Coverage, heavy: Coverage) -> None:
    """Compare the same fits, from the study's sampler and from a heavier one."""
    pairs = light.results.merge(heavy.results, on=["burst", "fit", "parameter"])
    ratio, moved = pairs["width_x"] / pairs["width_y"], (pairs["rank_x"] - pairs["rank_y"]).abs()
    covered = [int(pairs[f"rank_{side}"].between(0.025, 0.975).sum()) for side in "xy"]
    evidence = (pairs["log_evidence_x"] - pairs["log_evidence_y"]).abs()
    print(f"\nLight against heavy sampler, {len(pairs)} intervals, of which {covered} cover")
    print("Ratio of widths (5%, median, 95%):", ratio.quantile([0.05, 0.5, 0.95]).round(3).tolist())
    print(f"Change in the truth's rank: median {moved.median():.3f}, most {moved.max():.3f}")
    print(f"Change in ln Z: median {evidence.median():.2f}, most {evidence.max():.2f}")


def joined(studies: dict[str, Coverage]) -> Coverage:
    """Return χ² and the default GP of several studies as one, to draw."""
    rows = [s.results.assign(fit=s.results["fit"] + f", {name}") for name, s in studies.items()]
    results = pd.concat(rows)
    kept = results["fit"].str.startswith(("chi2,", f"{DEFAULT},"))
    results["fit"] = results["fit"].str.replace(f"{DEFAULT},", "GP,")
    quantiles = np.concatenate([study.quantiles for study in studies.values()])
    return Coverage(results[kept], quantiles[kept.to_numpy()], {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--figures", type=Path, help="where to put the documentation's figures")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--bursts", type=int, default=100)
    parser.add_argument("--workers")
    arguments = parser.parse_args()

    studies = {}
    for case in arguments.cases:
        options = {"workers": arguments.workers, "out": arguments.out / case}
        studies[case] = run(case, arguments.bursts, **options)
        if case == "fiducial":
            show_fiducial(studies[case])
        elif case != "sampler":
            show_coverage(case, studies[case])
        elif "boxfit" in studies:
            show_sampler(studies["boxfit"], studies[case])

    if arguments.figures and len(studies) == len(CASES):
        both = joined({"white noise": studies["white"], "BOXFIT": studies["boxfit"]})
        figures = {
            "coverage_violins": studies["fiducial"].plot_violins(),
            "coverage": both.plot_coverage(),
            "coverage_scintillation": studies["weather"].plot_coverage(),
        }
        for name, figure in figures.items():
            (arguments.figures / f"{name}.png").write_bytes(png_bytes(figure, dpi=120))


if __name__ == "__main__":
    main()
