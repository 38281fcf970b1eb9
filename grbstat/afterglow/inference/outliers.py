"""Lone outliers: rows that their neighbours in time and frequency contradict.

The screen looks at the data alone, so every model is fitted to the same points with the same
errors, and their evidences compare.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from grbstat.afterglow.inference.gp.kernels import REGIMES
from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.neighbours import FEWEST_NEIGHBOURS, from_neighbours
from grbstat.arrays import Floats, Mask

#: An outlier is at least this many dex, and this many σ, from its neighbours' curve.
LEAST_DEX, LEAST_SIGMA = 0.2, 5.0
#: Nothing real moves one point by so many dex and leaves the next alone.
ABSURD_DEX = 2.0
#: No flare is so brief as to pass between rows this close, in dex of time.
SIMULTANEOUS = 0.03

_CALIBRATION = 0.02  # dex between one observer and the next
_STEEPEST_FADE = 8.0  # the index of an optical flare's decay
_STRONGEST = 2.0  # scintillation, over the usual
_SIMILAR = 0.35  # dex in frequency, within which two bands see the same event


def scintillation(position: Floats) -> Floats:
    """Return the scatter [dex] to expect of scintillation, at rows of `Points.position`.

    In the radio it is 0.18 dex (about 40%) until ten days, and then falls as t^-0.6, while the
    source outgrows the scattering scale. It stands in for poorer calibration at high frequencies.
    """
    late = np.maximum(position[:, 0] - np.log10(864e3), 0.0)
    return 0.18 * 10 ** (-0.6 * late) * (position[:, 3] == REGIMES.index("radio"))


def screened(points: Points) -> tuple[Points, Floats]:
    """Return the points with each outlier's error widened to reach its neighbours.

    Also return, for each row of the table, log10 of an outlier's flux over theirs, or else 0.
    """
    excess, by_row = _outliers(points), np.empty(len(points.rows))
    by_row[points.rows] = excess
    return replace(points, noise=points.noise + excess**2), by_row


def _outliers(points: Points) -> Floats:
    time, band = points.position[:, 0], points.position[:, 2]
    variance = points.noise + _CALIBRATION**2 + (_STRONGEST * scintillation(points.position)) ** 2
    excess, sd = np.zeros(len(time)), np.full(len(time), np.inf)
    for number in range(len(points.bands)):
        own = np.flatnonzero((band == number) & ~points.faint)
        if len(own) > FEWEST_NEIGHBOURS:
            excess[own], sd[own] = _against_neighbours(time[own], points.level[own], variance[own])
    found = np.zeros(len(time))
    for i in np.flatnonzero(np.abs(excess) > np.maximum(LEAST_DEX, LEAST_SIGMA * sd)):
        if _is_contradicted(int(i), points, excess, np.isfinite(sd)):
            found[i] = excess[i]
    return found


def _against_neighbours(time: Floats, level: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Return each level less its neighbours' curve, and that difference's σ.

    σ grows where the neighbours disagree among themselves, as they do beside an outlier, and where
    the whole band is ragged.
    """
    excess, spread, disagreement = from_neighbours(time, level, variance)
    sd = np.sqrt(spread * np.maximum(disagreement, 1.0))
    return excess, sd * max(np.median(np.abs(excess) / sd) / 0.6745, 1.0)


def _is_contradicted(i: int, points: Points, excess: Floats, is_scored: Mask) -> bool:
    """Say whether other rows show that nothing real happened at the time of this one."""
    delay, colour, band, regime = (points.position - points.position[i]).T
    name = REGIMES[int(points.position[i, 3])]
    # A real flash would still show for this long afterwards.
    lasts = max(SIMULTANEOUS, abs(excess[i]) / _STEEPEST_FADE * (name == "optical"))
    similar = is_scored & (regime == 0) & (abs(colour) < _SIMILAR) & (band != 0)
    witnesses = excess[similar & (delay > -SIMULTANEOUS) & (delay < lasts)] / excess[i]
    if len(witnesses):
        return bool(np.median(witnesses) < 1 / 3)

    own = np.flatnonzero(is_scored & (band == 0))
    if i == own[0]:  # a light curve may begin with anything
        return False
    if excess[i] > ABSURD_DEX or i == own[-1]:
        return bool(excess[i] > ABSURD_DEX)
    if name == "xray" and excess[i] < 0:  # unless it is the foot of a flare
        return bool(min(points.level[[i - 1, i + 1]]) - points.level[i] > -excess[i] / 2)
    if name == "xray":
        return bool(delay[i + 1] - delay[i - 1] < 2 * SIMULTANEOUS)
    # A dip has no physical cause, and the radio has no flares beyond scintillation.
    return bool(excess[i] < 0 or name == "radio" or delay[i + 1] < lasts)
