"""The bands of the Gaussian process: which frequencies share one, and what it is called."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grbstat.afterglow.data.filters import STANDING_ALONE, find_filter
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import hertz
from grbstat.units import HZ_PER_KEV, LIGHT_SPEED, energy_range

WIDTH = np.log(1.05)  # the most that one band spans, in ln ν
_STEP = 1e-3  # frequencies closer than this, in ln ν, are never parted


def label_bands(table: pd.DataFrame) -> NDArray[np.object_]:
    """Return the band of each row: its commonest filter's name, or else its median frequency.

    A band flux shares a band only with the same range of energy, and a filter that spans others,
    like UVOT's white or none at all, only with itself.
    """
    nu, low, high = (table[name].to_numpy() for name in ("nu", "nu_low", "nu_high"))
    filters = table["filter"].to_numpy(object)
    labels = filters.copy()
    wide = high > low
    if wide.any():
        codes, edges = pd.factorize(low[wide] + 1j * high[wide])
        ranges = [_energies(4, edge.real, edge.imag) for edge in edges]
        labels[wide] = np.array(ranges, dtype=object)[codes]
    narrow = np.flatnonzero(~wide & ~table["filter"].isin(STANDING_ALONE).to_numpy())
    narrow = narrow[np.argsort(nu[narrow], kind="stable")]
    used = set()
    for rows in np.split(narrow, _cuts(np.log(nu[narrow]))) if narrow.size else []:
        names, counts = np.unique(filters[rows][filters[rows] != ""], return_counts=True)
        label = names[counts.argmax()] if counts.size else ""
        if not label or label in used:
            label = describe(nu[rows[(len(rows) - 1) // 2]])
        used.add(label)
        labels[rows] = label
    return labels


def _cuts(ln_nu: Floats) -> list[int]:
    """Part sorted frequencies at their widest gaps, until no part spans more than `WIDTH`."""
    _, starts = np.unique(np.round(ln_nu / _STEP), return_index=True)
    low, high = ln_nu[starts], ln_nu[np.append(starts[1:], len(ln_nu)) - 1]
    gaps = low[1:] - high[:-1]
    cuts, parts = [], [(0, len(starts) - 1)]
    while parts:
        first, last = parts.pop()
        if high[last] - low[first] > WIDTH + 1e-9:
            widest = first + int(gaps[first:last].argmax())
            cuts.append(int(starts[widest + 1]))
            parts += [(first, widest), (widest + 1, last)]
    return sorted(cuts)


def describe(nu: float) -> str:
    """Name a frequency in the unit that its observers use."""
    for top, value, unit in (
        (1e9, nu / 1e6, "MHz"),
        (3e12, nu / 1e9, "GHz"),
        (3e14, LIGHT_SPEED / nu * 1e6, "um"),
        (2.4e16, LIGHT_SPEED / nu * 1e9, "nm"),
    ):
        if nu < top:
            return f"{float(f'{value:.3g}'):g} {unit}"
    return _energies(3, nu)


def _energies(digits: int, *nu: float) -> str:
    """Name a photon's energy, or a range: in keV, or in GeV if it reaches 100 MeV."""
    unit, hz = ("keV", HZ_PER_KEV) if nu[-1] < 9.99e4 * HZ_PER_KEV else ("GeV", 1e6 * HZ_PER_KEV)
    return "-".join(f"{float(f'{each / hz:.{digits}g}'):g}" for each in nu) + f" {unit}"


def band_names(table: pd.DataFrame) -> tuple[str, ...]:
    """Return the bands of a table, by rising frequency."""
    return tuple(table.groupby("band", sort=False)["nu"].median().sort_values(kind="stable").index)


def distances(table: pd.DataFrame, wanted: Any) -> Floats:
    """Return how far each row is from a filter, frequency or energy range, in ln ν.

    A row in the filter itself is nearest, and one that can share no band with it infinitely far.
    """
    text = str(wanted)
    known = find_filter(text)
    nu = known.nu if known else hertz(text) or hertz(f"{text} Hz")
    edges = energy_range(text) or (nu and (nu, nu))
    if not edges:
        return np.full(len(table), np.inf)
    low, high = table["nu_low"].to_numpy(), table["nu_high"].to_numpy()
    distance = np.maximum(abs(np.log(low / edges[0])), abs(np.log(high / edges[1])))
    distance[np.isnan(distance)] = np.inf
    distance[table["filter"].isin(STANDING_ALONE) | bool(known and known.stands_alone)] = np.inf
    if known:
        # To its observers, "ZTF i" is i, although the two are too far apart to share a band.
        kin = [name for name in table["filter"].unique() if name.endswith(f" {known.name}")]
        distance[table["filter"].isin(kin) & (distance > WIDTH)] = WIDTH
        distance[table["filter"] == known.name] = -1
    return distance


def find_band(table: pd.DataFrame, wanted: Any) -> str:
    """Return the band with this label, or that holds this filter, frequency or energy range."""
    bands = table["band"].to_numpy()
    if isinstance(wanted, str) and (bands == wanted).any():
        return wanted
    distance = distances(table, wanted)
    if distance.min() <= WIDTH:
        return str(bands[distance.argmin()])
    raise InputError(f"The data have no band {wanted!r}, only {', '.join(band_names(table))}.")
