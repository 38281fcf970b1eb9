"""What drives the blast wave: ejecta with a finite Lorentz factor, and their supply over time.

By the time T = t − R/c of the shock on the axis, ejecta with a share S(T) of E_iso have reached it.
They move with the shocked gas, and so keep (Γ − 1)/(Γ_0 − 1) of their energy. The shock has the
rest. Every other direction receives the same share of its own energy at the same lab time, so the
wings coast more slowly than the core, at Γ_0 ∝ √E(θ).
"""

from __future__ import annotations

import math
from typing import NamedTuple

from grbstat.afterglow.compiled.fastmath import compiled, inlined, log2
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.sphere import inlined_speed_squared
from grbstat.arrays import Floats

#: Positions in a `burst`, after those in `radiation`. Its times are in the rest frame.
GAMMA_0, T_START, T_STOP, INDEX, SLOPE = range(8, 13)
#: Their values in a jet that does not have them.
NEUTRAL = (math.inf, 1.0, 1.0, 0.0, 0.0)


class Engine(NamedTuple):
    """`coasting_lorentz`, and the scaled times between which the supply grows as T**power."""

    lorentz: float = math.inf
    start: float = 1.0
    stop: float = 1.0
    power: float = 0.0

    @property
    def first_share(self) -> float:
        """The share of the energy that is there from the beginning."""
        return (self.start / self.stop) ** self.power


#: All the energy goes to the shock at once.
IMPULSE = Engine()


@inlined
def coasting_lorentz(burst: Floats, k: float) -> float:
    """Return the Lorentz factor of the gas ahead of coasting ejecta.

    In a uniform medium it rises by a quarter from the shock to the ejecta. The factor here gives
    the light of that exact solution (Blandford & McKee 1976). In a wind the gas moves as one.
    """
    return 1.0 + (burst[GAMMA_0] - 1.0) / (1.11 if k == 0.0 else 1.0)


@inlined
def log2_supplied(burst: Floats, log2_time: float) -> float:
    """Return log2 of the share of E_iso that has been supplied by a rest-frame time."""
    start, stop = log2(burst[T_START]), log2(burst[T_STOP])
    return burst[INDEX] * (min(max(log2_time, start), stop) - stop)


@compiled
def shocked_share(
    engine: Engine, time: float, share: float, energy: float, gain: float, medium: Medium
) -> float:
    """Return the share of E_iso that the ejecta have handed to the shock, at least `share`.

    On the axis the shocked gas has `energy` per unit mass, and would `gain` so much from a share
    of 1. Ejecta that are slower than the shock give it nothing.
    """
    supplied = (min(max(time, engine.start), engine.stop) / engine.stop) ** engine.power
    mass = supplied / (engine.lorentz - 1.0)
    more = 0.0
    for _ in range(4):  # Newton's method; Γ − 1 goes as a power of the energy between ½ and 1.
        u2 = inlined_speed_squared(energy + gain * more, medium)
        lorentz = math.sqrt(1.0 + u2)
        slope = 1.0 + mass * gain * u2 / (2.0 * lorentz * (energy + gain * more))
        more = max(more - (share + more + mass * u2 / (1.0 + lorentz) - supplied) / slope, 0.0)
    return share + more
