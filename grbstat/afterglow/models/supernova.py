"""A supernova like SN 1998bw, brighter or fainter and slower or quicker."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, inlined, log2
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.dust import LIGHT_SPEED
from grbstat.afterglow.models.frame import STRETCH
from grbstat.afterglow.models.located import DAY, Located, log2_dilution
from grbstat.afterglow.models.nodes import Nodes
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import LogUniform
from grbstat.afterglow.models.regimes import REGIMES
from grbstat.afterglow.models.window import Window
from grbstat.arrays import Floats

#: Rest wavelengths [µm] of U B V R I J H K, as SN 1998bw was seen through them.
WAVELENGTHS = np.array([0.3541, 0.4307, 0.5410, 0.6388, 0.7927, 1.2216, 1.6282, 2.1824])
#: `log10_luminosity`'s coefficients at each, from ``python benchmarks/components.py refit``.
SHAPE = np.array(
    [
        # log10 P, t_p, a, b, log10 Q, t_γ
        [27.99, 10.678, 1.31, 1.378, 27.015, 147.472],
        [28.221, 11.327, 1.255, 1.335, 27.476, 151.01],
        [28.327, 13.82, 1.334, 1.38, 27.766, 115.272],
        [28.233, 15.184, 1.333, 1.334, 27.775, 131.827],
        [28.041, 14.502, 1.267, 1.17, 27.781, 130.281],
        [28.045, 14.502, 1.267, 1.17, 27.604, 130.281],
        [27.853, 14.502, 1.267, 1.17, 27.47, 130.281],
        [27.744, 14.502, 1.267, 1.17, 27.281, 130.281],
    ]
)
_COBALT, _POSITRONS = 111.3, 0.035  # ⁵⁶Co's mean life [d], and its positrons' share of the power
#: F_ν ∝ ν to these powers beyond K (Rayleigh-Jeans) and beyond U (the iron lines' blanketing).
_INFRARED, _ULTRAVIOLET = 2.0, -6.0

_PARAMETERS = by_name(
    Parameter("sn_luminosity", "", (1e-6, 1e4), LogUniform(0.1, 10.0), r"k_\mathrm{SN}"),
    Parameter("sn_stretch", "", (0.05, 20.0), LogUniform(0.5, 2.0), r"s_\mathrm{SN}"),
    Parameter("sn_colour", "", (-10.0, 10.0), 0.0, r"c_\mathrm{SN}"),
)


@dataclass(frozen=True)
class Supernova(Located):
    """A supernova whose luminosity is k L(t/s, ν) (ν/ν_V)^c, where L is SN 1998bw's.

    Parameters
    ----------
    z, distance
        As for `Jet`. In a sum they may be left to another component.

    Notes
    -----
    `flux` takes `sn_luminosity` (k) and `sn_stretch` (s). `sn_colour` (c) is 0 unless it is given
    a value or a prior. L is free of dust, so in a fit the host's dust dims it.

    Examples
    --------
    >>> from grbstat.afterglow import models
    >>> flux = models.Supernova(z=0.1).flux("17 d", "600 nm", sn_luminosity=1, sn_stretch=1)
    >>> print(f"{flux:.2f} mJy")
    0.10 mJy
    """

    @property
    def parameters(self) -> dict[str, Parameter]:
        return _PARAMETERS | self.frame.parameters

    @property
    def defaults(self) -> dict[str, float]:
        return {"sn_colour": 0.0}

    def steps(self, nodes: Nodes, values: Floats, out: Floats) -> list[Step]:
        self.require_distance(nodes)
        lit = Window(nodes, *REGIMES["optical"].edges)
        arrays = values, nodes.state, _table(), lit.log2_t, lit.log2_nu, lit.log2_flux
        return [Step(_shine, *arrays), lit.spread(out)]


def log10_luminosity(days: Floats, wavelength: Floats, shape: Floats = SHAPE) -> Floats:
    """Return log10 of SN 1998bw's L_ν [erg/s/Hz], at rest-frame times [d] and wavelengths [µm].

    L = P x^a exp[a (1 − x^b) / b] + Q (1 − e^(−x³)) e^(−t/111.3 d) (1 − 0.965 e^(−t_γ²/t²)), with
    x = t/t_p: a peak, and the decay of ⁵⁶Co, whose gamma rays escape more and more. Each
    coefficient is linear in ln λ between the bands.
    """
    place, knots = np.log(wavelength), np.log(WAVELENGTHS)
    peak, t_peak, a, b, tail, t_gamma = (np.interp(place, knots, each) for each in shape.T)
    x = days / t_peak
    kept = 1 - (1 - _POSITRONS) * np.exp(-((t_gamma / days) ** 2))
    photosphere = 10**peak * x**a * np.exp(a * (1 - x**b) / b)
    nebula = 10**tail * -np.expm1(-(x**3)) * np.exp(-days / _COBALT) * kept
    beyond = _ULTRAVIOLET * np.maximum(knots[0] - place, 0)
    beyond += _INFRARED * np.minimum(knots[-1] - place, 0)
    return np.log10(photosphere + nebula) + beyond / math.log(10)


# The table is even in log2 t and log2 ν. It reaches one step beyond K and U, so that its edges
# continue as the power laws do.
_FIRST_T, _STEP_T, _N_T = math.log2(DAY / 8), 1 / 16, 225
_LOG2_U, _LOG2_V, _LOG2_K = np.log2(LIGHT_SPEED / WAVELENGTHS[[0, 2, -1]]).tolist()
_N_NU = 131
_STEP_NU = (_LOG2_U - _LOG2_K) / (_N_NU - 3)
_FIRST_NU = _LOG2_K - _STEP_NU


@cache
def _table() -> Floats:
    days = np.exp2(_FIRST_T + _STEP_T * np.arange(_N_T)) / DAY
    wavelength = LIGHT_SPEED / np.exp2(_FIRST_NU + _STEP_NU * np.arange(_N_NU))
    return math.log2(10) * log10_luminosity(days, wavelength[:, None])


@inlined
def _bilinear(table: Floats, row: float, column: float) -> float:
    """Interpolate at a fractional row and column. Beyond the edges it continues straight."""
    rows, columns = table.shape
    # Unsigned indices spare numba's test for those that count from the end.
    i, j = int(min(max(row, 0.0), rows - 2.0)), int(min(max(column, 0.0), columns - 2.0))
    top, bottom, left, right = np.uint64(i), np.uint64(i + 1), np.uint64(j), np.uint64(j + 1)
    upper = table[top, left] + (column - j) * (table[top, right] - table[top, left])
    lower = table[bottom, left] + (column - j) * (table[bottom, right] - table[bottom, left])
    return upper + (row - i) * (lower - upper)


@compiled
def _shine(
    values: Floats, state: Floats, table: Floats, log2_t: Floats, log2_nu: Floats, out: Floats
) -> None:
    colour, shift = values[2], state[STRETCH]
    level = log2(values[0]) + log2_dilution(state) + colour * (shift - _LOG2_V)
    first_t, first_nu = _FIRST_T + shift + log2(values[1]), _FIRST_NU - shift
    for i in range(len(out)):
        row, column = (log2_nu[i] - first_nu) / _STEP_NU, (log2_t[i] - first_t) / _STEP_T
        out[i] = level + colour * log2_nu[i] + _bilinear(table, row, column)
