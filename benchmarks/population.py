"""Accuracy and speed of grbstat.population.

Usage: python benchmarks/population.py [speed] [mocks] [faint] [real] [predicted] [figures]

All but the last two run by default. `real` needs the public data, and `predicted` needs R as well.
`figures` redraws those in the manual. population_selection.py has the selection effects.
"""

import sys
import tracemalloc
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import seconds_a_call

from grbstat import population
from grbstat.arrays import Floats
from grbstat.datasets import fetch
from grbstat.population.histories import STANDARD
from grbstat.population.simulation import weak_predictions

analyse = partial(population.efron_petrosian, progress=False)
as_stated = partial(analyse, threshold="stated")
Z = np.array([0.5, 0.75, 1, 1.5, 2, 2.5, 3, 3.5, 4])


def brute_force_tau(z: Floats, luminosity: Floats, limit: Floats) -> float:
    """Build each associated set in turn, with numpy. There are no ties."""
    score = variance = 0.0
    for own_z, level in zip(z, luminosity, strict=True):
        members = z[(luminosity >= level) & (limit <= level)]
        score += (len(members) + 1) / 2 - np.count_nonzero(members <= own_z)
        variance += (len(members) ** 2 - 1) / 12
    return score / np.sqrt(variance)


def speed() -> None:
    for n in (1000, 10_000, 100_000):
        table = population.simulate(n).table
        data = [table["z"].to_numpy(), table["luminosity"].to_numpy()]
        data.append(population.luminosity(table["z"], table["flux_limit"]))
        fast = seconds_a_call(lambda columns: population.kendall_tau(*columns), [data], 10)
        print(f"tau, {n} bursts: {1e3 * fast:.2f} ms")
        if n == 10_000:
            assert np.isclose(brute_force_tau(*data), population.kendall_tau(*data))
            slow = seconds_a_call(lambda columns: brute_force_tau(*columns), [data], 2)
            print(f"  brute force: {1e3 * slow:.0f} ms, {slow / fast:.0f} times as long")
    halves = [population.simulate(250, seed=seed).table for seed in (1, 2)]
    for name, table in (
        ("500 bursts", population.simulate(500).table),
        ("500, half with 100 draws", weak_predictions(*halves)),
        ("5,000 bursts", population.simulate(5000).table),
    ):
        elapsed = seconds_a_call(partial(analyse, workers=1), [table], 1)
        tracemalloc.start()
        analyse(table, workers=1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{name}, 1,000 bootstraps: {elapsed:.1f} s on one core, {peak / 1e6:.0f} MB")


def at(table: pd.DataFrame, column: str) -> Floats:
    return np.interp(Z, table["z"], table[column])


def covers(lower: Any, truth: Any, upper: Any) -> Any:
    return (lower <= truth) & (truth <= upper)


def mocks(count: int = 200, n: int = 500) -> None:
    """Recover k, the break and the absolute rate; and the same while ignoring the limit."""
    rows, ratios, rate_covered = [], {"corrected": [], "naive": []}, []
    for seed in range(count):
        mock = population.simulate(n, k=2.0, flux_limit=1e-7, slopes=(0.2, 1.3), seed=seed)
        survey = {"sky_fraction": 1, "duration": mock.duration}
        result = as_stated(mock.table, bootstraps=100, seed=seed, **survey)
        naive = as_stated(mock.table, flux_limit=0, bootstraps=0, **survey)
        truth = mock.rate(Z, result.luminosity_min)
        ratios["corrected"].append(at(result.rate, "rate") / truth)
        ratios["naive"].append(at(naive.rate, "rate") / mock.rate(Z, naive.luminosity_min))
        rate_covered.append(covers(at(result.rate, "lower"), truth, at(result.rate, "upper")))
        fit, excess = result.fits.loc["corrected"], result.excess.loc[STANDARD]
        rows.append(
            {
                "k error": result.k - mock.k,
                "k covered": covers(result.k_interval[0], mock.k, result.k_interval[1]),
                "k covered by bootstrap": abs(result.k - mock.k) <= result.k_error,
                "break error": fit["log10_break"] - mock.log10_break,
                "break covered": covers(
                    fit["log10_break_lower"], mock.log10_break, fit["log10_break_upper"]
                ),
                "excess (truth 1)": excess["excess"],
                "excess covered": covers(excess["lower"], 1, excess["upper"]),
                "naive k error": naive.k - mock.k,
                "naive k covered": covers(naive.k_interval[0], mock.k, naive.k_interval[1]),
            }
        )
    print(f"{count} mocks of {n} bursts")
    print(pd.DataFrame(rows).astype(float).agg(["mean", "median", "std"]).T.round(3))
    table = {f"{name} / truth": np.median(each, axis=0) for name, each in ratios.items()}
    table["covered"] = np.mean(rate_covered, axis=0)
    print(pd.DataFrame(table, index=pd.Index(Z, name="z")).T.round(2))


def faint(count: int = 600, n: int = 300) -> None:
    """Recover k from samples that lie mostly on one power law, which says little about it."""
    draw = partial(population.simulate, n, log10_break=51.5, slopes=(0.3, 1.2))
    results = [as_stated(draw(seed=seed).table, bootstraps=0) for seed in range(count)]
    errors = np.array([result.k - 2 for result in results])
    covered = np.mean([covers(r.k_interval[0], 2, r.k_interval[1]) for r in results])
    print(
        f"{count} mocks with a steeper faint end: k error {errors.mean():.2f} ± "
        f"{errors.std() / np.sqrt(count):.2f}, scatter {errors.std():.2f}, covered {covered:.0%}"
    )


def show(name: str, result: population.Population) -> None:
    near = result.rate[result.rate["z"].between(1.9, 2.3)]["rate"].mean()
    fits, excess = result.fits, result.excess.loc["Hopkins & Beacom 2006"]
    print(
        f"{name}: n {result.n}, k {result.k:.2f} {np.round(result.k_interval, 2)}, breaks "
        f"{fits['log10_break'].round(2).to_dict()} "
        f"{fits.loc['corrected', ['log10_break_lower', 'log10_break_upper']].round(2).tolist()}, "
        f"rate at 1.9-2.3 {near:.2f} above {result.luminosity_min:.2g}, "
        f"excess over Hopkins & Beacom {excess[:3].round(1).tolist()}"
    )


# The paper's factor of 20 for the bursts left out, over its 14.9 years. It states no sky fraction;
# this is the 1.4 sr of Swift's BAT.
PAPER = {"flux_limit": 1e-13, "sky_fraction": 1.4 / (4 * np.pi), "duration": "14.9 yr"}
PAPER["completeness"] = 1 / 20


def real() -> None:
    optical = population.read(fetch("redshift/optical_data.csv"))
    samples = {"yu2015": ("yu2015", 2e-8), "optical": (optical, 1e-13)}
    for name, (source, limit) in (samples | {n: (n, None) for n in ("ebat6", "shoals")}).items():
        result = analyse(source, flux_limit=limit)
        print(f"{name}: {result.threshold_fit} Gain {result.threshold_fit.gain:.1f}.")
        print(result.threshold_summary().to_string(float_format="{:.3g}".format))
    show("optical", as_stated(optical, **PAPER))
    show("optical, with the faintest burst", as_stated(optical, luminosity_min=3.6e42, **PAPER))
    show("optical, no K-correction", as_stated(optical, beta=1, **PAPER))
    show("optical, flattening", as_stated(optical, evolution="flattening", **PAPER))


def predicted() -> None:
    from grbstat import redshift

    table = redshift.validate(
        redshift.read("optical"), seed=1, workers=1, progress=False
    ).predictions
    for name, options in {
        "predicted": {"redshifts": "predicted"},
        "predicted, dz/z < 1": {"redshifts": "predicted", "max_relative_error": 1},
        "combined": {"redshifts": "combined"},
    }.items():
        result = as_stated(table, **PAPER, **options)
        show(name, result)
        show("  measured", result.measured)
        print("  KS p-values:", result.ks["p_value"].round(2).to_dict())


def figures() -> None:
    from grbstat.figures import png_bytes

    halves = [population.simulate(200, flux_limit=1e-7, seed=seed).table for seed in (1, 2)]
    result = analyse(weak_predictions(*halves), sky_fraction=0.11, duration="15 yr")
    for name in ("evolution", "rate"):
        path = Path(__file__).parents[1] / "docs" / "figures" / f"population_{name}.png"
        path.write_bytes(png_bytes(getattr(population.plots, name)(result), dpi=110))


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for part in sys.argv[1:] or ["speed", "mocks", "faint", "real"]:
        globals()[part]()
