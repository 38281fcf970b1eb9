"""Figures of catalogues and validations, among them Figs. 1-3 and 6-9 of Dainotti et al. (2024)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from grbstat.errors import InputError
from grbstat.figures import COLORS, TWO_COLUMNS, new_figure, plain
from grbstat.redshift.bridge import call
from grbstat.redshift.catalog import Source, as_table
from grbstat.redshift.paper import Search
from grbstat.redshift.scores import Scores

BLUE, RED, GREEN = COLORS[:3]
_SIDE_BY_SIDE = (TWO_COLUMNS, 3.7)


def scatter_matrix(catalog: Source, *, features: Sequence[str] | None = None) -> Figure:
    """Draw each feature against the others (Fig. 1 of Dainotti et al. 2024).

    Parameters
    ----------
    catalog
        Anything that `grbstat.redshift.read` takes.
    features
        The columns to draw; by default, every known feature.

    Returns
    -------
    matplotlib.figure.Figure
        Pearson's r is starred at 10%, 5% and 1%.

    Examples
    --------
    >>> from grbstat import redshift
    >>> figure = redshift.plots.scatter_matrix(redshift.simulate(40), features=["log10_Fa", "beta"])
    """
    result = call("feature_correlations", catalog=as_table(catalog), features=features)
    values, pairs = result["values"], result["pairs"].set_index(["x", "y"])
    n = values.shape[1]
    figure, axes = new_figure(n, n, size=(n + 0.9, n + 0.9), squeeze=False, sharex="col")
    # A layout engine takes seconds over a hundred panels.
    figure.set_layout_engine(None)
    edge, far = 0.7 / (n + 0.9), 1 - 0.1 / (n + 0.9)
    figure.subplots_adjust(edge, edge, far, far, 0.06, 0.06)
    for (row, column), panel in np.ndenumerate(axes):
        x, y = values.columns[column], values.columns[row]
        if row < column:
            panel.set_axis_off()
            label = pairs.loc[(y, x), "label"]
            panel.text(0.5, 0.5, label, ha="center", va="center", transform=panel.transAxes)
            continue
        if row == column:
            panel.hist(values[x].dropna(), bins=12, histtype="stepfilled", color="0.7")
        else:
            panel.plot(values[x], values[y], ".", markersize=2, color=BLUE)
        panel.tick_params(labelsize=7, top=False, right=False)
        panel.locator_params(nbins=3, integer=True)
        panel.xaxis.set_visible(row == n - 1)
        panel.yaxis.set_visible(column == 0 < row)
        panel.set_xlabel(plain(x), fontsize=7.5)
        panel.set_ylabel(plain(y), fontsize=7.5)
    return figure


def missing(pattern: pd.DataFrame) -> Figure:
    """Draw which features are missing together (Fig. 2 of Dainotti et al. 2024).

    Parameters
    ----------
    pattern
        The result of `grbstat.redshift.paper.missing_pattern`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import redshift
    >>> figure = redshift.plots.missing(redshift.paper.missing_pattern(redshift.simulate(40)))
    """
    pattern = pattern.head(40)
    gaps, counts = pattern.iloc[:, :-1], pattern.iloc[:, -1]
    figure, axes = new_figure(size=(5.0, 1.8 + 0.25 * len(gaps)))
    colors = ListedColormap([COLORS[5], RED])
    axes.pcolormesh(gaps.to_numpy(float), cmap=colors, vmin=0, vmax=1, edgecolors="white")
    labels = [f"{plain(name)} ({counts[gaps[name]].sum()})" for name in gaps]
    axes.set_xticks(np.arange(gaps.shape[1]) + 0.5, labels, rotation=45, ha="right")
    axes.set_yticks(np.arange(len(gaps)) + 0.5, counts)
    axes.set(ylabel="Bursts", ylim=(len(gaps), 0))
    axes.set_title("Missing (orange) and measured (blue)", fontsize=10)
    axes.tick_params(length=0)
    return figure


def predictions(validation: Scores) -> Figure:
    """Draw predicted against measured redshift (Fig. 3 of Dainotti et al. 2024).

    Parameters
    ----------
    validation
        The result of `grbstat.redshift.validate`.

    Returns
    -------
    matplotlib.figure.Figure
        Its second panel has the features' relative importance.

    Examples
    --------
    >>> from grbstat import redshift
    >>> options = {"features": ["log10_Fa"], "imputations": 1, "folds": 2, "progress": False}
    >>> figure = redshift.plots.predictions(redshift.validate(redshift.simulate(40), **options))
    """
    figure, (left, right) = new_figure(1, 2, size=_SIDE_BY_SIDE, width_ratios=(3, 1.6))
    table = validation.predictions
    if validation.stages is None:
        bars = table["z_lower68"], table["z_upper68"]
        _against_truth(left, table["z"], table["z_pred"], bars, "Out of fold, with 68% intervals")
    else:
        _paper_panel(
            left, table.dropna(subset="z_corrected"), "z_corrected", "Corrected with the true z"
        )
    _bars(right, validation.importance["importance"], "Relative importance")
    return figure


def lasso(coefficients: pd.DataFrame) -> Figure:
    """Draw LASSO's coefficients (Fig. 6 of Dainotti et al. 2024).

    Parameters
    ----------
    coefficients
        The result of `grbstat.redshift.paper.select_features`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import redshift
    >>> bursts, features = redshift.simulate(60), ["log10_Fa", "log10_Ta"]
    >>> figure = redshift.plots.lasso(redshift.paper.select_features(bursts, features=features))
    """
    figure, axes = new_figure(size=(4.5, 3.2))
    _bars(axes, coefficients["coefficient"], "LASSO coefficient per standard deviation")
    return figure


def search(result: Search) -> Figure:
    """Draw every formula's scores (Fig. 7 of Dainotti et al. 2024).

    Parameters
    ----------
    result
        That of `grbstat.redshift.paper.search_formulas`.

    Returns
    -------
    matplotlib.figure.Figure
        All of them in cross-validation, and those that pass on the test set.

    Examples
    --------
    >>> from grbstat import redshift
    >>> features = ["log10_Fa", "log10_Ta"]
    >>> found = redshift.paper.search_formulas(redshift.simulate(100), features=features, min_r=0)
    >>> figure = redshift.plots.search(found)
    """
    figure, (left, right) = new_figure(1, 2, size=_SIDE_BY_SIDE)
    scores = result.scores
    passed, best = scores[scores["passed"]], scores[scores["best"]]
    dots: dict[str, Any] = {"markersize": 2, "rasterized": True}
    left.plot(scores["r"], scores["rmse"], ".", color="0.6", **dots)
    left.plot(passed["r"], passed["rmse"], ".", color=RED, **dots)
    left.axvline(result.min_r, color="black", linewidth=0.8)
    left.axhline(result.max_rmse, color="black", linewidth=0.8)
    left.set(title=f"Cross-validated: {len(scores):,} formulas")
    right.plot(passed["test_r"], passed["test_rmse"], ".", color=RED, **dots)
    right.plot(best["test_r"], best["test_rmse"], "*", color="black", label="chosen")
    right.set(title=f"Test set: the {len(passed):,} that pass")
    right.legend(frameon=False)
    for panel in (left, right):
        panel.set(xlabel="r in log10(1+z)", ylabel="RMSE in log10(1+z)")
        panel.title.set_fontsize(10)
    return figure


def training_and_test(validation: Scores) -> Figure:
    """Draw the ensemble on its training set and its test set (Fig. 8 of Dainotti et al. 2024).

    Parameters
    ----------
    validation
        The result of ``validate(protocol="paper")``.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import redshift
    >>> quick = {"formulas": {"A": [["log10_Fa"]]}, "imputations": 1, "folds": 2, "repeats": 1}
    >>> result = redshift.validate(redshift.simulate(80), protocol="paper", progress=False, **quick)
    >>> figure = redshift.plots.training_and_test(result)
    """
    figure, axes = new_figure(1, 2, size=_SIDE_BY_SIDE)
    table = _paper_predictions(validation)
    for panel, subset in zip(axes, ("training", "test"), strict=True):
        _paper_panel(panel, table[table["subset"] == subset], "z_fitted", f"The {subset} set")
    return figure


def corrections(validation: Scores) -> Figure:
    """Draw predictions before and after the steps that use the true redshift.

    This is Fig. 9 of Dainotti et al. (2024).

    Parameters
    ----------
    validation
        The result of ``validate(protocol="paper")``.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from grbstat import redshift
    >>> quick = {"formulas": {"A": [["log10_Fa"]]}, "imputations": 1, "folds": 2, "repeats": 1}
    >>> result = redshift.validate(redshift.simulate(80), protocol="paper", progress=False, **quick)
    >>> figure = redshift.plots.corrections(result)
    """
    figure, (left, right) = new_figure(1, 2, size=_SIDE_BY_SIDE)
    table = _paper_predictions(validation)
    _paper_panel(left, table[table["subset"] == "training"], "z_pred", "Cross-validated")
    _paper_panel(right, table.dropna(subset="z_corrected"), "z_corrected", "Cut and corrected")
    return figure


def _paper_predictions(validation: Scores) -> pd.DataFrame:
    if validation.stages is None:
        raise InputError('This figure needs the result of validate(protocol="paper").')
    return validation.predictions


def _paper_panel(axes: Any, table: pd.DataFrame, column: str, title: str) -> None:
    z, z_pred, large = table["z"], table[column], table["large_error"]
    shift = z_pred - table["z_pred"]
    bars = [(table[end] + shift).where(~large, z_pred) for end in ("z_min", "z_max")]
    end = _against_truth(axes, z, z_pred, bars, title)
    axes.plot(z[large], z_pred[large], "^", color=RED, markersize=5, label="δz/z ≥ 1")
    sigma = call("redshift_cones", z=z, z_pred=z_pred)["sigma"]
    line = np.array([0, end])
    for k, color, style in ((1, GREEN, "--"), (2, COLORS[3], ":")):
        for sign in (1, -1):
            cone = (1 + line) * 10 ** (sign * k * sigma) - 1
            axes.plot(line, cone, style, color=color, label=f"{k}σ" if sign > 0 else None)
    axes.legend(frameon=False, fontsize=8, loc="lower right")


def _against_truth(
    axes: Any, z: pd.Series, z_pred: pd.Series, bars: Sequence[pd.Series], title: str
) -> float:
    end = 1.08 * max(z.max(), z_pred.max())
    axes.vlines(z, *bars, color="0.78", linewidth=0.6)
    axes.plot(z, z_pred, "o", markersize=2.5, color=BLUE)
    axes.plot([0, end], [0, end], color="black", linewidth=0.8)
    axes.set(xlim=(0, end), ylim=(0, end), xlabel="Measured z", ylabel="Predicted z")
    score = call("redshift_metrics", z=z, z_pred=z_pred)
    axes.set_title(f"{title}\n{len(z)} bursts, r = {score['r']:.2f}", fontsize=10)
    return end


def _bars(axes: Any, values: pd.Series, label: str) -> None:
    values = values.sort_values()
    axes.barh([plain(name) for name in values.index], values, color=BLUE)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_xlabel(label)
    axes.tick_params(axis="y", length=0)
