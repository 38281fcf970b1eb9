"""Several fits side by side: bursts, likelihoods or models."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from grbstat import storage
from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.models.rebuilding import parts_of
from grbstat.afterglow.results.energetics import XI_POWERS
from grbstat.afterglow.results.ensemble import Ensemble, of_fits
from grbstat.afterglow.results.fit import Fit, load
from grbstat.afterglow.results.plots import comparison as plots
from grbstat.afterglow.results.plots.comparison import Entry
from grbstat.afterglow.results.plots.ensemble import plot_ensembles
from grbstat.afterglow.results.posterior import intervals
from grbstat.afterglow.results.typesetting import (
    of_interest,
    scaled,
    tex_interval,
    tex_label,
    tex_text,
)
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
    "geometric mean of the medians of the first series' adequate fits.",
    "distributions": "Distributions over the bursts, free of each one's errors and prior, with "
    "their 68% bands. Below are the bursts' own 95% intervals.",
}
_OVER_BURSTS = ("p", "E_K")

KIND = "afterglow comparison"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Fits side by side, from `compare`, whose example shows it in use.

    Attributes
    ----------
    fits, series
        The fits, and the name of the series that each belongs to, such as its likelihood.
    xi_N
        The ξ_N to which the jets' energies, densities and ε are rescaled, or None for their own.
    """

    fits: tuple[Fit, ...]
    series: tuple[str, ...]
    xi_N: float | None = None

    @cached_property
    def entries(self) -> list[Entry]:
        """Each fit as the figures and tables show it.

        :meta private:
        """
        return [
            Entry(fit.name, series, self._samples(fit), fit.is_adequate is False)
            for fit, series in zip(self.fits, self.series, strict=True)
        ]

    def _samples(self, fit: Fit) -> pd.DataFrame:
        is_rescaled = self.xi_N is not None and "E_K" in fit.samples
        return fit.samples_at(self.xi_N or 0.0) if is_rescaled else fit.samples

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters that are compared: the models' free ones, and E_K."""
        free = {name: fit.parameters[name] for fit in self.fits for name in fit.names}
        found = {}
        for name in [*of_interest(free.values()), "E_K"]:
            if having := [fit for fit in self.fits if name in fit.samples]:
                is_log = any(fit.parameters[name].is_log for fit in having)
                is_log &= all((fit.samples[name] > 0).all() for fit in having)
                found[name] = replace(having[0].parameters[name], is_log=is_log)
        return found

    @property
    def names(self) -> list[str]:
        """The names of `parameters`."""
        return list(self.parameters)

    def table(self) -> pd.DataFrame:
        """Return a row for each fit and parameter: its median, 95% interval and verdict."""
        keys = [(each.name, each.series) for each in self.entries]
        summaries = [
            intervals(each.samples).assign(adequate=fit.is_adequate)
            for each, fit in zip(self.entries, self.fits, strict=True)
        ]
        return pd.concat(summaries, keys=keys, names=["burst", "series", "parameter"]).reset_index()

    def evidences(self) -> pd.DataFrame:
        """Return each fit's ln Z and verdict. ln Z ranks only fits of the same points."""
        rows = [
            (f.name, series, len(f.data), f.log_evidence, f.log_evidence_error, f.is_adequate)
            for f, series in zip(self.fits, self.series, strict=True)
        ]
        columns = ["burst", "series", "points", "log_evidence", "log_evidence_error", "adequate"]
        return pd.DataFrame(rows, columns=columns)

    def latex(self) -> str:
        """Return a LaTeX tabular of medians and 95% intervals, which needs no package."""
        # Angles are customarily quoted as they are.
        logs = {name: each.is_log and each.unit != "rad" for name, each in self.parameters.items()}
        labels = [tex_label(self.parameters[name], is_log) for name, is_log in logs.items()]
        head = ["Burst", "Fit", *labels, r"$\ln Z$"]
        rows = [
            [tex_text(name), tex_text(series) + r"$^\dagger$" * is_flagged]
            + [tex_interval(scaled(own[k], logs[k])) if k in own else "--" for k in logs]
            + [f"${fit.log_evidence:.1f}$"]
            for (name, series, own, is_flagged), fit in zip(self.entries, self.fits, strict=True)
        ]
        first, *body = (" & ".join(cells) + r" \\[3pt]" for cells in [head, *rows])
        notes = [
            rf"For $\xi_N = {share:g}$." for share in self._shares() if len(self._shares()) == 1
        ]
        if any(each.is_flagged for each in self.entries):
            notes.append(r"$^\dagger$ The model does not describe the data.")
        units = (f"{name} in {each.unit}" for name, each in self.parameters.items() if each.unit)
        lines = [
            f"% Medians and 95% credible intervals; {', '.join(units) or 'no units'}.",
            rf"\begin{{tabular}}{{ll{'c' * (len(head) - 2)}}}",
            *(r"\hline", first, r"\hline", *body, r"\hline"),
            *(rf"\multicolumn{{{len(head)}}}{{l}}{{{note}}} \\" for note in notes),
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def _shares(self) -> set[float]:
        """Return the values of ξ_N among the jets' samples."""
        jets = (each.samples for each in self.entries if "E_K" in each.samples)
        return {share for samples in jets for share in samples["xi_N"]}

    def plot_violins(self, truths: dict[str, float] | None = None) -> Figure:
        """Draw each parameter's marginal posteriors (Fig. 4 of Aksulu et al. 2020).

        Parameters
        ----------
        truths
            Values to mark, by name, in linear units.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return plots.plot_violins(self.entries, list(self.parameters.values()), truths or {})

    def plot_energy_angle(self) -> Figure:
        """Return a figure of E_iso against θ0 (Fig. 5 of Aksulu et al. 2020)."""
        return plots.plot_energy_angle(self.entries)

    def plot_energies(self) -> Figure:
        """Return a figure of the beaming-corrected energies (Fig. 6 of Aksulu et al. 2020)."""
        return plots.plot_energies(self.entries)

    def distribution(self, name: str) -> Ensemble:
        """Return a parameter's mean and intrinsic scatter over the bursts, which need one fit each.

        Each burst's errors and prior are taken out, and inadequate fits are left out.

        Parameters
        ----------
        name
            A free or derived parameter, such as ``"p"`` or ``"E_K"``.

        Returns
        -------
        Ensemble
        """
        return of_fits(self.fits, name, self.xi_N if name in XI_POWERS else None)

    def plot_distributions(self, names: Sequence[str] = _OVER_BURSTS) -> Figure:
        """Draw parameters' distributions over the bursts, above each burst's own interval.

        Parameters
        ----------
        names
            The parameters, as for `distribution`.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return plot_ensembles([self.distribution(name) for name in names])

    def _distributions(self) -> list[Ensemble]:
        found = []
        for name in _OVER_BURSTS:
            with suppress(InputError):  # too few bursts, or several fits of one
                found.append(self.distribution(name))
        return found

    def save(self, folder: StrPath, *, overwrite: bool = False) -> None:
        """Write the figures, table.tex, table.csv and report.html.

        Parameters
        ----------
        folder
            It is made if need be.
        overwrite
            Replace a comparison that it holds.
        """
        figures: dict[str, Callable[[], Figure]] = {"violins": self.plot_violins}
        if "E_K" in self.names:
            figures |= {"energy_angle": self.plot_energy_angle, "energies": self.plot_energies}
        if ensembles := self._distributions():
            figures["distributions"] = lambda: plot_ensembles(ensembles)
        files = ["table.tex", "table.csv", "report.html"]
        files += [f"{stem}.{kind}" for stem in figures for kind in ("png", "pdf")]
        with storage.claim(folder, KIND, files, overwrite=overwrite) as claimed:
            report = Report("Comparison of afterglow fits")
            for fit, series in zip(self.fits, self.series, strict=True):
                if not fit.is_adequate:
                    report.warning(f"{fit.name}, {series}: {' '.join(fit.verdict_lines()[:2])}")
                for warning in fit.warnings:
                    report.warning(f"{fit.name}, {series}: {warning}")
            for stem, draw in figures.items():
                report.figure(save_figure(draw(), claimed / stem), _CAPTIONS[stem])
            for each in ensembles:
                report.text(str(each))
            report.heading("Evidence")
            report.text("Only fits of the same points can be ranked by ln Z.")
            report.table(self.evidences(), index=False)
            report.heading("Medians and 95% intervals")
            table = self.table()
            report.table(table[table["parameter"].isin(self.names)], index=False)
            if self._shares() - {1.0}:
                report.heading("With all electrons accelerated")
                report.text("Most published values are for ξN = 1, so compare them with these.")
                at_one = replace(self, xi_N=1.0).table()
                is_shown = at_one["parameter"].isin(XI_POWERS.keys() & self.names)
                report.table(at_one[is_shown], index=False)
            report.write(claimed / "report.html")
            storage.write_csv(claimed / "table.csv", table)
            storage.write_text(claimed / "table.tex", self.latex())
            spreads = {e.parameter.name: e.summary().to_dict("index") for e in ensembles}
            content = {"fits": self.evidences().to_dict("records"), "distributions": spreads}
            storage.write_summary(claimed, KIND, content)

    def _repr_html_(self) -> str:
        return html_table(self.evidences(), index=False)


def compare(
    *fits: Fit | StrPath | list[Fit | StrPath],
    series: Sequence[str] | None = None,
    xi_N: float | None = None,
) -> Comparison:
    r"""Set fits side by side.

    Parameters
    ----------
    *fits
        Fits, or the folders that they were saved in, or lists of those. Fits of the same name
        stand together.
    series
        A label for each fit; those with the same label share a colour. By default it is the
        likelihood, with whatever else tells a burst's fits apart.
    xi_N
        Rescale the jets' energies, densities, ε_e and ε_B to this ξ_N. Most published values are
        for 1, which is also the default if the fits' own values differ.

    Returns
    -------
    Comparison
        With tables, figures, and the distributions of parameters over the bursts.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> curve, fits = afterglow.models.BrokenPowerLaw(breaks=0), []
    >>> for seed in (1, 2, 3):  # one burst, observed three times
    ...     data = afterglow.simulate(seed=seed).select(bands="1 keV", t_min="3 d")
    ...     options = {"seed": seed, "name": f"burst {seed}", "progress": False}
    ...     fits.append(afterglow.fit(data, curve, priors={"beta": 1.2}, **options))
    >>> comparison = afterglow.compare(fits)
    >>> comparison.evidences()["burst"].tolist()
    ['burst 1', 'burst 2', 'burst 3']
    >>> print(comparison.latex().splitlines()[1])
    \begin{tabular}{llccc}
    >>> comparison.distribution("alpha_1").is_universal
    True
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
    own = {fit.settings["fixed"].get("xi_N") for fit in loaded if "E_K" in fit.samples}
    return Comparison(loaded, tuple(numbered), 1.0 if xi_N is None and len(own) > 1 else xi_N)


def _default_series(fits: Sequence[Fit]) -> list[str]:
    """Name each fit by its likelihood, and by the settings in which the fits differ."""
    traits = [_traits(fit) for fit in fits]
    keys = dict.fromkeys(key for each in traits for key in each)
    differing = [key for key in keys if len({each.get(key) for each in traits}) > 1]
    if len({each.get("kernel") for each in traits} - {None}) == 1 and "kernel" in differing:
        differing.remove("kernel")
    return [
        ", ".join(
            [{"gp": "GP", "chi2": "χ²"}[fit.settings["likelihood"]]]
            + [each[key] for key in differing if key in each]
        )
        for fit, each in zip(fits, traits, strict=True)
    ]


def _traits(fit: Fit) -> dict[str, str]:
    """Return the words for a fit's components, their choices and switches, and its kernel."""
    model, traits = fit.settings["model"], {}
    for part in parts_of(model):
        if (kind := part.get("kind")) and "function" not in part:
            traits[kind] = kind.lower()
            continue
        for key, value in part.items():
            if key != "kind" and (value is True or isinstance(value, str)):
                traits[key] = key.replace("_", " ") if value is True else value
    return traits | ({"kernel": kernel} if (kernel := fit.settings["kernel"]) else {})
