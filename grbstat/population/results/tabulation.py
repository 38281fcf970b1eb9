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
from grbstat.population.estimators.rates import in_bins, shell_of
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

    def rate_tables(
        self, realisations: Sequence[Realisation], histories: Mapping[str, Floats]
    ) -> dict[str, pd.DataFrame]:
        """Return the redshift distribution, the rate, and the comparison with `histories`."""
        assert self.estimator.grids is not None
        shells, z = self.estimator.shells, self.estimator.grids["z"]
        ones = np.ones(len(realisations[0].z))
        first, last = shell_of(z[[0, -1]])
        used = slice(first, last + 1)
        smooth = partial(shells.smoothed, used=used, bursts=len(ones))
        distribution = {
            "z": z,
            **self.columns("cumulative", "number"),
            "observed": np.median(self.central["seen"], axis=0),
        }
        seen = np.mean([in_bins(shells.count(bursts.z, ones)) for bursts in realisations], axis=0)
        edges = shells.bin_edges
        binned = pd.DataFrame(
            {
                "z": np.sqrt((1 + edges[:-1]) * (1 + edges[1:])) - 1,
                "z_min": edges[:-1],
                "z_max": edges[1:],
                "n": seen,
                **self.columns("counts", "rate", shells.binned),
            }
        )
        excess, curves = [], []
        for name, history in histories.items():
            ratio = self.columns("counts", "excess", partial(self._excess, history))
            scales = shells.compare(self.central["counts"], history)[1]
            scale = float(summarise(scales, None, "scale")["scale"])
            excess.append({"history": name, **{k: float(v) for k, v in ratio.items()}})
            excess[-1]["scale"] = scale
            curves.append(pd.DataFrame({"history": name, "z": shells.z, "rate": scale * history}))
        return {
            "redshift_distribution": pd.DataFrame(distribution),
            "rate": pd.DataFrame({"z": shells.z[used], **self.columns("counts", "rate", smooth)}),
            "binned_rate": binned[binned["rate"] > 0].reset_index(drop=True),
            "excess": pd.DataFrame(excess).set_index("history"),
            "histories": pd.concat(curves).dropna().reset_index(drop=True),
        }

    def _excess(self, history: Floats, counts: Floats) -> Floats:
        return self.estimator.shells.compare(counts, history)[0]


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
