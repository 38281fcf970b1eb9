"""Swift's QDP files: XRT light curves in flux or in counts, and the Burst Analyser's."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from grbstat.afterglow.data.notes import Notes
from grbstat.afterglow.data.options import ReadOptions
from grbstat.errors import InputError
from grbstat.tables import Cells
from grbstat.units import DENSITY, HZ_PER_KEV, energy_range, parse_unit

_READ = re.compile(r"\W*READ\W+TERR", re.I)
_COVERS = re.compile(r"data\W+covers.*", re.I)
_COMMAND = re.compile(r"\W*(READ\W+[ST]ERR|NO\W+NO)\b", re.I)
_NOT_XRT_FLUX = re.compile(r"gamma|ecf|hard|soft|ratio|bat|uvot", re.I)


def is_qdp(cells: Cells) -> bool:
    """Tell whether these are the cells of a QDP file with errors in time."""
    return len(cells.frame.columns) >= 5 and any(map(_READ.match, cells.comments.values()))


def with_preamble(parts: list[Cells]) -> list[Cells]:
    """Give later blocks that have columns of their own the lines that open a QDP file."""
    if not is_qdp(parts[0]):
        return parts
    opening = {
        row: line
        for row, line in parts[0].comments.items()
        if _READ.match(line) or _COVERS.search(line)
    }
    return [p if is_qdp(p) else replace(p, comments={**opening, **p.comments}) for p in parts]


def light_curve(cells: Cells, options: ReadOptions, notes: Notes) -> Cells:
    """Keep the blocks of XRT's light curve, and mark as limits the rows that have no errors."""
    # The last comment before a block names it, if it is not the line of column names.
    starts, titles = [0], [""]
    for row, line in cells.comments.items():
        title = line.strip('!"\t ,;')
        if _COMMAND.match(line) or not re.match(r"time\W", title, re.I):
            starts.append(row)
            titles.append("" if _COMMAND.match(line) else title)
    block = np.searchsorted(starts, cells.frame.index.to_numpy()) - 1
    value = _quantity(cells, options)
    is_other = np.array([bool(_NOT_XRT_FLUX.search(title)) for title in titles])[block]
    is_density = np.array(["dens" in title.lower() for title in titles])[block] & ~is_other
    if is_density.any():
        is_other |= is_density != value.endswith("Jy]")
    others = ", ".join(dict.fromkeys(titles[index] for index in np.unique(block[is_other])))
    if is_other.all():
        raise InputError(f"{cells.name} has no block of that XRT flux, only {others}.")
    notes.count(is_other, f"left out as not XRT flux ({others})")

    word = value[:4]
    names = ["Time [s]", "TimePos", "TimeNeg", value, f"{word}Pos", f"{word}Neg"]
    frame, block = cells.frame[~is_other].iloc[:, :6], block[~is_other]
    frame = frame.set_axis(names[: len(frame.columns)], axis=1)
    cells = replace(cells, frame=frame, has_header=True)
    numbers = frame.iloc[:, 3:].apply(pd.to_numeric, errors="coerce").to_numpy()
    if "erg" in value:
        problem = "that is too bright for erg/cm²/s; count rates need a column called Rate"
        cells.refuse(numbers[:, 0] > 1e-4, value, problem)
    is_limit = np.all(numbers[:, 1:] == 0, axis=1)
    is_limit |= np.array(["limit" in title.lower() for title in titles])[block]
    times = frame.assign(block=block).drop_duplicates([names[0], "block"])
    if times[names[0]].duplicated().any():
        raise InputError(f"{cells.name} has several blocks of flux for the same times. Keep one.")
    return replace(cells, frame=frame.assign(limit=np.where(is_limit, "1", "0")))


def _quantity(cells: Cells, options: ReadOptions) -> str:
    """Return a header for the fourth column: a count rate, a band flux or a flux density."""
    comments = "\n".join(line[:300] for line in cells.comments.values())
    covers = _COVERS.search(comments)
    edges = energy_range(covers[0]) if covers else None
    band = f" ({edges[0] / HZ_PER_KEV:g}-{edges[1] / HZ_PER_KEV:g} keV)" if edges else ""
    is_rate = re.search(r"^\W*time\W.*(\b|_)rate\b", comments, re.I | re.M)
    if is_rate or not re.search("flux|dens", comments, re.I):
        return f"Rate{band} [counts/s]"
    unit = parse_unit(str(options.units.get("flux", "")))
    in_jansky = unit == (DENSITY, 1e3) and options.nu is not None
    if not edges and in_jansky == (options.energy_band is not None):
        raise InputError(
            f"{cells.name} does not say what its fluxes are, and the Burst Analyser titles its two "
            'kinds of file alike. For a band flux in erg/cm²/s give energy_band="0.3-10 keV" (or '
            'its own range). For a flux density give units={"flux": "Jy"}, nu="10 keV" instead.'
        )
    return "Flux [Jy]" if in_jansky and not edges else f"Flux{band} [erg/cm2/s]"
