"""Reading several sources into one set of measurements."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from grbstat import datasets
from grbstat.afterglow.data import saved, selection
from grbstat.afterglow.data.bands import describe, find_band, label_bands
from grbstat.afterglow.data.corrections import correct, with_error_floor
from grbstat.afterglow.data.named import BURSTS, Burst, find_burst
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import CUTS, ReadOptions
from grbstat.afterglow.data.parsers import omissions, qdp
from grbstat.afterglow.data.parsers.columns import is_header
from grbstat.afterglow.data.parsers.conversion import convert
from grbstat.afterglow.data.photometry import Photometry
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.arrays import Mask
from grbstat.errors import InputError
from grbstat.storage import as_path
from grbstat.tables import read_parts

# A named data set knows its own files, so of the user's options only these reach them.
_FOR_NAMED = (*CUTS, "error_floor", "galactic_av", "keep_flagged", "keep_repeats")


@dataclass(frozen=True)
class _File:
    """A path or a table, with its options and the named burst that it belongs to."""

    source: Any
    options: ReadOptions
    burst: Burst | None


@dataclass(frozen=True)
class _Part:
    """One source's rows. `origin` is the named burst or earlier `Photometry` that they are from."""

    name: str
    table: pd.DataFrame
    options: ReadOptions
    origin: Burst | Photometry | None
    passed_over: list[pd.DataFrame] = field(default_factory=list)  # as in `Converted`


def read(*sources: Any, **options: Any) -> Photometry:
    r"""Read an afterglow's measurements.

    Options hold for every source that does not set its own. Most files need none, and an error
    names any that one does need.

    Parameters
    ----------
    *sources
        Paths, DataFrames, astropy Tables, `Photometry`, or the name of a data set: ``grb970508``,
        ``grb980703``, ``grb990510``, ``grb991208``, ``grb991216`` or ``gw170817``. ``{"file":
        source, ...}`` gives a source options of its own.
    **options
        Any of the following.
    columns
        A list that stands in for a header, like ``["nu [Hz]", "t [d]", "flux [uJy]", "err"]``;
        or a dict from roles to column names or numbers (from 1), like ``{"t": "Epoch"}``.
    units
        Units that the file does not state, by role, like ``{"t": "d", "flux": "uJy"}``.
    trigger
        The burst's time, for a file of dates or MJDs: a date and time in UTC, or an MJD.
    day_first
        Whether 01/02/2021 is in February.
    t
        The time of a file that has no such column, or its exposure, like ``["68 s", "110 s"]``.
    burst
        The burst whose rows to read, from a table of several.
    where
        The rows to read, by a text (or several) in a column, like ``{"instrument": "GROND"}``.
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
    flux_per_count
        The flux [erg/cm²/s] of one count a second, to read X-ray count rates.
    sed
        True if fluxes in erg/cm²/s are points of a spectrum (νF_ν, or E² dN/dE), not band fluxes.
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
    ebl_corrected
        True if the gamma-ray fluxes are already corrected for absorption by the EBL.
    keep_flagged, keep_repeats
        Keep rows that the file flags as outliers, and rows that repeat another.
    t_min, t_max, bands, exclude_bands, exclude_times, limits, error_floor
        Cuts in time (seconds, or like ``"2 d"``) and by band, whether to keep upper limits, and the
        least error as a share of the flux: as in `Photometry.select`.
    decimal, sheet
        The decimal mark, where ``1,234`` is ambiguous; and the worksheet or FITS extension.

    Returns
    -------
    Photometry
        All the rows, in s, Hz and mJy. Its ``notes`` count those that were cut, merged or
        corrected.

    Examples
    --------
    >>> from pathlib import Path
    >>> from grbstat import afterglow
    >>> _ = Path("radio.csv").write_text("t [d],flux [uJy],err\n2,310,30\n5,420,35\n")
    >>> _ = Path("mags.csv").write_text("t [h],filter,mag,err\n3,r,18.9,0.05\n30,r,21.4,0.1\n")
    >>> radio = {"file": "radio.csv", "nu": "8.5 GHz"}
    >>> data = afterglow.read(radio, "mags.csv", system="ab", galactic_av=0.0)
    >>> data.bands
    ('8.5 GHz', 'r')
    >>> data.table["flux"].round(2).tolist()  # mJy
    [0.31, 0.42, 0.1, 0.01]
    """
    ReadOptions.checked(options)
    notes = Notes()
    flat = [s for given in sources for s in (given if isinstance(given, list | tuple) else [given])]
    files = [file for source in flat for file in _files(source, options)]
    if not files:
        raise InputError("Give at least one file, table or name of a data set to read.")
    names = _names([file.source for file in files])
    parts = [_part(file, name, notes) for file, name in zip(files, names, strict=True)]
    in_bands = partial(_in_bands, [rows for part in parts for rows in part.passed_over])
    parts = _apart([part for part in parts if len(part.table)])
    if not parts:
        raise InputError(f"No rows are left. {' '.join(notes.lines)}")
    table = pd.concat([part.table for part in parts], ignore_index=True)
    is_new = len(parts) > 1 or not isinstance(parts[0].origin, Photometry)
    if is_new:
        table["band"] = label_bands(table)
    data = _with_burst(table, parts)

    owner = np.repeat(np.arange(len(parts)), [len(part.table) for part in parts])
    kept = np.zeros(len(table), dtype=bool)
    for index, part in enumerate(parts):
        cuts = part.options.cuts() | {"in_bands": in_bands}
        kept |= selection.cut(data.table, owner == index, notes.about(part.name), **cuts)
    if is_new:
        mergeable = kept & np.array([not part.options.keep_repeats for part in parts])[owner]
        repeated = np.zeros(len(table), dtype=bool)
        repeated[mergeable] = selection.repeats(table[mergeable])
        for index, part in enumerate(parts):
            notes.about(part.name).count(repeated[owner == index], "merged as repeat{s}")
        kept &= ~repeated
        _describe(table[kept], notes)
    for index, part in enumerate(parts):
        if floor := part.options.error_floor:
            rows, about = kept & (owner == index), notes.about(part.name)
            data = replace(data, table=with_error_floor(data.table, rows, floor, about))
    return data.keeping(kept, notes.lines)


def _files(source: Any, shared: Mapping[str, Any]) -> Iterator[_File]:
    options = dict(shared)
    if isinstance(source, Mapping) and "file" in source:
        own = {name: value for name, value in source.items() if name != "file"}
        if own.keys() & {"xrt_ratio", "unabsorbed"}:
            options |= {"xrt_ratio": None, "unabsorbed": None}
        source, options = source["file"], options | own
    checked = ReadOptions.checked(options)
    if not isinstance(source, str | PathLike) or _exists(source):
        yield _File(source, checked, None)
    elif burst := find_burst(str(source)):
        chosen = {name: options[name] for name in _FOR_NAMED if options.get(name) is not None}
        for file, fixed in burst.files.items():
            checked = ReadOptions.checked(burst.options | fixed | chosen)
            yield _File(datasets.fetch(f"afterglow/{file}"), checked, burst)
    else:
        raise InputError(f"{source} is neither a file nor a data set ({', '.join(BURSTS)}).")


def _exists(source: str | PathLike[str]) -> bool:
    """Tell whether a source is a file. A folder of results may well be named after its burst."""
    try:
        path = as_path(source)
        return path.exists() and not path.is_dir()
    except OSError:
        return False


def _names(sources: list[Any]) -> list[str]:
    """Return a different name for each source: a file's own, with its folder if need be."""
    paths = [as_path(s).absolute() if isinstance(s, str | PathLike) else None for s in sources]
    shared = Counter(path.name for path in set(paths) if path)
    names = [
        "the table"
        if path is None
        else f"{path.parent.name}/{path.name}"
        if shared[path.name] > 1
        else path.name
        for path in paths
    ]
    return [_unused(name, set(), names[:index].count(name)) for index, name in enumerate(names)]


def _unused(name: str, used: set[str], earlier: int = 0) -> str:
    numbered = f"{name} ({earlier + 1})".strip() if earlier else name
    return _unused(name, used, earlier + 1) if numbered in used else numbered


def _apart(parts: list[_Part]) -> list[_Part]:
    """Keep apart the sources inside saved photometry, too, from those of the same name."""
    used: set[str] = set()
    result = []
    for part in parts:
        own = set(part.table["source"].unique())
        renamed = {name: _unused(name, used | own) for name in own & used}
        used |= own | set(renamed.values())
        table = part.table.replace({"source": renamed}) if renamed else part.table
        result.append(replace(part, table=table))
    return result


def _part(file: _File, name: str, notes: Notes) -> _Part:
    source, options = file.source, file.options
    if not isinstance(source, Photometry):
        in_memory, notes = not isinstance(source, str | PathLike), notes.about(name)
        tables = read_parts(
            source,
            is_header=lambda names: is_header(names, options),
            need_header=False,
            decimal=options.decimal,
            sheet=options.sheet,
        )
        tables = [replace(cells, name=name) for cells in qdp.with_preamble(tables)]
        is_saved = [saved.is_saved(cells, in_memory=in_memory) for cells in tables]
        if any(is_saved) and len(tables) > 1:
            raise InputError(f"{name} joins saved photometry to another table. Read them apart.")
        if not any(is_saved):
            found = [convert(cells, options, notes, in_memory=in_memory) for cells in tables]
            rows = [part.table for part in found if part.table is not None]
            table = pd.concat(rows, ignore_index=True) if rows else pd.DataFrame()
            table = correct(table, options, notes) if len(table) else table
            passed_over = [rows for part in found for rows in part.passed_over]
            return _Part(name, table, options, file.burst, passed_over)
        source = Photometry(**saved.load(tables[0]))
    notes.lines.extend(source.notes)
    table = source.table.copy()
    if options.dust_corrected:
        table["is_corrected"] |= table["nu"] < X_RAY_EDGE
    return _Part(notes.source, correct(table, options, notes), options, source)


def _in_bands(passed_over: list[pd.DataFrame], table: pd.DataFrame, bands: list[Any]) -> Mask:
    """Return the rows in these bands. The table need not have one whose rows were left unread."""
    rows = np.zeros(len(table), dtype=bool)
    for band in bands:
        try:
            rows |= selection.rows_in_bands(table, [band])
        except InputError:
            if not any(omissions.in_bands(unread, [band]).any() for unread in passed_over):
                raise
    return rows


def _with_burst(table: pd.DataFrame, parts: list[_Part]) -> Photometry:
    """Give the data the name, redshift, host and astrometry that one of their sources brings."""
    origins = [part.origin for part in parts if part.origin is not None]
    if len(redshifts := {origin.z for origin in origins if origin.z is not None}) > 1:
        raise InputError(f"These data are of different bursts, at z = {sorted(redshifts)}.")
    name, z, host, astrometry = (
        next((value for origin in origins if (value := getattr(origin, key)) is not None), None)
        for key in ("name", "z", "host", "astrometry")
    )
    if host is not None and len(parts) > 1:  # more rows may have changed a band's label
        host = replace(host, flux={find_band(table, b): value for b, value in host.flux.items()})
    return Photometry(table, name=name, z=z, host=host, astrometry=astrometry)


def _describe(table: pd.DataFrame, notes: Notes) -> None:
    """Note the bands that join several frequencies, and the rows that dust still dims."""
    nu, filters = table["nu"].to_numpy(), table["filter"].to_numpy(object)
    order = np.argsort(nu, kind="stable")
    codes, bands = pd.factorize(table["band"].to_numpy(object)[order])
    for code, band in enumerate(bands):
        rows = order[codes == code]
        low, high = describe(nu[rows[0]]), describe(nu[rows[-1]])
        if low != high:
            names = ", ".join(filter(None, pd.unique(filters[rows])))
            joined = f"from {low} to {high}" + (f" ({names})" if names else "")
            notes.count(len(rows), f"{joined} share the band {band}")
    is_dimmed = ~table["is_corrected"].to_numpy() & (nu < X_RAY_EDGE)
    for source, count in Counter(table["source"].to_numpy(object)[is_dimmed]).items():
        advice = "give galactic_av=, or dust_corrected=True if they are corrected already"
        notes.about(str(source)).count(
            count, f"used with no correction for Galactic dust; {advice}"
        )
