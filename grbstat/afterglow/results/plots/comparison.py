"""Figures of several fits: Figs. 4-6 of Aksulu et al. (2020)."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.ndimage import gaussian_filter1d

from grbstat.afterglow.models.parameter import Parameter
from grbstat.afterglow.results.typesetting import axis_label, scaled
from grbstat.errors import InputError
from grbstat.figures import COLORS, TWO_COLUMNS, new_figure, plain

_MARKERS = "osD^vP*X<>"
_FLAGGED = "#BBBBBB"


class Entry(NamedTuple):
    """One fit: its burst's name, its series, its samples, and whether the verdict is against it."""

    name: str
    series: str
    samples: pd.DataFrame
    is_flagged: bool


def plot_violins(
    entries: Sequence[Entry], parameters: Sequence[Parameter], truths: Mapping[str, float]
) -> Figure:
    """Return a panel for each parameter, with `truths` (in linear units) as dashed lines."""
    names = [parameter.name for parameter in parameters]
    columns = 2 if len(names) > 3 and len(entries) <= 16 else 1
    rows = math.ceil(len(names) / columns)
    figure, axes = new_figure(rows, columns, size=(TWO_COLUMNS, 1.0 + 1.55 * rows), squeeze=False)
    for unused in axes.ravel()[len(names) :]:
        unused.remove()
    width = 0.4 / len(_series(entries))
    for i, (name, panel) in enumerate(zip(names, axes.ravel(), strict=False)):
        logarithmic = parameters[i].is_log
        for fit, x, color in _placed(entries, name):
            draw_violin(panel, scaled(fit.samples[name], logarithmic), x, width, _color(fit, color))
        if name in truths:
            panel.axhline(scaled(truths[name], logarithmic), color="0.2", ls="--", lw=0.8)
        panel.set_ylabel(axis_label(parameters[i], logarithmic, unit=True), fontsize=9)
        _name_bursts(panel, entries)
        panel.tick_params(labelbottom=i >= len(names) - columns)
    figure.align_ylabels()
    _legend(figure, _series_keys(entries))
    return figure


def plot_energy_angle(entries: Sequence[Entry]) -> Figure:
    """Return E_iso against θ0, with the line of constant beaming-corrected energy."""
    energy = _mean_energy(entries)
    figure, axes = new_figure(size=(5.6, 3.8))
    bursts = _bursts(entries)
    for fit, _, color in _placed(entries, "E_K"):
        (x, x_error), (y, y_error) = _interval(fit, "theta_0"), _interval(fit, "E_iso")
        marker = _MARKERS[bursts.index(fit.name) % len(_MARKERS)]
        axes.errorbar(x, y, y_error, x_error, marker=marker, color=_color(fit, color), ms=5, lw=0.9)
    axes.set(xscale="log", yscale="log")
    left, right = axes.get_xlim()
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom / 1.5, top * 1.5)
    angles = np.geomspace(left / 1.2, right * 1.2, 100)
    axes.plot(angles, energy / (1 - np.cos(np.minimum(angles, math.pi / 2))), "--", c="0.3", lw=0.8)
    axes.set(xlim=angles[[0, -1]], xlabel=r"$\theta_0$ [rad]", ylabel=r"$E_\mathrm{iso}$ [erg]")
    keys = _series_keys(entries) + [
        Line2D([], [], ls="", marker=_MARKERS[i % len(_MARKERS)], c="0.4", ms=5, label=plain(name))
        for i, name in enumerate(bursts[: len(_MARKERS)])
    ]
    _legend(figure, [*keys, _energy_key(energy)], loc="outside right upper", ncols=1)
    return figure


def plot_energies(entries: Sequence[Entry]) -> Figure:
    """Return each burst's beaming-corrected kinetic energy."""
    energy = _mean_energy(entries)
    figure, axes = new_figure(size=(max(4.5, 0.35 * len(_bursts(entries))), 3.4))
    for fit, x, color in _placed(entries, "E_K"):
        axes.errorbar(x, *_interval(fit, "E_K"), marker="o", color=_color(fit, color), ms=4, lw=0.9)
    axes.axhline(energy, ls="--", c="0.3", lw=0.8)
    axes.set(yscale="log", ylabel="$E_K$ [erg]")
    _name_bursts(axes, entries)
    _legend(figure, [*_series_keys(entries), _energy_key(energy)])
    return figure


def _bursts(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(fit.name for fit in entries))


def _series(entries: Sequence[Entry]) -> list[str]:
    """Return the distinct labels, the GP's first so that it keeps its colour."""
    return sorted(
        dict.fromkeys(fit.series for fit in entries), key=lambda label: not label.startswith("GP")
    )


def _placed(entries: Sequence[Entry], name: str) -> Iterator[tuple[Entry, float, str]]:
    """Yield each fit that has this parameter, with its place along the x axis and its colour."""
    bursts, series = _bursts(entries), _series(entries)
    for fit in entries:
        if name in fit.samples:
            i = series.index(fit.series)
            x = bursts.index(fit.name) + 0.84 * ((i + 0.5) / len(series) - 0.5)
            yield fit, x, COLORS[i % len(COLORS)]


def _color(fit: Entry, color: str) -> str:
    return _FLAGGED if fit.is_flagged else color


def draw_violin(axes: Any, values: np.ndarray, x: float, width: float, color: str) -> None:
    """Draw the density of `values` around `x`, with their quartiles and median."""
    low, first, median, third, high = np.quantile(values, [0.005, 0.25, 0.5, 0.75, 0.995])
    if low < high:
        counts, _ = np.histogram(values, bins=80, range=(low, high))
        half = gaussian_filter1d(counts.astype(float), 2.0)
        half *= width / half.max()
        style = {"facecolor": (color, 0.45), "edgecolor": color, "lw": 0.6}
        axes.fill_betweenx(np.linspace(low, high, 80), x - half, x + half, **style)
    axes.plot([x, x], [first, third], color="0.15", lw=2, solid_capstyle="butt")
    axes.plot(x, median, "o", mfc="white", mec="0.15", ms=2.8, mew=0.6)


def _interval(fit: Entry, name: str) -> tuple[float, list[list[float]]]:
    lower, median, upper = np.quantile(fit.samples[name], [0.025, 0.5, 0.975])
    return median, [[median - lower], [upper - median]]


def _mean_energy(entries: Sequence[Entry]) -> float:
    """Return the geometric mean of the median E_K over the first series' adequate fits."""
    placed = list(_placed(entries, "E_K"))
    if not placed:
        raise InputError("None of these fits is of a Jet, so they have no energies to draw.")
    placed = [each for each in placed if not each[0].is_flagged] or placed
    first = min((color for *_, color in placed), key=COLORS.index)
    medians = [fit.samples["E_K"].median() for fit, _, color in placed if color == first]
    return float(np.exp(np.log(medians).mean()))


def _name_bursts(axes: Any, entries: Sequence[Entry]) -> None:
    names = [plain(name) for name in _bursts(entries)]
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if len(names) > 2 else {}
    axes.set_xticks(range(len(names)), names, **slant)
    axes.set_xlim(-0.6, len(names) - 0.4)


def _series_keys(entries: Sequence[Entry]) -> list[Line2D]:
    keys = [
        Line2D([], [], lw=4, color=COLORS[i % len(COLORS)], label=plain(label))
        for i, label in enumerate(_series(entries))
    ]
    if any(fit.is_flagged for fit in entries):
        keys.append(Line2D([], [], lw=4, color=_FLAGGED, label="inadequate model"))
    shares = {value for fit in entries for value in fit.samples.get("xi_N", [])}
    if len(shares) == 1:
        keys.append(Line2D([], [], ls="", label=rf"$\xi_N = {shares.pop():g}$"))
    return keys


def _energy_key(energy: float) -> Line2D:
    digits, power = f"{energy:.1e}".split("e")
    label = rf"$E_K = {digits} \times 10^{{{int(power)}}}$ erg"
    return Line2D([], [], ls="--", c="0.3", lw=0.8, label=label)


def _legend(figure: Figure, keys: list[Line2D], **options: Any) -> None:
    options = {"loc": "outside upper center", "ncols": min(len(keys), 4), **options}
    figure.legend(
        keys, [str(key.get_label()) for key in keys], frameon=False, fontsize=9, **options
    )
