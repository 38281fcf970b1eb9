"""Flux densities in mJy, from magnitudes, band fluxes and flux densities in other units."""

from __future__ import annotations

import re
import unicodedata

import numpy as np
import pandas as pd

from grbstat.afterglow.data import units
from grbstat.afterglow.data.filters import AB_ZERO_POINT, FILTERS
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.frequencies import Spectrum, read_spectrum
from grbstat.afterglow.data.parsers.measurements import Measurements, read_measurements
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError

_FLUX_KINDS = (units.DENSITY, units.BAND_FLUX, units.F_LAMBDA)
_BRIGHTEST = 1e7  # mJy, or magnitude -1
_VEGA_SYSTEMS = re.compile(r"vega|johnson|cousins|bessel|landolt|usno|2mass")
_AB_SYSTEMS = re.compile(r"(?<![a-z])(ab|abmag|magab|sdss|sloan)(?![a-z])")


def read_fluxes(columns: Columns, role: str, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """Return the frequencies and flux densities in the ``"flux"`` or ``"mag"`` column.

    The table is indexed by row of the file, and leaves out rows that hold no measurement.
    """
    stated = read_measurements(columns, role, options)
    has_value = ~np.isnan(stated.value) | stated.is_noise_only
    notes.count(~has_value, "left out for having no flux")
    convert = _from_magnitudes if role == "mag" else _from_fluxes
    table = convert(columns, stated, has_value, options).set_axis(columns.cells.frame.index)
    flux, error = table["flux"].to_numpy(copy=True), table["flux_err"].to_numpy(copy=True)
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

    bare = has_value & np.isnan(error)
    if options.missing_error == "skip":
        notes.count(bare, "left out for having no error")
        has_value &= ~bare
    elif isinstance(options.missing_error, int | float):
        error = np.where(bare, options.missing_error * abs(flux), error)
        notes.count(bare, f"without an error given one of {options.missing_error:.0%}")
    advice = (
        f'a detection needs an error; name its column with columns={{"{role}_err": ...}}, leave '
        'such rows out with missing_error="skip", give a share like missing_error=0.2, or read '
        'them as limits with error_sentinel="blank"'
    )
    columns.refuse(has_value & ~((error > 0) & (error < np.inf)), stated.error_role, advice)
    return table.assign(flux=flux, flux_err=error, is_limit=is_limit)[has_value]


def _table(spectrum: Spectrum, flux: Floats, error: Floats) -> pd.DataFrame:
    nu = spectrum.nu
    content = {"nu": nu, "nu_low": nu, "nu_high": nu, "flux": flux, "flux_err": error}
    return pd.DataFrame(content | {"filter": spectrum.filters})


def _from_fluxes(
    columns: Columns, stated: Measurements, needed: Mask, options: ReadOptions
) -> pd.DataFrame:
    kind, size = columns.unit("flux", _FLUX_KINDS, "mJy")
    error = stated.error * size
    if stated.error_role != "flux" and columns.has_unit(stated.error_role):
        own_kind, own_size = columns.unit(stated.error_role, (*_FLUX_KINDS, units.SHARE), "mJy")
        is_share = own_kind == units.SHARE
        problem = "its unit measures something other than the flux's does"
        columns.refuse((own_kind != kind) & ~is_share, stated.error_role, problem)
        own = stated.error * own_size * np.where(is_share, abs(stated.value) * size, 1.0)
        error = np.where(stated.has_inline_error, error, own)
    is_wide = kind == units.BAND_FLUX
    spectrum = read_spectrum(columns, options, needed & ~is_wide, magnitudes=False)
    # F_ν = F_λ λ² / c, with λ in Å.
    per_hertz = units.MJY_PER_CGS * units.LIGHT_SPEED * 1e10 / spectrum.nu**2
    factor = np.where(kind == units.F_LAMBDA, per_hertz, 1.0)
    table = _table(spectrum, stated.value * size * factor, error * factor)
    if is_wide.any():
        low, high = _edges(columns.take(is_wide), options)
        table.loc[is_wide, ["nu", "nu_low", "nu_high"]] = np.c_[np.sqrt(low * high), low, high]
        table.loc[is_wide, ["flux", "flux_err"]] *= (units.MJY_PER_CGS / (high - low))[:, None]
        table.loc[is_wide, "filter"] = ""
    return table


def _edges(columns: Columns, options: ReadOptions) -> tuple[Floats, Floats]:
    """Return each row's range of energy in Hz: from its cells, its header or the options."""
    given = units.energy_range(str(options.energy_band))
    if options.energy_band is not None and given is None:
        raise InputError(f'energy_band must be like "0.3-10 keV", not {options.energy_band!r}.')
    default = units.energy_range(columns.names["flux"]) or given or (np.nan, np.nan)
    text = [
        " | ".join(cells)
        for cells in zip(*map(columns.text, ("energy_band", "filter", "nu")), strict=True)
    ]
    edges = {cells: units.energy_range(cells) or default for cells in set(text)}
    low, high = np.array([edges[cells] for cells in text]).T
    problem = 'a flux in erg/cm²/s needs its range of energy, as in energy_band="0.3-10 keV"'
    columns.refuse(np.isnan(low), "flux", problem)
    if given:
        problem = f"the file gives a range other than energy_band={options.energy_band!r}"
        columns.refuse(~np.isclose(low, given[0]) | ~np.isclose(high, given[1]), "flux", problem)
    return low, high


def _from_magnitudes(
    columns: Columns, stated: Measurements, needed: Mask, options: ReadOptions
) -> pd.DataFrame:
    for role in ("mag_type", "mag_unit"):
        if role in columns:
            is_absolute = np.array([cell.lower() == "absolute" for cell in columns.text(role)])
            columns.refuse(is_absolute, role, "only apparent magnitudes can be fitted")
    problem = (
        "expected an apparent magnitude, from 0 to 50; flux_sentinel= leaves out a placeholder"
    )
    columns.refuse((stated.value < 0) | (stated.value > 50), "mag", problem)
    spectrum = read_spectrum(columns, options, needed, magnitudes=True)
    flux = 1e3 * _zero_points(columns, spectrum, needed, options) * 10 ** (-0.4 * stated.value)
    error = np.where(stated.is_limit, np.nan, stated.error)
    if stated.error_role != "mag":
        if columns.has_unit(stated.error_role):
            error = error * columns.unit(stated.error_role, (units.MAGNITUDE,), "mag")[1]
        problem = "that is no error of a magnitude; if it marks a limit, give it as error_sentinel="
        columns.refuse(error > 5, stated.error_role, problem)
    return _table(spectrum, flux, 0.4 * np.log(10) * flux * error)


def _system(text: str) -> str:
    """Return the one magnitude system that `text` names, or ``""``."""
    text = unicodedata.normalize("NFKC", text).lower()
    is_ab, is_vega = _AB_SYSTEMS.search(text), _VEGA_SYSTEMS.search(text)
    return "" if bool(is_ab) == bool(is_vega) else "ab" if is_ab else "vega"


def _zero_points(
    columns: Columns, spectrum: Spectrum, needed: Mask, options: ReadOptions
) -> Floats:
    """Return the flux density in Jy of magnitude 0 for each row."""
    header = _system(columns.names["mag"]) or _system(
        f"{columns.units.get('mag', '')} {columns.given.get('mag', '')}"
    )
    # GRBSN's tables hold the system in either of its two columns.
    told = zip(*map(columns.text, ("system", "mag_unit", "mag_type")), strict=True)
    keys = list(zip(map(" ".join, told), spectrum.labels, spectrum.filters, strict=True))
    own = {str(label): _jansky(label, value) for label, value in options.zero_points.items()}
    points, systems = {}, {}
    for key in set(keys):
        cells, label, name = key
        system = systems[key] = _system(cells) or header or options.system
        if label in own or system == "ab":
            points[key] = own.get(label, AB_ZERO_POINT)
        else:
            points[key] = getattr(FILTERS[name], system) if name and system else np.nan
    result = np.array([points[key] for key in keys])
    missing = needed & np.isnan(result)
    if missing.any():
        key = keys[missing.argmax()]
        problem = (
            f'its filter has no known Vega flux; give zero_points={{"{key[1]}": "... Jy"}}'
            if systems[key]
            else 'nothing says which system that is on; give system="ab", "vega" or "native" '
            "(AB for SDSS and Pan-STARRS filters, Vega for Johnson-Cousins, 2MASS and UVOT)"
        )
        columns.refuse(missing, "mag", problem)
    return result


def _jansky(label: str, value: object) -> float:
    number, unit = units.parse_quantity(value) or (0.0, None)
    if unit is None or unit.kind != units.DENSITY or number <= 0:
        raise InputError(f'The zero point of {label} must be like "2026 Jy", not {value!r}.')
    return number * unit.size / 1e3
