"""The numbers and tables of an analysis, from which its figures, report and files are made."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from grbstat.population.histories import STANDARD


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Luminosity evolution, luminosity function and rate. ``lower`` and ``upper`` bound 68%.

    Attributes
    ----------
    n
        The bursts on or above the flux limit.
    k, k_interval, k_error, k_roots
        Where τ = 0 (NaN if nowhere) and ±1, the bootstrap's error, and every root.
    luminosity_min
        The L / g(z), in erg/s, above which the rate counts bursts, and where ``phi`` is 1.
    luminosity_function
        ``phi``, the fraction of bursts at or above each de-evolved ``luminosity``, and its ``fit``.
    raw_luminosity_function, observed_luminosity_function
        The same without removing the evolution, and without allowing for the limit either.
    fits
        The smoothly broken power law of each of those three.
    redshift_distribution
        The ``number`` of bursts within ``z``, had there been no limit, and those ``observed``.
    rate, binned_rate
        The comoving rate density in `rate_unit`: smoothed, and in bins.
    excess, histories
        The rate at z < 1 over each history that is scaled to it at 1 < z < 3, and those curves.
    bursts, tau, scan
        The sample, τ(k), and k and the excess against the flux limit.
    measured, ks
        If predictions took part: the result without them, and Kolmogorov-Smirnov tests between
        measured and predicted bursts.
    """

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
        return pd.concat({name: each._headlines() for name, each in self.samples.items()}, axis=1)

    def _headlines(self) -> pd.DataFrame:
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
        return (
            f"Bounds are 68%. The rate is in {self.rate_unit}, for L / g(z) above "
            f"{self.luminosity_min:.3g} erg/s. The excess is over {STANDARD}."
        )

    def __repr__(self) -> str:
        table = self.summary().to_string(na_rep="", float_format="{:.4g}".format)
        return f"{table}\n{self.legend}"

    def _repr_html_(self) -> str:
        from grbstat.report import html_table

        lines = [self.legend, *(f"Warning: {text}" for text in self.warnings)]
        return html_table(self.summary()) + "".join(f"<p>{html.escape(t)}</p>" for t in lines)
