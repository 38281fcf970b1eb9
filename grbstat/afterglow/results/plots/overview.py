"""All the light curves on one pair of axes, each band multiplied by its own factor."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from grbstat.afterglow.results.curves import Curves
from grbstat.afterglow.results.plots.marks import add_legend, draw_parts, draw_points, shown_flux
from grbstat.afterglow.results.typesetting import digits
from grbstat.errors import InputError
from grbstat.figures import COLORS, TWO_COLUMNS, new_figure, plain

_DAY = 86_400.0
_MARKERS = "osDP^X"
_GAP = 0.45  # dex between one band and the next
_PAST = 2.0  # how far a band's curve runs past its data, as a factor in time


def plot_overview(
    table: pd.DataFrame,
    curves: Curves,
    bands: Sequence[str],
    axes: Any,
    factors: Mapping[str, float] | None,
    gp: bool,
    components: bool,
) -> Figure:
    """Draw the data, and the model's median and 95% band. Without `factors`, choose them."""
    rows, spans = {band: table[table["band"] == band] for band in bands}, {}
    for band, own in rows.items():
        inside = curves.grid["t"].between(own["t"].min() / _PAST, own["t"].max() * _PAST)
        spans[band] = (inside & (curves.grid["band"] == band)).to_numpy()
    if factors is None:
        factors = _parting_factors(rows, {band: curves.grid[spans[band]] for band in bands})
    elif not all(0 < factor < math.inf for factor in factors.values()):
        raise InputError(f"offsets are positive factors on the flux, not {dict(factors)}.")
    if is_new := axes is None:
        _, axes = new_figure(size=(TWO_COLUMNS, min(4.2 + 0.2 * len(bands), 10.0)))

    keys, parts, levels = [], dict[str, Line2D](), []
    for i, band in enumerate(bands):
        factor, color = float(factors.get(band, 1.0)), COLORS[i % len(COLORS)]
        grid = curves.grid[spans[band]]
        days, model = grid["t"].to_numpy() / _DAY, grid["log10_model"].to_numpy()
        ends = factor * 10 ** np.quantile(curves.draws[:, spans[band]], [0.025, 0.975], axis=0)
        axes.fill_between(days, *ends, color=color, alpha=0.2, lw=0)
        axes.plot(days, factor * 10**model, color=color, lw=1.0)
        if gp:
            axes.plot(days, factor * 10 ** grid["log10_gp"], color="0.35", lw=0.5)
        if components:
            parts |= draw_parts(axes, days, grid, model, factor, color)
        label = plain(band) + f"  × {digits(factor)[0]}" * (factor != 1)
        style = {"color": color, "marker": _MARKERS[i % len(_MARKERS)], "label": label}
        keys.append(
            draw_points(axes, rows[band]["t"].to_numpy() / _DAY, rows[band], factor, **style)
        )
        if len(bands) > len(COLORS):
            place = days[-1], factor * 10 ** model[-1]
            text = {"textcoords": "offset points", "color": color, "fontsize": 6.5, "va": "center"}
            axes.annotate(plain(band), place, (2, 0), **text).set_in_layout(False)
        levels += list(np.log10(factor * shown_flux(rows[band])))

    low, high = min(levels), max(levels)
    margin = 0.4 + 0.03 * (high - low)
    axes.set(xscale="log", yscale="log", ylim=(10 ** (low - margin), 10 ** (high + margin)))
    if len(bands) > len(COLORS):  # room for the labels
        left, right = axes.get_xlim()
        axes.set_xlim(left, right * (right / left) ** 0.07)
    is_offset = any(factor != 1 for factor in factors.values())
    axes.set(xlabel="Time [d]", ylabel="Flux density [mJy]" + " × offset" * is_offset)
    if is_new and high - low > 4:
        axes.yaxis.set_minor_locator(NullLocator())
    keys += [*parts.values(), *[Line2D([], [], c="0.35", lw=0.5, label="model + GP")] * gp]
    add_legend(axes, keys, **{"loc": "upper left", "bbox_to_anchor": (1, 1)} if is_new else {})
    return axes.figure


def _parting_factors(
    rows: Mapping[str, pd.DataFrame], grids: Mapping[str, pd.DataFrame]
) -> dict[str, float]:
    """Stack the bands from the first down, in half-decades. The middle one keeps its flux."""
    times = np.log10(pd.concat(rows.values())["t"])
    even = np.linspace(times.min() - 0.3, times.max() + 0.3, 100)
    floor, shifts, last = np.full(len(even), np.nan), list[float](), 0.0
    for band, own in rows.items():
        own, grid = own.sort_values("t"), grids[band]
        time = np.log10(grid["t"])
        data = np.interp(even, np.log10(own["t"]), np.log10(shown_flux(own)), np.nan, np.nan)
        # A model far from its data may cross other bands, or it would set the whole scale.
        model = np.interp(even, time, grid["log10_model"], np.nan, np.nan)
        near = np.log10(shown_flux(own))
        model = model.clip(near.min() - 0.5, near.max() + 0.5)
        top, bottom = np.fmax(data, model), np.fmin(data, model)
        room = (floor - top)[np.isfinite(floor - top)]
        most = np.quantile(room, 0.15) - _GAP if len(room) else math.inf
        middle = np.nanmedian(model)  # the key lists the bands in their order on the page
        most = min(most, last - middle - _GAP / 2) if shifts else 0.0
        shifts.append(math.floor(2 * most + 0.5) / 2)
        last = middle + shifts[-1]
        floor = np.fmin(floor, bottom + shifts[-1])
    halves = np.array(shifts) - shifts[len(shifts) // 2]
    return dict(zip(rows, np.where(halves % 1, 3, 1) * 10 ** np.floor(halves), strict=True))
