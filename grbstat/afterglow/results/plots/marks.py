"""Measurements and a model's components, on logarithmic axes."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from grbstat.afterglow.inference.gp.points import DETECTION_SIGMA, is_faint
from grbstat.afterglow.results.curves import PART
from grbstat.arrays import Floats
from grbstat.figures import plain

_DASHES = ((4, 2), (1, 1.5), (5, 1.5, 1, 1.5), (9, 2), (4, 1.5, 1, 1.5, 1, 1.5))


def shown_flux(rows: pd.DataFrame) -> Floats:
    """Return where each row is drawn. A flux too faint to plot stands 3σ higher."""
    flux, error = rows["flux"].to_numpy(), rows["flux_err"].to_numpy()
    is_forced = is_faint(rows) & ~rows["is_limit"].to_numpy()
    return np.where(is_forced, flux.clip(0) + DETECTION_SIGMA * error, flux)


def draw_points(axes: Any, x: Floats, rows: pd.DataFrame, factor: float, **style: Any) -> Line2D:
    """Draw detections with their errors and the rest as triangles, and return the detections."""
    y, error = factor * shown_flux(rows), factor * rows["flux_err"].to_numpy()
    faint, is_limit, color = is_faint(rows), rows["is_limit"].to_numpy(), style["color"]
    # One broken line draws far faster than a collection of bars.
    bars = np.column_stack([y - error, y + error, np.full(len(y), np.nan)])[~faint]
    axes.plot(np.repeat(x[~faint], 3), bars.ravel(), color=color, lw=0.6, zorder=3)
    for chosen, face in ((is_limit, color), (faint & ~is_limit, "white")):
        if chosen.any():
            axes.plot(x[chosen], y[chosen], "v", mfc=face, mec=color, ms=3.5, mew=0.6, zorder=3)
    size = 3.4 if len(rows) < 100 else 1.8
    return axes.plot(x[~faint], y[~faint], ls="", ms=size, mew=0, zorder=4, **style)[0]


def draw_parts(
    axes: Any, x: Floats, table: pd.DataFrame, total: Floats, factor: float, color: str
) -> dict[str, Line2D]:
    """Draw each component where it gives over 3% of the `total`, and return a key for each."""
    keys = {}
    for i, column in enumerate(name for name in table if str(name).startswith(PART)):
        own = table[column].to_numpy()
        if (matters := own > total - 1.5).any():
            style: Any = {"dashes": _DASHES[i % len(_DASHES)], "lw": 0.7}
            axes.plot(x, factor * 10 ** np.where(matters, own, np.nan), color=color, **style)
            label = plain(str(column).removeprefix(PART))
            keys[label] = Line2D([], [], color="0.3", label=label, **style)
    return keys


def add_legend(axes: Any, keys: list[Line2D], **options: Any) -> None:
    """Add a legend. Given by name, a label shows even if it starts with an underscore."""
    labels = [str(key.get_label()) for key in keys]
    axes.legend(keys, labels, frameon=False, fontsize=8, handletextpad=0.4, **options)
