"""What an exploration found: the models' weights, and the posterior averaged over them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from grbstat import storage
from grbstat.afterglow.inference.samplers.target import resample
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.results.fit import Fit
from grbstat.afterglow.results.posterior import intervals
from grbstat.afterglow.results.typesetting import digits, html_symbol, of_interest, unit_text
from grbstat.afterglow.studies.exploration.choices import Choice, Space
from grbstat.afterglow.studies.exploration.odds import Support, supports
from grbstat.report import Report, html_table

KIND = "afterglow exploration"
FILES = ("fits", "best", "table.csv", "samples.csv", "report.html")
_SAMPLES = 4000
#: A part is needed above the first weight, and not needed below the last.
_NEEDED, _UNWANTED = 0.9, 0.25
_LEAST_GAIN = 2.0  # in ln Z, so that nothing is called needed for its prior odds
#: Below this weight a parameter has too few samples for an interval.
_SHOWN = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """The models that were fitted to a burst by `explore`, whose example shows it in use.

    Attributes
    ----------
    table
        A row for each, the likeliest first: ``model``, ``log_evidence`` and its error,
        ``log_prior``, ``weight`` (its posterior probability) and ``adequate``.
    fits, best
        Each model's `Fit` under its name, and the likeliest model's.
    samples
        The posterior averaged over the models, with a column ``model``. A parameter is NaN where
        the model lacks it.
    failures
        Why any model could not be fitted.
    is_complete
        False if the search stopped at ``most_fits``, with some models untried.
    found, space
        For grbstat's own use: the fits, and the models that could be tried.
    """

    found: Mapping[Choice, Fit]
    space: Space
    failures: Mapping[str, str]
    is_complete: bool

    @cached_property
    def _weights(self) -> dict[Choice, float]:
        odds = [fit.log_evidence + self.space.log_prior(c) for c, fit in self.found.items()]
        pairs = zip(self.found, softmax(odds).tolist(), odds, strict=True)
        return {choice: weight for choice, weight, _ in sorted(pairs, key=lambda each: -each[2])}

    @property
    def fits(self) -> dict[str, Fit]:
        return {choice.label: self.found[choice] for choice in self._weights}

    @property
    def best(self) -> Fit:
        return next(iter(self.fits.values()))

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "model": choice.label,
                "log_evidence": self.found[choice].log_evidence,
                "log_evidence_error": self.found[choice].log_evidence_error,
                "log_prior": self.space.log_prior(choice),
                "weight": weight,
                "adequate": self.found[choice].verdict.adequate,
            }
            for choice, weight in self._weights.items()
        )

    @cached_property
    def samples(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.best.seed)
        counts = np.bincount(resample(np.array([*self._weights.values()]), _SAMPLES, rng))
        parts = [
            fit.samples.iloc[np.arange(count) % len(fit.samples)].assign(model=label)
            for (label, fit), count in zip(self.fits.items(), counts, strict=False)
            if count
        ]
        mixed = pd.concat(parts).sample(frac=1, random_state=rng, ignore_index=True)
        return mixed[[*mixed.columns.drop("model"), "model"]]

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Return each parameter's averaged ``median``, ``lower`` and ``upper``.

        ``weight`` is the probability of the models that have the parameter, which the interval is
        taken over.

        Parameters
        ----------
        level
            The probability between ``lower`` and ``upper``.
        """
        values = self.samples.drop(columns="model")
        return (
            intervals(values, level).assign(weight=values.notna().mean()).rename_axis("parameter")
        )

    def weights(self) -> pd.Series:
        """Return the probability of each medium, structure and part that was searched.

        Each comes from the models that were fitted both with it and with the best model's choice.
        """
        return pd.Series(
            {words: each.weight for words, each in self._supports.items()}, dtype=float
        )

    @cached_property
    def _supports(self) -> dict[str, Support]:
        return supports({c: fit.log_evidence for c, fit in self.found.items()}, self.space)

    def headline(self) -> str:
        """Return the likeliest model, or first that none describes the data."""
        table = self.table
        first = f"a {table['model'][0]} ({table['weight'][0]:.0%} of the weight)"
        if table["adequate"][0]:
            return f"The data are described by {first}."
        if not table["adequate"].any():
            return f"None of the {len(table)} models describes the data. The nearest is {first}."
        other = table[table["adequate"]].iloc[0]
        gain = other["log_evidence"] - table["log_evidence"][0]
        why = f"its ln Z is {-gain:.1f} lower" if gain < 0 else "it has lower prior odds"
        return (
            f"The likeliest model, {first}, does not describe the data. A {other['model']} does, "
            f"but {why}."
        )

    def findings(self) -> list[str]:
        """Return sentences on what the best model misses, and on what the data need."""
        groups: dict[str, list[str]] = {"need": [], "leave open": [], "do not need": []}
        for words, (weight, gain) in self._supports.items():
            if gain is not None:
                is_unproven = weight < _NEEDED or gain < _LEAST_GAIN
                key = list(groups)[is_unproven + (weight < _UNWANTED)]
                groups[key].append(f"{words} ({weight:.0%}; ln Z {gain:+.1f})".replace(" -", " −"))
        lines = [f"The data {key}: {', '.join(some)}." for key, some in groups.items() if some]
        if self.space.skipped:
            skipped = ", ".join(key.replace("_", " ") for key in self.space.skipped)
            lines.append(f"Not tried, since these data could not show it: {skipped}.")
        if not self.is_complete:
            lines.append("The search stopped at its limit of fits, with some models untried.")
        failed = [f"The {label} failed. {cause}" for label, cause in self.failures.items()]
        return [*self.best.verdict.findings, *lines, *failed]

    def __repr__(self) -> str:
        return f"<Exploration of {self.best.name}: {self.headline()}>"

    def _shown(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        models = self.table.drop(columns=["log_evidence_error", "log_prior"])
        summary = self.summary().loc[of_interest(self._described().values())]
        return models.round(3), summary[summary["weight"] >= _SHOWN]

    def _described(self) -> dict[str, Parameter]:
        fits = [fit for label, fit in self.fits.items() if (self.samples["model"] == label).any()]
        return {name: each for fit in fits for name, each in fit.parameters.items()}

    def __str__(self) -> str:
        models, summary = self._shown()
        return "\n".join(
            [
                self.headline(),
                *(f"- {line}" for line in self.findings()),
                models.to_string(index=False),
                "Medians and 95% intervals, averaged over the models:",
                summary.rename_axis(None).to_string(float_format="{:.4g}".format),
            ]
        )

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self.findings())
        table = html_table(self._shown()[0], index=False)
        return f"<p><b>{escape(self.headline())}</b></p>{lines}{table}"


def write(found: Exploration, folder: Path, seed: int) -> None:
    """Write the tables, the best fit's own folder, and the report."""
    best, table, (_, summary), described = (
        found.best,
        found.table,
        found._shown(),
        found._described(),
    )
    best.save(folder / "best", overwrite=True)
    report = Report(f"Afterglow models: {best.name}")
    report.verdict(found.headline(), found.findings(), is_good=best.verdict.adequate)
    caption = "The likeliest model. Its own report, with every band, is best/report.html."
    report.figure((folder / "best" / "fit.png").read_bytes(), caption)
    report.heading("Parameters, averaged over the models")
    report.text(
        "Each is averaged over the models that have it, whose weight is in the last column. In a "
        "wind, the density is that at 10¹⁷ cm. Energies are for the ξ_N in the table."
    )
    for warning in best.warnings:
        report.warning(warning)
    rows = []
    for name, (median, lower, upper, weight) in summary.iterrows():
        each = described[str(name)]
        middle, *ends = digits(median, lower, upper, error=min(median - lower, upper - median))
        symbol = html_symbol(each.symbol) if each.symbol else ""
        rows.append(
            [symbol, middle, " to ".join(ends), unit_text(each.unit), name, f"{weight:.0%}"]
        )
    report.rows(["", "Median", "95% interval", "Unit", "Name", "Weight"], rows)
    report.heading("The models")
    top = table["log_evidence"].max()
    report.text(f"ln Z is given relative to the highest, {top:.1f}.")
    rows = [
        [label, f"{z - top:.1f} ± {error:.1f}", f"{weight:.1%}", "yes" if adequate else "no"]
        for label, z, error, _, weight, adequate in table.itertuples(index=False)
    ]
    report.rows(["Model", "ln Z", "Weight", "Describes the data"], rows)
    report.write(folder / "report.html")
    storage.write_csv(folder / "table.csv", table)
    storage.write_csv(folder / "samples.csv", found.samples)
    content = {
        "headline": found.headline(),
        "findings": found.findings(),
        "weights": found.weights().to_dict(),
        "models": table.to_dict("records"),
        "parameters": found.summary().to_dict("index"),
        "seed": seed,
    }
    storage.write_summary(folder, KIND, content)
