"""The corner plot, by the corner library (Foreman-Mackey 2016)."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.results.typesetting import axis_label, scaled
from grbstat.arrays import Floats
from grbstat.figures import COLORS, blank_figure

_FILLS = ("white", "#B3D5E8", "#4D9CC9")
_MARGIN = 0.9  # inches for the labels


def plot_corner(
    samples: pd.DataFrame,
    parameters: Sequence[Parameter],
    truths: Mapping[str, float],
    options: Mapping[str, Any],
) -> Figure:
    """Return the 1-D and 2-D marginal posteriors, with `truths` (in linear units) marked."""
    n = len(parameters)
    columns = [scaled(samples[each.name], each.is_log) for each in parameters]
    marks = [float(scaled(truths.get(each.name, np.nan), each.is_log)) for each in parameters]
    panel = max(0.9, 4.5 / (n + 1))
    side = panel * n + _MARGIN + 0.1
    figure = blank_figure((side, side))
    settings = {
        "range": [_range(*pair) for pair in zip(columns, marks, strict=True)],
        "labels": [axis_label(each, each.is_log) for each in parameters],
        "truths": [None if np.isnan(mark) else mark for mark in marks] if truths else None,
        "bins": 30,
        "smooth": 0.7,
        "levels": (0.68, 0.95),
        "quantiles": (0.025, 0.5, 0.975),
        "color": COLORS[0],
        "truth_color": COLORS[1],
        "max_n_ticks": 3,
        "labelpad": 0.6 / panel - 0.3,
        "plot_datapoints": False,
        "plot_density": False,
        "fill_contours": True,
        "no_fill_contours": True,
        "quiet": True,
        "contourf_kwargs": {"colors": _FILLS} if not {"color", "levels"} & set(options) else {},
        "contour_kwargs": {"linewidths": 0.6},
        "label_kwargs": {"fontsize": 9},
        "fig": figure,
    }
    figure = _library().corner(np.column_stack(columns), **settings | dict(options))
    low, high = _MARGIN / side, 1 - (0.4 if options.get("show_titles") else 0.1) / side
    figure.subplots_adjust(left=low, bottom=low, right=high, top=high)
    # matplotlib's time goes on ticks, so only the outer panels have them.
    for i, axes in enumerate(figure.axes):
        row, column = divmod(i, n)
        axes.set_visible(column <= row)
        for axis, is_outer in ((axes.xaxis, row == n - 1), (axes.yaxis, column == 0 < row)):
            if is_outer:
                axis.set_tick_params(labelsize=8, direction="in")
            else:
                axis.set_major_locator(NullLocator())
        for line in axes.lines:
            line.set(linewidth=0.8, markersize=3)
    return figure


@cache
def _library() -> Any:
    """Import corner without ArviZ, which takes seconds to load and is not needed for an array.

    The user's own ``import corner`` then gets a fresh and whole copy.
    """
    is_new = "corner" not in sys.modules
    if is_new:
        sys.modules["corner.arviz_corner"] = None  # type: ignore[assignment]
    try:
        import corner
    finally:
        for name in [
            name for name in list(sys.modules) if is_new and name.split(".")[0] == "corner"
        ]:
            del sys.modules[name]
    return corner


def _range(values: Floats, truth: float) -> tuple[float, float]:
    """Return a panel's range: nearly all the samples, and the truth if there is one."""
    low, high = np.quantile(values, [0.002, 0.998])
    margin = 0.08 * (high - low) or 0.1 * abs(low) or 1.0
    low, high = max(low - margin, values.min()), min(high + margin, values.max())
    if low == high:
        low, high = low - margin, high + margin
    return float(np.fmin(low, truth - margin)), float(np.fmax(high, truth + margin))
