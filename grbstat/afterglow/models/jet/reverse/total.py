"""The reverse shock's flux from a whole jet. Both methods are this sum, on grids of their own."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled, exp2, fused, log2, log2_single
from grbstat.afterglow.compiled.lanes import WIDTH, load, store
from grbstat.afterglow.compiled.program import Integers, Step
from grbstat.afterglow.models.frame import DISTANCE, STRETCH
from grbstat.afterglow.models.jet import radiation
from grbstat.afterglow.models.jet.radiation import E_ISO, EPS_E_BAR, THETA_0, THETA_OBS, P
from grbstat.afterglow.models.jet.reverse import ejecta, light, patches
from grbstat.afterglow.models.jet.reverse.ejecta import Singles
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

#: The entries of a burst, which begin as `radiation` has them, and their values where it has none.
ENTRIES = {
    **dict.fromkeys(("theta_0", "E_iso", "n_0", "theta_obs", "p"), math.nan),
    **dict.fromkeys(("eps_B_reverse", "eps_e_bar", "xi_N", "Gamma_0", "g", "duration"), math.nan),
    "R_e": 1.0,
    "slope": 0.0,
    "t_injection_start": 1.0,
    "t_injection_stop": 1.0,
    "injection_index": 0.0,
}
_GAMMA_0, _G, _DURATION, _R_E, _SLOPE, _START, _STOP, _INDEX = range(8, 16)
_K, _N_RINGS, _FARTHEST = range(3)


class Grid(NamedTuple):
    """How finely the sum is taken.

    Attributes
    ----------
    knots
        A multiple of the fewest knots in a history.
    circles, arcs
        The widest step between patches (in octaves) and their least number, across a top hat and
        around a ring of a structured jet.
    rings
        The number of those rings.
    farthest
        The counter-jet counts if its core comes within this angle of the line of sight.
    """

    knots: int
    circles: tuple[float, float]
    arcs: tuple[float, float]
    rings: int
    farthest: float


GRIDS = {
    "table": Grid(1, (1.1, 5), (1.2, 2), 18, 2.0),
    "direct": Grid(8, (0.02, 64), (0.2, 20), 160, math.inf),
}
#: More than the octaves that any jet's patches span.
_WIDEST_SPAN = 40.0


@cache
def _arrays(grid: Grid, k: float, is_top_hat: bool) -> tuple[Floats, Singles, Floats]:
    options = np.array([k, 0 if is_top_hat else grid.rings, grid.farthest])
    rule = np.array(grid.circles if is_top_hat else grid.arcs, float)
    return options, ejecta.knots(k, grid.knots), rule


def step(grid: Grid, k: float, is_top_hat: bool, nodes: Nodes, burst: Floats, out: Floats) -> Step:
    """Return the step that fills `out` with log10 of the flux [mJy], from a vector of `ENTRIES`."""
    order = np.argsort(nodes.t, kind="stable")
    order = np.append(order, order[-1:].repeat(-len(order) % WIDTH))
    logs = np.log2([nodes.t[order], nodes.nu[order], np.ones(len(order))])
    arrays = _arrays(grid, k, is_top_hat)
    return Step(_evaluate, *arrays, logs.astype(np.float32), order, nodes.state, burst, out)


@fused
def scale(burst: Floats, k: float, state: Floats) -> tuple[float, ejecta.Shell, light.Units]:
    """Return log2 of the observer's unit of time, the shell on the axis, and the other units."""
    own = burst[: radiation.XI_N + 1].copy()
    # The reverse shock crosses the first ejecta, and not those that are injected later.
    own[E_ISO] *= exp2(burst[_INDEX] * log2(min(burst[_START] / burst[_STOP], 1.0)))
    own[EPS_E_BAR] *= burst[_R_E]
    time, flux, nu_m, nu_c, depth = radiation.scales(own, k)
    _, _, field, gamma_m = radiation.units(own, k)
    stretch = state[STRETCH]
    time, flux = time + stretch, flux + stretch - 2.0 * state[DISTANCE]
    nu_m, nu_c, depth = nu_m - stretch, nu_c - stretch, depth - 2.0 * stretch
    burn_off = nu_m + 2.0 * (radiation.burn_off(field) - gamma_m)
    speed = math.sqrt(burst[_GAMMA_0] ** 2 - 1.0)
    shell = ejecta.Shell(1.0, speed, burst[_DURATION] * exp2(-time), k)
    return time, shell, (flux, nu_m, nu_c, depth, gamma_m, burn_off)


@compiled
def _evaluate(
    options: Floats,
    knots: Singles,
    rule: Floats,
    points: Singles,
    order: Integers,
    state: Floats,
    burst: Floats,
    out: Floats,
) -> None:
    time, axis, units = scale(burst, options[_K], state)
    n, n_rings, most = len(knots), int(options[_N_RINGS]), int(_WIDEST_SPAN / rule[0] + rule[1])
    history, own = np.empty((ejecta.N_ROWS, n), np.float32), np.empty((light.N_SEEN, n), np.float32)
    patch, seen = np.empty((2, most)), np.empty((most, light.N_SEEN, n), np.float32)
    theta_0, view = burst[THETA_0], radiation.viewing_angle(burst[THETA_OBS])
    n_sides = 2 if np.pi - view - theta_0 * (2.0 if n_rings else 1.0) < options[_FARTHEST] else 1
    ring = np.zeros((2, max(n_rings, 1)))
    if n_rings:
        patches.rings(theta_0, burst[_SLOPE], view, axis.speed, ring)
    points[light.FLUX] = 0.0
    for i in range(ring.shape[1]):
        energy = exp2(patches.log2_energy(ring[0, i], theta_0, burst[_SLOPE]))
        shell = ejecta.Shell(energy, axis.speed * math.sqrt(energy), axis.duration, axis.k)
        crossing = ejecta.history(shell, burst[_G], knots, history)
        light.comoving(history, crossing, units, burst[P], own)
        speed = history[ejecta.SPEED, n // 3 - 1]
        for side in range(n_sides):
            angle = np.pi - view if side else view
            if n_rings:
                count = patches.arcs(ring[0, i], ring[1, i], angle, speed, rule, patch)
            else:
                count = patches.circles(min(theta_0, np.pi / 2), angle, speed, rule, patch)
            light.observe(history, own, patch, time + crossing, seen[:count])
            light.shine(seen[:count], burst[P], points)
    total = points[light.FLUX]
    for j in range(0, len(total), WIDTH):
        store(total, j, log2_single(load(total, j)) * (1.0 / LOG2_10))
    for j in range(len(total)):
        out[order[j]] = total[j]


def crossing_times(bursts: Floats, k: float, z: Floats) -> Floats:
    """Return when an observer on the axis sees the shock leave the shell [s], for each burst."""
    return _crossing_times(bursts, k, np.log2(1.0 + z), ejecta.knots(k, 1))


@compiled
def _crossing_times(bursts: Floats, k: float, stretch: Floats, knots: Singles) -> Floats:
    history, state = np.empty((ejecta.N_ROWS, len(knots)), np.float32), np.zeros(3)
    out = np.empty(len(bursts))
    for i in range(len(bursts)):
        state[STRETCH] = stretch[i]
        time, shell, _ = scale(bursts[i], k, state)
        crossing = ejecta.history(shell, bursts[i, _G], knots, history)
        out[i] = exp2(time + crossing) * history[ejecta.LAG, len(knots) // 3 - 1]
    return out
