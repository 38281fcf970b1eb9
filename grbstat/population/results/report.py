"""A result's report.html, and the figures in it."""

from __future__ import annotations

import math
from pathlib import Path

import pandas as pd

from grbstat.figures import save_figure
from grbstat.population.estimators.power_law import PARAMETERS
from grbstat.population.results import plots
from grbstat.population.results.findings import Findings
from grbstat.report import Report

_CAPTIONS = {
    "evolution": "Left: the sample and its limit; open symbols are below it. Right: Kendall's τ "
    "between redshift and L / g(z), with the band that gives the interval of k.",
    "threshold": "Left: the bursts' fluxes, and the fit with and without its threshold. Right: "
    "the fit's profile likelihood of k, beside Efron-Petrosian's 68% intervals.",
    "scan": "k and the excess over Madau & Dickinson (2014) at other flux limits. The dotted line "
    "is the limit used. Each sample lies within the last, so the points are not independent. "
    "They use fewer draws and replicates than the main result.",
    "luminosity_function": "Cumulative luminosity functions with their 68% bands, and smoothly "
    "broken power laws. Left: corrected for the limit and for evolution. Right: each step.",
    "rate": "The rate in bins (points) and smoothed (line and 68% band), beside burst rates (top) "
    "and star-formation histories (bottom). Each of those is scaled to the rate at 1 < z < 3.",
    "redshift_distribution": "The cumulative redshift distribution.",
}


def write_report(result: Findings, folder: Path) -> None:
    """Write report.html, and each figure as PNG and PDF."""
    report = Report("Luminosity function and formation rate")

    def show(name: str) -> None:
        report.figure(save_figure(getattr(plots, name)(result), folder / name), _CAPTIONS[name])

    def side_by_side(name: str) -> pd.DataFrame:
        return pd.concat({key: getattr(each, name) for key, each in result.samples.items()})

    for text in result.warnings:
        report.warning(text)
    report.table(result.summary())
    if result.threshold_fit:
        report.table(result.threshold_summary())
    report.text(result.legend)
    for note in result.notes:
        report.text(note)

    report.heading("Luminosity evolution")
    show("evolution")
    report.heading("Dependence on the flux limit")
    report.text(
        "A limit below the flux at which the sample is really complete fakes evolution, and with "
        "it an excess at low redshift. Trust k only where it is level as the limit rises."
    )
    if fit := result.threshold_fit:
        report.text(
            "The threshold fit takes the luminosity function, its evolution, the rate and a smooth "
            f"detection efficiency together. Its efficiency is 50% from {fit.half_flux:.2g} and "
            f"97% from {fit.complete_flux:.2g}, and it gains {fit.gain:.1f} in 2 ln L over a "
            "sharp threshold."
        )
        show("threshold")
    show("scan")
    report.table(side_by_side("scan").drop(columns="factor").droplevel(1))

    report.heading("Luminosity function")
    show("luminosity_function")
    report.table(side_by_side("fits").rename_axis([None, None]).apply(_with_bounds, axis=1))

    if any(math.isfinite(each.k) for each in result.samples.values()):
        report.heading(f"Formation rate, in {result.rate_unit}")
        show("rate")
        report.text("The rate at z < 1 over each history, once that is scaled to it at 1 < z < 3:")
        beside = {"stated limit": result.stated, "threshold fit": result.threshold_fit}
        others = [pd.concat({name: each.excess}) for name, each in beside.items() if each]
        report.table(pd.concat([side_by_side("excess"), *others]).rename_axis([None, None]))
        show("redshift_distribution")

    if result.ks is not None:
        report.heading("Measured against predicted bursts")
        report.text(
            "Kolmogorov-Smirnov tests, as medians over the draws. A high p-value does not show "
            "that the predictions are right: redshifts dealt out at random pass much the same way."
        )
        report.table(result.ks.rename_axis(None))
    report.heading("Settings")
    stated = {name: str(value) for name, value in result.settings.items() if value is not None}
    report.table(pd.DataFrame({"value": stated}))
    report.write(folder / "report.html")


def _with_bounds(fit: pd.Series) -> pd.Series:
    """Return a row of fitted parameters as text, each with its bounds."""
    cells = {}
    for name in PARAMETERS:
        value, lower, upper = fit[[name, f"{name}_lower", f"{name}_upper"]]
        bounds = f" ({lower:.2f} to {upper:.2f})" if math.isfinite(lower) else ""
        cells[name] = f"{value:.2f}{bounds}" if math.isfinite(value) else ""
    return pd.Series(cells)
