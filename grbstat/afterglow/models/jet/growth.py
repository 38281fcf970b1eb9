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
from grbstat.afterglow.models.jet.engine import GAMMA_0, INDEX, T_START, T_STOP, coasting_lorentz
from grbstat.afterglow.models.jet.lookup import reduce
from grbstat.afterglow.models.jet.points import Singles
from grbstat.afterglow.models.jet.state import AXIS_LAG, AXIS_SPEED, DOPPLER, FIELD, SPEED
from grbstat.arrays import Floats

#: The rows of a course: log2 of the nodes' times, their places on the tables' time axis, log2 of
#: the shares of E_iso that are in the shock and that have been supplied, and from 0 to 1 how far
#: the observer is within the beam of a coasting shock.
TIME, PLACE, SHARE, _SUPPLIED, COASTING = range(5)
N_COURSE = 5
#: Injection takes one more.
_ITERATIONS = 3
#: Room for one clock's nodes in time.
_RUN = 64

#: A shock that gains energy lags differently behind light, and shows a different part of itself.
#: These constants, all log2, make up for that; ``benchmarks/jet_growth.py`` fits them to the direct
#: method. The first four add to the first four features while it coasts. Then come pairs of a
#: constant and a factor on δ/Γ: for its squared speed, for its lag, and for the lag's change with
#: log2(1 + index).
TUNING = {
    "ism": (0.05, 0.42, 0.03, 0.13, -0.44, -0.22, 0.66, 0.68, 0.41, 0.44),
    "wind": (0.25, 0.11, 0.34, 1.31, -0.51, -0.52, 2.18, -0.12, 0.76, -0.28),
}
_SPEED, _LAG, _LAG_PER_INDEX = 4, 6, 8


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
def _first_below(run: Pointer, n_times: int, value: float) -> float:
    """Return the place where a falling clock first has this value, in the table or before it."""
    i = 0
    while i < n_times - 2 and run[i + 1] > value:
        i += 1
    return i + (run[i] - value) / max(run[i] - run[i + 1], 0.1)


@fused
def _ramp(x: Lanes) -> Lanes:
    """Return max(x, 0), rounded between −1 and 1."""
    s = min(max(0.5 * x + 0.5, 0.0), 1.0)
    return max(x - 1.0, 0.0) + s * s * s * (2.0 - s)


@fused
def _supplied(lag: Lanes, feedback: Lanes, old: Lanes, index: float, span: float) -> Lanes:
    """Return log2 of the share that has been supplied.

    `lag` is log2 of T/T_stop at the `old` share, and falls by `feedback` for each unit more.
    """
    lag, damping = lag + feedback * old, 1.0 + index * feedback
    return index * ((_ramp(lag + span * damping) - _ramp(lag)) / damping - span)


@fused
def _unspent(excess: Lanes) -> tuple[Lanes, Lanes]:
    """Return −log2(1 − Γ/Γ_0) and its slope in `excess`, log2 of (Γ/Γ_0)² / (1 − Γ/Γ_0)."""
    q = exp2_single(min(0.5 * excess - 1.0, 60.0))
    root = sqrt(1.0 + q * q)
    return 2.0 * log2_single(q + root), q / root


@compiled
def follow(
    clocks: Table,
    mixture: Singles,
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
    reduce(clocks, at(mixture, 0), 0, 3 * _RUN, work)
    length, fastest = 1.0 / (3.0 - k), log2(coasting_lorentz(burst, k) ** 2 - 1.0)
    stop, span = log2(burst[T_STOP]) - time, log2(burst[T_STOP] / burst[T_START])
    later = tuning[_LAG] + log2(1.0 + index) * tuning[_LAG_PER_INDEX] - stop
    later_in_beam = tuning[_LAG + 1] + log2(1.0 + index) * tuning[_LAG_PER_INDEX + 1]
    if coasts:
        # Newton's method needs a close start. While it coasts, a shock stays at one scaled time.
        stuck = _first_below(work, n_times, fastest - tuning[_SPEED])
        for j in range(0, n, WIDTH):
            place = load(course, PLACE * n + j)
            store(course, SHARE * n + j, min(place - stuck, 0.0) * (1.0 / (density * length)))
            store(course, PLACE * n + j, max(place, stuck))
    for _ in range(_ITERATIONS + (index > 0.0)):
        for j in range(0, n, WIDTH):
            place, share = load(course, PLACE * n + j), load(course, SHARE * n + j)
            supplied, old = load(course, _SUPPLIED * n + j), share
            cell = min(max(floor(place), 0.0), n_times - 2.0)
            beamed = _read(at(work, 2 * _RUN), cell, min(max(place, 0.0), n_times - 1.0))[0]
            more = share * 0.0
            if index > 0.0:
                lag, ageing = _read(at(work, _RUN), cell, place)
                lag = lag + length * share + (later + later_in_beam * beamed)
                feedback = length * max(ageing * density - 1.0, 0.0)
                more = _supplied(lag, feedback, supplied, index, span) - supplied
                share, supplied = share + more, supplied + more
                store(course, _SUPPLIED * n + j, supplied)
            if coasts:  # One step of Newton's method.
                speed, slowing = _read(work, cell, place)
                pace = max(slowing * (-density * length), 0.15)
                speed = speed + pace * more + tuning[_SPEED + 1] * beamed
                unspent, slope = _unspent(speed + supplied - share + (tuning[_SPEED] - fastest))
                miss = share - supplied + unspent
                share = min(share - miss / (1.0 + slope * (pace - 1.0)), supplied)
                store(course, COASTING * n + j, slope * beamed)
            store(course, SHARE * n + j, share)
            store(course, PLACE * n + j, place + (old - share) * (density * length))
