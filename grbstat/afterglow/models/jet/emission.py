"""From the shock's features and state to its light."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled
from grbstat.afterglow.compiled.lanes import load
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.frame import DISTANCE, STRETCH
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.points import (
    LOG_NU,
    Places,
    Singles,
    block_of,
    features_at,
    scatter,
)
from grbstat.afterglow.models.jet.radiation import P
from grbstat.afterglow.models.jet.shock import Shock
from grbstat.afterglow.models.jet.spectrum import spectrum
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

if TYPE_CHECKING:
    from grbstat.afterglow.models.jet.model import Jet


def steps(jet: Jet, nodes: Nodes, burst: Floats, out: Floats) -> list[Step]:
    """Return the steps that fill `out` with log10 of the forward shock's flux [mJy]."""
    if jet.method == "table":
        shock = Shock(jet.medium, jet.structure, nodes, burst)
        arrays = shock.rows, shock.blocks, shock.places, nodes.state, burst, out
        return [*shock.steps, Step(_plain, *arrays)]

    from grbstat.afterglow.models.jet.direct import log10_luminosity

    def evaluate(state: Floats) -> None:
        stretch = 2.0 ** state[STRETCH]
        rest = nodes.t / stretch, nodes.nu * stretch
        out[:] = log10_luminosity(MEDIA[jet.medium], jet.structure, burst, *rest)
        out[:] += (state[STRETCH] - 2.0 * state[DISTANCE]) / LOG2_10

    return [Step(evaluate, nodes.state)]


@compiled
def _plain(
    rows: Singles, blocks: Singles, places: Places, state: Floats, burst: Floats, out: Floats
) -> None:
    stretch, p = state[STRETCH], burst[P]
    for b in range(len(blocks)):
        block = block_of(blocks, b)
        x = load(block, LOG_NU) + stretch
        flux = spectrum(features_at(rows, block), x, x, -2.0 * x, p)
        scatter(flux * (1.0 / LOG2_10), places, b, out)
