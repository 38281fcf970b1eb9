"""The forward shock's spectrum and state at nodes in the observer's time, from the tables."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.lanes import WIDTH, at, load, pick, store
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.frame import DISTANCE, STRETCH
from grbstat.afterglow.models.jet import growth
from grbstat.afterglow.models.jet.archive import FOLDER, Table
from grbstat.afterglow.models.jet.grid import TIMES
from grbstat.afterglow.models.jet.growth import COASTING, PLACE, SHARE, TIME
from grbstat.afterglow.models.jet.lookup import MIXTURE, aligned, joined, look_up, mix
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.points import Singles, arrange, rows_at_points
from grbstat.afterglow.models.jet.radiation import P, scales, units
from grbstat.afterglow.models.jet.spectrum import N_FEATURES, N_STORED, P_PIVOT, SLOPED
from grbstat.afterglow.models.jet.state import N_ROWS, N_STATE
from grbstat.afterglow.models.jet.structure import STRUCTURES
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

_K, _STRUCTURE, _START, _SPAN, _TUNING = range(5)
_FEATURES = N_STORED + N_STATE


class Shock:
    """The steps that fill `rows` (n_rows, n_nodes), and the points that lie among those nodes.

    The first `state.N_ROWS` rows are the spectrum's features and the gas's state, as log2 in the
    rest frame and in cgs units. The peak flux is the observer's, in mJy. `points` has the functions
    that carry a row to the `blocks` of points, and those to their `places`.
    """

    def __init__(
        self,
        medium: str,
        structure: str,
        nodes: Nodes,
        burst: Floats,
        n_rows: int = N_ROWS,
        folder: Path = FOLDER,
    ) -> None:
        times, self.blocks, self.places = arrange(nodes.t, nodes.nu)
        table, clocks, self.plan = constants(medium, structure, folder)
        self.rows = np.zeros((n_rows, len(times)), np.float32)
        self.course = np.zeros((growth.N_COURSE, len(times)), np.float32)
        self.course[TIME] = times
        size = MIXTURE + (len(times) + table.shape[-2] + 5) * _FEATURES
        self.work = aligned(np.zeros(size, np.float32))
        arrays = self.plan, nodes.state, burst, self.work, self.course, self.rows
        self.steps = [Step(_evaluate, table, clocks, *arrays)]

    def at_points(self, out: Floats) -> Step:
        """Return the step that fills `out` (n_rows, n_points) with the first rows."""
        return Step(rows_at_points, self.rows, self.blocks, self.places, out)


@cache
def constants(medium: str, structure: str, folder: Path) -> tuple[Table, Table, Floats]:
    """Return the table, its clocks, and the numbers that the compiled code needs with them."""
    table, k = joined(medium, structure, ("", "_state"), folder), MEDIA[medium].k
    start, end = TIMES[k]
    plan = np.array([k, STRUCTURES.index(structure), start, end - start, *growth.TUNING[medium]])
    return table, aligned(growth.clocks(table[..., N_STORED:])), plan


@compiled
def row_units(burst: Floats, k: float) -> tuple[float, ...]:
    """Return log2 of the rest-frame units of the first four features, and of the state's rows."""
    time, flux, nu_m, nu_c, depth = scales(burst, k)
    length, _, field, gamma_m = units(burst, k)
    return flux, nu_m, nu_c, depth, field, gamma_m, 0.0, 0.0, length, time, 0.0, time


@compiled
def _evaluate(
    table: Table,
    clocks: Table,
    plan: Floats,
    state: Floats,
    burst: Floats,
    work: Singles,
    course: Singles,
    rows: Singles,
) -> None:
    k, n, n_times = plan[_K], rows.shape[1], table.shape[-2]
    unit = row_units(burst, k)
    size = mix(table, int(plan[_STRUCTURE]), burst, work)
    density = (n_times - 3) / plan[_SPAN]
    shift = 1.0 - density * (plan[_START] + unit[-1] + state[STRETCH] + 2.0 * size / (3.0 - k))
    tuning, found = at(plan, _TUNING), at(work, MIXTURE)
    axis = (density, shift, unit[-1], k, n_times)
    growth.follow(clocks, work, found, burst, axis, tuning, course)
    look_up(table, at(work, 0), at(course, PLACE * n), n, found)

    # How each unit grows with the energy, at a fixed medium (see `radiation.scales`).
    length = 1.0 / (3.0 - k)
    field = -0.5 * k * length
    depth = (1.0 - k) * length + field
    powers = (1.0 + field, field, -3.0 * field - 2.0 * length, depth)
    of_state = (field, 0.0, 0.0, 0.0, length, length, 0.0, length)
    excess, flux = burst[P] - P_PIVOT, state[STRETCH] - 2.0 * state[DISTANCE]
    for j in range(0, n, WIDTH):
        here, share = at(found, j * _FEATURES), load(course, SHARE * n + j)
        for row in range(N_FEATURES):
            store(rows, row * n + j, pick(at(here, row), _FEATURES))
        for i in range(len(SLOPED)):
            place, slope = SLOPED[i] * n + j, pick(at(here, N_FEATURES + i), _FEATURES)
            store(rows, place, load(rows, place) + excess * slope)
        for row in range(4):
            gain = powers[row] * share + tuning[row] * load(course, COASTING * n + j)
            store(
                rows, row * n + j, load(rows, row * n + j) + gain + (unit[row] + flux * (row == 0))
            )
        for i in range(N_STATE):
            scaled = pick(at(here, N_STORED + i), _FEATURES)
            store(rows, (N_FEATURES + i) * n + j, scaled + of_state[i] * share + unit[4 + i])
