"""What one quotes of a model: its break frequencies, its peak flux and its jet break."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.models.jet import spectrum
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import THETA_0, THETA_OBS, scales, viewing_angle
from grbstat.afterglow.models.jet.sphere import time_of
from grbstat.arrays import Floats


class Breaks(NamedTuple):
    """The corners of a spectrum, where its power laws would meet.

    Attributes
    ----------
    nu_a, nu_m, nu_c
        The self-absorption, injection and cooling frequencies, in Hz.
    peak_flux
        The flux density at the lower of ν_m and ν_c, were there no absorption, in mJy. The real
        spectrum is rounded, and stays below this.
    """

    nu_a: Floats
    nu_m: Floats
    nu_c: Floats
    peak_flux: Floats


def log2_breaks(features: Floats, p: float) -> Floats:
    """Return log2 of ν_a, ν_m, ν_c and the peak flux, in the units of the features."""
    nu_m, nu_c = features[spectrum.NU_M], features[spectrum.NU_C]
    fast = np.vectorize(spectrum.step, otypes=[float])(nu_m - nu_c)
    shift_m, shift_c = fast * features[spectrum.FAST_M], fast * features[spectrum.FAST_C]
    peak = features[spectrum.PEAK] - 0.5 * ((p - 1.0) * shift_m + shift_c)

    # The depth goes as ν^(−5/3) below its own break, and as ν^(−(p+4)/2) above.
    corner = nu_m + features[spectrum.DEPTH_BREAK]
    depth = features[spectrum.DEPTH] + fast * features[spectrum.FAST_DEPTH]
    depth += features[spectrum.DEPTH_BREAK] / 3.0 - 2.0 * corner
    nu_a = corner + np.minimum(0.6 * depth, 2.0 * depth / (p + 4.0))
    return np.array([nu_a, nu_m + shift_m, nu_c + shift_c, peak])


@compiled
def _time_units(rows: Floats, k: float) -> tuple[Floats, Floats]:
    times, angles = np.empty(len(rows)), np.empty(len(rows))
    for i, values in enumerate(rows):
        times[i] = 2.0 ** scales(values, k)[0]
        angles[i] = values[THETA_0] + viewing_angle(values[THETA_OBS])
    return times, angles


def jet_break(values: Floats, medium: Medium) -> Floats:
    """Return the rest-frame time R / 4Γ²c at which a Blandford-McKee Γ is 1 / (θ_0 + θ_obs).

    `values` is a vector of parameters, or rows of them.
    """
    unit, angle = _time_units(np.atleast_2d(values), medium.k)
    return (unit * time_of(1.0 / angle, medium) * angle**2 / 4.0).reshape(values.shape[:-1])
