"""Each row's frequency, from a frequency, wavelength, energy or the name of a filter."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grbstat.afterglow.data.filters import FILTERS, JWST, UVOT_ONLY, Filter, find_filter
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.quantities import hertz
from grbstat.tables.numbers import BLANKS, UnreadableNumber, is_number, parse_numbers
from grbstat.units import FREQUENCY, LIGHT_SPEED, WAVELENGTH

LOWEST, HIGHEST = 1e6, 1e29  # Hz
_SAME_FILTER = 0.15  # in ln ν: further off, a name like K belongs to another waveband
RADIO_BANDS = ("P", "L", "S", "C", "X", "U", "KU", "K", "KA", "Q", "V", "W")
# Beside magnitudes: clear, no filter, white light, and MASTER's polarisers.
_UNFILTERED = re.compile(r"[CNW]|[Pp][-|/\\]+((?i:and)[Pp][-|/\\]+)?|P")
# The filter that a label means on an instrument, by a word in the instrument's name.
_ON_INSTRUMENT = {
    "uvot": {letter: f"UVOT {letter.lower()}" for letter in "ubvUBV"},
    "nicmos": {name: f"NICMOS {name}" for name in ("F110W", "F160W")},
    "goto": {"L": "GOTO L"},
    "gaia": {"G": "Gaia G"},
    "ratir": {"y": "Y"},
    "master": {"c": "clear", "w": "clear"},
}


@dataclass(frozen=True)
class Spectrum:
    """By row: the frequency (NaN if the file gives none), the label as typed, and the filter."""

    nu: Floats
    labels: NDArray[np.object_]
    filters: NDArray[np.object_]  # names in FILTERS, or ""


def _meaning(label: str, options: ReadOptions) -> tuple[float, Filter | None]:
    """Return the frequency that a label stands for (or NaN), and its filter if it names one."""
    meaning: Any = options.filters.get(label, label)
    if known := find_filter(str(meaning)):
        return known.nu, known
    nu = hertz(re.sub(r"^(radio|x-?ray)[-_ ]", "", str(meaning), flags=re.I))
    if nu is None and label in options.filters:
        raise InputError(
            f'filters must give a known filter or a value with its unit, like "589 nm", '
            f"but gives {meaning!r} for {label!r}."
        )
    return nu or np.nan, None


def _column(columns: Columns, role: str, options: ReadOptions) -> Spectrum:
    """Read a column in which each cell is a number in the column's unit, a label, or blank."""
    text = np.array(columns.text(role), dtype=object)
    filters = np.full(len(text), "", dtype=object)
    try:
        numbers, nu = parse_numbers(text.tolist()), np.full(len(text), np.nan)
    except UnreadableNumber:
        codes, cells = pd.factorize(text)
        is_label = np.array([not is_number(cell) for cell in cells])
        numbers = columns.cells.numbers(
            columns.names[role], np.where(is_label[codes], "", text).tolist()
        )
        found = [
            _meaning(c if named else "", options) for c, named in zip(cells, is_label, strict=True)
        ]
        nu = np.array([frequency for frequency, _ in found])[codes]
        filters = np.array([known.name if known else "" for _, known in found], dtype=object)[codes]
    counted = ~np.isnan(numbers)
    # Numbers among the filters are mere labels, unless a unit goes with them.
    if counted.any() and (role == "nu" or "nu" not in columns or role in columns.units):
        kind, size = columns.take(counted).unit(role, (FREQUENCY, WAVELENGTH), "GHz")
        columns.refuse(numbers <= 0, role, "expected a number above 0")
        values = numbers[counted] * size
        nu[counted] = np.where(kind == WAVELENGTH, LIGHT_SPEED / values, values)
    return Spectrum(nu, text, filters)


def read_spectrum(
    columns: Columns, options: ReadOptions, needed: Mask, *, magnitudes: bool
) -> Spectrum:
    """Return each row's place in the spectrum, refusing a `needed` row that states none.

    A row with an unknown label has the frequency NaN.
    """
    count = len(columns.cells)
    roles = [role for role in ("nu", "filter") if role in columns]
    if not roles:
        label = "" if options.nu is None else str(options.nu)
        frequency, known = _meaning(f"{label} Hz" if is_number(label) else label, options)
        if needed.any() and not LOWEST <= frequency <= HIGHEST:
            raise InputError(
                f"{columns.cells.name} has no column of frequencies or filters. Name one, as in "
                'columns={"nu": "Obs"}, or give one for all rows, as in nu="8.5 GHz" or nu="R"'
                + (f"; {options.nu!r} is neither." if label else ".")
            )
        name = known.name if known else ""
        return Spectrum(
            np.full(count, frequency), np.full(count, label, object), np.full(count, name, object)
        )
    first, named = _column(columns, roles[0], options), None
    if len(roles) == 2:
        named = _column(columns, "filter", options)
    named = _in_context(columns, roles[-1], named or first, options, magnitudes)
    nu, filters = named.nu, named.filters
    if len(roles) == 2:
        given = ~np.isnan(first.nu)
        unread = ~given & np.array([cell.lower() not in BLANKS for cell in first.labels])
        columns.refuse(unread & needed, "nu", "expected a number")
        nu = np.where(given, first.nu, nu)
        filters = np.where(abs(np.log(named.nu / nu)) < _SAME_FILTER, filters, "")
    if (missing := needed & np.isnan(nu)).any():
        missing &= np.array([label.lower() in BLANKS for label in named.labels])
        columns.refuse(missing, roles[0], "every row needs a frequency or a filter")
    problem = "that is outside 1 MHz to 400 TeV, so check the unit"
    columns.refuse(needed & ((nu < LOWEST) | (nu > HIGHEST)), roles[0], problem)
    return Spectrum(nu, named.labels, filters)


def _in_context(
    columns: Columns, role: str, spectrum: Spectrum, options: ReadOptions, magnitudes: bool
) -> Spectrum:
    """Settle the labels that mean different filters to different observers."""
    nu, labels, filters = spectrum.nu.copy(), spectrum.labels, spectrum.filters.copy()
    present = set(filters) - {""}
    own = set(labels) - set(options.filters)

    def rename(rows: Mask, name: str) -> None:
        nu[rows], filters[rows] = FILTERS[name].nu if name else np.nan, name

    if magnitudes:
        for label in filter(_UNFILTERED.fullmatch, own):
            rename(labels == label, "clear")
    elif "nu" not in columns and present <= {"K", "ATLAS c", "MeerLICHT q", "PS1 w"}:
        if own & {"K", "k"}:
            problem = (
                'that is a radio band too; say which, with filters={"K": "22 GHz"} or {"K": "K"}'
            )
            columns.refuse(filters == "K", role, problem)
        for label in own & {"c", "q", "w"}:
            rename(labels == label, "")
    if not present and not magnitudes:
        return Spectrum(nu, labels, filters)

    on_johnson = _holding(columns, "system", "^(johnson|bessel|cousins|landolt|usno)")
    for letter in own & set("uri"):
        rename(on_johnson & (labels == letter), letter.upper())
    for word, meanings in _ON_INSTRUMENT.items():
        if meant := own & meanings.keys():
            rows = _holding(columns, "instrument", word)
            if word == "uvot" and "instrument" not in columns and present & set(UVOT_ONLY):
                rows[:] = present <= {*UVOT_ONLY, "u", "U", "B", "V"}
            for label in meant:
                rename(rows & (labels == label), meanings[label])
    for label in (label for label in own if label.lower() == "white"):
        # On the ground, white is no filter at all.
        is_elsewhere = _holding(columns, "instrument", r"^(?!.*(uvot|swift|xmm)).*(ccd|master|\dm)")
        rename(is_elsewhere & (labels == label), "clear")
    if present & JWST:  # Hubble's F410M is at 410 nm, and Webb's at 4.1 µm
        rename(_holding(columns, "instrument", "hst|hubble") & np.isin(filters, list(JWST)), "")
    return Spectrum(nu, labels, filters)


def _holding(columns: Columns, role: str, pattern: str) -> Mask:
    """Return the rows whose cell in this role holds the `pattern`, in either case."""
    text = columns.text(role)
    found = {cell: re.search(pattern, cell[:200], re.I) is not None for cell in set(text)}
    return np.array([found[cell] for cell in text], dtype=bool)
