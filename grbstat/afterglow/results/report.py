"""A fit's figures and its report page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from grbstat.afterglow.inference.gp.points import is_faint
from grbstat.afterglow.results.fit import Fit
from grbstat.afterglow.results.plots.labels import of_interest, unit_of
from grbstat.afterglow.results.plots.light_curves import MOST_BANDS
from grbstat.figures import save_figure
from grbstat.report import Report

_LIGHT_CURVES = (
    "The data with the median model (dark line) and draws from the posterior (pale lines). Filled "
    "triangles are upper limits; open ones stand 3σ above fluxes too faint to plot. The strip "
    "under each band holds log10 of data over model."
)
_PROCESS = " Orange is the model plus the Gaussian process, with its 1σ band."
_CORNER = (
    "The posterior of the model's parameters. Contours hold 68% and 95% of the probability; the "
    "lines on the diagonal mark the median and the 95% interval."
)


def write_report(fit: Fit, path: Path) -> None:
    """Write the report, and beside it each figure as PNG and PDF."""
    report = Report(f"Afterglow fit: {fit.name}")
    for warning in fit.warnings:
        report.warning(warning)
    report.heading("Parameters")
    report.text(f"{fit.headline()}. Lower and upper are the ends of the 95% credible interval.")
    report.table(_parameters(fit))

    report.heading("Light curves")
    caption = _LIGHT_CURVES + _PROCESS * (fit.settings["likelihood"] == "gp")
    if len(fit.data.bands) > MOST_BANDS:
        caption += f" Only the {MOST_BANDS} bands with the most points are drawn."
    report.figure(save_figure(fit.plot_light_curves(), path.with_name("light_curves")), caption)
    report.heading("Posterior")
    report.figure(save_figure(fit.plot_corner(), path.with_name("corner")), _CORNER)
    if others := [name for name in fit.names if name not in of_interest(fit.names)]:
        caption = "The same for the parameters of the Gaussian process and the host's fluxes."
        report.figure(fit.plot_corner(others), caption)

    report.heading("Data")
    for note in fit.data.notes:
        report.text(note)
    report.table(_row_counts(fit.data.table, fit.data.bands))
    report.heading("How it was run")
    settings = {key: fit.settings[key] for key in fit.settings if key not in ("priors", "fixed")}
    record = {**settings, "seed": fit.seed, **fit.diagnostics, "versions": fit.versions}
    report.table(pd.DataFrame(_lines(record), columns=["setting", "value"]), index=False)
    report.write(path)


def _parameters(fit: Fit) -> pd.DataFrame:
    table = fit.summary().rename_axis(None)
    priors = dict.fromkeys(fit.settings["fixed"], "fixed")
    for name, prior in fit.settings["priors"].items():
        ((kind, numbers),) = prior.items()
        priors[name] = f"{kind} ({', '.join(f'{number:.3g}' for number in numbers)})"
    is_jet = "function" not in fit.settings["model"]
    return table.assign(
        unit=[unit_of(name) if is_jet else "" for name in table.index],
        prior=[priors.get(name, "derived") for name in table.index],
    )


def _row_counts(table: pd.DataFrame, bands: Any) -> pd.DataFrame:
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
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield key, ", ".join(f"{name} = {_text(item)}" for name, item in value.items())
        else:
            yield key, _text(value)


def _text(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
