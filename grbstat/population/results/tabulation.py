"""The tables of a result, from the central estimates and their bootstrap replicates."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.population.estimators.bootstrap import Estimates, Estimator, summarise
from grbstat.population.estimators.evolution import Evolution
from grbstat.population.estimators.power_law import PARAMETERS, log10_shape
from grbstat.population.estimators.rates import Shells, in_bins, shell_of
from grbstat.population.sample.flux_limited import Realisation

#: The tables of luminosity functions, and the name of each in `Estimates` and in ``fits``.
CURVES = {
    "luminosity_function": "corrected",
    "raw_luminosity_function": "raw",
    "observed_luminosity_function": "observed",
}


@dataclass(frozen=True)
class Tabulation:
    """One sample's estimates. `replicates` is None without a bootstrap."""

    estimator: Estimator
    central: Estimates
    replicates: Estimates | None

    def columns(
        self, key: str, name: str, change: Callable[[Floats], Floats] = np.asarray
    ) -> dict[str, Floats]:
        """Return a function of the estimate `key` as `name`, with its lower and upper bounds."""
        replicates = None if self.replicates is None else change(self.replicates[key])
        return summarise(change(self.central[key]), replicates, name)

    def luminosity_tables(self) -> dict[str, pd.DataFrame]:
        """Return the three luminosity functions, and their fits."""
        assert self.estimator.grids is not None
        tables, fits = {}, []
        for table, curve in CURVES.items():
            grid, fit = self.estimator.grids[curve], self.columns(f"{curve}_fit", "value")
            phi = self.columns(curve, "phi")
            shape = np.full(len(grid), np.nan)
            if np.isfinite(fit["value"]).all():
                shape = log10_shape(grid, *fit["value"][:3])
                # The fit sets no level. Match the median burst, since the faint end is noisy.
                seen = phi["phi"] > 0
                shape += np.median(np.log10(phi["phi"][seen]) - shape[seen])
            tables[table] = pd.DataFrame({"luminosity": 10**grid, **phi, "fit": 10**shape})
            row = {"curve": curve, "break_gain": fit["value"][3]}
            for i, name in enumerate(PARAMETERS):
                row[name] = fit["value"][i]
                row |= {f"{name}_{side}": fit[side][i] for side in ("lower", "upper")}
            fits.append(row)
        return tables | {"fits": pd.DataFrame(fits).set_index("curve")}

    def redshift_distribution(self) -> pd.DataFrame:
        """Return the number of bursts within each redshift, as corrected and as seen."""
        assert self.estimator.grids is not None
        numbers, seen = (
            self.columns("cumulative", "number"),
            np.median(self.central["seen"], axis=0),
        )
        return pd.DataFrame({"z": self.estimator.grids["z"], **numbers, "observed": seen})


def rate_tables(
    shells: Shells,
    central: Floats,
    replicates: Floats | None,
    realisations: Sequence[Realisation],
    histories: Mapping[str, Floats],
) -> dict[str, pd.DataFrame]:
    """Return the rate and its comparison with `histories`, from rows of counts in shells."""

    def columns(name: str, change: Callable[[Floats], Floats], **tail: float) -> dict[str, Floats]:
        changed = None if replicates is None else change(replicates)
        return summarise(change(central), changed, name, **tail)

    def excess_over(history: Floats, counts: Floats) -> Floats:
        return shells.compare(counts, history)[0]

    ends = np.median([[bursts.z.min(), bursts.z.max()] for bursts in realisations], axis=0)
    first, last = shell_of(ends)
    used, ones, edges = slice(first, last + 1), np.ones(len(realisations[0].z)), shells.bin_edges
    binned = pd.DataFrame(
        {
            "z": np.sqrt((1 + edges[:-1]) * (1 + edges[1:])) - 1,
            "z_min": edges[:-1],
            "z_max": edges[1:],
            "n": np.mean([in_bins(shells.count(b.z, ones)) for b in realisations], axis=0),
            **columns("rate", shells.binned),
        }
    )
    excess, curves = {}, []
    for name, history in histories.items():
        wide = columns("excess", partial(excess_over, history), tail=0.025)
        row = columns("excess", partial(excess_over, history))
        row["scale"] = summarise(shells.compare(central, history)[1], None, "scale")["scale"]
        excess[name] = row | {"lower95": wide["lower"], "upper95": wide["upper"]}
        curves.append(
            pd.DataFrame({"history": name, "z": shells.z, "rate": row["scale"] * history})
        )
    smooth = columns("rate", partial(shells.smoothed, used=used, bursts=len(ones)))
    return {
        "rate": pd.DataFrame({"z": shells.z[used], **smooth}),
        "binned_rate": binned[binned["rate"] > 0].reset_index(drop=True),
        "excess": pd.DataFrame.from_dict(excess, "index", float).rename_axis("history"),
        "histories": pd.concat(curves).dropna().reset_index(drop=True),
    }


def ks_table(
    measured: Realisation, predicted: Sequence[Realisation], evolution: Evolution, k: float
) -> pd.DataFrame:
    """Compare measured with predicted bursts by Kolmogorov-Smirnov: medians over the draws."""
    from scipy.stats import ks_2samp

    views: dict[str, Callable[[Realisation], Floats]] = {
        "z": lambda bursts: bursts.z,
        "raw luminosity": lambda bursts: bursts.log10_L,
        "corrected luminosity": lambda bursts: evolution.remove(bursts, k)[0],
    }
    rows = []
    for name, view in views.items():
        tests = [ks_2samp(view(measured), view(bursts))[:2] for bursts in predicted]
        rows.append((name, *np.median(tests, axis=0)))
    return pd.DataFrame(rows, columns=["quantity", "statistic", "p_value"]).set_index("quantity")
