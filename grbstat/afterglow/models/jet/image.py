"""The image of the forward shock: its centroid's offset and its sizes, for unabsorbed light."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, exp2_single
from grbstat.afterglow.compiled.lanes import WIDTH, at, load, pick, store
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.frame import DISTANCE, STRETCH
from grbstat.afterglow.models.jet.archive import Table
from grbstat.afterglow.models.jet.growth import PLACE
from grbstat.afterglow.models.jet.lookup import MIXTURE, joined, look_up
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.moments import N_MOMENTS, direct_moments
from grbstat.afterglow.models.jet.points import LOG_NU, Places, Singles, block_of, row_at, scatter
from grbstat.afterglow.models.jet.radiation import THETA_OBS, viewing_angle
from grbstat.afterglow.models.jet.shock import Shock
from grbstat.afterglow.models.jet.spectrum import NU_C, NU_M, step
from grbstat.afterglow.models.jet.state import N_ROWS, RADIUS
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

_LOG_MAS_PER_RADIAN = math.log2(math.degrees(3.6e6))


class Image(NamedTuple):
    """The first two moments of the brightness on the sky, in mas.

    Attributes
    ----------
    offset
        The centroid's distance from the burst, toward the nearer jet.
    size_along, size_across
        The standard deviations along and across that direction. A Gaussian's FWHM is 2.355 of them.
    """

    offset: Floats
    size_along: Floats
    size_across: Floats


def steps(
    medium: str, structure: str, method: str, nodes: Nodes, burst: Floats, out: Floats
) -> list[Step]:
    """Return the steps that fill `out` (3, n_points) with the fields of an `Image`."""
    if method == "table":
        shock = Shock(medium, structure, nodes, burst, N_ROWS + N_MOMENTS)
        table = joined(medium, structure, ("_image",))
        return [
            *shock.steps,
            Step(_at_nodes, table, shock.work, shock.course, shock.rows),
            Step(_at_points, shock.rows, shock.blocks, shock.places, nodes.state, burst, out),
        ]

    def evaluate(state: Floats) -> None:
        stretch = 2.0 ** state[STRETCH]
        rest = nodes.t / stretch, nodes.nu * stretch
        out[:] = direct_moments(MEDIA[medium], structure, burst, *rest) * exp2(_log2_mas(state))

    return [Step(evaluate, nodes.state)]


@compiled
def _log2_mas(state: Floats) -> float:
    """Return log2 of the angle that 1 cm subtends."""
    return _LOG_MAS_PER_RADIAN + 2.0 * state[STRETCH] - state[DISTANCE]


@compiled
def _at_nodes(table: Table, work: Singles, course: Singles, rows: Singles) -> None:
    """Add the moments to a shock's rows, from the mixture that it has left in `work`."""
    n, width, found = rows.shape[1], table.shape[-1], at(work, MIXTURE)
    look_up(table, at(work, 0), at(course, PLACE * n), n, found)
    for j in range(0, n, WIDTH):
        for i in range(N_MOMENTS):
            store(rows, (N_ROWS + i) * n + j, pick(at(found, j * width + i), width))


@compiled
def _at_points(
    rows: Singles, blocks: Singles, places: Places, state: Floats, burst: Floats, out: Floats
) -> None:
    unit, sine = _log2_mas(state), np.sin(viewing_angle(burst[THETA_OBS]))
    for b in range(len(blocks)):
        block = block_of(blocks, b)
        x, nu_c = load(block, LOG_NU) + state[STRETCH], row_at(rows, NU_C, block)
        rising, cooled = step(min(row_at(rows, NU_M, block), nu_c) - x), step(x - nu_c)
        radius = row_at(rows, RADIUS, block) + unit
        for i in range(3):
            moment = row_at(rows, N_ROWS + 3 + i, block)
            moment = moment + cooled * (row_at(rows, N_ROWS + 6 + i, block) - moment)
            moment = moment + rising * (row_at(rows, N_ROWS + i, block) - moment)
            angle = exp2_single(radius + moment) if i else exp2_single(radius) * moment * sine
            scatter(angle, places, b, out[i])
