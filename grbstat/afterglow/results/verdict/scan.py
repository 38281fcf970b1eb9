"""The stretches of time in which a regime, a band or a file lies too far from the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grbstat.arrays import Floats, Mask

#: How far [dex] a sound model may miss: the jet stays about so near BOXFIT, once it is fitted.
TOLERANCE = 0.15
#: A stretch is a misfit if its mean residual is this many σ beyond the tolerance.
LEAST_SIGMA = 3.0
#: One band or one file may be this many dex further off, for its calibration.
CALIBRATION = 0.1
#: So may a single epoch, which is too little to condemn a model; n epochs get 1/n² of it.
ONE_EPOCH = 0.3

_MOST_STRETCHES = 8


class Stretch(NamedTuple):
    """The cells `inside` some times of one regime, band or source, as `key` says.

    Their mean residual is `dex`, and at its surest and largest it is `peak_dex`, at `t_peak` [s].
    """

    sigma: float
    key: str
    inside: Mask
    dex: float = 0.0
    peak_dex: float = 0.0
    t_peak: float = 0.0


def misfits(cells: pd.DataFrame) -> list[Stretch]:
    """Return the stretches that miss the model, worst first. No cell is in two of them."""
    columns = {str(name): cells[name].to_numpy() for name in cells}
    # A limit says something only where the model breaks it.
    is_open = ~columns["is_faint"] | (columns["residual"] < 0)
    groups = list(_groups(columns))
    best = [_worst_stretch(columns, key, members & is_open) for key, members in groups]
    found: list[Stretch] = []
    while best and len(found) < _MOST_STRETCHES:
        worst = max(best, key=lambda stretch: stretch.sigma)
        if worst.sigma < LEAST_SIGMA:
            break
        found.append(worst)
        is_open &= ~worst.inside
        for i, (key, members) in enumerate(groups):
            if (members & worst.inside).any():
                best[i] = _worst_stretch(columns, key, members & is_open)
    return found


def _groups(columns: dict[str, Any]) -> Iterator[tuple[str, Mask]]:
    for regime in np.unique(columns["regime"]):
        whole = columns["regime"] == regime
        yield "regime", whole
        for key in ("band", "source"):
            values = np.unique(columns[key][whole])
            for value in values if len(values) > 1 else ():
                yield key, whole & (columns[key] == value)


def _worst_stretch(columns: dict[str, Any], key: str, members: Mask) -> Stretch:
    """Try every run of the cells' slots of time, and return the furthest beyond its tolerance."""
    if not members.any():
        return Stretch(-np.inf, key, members)
    slots, slot = np.unique(columns["slot"][members], return_inverse=True)
    weight = 1 / columns["variance"][members]
    total = np.bincount(slot, weight)
    residual, time = (
        np.bincount(slot, weight * columns[name][members]) / total for name in ("residual", "time")
    )
    tolerance = TOLERANCE + CALIBRATION * (key != "regime")
    np.maximum.at(epochs := np.zeros(len(slots)), slot, columns["count"][members])

    firsts, lasts = np.triu_indices(len(slots))

    def summed(values: np.ndarray) -> Floats:
        running = np.append(0.0, np.cumsum(values))
        return running[lasts + 1] - running[firsts]

    mean = summed(total * residual) / summed(total)
    sigma = (np.abs(mean) - tolerance - ONE_EPOCH / summed(epochs) ** 2) * np.sqrt(summed(total))
    i = sigma.argmax()

    # The stretch runs on for as long as the data stay beyond the tolerance.
    signed = np.sign(mean[i]) * residual
    ends = np.flatnonzero(signed <= tolerance)
    start, stop = ends[ends < firsts[i]].max(initial=-1) + 1, ends[ends > lasts[i]]
    run = slice(start, stop.min(initial=len(slots)))
    peak = start + (signed - 2 / np.sqrt(total))[run].argmax()
    inside = members & np.isin(columns["slot"], slots[run])
    dex = np.average(residual[run], weights=total[run])
    return Stretch(
        float(sigma[i]), key, inside, *map(float, (dex, residual[peak], 10 ** time[peak]))
    )
