"""Parameters and their values, as figures, pages and LaTeX tables write them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from html.entities import html5

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from grbstat.afterglow.models.parameter import Parameter
from grbstat.arrays import Floats

SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_TEX |= {"[": "{[}", "]": "{]}", "*": "{*}", "χ²": r"$\chi^2$", "\n": " "}
_TEX |= {mark: "\\" + mark for mark in "&%$#_{}"}


def of_interest(parameters: Iterable[Parameter]) -> list[str]:
    """Return the names of these parameters without the nuisances, unless that is all of them."""
    listed = list(parameters)
    return [each.name for each in listed if not each.is_nuisance] or [each.name for each in listed]


def scaled(values: ArrayLike, is_log: bool) -> Floats:
    """Return values as they are shown."""
    values = np.asarray(values, dtype=float)
    return np.log10(values) if is_log else values


def unit_text(unit: str) -> str:
    """Return a unit such as ``cm-3`` with its exponents raised."""
    return re.sub(r"(?<=[A-Za-z])-?\d+", lambda match: match[0].translate(SUPERSCRIPT), unit)


def axis_label(parameter: Parameter, is_log: bool, *, unit: bool = False) -> str:
    """Return a parameter's label for matplotlib."""
    label = f"${parameter.symbol}$" if parameter.symbol else parameter.name.replace("$", r"\$")
    if unit and parameter.unit:
        label += f" [{unit_text(parameter.unit)}]"
    return rf"$\log_{{10}}$ {label}" if is_log else label


def html_symbol(symbol: str) -> Markup:
    """Return simple TeX mathematics as HTML: letters, bars, subscripts and superscripts."""
    text = str(escape(symbol))
    text = re.sub(r"\\([A-Za-z]+)(?![A-Za-z{]) ?", lambda m: html5.get(f"{m[1]};", m[1]), text)
    text = re.sub(r"\\bar\{(.)\}", "\\1\u0304", text)
    text = re.sub(r"\\[a-z]+(?=\{)|\\[,;!]", "", text)
    for mark, tag in (("_", "sub"), (r"\^", "sup")):
        text = re.sub(mark + r"(\{(?:[^{}]|\{[^{}]*\})*\}|.)", rf"<{tag}>\1</{tag}>", text)
    return Markup(re.sub("[{}]", "", text))


def digits(*values: float, error: float = 0.0) -> list[str]:
    """Write numbers to two figures of their `error`, or to three of their own without one."""
    written = []
    for value in values:
        if value == 0 or not math.isfinite(value):
            written.append(f"{value:g}")
            continue
        known = math.floor(math.log10(abs(value))) - math.floor(math.log10(error or abs(value)))
        figures = min(max(known + 2, 2), 8) if error else 3
        factor, exponent = f"{value:.{figures - 1}e}".split("e")
        is_plain = -3 <= (power := int(exponent)) <= 3
        text = (
            f"{float(f'{factor}e{power}'):.{max(figures - 1 - power, 0)}f}" if is_plain else factor
        )
        text = text if error else f"{float(text):g}"
        tens = "10" + str(power).translate(SUPERSCRIPT)
        written.append(
            (text if is_plain else f"{text}×{tens}".removeprefix("1×")).replace("-", "−")
        )
    return written


def tex_text(text: str) -> str:
    """Return a user's text in the form that LaTeX sets as it is."""
    return re.sub("|".join(map(re.escape, _TEX)), lambda match: _TEX[match[0]], text)


def tex_label(parameter: Parameter, is_log: bool) -> str:
    """Return a parameter's heading in a LaTeX table."""
    label = f"${parameter.symbol}$" if parameter.symbol else tex_text(parameter.name)
    return r"$\log_{10}$ " * is_log + label


def tex_interval(values: Floats) -> str:
    """Return the median and the 95% errors, rounded to two figures of the smaller error."""
    lower, median, upper = np.quantile(values, [0.025, 0.5, 0.975])
    if lower == upper:
        return f"{median:.4g} (fixed)"
    largest = math.floor(math.log10(max(abs(lower), abs(upper))))
    power = 0 if -3 <= largest <= 3 else largest
    middle, below, above = np.array([median, median - lower, upper - median]) / 10.0**power
    places = max(0, 1 - math.floor(math.log10(min(below, above) or max(below, above))))
    cell = f"{middle:.{places}f}^{{+{above:.{places}f}}}_{{-{below:.{places}f}}}"
    return rf"${cell} \times 10^{{{power}}}$" if power else f"${cell}$"
