"""What a file may leave unsaid, as plain values that fit Python, TOML and the command line."""

from __future__ import annotations

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from grbstat.afterglow.data.flags import YES_NO
from grbstat.afterglow.data.units import is_real
from grbstat.errors import InputError

CUTS = ("t_min", "t_max", "bands", "exclude_bands", "limits")
_LISTS = ("columns", "bands", "exclude_bands")
_TABLES = ("units", "filters", "zero_points")
_SWITCHES = ("day_first", "dust_corrected", "unabsorbed", "keep_flagged", "keep_repeats", "limits")
_RANGES = {"limit_sigma": (0.1, 100), "galactic_av": (0, 100), "xrt_ratio": (1, 1000)}


@dataclass(frozen=True)
class ReadOptions:
    """How to read one file. docs/input.md has examples.

    Attributes
    ----------
    columns
        A list that stands in for a header, like ``["nu [Hz]", "t [d]", "flux [uJy]", "err"]``;
        or a dict from roles to column names or numbers (from 1), like ``{"t": "Epoch"}``.
    units
        Units that the file does not state, by role, like ``{"t": "d", "flux": "uJy"}``.
    trigger
        The burst's time, for a file of dates or MJDs: a date and time in UTC, or an MJD.
    day_first
        Whether 01/02/2021 is in February.
    nu
        The frequency or filter of a file that has no such column, like ``"8.5 GHz"`` or ``"R"``.
    filters
        What the file's labels mean, like ``{"X": "10 GHz", "CR": "R"}``.
    system
        ``"ab"``, ``"vega"`` or ``"native"`` (each filter's own), where the file does not say.
    zero_points
        The flux density of magnitude 0 by label, like ``{"Y": "2026 Jy"}``. It overrides systems.
    energy_band
        The range of a band flux, like ``"0.3-10 keV"``.
    flux_sentinel
        The flux that marks a non-detection whose error is the noise, like -99.
        ``"blank"`` means an empty cell, and ``"none"`` that -99 is a measured flux.
    error_sentinel
        The error that marks the flux as an upper limit, like -9, 0 or ``"blank"``.
    limit_sigma
        How many σ the limits are.
    missing_error
        For a detection without an error: ``"skip"``, or the error as a share of the flux.
    galactic_av
        Galactic extinction A_V in magnitudes. Optical rows not yet corrected are corrected for it.
    dust_corrected
        Whether the file is already corrected for Galactic dust. This overrides what it says.
    xrt_ratio
        Unabsorbed over observed flux. X-ray band fluxes are multiplied by it.
    unabsorbed
        True if the X-ray band fluxes are already corrected for absorption.
    keep_flagged, keep_repeats
        Keep rows that the file flags as outliers, and rows that repeat another.
    t_min, t_max, bands, exclude_bands, limits
        The cuts of `Photometry.select`.
    decimal, sheet
        The decimal mark, where ``1,234`` is ambiguous; and the worksheet or FITS extension.
    """

    columns: Any = None
    units: Mapping[str, Any] = field(default_factory=dict)
    trigger: Any = None
    day_first: bool | None = None
    nu: Any = None
    filters: Mapping[str, Any] = field(default_factory=dict)
    system: str | None = None
    zero_points: Mapping[str, Any] = field(default_factory=dict)
    energy_band: str | None = None
    flux_sentinel: float | str | None = None
    error_sentinel: float | str | None = None
    limit_sigma: float = 3.0
    missing_error: float | str | None = None
    galactic_av: float | None = None
    dust_corrected: bool | None = None
    xrt_ratio: float | None = None
    unabsorbed: bool = False
    keep_flagged: bool = False
    keep_repeats: bool = False
    t_min: Any = None
    t_max: Any = None
    bands: Any = None
    exclude_bands: Any = None
    limits: bool = True
    decimal: str | None = None
    sheet: str | int | None = None

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> ReadOptions:
        """Return the options in a dict, or raise `InputError` naming the one at fault."""
        names = [option.name for option in fields(cls)]
        for name in given:
            if name not in names:
                close = difflib.get_close_matches(str(name).lower(), names, 1)
                hint = f"Did you mean {close[0]}?" if close else f"They are {', '.join(names)}."
                raise InputError(f"{name!r} is not an option for reading photometry. {hint}")
        options = cls(**{k: _check(k, value) for k, value in given.items() if value is not None})
        if options.unabsorbed and options.xrt_ratio not in (None, 1):
            raise InputError("Give either xrt_ratio or unabsorbed=True for a file, not both.")
        return options


def _is_within(value: Any, low: float, high: float) -> bool:
    return is_real(value) and low <= value <= high


def _check(name: str, value: Any) -> Any:
    if name in _LISTS and isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    if name in ("system", "flux_sentinel", "error_sentinel", "missing_error"):
        value = value.lower() if isinstance(value, str) else value
    if name in _SWITCHES:
        is_valid, expected = isinstance(value, bool), "true or false"
    elif name in _TABLES:
        is_valid, expected = isinstance(value, Mapping), "a table of names and values"
    elif name in _RANGES:
        is_valid = _is_within(value, *_RANGES[name])
        expected = "a number from {} to {}".format(*_RANGES[name])
    elif name == "columns":
        is_valid = isinstance(value, Mapping | list | tuple)
        expected = "a list of names or a table of roles"
    elif name == "system":
        is_valid, expected = value in ("ab", "vega", "native"), '"ab", "vega" or "native"'
    elif name.endswith("_sentinel"):
        is_valid = value in ("blank", "none") or _is_within(value, -math.inf, math.inf)
        expected = 'a number, "blank" or "none"'
    elif name == "missing_error":
        is_valid = value == "skip" or _is_within(value, 1e-6, 1)
        expected = '"skip", or a share of the flux such as 0.2'
    else:
        return value
    if not is_valid:
        raise InputError(f"{name} must be {expected}, not {value!r}.")
    return value


def parse_options(words: Iterable[str]) -> dict[str, Any]:
    """Return the options in words like ``galactic_av=0.2``, ``units.t=d`` or ``bands=R,I``."""
    options: dict[str, Any] = {}
    for word in words:
        key, equals, text = (part.strip() for part in word.partition("="))
        name, dot, entry = key.partition(".")
        name = name.replace("-", "_")
        if not equals and name not in _SWITCHES:
            raise InputError(f"Write a reading option as NAME=VALUE, not {word!r}.")
        value: Any = text
        if name in _SWITCHES:
            value = YES_NO.get(text.lower(), text) if text else True
        elif text.isdecimal():
            value = int(text)
        elif name not in ("units", "decimal"):
            value = _number_or_text(text)
        if not dot:
            options[name] = value
        elif isinstance(options.setdefault(name, {}), dict):
            options[name][entry] = value
        else:
            raise InputError(f"{name} is given both whole and by entry, in {word!r}.")
    ReadOptions.checked(options)
    return options


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
