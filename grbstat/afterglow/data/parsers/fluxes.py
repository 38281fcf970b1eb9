"""Flux densities in mJy, from magnitudes, band fluxes and flux densities in other units."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grbstat import units
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.flags import lowered
from grbstat.afterglow.data.parsers.frequencies import Spectrum, read_spectrum
from grbstat.afterglow.data.parsers.magnitudes import require_agreement, zero_points
from grbstat.afterglow.data.parsers.measurements import Measurements, read_measurements
from grbstat.afterglow.data.parsers.names import is_sed
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.tables.numbers import BLANKS

_Arrays = dict[str, Any]
_FLUX_KINDS = (units.DENSITY, units.BAND_FLUX, units.F_LAMBDA)
_BRIGHTEST = 1e7  # mJy, or magnitude -1
_COUNTS = re.compile(r"(counts?|cts|dn|adu|e-)?(/s)?", re.I)


def read_fluxes(columns: Columns, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """Return the frequency and flux density of each row that holds a measurement.

    The table's index is the row's position. ``nu`` is NaN for an unknown ``label``, and the errors
    are as `errors.settle_errors` takes them.
    """
    named = options.columns if isinstance(options.columns, Mapping) else {}
    picked = [role for role in ("flux", "mag") if named.get(role)]
    chosen, tables = picked[0] if len(picked) == 1 else None, []
    if "flux" in columns and "mag" in columns:
        _compare(columns, options, chosen)
    for rows, part, role in _parts(columns, prefers_mag=chosen == "mag"):
        table, has_value = _read(part, role, options, notes)
        tables.append(table.set_axis(np.flatnonzero(rows))[has_value])
    return pd.concat(tables).sort_index() if tables else pd.DataFrame({"nu": []})


def _compare(columns: Columns, options: ReadOptions, chosen: str | None) -> None:
    """Check the rows that have both a flux and a magnitude."""
    pairs = zip(columns.text("flux"), columns.text("mag"), strict=True)
    has_both = np.array(
        [a.lower() not in BLANKS and b.lower() not in BLANKS for a, b in pairs], bool
    )
    for _, both, _ in _parts(columns.take(has_both), prefers_mag=False):
        try:
            table, _ = _read(both, "flux", options, Notes())
        except InputError:  # it is raised again if the fluxes are used
            return
        require_agreement(both, table, options, chosen)


def _parts(columns: Columns, *, prefers_mag: bool) -> Iterator[tuple[Mask, Columns, str]]:
    """Part the rows of flux from those of magnitudes."""
    cells, names = columns.cells, dict(columns.names)
    is_flux = np.full(len(cells), "flux" in columns)
    if "flux" in columns and "mag" in columns:
        role = "mag" if prefers_mag else "flux"
        is_filled = np.array([cell.lower() not in BLANKS for cell in columns.text(role)], bool)
        is_flux = is_filled != prefers_mag
        if "err" in names:  # one plain error column belongs to the value that precedes it
            place = {
                role: cells.frame.columns.get_loc(names[role]) for role in ("flux", "mag", "err")
            }
            owner = max(("flux", "mag"), key=lambda role: (place[role] < place["err"], place[role]))
            names.setdefault(f"{owner}_err", names["err"])
            units_ = {f"{owner}_err": columns.units["err"]} if "err" in columns.units else {}
            del names["err"]
            columns = replace(columns, names=dict(names), units=units_ | columns.units)
    elif "flux_unit" in columns and "flux" in columns:  # the unit column may say "mag"
        codes, words = lowered(cells, names["flux_unit"])
        kinds = [getattr(units.parse_unit(word, composite=False), "kind", None) for word in words]
        is_flux = np.array([kind != units.MAGNITUDE for kind in kinds], bool)[codes]
        names |= {role.replace("flux", "mag"): names[role] for role in names if "flux" in role}
    if is_flux.any():
        yield is_flux, columns.take(is_flux), "flux"
    if not is_flux.all():
        yield ~is_flux, replace(columns, names=names).take(~is_flux), "mag"


def _read(
    columns: Columns, role: str, options: ReadOptions, notes: Notes
) -> tuple[pd.DataFrame, Mask]:
    """Return a row for each cell of ``"flux"`` or ``"mag"``, and which hold a measurement."""
    stated = read_measurements(columns, role, options)
    has_value = ~np.isnan(stated.value) | stated.is_noise_only
    notes.count(~has_value, "left out for having no flux")
    convert = _from_magnitudes if role == "mag" else _from_fluxes
    table = convert(columns, stated, has_value, options)
    flux, error = table["flux"], table["flux_err"]
    columns.refuse(abs(flux) > _BRIGHTEST, role, "that is over 10,000 Jy, so check the unit")

    sigmas = options.limit_sigma
    flux[stated.is_noise_only] = sigmas * error[stated.is_noise_only]
    # Tables that flag non-detections often give the flux measured at the position, not a limit.
    is_forced = stated.is_limit & ~stated.is_noise_only & (flux < 0.65 * sigmas * error)
    is_limit = has_value & (stated.is_limit | stated.is_noise_only) & ~is_forced
    columns.refuse(is_limit & (flux <= 0), role, "an upper limit must be above 0")
    error = np.where(is_limit & np.isnan(error), flux / sigmas, error)
    notes.count(is_limit & ~stated.is_noise_only, "read as upper limit{s}")
    notes.count(stated.is_noise_only, f"with only the noise read as {sigmas:g}σ upper limit{{s}}")
    notes.count(is_forced, "flagged as undetected, but too low for a limit, read as forced flux")
    notes.count(stated.is_asymmetric & has_value, "given the mean of the upper and lower error")
    printed = np.where(is_limit | is_forced, np.nan, np.where(stated.is_zero, 0, stated.error))
    found = {"flux": flux, "flux_err": error, "is_limit": is_limit, "printed": printed}
    found_in = {"is_mag": role == "mag", "error_column": columns.names[stated.error_role]}
    return pd.DataFrame(table | found | found_in), has_value


def _table(spectrum: Spectrum, flux: Floats, error: Floats) -> _Arrays:
    content = {name: spectrum.nu.copy() for name in ("nu", "nu_low", "nu_high")}
    content |= {"flux": flux, "flux_err": error}
    return content | {"filter": spectrum.filters, "label": spectrum.labels}


def _from_fluxes(
    columns: Columns, stated: Measurements, needed: Mask, options: ReadOptions
) -> _Arrays:
    is_bare = "flux_unit" not in columns and _COUNTS.fullmatch(columns.units.get("flux", ""))
    if "zp" in columns and is_bare and "flux" not in columns.given:
        return _from_counts(columns, stated, needed, options)
    kind, size = columns.unit("flux", _FLUX_KINDS, "mJy")
    error = stated.error * size
    if stated.error_role != "flux" and columns.has_unit(stated.error_role):
        own_kind, own_size = columns.unit(stated.error_role, (*_FLUX_KINDS, units.SHARE), "mJy")
        is_share = own_kind == units.SHARE
        problem = "its unit measures something other than the flux's does"
        is_used = ~np.isnan(stated.error) & ~stated.has_inline_error
        columns.refuse((own_kind != kind) & ~is_share & is_used, stated.error_role, problem)
        own = stated.error * own_size * np.where(is_share, abs(stated.value) * size, 1.0)
        error = np.where(stated.has_inline_error, error, own)
    is_power = kind == units.BAND_FLUX
    is_wide = is_power & (not options.sed and not is_sed(columns.names["flux"]))
    spectrum = read_spectrum(columns, options, needed & ~is_wide, magnitudes=False)
    # F_ν = F_λ λ² / c, with λ in Å.
    per_hertz = units.MJY_PER_CGS * units.LIGHT_SPEED * 1e10 / spectrum.nu**2
    factor = np.where(kind == units.F_LAMBDA, per_hertz, 1.0)
    factor = np.where(is_power & ~is_wide, units.MJY_PER_CGS / spectrum.nu, factor)
    table = _table(spectrum, stated.value * size * factor, error * factor)
    if is_wide.any():
        low, high = _edges(columns.take(is_wide), options)
        table["nu"][is_wide] = np.sqrt(low * high)
        table["nu_low"][is_wide], table["nu_high"][is_wide] = low, high
        for name in ("flux", "flux_err"):
            table[name][is_wide] *= units.MJY_PER_CGS / (high - low)
        table["filter"] = np.where(is_wide, "", table["filter"])
    return table


def _from_counts(
    columns: Columns, stated: Measurements, needed: Mask, options: ReadOptions
) -> _Arrays:
    """Convert fluxes of which 1 has the magnitude in the column of zero points."""
    zero = columns.cells.numbers(columns.names["zp"])
    columns.refuse(needed & ~((zero >= 0) & (zero < 50)), "zp", "expected a magnitude")
    spectrum = read_spectrum(columns, options, needed, magnitudes=True)
    jansky = zero_points(columns, "flux", spectrum, needed & ~np.isnan(spectrum.nu), options)
    size = 1e3 * jansky * 10 ** (-0.4 * zero)
    return _table(spectrum, stated.value * size, stated.error * size)


def _edges(columns: Columns, options: ReadOptions) -> tuple[Floats, Floats]:
    """Return each row's range of energy in Hz: from its cells, its header or the options."""
    given = units.energy_range(str(options.energy_band))
    if options.energy_band is not None and given is None:
        raise InputError(f'energy_band must be like "0.3-10 keV", not {options.energy_band!r}.')
    default = units.energy_range(columns.names["flux"]) or given or (np.nan, np.nan)
    if "rate" in columns and np.isnan(default[0]):
        default = 0.3 * units.HZ_PER_KEV, 10 * units.HZ_PER_KEV  # Swift-XRT's
    text = [
        " | ".join(cells)
        for cells in zip(*map(columns.text, ("energy_band", "filter", "nu")), strict=True)
    ]
    edges = {cells: units.energy_range(cells) or default for cells in set(text)}
    low, high = np.array([edges[cells] for cells in text]).T
    problem = (
        'a flux in erg/cm²/s needs its range of energy, as in energy_band="0.3-10 keV", or '
        "sed=True if it is νF_ν at the row's frequency"
    )
    columns.refuse(np.isnan(low), "flux", problem)
    if given:
        problem = f"the file gives a range other than energy_band={options.energy_band!r}"
        columns.refuse(~np.isclose(low, given[0]) | ~np.isclose(high, given[1]), "flux", problem)
    return low, high


def _from_magnitudes(
    columns: Columns, stated: Measurements, needed: Mask, options: ReadOptions
) -> _Arrays:
    for role in ("mag_type", "mag_unit"):
        if role in columns:
            is_absolute = np.array([cell.lower() == "absolute" for cell in columns.text(role)])
            columns.refuse(is_absolute, role, "only apparent magnitudes can be fitted")
    problem = (
        "expected an apparent magnitude, from 0 to 50; flux_sentinel= leaves out a placeholder"
    )
    columns.refuse((stated.value <= 0) | (stated.value > 50), "mag", problem)
    spectrum = read_spectrum(columns, options, needed, magnitudes=True)
    jansky = zero_points(columns, "mag", spectrum, needed & ~np.isnan(spectrum.nu), options)
    flux = 1e3 * jansky * 10 ** (-0.4 * stated.value)
    error = np.where(stated.is_limit, np.nan, stated.error)
    if stated.error_role != "mag":
        if columns.has_unit(stated.error_role):
            error = error * columns.unit(stated.error_role, (units.MAGNITUDE,), "mag")[1]
        problem = "that is no error of a magnitude; if it marks a limit, give it as error_sentinel="
        columns.refuse(error > 5, stated.error_role, problem)
    return _table(spectrum, flux, 0.4 * np.log(10) * flux * error)
