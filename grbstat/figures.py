"""One look for every figure: journal sizes, colour-blind-safe colours, PNG and PDF."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from grbstat.storage import StrPath, atomic

#: The palette of Okabe & Ito (2008), without its yellow, which is faint on white.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

#: Widths of one and two journal columns, in inches.
ONE_COLUMN, TWO_COLUMNS = 3.5, 7.2


def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[float, float] = (5.0, 3.6),
    **options: Any,
) -> tuple[Figure, Any]:
    """Return a figure and its axes, as `Figure.subplots` gives them.

    pyplot and rcParams are left alone, so this is safe in threads and needs no display.
    """
    figure = _NotebookFigure(figsize=size, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for panel in np.ravel(axes):
        panel.set_prop_cycle(color=COLORS)
        panel.tick_params(which="both", direction="in", top=True, right=True, labelsize=9)
    return figure, axes


def blank_figure(size: tuple[float, float]) -> Figure:
    """Return a figure without axes, for a library that lays out its own."""
    return _NotebookFigure(figsize=size)


class _NotebookFigure(Figure):
    """A figure that a notebook shows even though pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return png_bytes(self, dpi=110)


def png_bytes(figure: Figure, *, dpi: int = 150) -> bytes:
    """Render a figure as PNG."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def save_figure(figure: Figure, stem: StrPath) -> bytes:
    """Write ``<stem>.png`` and ``<stem>.pdf``, and return the PNG for a report to reuse."""
    png = png_bytes(figure)
    with atomic(Path(f"{stem}.png")) as scratch:
        scratch.write_bytes(png)
    figure.set_layout_engine("none")  # the layout is solved; solving it again doubles the time
    with atomic(Path(f"{stem}.pdf")) as scratch:
        figure.savefig(scratch, metadata={"CreationDate": None})
    return png


def plain(text: object) -> str:
    """Return a user's text in the form that matplotlib draws as it is, never as mathematics."""
    return str(text).replace("$", r"\$")
