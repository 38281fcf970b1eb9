"""The jet's dynamics: how it starts, and the snapshots that the solver then makes."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grbstat.afterglow.models.jet.engine import IMPULSE, Engine
from grbstat.afterglow.models.jet.flow import evolve, place_faces
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.sphere import sphere, time_of
from grbstat.afterglow.models.jet.structure import energy_beyond, profile
from grbstat.arrays import Floats

_CELLS = 96
#: Scaled lab times at which the solution ends, by the medium's k.
END = {0.0: 1e6, 2.0: 1e9}
#: The highest Lorentz factor that is followed.
FASTEST = 1e5
#: A coasting jet is self-similar while its shock has less than this share of the energy. The
#: solver takes so many e-folds of time to settle into that state.
_COASTING_SHARE, _SETTLING = 1e-3, 4.0


class Blast(NamedTuple):
    """Snapshots of one hemisphere of a jet, evenly spaced in the logarithm of lab time.

    Attributes
    ----------
    t : (n_times,)
    faces : (n_times, n_cells + 1)
        The mesh, from θ = 0 to π/2.
    state : (n_times, 4, n_cells)
        See `flow.ENERGY`, `MASS`, `LAG` and `TILT`.
    """

    t: Floats
    faces: Floats
    state: Floats
    medium: Medium
    structure: str
    theta_0: float
    slope: float
    engine: Engine


@lru_cache(maxsize=8)
def solve(
    medium: Medium,
    structure: str,
    theta_0: float,
    resolution: float = 1.0,
    engine: Engine = IMPULSE,
    slope: float = 0.0,
) -> Blast:
    """Follow a jet until it is a Sedov-Taylor sphere. `resolution` multiplies every grid."""
    # A sphere has no cocoon.
    medium = medium._replace(cocoon=medium.cocoon * max(math.cos(theta_0), 0.0) ** 2)
    lorentz, share, settled = _beginning(medium, theta_0, engine)
    start = time_of(lorentz, medium) * share ** (1.0 / (3.0 - medium.k))
    step = 0.1 * (1.0 + medium.k / 2.0) / resolution
    t = start * np.exp(np.arange(0.0, math.log(END[medium.k] / start), step))
    is_sharp = structure == "tophat" and theta_0 < np.pi / 2
    centre, least_width = (theta_0, 0.0) if is_sharp else (0.0, 2.0 * theta_0)

    faces = np.empty(round(_CELLS * resolution) + 1)
    place_faces(faces, centre, least_width + 0.5 / lorentz)
    theta = 0.5 * (faces[1:] + faces[:-1])
    state = initial_state(t[:1], theta, medium, structure, theta_0, slope, share)[0]
    mesh, beyond = (centre, least_width), energy_beyond(structure, theta_0, slope)
    meshes, states = evolve(t, faces, state, mesh, medium, step / 3.0, engine, beyond, share)
    kept = slice(np.searchsorted(t, settled), None)
    return Blast(t[kept], meshes[kept], states[kept], medium, structure, theta_0, slope, engine)


def _beginning(medium: Medium, theta_0: float, engine: Engine) -> tuple[float, float, float]:
    """Return the solver's first Lorentz factor and share of the energy, and its first valid time.

    It starts from a Blandford-McKee jet that has not begun to spread. For coasting ejecta that is
    a feeble one ahead of them, which they overtake and which is then forgotten.
    """
    lorentz, share, index = math.hypot(300.0, 30.0 / theta_0), engine.first_share, 3.0 - medium.k
    if engine.lorentz < math.inf:
        share *= _COASTING_SHARE
        settled = time_of(engine.lorentz, medium) * share ** (1.0 / index)
        return max(lorentz, 1.5 * engine.lorentz), share * math.exp(-index * _SETTLING), settled
    if share < 1.0:
        lag = time_of(1.0, medium) * share ** (1.0 / index) / (4.0 * (4.0 - medium.k))
        before_injection = 1.5 * (lag / engine.start) ** (index / (2.0 * index + 2.0))
        lorentz = max(lorentz, min(before_injection, FASTEST))
    return lorentz, share, 0.0


def initial_state(
    t: Floats,
    theta: Floats,
    medium: Medium,
    structure: str,
    theta_0: float,
    slope: float,
    share: float,
) -> Floats:
    """Return the state before lateral flow matters, when each direction is part of a sphere.

    Beyond the edge lies a faint skirt with Γβ ∝ 1/(θ − θ_0), like the one that the solver makes
    by itself. Later times do not depend on it; it gives early light from outside the cone.
    """
    t = t[:, None]
    skirt = 0.07 * (t / time_of(1.0, medium)) ** (1.5 - medium.k / 2.0) / math.sqrt(share)
    outside = np.maximum(theta - theta_0, 0.0)
    if structure == "tophat":
        energy = np.exp(-6.0 * outside) * skirt**2 / (outside**2 + skirt**2)
    else:
        energy = profile(structure, theta, theta_0, slope)
        energy = energy + np.exp(-6.0 * outside) * skirt**2 / (theta**2 + theta_0**2)
    mass, radius, lag = sphere(t, share * energy, medium)
    rows = np.log2([share * energy / (4.0 * np.pi), mass, lag / radius])
    return np.stack([*rows, np.zeros_like(mass)], axis=1)
