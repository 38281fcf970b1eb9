"""The corner plot.

All panels are drawn on one pair of axes, each in its own unit square. matplotlib's time goes on
axes and their ticks, and a dozen parameters would need 78 of them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from contourpy import contour_generator
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import gaussian_filter

from grbstat.afterglow.results.plots.labels import axis_label, is_logarithmic, of_interest, scaled
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.figures import COLORS, new_figure

if TYPE_CHECKING:
    from grbstat.afterglow.results.fit import Fit


_BINS = 36
_PITCH = 1.07  # a panel and the gap to the next
_MARGIN = 0.85  # inches for the labels
_FILLS = {0.95: "#B3D5E8", 0.68: "#4D9CC9"}


def plot_corner(fit: Fit, names: Sequence[str] | None, truths: Mapping[str, float]) -> Figure:
    """Return the 1-D and 2-D marginal posteriors, with `truths` (in linear units) marked."""
    names = of_interest(fit.names) if names is None else list(names)
    if not names or not set(names) <= set(fit.samples):
        raise InputError(f"Choose parameters among {', '.join(fit.samples)}; got {names}.")
    n = len(names)
    side = max(0.8, 4.5 / (n + 1)) * n + _MARGIN + 0.1
    figure, axes = new_figure(size=(side, side))
    figure.set_layout_engine("none")
    axes.set_position([_MARGIN / side] * 2 + [1 - (_MARGIN + 0.1) / side] * 2)
    axes.set(xlim=(-0.01, n * _PITCH - 0.06), ylim=(-0.01, n * _PITCH - 0.06))
    axes.set_axis_off()

    columns, marks, ticks = [], [], []
    for i, name in enumerate(names):
        logarithmic = is_logarithmic(fit, name)
        values = scaled(fit.samples[name], logarithmic)
        truth = float(scaled(truths.get(name, np.nan), logarithmic))
        low, high = _range(values, truth)
        columns.append((values - low) / (high - low))
        marks.append((truth - low) / (high - low))
        ticks.append(_label(axes, i, n, low, high, axis_label(name, logarithmic)))

    lines: dict[str, list[Any]] = {"frame": [], "interval": [], "truth": []}
    histograms: list[Floats] = []
    regions: dict[float, list[Path]] = {level: [] for level in _FILLS}
    for row in range(n):
        for column in range(row + 1):
            origin = np.array([column, n - 1 - row]) * _PITCH
            x, y = columns[column], columns[row]
            segments: dict[str, list[Any]] = {
                "frame": [[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]]
                + [[(at, 0), (at, 0.04)] for at in ticks[column]],
                "truth": [[(marks[column], 0), (marks[column], 1)]],
            }
            if row == column:
                histograms.append(origin + _histogram(x))
                quantiles = np.quantile(x, [0.025, 0.5, 0.975])
                segments["interval"] = [[(at, 0), (at, 1)] for at in quantiles]
            else:
                segments["frame"] += [[(0, at), (0.04, at)] for at in ticks[row]]
                segments["truth"] += [[(0, marks[row]), (1, marks[row])]]
                for level, path in _regions(x, y, origin):
                    regions[level].append(path)
            for kind, some in segments.items():
                lines[kind] += [origin + np.array(segment) for segment in some]

    outline: dict[str, Any] = {"edgecolors": COLORS[0], "linewidths": 0.6}
    collections = [
        *(PathCollection(regions[level], facecolors=_FILLS[level], **outline) for level in _FILLS),
        PolyCollection(histograms, facecolors=_FILLS[0.95], **outline),
        LineCollection(lines["interval"], colors="0.25", linewidths=0.5, linestyles="--"),
        LineCollection(lines["truth"], colors=COLORS[1], linewidths=0.9),
        LineCollection(lines["frame"], colors="black", linewidths=0.6),
    ]
    for collection in collections:
        axes.add_collection(collection, autolim=False)
    return figure


def _range(values: Floats, truth: float) -> tuple[float, float]:
    """Return a panel's range: nearly all the samples, and the truth if there is one."""
    low, high = np.quantile(values, [0.002, 0.998])
    margin = 0.08 * (high - low) or 0.1 * abs(low) or 1.0
    low, high = max(low - margin, values.min()), min(high + margin, values.max())
    if low == high:
        low, high = low - margin, high + margin
    return float(np.fmin(low, truth - margin)), float(np.fmax(high, truth + margin))


def _label(axes: Any, i: int, n: int, low: float, high: float, label: str) -> Floats:
    """Write a parameter's name and numbers on both edges, and return where its ticks go."""
    values = np.array(MaxNLocator(4, steps=[1, 2, 4, 5, 10]).tick_values(low, high))
    places = (values - low) / (high - low)
    inside = (places > 0.04) & (places < 0.96)

    def write(text: str, at: float, distance: float, size: float, turn: float) -> None:
        style = {"textcoords": "offset points", "fontsize": size, "annotation_clip": False}
        below = {"ha": "center", "va": "top", "rotation": turn}
        axes.annotate(text, (i * _PITCH + at, 0), (0, -distance), **below, **style)
        if i:
            beside = {"ha": "right", "va": "center", "rotation": 0 if turn else 90}
            axes.annotate(text, (0, (n - 1 - i) * _PITCH + at), (-distance, 0), **beside, **style)

    for value, place in zip(values[inside], places[inside], strict=True):
        tidy = 0.0 if abs(value) < 1e-9 * (high - low) else value
        write(f"{tidy:.6g}".replace("-", "−"), place, 3, 8, 60)
    write(label, 0.5, 40, 9, 0)
    return places[inside]


def _histogram(x: Floats) -> Floats:
    counts, edges = np.histogram(x, bins=24, range=(0, 1))
    heights = np.concatenate([[0], np.repeat(0.92 * counts / counts.max(), 2), [0]])
    return np.column_stack([np.repeat(edges, 2), heights])


def _regions(x: Floats, y: Floats, origin: Floats) -> list[tuple[float, Path]]:
    """Return the outlines of the smallest regions that hold each level of probability."""
    counts, edges, _ = np.histogram2d(y, x, bins=_BINS, range=[(0, 1), (0, 1)])
    density = gaussian_filter(counts, 1.0)
    # The levels count the samples themselves, so the smoothing does not widen the regions.
    order = np.argsort(density, axis=None)[::-1]
    enclosed = np.cumsum(counts.ravel()[order]) / len(x)
    grid = np.concatenate([[0], (edges[1:] + edges[:-1]) / 2, [1]])
    contours = contour_generator(
        origin[0] + grid, origin[1] + grid, np.pad(density, 1, "edge"), fill_type="OuterCode"
    )
    found = []
    for level in _FILLS:
        height = density.ravel()[order[min(int(np.searchsorted(enclosed, level)), len(order) - 1)]]
        outlines: Any = contours.filled(height, 2 * density.max())
        found += [(level, Path(*outline)) for outline in zip(*outlines, strict=True)]
    return found
