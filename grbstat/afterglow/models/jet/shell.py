"""The shocked gas along fixed directions: its history, and its layers behind the shock.

The solver's shell is thin, but light crosses the real one slowly enough to matter. Each direction
therefore gets a few layers, at fixed fractions m of the enclosed mass, whose profiles pass from
the Blandford-McKee solution to the Sedov-Taylor one.
"""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, exp2, log2
from grbstat.afterglow.models.jet.dynamics import Blast, initial_state
from grbstat.afterglow.models.jet.flow import ENERGY, LAG, MASS, TILT
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.sphere import inlined_speed_squared, speed_squared
from grbstat.arrays import Floats

#: Columns of a layer's history. The first six are log2 of: the peak emissivity per steradian,
#: the comoving ν_m and ν_c, the absorption per emission and area, Γβ, and d(t − r)/dt. The last
#: two are a and b in 1 − cos(velocity, line of sight) = a + b (1 − cos φ).
POWER, NU_M, NU_C, OPACITY, SPEED, SLIP, ASIDE, AROUND = range(8)


def history(blast: Blast, theta: Floats, earliest: float) -> tuple[Floats, Floats]:
    """Return lab times from `earliest` or before, and the state (n_theta, 4, n_times) at them."""
    step = math.log(blast.t[1] / blast.t[0])
    n_before = math.ceil(math.log(blast.t[0] / earliest) / step) + 3
    before = blast.t[0] * np.exp(step * np.arange(-n_before, 0))
    first = min(max(-n_before, 0), len(blast.t) - 3)
    state = np.empty((len(theta), 4, len(before) + len(blast.t) - first))
    _resample(blast.faces[first:], blast.state[first:], theta, state, len(before))
    early = state[:, :, : len(before)]
    if blast.engine.lorentz < math.inf:  # A coasting jet only grows.
        early[:] = state[:, :, len(before), None]
        early[:, [ENERGY, MASS]] += (3.0 - blast.medium.k) * np.log2(before / blast.t[0])
    else:
        jet = blast.medium, blast.structure, blast.theta_0, blast.slope
        early[:] = initial_state(before, theta, *jet, blast.engine.first_share).T
    return np.r_[before, blast.t[first:]], state


def on_axis(blast: Blast, earliest: float) -> Floats:
    """Return log2 of Γβ and of t − R on the axis, at the times of `history`."""
    t, (state,) = history(blast, np.zeros(1), earliest)
    u2 = speed_squared(np.exp2(state[ENERGY] - state[MASS]), blast.medium)
    return np.array([0.5 * np.log2(u2), np.log2(t / (1.0 + np.exp2(-state[LAG])))])


@compiled
def _resample(faces: Floats, states: Floats, theta: Floats, out: Floats, offset: int) -> None:
    """Interpolate each snapshot from its cells' centres to the rising angles `theta`."""
    last = states.shape[2] - 2
    for i in range(len(states)):
        j = 0
        for ray in range(len(theta)):
            while j < last and faces[i, j + 1] + faces[i, j + 2] < 2.0 * theta[ray]:
                j += 1
            share = (2.0 * theta[ray] - faces[i, j] - faces[i, j + 1]) / (
                faces[i, j + 2] - faces[i, j]
            )
            share = min(max(share, 0.0), 1.0)
            for row in range(4):
                below = states[i, row, j]
                out[ray, row, offset + i] = below + share * (states[i, row, j + 1] - below)


@compiled
def layers(
    t: Floats, state: Floats, theta: Floats, theta_obs: float, fractions: Floats, medium: Medium
) -> tuple[Floats, Floats]:
    """Return each layer's lag t − r and its history.

    The shapes are (n_theta × n_layers, n_times) and (n_theta × n_layers, n_times, 8).
    """
    n = len(t)
    lags = np.empty((len(theta) * len(fractions), n))
    out = np.empty((len(lags), n, 8))
    columns = np.empty((8, n))
    log_t = np.log2(t)
    for ray in range(len(theta)):
        offset = theta[ray] - theta_obs
        for layer in range(len(fractions)):
            row = ray * len(fractions) + layer
            _layer(t, log_t, state[ray], fractions[layer], medium, lags[row], columns)
            _aim(state[ray, TILT], theta[ray], offset, math.sin(theta_obs), columns)
            _slip(t, log_t, lags[row], columns[SLIP])
            for i in range(n):
                for column in range(8):
                    out[row, i, column] = columns[column, i]
    return lags, out


@compiled
def _layer(
    t: Floats, log_t: Floats, state: Floats, m: float, medium: Medium, lag: Floats, columns: Floats
) -> None:
    """Fill one layer's lag and its first five columns."""
    k, log_m = medium.k, math.log2(m)
    # log2 of the four-velocity, thermal energy density and density, over their values at the shock.
    log_chi = -(4.0 - k) / (3.0 - k) * log_m
    fast = (
        -0.5 * log_chi,
        -(17 - 4 * k) / (12 - 3 * k) * log_chi,
        -(10 - 3 * k) / (8 - 2 * k) * log_chi,
    )
    if k == 0.0:  # Close to Sedov's solution; in a wind, the exact one is this simple.
        heat = math.log2(0.306 + 0.694 * m)
        # Sedov's centre is infinitely hot and would outshine the rest; a real one is mixed.
        slow = 0.15 * log_m, heat, 0.6 * (heat + math.log2(0.03 + 0.97 * m))
    else:
        slow = 0.25 * log_m, 0.75 * log_m, 0.25 * log_m
    # A layer absorbs only the light from behind it, a share of about m² (whose mean is 1/3).
    log_opacity = math.log2(3.0 * m * m * medium.opacity)
    for i in range(len(t)):
        u2 = inlined_speed_squared(exp2(state[ENERGY, i] - state[MASS, i]), medium)
        lorentz, behind = math.sqrt(1.0 + u2), exp2(state[LAG, i])
        blend = u2 / (u2 + 1.0)
        log_radius = log_t[i] - log2(1.0 + behind)
        log_shocked = log2(4.0 * lorentz) - k * log_radius
        log_u = 0.5 * log2(u2) + slow[0] + blend * (fast[0] - slow[0])
        log_heat = log_shocked + log2(u2 / (1.0 + lorentz)) + slow[1] + blend * (fast[1] - slow[1])
        log_density = log_shocked + slow[2] + blend * (fast[2] - slow[2])
        # ln(R/r), from the volume that the mass outside this layer needs.
        steepness = blend * (4.0 - k) / (3.0 - k) + 1e-6
        depth = (
            medium.thickness
            * (exp2(-steepness * log_m) - 1.0)
            / (steepness * 4.0 * (3.0 - k) * (1.0 + u2))
        )
        depth *= 1.0 + 0.5 * depth
        lag[i] = t[i] * (behind + depth / (1.0 + depth)) / (1.0 + behind)
        log_lorentz = 0.5 * log2(1.0 + exp2(2.0 * log_u))
        log_gamma_m = log_heat - log_density
        brightness = math.log2(medium.flux) - medium.oblique * log2(1.0 + 4.0 * state[TILT, i] ** 2)
        columns[POWER, i] = state[MASS, i] + 0.5 * log_heat - log_lorentz + brightness
        columns[NU_M, i] = 0.5 * log_heat + 2.0 * log_gamma_m + math.log2(medium.nu_m)
        columns[NU_C, i] = 2.0 * (log_lorentz - log_t[i]) - 1.5 * log_heat + math.log2(medium.nu_c)
        columns[OPACITY, i] = log_opacity - log_gamma_m - 2.0 * log_radius
        columns[SPEED, i] = log_u


@compiled
def _aim(tilt: Floats, theta: float, offset: float, sin_obs: float, columns: Floats) -> None:
    """Fill the two columns that give the angle between the flow and the line of sight."""
    sin, cos = math.sin(theta), math.cos(theta)
    half_sin, half_cos = math.sin(0.5 * offset), math.cos(0.5 * offset)
    for i in range(len(tilt)):
        cos_tilt = 1.0 / math.sqrt(1.0 + tilt[i] * tilt[i])
        cos_half = math.sqrt(0.5 + 0.5 * cos_tilt)
        sin_half = 0.5 * tilt[i] * cos_tilt / cos_half
        columns[ASIDE, i] = 2.0 * (half_sin * cos_half + half_cos * sin_half) ** 2
        columns[AROUND, i] = max(sin + cos * tilt[i], 0.0) * cos_tilt * sin_obs


@compiled
def _slip(t: Floats, log_t: Floats, lag: Floats, out: Floats) -> None:
    """Keep the lag rising, so that each arrival time has one solution, and find its slope.

    It falls only where fast gas overruns faint, slow gas. The fast gas keeps its own lag.
    """
    n = len(t)
    least = (t[1] / t[0]) ** 0.2
    for i in range(n - 2, -1, -1):
        lag[i] = min(lag[i], lag[i + 1] / least)
    for i in range(n - 2):
        slope = log2(lag[i + 2] / lag[i]) / (log_t[i + 2] - log_t[i])
        out[i + 1] = log2(min(slope * lag[i + 1] / t[i + 1], 1.5))
    out[0], out[n - 1] = 2.0 * out[1] - out[2], out[n - 2]
