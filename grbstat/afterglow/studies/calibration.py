"""The result of a coverage test: how often intervals held the truth, and how wide they were."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.afterglow.models.parameter import Parameter
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.report import html_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Where each marginal posterior's quantiles are kept.
PROBABILITIES = np.linspace(0, 1, 201)
#: The credible levels that are tested, and the chance that a calibrated fit fails any of its tests.
LEVELS, SIGNIFICANCE = (0.68, 0.95), 0.01


@dataclass(frozen=True, eq=False, repr=False)
class Coverage:
    """Where the true parameters fell in many posteriors. The example of `coverage` makes one.

    Attributes
    ----------
    results
        A row for each ``burst``, ``fit`` (such as chi2 or gp-paper) and ``parameter``. ``rank`` is
        the posterior probability below the ``truth``. ``lower`` and ``upper`` bound the 95%
        interval; its ``width`` is in dex where the prior ``is_log``, and ``prior_share`` is the
        prior's probability inside it.
    quantiles
        For each row of `results`, the posterior's quantiles at 0, 0.5%, ..., 100%.
    failures
        Why each fit that is missing failed.
    parameters
        Their symbols and units.
    """

    results: pd.DataFrame
    quantiles: Floats
    failures: dict[str, str]
    parameters: dict[str, Parameter] = field(default_factory=dict)

    def curves(self, levels: ArrayLike = LEVELS) -> pd.DataFrame:
        """Return how many central intervals of each `level` hold the truth.

        There is a row for each fit, parameter and level. ``error`` is the standard deviation of a
        calibrated fit's coverage, √(level (1 − level) / bursts): Eq. 7 of Aksulu et al. (2020).

        Parameters
        ----------
        levels
            The intervals' probabilities.
        """
        chosen = np.atleast_1d(np.asarray(levels, dtype=float))
        if not ((chosen >= 0) & (chosen <= 1)).all():
            raise InputError(f"Levels are probabilities such as 0.95, not {levels!r}.")
        rows = [
            (fit, parameter, level, len(ranks), int((2 * abs(ranks - 0.5) < level).sum()))
            for (fit, parameter), ranks in self._grouped()["rank"]
            for level in chosen
        ]
        table = pd.DataFrame(rows, columns=["fit", "parameter", "level", "bursts", "covered"])
        return table.assign(
            coverage=table["covered"] / table["bursts"],
            error=np.sqrt(table["level"] * (1 - table["level"]) / table["bursts"]),
        )

    def summary(self) -> pd.DataFrame:
        """Return each fit's and parameter's coverage at 68% and 95%, and its median interval."""
        groups = self._grouped()
        covered = self.curves().pivot(index=["fit", "parameter"], columns="level")["coverage"]
        covered.columns = [f"coverage{100 * level:.0f}" for level in covered.columns]
        medians = groups[["width", "prior_share"]].median()
        return groups.size().to_frame("bursts").join(covered).join(medians)

    def tests(self) -> pd.DataFrame:
        """Test each fit's coverage of every parameter at 68% and 95%, by exact binomial tests.

        ``p_too_narrow`` is the least one-sided p-value of a fit's tests, and ``p_calibrated`` the
        least two-sided one, each times the number of tests (Bonferroni). The ``verdict`` takes 1%.

        Returns
        -------
        pandas.DataFrame
            A row for each fit.
        """
        from scipy.stats import binom

        table = self.curves()
        law = binom(table["bursts"], table["level"])
        below, above = law.cdf(table["covered"]), law.sf(table["covered"] - 1)
        p = pd.DataFrame({"p_too_narrow": below, "p_calibrated": 2 * np.minimum(below, above)})
        groups = p.groupby(table["fit"], sort=False)
        tests = groups.min().mul(groups.size(), axis=0).clip(upper=1)
        failed = [tests[column] < SIGNIFICANCE for column in p]
        tests["verdict"] = np.select(failed, ["too narrow", "too wide"], "no fault found")
        means = self.summary().groupby("fit", sort=False)[["coverage68", "coverage95"]].mean()
        return means.join(tests)

    def notes(self) -> list[str]:
        """Return the reasons, if any, why this test says less than it seems to."""
        from grbstat.afterglow.results.diagnostics import FEWEST_SAMPLES

        results, notes = self.results, []
        if (count := results["burst"].nunique()) < 50:
            notes.append(
                f"With {count} bursts, a 68% coverage is uncertain by "
                f"{np.sqrt(0.68 * 0.32 / count):.0%}, so only a gross fault can show."
            )
        if self.failures:
            notes.append(f"{len(self.failures)} fits failed and are left out, which may bias it.")
        fits = results.drop_duplicates(["burst", "fit"])
        if rough := int((fits["effective_samples"] < FEWEST_SAMPLES).sum()):
            notes.append(
                f"{rough} of {len(fits)} fits have under {FEWEST_SAMPLES} effective samples, so "
                "their intervals are rough."
            )
        shares = self.summary()["prior_share"].groupby("parameter", sort=False).min()
        if loose := list(shares.index[shares > 0.8]):
            notes.append(
                f"The data hardly constrain {', '.join(loose)}: the median interval holds over 80% "
                "of the prior, which alone gives the right coverage."
            )
        return notes

    def plot_coverage(self) -> Figure:
        """Return a figure of coverage against credible level (Fig. 3 of Aksulu et al. 2020)."""
        from grbstat.afterglow.studies import plots

        curves, marks = self.curves(np.linspace(0, 1, 51)), self.curves(np.linspace(0.1, 0.9, 9))
        return plots.plot_coverage(self.results, self._described(), curves, marks)

    def plot_violins(self, bursts: Sequence[str] | None = None) -> Figure:
        """Draw some bursts' posteriors and truths (Fig. 2 of Aksulu et al. 2020).

        Parameters
        ----------
        bursts
            Their names; by default the first four.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from grbstat.afterglow.studies import plots

        return plots.plot_violins(self.results, self._described(), self.quantiles, bursts)

    def plot_widths(self) -> Figure:
        """Return a figure of the widths of the 95% intervals."""
        from grbstat.afterglow.studies import plots

        return plots.plot_widths(self.results, self._described())

    def _described(self) -> dict[str, Parameter]:
        return {name: Parameter(name) for name in self.results["parameter"]} | self.parameters

    def _grouped(self) -> pd.api.typing.DataFrameGroupBy:
        return self.results.groupby(["fit", "parameter"], sort=False)

    def __repr__(self) -> str:
        fits = ", ".join(self.results["fit"].unique())
        return f"<Coverage of {self.results['burst'].nunique()} bursts, fitted with {fits}>"

    def __str__(self) -> str:
        tables = (t.to_string(float_format="{:.3g}".format) for t in (self.summary(), self.tests()))
        return "\n".join(["\n\n".join(tables), *self.notes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes())
        return html_table(self.tests()) + html_table(self.summary()) + notes
