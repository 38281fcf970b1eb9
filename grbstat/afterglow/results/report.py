"""A fit's report page: the verdict and the light curves, then the physics, then the rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from grbstat.afterglow.inference.gp.points import is_faint
from grbstat.afterglow.models.jet import Jet
from grbstat.afterglow.models.priors import Prior
from grbstat.afterglow.results.closure import power_law_of
from grbstat.afterglow.results.energetics import XI_POWERS, overdrawn
from grbstat.afterglow.results.plots.light_curves import MOST_BANDS
from grbstat.afterglow.results.posterior import Posterior
from grbstat.afterglow.results.report_empirical import describe_power_law
from grbstat.afterglow.results.typesetting import digits, html_symbol, of_interest, unit_text
from grbstat.figures import save_figure
from grbstat.report import Report

#: A corner plot's time grows as the square of its parameters.
MOST_IN_CORNER = 10
_DAY = 86_400.0
_FAINT = "Filled triangles are upper limits; open ones stand 3σ above fluxes too faint to plot."
_OVERVIEW = (
    "The data, with the model's median and 95% band, without the Gaussian process. Each band is "
    f"multiplied by the factor in the key. {_FAINT}"
)
_PANELS = (
    "The data with the median model (dark line) and draws from the posterior (pale lines). The "
    "strip under each band holds log10 of data over model."
)
_GP = " Orange is the model plus the Gaussian process, with its 1σ band."
_CORNER = (
    "Contours hold 68% and 95% of the probability; the lines on the diagonal mark the median and "
    "the 95% interval."
)
_BREAKS = {"nu_a": r"\nu_a", "nu_m": r"\nu_m", "nu_c": r"\nu_c", "peak_flux": r"F_\mathrm{peak}"}


def corner_names(fit: Posterior) -> list[str]:
    """Return the parameters of the report's corner plot."""
    return of_interest(fit.parameters[name] for name in fit.names)[:MOST_IN_CORNER]


def write_report(fit: Posterior, figures: Mapping[str, Figure], path: Path) -> None:
    """Write the report, and beside it each of the `figures` as PNG and PDF."""
    pictures = {stem: save_figure(each, path.with_name(stem)) for stem, each in figures.items()}
    report = Report(f"Afterglow fit: {fit.name}")
    headline, *findings = fit.verdict_lines()
    report.verdict(headline, findings, is_good=bool(fit.is_adequate))
    cut = f" Only the {MOST_BANDS} bands with the most points are drawn."
    report.figure(pictures["fit"], _OVERVIEW + cut * (len(fit.data.bands) > MOST_BANDS))

    report.heading("Parameters")
    report.text(f"{fit.headline()}.")
    for warning in fit.warnings:
        report.warning(warning)
    physical = of_interest(fit.parameters.values())
    _parameters(report, fit, fit.summary().loc[physical])
    if any(isinstance(part, Jet) for part in fit.problem.whole.parts):
        _jet(report, fit)
    if power_law_of(fit):
        describe_power_law(report, fit)
    report.heading("Posterior")
    is_whole = {name for name in fit.names if name in physical} <= set(corner_names(fit))
    more = f" These are the first {MOST_IN_CORNER} parameters; plot_corner draws any others."
    report.figure(pictures["corner"], _CORNER + more * (not is_whole))
    report.heading("Each band")
    report.figure(pictures["light_curves"], _PANELS + _GP * (fit.settings["likelihood"] == "gp"))
    if others := [name for name in fit.parameters if name not in physical]:
        report.heading("Nuisance parameters")
        _parameters(report, fit, fit.summary().loc[others])

    report.heading("Data")
    report.bullets(fit.data.notes)
    report.table(_row_counts(fit.data.table, fit.data.bands))
    report.heading("How it was run")
    settings = {key: fit.settings[key] for key in fit.settings if key not in ("priors", "fixed")}
    record = {**settings, "seed": fit.seed, **fit.diagnostics, "versions": fit.versions}
    report.rows(["Setting", "Value"], _lines(record))
    report.write(path)


def _parameters(report: Report, fit: Posterior, table: pd.DataFrame, priors: bool = True) -> None:
    stated: dict[str, Any] = dict.fromkeys(fit.settings["fixed"], "fixed") | fit.priors
    stated |= {name: f"tied to {other}" for name, other in fit.settings["tied"].items()}
    rows = []
    for name, values in table.iterrows():
        parameter, prior = fit.parameters[str(name)], stated.get(str(name), "derived")
        size, unit = (_DAY, "d") if parameter.unit == "s" else (1.0, unit_text(parameter.unit))
        origin = _prior(prior, size) if isinstance(prior, Prior) else prior
        cells = [html_symbol(parameter.symbol or ""), *_interval(values / size), unit, name]
        rows.append(cells + [origin] * priors)
    report.rows(["", "Median", "95% interval", "Unit", "Name"] + ["Prior"] * priors, rows)


def _interval(values: pd.Series) -> tuple[str, str]:
    median, lower, upper = values[["median", "lower", "upper"]]
    if not lower < upper:
        return digits(median)[0], ""
    below, above = (np.nan_to_num(each, posinf=0) for each in (median - lower, upper - median))
    pairs = (median, min(below, above)), (lower, below), (upper, above)
    middle, low, high = (digits(value, error=error)[0] for value, error in pairs)
    return middle, f"{low} to {high}"


def _prior(prior: Prior, size: float) -> str:
    ((kind, numbers),) = prior.settings().items()
    if kind == "normal":
        return "normal, {} ± {}".format(*digits(numbers[0] / size, numbers[1] / size))
    return "{}, {} to {}".format(
        kind.replace("_", "-"), *digits(prior.low / size, prior.high / size)
    )


def _jet(report: Report, fit: Posterior) -> None:
    if (fit.samples["xi_N"] != 1).any():
        report.heading("With all electrons accelerated")
        report.text(
            "No flux can tell the fraction ξN of the electrons that is accelerated. Most published "
            "energies, densities and efficiencies are for ξN = 1, so compare them with these."
        )
        table = fit.summary(xi_N=1)
        _parameters(report, fit, table[table.index.isin(XI_POWERS)], priors=False)
        for sentence in overdrawn(fit.samples_at(1)):
            report.text(sentence)
    epochs = np.unique(
        [float(f"{t:.1g}") for t in fit.data.table["t"].quantile([0.1, 0.5, 0.9]) / _DAY]
    )
    table = fit.breaks(epochs * _DAY)
    report.heading("Spectral breaks")
    report.text(
        "The jet's observed break frequencies [Hz] and peak flux [mJy], with 95% intervals."
    )
    rows = [
        [html_symbol(symbol)]
        + ["{} ({})".format(*_interval(row)) for _, row in table.xs(name, level=1).iterrows()]
        for name, symbol in _BREAKS.items()
    ]
    report.rows(["", *(f"At {digits(day)[0]} d" for day in epochs)], rows)


def _row_counts(table: pd.DataFrame, bands: Iterable[str]) -> pd.DataFrame:
    faint = is_faint(table)
    kinds = pd.DataFrame(
        {
            "detections": ~faint,
            "below 3σ": faint & ~table["is_limit"],
            "limits": table["is_limit"],
        }
    )
    counts = kinds.groupby(table["band"].to_numpy()).sum().loc[list(bands)]
    return pd.concat([counts, counts.sum().to_frame("all bands").T])


def _lines(record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    return ((key, text) for key, value in record.items() if (text := _text(value)))


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{k} = {text}" for k, item in value.items() if (text := _text(item)))
    if isinstance(value, list | tuple):
        return "; ".join(map(_text, value))
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
