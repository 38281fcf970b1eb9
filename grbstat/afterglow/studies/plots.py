"""Figures of a coverage test: Figs. 2 and 3 of Aksulu et al. (2020), and the intervals' widths."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.results.plots.comparison import draw_violin
from grbstat.afterglow.results.typesetting import axis_label, scaled, unit_text
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.figures import COLORS, TWO_COLUMNS, new_figure, plain


def plot_coverage(
    results: pd.DataFrame,
    parameters: Mapping[str, Parameter],
    curves: pd.DataFrame,
    marks: pd.DataFrame,
) -> Figure:
    """Return a panel for each parameter, with a calibrated fit's binomial scatter in black."""
    figure, panels = _panels(results, 4, 1.9, sharex=True, sharey=True)
    colors = _colors(results)
    for (fit, name), rows in curves.groupby(["fit", "parameter"], sort=False):
        panels[name].plot(rows["level"], rows["coverage"], color=colors[fit], lw=1.3)
    for name, panel in panels.items():
        error = marks[marks["parameter"] == name].groupby("level")["error"].max()
        panel.errorbar(error.index, error.index, error, fmt="o", c="k", ms=1.8, lw=0.7, zorder=1)
        panel.text(
            0.07, 0.93, axis_label(parameters[name], False), va="top", transform=panel.transAxes
        )
        panel.set(xlim=(0, 1), ylim=(0, 1.02))
        panel.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    for panel in list(panels.values())[-4:]:
        panel.tick_params(labelbottom=True)
    figure.supxlabel("Credible level", fontsize=10)
    figure.supylabel("Share of intervals that hold the truth", fontsize=10)
    ideal = Line2D([], [], ls="", marker="o", c="k", ms=2.5, label="calibrated, ±1σ")
    _legend(figure, colors, ideal)
    return figure


def plot_violins(
    results: pd.DataFrame,
    parameters: Mapping[str, Parameter],
    quantiles: Floats,
    bursts: Sequence[str] | None,
) -> Figure:
    """Return a panel for each parameter, with offsets from the truth if the truths differ."""
    colors, probabilities = _colors(results), np.linspace(0, 1, quantiles.shape[1])
    known = list(results["burst"].unique())
    shown = list(bursts or known[:4])
    if unknown := [name for name in shown if name not in known]:
        raise InputError(f"This study has no burst {unknown[0]!r}; its first is {known[0]!r}.")
    figure, panels = _panels(results, 2, 1.55)
    evenly = np.linspace(0.002, 0.998, 2000)
    chosen = results["burst"].isin(shown)
    relative = results[chosen].groupby("parameter")["truth"].nunique().max() > 1
    for i in np.flatnonzero(chosen).tolist():
        row = results.iloc[i]
        panel, truth = panels[row["parameter"]], float(scaled(row["truth"], row["is_log"]))
        origin = truth * relative
        values = np.interp(evenly, probabilities, scaled(quantiles[i], row["is_log"]))
        shift = (list(colors).index(row["fit"]) + 0.5) / len(colors) - 0.5
        x = shown.index(row["burst"]) + 0.84 * shift
        draw_violin(panel, values - origin, x, 0.4 / len(colors), colors[row["fit"]])
        if not panel.get_ylabel():
            panel.axhline(truth - origin, ls="--", c="0.2", lw=0.8)
            label = axis_label(parameters[row["parameter"]], row["is_log"], unit=not relative)
            panel.set_ylabel(label + " − truth" * bool(relative), fontsize=9)
    slanted = sum(map(len, shown)) > 32
    style = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    for i, panel in enumerate(panels.values()):
        panel.set_xticks(range(len(shown)), map(plain, shown), **style)
        panel.tick_params(labelbottom=i >= len(panels) - 2)
    figure.align_ylabels()
    _legend(figure, colors, Line2D([], [], ls="--", c="0.2", lw=0.8, label="truth"))
    return figure


def plot_widths(results: pd.DataFrame, parameters: Mapping[str, Parameter]) -> Figure:
    """Return the median, the quartiles and the central 90% of each fit's interval widths."""
    figure, panels = _panels(results, 4, 1.7)
    colors = _colors(results)
    for (fit, name), rows in results.groupby(["fit", "parameter"], sort=False):
        low, first, median, third, high = rows["width"].quantile([0.05, 0.25, 0.5, 0.75, 0.95])
        panel, x = panels[name], list(colors).index(fit)
        panel.vlines([x, x], [low, first], [high, third], color=colors[fit], lw=[1, 5])
        panel.plot(x, median, "o", mfc="white", mec="0.15", ms=3.5, mew=0.6)
        unit = "dex" if rows["is_log"].iloc[0] else unit_text(parameters[name].unit)
        panel.set_title(
            axis_label(parameters[name], False) + f" [{unit}]" * bool(unit), fontsize=10
        )
    for panel in panels.values():
        panel.set(xticks=[], xlim=(-0.7, len(colors) - 0.3), ylim=(0, None))
    figure.supylabel("Width of the 95% interval", fontsize=10)
    _legend(figure, colors)
    return figure


def _panels(results: pd.DataFrame, most: int, height: float, **options: Any) -> tuple[Figure, Any]:
    """Return a figure with up to `most` columns, and each parameter's axes."""
    names = list(results["parameter"].unique())
    columns = min(most, len(names))
    rows = math.ceil(len(names) / columns)
    size = (TWO_COLUMNS, 0.9 + height * rows)
    figure, axes = new_figure(rows, columns, size=size, squeeze=False, **options)
    for unused in axes.ravel()[len(names) :]:
        unused.remove()
    return figure, dict(zip(names, axes.ravel(), strict=False))


def _colors(results: pd.DataFrame) -> dict[str, str]:
    """Colour the fits, with the GP's first as in the other figures."""
    fits = sorted(results["fit"].unique(), key=lambda fit: fit.startswith("chi2"))
    if len(fits) > 2 and fits[-1] == "chi2":
        fits.insert(1, fits.pop())
    return {fit: COLORS[i % len(COLORS)] for i, fit in enumerate(fits)}


def _legend(figure: Figure, colors: dict[str, str], *others: Line2D) -> None:
    keys = [Line2D([], [], lw=3, color=color) for color in colors.values()]
    labels = [plain(fit.replace("chi2", "χ²").replace("gp-", "GP, ")) for fit in colors]
    figure.legend(
        [*keys, *others],
        [*labels, *(str(key.get_label()) for key in others)],
        loc="outside upper center",
        ncols=5 if len(labels) < 5 else 4,
        columnspacing=1.2,
        handlelength=1.4,
        frameon=False,
        fontsize=9,
    )
