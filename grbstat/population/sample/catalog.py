"""Catalogues of bursts: a user's table, a published one, or predicted redshifts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grbstat.arrays import Floats
from grbstat.datasets import fetch
from grbstat.errors import InputError
from grbstat.population.sample.columns import Columns, how_to_name
from grbstat.population.sample.quantities import MAX_REDSHIFT, MIN_REDSHIFT, check_size
from grbstat.storage import from_text

DATA_SETS = {"yu2015": "population/Y15table1.xlsx"}

_ROLES = ("grb", "z", "z_pred", "flux", "luminosity", "flux_limit", "beta", "photon_index")
_DRAW = re.compile(r"z[ _]?draw[ _]?\d+", re.I)
# A median outside these means another unit, or a logarithm.
_PLAUSIBLE = {"flux": (1e-25, 1e-2), "flux_limit": (1e-40, 1e-2), "luminosity": (1e25, 1e60)}


@dataclass(frozen=True, eq=False)
class Catalog:
    """Bursts as `efron_petrosian` takes them.

    Attributes
    ----------
    table
        ``grb``, ``z`` (NaN if unknown), and ``flux`` [erg/cm²/s] or ``luminosity`` [erg/s]; where
        given, also ``beta``, ``flux_limit`` and the draws ``z_draw_1``, ``z_draw_2``, ...
    notes
        Which columns were used, and which rows were merged.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()

    @property
    def z_draws(self) -> Floats | None:
        """The predicted redshifts, of shape (bursts, draws), if there are any."""
        draws = self.table.filter(like="z_draw_")
        return draws.to_numpy(float) if draws.shape[1] else None


def read(
    *sources: Any,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> Catalog:
    """Read one catalogue, or join several.

    Parameters
    ----------
    sources
        Paths (delimited text, xlsx, ECSV, FITS), DataFrames, astropy Tables, or ``"yu2015"``.
        A burst in two of them is kept once, with its measured redshift if either has one.
    columns
        Headers that are not the usual ones, such as ``{"log10_flux": "F11"}``. The keys are grb,
        z, z_pred, flux, luminosity, flux_limit, beta and photon_index (β + 1). A column of
        logarithms is named by ``log10_flux``, ``log10_luminosity`` or ``log10_flux_limit``.
        An empty header ignores that quantity.
    units
        Such as ``{"luminosity": "1e52 erg/s"}``. By default, the header's, or else cgs.
    decimal, sheet
        The decimal mark or worksheet of a file that leaves it in doubt.
    """
    if not sources:
        raise InputError("Give at least one catalogue.")
    tables, notes = [], []
    for source in sources:
        found = Columns.of(_located(source), _ROLES, columns, units, decimal=decimal, sheet=sheet)
        tables.append(_table(found))
        used = ", ".join(
            f"{'log10_' * is_log}{role} = {header!r}"
            for role, (header, is_log) in found.found.items()
            if role in tables[-1] or role == "photon_index"
        )
        notes.append(f"Columns of {found.cells.name}: {used}.")
    if len({"flux" in table for table in tables}) > 1:
        raise InputError("Some catalogues give fluxes and others luminosities. Give one kind.")
    if len({n for table in tables if (n := table.filter(like="z_draw_").shape[1])}) > 1:
        raise InputError("The catalogues hold different numbers of redshift draws.")
    table = _without_repeats(pd.concat(tables, keys=range(len(tables))), notes)
    return Catalog(table, tuple(notes))


def _located(source: Any) -> Any:
    if isinstance(source, str) and source in DATA_SETS:
        return fetch(DATA_SETS[source])
    if isinstance(source, pd.DataFrame):
        check_size(len(source))
        if source.index.name == "grb" and "grb" not in source:
            return source.reset_index()
    return source


def _table(columns: Columns) -> pd.DataFrame:
    cells = columns.cells
    draws = [header for header in cells.frame if _DRAW.fullmatch(header)]
    check_size(len(cells), len(draws))
    if "z_pred" in columns.found or (not draws and columns.has("z_pred")):
        draws = [columns.found["z_pred"][0]]
    if not (draws or columns.has("z")):
        raise columns.lacks(f"a redshift: call it z, or {how_to_name('z')}")
    z = _redshifts(columns, columns.found["z"][0]) if columns.has("z") else np.nan
    table = {"grb": _names(columns), "z": z}
    for role in (_brightness(columns, bool(draws)), "flux_limit"):
        if columns.has(role):
            table[role] = _plausible(columns, role)
    if "photon_index" in columns.found:
        table["beta"] = _index(columns, "photon_index") - 1
    elif "beta" in columns.found:
        table["beta"] = _index(columns, "beta")
    elif columns.has("beta"):
        table["beta"] = _unnamed_beta(columns)
    table |= {f"z_draw_{i}": _redshifts(columns, header) for i, header in enumerate(draws, 1)}
    return pd.DataFrame(table)


def _names(columns: Columns) -> list[str]:
    cells = columns.cells
    header = columns.found["grb"][0] if columns.has("grb") else "column 1"  # R leaves it blank
    if header not in cells.frame:
        return [""] * len(cells)
    return [from_text(name) for name in cells.text(header)]


def _redshifts(columns: Columns, header: str) -> Floats:
    z = columns.cells.numbers(header)
    problem = f"a redshift is above 0 and at most {MAX_REDSHIFT:g}. Leave it blank if unknown"
    columns.cells.refuse((z < MIN_REDSHIFT) | (z > MAX_REDSHIFT), header, problem)
    return z


def _brightness(columns: Columns, has_draws: bool) -> str:
    """Choose the column that the user named, or else the luminosity, unless z is to vary."""
    order = ("flux", "luminosity") if has_draws else ("luminosity", "flux")
    named = [role for role in order if role in columns.found]
    role = named[0] if named else next((role for role in order if columns.has(role)), None)
    if role is None:
        raise columns.lacks(
            "an energy flux or a luminosity: call it flux, log10_flux, luminosity or "
            f"log10_luminosity, or {how_to_name('flux')}"
        )
    return role


def _plausible(columns: Columns, role: str) -> Floats:
    values = columns.values(role)
    known, (low, high) = values[~np.isnan(values)], _PLAUSIBLE[role]
    if known.size and not low <= np.median(known) <= high:
        raise InputError(
            f"{columns.cells.name}, column {columns.found[role][0]!r}: a typical {role} of "
            f"{np.median(known):.3g} cannot be in cgs units. State one with --unit {role}=UNIT "
            f"(units= in Python) or, for logarithms, {how_to_name('log10_' + role)}."
        )
    return values


def _index(columns: Columns, role: str) -> Floats:
    values = columns.values(role)
    columns.refuse(abs(values) > 10, role, "no spectrum is that steep. Leave it blank if unknown")
    return values


def _unnamed_beta(columns: Columns) -> Floats:
    values = _index(columns, "beta")
    if 2 * np.sum(values < 0) > np.sum(np.isfinite(values)):
        raise InputError(
            f"{columns.cells.name}, column {columns.found['beta'][0]!r} is mostly negative, so it "
            "may be a Band index or have the other sign. If F_nu ~ nu^-beta does hold, "
            f"{how_to_name('beta')}; otherwise give one index with --beta (beta= in Python)."
        )
    return values


def _without_repeats(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop rows that repeat a named row, and bursts that another catalogue already gives."""
    source = pd.Series(table.index.get_level_values(0))
    table = table.reset_index(drop=True)
    parts = table["grb"].str.upper().str.extract(r"^(?:GRB)?[ _]*(\d{5,6})([A-Z]?)$")
    burst = parts[0].str.zfill(6) + parts[1].replace("", "A")
    measured_first = table["z"].isna().sort_values(kind="stable").index
    owner = source[measured_first].groupby(burst[measured_first]).transform("first").sort_index()
    repeated = (table.duplicated() & (table["grb"] != "")) | (burst.notna() & (source != owner))
    if repeated.any():
        notes.append(f"Rows left out because they repeat a burst: {repeated.sum()}.")
    if (twice := burst[~repeated].dropna().duplicated()).any():
        names = ", ".join(table["grb"][twice.index[twice]][:5])
        notes.append(f"Listed again with other values, and counted each time: {names}.")
    return table[~repeated].reset_index(drop=True)
