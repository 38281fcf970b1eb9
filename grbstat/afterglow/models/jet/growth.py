"""Coasting and injection at table speed: the energy that the shock had when its light left it.

The tables are for a shock of constant energy, but they are scale-free, so each time may use its
own. They also tell how fast the gas on the axis was, and how far it lagged behind light, when the
light left. `engine` ties the energy to those two, and the two depend on the energy in turn.
"""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2_single, fused, log2, log2_single
from grbstat.afterglow.compiled.lanes import (
    WIDTH,
    Lanes,
    Pointer,
    at,
    floor,
    load,
    pick,
    sqrt,
    store,
)
from grbstat.afterglow.models.jet.archive import Table
from grbstat.afterglow.models.jet.engine import GAMMA_0, INDEX, T_START, T_STOP
from grbstat.afterglow.models.jet.lookup import reduce
from grbstat.afterglow.models.jet.points import Singles
from grbstat.afterglow.models.jet.state import AXIS_LAG, AXIS_SPEED, DOPPLER, FIELD, SPEED
from grbstat.arrays import Floats

#: The rows of a course: log2 of the nodes' times, their places on the tables' time axis, and log2
#: of the shares of E_iso that are in the shock and that have been supplied. The last three run from
#: 0 to 1: how far the jet coasts, how far it is being fed, and how far we are within its beam.
TIME, PLACE, SHARE, _SUPPLIED, _COASTING, _FED, _BEAMED = range(7)
N_COURSE = 7
_ITERATIONS = 4
#: Room for one clock's nodes in time.
_RUN = 64

TUNING = {"ism": (0.0,) * 24, "wind": (0.0,) * 24}


def clocks(state: Table) -> Table:
    """Return each jet's runs in time of log2 (Γβ)² and log2 of the lag on its axis, and of δ/Γ."""
    speed, doppler = state[..., SPEED - FIELD], state[..., DOPPLER - FIELD]
    beamed = np.exp2(np.minimum(doppler - 0.5 * np.logaddexp2(0.0, 2.0 * speed), 0.0))
    runs = np.stack(
        [2.0 * state[..., AXIS_SPEED - FIELD], state[..., AXIS_LAG - FIELD], beamed], -2
    )
    return np.pad(runs, [(0, 0)] * 4 + [(0, _RUN - runs.shape[-1])])


@fused
def _read(run: Pointer, cell: Lanes, place: Lanes) -> tuple[Lanes, Lanes]:
    """Return a clock's value and its slope."""
    before = pick(run, cell)
    slope = pick(at(run, 1), cell) - before
    return before + slope * (place - cell), slope


@fused
def _ramp(x: Lanes, reach: float) -> tuple[Lanes, Lanes]:
    """Return max(x, 0), rounded over ± `reach`, and its slope."""
    s = min(max(x * (0.5 / reach) + 0.5, 0.0), 1.0)
    return max(x - reach, 0.0) + s * s * s * (2.0 - s) * reach, s * s * (3.0 - 2.0 * s)


@compiled
def follow(
    clocks: Table,
    mixture: Singles,
    count: int,
    work: Pointer,
    burst: Floats,
    axis: tuple[float, float, float, float, int],
    tuning: Pointer,
    course: Singles,
) -> None:
    """Fill a `course` from its times.

    `axis` holds a and b such that log2 t falls at node a log2 t + b when the shock has all of
    E_iso, log2 of the unit of time, k, and the number of nodes.
    """
    (density, shift, time, k, n_times), n = axis, course.shape[1]
    for j in range(0, n, WIDTH):
        store(course, PLACE * n + j, load(course, TIME * n + j) * density + shift)
        for row in range(SHARE, N_COURSE):
            store(course, row * n + j, 0.0)
    coasts, index = burst[GAMMA_0] < math.inf, burst[INDEX]
    if not coasts and index == 0.0:
        return
    reduce(at(clocks, 0), 3 * _RUN, at(mixture, 0), count, work, 3 * _RUN)
    length, fastest = 1.0 / (3.0 - k), log2(burst[GAMMA_0] ** 2 - 1.0)
    start, stop = log2(burst[T_START]) - time, log2(burst[T_STOP]) - time
    for _ in range(_ITERATIONS):
        for j in range(0, n, WIDTH):
            place, share = load(course, PLACE * n + j), load(course, SHARE * n + j)
            supplied, old = load(course, _SUPPLIED * n + j), share
            cell = min(max(floor(place), 0.0), n_times - 2.0)
            speed, slowing = _read(work, cell, place)
            pace = max(slowing * (-density * length), 0.15)
            if index > 0.0:
                lag, ageing = _read(at(work, _RUN), cell, place)
                feedback = index * length * max(ageing * density - 1.0, 0.0)
                lag = (index * (lag + length * share - stop) + feedback * supplied) / (
                    1.0 + feedback
                )
                (late, after), (early, begun) = (
                    _ramp(lag, 0.5),
                    _ramp(lag - index * (start - stop), 0.5),
                )
                more = index * (start - stop) + early - late - supplied
                share, supplied, speed = share + more, supplied + more, speed + pace * more
                store(course, _SUPPLIED * n + j, supplied)
                store(course, _FED * n + j, begun - after)
            if coasts:
                # With all that was supplied the shock would be 2q times as fast as the ejecta.
                q = exp2_single(min(0.5 * (speed + supplied - share - fastest) - 1.0, 60.0))
                root = sqrt(1.0 + q * q)
                coasting = q / root
                miss = share - supplied + 2.0 * log2_single(q + root)
                share = min(share - miss / (1.0 + coasting * (pace - 1.0)), supplied)
                store(course, _COASTING * n + j, coasting)
            store(course, SHARE * n + j, share)
            store(course, PLACE * n + j, place + (old - share) * (density * length))


@fused
def correction(course: Singles, j: int, tuning: Pointer, row: int) -> Lanes:
    """Return what a growing energy adds to one of the first four features, at eight nodes."""
    n = course.shape[1]
    return tuning[row] * load(course, _COASTING * n + j)
