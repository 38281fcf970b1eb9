"""The figure of a photometric redshift."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from grbstat.afterglow.photoz.colours import DETECTION, LIMIT
from grbstat.figures import COLORS, ONE_COLUMN, TWO_COLUMNS, new_figure, plain

_AB_OF_A_MILLIJANSKY = 16.4


def plot_redshift(
    density: pd.DataFrame, spectrum: tuple[str, pd.DataFrame, pd.DataFrame] | None = None
) -> Figure:
    """Draw the density, beside a spectrum's title, points and model if there is one."""
    if spectrum is None:
        figure, right = new_figure(size=(ONE_COLUMN, 3.0))
    else:
        figure, (left, right) = new_figure(1, 2, size=(TWO_COLUMNS, 3.0))
        _draw_spectrum(left, *spectrum)
    z, posterior = density["z"], density["posterior"]
    right.fill_between(z, posterior, color=COLORS[0], alpha=0.25, lw=0)
    right.plot(z, posterior, color=COLORS[0], lw=1.2, label="With the colours")
    right.plot(z, density["prior"], color="0.4", lw=0.9, ls="--", label="Prior")
    right.set(xlabel="Redshift", ylabel="Probability density", xlim=(0, 12), ylim=(0, None))
    right.legend(frameon=False, fontsize=8)
    return figure


def _draw_spectrum(axes: Any, title: str, points: pd.DataFrame, model: pd.DataFrame) -> None:
    points = points[points["kind"].isin([DETECTION, LIMIT])]
    x, y = points["wavelength"] / 1e4, _magnitude(points["flux"])
    is_seen, error = points["kind"] == DETECTION, 2.5 / np.log(10) * points["ln_error"]
    axes.plot(model["wavelength"] / 1e4, _magnitude(model["flux"]), color=COLORS[0], lw=0.9)
    axes.errorbar(x[is_seen], y[is_seen], error[is_seen], fmt="o", color=COLORS[1], ms=4, lw=0.8)
    axes.plot(x[~is_seen], y[~is_seen], "v", color=COLORS[1], mfc="white", ms=5)
    for i, (name, *place) in enumerate(zip(points["name"], x, y, strict=True)):
        shift = 0, 7 if i % 2 or len(points) < 9 else -13  # crowded labels take turns
        axes.annotate(plain(name), place, shift, textcoords="offset points", ha="center", size=7)
    ticks = [0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5]
    axes.set(xscale="log", xlabel="Observed wavelength [µm]", ylabel="AB magnitude")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set(xlim=(x.min() / 1.25, x.max() * 1.25), ylim=(y.max() + 1.2, y[is_seen].min() - 1.5))
    axes.set_title(title, size=9)


def _magnitude(flux: pd.Series) -> pd.Series:
    return _AB_OF_A_MILLIJANSKY - 2.5 * flux.clip(lower=1e-30).map(np.log10)
