"""Formats that fix their own columns, units and marks: BOXFIT, grbLC, nmma and Swift's QDP."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.afterglow.data.parsers.names import understand
from grbstat.afterglow.data.parsers.times import is_date
from grbstat.afterglow.data.units import HZ_PER_KEV, energy_range
from grbstat.errors import InputError
from grbstat.tables import Cells
from grbstat.tables.numbers import is_number

_QDP_COMMAND = re.compile(r"\W*(READ\W+[ST]ERR|NO\W+NO)\b", re.I)
_NOT_XRT_FLUX = re.compile(r"gamma|ecf|dens|hard|soft|ratio|bat|uvot", re.I)
_NMMA_FILTER = re.compile(r"::|__|^(bessell|2mass|sdss|ztf|x-ray-|radio-)", re.I)


def recognise(cells: Cells, options: ReadOptions, notes: Notes) -> Cells:
    """Return the cells under a header that says all that their format implies."""
    comments = "\n".join(line[:300] for line in cells.comments.values())
    width = len(cells.frame.columns)
    if {"galextcorr", "magerr"} <= {re.sub(r"[\W_]", "", name.lower()) for name in cells.frame}:
        return _grblc(cells)
    if width in (5, 6) and re.search(r"^\W*READ\W+TERR", comments, re.I | re.M):
        return _qdp(cells, comments, notes)
    if cells.has_header or width != 4 or options.columns is not None:
        return cells
    if count := re.search(r"^\W*datapoints\W*=\W*(\d{1,9})", comments, re.I | re.M):
        if int(count[1]) != len(cells):
            notes.add(f"it announces {count[1]} points but holds {len(cells)}")
        return _headed(cells, ["t [s]", "nu [Hz]", "flux [mJy]", "flux_err [mJy]"])
    date, label, *_ = cells.frame.iloc[0]
    if is_date(date) and not is_number(label):
        # Others write these four columns too, and only nmma's filter names vouch for AB.
        is_nmma = any(map(_NMMA_FILTER.search, set(cells.frame.iloc[:, 1])))
        if is_nmma or options.system:
            names = ["date", "filter", "mag [AB]" if is_nmma else "mag", "mag_err"]
            return _headed(cells, names)
    return cells


def _headed(cells: Cells, names: list[str]) -> Cells:
    return replace(cells, frame=cells.frame.set_axis(names, axis=1), has_header=True)


def _grblc(cells: Cells) -> Cells:
    """In grbLC, an error of 0 is a limit, a flag but "no" an outlier, a system but AB Vega."""
    frame = cells.frame.copy()
    for name in cells.frame:
        role = understand(name)[0]
        words = [cell.lower() for cell in cells.text(name)] if role in ("flag", "system") else []
        if role == "mag_err":
            frame["limit"] = np.where(cells.numbers(name) == 0, "1", "0")
        elif role == "flag":
            frame["outlier"] = ["no" if word in ("no", "", "false") else "yes" for word in words]
            del frame[name]
        elif role == "system":
            frame[name] = [
                "AB" if word == "ab" else f"{re.sub('sdss|sloan', '', word)} Vega" for word in words
            ]
    return replace(cells, frame=frame)


def _qdp(cells: Cells, comments: str, notes: Notes) -> Cells:
    """Keep the blocks of XRT flux, and mark as limits the rows that have no errors."""
    if re.search(r"^\W*time\W.*\brate\b", comments, re.I | re.M) or "flux" not in comments.lower():
        raise InputError(
            f"{cells.name} holds count rates or something else that is not a flux. Use the flux "
            "light curve (flux.qdp) from https://www.swift.ac.uk/xrt_curves/."
        )
    # The last comment before a block names it, if it is not the line of column names.
    starts, titles = [0], [""]
    for row, line in cells.comments.items():
        title = line.strip('!"\t ,;')
        if _QDP_COMMAND.match(line) or not re.match(r"time\W", title, re.I):
            starts.append(row)
            titles.append("" if _QDP_COMMAND.match(line) else title)
    block = np.searchsorted(starts, cells.frame.index.to_numpy()) - 1
    is_other = np.array([bool(_NOT_XRT_FLUX.search(title)) for title in titles])[block]
    others = ", ".join(dict.fromkeys(titles[index] for index in np.unique(block[is_other])))
    if is_other.all():
        raise InputError(f"{cells.name} has no block of XRT band flux, only {others}.")
    notes.count(is_other, f"left out as not XRT flux ({others})")

    covers = re.search(r"data\W+covers.*", comments, re.I)
    edges = energy_range(covers[0]) if covers else None
    band = f" ({edges[0] / HZ_PER_KEV:g}-{edges[1] / HZ_PER_KEV:g} keV)" if edges else ""
    names = ["Time [s]", "T_+ve", "T_-ve", f"Flux{band} [erg/cm2/s]", "Fluxpos", "Fluxneg"]
    cells = _headed(replace(cells, frame=cells.frame[~is_other]), names[: len(cells.frame.columns)])
    problem = "that is too bright for erg/cm²/s; count rates cannot be fitted"
    cells.refuse(cells.numbers(names[3]) > 1e-4, names[3], problem)
    is_limit = np.all([cells.numbers(name) == 0 for name in cells.frame.columns[4:]], axis=0)
    is_limit |= np.array(["limit" in title.lower() for title in titles])[block[~is_other]]
    times = cells.frame.assign(block=block[~is_other]).drop_duplicates([names[0], "block"])
    if times[names[0]].duplicated().any():
        raise InputError(f"{cells.name} has several blocks of flux for the same times. Keep one.")
    return replace(cells, frame=cells.frame.assign(limit=np.where(is_limit, "1", "0")))
