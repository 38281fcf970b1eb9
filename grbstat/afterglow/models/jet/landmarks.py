"""What one quotes of a model: its break frequencies, its peak flux and its break times."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.models.jet import spectrum
from grbstat.afterglow.models.jet.engine import GAMMA_0, INDEX, T_STOP, log2_supplied
from grbstat.afterglow.models.jet.medium import Medium
from grbstat.afterglow.models.jet.radiation import THETA_0, THETA_OBS, scales, viewing_angle
from grbstat.afterglow.models.jet.sphere import inlined_time_of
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
def _observed_when(burst: Floats, speed: float, divisor: float, medium: Medium) -> float:
    """Return the last rest-frame time R / (divisor Γ²c) at which a Blandford-McKee Γ = `speed`."""
    length = 1.0 / (3.0 - medium.k)
    final = scales(burst, medium.k)[0] + math.log2(
        inlined_time_of(speed, medium) / (divisor * speed**2)
    )
    # With the energy supplied by then, that time is earlier by a factor (t / t_stop)^power.
    power, time = length * burst[INDEX], math.log2(burst[T_STOP])
    if final < time:
        time = (final - power * time) / (1.0 - power) if power < 1.0 else -math.inf
    return 2.0 ** (final + length * log2_supplied(burst, time))


@compiled
def break_times(bursts: Floats, medium: Medium) -> tuple[Floats, Floats]:
    """Return the rest-frame times of the deceleration and of the jet break, for each burst.

    They are R / 2Γ²c where a Blandford-McKee Γ falls to Γ_0, and R / 4Γ²c where it falls to
    1 / (θ_0 + θ_obs). A jet whose edge is in view from the start breaks as it decelerates.
    """
    slowing, breaking = np.zeros(len(bursts)), np.empty(len(bursts))
    for i, burst in enumerate(bursts):
        if burst[GAMMA_0] < math.inf:
            slowing[i] = _observed_when(burst, burst[GAMMA_0], 2.0, medium)
        speed = 1.0 / (burst[THETA_0] + viewing_angle(burst[THETA_OBS]))
        breaking[i] = max(_observed_when(burst, speed, 4.0, medium), slowing[i])
    return slowing, breaking
