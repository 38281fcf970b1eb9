"""From the shock's features and state to its light."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from grbstat.afterglow.compiled.fastmath import LOG2_10, compiled
from grbstat.afterglow.compiled.lanes import WIDTH, load
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.frame import DISTANCE, STRETCH
from grbstat.afterglow.models.jet import compton, ebl, high_energy, zones
from grbstat.afterglow.models.jet.medium import MEDIA
from grbstat.afterglow.models.jet.points import (
    LOG_NU,
    Places,
    Singles,
    block_of,
    features_at,
    row_at,
    scatter,
)
from grbstat.afterglow.models.jet.radiation import P
from grbstat.afterglow.models.jet.shock import Shock
from grbstat.afterglow.models.jet.spectrum import absorbed, spectrum, transparent
from grbstat.afterglow.models.jet.state import GAMMA_M
from grbstat.afterglow.models.nodes import Nodes
from grbstat.arrays import Floats

# In the direct method, light ends at about twice the mean Doppler factor times burn-off.
_BOOST = 1.0


class Jet(Protocol):
    """The settings of a jet that decide its light."""

    @property
    def medium(self) -> str: ...
    @property
    def structure(self) -> str: ...
    @property
    def method(self) -> str: ...
    @property
    def physics(self) -> str: ...
    @property
    def compton(self) -> bool: ...


def steps(jet: Jet, nodes: Nodes, burst: Floats, out: Floats) -> list[Step]:
    """Return the steps that fill `out` with log10 of the forward shock's flux [mJy]."""
    switches = _switches(jet)
    on_the_way = [] if switches is None else ebl.steps(nodes, out)
    if jet.method == "table":
        shock = Shock(jet.medium, jet.structure, nodes, burst, zones.N_ZONE_ROWS)
        arrays = shock.rows, shock.blocks, shock.places, nodes.state, burst, out
        if switches is None:
            return [*shock.steps, Step(_plain, *arrays)]
        settle = Step(zones.settle, shock.rows, burst, switches)
        return [*shock.steps, settle, Step(_shine, *arrays), *on_the_way]

    from grbstat.afterglow.models.jet.direct import log10_luminosity

    def evaluate(state: Floats) -> None:
        stretch = 2.0 ** state[STRETCH]
        rest = nodes.t / stretch, nodes.nu * stretch
        out[:] = log10_luminosity(MEDIA[jet.medium], jet.structure, burst, *rest, switches=switches)
        out[:] += (state[STRETCH] - 2.0 * state[DISTANCE]) / LOG2_10

    return [Step(evaluate, nodes.state), *on_the_way]


def adjusted(jet: Jet, rows: Floats, burst: Floats) -> Floats:
    """Return a `Shock`'s rows, with the spectrum's breaks where the jet's physics puts them."""
    if (switches := _switches(jet)) is None:
        return rows
    padding = (0, zones.N_ZONE_ROWS - len(rows)), (0, -rows.shape[1] % WIDTH)
    settled = np.ascontiguousarray(np.pad(rows, padding), np.float32)
    zones.settle(settled, burst, switches)
    zones.move_cooling_break(settled, burst)
    return settled[: len(rows), : rows.shape[1]].astype(float)


def _switches(jet: Jet) -> Floats | None:
    """Return `zones.switches`, or None if the radiation is just BOXFIT's."""
    is_full = jet.physics == "full"
    if not (is_full or jet.compton):
        return None
    return zones.switches(jet.medium, is_full=is_full, scatters=jet.compton)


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


@compiled
def _shine(
    rows: Singles, blocks: Singles, places: Places, state: Floats, burst: Floats, out: Floats
) -> None:
    stretch, p = state[STRETCH], burst[P]
    for b in range(len(blocks)):
        block = block_of(blocks, b)
        x, features = load(block, LOG_NU) + stretch, features_at(rows, block)
        peak, nu_m, nu_c, _ = features[0]
        gamma_m, thomson = row_at(rows, GAMMA_M, block), row_at(rows, zones.THOMSON, block)
        ratio, cooled = row_at(rows, zones.RATIO, block), row_at(rows, zones.COOLED, block)
        zone = compton.Zone(p, ratio, gamma_m, thomson, 0.5 * (nu_c - nu_m), cooled)
        gamma = 0.5 * (x - nu_m)
        cooling = compton.cooling(zone, gamma)
        x_c, depth = x + 2.0 * cooling, compton.dimming(zone, gamma, cooling) - 2.0 * x
        flux = high_energy.complete(zone, gamma, transparent(features, x, x_c, p) - peak, _BOOST)
        flux = flux + peak - absorbed(features, x, x_c, depth, p)
        scatter(flux * (1.0 / LOG2_10), places, b, out)
