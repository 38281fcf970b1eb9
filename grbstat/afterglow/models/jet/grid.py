"""The tables' three coordinates, for the opening angle, the viewing angle and time."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, inlined, log2
from grbstat.afterglow.models.jet.radiation import viewing_angle

#: The opening angles that the tables span. A top hat beyond π/2 is a sphere.
NARROWEST, WIDEST_GAUSSIAN = 0.01, 1.6
#: The slopes of a power-law jet's wings that they span.
SHALLOWEST, STEEPEST = 2.0, 10.0
#: log2 of the first and last scaled time, by the medium's k.
TIMES = {0.0: (-38.0, 18.0), 2.0: (-58.0, 22.0)}
#: Where a top hat's edge lies on the viewing-angle axis.
_EDGE = 1.0 / 3.0


@inlined
def _asinh(x: float) -> float:
    return math.copysign(log2(abs(x) + math.sqrt(x * x + 1.0)), x)


@inlined
def _opening(sine: float) -> float:
    # The second term adds nodes where the gap between jet and counter-jet closes.
    return log2(sine) - 0.2 * log2(1.0 - sine * sine + 0.002)


@inlined
def _from_edge(offset: float, theta_0: float, width: float) -> float:
    return _asinh(offset / width) + 1.5 * _asinh(offset / theta_0) + 4.0 * offset


@inlined
def _from_axis(theta_obs: float, core: float) -> float:
    view = _asinh(0.4 * theta_obs / core) + 1.5 * theta_obs
    return view / (_asinh(0.2 * np.pi / core) + 0.75 * np.pi)


@compiled
def locate(is_gaussian: bool, theta_0: float, theta_obs: float) -> tuple[float, float, float]:
    """Return the positions (0 to 1) on the two angular axes, and log2 of the jet's size.

    The time axis is in units of size**(2/(3−k)), which lines up jets of any opening angle once
    they are slow. The viewing-angle axis runs from 0 to π/2. For a top hat its nodes crowd toward
    the edge, where the early flux changes fastest, and the edge always falls on the same node.
    """
    theta_obs = viewing_angle(theta_obs)
    if is_gaussian:
        opening = log2(theta_0 / NARROWEST) / math.log2(WIDEST_GAUSSIAN / NARROWEST)
        view = _from_axis(theta_obs, theta_0)
        return opening, view, log2(theta_0) - 0.5 * log2(1.0 + theta_0 * theta_0)

    theta_0 = min(theta_0, np.pi / 2)
    sine, gap = math.sin(theta_0), np.pi / 2 - theta_0 + 1e-9
    first = _opening(math.sin(NARROWEST))
    opening = (_opening(sine) - first) / (_opening(1.0) - first)
    width = 0.02 * theta_0 * gap
    inside, outside = _from_edge(theta_0, theta_0, width), _from_edge(gap, theta_0, width)
    here = _from_edge(theta_obs - theta_0, theta_0, width)
    # The Möbius map that sends the axis, the edge and the equator to 0, _EDGE and 1.
    near, far = _EDGE * outside * (here + inside), (1.0 - _EDGE) * inside * (outside - here)
    return opening, near / (near + far), log2(sine)


@compiled
def place(
    structure: int, theta_0: float, theta_obs: float, slope: float
) -> tuple[float, float, float, float]:
    """Return the position on the slope's axis, and then what `locate` does.

    `structure` counts along `STRUCTURES`. A power-law jet's size is that of a top hat with about
    the same energy.
    """
    opening, view, size = locate(structure > 0, theta_0, theta_obs)
    if structure < 2:
        return 0.0, opening, view, size
    steepness = log2(slope / SHALLOWEST) / math.log2(STEEPEST / SHALLOWEST)
    wings, excess = log2(1.0 + 2.0 / theta_0**2), 0.5 * slope - 0.999
    size = log2(theta_0) + 0.5 * log2((1.0 - exp2(-excess * wings)) / (2.0 * excess))
    core = theta_0 * math.sqrt(2.0 / slope)
    return steepness, opening, _from_axis(viewing_angle(theta_obs), core), size
