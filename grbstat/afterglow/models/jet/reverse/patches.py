"""Quadrature over a jet's face. A patch is 1 − cos(angle to the observer), and a solid angle."""

from __future__ import annotations

import math

import numpy as np

from grbstat.afterglow.compiled.fastmath import LN2, compiled, exp2, fused, inlined, log2
from grbstat.arrays import Floats

#: Wings that are slower than this Γβ are left out.
SLOWEST = 0.3
#: The finest angle that the patches follow, times the gas's Γβ.
_BEAM = 0.75
_TRIALS = 32


@fused
def _cells(span: float, rule: Floats, out: Floats) -> int:
    """Fill in nodes and widths from 0 to `span`, finest at the bright end, and count them.

    `rule` is the widest step, and the fewest nodes. The last cell is cut short, so that the sum
    does not jump when their number changes.
    """
    step, low, n = min(rule[0], span / _place(rule[1])), 0.0, 0
    while low < span * (1.0 - 1e-9) and n < out.shape[1]:
        high = min(step * _place(n + 1.0), span)
        share = (high - low) / (step * _place(n + 1.0) - low)
        out[0, n], out[1, n] = low + share * (step * _place(n + 0.5) - low), high - low
        low, n = high, n + 1
    return n


@inlined
def _place(j: float) -> float:
    return j * (j + 0.5) / (j + 2.0)


@inlined
def _versine(angle: float) -> float:
    return 2.0 * math.sin(0.5 * angle) ** 2


@inlined
def _asinh(x: float) -> float:
    """Return asinh(x) / ln 2, in a form that vectorises."""
    return math.copysign(log2(abs(x) + math.sqrt(1.0 + x * x)), x)


@compiled
def circles(theta_0: float, theta_obs: float, speed: float, rule: Floats, out: Floats) -> int:
    """Fill in a top hat's patches: the parts of circles about the line of sight that lie in it.

    They crowd toward the observer, down to the width of the beam of gas at this Γβ. Return
    their number.
    """
    beam = 0.5 * (_BEAM / speed) ** 2
    nearest = _versine(max(theta_obs - theta_0, 0.0)) + beam
    span = log2((_versine(min(theta_obs + theta_0, np.pi)) + beam) / nearest)
    cos, sin, edge = math.cos(theta_obs), math.sin(theta_obs), _versine(theta_0)
    aside = _versine(theta_obs) - edge
    n = _cells(span, rule, out)
    for i in range(n):
        stretched = nearest * exp2(out[0, i])
        away = stretched - beam
        azimuth = (aside + cos * away) / (sin * math.sqrt(away * (2.0 - away)) + 1e-300)
        out[0, i] = away
        out[1, i] *= 2.0 * LN2 * stretched * math.acos(min(max(azimuth, -1.0), 1.0))
    return n


@inlined
def log2_energy(theta: float, theta_0: float, slope: float) -> float:
    """Return log2 of a structured jet's energy, over that on its axis. Slope 0 is a Gaussian."""
    square = (theta / theta_0) ** 2
    return -0.5 * (slope * log2(1.0 + square) if slope else square / LN2)


@compiled
def rings(theta_0: float, slope: float, theta_obs: float, speed: float, out: Floats) -> None:
    """Fill in the angles and widths of a structured jet's rings, whose axis has this Γβ.

    They crowd toward the core, and toward the line of sight down to the width of its beam.
    """
    fall = 2.0 * log2(max(speed / SLOWEST, 2.0))
    square = exp2(2.0 * fall / slope) - 1.0 if slope else 2.0 * LN2 * fall
    end = min(theta_0 * math.sqrt(square), np.pi / 2)
    centre = min(theta_obs, end)
    beam = 1.0 / (speed * exp2(0.5 * log2_energy(centre, theta_0, slope)))
    core, weight = (1.5 * theta_0, 2.0) if slope else (4.0 * theta_0, 8.0)
    # Steps are even in a sum of two arcsinh. Trials that follow each of them bracket the rings.
    first, last = _asinh(-centre / beam), _asinh((end - centre) / beam)
    trial, stretched = np.empty(_TRIALS), np.empty(_TRIALS)
    for i in range(_TRIALS):
        grown = exp2(first + (last - first) * i / (_TRIALS - 1))
        trial[i] = centre + 0.5 * beam * (grown - 1.0 / grown)
        stretched[i] = log2(grown) + weight * _asinh(trial[i] / core)
    n, j = out.shape[1], 0
    step = (stretched[-1] - stretched[0]) / n
    for i in range(n):
        wanted = stretched[0] + (i + 0.5) * step
        while j < _TRIALS - 2 and stretched[j + 1] < wanted:
            j += 1
        share = (wanted - stretched[j]) / (stretched[j + 1] - stretched[j])
        out[0, i] = trial[j] + share * (trial[j + 1] - trial[j])
    for _ in range(2):
        for i in range(n):
            theta = out[0, i]
            near, far = (theta - centre) ** 2 + beam * beam, theta * theta + core * core
            out[1, i] = step * LN2 / (1.0 / math.sqrt(near) + weight / math.sqrt(far))
            place = _asinh((theta - centre) / beam) + weight * _asinh(theta / core)
            out[0, i] = abs(theta + out[1, i] * (i + 0.5 - (place - stretched[0]) / step))


@compiled
def arcs(
    theta: float, width: float, theta_obs: float, speed: float, rule: Floats, out: Floats
) -> int:
    """Fill in one ring's patches, which crowd toward the observer's side. Return their number."""
    nearest, sin = _versine(theta - theta_obs), math.sin(theta)
    around = sin * math.sin(theta_obs)
    scale = math.sqrt((2.0 * nearest + (_BEAM / speed) ** 2) / (around + 1e-9))
    span = _asinh(np.pi / scale)
    n = _cells(span, rule, out)
    for i in range(n):
        grown = exp2(out[0, i])
        out[0, i] = nearest + around * _versine(0.5 * scale * (grown - 1.0 / grown))
        out[1, i] *= scale * (grown + 1.0 / grown) * LN2 * sin * width
    return n
