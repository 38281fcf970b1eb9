"""Magnitude systems, and the flux density of magnitude 0 that each gives a row."""

from __future__ import annotations

import re
import unicodedata

import numpy as np
import pandas as pd

from grbstat.afterglow.data.filters import AB_ZERO_POINT, FILTERS
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.columns import Columns
from grbstat.afterglow.data.parsers.frequencies import Spectrum
from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.quantities import parse_quantity
from grbstat.units import factor

_AB = re.compile(r"(?<![a-z])(ab|abmag|magab)(?![a-z])")
# Stars from these catalogues calibrate Sloan-like filters in AB, and Johnson's in Vega.
_SURVEYS = re.compile(r"sdss|sloan|pan\W?starrs?|\bps1|apass|lupton|skymapper|refcat|decals")
_VEGA_STANDARDS = re.compile(r"johnson|cousins|bessel|landolt|usno|2mass")
_OTHERS = re.compile(r"\b(st|stmag|instr\w*|differential|relative|absolute)\b", re.I)


def system_in(text: str) -> str:
    """Return the one system that `text` names: ``"ab"``, ``"vega"``, ``"survey"`` or ``""``."""
    text = unicodedata.normalize("NFKC", text).lower()
    is_ab, is_vega = bool(_AB.search(text)), "vega" in text
    if is_ab or is_vega:
        return "" if is_ab and is_vega else "ab" if is_ab else "vega"
    return "survey" if _SURVEYS.search(text) else "vega" if _VEGA_STANDARDS.search(text) else ""


def _zero_point(system: str | None, name: str) -> float:
    known = FILTERS.get(name)
    if system == "survey":
        system = "vega" if known and known.native == known.vega and name != "clear" else "ab"
    if system == "ab":
        return AB_ZERO_POINT
    return getattr(known, system) if known and system else np.nan


def zero_points(
    columns: Columns, role: str, spectrum: Spectrum, needed: Mask, options: ReadOptions
) -> Floats:
    """Return the flux density [Jy] of magnitude 0, refusing a `needed` row that has none."""
    label = columns.names[role]
    unit = f"{columns.units.get('mag', '')} {columns.given.get('mag', '')}"
    header = system_in(label) or system_in(unit)
    # GRBSN's tables hold the system in either of its two columns.
    told = zip(*map(columns.text, ("system", "mag_unit", "mag_type")), strict=True)
    keys = list(zip(map(" ".join, told), spectrum.labels, spectrum.filters, strict=True))
    own = {str(label): _jansky(label, value) for label, value in options.zero_points.items()}
    points, problems = {}, {}
    for key in set(keys):
        cells, written, name = key
        system = system_in(cells) or header or options.system
        points[key] = own.get(written) or _zero_point(system, name)
        give = f'give zero_points={{"{written}": "... Jy"}}'
        if written not in own and _OTHERS.search(f"{cells} {label}".replace("_", " ")):
            points[key] = np.nan
            problems[key] = f"only apparent AB and Vega magnitudes are known; for others, {give}"
        elif system == "native" and name:
            problems[key] = 'its filter is used on both systems; give system="ab" or "vega"'
        elif system:
            problems[key] = f"its filter has no known Vega flux; {give}"
        else:
            problems[key] = (
                'nothing says which system that is on; give system="ab", "vega" or "native" '
                "(AB for SDSS and Pan-STARRS filters, Vega for Johnson-Cousins, 2MASS and UVOT)"
            )
    result = np.array([points[key] for key in keys])
    missing = needed & np.isnan(result)
    if missing.any():
        columns.refuse(missing, role, problems[keys[missing.argmax()]])
    return result


def _jansky(label: str, value: object) -> float:
    number, unit = parse_quantity(value) or (0.0, "")
    jansky = number * (factor(unit, "Jy") or 0.0)
    if jansky <= 0:
        raise InputError(f'The zero point of {label} must be like "2026 Jy", not {value!r}.')
    return jansky


def require_agreement(
    columns: Columns, table: pd.DataFrame, options: ReadOptions, chosen: str | None
) -> None:
    """Refuse rows whose magnitudes contradict their fluxes, which `table` holds in mJy.

    Often only one of the two is dereddened, so once the user has `chosen` one, it is refused only
    where the other shows it to be mislabelled. A magnitude on no stated system may be on either.
    """
    text = [re.split(r"(?<=\d)[±+]", cell)[0] for cell in columns.text("mag")]
    magnitude = pd.to_numeric(pd.Series(text), errors="coerce").to_numpy(float)
    flux, error = table["flux"].to_numpy(), table["flux_err"].fillna(0).to_numpy()
    compared = (magnitude > 0) & (magnitude < 50) & (flux > 3 * error) & ~table["is_limit"]
    compared = (compared & (table["nu_high"] == table["nu_low"])).to_numpy()
    spectrum = Spectrum(*(table[name].to_numpy() for name in ("nu", "label", "filter")))
    stated = zero_points(columns, "mag", spectrum, np.zeros_like(compared), options)
    vega = np.array([_zero_point("vega", name) for name in spectrum.filters])
    implied = np.where(compared, flux / 1e3 * 10 ** (0.4 * magnitude), np.nan)  # zero point, Jy

    def offset(zero: Floats | float) -> Floats:
        return abs(np.log(implied / zero))

    mag, flux_name = columns.names["mag"], columns.names["flux"]
    others = 'Read the rows apart, with where={"COLUMN": "TEXT"}'
    if chosen == "flux":
        problem = (
            f"that is over 100 times brighter than column {mag!r} says, so its unit is probably "
            f'wrong. {others}, or give columns={{"mag": ""}} if it is right'
        )
        columns.refuse(implied > 100 * AB_ZERO_POINT, "flux", problem)
    elif chosen == "mag":
        is_vega = (stated == AB_ZERO_POINT) & (offset(vega) < 0.2) & (offset(stated) > 0.6)
        problem = (
            f"that is labelled AB, but agrees with column {flux_name!r} only as a Vega magnitude. "
            f'{others}, or give columns={{"flux": ""}} if it is right'
        )
        columns.refuse(is_vega & (is_vega.sum() >= 5), "mag", problem)
    else:
        # Authors' Vega fluxes differ by several percent, and both numbers are rounded.
        disagrees = compared & ~(np.isnan(stated) & np.isnan(vega))
        for fallback in (vega, AB_ZERO_POINT):
            zero = np.where(np.isnan(stated), fallback, stated)
            allowed = np.maximum(np.where(zero == AB_ZERO_POINT, 0.04, 0.1), 0.5 * error / flux)
            disagrees &= ~(offset(zero) <= allowed)
        problem = (
            f"that is {(zero / implied)[disagrees.argmax()]:.3g} times the flux in column "
            f"{flux_name!r}, and {disagrees.sum()} of {compared.sum()} rows disagree; one of the "
            f'two may be dereddened. Say which to use, with columns={{"mag": "{mag}"}} or '
            f'columns={{"flux": "{flux_name}"}}'
        )
        columns.refuse(disagrees, "mag", problem)
