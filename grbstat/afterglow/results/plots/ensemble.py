"""A parameter's distribution over bursts, beside the bursts' own intervals."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from grbstat.afterglow.results.ensemble import Ensemble
from grbstat.afterglow.results.typesetting import axis_label
from grbstat.figures import COLORS, new_figure


def plot_ensembles(ensembles: Sequence[Ensemble]) -> Figure:
    """Return a column for each: the inferred distribution, over each burst's 95% interval."""
    size = 0.4 + 3.3 * len(ensembles), 4.6
    figure, axes = new_figure(
        2, len(ensembles), size=size, squeeze=False, sharex="col", height_ratios=[2, 3]
    )
    for each, (top, bottom) in zip(ensembles, axes.T, strict=True):
        median, lower, upper = each.bursts.sort_values("median").to_numpy().T
        x = np.linspace(lower.min(), upper.max(), 200)
        curves = each.density(x)
        top.fill_between(
            x, *np.quantile(curves, [0.16, 0.84], axis=0), color=(COLORS[0], 0.3), lw=0
        )
        top.plot(x, curves.mean(axis=0), color=COLORS[0])
        top.set(ylim=(0, None), yticks=[])
        errors = median - lower, upper - median
        bottom.errorbar(median, range(len(median)), xerr=errors, fmt="o", ms=2.5, lw=0.7, c="0.25")
        bottom.set(xlabel=axis_label(each.parameter, each.parameter.is_log, unit=True), yticks=[])
    axes[0, 0].set_ylabel("Intrinsic density")
    axes[1, 0].set_ylabel("Bursts")
    return figure
