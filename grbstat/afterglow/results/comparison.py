"""Several fits side by side: bursts, likelihoods or models."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from grbstat import storage
from grbstat.afterglow.results.fit import Fit
from grbstat.afterglow.results.plots import comparison as plots
from grbstat.afterglow.results.plots import labels
from grbstat.afterglow.results.saving import load
from grbstat.errors import InputError
from grbstat.figures import save_figure
from grbstat.report import Report, html_table
from grbstat.storage import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAPTIONS = {
    "violins": "The central 99% of each posterior, with its quartiles (bar) and median (dot).",
    "energy_angle": "Isotropic energy against opening angle, with 95% intervals. The dashed line "
    "is a top hat with the mean energy of the next figure.",
    "energies": "Beaming-corrected kinetic energies, with 95% intervals. The dashed line is the "
    "geometric mean of the medians in the first series.",
}
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_TEX |= {"[": "{[}", "]": "{]}", "*": "{*}", "χ²": r"$\chi^2$", "\n": " "}
_TEX |= {mark: "\\" + mark for mark in "&%$#_{}"}

KIND = "afterglow comparison"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Fits, each with the name of the series that it belongs to, such as its likelihood."""

    fits: tuple[Fit, ...]
    series: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """The parameters that are compared: the models' free ones, and E_K."""
        free = {name: None for fit in self.fits for name in fit.names}
        return labels.of_interest(free) + ["E_K"] * any("E_K" in fit.samples for fit in self.fits)

    def is_logarithmic(self, name: str) -> bool:
        """Say whether a parameter is shown as log10."""
        having = [fit for fit in self.fits if name in fit.samples]
        positive = all((fit.samples[name] > 0).all() for fit in having)
        return positive and any(labels.is_logarithmic(fit, name) for fit in having)

    def table(self) -> pd.DataFrame:
        """Return a row for each fit and parameter: the median and the 95% interval."""
        keys = [(fit.name, series) for fit, series in zip(self.fits, self.series, strict=True)]
        summaries = [fit.summary() for fit in self.fits]
        return pd.concat(summaries, keys=keys, names=["burst", "series"]).reset_index()

    def evidences(self) -> pd.DataFrame:
        """Return each fit's ln Z. Only fits of the same points can be ranked by it."""
        rows = [
            (fit.name, series, len(fit.data), fit.log_evidence, fit.log_evidence_error)
            for fit, series in zip(self.fits, self.series, strict=True)
        ]
        columns = ["burst", "series", "points", "log_evidence", "log_evidence_error"]
        return pd.DataFrame(rows, columns=columns)

    def latex(self) -> str:
        """Return a LaTeX tabular of medians and 95% intervals, which needs no package."""
        names = self.names
        # The opening angle is customarily quoted as it is.
        logarithmic = {name: self.is_logarithmic(name) and name != "theta_0" for name in names}
        head = [
            "Burst",
            "Fit",
            *(_tex_label(name, logarithmic[name]) for name in names),
            r"$\ln Z$",
        ]
        rows = [
            [_tex(fit.name), _tex(series)]
            + [_tex_cell(fit, name, logarithmic[name]) for name in names]
            + [f"${fit.log_evidence:.1f}$"]
            for fit, series in zip(self.fits, self.series, strict=True)
        ]
        first, *body = (" & ".join(cells) + r" \\[3pt]" for cells in [head, *rows])
        lines = [
            "% Medians and 95% credible intervals. Angles in rad, energies in erg, n_0 in cm^-3.",
            rf"\begin{{tabular}}{{ll{'c' * (len(head) - 2)}}}",
            *(r"\hline", first, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def plot_violins(self, truths: dict[str, float] | None = None) -> Figure:
        """Draw each parameter's marginal posteriors (Fig. 4 of Aksulu et al. 2020)."""
        return plots.plot_violins(self, truths or {})

    def plot_energy_angle(self) -> Figure:
        """Draw E_iso against θ0 (their Fig. 5)."""
        return plots.plot_energy_angle(self)

    def plot_energies(self) -> Figure:
        """Draw the beaming-corrected energies (their Fig. 6)."""
        return plots.plot_energies(self)

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the figures, table.tex, table.csv and report.html."""
        figures: dict[str, Callable[[], Figure]] = {"violins": self.plot_violins}
        if "E_K" in self.names:
            figures |= {"energy_angle": self.plot_energy_angle, "energies": self.plot_energies}
        files = ["table.tex", "table.csv", "report.html"]
        files += [f"{stem}.{kind}" for stem in figures for kind in ("png", "pdf")]
        with storage.claim(folder, KIND, files, overwrite=overwrite) as claimed:
            report = Report("Comparison of afterglow fits")
            for fit, series in zip(self.fits, self.series, strict=True):
                for warning in fit.warnings:
                    report.warning(f"{fit.name}, {series}: {warning}")
            for stem, draw in figures.items():
                report.figure(save_figure(draw(), claimed / stem), _CAPTIONS[stem])
            report.heading("Evidence")
            report.text("Only fits of the same points can be ranked by ln Z.")
            report.table(self.evidences(), index=False)
            report.heading("Medians and 95% intervals")
            table = self.table()
            report.table(table[table["parameter"].isin(self.names)], index=False)
            report.write(claimed / "report.html")
            storage.write_csv(claimed / "table.csv", table)
            storage.write_text(claimed / "table.tex", self.latex())
            content = {"fits": self.evidences().to_dict("records")}
            storage.write_summary(claimed, KIND, content)

    def _repr_html_(self) -> str:
        return html_table(self.evidences(), index=False)


def compare(
    *fits: Fit | StrPath | list[Fit | StrPath], series: Sequence[str] | None = None
) -> Comparison:
    """Set fits side by side.

    Parameters
    ----------
    *fits
        Fits, or the folders that they were saved in, or lists of those. Fits of the same name
        stand together.
    series
        A label for each fit; those with the same label share a colour. By default it is the
        likelihood, with whatever else tells a burst's fits apart.
    """
    listed = [fit for item in fits for fit in (item if isinstance(item, list | tuple) else [item])]
    if not listed:
        raise InputError("Give at least one fit to compare.")
    loaded = tuple(fit if isinstance(fit, Fit) else load(fit) for fit in listed)
    if series is not None and len(series) != len(loaded):
        raise InputError(f"Got {len(loaded)} fits but {len(series)} labels.")
    seen: Counter[tuple[str, str]] = Counter()
    numbered = []
    for fit, label in zip(loaded, series or _default_series(loaded), strict=True):
        seen[fit.name, label] += 1
        numbered.append(label + f" ({seen[fit.name, label]})" * (seen[fit.name, label] > 1))
    return Comparison(loaded, tuple(numbered))


def _default_series(fits: Sequence[Fit]) -> list[str]:
    models = [fit.settings["model"] | {"kernel": fit.settings["kernel"]} for fit in fits]
    keys = ("function", "structure", "medium", "method")
    differing = [key for key in keys if len({model.get(key) for model in models}) > 1]
    differing += ["kernel"] * (len({model["kernel"] for model in models} - {None}) > 1)
    return [
        ", ".join(
            [{"gp": "GP", "chi2": "χ²"}[fit.settings["likelihood"]]]
            + [model[key] for key in differing if model.get(key)]
        )
        for fit, model in zip(fits, models, strict=True)
    ]


def _tex(text: str) -> str:
    return re.sub("|".join(map(re.escape, _TEX)), lambda match: _TEX[match[0]], text)


def _tex_label(name: str, logarithmic: bool) -> str:
    symbol = labels.symbol_of(name)
    label = f"${symbol}$" if symbol else _tex(labels.words_of(name))
    return r"$\log_{10}$ " * logarithmic + label


def _tex_cell(fit: Fit, name: str, logarithmic: bool) -> str:
    """Return median and errors, rounded to two figures of the smaller error."""
    if name not in fit.samples:
        return "--"
    values = labels.scaled(fit.samples[name], logarithmic)
    lower, median, upper = np.quantile(values, [0.025, 0.5, 0.975])
    if lower == upper:
        return f"{median:.4g} (fixed)"
    largest = math.floor(math.log10(max(abs(lower), abs(upper))))
    power = 0 if -3 <= largest <= 3 else largest
    middle, below, above = np.array([median, median - lower, upper - median]) / 10.0**power
    places = max(0, 1 - math.floor(math.log10(min(below, above) or max(below, above))))
    cell = f"{middle:.{places}f}^{{+{above:.{places}f}}}_{{-{below:.{places}f}}}"
    return rf"${cell} \times 10^{{{power}}}$" if power else f"${cell}$"
