"""Absorption by hydrogen: the intergalactic medium (IGM), and the gas of the burst's host."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from grbstat.arrays import Floats

LYMAN_ALPHA, LYMAN_LIMIT = 1215.67, 911.75  # Å
#: The mean and the spread of log10 N_HI [cm⁻²] in afterglows' spectra (Tanvir et al. 2019).
HOST_COLUMN, HOST_COLUMN_SPREAD = 21.5, 0.8

_LEVEL = np.arange(2.0, 41.0)  # the upper level of each Lyman line
_LINE = 0.75 * LYMAN_ALPHA / (1 - _LEVEL**-2)
#: Oscillator strengths, exact for hydrogen.
_STRENGTH = 256 / 3 * _LEVEL**5 / (_LEVEL**2 - 1) ** 4 * (1 - 2 / (_LEVEL + 1)) ** (2 * _LEVEL)

# Inoue et al. (2014, MNRAS 442, 1805), Eqs. 21 and 22. The forest's coefficients in their Table 2
# follow (f λ)^0.7, and those of the damped systems are interpolated between five of its rows.
_FOREST = 1.690e-2 * (_STRENGTH * _LINE / (_STRENGTH[0] * _LINE[0])) ** 0.7
_DAMPED = 1e-4 * np.interp(
    np.log(_LEVEL), np.log([2, 5, 10, 20, 40]), [1.617, 1.460, 1.335, 1.185, 1.002]
)


def igm_depth(wavelength: ArrayLike, z: ArrayLike) -> Floats:
    """Return the IGM's mean optical depth in the Lyman lines, at observed wavelengths [Å].

    The arguments broadcast. The IGM's Lyman continuum is left out, since the host is opaque there.
    """
    wavelength = np.asarray(wavelength, dtype=float)
    x = wavelength[..., None] / _LINE  # 1 + z of the gas that absorbs in each line
    forest = x**1.2 * np.maximum(x / 2.2, 1) ** 2.5 * np.maximum(x / 5.7, 1) ** 1.8
    lines = (x > 1) * (_FOREST * forest + _DAMPED * x**2 * np.maximum(x / 3, 1))
    totals = np.insert(np.cumsum(lines, axis=-1), 0, 0.0, axis=-1).reshape(-1, len(_LINE) + 1)
    passed = np.searchsorted(-_LINE, -wavelength / (1 + np.asarray(z)))
    return totals[np.arange(wavelength.size).reshape(wavelength.shape), passed]


def host_cross_section(wavelength: ArrayLike) -> Floats:
    """Return the Lyman lines' damping wings per atom [cm²], at rest wavelengths [Å]."""
    ratio = _LINE / np.asarray(wavelength, dtype=float)[..., None]
    damping = 6.265e8 * (2 / _LEVEL) ** 3  # s⁻¹, to 4% for the higher lines
    detuning = 2 * np.pi * 2.998e18 / _LINE * (ratio - 1)
    wings = _STRENGTH * damping * ratio**4 / (detuning**2 + damping**2 / 4)
    return 0.02654 * wings.sum(axis=-1)  # π e² / m c


def transmission(wavelength: ArrayLike, z: ArrayLike, log10_N_HI: float = HOST_COLUMN) -> Floats:
    """Return the share of light that reaches us at observed wavelengths [Å]. They broadcast with z.

    The host's column `log10_N_HI` [cm⁻²] is taken to be opaque beyond the Lyman limit.
    """
    rest, passed = _host(log10_N_HI)
    host = np.interp(np.divide(wavelength, np.add(z, 1)), rest, passed, left=0.0, right=1.0)
    return host * np.exp(-igm_depth(wavelength, z))


@lru_cache(maxsize=16)
def _host(log10_N_HI: float) -> tuple[Floats, Floats]:
    wavelength = np.append(np.arange(LYMAN_LIMIT, 1300, 0.5), np.geomspace(1300, 6000, 200))
    return wavelength, np.exp(-(10**log10_N_HI) * host_cross_section(wavelength))
