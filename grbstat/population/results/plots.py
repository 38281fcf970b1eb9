"""Figures of a `Population`. Each shows the measured-only result beside one with predictions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator, ScalarFormatter

from grbstat.errors import InputError
from grbstat.figures import COLORS, TWO_COLUMNS, new_figure, plain
from grbstat.population.histories import STAR_FORMATION
from grbstat.population.results.findings import Findings
from grbstat.population.results.threshold import ThresholdFit

_LEGEND = {"frameon": False, "fontsize": 8}
_LINES = ("-", "--", ":", "-.")
_GREY = "0.45"
_CUMULATIVE = r"$\Phi(\geq L)$"
_FLUXES = {
    "flux": "Flux{} [erg cm$^{{-2}}$ s$^{{-1}}$]",
    "photon_flux": "Photon flux{} [cm$^{{-2}}$ s$^{{-1}}$]",
    "fluence": "Fluence{} [erg cm$^{{-2}}$]",
}


def evolution(result: Findings) -> Figure:
    """Plot luminosity against redshift, and τ against k (Fig. 10 of Dainotti et al. 2024).

    Parameters
    ----------
    result
        A `Population`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=0, progress=False)
    >>> figure = population.plots.evolution(result)
    """
    figure, (left, right) = new_figure(1, 2, size=(TWO_COLUMNS, 3.1))
    everyone = result.bursts
    measured = result.measured.bursts if result.measured else everyone[~everyone["is_predicted"]]
    groups = {"measured": measured, "predicted (median)": everyone[everyone["is_predicted"]]}
    for (name, bursts), color, marker in zip(groups.items(), COLORS, "o^", strict=False):
        style = {"ms": 3, "mew": 0.6, "color": color, "rasterized": len(bursts) > 2000}
        for is_above, part in bursts.groupby("is_above_limit"):
            look = {"label": name} if is_above else {"mfc": "none", "alpha": 0.6}
            left.plot(part["z"], part["luminosity"], marker, **style, **look)
    limits = everyone[everyone["luminosity_limit"] > 0].sort_values("z")
    if len(limits):
        is_one_curve = (limits[["flux_limit", "beta"]].nunique() == 1).all() and (
            limits["luminosity_limit"].is_monotonic_increasing
        )
        line = {"lw": 1} if is_one_curve else {"ls": "", "marker": "_", "ms": 3, "mew": 0.6}
        left.plot(limits["z"], limits["luminosity_limit"], color="k", label="limit", **line)
    left.set(yscale="log", ylabel=_luminosity_label(result))
    _redshift_axis(left, max(everyone["z"].max(), measured["z"].to_numpy().max(initial=0)))
    left.legend(loc="lower right", **_LEGEND)

    right.axhspan(-1, 1, color="0.9", lw=0)
    right.axhline(0, color=_GREY, lw=0.6)
    for name, each, color in _samples(result):
        label = f"{name}: {_k_label(each)}"
        right.plot(each.tau["k"], each.tau["tau"], color=color, lw=1.2, label=label)
        if np.isfinite(each.k):
            right.axvline(each.k, color=color, lw=0.7, ls=":")
    right.set(xlabel="$k$", ylabel=r"$\tau$")
    if result.k_roots == (result.k,):
        shown = result.tau[result.tau["k"].between(min(result.k - 3, -0.5), max(result.k + 3, 0.5))]
        reach = max(1.3 * shown["tau"].abs().max(), 2.5)
        right.set(xlim=(shown["k"].min(), shown["k"].max()), ylim=(-reach, reach))
    right.legend(loc="upper right", **(_LEGEND | {"frameon": True, "edgecolor": "none"}))
    return figure


def luminosity_function(result: Findings) -> Figure:
    """Plot the luminosity function and each correction (Fig. 4 of Dainotti et al. 2024).

    Parameters
    ----------
    result
        A `Population`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=0, progress=False)
    >>> figure = population.plots.luminosity_function(result)
    """
    figure, (left, right) = new_figure(1, 2, size=(TWO_COLUMNS, 3.1), sharey=True)
    for name, each, color in _samples(result):
        _curve(left, each.luminosity_function, color, name)
    color = COLORS[result.settings["redshifts"] != "measured"]
    _curve(right, result.observed_luminosity_function, _GREY, "observed")
    _curve(right, result.raw_luminosity_function, COLORS[2], "raw C$^-$ ($k = 0$)")
    _curve(right, result.luminosity_function, color, "corrected C$^-$")
    left.set(xlabel=_luminosity_label(result, r"\,/\,g(z)"), ylabel=_CUMULATIVE)
    right.set(xlabel=_luminosity_label(result))
    phi = pd.concat([result.luminosity_function, result.raw_luminosity_function])["phi"]
    for panel in (left, right):
        panel.set(xscale="log", yscale="log", ylim=(phi[phi > 0].min() / 3, 2))
        _legend(panel, loc="lower left")
    return figure


def rate(result: Findings) -> Figure:
    """Plot the rate beside published burst rates and star-formation histories.

    This is Fig. 5 of Dainotti et al. (2024).

    Parameters
    ----------
    result
        A `Population`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=0, progress=False)
    >>> figure = population.plots.rate(result)
    """
    figure, panels = new_figure(2, 1, size=(5.0, 5.8), sharex=True, sharey=True)
    curves = dict(list(result.histories.groupby("history", sort=False)))
    for panel, is_stars in zip(panels, (False, True), strict=True):
        for name, each, color in _samples(result):
            smooth, bins = each.rate, each.binned_rate
            _band(panel, smooth["z"], smooth, color)
            panel.plot(smooth["z"], smooth["rate"], color=color, lw=1.2)
            label = None if is_stars else name
            _points(panel, _apart(bins["z"], each, result), bins, "rate", color, label)
        chosen = [name for name in curves if (name in STAR_FORMATION) == is_stars]
        for name, line, color in zip(chosen, cycle(_LINES), cycle(("k", *COLORS[2:5], _GREY))):
            # The space keeps a name that starts with an underscore in the legend.
            label = f" {plain(name)}" if name.startswith("_") else plain(name)
            panel.plot(*curves[name][["z", "rate"]].T.values, line, c=color, lw=1, label=label)
        unit = "yr$^{-1}$" if result.settings["duration_yr"] else "per survey"
        panel.set(yscale="log", ylabel=f"Rate [Gpc$^{{-3}}$ {unit}]")
        _legend(panel, loc="lower center", ncols=2)
    shown = pd.concat([each.binned_rate for each in result.samples.values()])
    if len(shown):
        panels[0].set_ylim(shown["rate"].min() / 10, shown["rate"].max() * 5)
    _redshift_axis(panels[1], shown["z_max"].max() if len(shown) else 10)
    return figure


def redshift_distribution(result: Findings) -> Figure:
    """Plot the number of bursts within each redshift, as seen and as corrected for the limit.

    Parameters
    ----------
    result
        A `Population`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=0, progress=False)
    >>> figure = population.plots.redshift_distribution(result)
    """
    figure, panel = new_figure()
    for name, each, color in _samples(result):
        table = each.redshift_distribution[each.redshift_distribution["number"] > 0]
        style = {"color": color, "drawstyle": "steps-post", "lw": 1.2}
        _band(panel, table["z"], table, color, step="post")
        panel.plot(table["z"], table["number"], label=f"{name}, corrected", **style)
        panel.plot(table["z"], table["observed"], ls=":", label=f"{name}, observed", **style)
    panel.set(yscale="log", ylabel=r"$N(\leq z)$")
    panel.set_ylim(bottom=0.7)
    ends = [each.redshift_distribution["z"].max() for each in result.samples.values()]
    _redshift_axis(panel, np.nanmax([*ends, result.bursts["z"].max()]))
    _legend(panel, loc="lower right")
    return figure


def scan(result: Findings) -> Figure:
    """Plot k and the low-redshift excess against the flux limit.

    Parameters
    ----------
    result
        A `Population`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=0, progress=False)
    >>> figure = population.plots.scan(result)
    """
    figure, (left, right) = new_figure(1, 2, size=(TWO_COLUMNS, 2.9), sharex=True)
    for panel, column in ((left, "k"), (right, "excess")):
        for name, each, color in _samples(result):
            table = each.scan.rename(columns=lambda c, own=f"{column}_": c.removeprefix(own))
            table = table.clip(*each.settings["k_range"]) if column == "k" else table
            _points(panel, each.scan["flux_limit"], table, column, color, name)
        if (limit := result.bursts["flux_limit"].median()) > 0:
            panel.axvline(limit, color=_GREY, lw=0.7, ls=":")
        panel.axhline(column == "excess", color=_GREY, lw=0.6)
        panel.set(xscale="log", xlabel=_flux_label(result, " limit"))
    left.set(ylabel="$k$")
    right.set(yscale="log", ylabel="Excess at $z < 1$")
    if result.measured:
        left.legend(loc="upper left", **_LEGEND)
    return figure


def threshold(result: Findings) -> Figure:
    """Plot the fluxes with the fitted threshold, and the fit's k beside Efron-Petrosian's.

    Parameters
    ----------
    result
        A `Population`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import population
    >>> bursts = population.simulate(100, seed=1).table
    >>> result = population.efron_petrosian(bursts, bootstraps=0, progress=False)
    >>> figure = population.plots.threshold(result)
    """
    if (fit := result.threshold_fit) is None:
        raise InputError("This result has no threshold fit.")
    figure, (left, right) = new_figure(1, 2, size=(TWO_COLUMNS, 2.9))
    table = fit.efficiency
    flux, seen = table["flux"], table["observed"].where(table["observed"] > 0)
    left.plot(flux, seen, "o", ms=3, color=COLORS[0], label="observed")
    left.plot(flux, table["expected"], color=COLORS[2], lw=1.2, label="fit")
    whole = table["expected"] / table["efficiency"]
    left.plot(flux, whole, "--", color=COLORS[2], lw=1, label="fit, with no threshold")
    left.axvline(fit.supported_limit, color=_GREY, lw=0.7, ls=":", label="supported limit")
    left.set(xscale="log", yscale="log", xlabel=_flux_label(result), ylabel="Bursts per dex")
    left.set_ylim(seen.min() / 10, 5 * seen.max())
    _legend(left, loc="lower left")

    right.plot(*fit.profile[["k", "fall"]].T.values, c=COLORS[2], label=f"fit: {_k_label(fit)}")
    others = {"Efron-Petrosian": (result, COLORS[0]), "stated limit": (result.stated, _GREY)}
    for name, (each, color) in others.items():
        if each and np.isfinite(each.k):
            right.axvspan(
                *np.clip(each.k_interval, *each.settings["k_range"]), fc=color, alpha=0.18
            )
            right.axvline(each.k, color=color, lw=0.9, label=f"{name}: {_k_label(each)}")
    right.axhline(1, color=_GREY, lw=0.6)
    right.set(xlabel="$k$", ylabel=r"$-2\,\Delta \ln L$", ylim=(0, 12))
    right.legend(loc="upper center", **(_LEGEND | {"frameon": True, "edgecolor": "none"}))
    return figure


def _flux_label(result: Findings, suffix: str = "") -> str:
    return _FLUXES[result.settings.get("quantity", "flux")].format(suffix)


def _luminosity_label(result: Findings, suffix: str = "") -> str:
    if result.is_fluence:
        return rf"$E_\mathrm{{iso}}{suffix}$ [erg]"
    return f"$L{suffix}$ [erg s$^{{-1}}$]"


def _samples(result: Findings) -> Iterator[tuple[str, Findings, str]]:
    for name, each in result.samples.items():
        yield name, each, COLORS[name != "measured"]


def _k_label(result: Findings | ThresholdFit) -> str:
    k, (lower, upper) = result.k, result.k_interval
    if np.isnan(k):
        return "no root"
    errors = f"^{{+{upper - k:.2f}}}_{{-{k - lower:.2f}}}" if lower < upper else ""
    return f"$k = {k:.2f}{errors}$".replace("inf", r"\infty")


def _apart(z: pd.Series, each: Findings, result: Findings) -> pd.Series:
    """Move two samples' points a little apart, so that both error bars show."""
    return z if result.measured is None else (1 + z) * (1.012 if each is result else 0.988) - 1


def _band(panel: Any, x: pd.Series, table: pd.DataFrame, color: str, **options: Any) -> None:
    if table["upper"].notna().any():
        bounds = table["lower"], table["upper"]
        panel.fill_between(x, *bounds, color=color, alpha=0.18, lw=0, **options)


def _curve(panel: Any, table: pd.DataFrame, color: str, label: str) -> None:
    if len(table):
        x = table["luminosity"]
        _band(panel, x, table, color)
        panel.plot(x, table["phi"], "o", ms=2, mew=0, color=color, label=label)
        panel.plot(x, table["fit"], color=color, lw=0.9)


def _points(
    panel: Any, x: pd.Series, table: pd.DataFrame, column: str, color: str, label: str | None
) -> None:
    if table["upper"].notna().any():
        panel.vlines(x, table["lower"], table["upper"], color=color, lw=0.9)
    marker = "o" if color == COLORS[0] else "^"
    panel.plot(x, table[column], marker, ms=4, color=color, label=label)


def _legend(panel: Any, **options: Any) -> None:
    if panel.get_legend_handles_labels()[0]:
        panel.legend(**_LEGEND, **options)


def _redshift_axis(panel: Any, z_max: float) -> None:
    """Space the axis evenly in log(1+z), and label it in z."""
    panel.set_xscale("function", functions=(lambda z: np.log1p(np.maximum(z, -0.9)), np.expm1))
    if z_max > 2.5:
        panel.xaxis.set_major_locator(FixedLocator([0, 0.5, 1, 2, 3, 4, 6, 8, 10, 15, 20, 30]))
        panel.xaxis.set_major_formatter("{x:g}")
    else:
        panel.xaxis.set_major_formatter(ScalarFormatter())
    panel.xaxis.set_minor_locator(NullLocator())
    panel.set(xlim=(0, 1.1 * z_max), xlabel="Redshift $z$")
