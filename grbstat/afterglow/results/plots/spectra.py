"""Spectra at chosen times, with the data moved to those times."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from grbstat.afterglow.results.curves import Spectrum
from grbstat.afterglow.results.plots.marks import add_legend, draw_parts, draw_points
from grbstat.figures import COLORS, new_figure


def plot_spectra(spectra: Sequence[Spectrum], axes: Any) -> Figure:
    """Draw each spectrum's median, 95% band, components and points."""
    if axes is None:
        _, axes = new_figure(size=(5.6, 4.0))
    keys, parts = [], dict[str, Any]()
    for i, (t, model, points) in enumerate(spectra):
        color, nu, median = COLORS[i % len(COLORS)], model["nu"].to_numpy(), model["median"]
        # Absorption can take the flux to nothing, which would leave no room for the rest.
        model = model.where(median > median.max() - 16)
        axes.fill_between(nu, 10 ** model["lower"], 10 ** model["upper"], fc=color, alpha=0.2)
        keys += axes.plot(nu, 10 ** model["median"], color=color, lw=1, label=f"{t / 86400:.3g} d")
        parts |= draw_parts(axes, nu, model, median.to_numpy(), 1.0, color)
        draw_points(axes, points["nu"].to_numpy(), points, 1.0, color=color, marker="o")
    axes.set(xscale="log", yscale="log", xlabel="Frequency [Hz]", ylabel="Flux density [mJy]")
    add_legend(axes, [*keys, *parts.values()])
    return axes.figure
