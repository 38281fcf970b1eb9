"""A report as one HTML page that needs no other file and no network."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from grbstat import __version__
from grbstat.storage import StrPath, write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """Collects headings, text, tables and figures in order. All text is escaped."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._blocks: list[tuple[str, Any]] = []

    def heading(self, text: str) -> None:
        """Start a section."""
        self._blocks.append(("heading", text))

    def text(self, text: str) -> None:
        """Add a paragraph."""
        self._blocks.append(("text", text))

    def bullets(self, texts: Iterable[str]) -> None:
        """Add a list."""
        self._blocks.append(("bullets", list(texts)))

    def warning(self, text: str) -> None:
        """Add a paragraph that the reader must not miss."""
        self._blocks.append(("warning", text))

    def verdict(self, headline: str, findings: Iterable[str], *, is_good: bool) -> None:
        """Add a box that says whether to believe the result, and why."""
        self._blocks.append(("verdict", (headline, list(findings), is_good)))

    def rows(self, head: Sequence[Any], rows: Iterable[Sequence[Any]]) -> None:
        """Add a table of ready-made text. Only `markupsafe.Markup` is not escaped."""
        self._blocks.append(("rows", (head, list(rows))))

    def table(self, table: pd.DataFrame, *, index: bool = True) -> None:
        """Add a table, with numbers to four significant figures."""
        self._blocks.append(("table", html_table(table, index=index)))

    def figure(self, figure: Figure | bytes, caption: str) -> None:
        """Add a figure, or the PNG that `save_figure` returned."""
        from grbstat.figures import png_bytes

        png = figure if isinstance(figure, bytes) else png_bytes(figure)
        self._blocks.append(("figure", (base64.b64encode(png).decode(), caption)))

    def html(self) -> str:
        """Return the page."""
        source = resources.files("grbstat").joinpath("report.html.jinja").read_text("utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True)
        return template.render(title=self.title, blocks=self._blocks, version=__version__)

    def write(self, path: StrPath) -> None:
        """Write the page."""
        write_text(path, self.html())


def html_table(table: pd.DataFrame, *, index: bool = True) -> str:
    """Return a table as escaped HTML, for a report or a notebook."""
    return table.to_html(index=index, border=0, na_rep="", float_format="{:.4g}".format)
