"""The stretches of time in which a regime, a band or a file lies too far from the model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from grbstat.arrays import Floats, Mask

#: A stretch is a misfit if its mean residual is this many σ beyond the tolerance.
LEAST_SIGMA = 3.0
#: One band or one file may be this many dex further off, for its calibration.
CALIBRATION = 0.1
#: So may a single epoch, which is too little to condemn a model; n epochs get 1/n² of it.
ONE_EPOCH = 0.3

_MOST_STRETCHES = 8


class Stretch(NamedTuple):
    """Some `cells` of one regime, band or source, with their mean `residual` [dex]."""

    key: str
    cells: pd.DataFrame
    residual: float
    sigma: float


def misfits(cells: pd.DataFrame) -> list[Stretch]:
    """Return the stretches that miss the model, worst first. No cell is in two of them."""
    columns = {name: cells[name].to_numpy() for name in cells}
    # A limit says something only where the model breaks it.
    is_open = ~columns["is_faint"] | (columns["residual"] < 0)
    groups = list(_groups(columns))
    best = [_worst_window(columns, members & is_open, extra) for _, members, extra in groups]
    found: list[Stretch] = []
    while len(found) < _MOST_STRETCHES:
        worst = max(range(len(groups)), key=lambda i: best[i][0])
        sigma, residual, inside = best[worst]
        if sigma < LEAST_SIGMA:
            break
        found.append(Stretch(groups[worst][0], cells[inside], residual, sigma))
        is_open &= ~inside
        for i, (_, members, extra) in enumerate(groups):
            if (members & inside).any():
                best[i] = _worst_window(columns, members & is_open, extra)
    return found


def _groups(columns: dict[str, Floats]) -> Iterator[tuple[str, Mask, float]]:
    for regime in np.unique(columns["regime"]):
        whole = columns["regime"] == regime
        yield "regime", whole, 0.0
        for key in ("band", "source"):
            values = np.unique(columns[key][whole])
            for value in values if len(values) > 1 else ():
                yield key, whole & (columns[key] == value), CALIBRATION


def _worst_window(
    columns: dict[str, Floats], members: Mask, extra: float
) -> tuple[float, float, Mask]:
    """Try every run of slots. Return the greatest excess in σ, its mean residual and its cells."""
    if not members.any():
        return -np.inf, 0.0, members
    slots, slot = np.unique(columns["slot"][members], return_inverse=True)
    first, last = np.triu_indices(len(slots))

    def summed(values: Floats) -> Floats:
        return over_runs(np.bincount(slot, values[members]))

    def over_runs(values: Floats) -> Floats:
        running = np.append(0.0, np.cumsum(values))
        return running[last + 1] - running[first]

    weight = 1 / columns["variance"]
    total = summed(weight)
    mean = summed(weight * columns["residual"]) / total
    allowed = summed(weight * columns["tolerance"]) / total + extra
    np.maximum.at(epochs := np.zeros(len(slots)), slot, columns["count"][members])
    allowed += ONE_EPOCH / over_runs(epochs) ** 2
    sigma = (np.abs(mean) - allowed) * np.sqrt(total)
    i = sigma.argmax()
    inside = members & (columns["slot"] >= slots[first[i]]) & (columns["slot"] <= slots[last[i]])
    return float(sigma[i]), float(mean[i]), inside
