"""The equal-arrival-time surface: every piece of the jet that an observer sees at one time."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import compiled, exp2, log2
from grbstat.afterglow.models.jet import shell
from grbstat.afterglow.models.jet.dynamics import END, FASTEST, Blast, solve
from grbstat.afterglow.models.jet.engine import GAMMA_0, NEUTRAL, T_START, Engine, coasting_lorentz
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import THETA_0, THETA_OBS, scales, viewing_angle
from grbstat.afterglow.models.jet.shell import (
    AROUND,
    ASIDE,
    NU_C,
    NU_M,
    OPACITY,
    POWER,
    SLIP,
    SPEED,
)
from grbstat.afterglow.models.jet.sphere import inlined_shock_deficit, time_of
from grbstat.arrays import Floats
from grbstat.errors import InputError

#: The angle that resolves the narrowest beam.
_FINEST = 0.5 / FASTEST
#: The area that a piece shows edge-on, relative to face-on, since the shell has a thickness.
_EDGE_ON = 0.2


class Surface(NamedTuple):
    """The pieces of a jet and its counter-jet. Layers vary slowest, so a column is a stride."""

    t: Floats
    lags: Floats
    histories: Floats
    #: For each piece: its row of `lags`, and the snapshot that it last used.
    row: NDArray[np.int64]
    cursor: NDArray[np.int64]
    #: For each piece: 1 − cos(position, line of sight), 1 − cos φ, log2 of solid angle × mass
    #: fraction, and log2 of the solid angle.
    geometry: Floats
    n_layers: int
    #: For each piece, over its radius: its place on the sky along the jet's projected axis, and the
    #: square of its place across.
    sky: Floats
    #: At each of the times `t`: log2 of Γβ and of t − R on the axis.
    axis: Floats
    medium: Medium


def prepare(
    medium: Medium, structure: str, burst: Floats, t: Floats, resolution: float = 1.0
) -> tuple[Surface, Floats]:
    """Return a jet's pieces and the scaled times, for rest-frame times in rising order."""
    unit = 2.0 ** scales(burst, medium.k)[0]
    burst = np.r_[burst, NEUTRAL[len(burst) - GAMMA_0 :]]
    start, stop, index, slope = burst[T_START:].tolist()
    lorentz = float(coasting_lorentz.py_func(burst, medium.k))
    injection = (start / unit, stop / unit, index) if start < stop and index else ()
    engine = Engine(lorentz if lorentz < FASTEST else math.inf, *injection)
    times = t / unit
    earliest = time_of(FASTEST, medium) / (4.0 * (4.0 - medium.k) * FASTEST**2)
    earliest *= engine.lorentz == math.inf
    if times[0] < earliest or times[-1] > 0.5 * END[medium.k]:
        raise InputError(
            f"The direct method follows this jet from {earliest * unit:.2g} to "
            f"{0.5 * END[medium.k] * unit:.2g} s in its rest frame, but was asked for "
            f'{t[0]:.2g} to {t[-1]:.2g} s. method="table" continues the power laws.'
        )
    blast = solve(medium, structure, float(burst[THETA_0]), resolution, engine, slope)
    return surface(blast, viewing_angle(burst[THETA_OBS]), times[0], resolution), times


def surface(blast: Blast, theta_obs: float, earliest: float, resolution: float = 1.0) -> Surface:
    """Divide the jet into pieces, for an observer at θ_obs ≤ π/2 who starts at `earliest`."""
    # The deepest gas is slow and cools slowly, so in some spectra it outshines its share of mass.
    nodes, weights = _gauss(round(5 * resolution))
    fractions, shares = nodes**2, 2.0 * nodes * weights
    parts: list[tuple[Any, ...]] = []
    n_rows = 0
    for angle, n_phi in ((theta_obs, 11), (np.pi - theta_obs, 4 + 7 * math.sin(theta_obs) ** 4)):
        theta, widths = _polar_angles(blast, angle, 0.45 / resolution)
        t, state = shell.history(blast, theta, 0.5 * earliest)
        lags, histories = shell.layers(t, state, theta, angle, fractions, blast.medium)
        geometry = _azimuths(theta, widths, angle, round(n_phi * resolution))
        row = n_rows + len(fractions) * np.repeat(np.arange(len(theta)), geometry.shape[2])
        sine = np.sin(theta)[:, None]
        along = np.sin(angle - theta)[:, None] + sine * math.cos(angle) * geometry[1]
        across = sine**2 * geometry[1] * (2.0 - geometry[1])
        sky = np.reshape([-along if parts else along, across], (2, -1))
        parts.append((lags, histories, row, geometry.reshape(3, -1), sky))
        n_rows += len(lags)
    lags, histories, row = (np.concatenate([part[i] for part in parts]) for i in range(3))
    geometry = np.tile(np.hstack([part[3] for part in parts])[[0, 1, 2, 2]], len(fractions))
    geometry[2] += np.repeat(np.log2(shares), len(row))
    row = (row + np.arange(len(fractions))[:, None]).ravel()
    cursor = np.zeros_like(row)
    sky = np.tile(np.hstack([part[4] for part in parts]), len(fractions))
    axis = shell.on_axis(blast, 0.5 * earliest)
    return Surface(
        t, lags, histories, row, cursor, geometry, len(fractions), sky, axis, blast.medium
    )


@lru_cache
def _gauss(n: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(n)
    return 0.5 * (nodes + 1.0), 0.5 * weights


def _polar_angles(blast: Blast, theta_obs: float, step: float) -> tuple[Floats, Floats]:
    """Return midpoints and widths in θ that crowd toward the line of sight and the jet's edge."""
    is_sharp = blast.structure == "tophat"
    edge = (0.8, min(blast.theta_0, np.pi / 2), 0.003 * blast.theta_0)
    core = (10.0, 0.0, 4.0 * blast.theta_0)
    # Steps are even in a sum of weight × asinh((θ − centre) / scale). The last two terms serve the
    # rings that circle the line of sight, which the azimuths cannot divide, and the slow wings.
    terms = [
        (1.0, theta_obs, _FINEST),
        edge if is_sharp else core,
        (1.0, 0.0, 2.0 * theta_obs + _FINEST),
        (30.0, 0.0, 10.0),
    ]
    weights, centres, scales = np.array(terms).T
    centres, scales = centres[:, None], scales[:, None]
    trial = (centres + scales * np.sinh(np.linspace(-13.0, 13.0, 400))).ravel()
    trial = np.unique(np.clip(trial, 0.0, np.pi / 2))
    stretched = weights @ np.arcsinh((trial - centres) / scales)
    n = math.ceil((stretched[-1] - stretched[0]) / step)
    points = np.interp(np.linspace(stretched[0], stretched[-1], 2 * n + 1), stretched, trial)
    theta = points[1::2]
    density = weights @ (1.0 / np.hypot(theta - centres, scales))
    return theta, (stretched[-1] - stretched[0]) / n / density


def _azimuths(theta: Floats, widths: Floats, theta_obs: float, n: int) -> Floats:
    """Return 1 − μ, 1 − cos φ and log2 of the solid angle, with shape (3, n_theta, n)."""
    nodes, weights = _gauss(n)
    theta, widths = theta[:, None], widths[:, None]
    around = np.sin(theta) * math.sin(theta_obs)
    scale = 2.5 * np.hypot(theta - theta_obs, _FINEST) / np.sqrt(around + 1e-12)
    # φ = scale × sinh(v). The beam reaches large v only when this ring is a thin sliver of it, so
    # v is stretched in its turn.
    span = np.arcsinh(np.arcsinh(np.pi / scale) / 3.0)
    v, dv = 3.0 * np.sinh(span * nodes), 3.0 * np.cosh(span * nodes) * span * weights
    versine = 2.0 * np.sin(0.5 * scale * np.sinh(v)) ** 2
    solid_angle = 2.0 * scale * np.cosh(v) * dv * np.sin(theta) * widths
    away = 2.0 * np.sin(0.5 * (theta - theta_obs)) ** 2 + around * versine
    return np.array([away, versine, np.log2(solid_angle)])


@compiled
def observe(surface: Surface, time: float, pieces: Floats) -> None:
    """Fill the first four rows of `pieces` (8, n_pieces) for one scaled arrival time.

    The rows are log2 of each piece's peak flux, ν_m, ν_c, and optical depth at ν_m times ν_m².
    Calls must come in order of time.
    """
    t, lags, histories = surface.t, surface.lags, surface.histories
    rows, cursor, geometry = surface.row, surface.cursor, surface.geometry
    last = np.uint64(len(t) - 2)
    one = np.uint64(1)
    for piece in range(len(rows)):
        row, i, away = np.uint64(rows[piece]), np.uint64(cursor[piece]), geometry[0, piece]
        late = away * t[i + one] + (1.0 - away) * lags[row, i + one]
        while late < time and i < last:
            i += one
            late = away * t[i + one] + (1.0 - away) * lags[row, i + one]
        cursor[piece] = i
        early = away * t[i] + (1.0 - away) * lags[row, i]
        # ln(time/early) / ln(late/early), by the Padé approximant of each logarithm.
        share = (time - early) * (late + early) / ((time + early) * (late - early))
        for column in range(8):
            before = histories[row, i, column]
            pieces[column, piece] = before + share * (histories[row, i + one, column] - before)
    _boost(geometry, pieces)


@compiled
def _boost(geometry: Floats, pieces: Floats) -> None:
    """Carry each piece's comoving quantities to the observer."""
    n = pieces.shape[1]
    total = facing = 0.0
    for piece in range(n):
        u, away = exp2(pieces[SPEED, piece]), geometry[0, piece]
        aside = pieces[ASIDE, piece] + pieces[AROUND, piece] * geometry[1, piece]
        log_doppler = -log2(1.0 / (math.sqrt(1.0 + u * u) + u) + u * aside)
        # Arrival time per lab time, and the area that the piece shows per r² and steradian.
        pace = max(away + (1.0 - away) * exp2(pieces[SLIP, piece]), 0.5 * min(away, 1.0))
        deficit = inlined_shock_deficit(u)
        cosine = (deficit - aside) / (deficit + aside * (1.0 - deficit))
        area = math.sqrt(cosine * cosine + _EDGE_ON**2)
        power = pieces[POWER, piece] + geometry[2, piece] + 2.0 * log_doppler - log2(pace)
        pieces[POWER, piece] = power
        pieces[NU_M, piece] += log_doppler
        pieces[NU_C, piece] += log_doppler
        pieces[OPACITY, piece] += power - log_doppler - geometry[3, piece] - log2(area)
        weight = exp2(power)
        total += weight
        facing += weight * cosine / area
    # Where gas faces both toward and away from the observer, the near side hides the far side.
    overlap = math.log2(2.0 - (facing / total) ** 2)
    for piece in range(n):
        pieces[OPACITY, piece] += overlap
