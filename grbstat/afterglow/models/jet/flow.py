"""The solver: a thin shell with lateral flow, after Wang et al. (2024, arXiv:2402.19359).

Each direction θ holds an energy (less rest mass), a swept-up mass, a lateral momentum and a
radius. They move across a mesh that is finest where the jet's edge is sharp, and that relaxes as
the jet slows, so that every decade of time takes a similar number of steps.
"""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_E, compiled, exp2, inlined, log2
from grbstat.afterglow.models.jet.engine import Engine, shocked_share
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.sphere import inlined_shock_deficit, inlined_speed_squared
from grbstat.arrays import Floats

#: Rows of a state: log2 of the energy and the mass per steradian, log2(t/R − 1), and β_θ/β.
ENERGY, MASS, LAG, TILT = range(4)
#: The row after the four fluxes across a face.
_PRESSURE = 4

_COURANT = 0.5


@compiled
def place_faces(faces: Floats, centre: float, width: float) -> None:
    """Space the faces evenly in asinh((θ − centre) / width)."""
    first = -math.asinh(centre / width) * LOG2_E
    step = (math.asinh((np.pi / 2 - centre) / width) * LOG2_E - first) / (len(faces) - 1)
    for j in range(len(faces)):
        grown = exp2(first + j * step)
        faces[j] = centre + 0.5 * width * (grown - 1.0 / grown)
    faces[0], faces[-1] = 0.0, np.pi / 2


@inlined
def _sine(x: float) -> float:
    """Return sin x to 1e-7 for |x| ≤ π/2, in a form that vectorises."""
    s = x * x
    return x * (1 - s / 6 * (1 - s / 20 * (1 - s / 42 * (1 - s / 72 * (1 - s / 110)))))


@inlined
def _pressure(beta2: float, medium: Medium) -> float:
    """Return the shell's pressure per unit mass, as in the Blandford-McKee solution."""
    return (3.0 - medium.k) / (5.0 - medium.k) * beta2


@inlined
def _solid_angle(low: float, high: float) -> float:
    return 2.0 * _sine(0.5 * (high + low)) * _sine(0.5 * (high - low))


@compiled
def evolve(
    times: Floats,
    faces: Floats,
    state: Floats,
    mesh: tuple[float, float],
    medium: Medium,
    longest_step: float,
    engine: Engine,
    beyond: Floats,
    share: float,
) -> tuple[Floats, Floats]:
    """Advance the cells' totals with Heun's method, and return the mesh and state at `times`.

    The shock starts with this `share` of the energy. The `engine` adds the rest, spread over the
    angles as `structure.energy_beyond` describes.
    """
    n = state.shape[1]
    all_faces, states = np.empty((len(times), n + 1)), np.empty((len(times), 4, n))
    totals, trial, rates = np.zeros((4, n)), np.empty((4, n)), np.empty((4, n))
    moved, drift, work = np.empty(n + 1), np.zeros(n + 1), np.zeros((4, 5, n + 1))
    supply, first = np.empty(n), share
    for j in range(n):
        solid_angle = _solid_angle(faces[j], faces[j + 1])
        totals[ENERGY, j] = exp2(state[ENERGY, j]) * solid_angle
        totals[MASS, j] = exp2(state[MASS, j]) * solid_angle
        totals[LAG, j] = totals[ENERGY, j] * state[LAG, j]

    t, allowed, width = times[0], 1e-3 * longest_step * times[0], 0.0
    for i in range(len(times)):
        while t < times[i] * (1.0 - 1e-12):
            dt = (times[i] - t) / math.ceil((times[i] - t) / min(allowed, longest_step * t))
            u = math.sqrt(inlined_speed_squared(totals[ENERGY, 0] / totals[MASS, 0], medium))
            wanted = mesh[1] + min(0.5 / u, 3.0)
            # Relaxing toward the wanted width keeps the mesh's own speed below the flow's.
            width = width * (wanted / width) ** (3.0 * dt / t) if width > 0.0 else wanted
            place_faces(moved, mesh[0], width)
            for j in range(n + 1):
                drift[j] = (moved[j] - faces[j]) / dt
            _describe(totals, faces, medium, state)
            _rates(state, faces, drift, t, medium, rates, work)
            for row in range(4):
                for j in range(n):
                    trial[row, j] = totals[row, j] + dt * rates[row, j]
            t += dt
            faces, moved = moved, faces
            if share < 1.0:
                _spread(beyond, faces, supply)
                first = _drive(trial, supply, t, share, engine, medium)
            _describe(trial, faces, medium, state)
            fastest = _rates(state, faces, drift, t, medium, rates, work)
            allowed = min(_COURANT / fastest, 2.0 * allowed)
            for row in range(4):
                for j in range(n):
                    totals[row, j] = 0.5 * (totals[row, j] + trial[row, j] + dt * rates[row, j])
            if share < 1.0:
                share = _drive(totals, supply, t, 0.5 * (share + first), engine, medium)
        _describe(totals, faces, medium, states[i])
        for j in range(n + 1):
            all_faces[i, j] = faces[j]
    return all_faces, states


@compiled
def _spread(beyond: Floats, faces: Floats, supply: Floats) -> None:
    """Find the energy that the ejecta have for each cell."""
    i, inner = 0, beyond[1, 0]
    for j in range(len(supply)):
        versine = min(_solid_angle(0.0, faces[j + 1]), beyond[0, -1])
        while beyond[0, i + 1] < versine:
            i += 1
        part = (beyond[0, i + 1] - versine) / (beyond[0, i + 1] - beyond[0, i])
        outer = beyond[1, i + 1] + part * (beyond[1, i] - beyond[1, i + 1])
        supply[j], inner = max(inner - outer, 0.0), outer


@compiled
def _drive(
    totals: Floats, supply: Floats, t: float, share: float, engine: Engine, medium: Medium
) -> float:
    """Add the energy that the ejecta now give up, and return the shock's new share."""
    energy, mass = totals[ENERGY, 0], totals[MASS, 0]
    lag = t / (1.0 + exp2(-totals[LAG, 0] / energy))
    new = shocked_share(engine, lag, share, energy / mass, supply[0] / mass, medium)
    for j in range(len(supply)):
        growth = 1.0 + (new - share) * supply[j] / totals[ENERGY, j]
        totals[ENERGY, j] *= growth
        totals[LAG, j] *= growth
    return new


@compiled
def _describe(totals: Floats, faces: Floats, medium: Medium, state: Floats) -> None:
    """Turn the totals (energy, mass, energy × lag, lateral momentum) into a state."""
    for j in range(state.shape[1]):
        energy, mass = totals[ENERGY, j], totals[MASS, j]
        solid_angle = _solid_angle(faces[j], faces[j + 1])
        u2 = inlined_speed_squared(energy / mass, medium)
        beta2 = u2 / (1.0 + u2)
        inertia = energy + mass * (1.0 + _pressure(beta2, medium))
        state[ENERGY, j] = log2(energy / solid_angle)
        state[MASS, j] = log2(mass / solid_angle)
        state[LAG, j] = totals[LAG, j] / energy
        state[TILT, j] = totals[TILT, j] / (inertia * math.sqrt(beta2))


@compiled
def _rates(
    state: Floats,
    faces: Floats,
    drift: Floats,
    t: float,
    medium: Medium,
    rates: Floats,
    work: Floats,
) -> float:
    """Find the rate of change of each total, and return the fastest signal in cells per time."""
    n = state.shape[1]
    # At each face: the state on one side, the jump in the totals' densities, and the fluxes.
    edge, jump, flux = work[0], work[1], work[2]
    speed, crossing = work[3, 0], work[3, 1]
    for row in range(5):
        for j in range(n + 1):
            jump[row, j] = flux[row, j] = speed[j] = 0.0

    # Rusanov fluxes across the moving faces, from the state on the left and then on the right.
    for side in range(2):
        for row in range(4):
            _reconstruct(state[row], 1.0 - 2.0 * side, edge[row])
        _add_side(work, side, drift, t, medium)
    for row in range(4):
        for j in range(n + 1):
            flux[row, j] = (flux[row, j] + speed[j] * jump[row, j]) * _sine(faces[j])
        flux[row, n] = 0.0
    # The axis and the equator are mirrors, which have had only one side's half.
    flux[_PRESSURE, 0] *= 2.0
    flux[_PRESSURE, n] *= 2.0

    # The extra drag belongs to a jet; the slow remnant that it leaves has none.
    on_axis = inlined_speed_squared(exp2(state[ENERGY, 0] - state[MASS, 0]), medium)
    drag = 1.0 + (medium.drag - 1.0) * on_axis / (on_axis + 0.03**2)
    for j in range(n):
        energy, mass, lag = exp2(state[ENERGY, j]), exp2(state[MASS, j]), exp2(state[LAG, j])
        tilt, radius = state[TILT, j], t / (1.0 + lag)
        u2 = inlined_speed_squared(energy / mass, medium)
        u, lorentz = math.sqrt(u2), math.sqrt(1.0 + u2)
        beta, shock_speed = u / lorentz, 4.0 * u * lorentz / (4.0 * u2 + 3.0)
        secant = math.sqrt(1.0 + tilt * tilt)
        outward = shock_speed / secant
        falling_behind = inlined_shock_deficit(u) + outward * tilt * tilt / (1.0 + secant)
        inertia = energy + mass * (1.0 + _pressure(beta * beta, medium))
        step = faces[j + 1] - faces[j]
        solid_angle = _solid_angle(faces[j], faces[j + 1])
        swept = (radius * radius if medium.k == 0.0 else 1.0) * shock_speed * secant
        push = (flux[_PRESSURE, j] - flux[_PRESSURE, j + 1]) / step
        rates[ENERGY, j] = 0.0
        rates[MASS, j] = solid_angle * swept
        rates[LAG, j] = solid_angle * energy * LOG2_E * (falling_behind / lag - outward) / radius
        rates[TILT, j] = (
            solid_angle * (push - drag * inertia * tilt * beta * beta / secant) / radius
        )
        crossing[j] = max(speed[j], speed[j + 1]) / step
    for row in range(4):
        for j in range(n):
            rates[row, j] += flux[row, j] - flux[row, j + 1]
    fastest = 1e-9 / t
    for j in range(n):
        fastest = max(fastest, crossing[j])
    return fastest


@compiled
def _reconstruct(cells: Floats, sign: float, edge: Floats) -> None:
    """Find the value at each cell's upper (sign 1) or lower face, with van Leer's limiter."""
    n = len(cells)
    edge[0], edge[n - 1] = cells[0], cells[n - 1]
    for j in range(n - 2):
        below, above = cells[j + 1] - cells[j], cells[j + 2] - cells[j + 1]
        half = max(below * above, 0.0) * (below + above) / ((below + above) ** 2 + 1e-200)
        # A steeper slope in a logarithm could drain a cell in one step.
        edge[j + 1] = cells[j + 1] + sign * min(max(half, -0.7), 0.7)


@compiled
def _add_side(work: Floats, side: int, drift: Floats, t: float, medium: Medium) -> None:
    """Add to each face half of the flux and pressure from its left (side 0) or its right."""
    edge, jump, flux, speed = work[0], work[1], work[2], work[3, 0]
    sign, shift = 1.0 - 2.0 * side, 1 - side
    for j in range(len(speed) - 1):
        energy, mass = exp2(edge[ENERGY, j]), exp2(edge[MASS, j])
        curvature = (1.0 + exp2(edge[LAG, j])) / t
        u2 = inlined_speed_squared(energy / mass, medium)
        beta2 = u2 / (1.0 + u2)
        pressure = mass * _pressure(beta2, medium)
        inertia = energy + mass + pressure
        lateral = edge[TILT, j] * math.sqrt(beta2)
        turning = lateral / math.sqrt(1.0 + edge[TILT, j] ** 2) * curvature
        face = np.uint64(j + shift)
        relative = turning - drift[face]
        power = energy * relative + pressure * turning
        flux[ENERGY, face] += 0.5 * power
        flux[MASS, face] += 0.5 * mass * relative
        flux[LAG, face] += 0.5 * power * edge[LAG, j]
        flux[TILT, face] += 0.5 * inertia * lateral * relative
        flux[_PRESSURE, face] += 0.5 * pressure
        jump[ENERGY, face] += 0.5 * sign * energy
        jump[MASS, face] += 0.5 * sign * mass
        jump[LAG, face] += 0.5 * sign * energy * edge[LAG, j]
        jump[TILT, face] += 0.5 * sign * inertia * lateral
        sound = math.sqrt(2.0 * pressure / inertia) * curvature
        speed[face] = max(speed[face], abs(relative) + sound)
