"""Catalogues of bursts: users' tables, published ones or predicted redshifts, joined."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from grbstat.arrays import Floats
from grbstat.datasets import fetch
from grbstat.errors import InputError
from grbstat.population.sample.bursts import BRIGHTNESS
from grbstat.population.sample.columns import OWN_PHOTON_FLUX, Columns
from grbstat.population.sample.published import DATA_SETS, DataSet, data_set
from grbstat.population.sample.quantities import BAT_BAND, Band, as_band, as_choice, check_size
from grbstat.population.sample.rows import ROLES, burst_table


@dataclass(frozen=True, eq=False)
class Catalog:
    """Bursts as `efron_petrosian` takes them. `read` returns one.

    Attributes
    ----------
    table
        ``grb``, ``z`` (NaN if unknown), and ``flux`` [erg/cm²/s], ``luminosity`` [erg/s],
        ``photon_flux`` [ph/cm²/s], ``fluence`` [erg/cm²] or ``e_iso`` [erg]. Where given, also
        ``flux_limit``, ``z_max``, ``beta``, ``e_peak`` [keV, observed], ``band_beta``,
        ``band_min`` and ``band_max`` [keV], ``t90`` [s], ``weights``, ``is_short``, the redshift
        limits ``z_above`` and ``z_below``, and the draws ``z_draw_1``, ``z_draw_2``, ...
    notes
        Which columns were used, and which rows were merged.
    band
        That of the flux limit and of rows without their own, in keV.

    Examples
    --------
    >>> from grbstat import population
    >>> catalog = population.read(population.simulate(50, seed=1).table)
    >>> len(catalog), catalog.z_draws is None
    (50, True)
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    band: Band | None = None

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
    quantity: str | None = None,
    band: Any = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
) -> Catalog:
    r"""Read one catalogue, or join several.

    Parameters
    ----------
    sources
        Paths (delimited text, LaTeX, xlsx, ECSV, FITS), DataFrames, astropy Tables, or
        ``"yu2015"``, ``"ebat6"`` or ``"shoals"``. A burst in two of them is kept once, with its
        measured redshift if either has one.
    columns
        Headers that are not the usual ones, such as ``{"log10_flux": "F11"}``. The keys are the
        quantities in the manual, with ``log10_`` before one whose column holds logarithms. An
        empty header ignores that quantity.
    units
        Such as ``{"luminosity": "1e52 erg/s"}``. By default, the header's, or else cgs and keV.
    quantity
        Which of luminosity, flux, photon_flux, fluence and e_iso to use. By default, the first.
    band
        The two edges, in keV, of the band of the fluxes and their limit.
    decimal, sheet
        The decimal mark or worksheet of a file that leaves it in doubt.

    Returns
    -------
    Catalog

    Examples
    --------
    >>> from pathlib import Path
    >>> from grbstat import population
    >>> _ = Path("sample.csv").write_text("GRB,Redshift,L52\n300101A,1.5,2\n300202B,0.8,0.5\n")
    >>> columns, units = {"luminosity": "L52"}, {"luminosity": "1e52 erg/s"}
    >>> population.read("sample.csv", columns=columns, units=units).table["luminosity"].tolist()
    [2e+52, 5e+51]
    """
    if not sources:
        raise InputError("Give at least one catalogue.")
    quantity = None if quantity is None else as_choice(quantity, "quantity", tuple(BRIGHTNESS))
    tables, notes, band = [], [], as_band(band, "band")
    for source in sources:
        known = data_set(source) or DataSet("")
        if known.columns and quantity not in (None, *known.columns):
            raise InputError(f"{source} is limited in {', '.join(known.columns)}, not {quantity}.")
        named, stated = known.columns | dict(columns or {}), known.units | dict(units or {})
        for part in Columns.of(
            _located(source), ROLES, named, stated, decimal=decimal, sheet=sheet
        ):
            part = replace(part, cells=replace(part.cells, frame=known.tidy(part.cells.frame)))
            tables.append(burst_table(part, quantity, has_band=band is not None))
            tables[-1] = tables[-1].assign(**known.constants)
            notes += _describe(part)
            headers = {header for header, _ in part.found.values()}
            is_bat = bool(headers & {OWN_PHOTON_FLUX, "log10_fluence"})
            band = band or known.band or (BAT_BAND if is_bat else None)
    kinds = {[BRIGHTNESS[name] for name in BRIGHTNESS if name in table][-1] for table in tables}
    if len(kinds) > 1:
        raise InputError(f"The catalogues give {' and '.join(sorted(kinds))}. Give one kind.")
    if len({n for table in tables if (n := table.filter(like="z_draw_").shape[1])}) > 1:
        raise InputError("The catalogues hold different numbers of redshift draws.")
    table = _without_repeats(pd.concat(tables, keys=range(len(tables))), notes)
    return Catalog(table, tuple(notes), band)


def _located(source: Any) -> Any:
    if isinstance(source, str) and source.lower() in DATA_SETS:
        return fetch(DATA_SETS[source.lower()].file)
    if isinstance(source, pd.DataFrame):
        check_size(len(source))
        if source.index.name == "grb" and "grb" not in source:
            return source.reset_index()
    return source


def _describe(part: Columns) -> list[str]:
    used = (f"{'log10_' * is_log}{role} = {name!r}" for role, (name, is_log) in part.found.items())
    notes = [f"Columns of {part.cells.name}: {', '.join(used)}."]
    headers = {header for header, _ in part.found.values()}
    if marked := sum(header in headers for _, header in part.cells.footnoted):
        notes.append(
            f"Numbers taken without their footnote mark, which may mean a limit: {marked}."
        )
    return notes


def _without_repeats(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop rows that repeat a named row, and bursts that another catalogue already gives."""
    source = pd.Series(table.index.get_level_values(0))
    table = table.reset_index(drop=True)
    parts = table["grb"].str.upper().str.extract(r"^(?:GRB)?[ _]*(\d{5,6})([A-Z]?)$")
    burst = parts[0].str.zfill(6) + parts[1].replace("", "A")
    measured_first = table["z"].isna().sort_values(kind="stable").index
    owner = source[measured_first].groupby(burst[measured_first]).transform("first").sort_index()
    repeated = (table.duplicated() & (table["grb"] != "")) | (burst.notna() & (source != owner))
    # A measured burst keeps the predictions that another catalogue makes for it.
    predicted, named = table.filter(regex="^z_(draw|out)").columns, burst.notna()
    if len(predicted):
        spare = table[predicted][named].groupby(burst).transform("first")
        table = table.fillna(spare)
    if repeated.any():
        notes.append(f"Rows left out because they repeat a burst: {repeated.sum()}.")
    if (twice := burst[~repeated].dropna().duplicated()).any():
        names = ", ".join(table["grb"][twice.index[twice]][:5])
        notes.append(f"Listed again with other values, and counted each time: {names}.")
    return table[~repeated].reset_index(drop=True)
