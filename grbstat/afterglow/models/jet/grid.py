"""The tables' three coordinates, for the opening angle, the viewing angle and time."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, inlined, log2
from grbstat.afterglow.models.jet.radiation import viewing_angle

#: The opening angles that the tables span. A top hat beyond π/2 is a sphere.
NARROWEST, WIDEST_GAUSSIAN = 0.01, 1.6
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
        view = _asinh(0.4 * theta_obs / theta_0) + 1.5 * theta_obs
        view /= _asinh(0.2 * np.pi / theta_0) + 0.75 * np.pi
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
