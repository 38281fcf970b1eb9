"""One table's rows as bursts: which columns to use, and what their cells mean."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.population.sample.bursts import BRIGHTNESS
from grbstat.population.sample.columns import Columns, how_to_name
from grbstat.population.sample.quantities import MAX_REDSHIFT, MIN_REDSHIFT, check_size
from grbstat.storage import from_text
from grbstat.tables.numbers import BLANKS

ROLES = (
    *BRIGHTNESS,
    *("grb", "z", "z_flag", "z_above", "z_below", "z_pred", "z_out_of_fold"),
    *("flux_limit", "z_max", "weight", "t90", "band", "reason", "uvot_band"),
    *("beta", "photon_index", "alpha", "band_beta", "e_peak", "e_peak_rest"),
)
_DRAW = re.compile(r"z[ _]?draw[ _]?\d+", re.I)
_Z = r"(\d+\.?\d*|\.\d+)"
_LIMITS = re.compile(rf"[<≤]=? ?{_Z}|[>≥]=? ?{_Z}|{_Z} ?(?:[-–−]+|< ?z ?<) ?{_Z}")
# A median outside these means another unit, or a logarithm.
_PLAUSIBLE = {
    "flux": (1e-25, 1e-2),
    "luminosity": (1e25, 1e60),
    "photon_flux": (1e-5, 1e5),
    "fluence": (1e-15, 1e-2),
    "e_iso": (1e30, 1e60),
}
#: The quantity that is read too, if the table has it, to fill in the rows that lack the first.
_BESIDE = {"luminosity": "flux", "photon_flux": "flux"}


def burst_table(columns: Columns, quantity: str | None, *, has_band: bool) -> pd.DataFrame:
    """Return the table of a `Catalog`. `columns.found` is left with the columns that were used."""
    cells = columns.cells
    draws = [header for header in cells.frame if _DRAW.fullmatch(header)]
    check_size(len(cells), len(draws))
    if "z_pred" in columns.found or (not draws and columns.has("z_pred")):
        draws = [columns.header("z_pred")]
    if not (draws or columns.has("z")):
        raise columns.lacks(f"a redshift: call it z, or {how_to_name('z')}")
    table = {"grb": _names(columns), **_measured_redshifts(columns)}
    table |= (brightness := _brightness(columns, quantity, bool(draws)))
    role = next(iter(brightness))
    if columns.has("flux_limit"):
        table["flux_limit"] = _plausible(columns, "flux_limit", BRIGHTNESS[role])
    bands = None if BRIGHTNESS[role] not in brightness else columns.band(BRIGHTNESS[role])
    if bands is not None:
        table["band_min"], table["band_max"] = bands.T
    is_prompt = BRIGHTNESS[role] != "flux"
    table |= _spectra(columns, table["z"], is_prompt, is_prompt or has_band or bands is not None)
    for own, name in (("z_max", "z_max"), ("weight", "weights")):
        if columns.has(own):
            table[name] = columns.values(own)
    if columns.has("t90"):
        table["t90"] = _durations(columns)
    if draws and columns.has("reason"):
        table["is_short"] = [float("short" in cell.lower()) for cell in columns.text("reason")]
    if draws and columns.has("uvot_band"):
        table["uvot_band"] = columns.values("uvot_band")
    if draws and columns.has("z_out_of_fold"):
        table["z_out_of_fold"] = _redshifts(columns, columns.header("z_out_of_fold"))
    table |= {f"z_draw_{i}": _redshifts(columns, header) for i, header in enumerate(draws, 1)}
    return pd.DataFrame(table)


def _names(columns: Columns) -> list[str]:
    cells = columns.cells
    header = columns.found["grb"][0] if columns.has("grb") else "column 1"  # R leaves it blank
    if header not in cells.frame:
        return [""] * len(cells)
    return [from_text(name) for name in cells.text(header)]


def _redshifts(columns: Columns, header: str, text: list[str] | None = None) -> Floats:
    z = columns.cells.numbers(header, text)
    problem = f"a redshift is above 0 and at most {MAX_REDSHIFT:g}. Leave it blank if unknown"
    columns.cells.refuse((z < MIN_REDSHIFT) | (z > MAX_REDSHIFT), header, problem)
    return z


def _measured_redshifts(columns: Columns) -> dict[str, Any]:
    """Return z and any limits on it: a cell such as <4, >1 or 1.2-3.1 is no measurement."""
    if not columns.has("z"):
        return {"z": np.nan}
    text = columns.text("z")
    if columns.has("z_flag"):  # VizieR keeps the sign in a column of its own
        signs = [sign if sign[:1] in tuple("<>≤≥") else "" for sign in columns.text("z_flag")]
        text = [sign + cell if cell else "" for sign, cell in zip(signs, text, strict=True)]
    limits = np.full((len(text), 2), np.nan)
    for row, cell in enumerate(text):
        if found := _LIMITS.fullmatch(cell):
            limits[row] = float(found[2] or found[3] or "nan"), float(found[1] or found[4] or "nan")
            text[row] = ""
    is_empty = np.fmax(limits[:, 0], 0) >= np.fmin(limits[:, 1], MAX_REDSHIFT)
    columns.refuse(is_empty, "z", "no redshift is within these limits")
    table = {"z": _redshifts(columns, columns.header("z"), text)}
    for role, own in zip(("z_above", "z_below"), limits.T, strict=True):
        if columns.has(role):
            own = np.where(np.isnan(own), _redshifts(columns, columns.header(role)), own)
        if np.isfinite(own).any():
            table[role] = own
    return table


def _brightness(columns: Columns, quantity: str | None, has_draws: bool) -> dict[str, Floats]:
    """Choose the column that the user named, or else the first; an observed one if z is to vary."""
    order = ["luminosity", "flux", "photon_flux", "fluence", "e_iso"]
    if has_draws:
        order.sort(key=lambda role: role != BRIGHTNESS[role])
    named = [quantity] if quantity else [role for role in order if role in columns.found]
    is_filled = (r for r in order if columns.has(r) and {*map(str.lower, columns.text(r))} - BLANKS)
    role = named[0] if named else next(is_filled, None) or next(filter(columns.has, order), None)
    if role is None or not columns.has(role):
        raise columns.lacks(
            f"a column {role}: {how_to_name(role)}"
            if role
            else "an energy flux, a luminosity, a photon flux, a fluence or an E_iso: call it "
            f"flux, luminosity, photon_flux, fluence or e_iso, or {how_to_name('flux')}"
        )
    values = {role: _plausible(columns, role, role)}
    if (other := _BESIDE.get(role)) and (not named or role == "photon_flux"):
        with suppress(InputError):  # the first column is enough
            if columns.has(other):
                values[other] = _plausible(columns, other, other)
    for unused in set(order) - set(values):
        columns.found.pop(unused, None)
    return values


def _plausible(columns: Columns, role: str, like: str) -> Floats:
    values = columns.values(role, like)
    known, (low, high) = values[~np.isnan(values)], _PLAUSIBLE[like]
    if known.size and not (low if role == like else 0) <= np.median(known) <= high:
        raise InputError(
            f"{columns.cells.name}, column {columns.header(role)!r}: a typical {role} of "
            f"{np.median(known):.3g} cannot be in cgs units. State one with --unit {role}=UNIT "
            f"(units= in Python) or, for logarithms, {how_to_name('log10_' + role)}."
        )
    return values


def _durations(columns: Columns) -> Floats:
    """Return T90, with NaN for a cell such as >64 or TBD: it serves only an optional cut."""
    header, is_log = columns.found["t90"]
    text = pd.Series(columns.text("t90"), dtype=str).str.replace(r"^~ ?| ?s(ec)?$", "", regex=True)
    numbers = pd.to_numeric(text, errors="coerce")
    is_duration = abs(numbers) < 99 if is_log else numbers.between(1e-9, 1e9)
    columns.cells.frame[header] = text.where(is_duration, "").tolist()
    return columns.values("t90")


def _spectra(columns: Columns, z: Any, is_prompt: bool, has_band: bool) -> dict[str, Floats]:
    """Return beta, e_peak and band_beta, as far as the table gives them.

    alpha and beta are the Band function's only beside a peak energy: in a table of plateaus they
    are the afterglow's. Nor is a photon index that of an energy flux, unless the user says so.
    """
    table: dict[str, Floats] = {}
    named = set(columns.found)
    for role in ("e_peak_rest", "e_peak"):
        if role in named or (has_band and columns.has(role)):
            peak = columns.values(role) / (1 + z if role == "e_peak_rest" else 1)
            table["e_peak"] = np.where(np.isnan(peak), table.get("e_peak", np.nan), peak)
    is_curved = "e_peak" in table
    if "alpha" in named or (is_curved and "photon_index" not in named and columns.has("alpha")):
        table["beta"] = -_index(columns, "alpha", -1, "alpha" in named) - 1
    if "photon_index" in named or ((is_prompt or is_curved) and columns.has("photon_index")):
        beta = _index(columns, "photon_index", 1, "photon_index" in named) - 1
        table["beta"] = np.where(np.isnan(table.get("beta", np.nan)), beta, table.get("beta", 0))
    if is_curved and "beta" in table:
        if role := next(filter(columns.has, ("band_beta", "beta")), ""):
            table["band_beta"] = columns.values(role)
            columns.refuse(table["band_beta"] >= 0, role, "the Band function's beta is negative")
    elif "beta" not in table and ("beta" in named or (not is_prompt and columns.has("beta"))):
        table["beta"] = _index(columns, "beta", 1, "beta" in named)
    return table


def _index(columns: Columns, role: str, usual_sign: int, is_named: bool) -> Floats:
    values = columns.values(role)
    columns.refuse(abs(values) > 10, role, "no spectrum is that steep. Leave it blank if unknown")
    if not is_named and 2 * np.sum(usual_sign * values < 0) > np.sum(np.isfinite(values)):
        raise InputError(
            f"{columns.cells.name}, column {columns.header(role)!r} is mostly "
            f"{'negative' if usual_sign > 0 else 'positive'}, so it may be a Band index or have "
            "the other sign. Name it with --column beta=HEADER for F_nu ~ nu^-beta, "
            "photon_index=HEADER for N(E) ~ E^-index or alpha=HEADER for N(E) ~ E^alpha (columns= "
            "in Python), or give one index with --beta."
        )
    return values
