"""grbstat.population on mocks with selection effects, and with predicted redshifts.

Usage: python benchmarks/population_selection.py [thresholds] [sharp] [completeness] [predictions]
       [useless] [bright] [--mocks N] [--seed FIRST]

Each mock has 1,000 bursts unless its row says otherwise. The methods were tuned on seeds below 100.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import ndtr

from grbstat import population
from grbstat.population.estimators.evolution import Root
from grbstat.population.histories import STANDARD, madau_dickinson
from grbstat.population.simulation import weak_predictions

N = 1000
#: Efficiency against dex above the stated limit. The fit's own form is none of these.
SHAPES = {
    "normal": lambda m: ndtr((m - 0.5) / 0.2),
    "linear in log F": lambda m: m,
    "linear in F": lambda m: (10**m - 1) / 9,
}


def analyse(table: pd.DataFrame, bootstraps: int = 0, **options: Any) -> population.Population:
    """Run the default analysis, less the scan and the fine grid of τ(k), which only take time."""
    scan = pd.DataFrame({"factor": [1.0], "k": 0.0, "k_lower": -1.0, "k_upper": 1.0})
    with (
        patch("grbstat.population.study.scan_limits", return_value=scan),
        patch("grbstat.population.study._POINTS", 19),
    ):
        return population.efron_petrosian(
            population.Catalog(table.assign(grb="")),
            bootstraps=bootstraps,
            workers=1,
            progress=False,
            **options,
        )


def plain(table: pd.DataFrame, **options: Any) -> population.Population:
    """Run Efron-Petrosian alone, at the stated limit."""
    with patch("grbstat.population.study.Threshold.fit", return_value=None):
        return analyse(table, **options)


def scores(name: str, result: Any, k: float, reference: Any) -> dict[str, float]:
    root = Root(result.k, *np.clip(result.k_interval, -6, 12))
    return {
        f"{name} bias": root.k - k,
        f"{name} covers": root.lower <= k <= root.upper,
        f"{name} width": (root.upper - root.lower) / np.ptp(np.clip(reference.k_interval, -6, 12)),
    }


def holds(result: Any, truth: float, level: str = "") -> bool:
    lower, upper = result.excess.loc[STANDARD, [f"lower{level}", f"upper{level}"]]
    return lower <= truth <= upper


def report(title: str, one: Callable[[int], dict[str, Any]], seeds: range) -> pd.DataFrame:
    """Print the share of mocks for each yes-or-no column, and the median of each other."""
    rows = pd.DataFrame([one(seed) for seed in seeds])
    shown = (
        f"{name} {column.mean():.0%}" if column.dtype == bool else f"{name} {column.median():.2f}"
        for name, column in rows.items()
    )
    print(f"{title} ({len(seeds)} mocks): {', '.join(shown)}", flush=True)
    return rows


def faded(shape: str, k: float, limit: float, seed: int) -> dict[str, Any]:
    def efficiency(flux: Any) -> Any:
        return SHAPES[shape](np.log10(flux / limit))

    table = population.simulate(N, k=k, flux_limit=limit, efficiency=efficiency, seed=seed).table
    result, complete = analyse(table, 60, seed=seed), plain(table, flux_limit=10 * limit)
    return {
        "raised": result.stated is not None,
        "stated bias": (result.stated or result).k - k,
        "complete bias": complete.k - k,
        "complete covers": complete.k_interval[0] <= k <= complete.k_interval[1],
        **scores("headline", result, k, complete),
        "headline excess": holds(result, 1, "95"),
        **scores("fit", result.threshold_fit, k, complete),
        "fit excess": holds(result.threshold_fit, 1, "95"),
    }


def thresholds(seeds: range) -> None:
    """A threshold that fades in over the decade above the stated limit."""
    for limit, k in ((2e-9, 0), (2e-9, 2), (2e-8, 0), (2e-8, 2)):

        def one(seed: int, limit: float = limit, k: float = k) -> dict[str, Any]:
            return faded(list(SHAPES)[seed % len(SHAPES)], k, limit, seed)

        rows = report(f"stated {limit:g}, k = {k}", one, seeds)
        for i, shape in enumerate(SHAPES):
            part = rows[np.array(seeds) % len(SHAPES) == i][["headline bias", "fit bias"]]
            print(f"  {shape}: {part.median().round(2).to_dict()}")


def sharp(seeds: range) -> None:
    """A sharp limit, correctly stated."""

    def one(k: float, n: int, seed: int) -> dict[str, Any]:
        result = analyse(population.simulate(n, k=k, seed=seed).table)
        fit = scores("fit", result.threshold_fit, k, result)
        return {"kept": result.stated is None, **scores("headline", result, k, result), **fit}

    for k, n in ((0, N), (2, N), (2, 120)):
        report(f"sharp, k = {k}, {n} bursts", partial(one, k, n), seeds)


def is_measured(flux: pd.Series, seed: int) -> Any:
    """As in Swift's table, the share with a redshift rises from 22% to 57% with flux."""
    return np.random.default_rng([seed, 1]).random(len(flux)) < 0.22 + 0.35 * flux.rank(pct=True)


def completeness(seeds: range) -> None:
    """Bright bursts get a redshift more often."""

    def one(k: float, seed: int) -> dict[str, Any]:
        table = population.simulate(N, k=k, seed=seed).table.drop(columns="luminosity")
        partly = table.assign(z=table["z"].where(is_measured(table["flux"], seed)))
        result, unweighted, whole = analyse(partly), plain(partly, weights=1), plain(table)
        return {
            "kept": result.stated is None,
            **scores("weighted", result, k, unweighted),
            "weighted less whole": result.k - whole.k,
            "unweighted bias": unweighted.k - k,
        }

    for k in (0, 2):
        report(f"completeness, k = {k}", partial(one, k), seeds)


def halves(power: float, seed: int, n: int = N // 2) -> tuple[population.Mock, population.Mock]:
    def history(z: Any) -> Any:
        return madau_dickinson(z) * (1 + z) ** power

    return population.simulate(n, seed=seed), population.simulate(
        n, rate=history, seed=seed + 10**6
    )


def true_excess(mocks: tuple[population.Mock, population.Mock]) -> float:
    """Return the excess of the two populations together, each over its own survey's time."""
    from grbstat.population.estimators.rates import Shells
    from grbstat.population.sample.cosmology import flat

    shells = Shells.up_to(5, flat(), 1.0)
    counts = sum(mock.rate(shells.z) * mock.duration.value for mock in mocks) * shells.exposure
    return float(shells.compare(counts[None], madau_dickinson(shells.z))[0][0])


def mean_x(result: population.Population) -> float:
    """Return the mean ln(1+z) of the sample, from its redshift distribution."""
    table = result.redshift_distribution
    return np.average(np.log1p(table["z"]), weights=np.diff(table["observed"], prepend=0))


def predictions(seeds: range) -> None:
    """Half of the bursts follow another rate, and have only predictions with r = 0.5."""

    def one(power: float, seed: int) -> dict[str, Any]:
        mocks = halves(power, seed)
        tables = [mock.table for mock in mocks]
        table = weak_predictions(*tables, draws=20, seed=seed)
        result = analyse(table, 60, seed=seed)
        results = {
            "measured": result.measured,
            "calibrated": result,
            "raw": plain(table, predictions="raw"),
            "true": plain(pd.concat(tables, ignore_index=True)),
        }
        return {
            **scores("k", result, 2, result.measured),
            "excess covers": holds(result, true_excess(mocks)),
            **{name: np.log(r.excess.loc[STANDARD, "excess"]) for name, r in results.items()},
            **{f"{name} x": mean_x(r) for name, r in results.items()},
        }

    for power in (-2, 2):
        rows = report(f"SFR (1+z)^{power}", partial(one, power), seeds)
        for suffix, what in (("", "ln excess"), (" x", "mean ln(1+z)")):
            whole = (rows[f"true{suffix}"] - rows[f"measured{suffix}"]).mean()
            for name in ("calibrated", "raw"):
                missed = (rows[f"true{suffix}"] - rows[name + suffix]) / whole
                print(f"  {name} recovers {1 - missed.mean():.0%} ± {missed.sem():.0%} of {what}")


def useless(seeds: range) -> None:
    """The draws are the training redshifts, dealt out at random."""

    def one(seed: int) -> dict[str, Any]:
        known, others = (mock.table.drop(columns="luminosity") for mock in halves(-2, seed))
        table = pd.concat([known, others.assign(z=np.nan)], ignore_index=True)
        draws = np.random.default_rng(seed).choice(known["z"], (N, 20))
        result, alone = plain(table, z_draws=draws), plain(known)
        return {
            "unused": not result.bursts["is_predicted"].any(),
            "width over measured-only": scores("", result, 2, result.measured)[" width"],
            "over the measured half alone": scores("", result, 2, alone)[" width"],
        }

    report("useless predictions", one, seeds)


def bright(seeds: range) -> None:
    """One rate for all, with a completeness that depends on flux, and predictions for the rest."""

    def one(seed: int) -> dict[str, Any]:
        whole = population.simulate(N, seed=seed).table
        known = is_measured(whole["flux"], seed)
        result = plain(weak_predictions(whole[known], whole[~known], draws=20, seed=seed))
        shift = mean_x(result) - np.log1p(whole["z"]).mean()
        return {**scores("k", result, 2, result.measured), "1000 × shift of ln(1+z)": 1000 * shift}

    shifts = report("equal rates", one, seeds).iloc[:, -1] / 1000
    print(f"  mean shift {shifts.mean():.3f} ± {shifts.sem():.3f}, scatter {shifts.std():.3f}")


if __name__ == "__main__":
    parts = [thresholds, sharp, completeness, predictions, useless, bright]
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in parts])
    parser.add_argument("--mocks", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for name in arguments.parts:
        globals()[name](range(arguments.seed, arguments.seed + arguments.mocks))
