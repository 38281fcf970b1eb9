"""Luminous bursts are harder, which moves the luminosity at which each would have been lost.

Efron-Petrosian asks how faint a burst could have been and still be seen. If the K-correction K
grows as L^γ (Yonetoku et al. 2004), a fainter burst would also be softer, with more of its light in
the band. So its flux falls only as L^(1−γ), and holding its spectrum fixed puts its limit too high.
"""

from __future__ import annotations

import numpy as np
from scipy.special import log_ndtr

from grbstat.arrays import Floats
from grbstat.population.sample.flux_limited import Sample
from grbstat.population.sample.newton import maximise

_FEWEST, _SIGNIFICANT, _STEEPEST = 30, 2.0, 0.5


def hardening(sample: Sample) -> tuple[float, float]:
    """Return γ and its error, from bursts above the limit; zeros unless they show a trend.

    log K is regressed on log L and log(1+z), with normal scatter. That is truncated, since a burst
    with a larger K would have been below the limit.
    """
    bursts = sample[np.isfinite(sample.z)]
    if sample.correction.rest_band is None or len(bursts.z) < _FEWEST:
        return 0.0, 0.0
    design = np.c_[
        np.ones(len(bursts.z)), bursts.log10_L - bursts.log10_L.mean(), np.log1p(bursts.z)
    ]
    log10_K, room = bursts.correction.log10(bursts.z), bursts.margin.clip(0, 10)
    start = np.linalg.lstsq(design, log10_K, rcond=None)[0]
    spectra = bursts.correction.spectra
    is_shared = np.ptp(spectra.beta) == 0 and len(np.unique(spectra.e_peak)) == 1
    if is_shared or (scatter := np.std(log10_K - design @ start)) < 0.01:
        return 0.0, 0.0

    def objective(p: Floats) -> tuple[float, Floats, Floats]:
        sd = np.exp(np.clip(p[3], -10, 3))
        u = (log10_K - design @ p[:3]) / sd
        top = u + room / sd
        hazard = np.exp(-(top**2) / 2 - log_ndtr(top)) / np.sqrt(2 * np.pi)
        scores = np.c_[design * ((u + hazard) / sd)[:, None], u**2 - 1 + hazard * top]
        return np.sum(-(u**2) / 2 - np.log(sd) - log_ndtr(top)), scores.sum(0), scores.T @ scores

    _, best, information = maximise(objective, np.append(start, np.log(scatter)))
    error = float(np.sqrt(np.linalg.pinv(information)[1, 1]))
    if abs(best[1]) < _SIGNIFICANT * error:
        return 0.0, 0.0
    return float(np.clip(best[1], -_STEEPEST, _STEEPEST)), error
