"""Error floors for optical bands whose rows disagree with one another.

A band that is compiled from several telescopes often has errors of 0.01 mag, and calibrations that
differ by ten times that. Left alone, it would raise σ_h for all the data, and the model would bend
to follow its noise. The floors follow from the data alone, so every model sees the same ones.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.neighbours import FEWEST_NEIGHBOURS, from_neighbours
from grbstat.arrays import Floats

#: The floors that are tried [dex].
_FLOORS = np.append(0.0, np.geomspace(0.005, 0.32, 13))
#: A floor must raise the ln likelihood of the rows, each given its neighbours, by this much.
_LEAST_GAIN = 10.0


def floored(points: Points) -> tuple[Points, dict[str, float]]:
    """Return the points with the floors added in quadrature, and each ragged band's floor [dex].

    A factor by which all the errors are too small is left to σ_h.
    """
    bands = {}
    for number, regime in enumerate(points.regimes):
        own = np.flatnonzero((points.position[:, 2] == number) & ~points.faint)
        if regime != "radio" and len(own) > FEWEST_NEIGHBOURS:
            bands[number] = own
    if not bands:
        return points, {}

    def misses(own: np.ndarray, variance: Floats) -> tuple[Floats, Floats]:
        excess, spread, _ = from_neighbours(points.position[own, 0], points.level[own], variance)
        return excess**2 / spread, spread

    squares = np.concatenate([misses(own, points.noise[own])[0] for own in bands.values()])
    scale = max(np.median(squares) / 0.455, 1.0)
    noise, floors = points.noise.copy(), {}
    for number, own in bands.items():
        if points.regimes[number] == "optical":
            tried = (misses(own, scale * noise[own] + floor**2) for floor in _FLOORS)
            costs = np.array([0.5 * np.sum(square + np.log(spread)) for square, spread in tried])
            if costs[0] - costs.min() > _LEAST_GAIN:
                floors[points.bands[number]] = floor = _FLOORS[costs.argmin()] / np.sqrt(scale)
                noise[own] += floor**2
    return replace(points, noise=noise), floors
