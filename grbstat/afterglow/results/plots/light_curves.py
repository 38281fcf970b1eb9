"""Each band's light curve, with posterior draws, the Gaussian process and the residuals."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grbstat.afterglow.inference.gp.points import is_faint
from grbstat.afterglow.results.curves import Curves
from grbstat.afterglow.results.plots.marks import shown_flux
from grbstat.afterglow.results.typesetting import SUPERSCRIPT
from grbstat.arrays import Floats
from grbstat.figures import COLORS, TWO_COLUMNS, new_figure, plain

MOST_BANDS = 36
_DAY = math.log10(86400)
_PANEL, _STRIP, _GAP = 1.45, 0.5, 0.14  # heights in inches
_LEFT, _BETWEEN, _BOTTOM, _TOP = 0.72, 0.46, 0.48, 0.32
_MODEL, _DRAWS, _GP = COLORS[0], "#A9D1EA", COLORS[1]


def plot_light_curves(
    table: pd.DataFrame, curves: Curves, bands: Sequence[str], has_gp: bool
) -> Figure:
    """Return a panel for each of `bands`.

    The axes hold log10 of days and of mJy, labelled as powers of ten, since matplotlib's
    logarithmic axes take several times longer to draw.
    """
    table = table.reset_index(drop=True).join(curves.points)
    columns = 2 if len(bands) == 4 else min(len(bands), 3)
    figure, cells = _layout(len(bands), columns)
    for i, (band, (panel, strip)) in enumerate(zip(bands, cells, strict=True)):
        chosen = (curves.grid["band"] == band).to_numpy()
        grid, rows = curves.grid[chosen], table[table["band"] == band]
        _draw_curves(panel, strip, grid, curves.draws[:, chosen], has_gp)
        _draw_data(panel, strip, rows, grid, has_gp)
        panel.annotate(plain(band), (0.95, 0.93), xycoords="axes fraction", ha="right", va="top")
        panel.tick_params(labelbottom=False)
        strip.tick_params(labelbottom=i >= len(bands) - columns)
        if i >= len(bands) - columns:
            strip.set_xlabel("Time [d]", fontsize=9, labelpad=2)
        if i % columns == 0:
            for axes, text in ((panel, "Flux density [mJy]"), (strip, "Δ [dex]")):
                axes.set_ylabel(text, fontsize=9)
                axes.yaxis.set_label_coords(-0.5 / _width(columns), 0.5)
    handles, labels = cells[0][0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="upper center", ncols=3, frameon=False, fontsize=8)
    return figure


def _width(columns: int) -> float:
    return (TWO_COLUMNS - _LEFT - 0.1 - (columns - 1) * _BETWEEN) / columns if columns > 1 else 3.6


def _layout(count: int, columns: int) -> tuple[Figure, list[tuple[Any, Any]]]:
    """Return a figure with a panel and a strip for each band, placed without a layout solver."""
    pitch, width = _PANEL + _STRIP + _GAP, _width(columns)
    rows = math.ceil(count / columns)
    size = np.array([_LEFT + columns * (width + _BETWEEN) - _BETWEEN + 0.1, 0.0])
    size[1] = _BOTTOM + rows * pitch - _GAP + _TOP
    figure, axes = new_figure(count, 2, size=(size[0], size[1]), squeeze=False)
    figure.set_layout_engine("none")
    for i, (panel, strip) in enumerate(axes):
        left = _LEFT + i % columns * (width + _BETWEEN)
        bottom = _BOTTOM + (rows - 1 - i // columns) * pitch
        panel.set_position(np.array([left, bottom + _STRIP, width, _PANEL]) / np.tile(size, 2))
        strip.set_position(np.array([left, bottom, width, _STRIP]) / np.tile(size, 2))
        for each in (panel, strip):
            each.tick_params(labelsize=8, length=3, pad=2.5)
    return figure, list(axes)


def _draw_curves(panel: Any, strip: Any, grid: pd.DataFrame, draws: Floats, has_gp: bool) -> None:
    time, model = np.log10(grid["t"].to_numpy()) - _DAY, grid["log10_model"].to_numpy()
    # One broken line draws far faster than a hundred.
    broken = np.column_stack([draws, np.full(len(draws), np.nan)]).ravel()
    times = np.tile(np.append(time, np.nan), len(draws))
    panel.plot(times, broken, color=_DRAWS, lw=0.4, label="Posterior draws", zorder=1)
    panel.plot(time, model, color=_MODEL, lw=1.1, label="Median model", zorder=3)
    strip.axhline(0, color=_MODEL, lw=0.8)
    for axes, base in ((panel, 0.0), (strip, model)):
        if has_gp:
            mean, sd = grid["log10_gp"].to_numpy() - base, grid["log10_gp_sd"].to_numpy()
            axes.fill_between(time, mean - sd, mean + sd, color=_GP, alpha=0.22, lw=0, zorder=0.5)
            axes.plot(time, mean, color=_GP, lw=0.7, label="Model + GP, 1σ")
        axes.set_xlim(time[0], time[-1])
        axes.set_xticks(*_powers(time[0], time[-1]))


def _draw_data(
    panel: Any, strip: Any, rows: pd.DataFrame, grid: pd.DataFrame, has_gp: bool
) -> None:
    faint, is_limit = is_faint(rows), rows["is_limit"].to_numpy()
    error = rows["flux_err"].to_numpy()
    forced = faint & ~is_limit
    time = np.log10(rows["t"].to_numpy()) - _DAY
    level = np.log10(shown_flux(rows))
    sigma = np.where(faint, 0.0, error / 10**level / math.log(10))
    model = rows["log10_model"].to_numpy()
    size = 2.6 if len(rows) < 200 else 1.2
    for axes, y in ((panel, level), (strip, level - model)):
        bright = ~faint
        axes.vlines(time[bright], (y - sigma)[bright], (y + sigma)[bright], "k", lw=0.6, zorder=4)
        axes.plot(time[bright], y[bright], "o", color="k", ms=size, mew=0, zorder=4)
        for chosen, face in ((is_limit, "0.35"), (forced, "white")):
            if chosen.any():
                axes.plot(
                    time[chosen], y[chosen], "v", mfc=face, mec="0.35", ms=3.5, mew=0.6, zorder=4
                )

    low = min((level - sigma).min(), max(model.min(), level.min() - 2))
    high = max((level + sigma).max(), min(grid["log10_model"].max(), level.max() + 0.5))
    margin = max(0.15 * (high - low), (1.4 - (high - low)) / 2)
    panel.set_ylim(low - margin, high + 1.3 * margin)
    panel.set_yticks(*_powers(low - 0.8 * margin, high + 1.3 * margin))
    reach = (np.abs(level - model) + sigma)[~faint].max(initial=0.0) or 0.5
    if has_gp:
        reach = max(reach, 1.3 * float(grid["log10_gp_sd"].quantile(0.25)))
    strip.set_ylim(-1.2 * reach, 1.2 * reach)
    step = max(tick for tick in MaxNLocator(4).tick_values(-reach, reach) if tick < 0.9 * reach)
    strip.set_yticks([-step, 0, step], [f"−{step:.2g}", "0", f"{step:.2g}"])


def _powers(low: float, high: float) -> tuple[Floats, list[str]]:
    """Return ticks and their labels for an axis that holds log10 values."""
    decades = np.arange(math.floor(low), math.ceil(high) + 1, dtype=float)
    if high - low < 2:
        factors = [1, 3] if high - low > 1 else [1, 2, 5]
        ticks = (decades[:, None] + np.log10(factors)).ravel()
    else:
        ticks = decades[decades % math.ceil((high - low) / 5.5) == 0]
    ticks = ticks[(ticks >= low) & (ticks <= high)]
    return ticks, [_power_label(tick) for tick in ticks]


def _power_label(tick: float) -> str:
    exponent = math.floor(tick + 1e-9)
    if -2 <= exponent <= 2:
        return f"{10.0**tick:.3g}"
    factor = round(10.0 ** (tick - exponent))
    return f"{factor}·" * (factor > 1) + "10" + str(exponent).translate(SUPERSCRIPT)
