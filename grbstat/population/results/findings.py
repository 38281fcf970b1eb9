"""The numbers and tables of an analysis, from which its figures, report and files are made."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from grbstat.population.histories import STANDARD
from grbstat.population.results.threshold import ThresholdFit


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The numbers and tables of a `Population`, which lists them."""

    n: int
    k: float
    k_interval: tuple[float, float]
    k_error: float
    k_roots: tuple[float, ...]
    luminosity_min: float
    bursts: pd.DataFrame
    tau: pd.DataFrame
    luminosity_function: pd.DataFrame
    raw_luminosity_function: pd.DataFrame
    observed_luminosity_function: pd.DataFrame
    fits: pd.DataFrame
    redshift_distribution: pd.DataFrame
    rate: pd.DataFrame
    binned_rate: pd.DataFrame
    excess: pd.DataFrame
    histories: pd.DataFrame
    scan: pd.DataFrame
    settings: dict[str, Any]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    measured: Self | None = None
    ks: pd.DataFrame | None = None
    threshold_fit: ThresholdFit | None = None
    stated: Self | None = None

    @property
    def flux_limit(self) -> float:
        """The limit that these results are for; the median, if limits differ by burst."""
        return float(self.bursts["flux_limit"].median())

    @property
    def is_fluence(self) -> bool:
        """Whether each flux is a fluence, and so each luminosity an E_iso in erg."""
        return self.settings.get("quantity") == "fluence"

    @property
    def rate_unit(self) -> str:
        """Gpc⁻³ yr⁻¹ or, if the survey was not described, Gpc⁻³ over its own sky and time."""
        return "Gpc⁻³ yr⁻¹" if self.settings["duration_yr"] else "Gpc⁻³ per survey"

    @property
    def samples(self) -> dict[str, Self]:
        """This result and any measured-only one, by the kind of their redshifts."""
        beside = {"measured": self.measured} if self.measured else {}
        return beside | {self.settings["redshifts"]: self}

    def summary(self) -> pd.DataFrame:
        """Return the main numbers with their 68% bounds, the measured-only ones first."""
        return pd.concat({name: each.headlines() for name, each in self.samples.items()}, axis=1)

    def threshold_summary(self) -> pd.DataFrame:
        """Return k and the excess by Efron-Petrosian at each limit, and by the threshold fit."""
        results: dict[str, Findings | ThresholdFit | None] = {
            "Efron-Petrosian": self,
            "at the stated limit": self.stated,
            "threshold fit": self.threshold_fit,
        }
        bounded = ["excess", "lower", "upper"]
        rows = {
            name: (r.flux_limit, r.n, r.k, *r.k_interval, *r.excess.loc[STANDARD, bounded])
            for name, r in results.items()
            if r
        }
        columns = ["flux limit", "bursts", "k", "lower", "upper", *bounded]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def headlines(self) -> pd.DataFrame:
        """Return the main numbers of this result alone."""
        rows = {"bursts": (self.n, math.nan, math.nan), "k": (self.k, *self.k_interval)}
        for name in ("log10_break", "faint_slope", "bright_slope"):
            rows[name] = tuple(self.fits.loc["corrected", [name, f"{name}_lower", f"{name}_upper"]])
        near = self.rate[(self.rate["z"] - 2).abs() < 0.017]
        rows["rate at z = 2"] = tuple(near[["rate", "lower", "upper"]].mean())
        rows["excess at z < 1"] = tuple(self.excess.loc[STANDARD, ["excess", "lower", "upper"]])
        return pd.DataFrame.from_dict(rows, orient="index", columns=["value", "lower", "upper"])

    @property
    def legend(self) -> str:
        """The sentences that go with `summary`."""
        symbol, unit = ("E_iso", "erg") if self.is_fluence else ("L", "erg/s")
        return (
            f"Bounds are 68%. The rate is in {self.rate_unit}, for {symbol} / g(z) above "
            f"{self.luminosity_min:.3g} {unit}. The excess is over {STANDARD}."
        )

    def _tables(self) -> list[pd.DataFrame]:
        return (
            [self.summary(), self.threshold_summary()] if self.threshold_fit else [self.summary()]
        )

    def __repr__(self) -> str:
        tables = (t.to_string(na_rep="", float_format="{:.4g}".format) for t in self._tables())
        return "\n\n".join(tables) + f"\n{self.legend}"

    def _repr_html_(self) -> str:
        from grbstat.report import html_table

        lines = [self.legend, *(f"Warning: {text}" for text in self.warnings)]
        return "".join(
            [*map(html_table, self._tables()), *(f"<p>{html.escape(t)}</p>" for t in lines)]
        )
