"""How a jet's energy is spread over the angle from its axis."""

from __future__ import annotations

from typing import Any

import numpy as np

from grbstat.arrays import Floats

STRUCTURES = ("tophat", "gaussian", "powerlaw")


def profile(structure: str, theta: Floats, theta_0: Any, slope: Any) -> Floats:
    """Return the energy per steradian, relative to that on the axis."""
    if structure == "tophat":
        return 1.0 * (theta < theta_0)
    square = (theta / theta_0) ** 2
    return np.exp(-0.5 * square) if structure == "gaussian" else (1.0 + square) ** (-0.5 * slope)


def energy_fraction(structure: str, theta_0: Floats, slope: Floats) -> Floats:
    """Return the energy of both jets over E_iso."""
    if structure == "tophat":
        return 1 - np.cos(np.minimum(theta_0, np.pi / 2))
    x, w = np.polynomial.legendre.leggauss(48)
    core, slope = theta_0[:, None], slope[:, None]
    half = np.arcsinh(np.pi / 2 / core) / 2
    theta, widths = core * np.sinh(half * (x + 1)), core * np.cosh(half * (x + 1)) * half * w
    return (profile(structure, theta, core, slope) * np.sin(theta) * widths).sum(axis=1)


def energy_beyond(structure: str, theta_0: float, slope: float) -> Floats:
    """Return rows of 1 − cos θ, and of the energy over 2π E_iso that lies farther from the axis."""
    if structure == "tophat":
        theta = np.array([0.0, min(theta_0, np.pi / 2)])
    else:
        theta = theta_0 * np.sinh(np.linspace(0.0, np.arcsinh(np.pi / 2 / theta_0), 1000))
    versine = 2.0 * np.sin(0.5 * theta) ** 2
    rings = profile(structure, 0.5 * (theta[1:] + theta[:-1]), theta_0, slope) * np.diff(versine)
    return np.array([versine, np.r_[np.cumsum(rings[::-1])[::-1], 0.0] / (4.0 * np.pi)])
