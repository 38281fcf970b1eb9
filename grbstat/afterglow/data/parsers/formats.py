"""Formats that fix their own columns, units and marks, told apart by their headers."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from grbstat.afterglow.data.filters import AB_ZERO_POINT, find_filter
from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers import qdp, reshaping
from grbstat.afterglow.data.parsers.magnitudes import system_in
from grbstat.afterglow.data.parsers.names import understand
from grbstat.afterglow.data.parsers.times import is_date, is_day_number
from grbstat.tables import Cells
from grbstat.tables.numbers import BLANKS, is_number

_NMMA_FILTER = re.compile(r"::|__|^(bessell|2mass|sdss|ztf|atlas|lsst|x-ray-|radio-)", re.I)


@dataclass(frozen=True)
class Format:
    """Cells under a header that says all that their format implies, and the options it sets.

    `untrusted` holds rows that are to be refused unless the user cuts them, and the reason.
    `doubt` is a note on what the format may state wrongly.
    """

    cells: Cells
    options: ReadOptions
    untrusted: tuple[Sequence[int], str] | None = None
    doubt: str | None = None


Labels = dict[str, str]  # each column's label, by its lower-case letters and digits


def recognise(cells: Cells, options: ReadOptions, notes: Notes) -> Format:
    """Return the table as its format means it."""
    if qdp.is_qdp(cells):
        return Format(qdp.light_curve(cells, options, notes), options.or_else(t_min=0))
    labels = {re.sub(r"[\W_]", "", label.lower()): label for label in cells.frame}
    for signature, adapt in _SIGNATURES:
        if labels.keys() >= set(signature.split()):
            return adapt(cells, labels, options)
    if options.columns is None:
        cells = _boxfit(cells, notes) or _nmma(cells, labels, options) or cells
    options = options.or_else(t=reshaping.stated_exposure(cells))
    cells = reshaping.with_errors_for_bounds(reshaping.one_row_each(cells, options))
    timed = reshaping.with_time(cells, options)
    # At one time and many energies, a flux in erg/cm²/s can only be a point of a spectrum.
    if timed is not cells and "energy" in {label.lower().split(" ")[0] for label in cells.frame}:
        options = options.changed(sed=options.energy_band is None)
    return Format(timed, options)


def _with(cells: Cells, frame: pd.DataFrame) -> Cells:
    return replace(cells, frame=frame, has_header=True)


def _boxfit(cells: Cells, notes: Notes) -> Cells | None:
    comments = "\n".join(line[:300] for line in cells.comments.values())
    count = re.search(r"^\W*datapoints\W*=\W*(\d{1,9})", comments, re.I | re.M)
    if cells.has_header or not count or len(cells.frame.columns) != 4:
        return None
    if int(count[1]) != len(cells):
        notes.add(f"it announces {count[1]} points but holds {len(cells)}")
    names = ["t [s]", "nu [Hz]", "flux [mJy]", "flux_err [mJy]"]
    return _with(cells, cells.frame.set_axis(names, axis=1))


def _nmma(cells: Cells, labels: Labels, options: ReadOptions) -> Cells | None:
    """Others write these four columns too, and only nmma's filter names vouch for AB."""
    rest = list(cells.frame.columns[4:])
    is_headed = re.fullmatch("(time|mjd) filter mag magerror", " ".join(list(labels)[:4]))
    if not is_headed and (cells.has_header or len(cells.frame.columns) != 4):
        return None
    date, label, *_ = cells.frame.iloc[0]
    if is_number(label) or "t" in options.units or any(understand(name)[0] for name in rest):
        return None
    is_nmma = any(map(_NMMA_FILTER.search, set(cells.frame.iloc[:, 1])))
    # Without those names, a number like 61000 could be seconds.
    if (is_date(date) and (is_nmma or options.system)) or (is_day_number(date) and is_nmma):
        names = ["date", "filter", "mag [AB]" if is_nmma else "mag", "mag_err", *rest]
        return _with(cells, cells.frame.set_axis(names, axis=1))
    return None


def _grblc(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    """In grbLC an error of 0 is a limit, a flag but "no" an outlier, and an unknown system Vega."""
    frame, is_uvot, is_ab = cells.frame.copy(), False, False
    for label in cells.frame:
        role, _, unit = understand(label)
        words = cells.frame[label].str.lower()
        if role == "mag_err":
            frame["limit"] = np.where(pd.to_numeric(words, errors="coerce") == 0, "1", "0")
        elif role == "flag":
            frame["outlier"] = np.where(words.isin(["no", "n", "false", *BLANKS]), "no", "yes")
            del frame[label]
        elif role == "instrument":
            is_uvot = words.str.contains("uvot")
        elif role == "system":
            is_ab = words == "ab"
            told = {word: word if system_in(word) else f"{word} Vega" for word in words.unique()}
            frame[label] = words.map(told | dict.fromkeys(BLANKS, "SDSS")).astype(object)
        elif role == "t" and not unit and "t" not in options.units:
            frame = frame.rename(columns={label: f"{label} [s]"})
    doubt = (
        "its UVOT rows are read as AB, as labelled, but grbLC's are often Vega or scaled to one "
        "filter; check them against their source, or cut them"
    )
    found = Format(_with(cells, frame), options.or_else(t_min=0, missing_error="skip"))
    return replace(found, doubt=doubt) if np.any(is_uvot & is_ab) else found


def _grblc_converted(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    """grbLC's conversion relabels every row as AB and dereddened, but shifts no Vega magnitude."""
    found, frame = _grblc(cells, labels, options), cells.frame
    said = frame[labels["system"]].str.lower() + frame[labels["extcorr"]].str.lower()
    if not (said == "aby").all():
        return found
    filters = frame[labels["band"]]
    trusted = [
        label
        for label in filters.unique()
        if label in options.zero_points
        or ((known := find_filter(label)) and known.native == AB_ZERO_POINT and label[0] != "F")
    ]
    problem = (
        "grbLC's converted files call every row AB, although their Vega magnitudes were never "
        "shifted, so only the ugriz rows can be trusted. Read grbLC's raw file (*_mag.txt) instead"
    )
    return replace(found, untrusted=(frame.index[~filters.isin(trusted)].tolist(), problem))


def _forced(cells: Cells, columns: dict[str, pd.Series], options: ReadOptions) -> Format:
    """Forced photometry starts before the burst, and -99 may be a measured flux."""
    frame = pd.DataFrame(columns, dtype=object)
    return Format(_with(cells, frame), options.or_else(t_min=0, flux_sentinel="none"))


def _yes_no(rows: pd.Series) -> pd.Series:
    return rows.map({True: "yes", False: "no"})


def _atlas(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    column = {key: cells.frame[label] for key, label in labels.items()}
    is_bad = pd.to_numeric(column["dujy"], errors="coerce") == 0
    if "err" in column:  # the fit's error code
        is_bad |= pd.to_numeric(column["err"], errors="coerce") > 0
    columns = {
        "MJD": column["mjd"],
        "filter": "ATLAS " + column["f"],
        "flux [uJy]": column["ujy"],
        "flux_err [uJy]": column["dujy"],
        "outlier": _yes_no(is_bad),
    }
    return _forced(cells, columns, options)


def _ztf(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    column = {key: cells.frame[label] for key, label in labels.items()}
    flux, error = column["forcediffimflux"], column["forcediffimfluxunc"]
    has_failed = flux.str.startswith("-99999") | flux.str.lower().isin(BLANKS)
    columns = {
        "JD start" if "exptime" in column else "JD": column["jd"],
        "filter": column["filter"],
        "flux": flux.mask(has_failed, ""),
        "flux_err": error.mask(has_failed, ""),
        "zp": column["zpdiff"],
        "system": pd.Series("AB", index=flux.index),
    }
    if "exptime" in column:
        columns["exptime"] = column["exptime"]
    if "infobitssci" in column:  # bit 25 marks an image with bad calibration
        columns["outlier"] = _yes_no(pd.to_numeric(column["infobitssci"], errors="coerce") >= 2**25)
    return _forced(cells, columns, options)


def _xrt(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    """In the UK Swift Science Data Centre's tables, times are seconds and limits have no errors."""
    frame = cells.frame.rename(columns={labels["time"]: f"{labels['time']} [s]"})
    return Format(_with(cells, frame), options.or_else(t_min=0, error_sentinel=0))


def _redback(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    """redback's optical tables also give each time as an MJD, and each flux over its filter."""
    spare = [labels[key] for key in ("time", "fluxergcm2s", "fluxerror") if key in labels]
    return Format(_with(cells, cells.frame.drop(columns=spare)), options)


def _grbsn(cells: Cells, labels: Labels, options: ReadOptions) -> Format:
    """GRBSN joins papers' tables by column name, so a misspelt name makes a second column."""
    frame = cells.frame.copy()
    for label in cells.frame:
        role = understand(label)[0]
        known = [name for name in frame if understand(name)[0] and not role and len(label) > 7]
        for twin in difflib.get_close_matches(label, known, 1, cutoff=0.9):
            is_filled = ~frame[[label, twin]].map(str.lower).isin(BLANKS)
            if not is_filled.all(axis=1).any() and not re.search(r"\d", label):
                frame[twin] = frame[twin].mask(is_filled[label], frame.pop(label))
    return Format(_with(cells, frame), options)


# The columns that each format must have.
_SIGNATURES: list[tuple[str, Callable[[Cells, Labels, ReadOptions], Format]]] = [
    ("galextcorr magerr", _grblc),
    ("timesec mag magerr band system extcorr", _grblc_converted),
    ("mjd ujy dujy f", _atlas),
    ("jd filter zpdiff forcediffimflux forcediffimfluxunc", _ztf),
    ("time timepos timeneg rate ratepos rateneg", _xrt),
    ("timedays fluxdensitymjy fluxdensityerror", _redback),
    ("time timeunit reference", _grbsn),
]
