"""Bursts' spectra, and the K-corrections that turn what was observed into a luminosity."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from astropy import units

from grbstat.arrays import Floats, Mask

#: The usual band of a "bolometric" luminosity, in keV in the burst's frame.
BOLOMETRIC = (1.0, 1e4)
LOG10_ERG_PER_KEV = np.log10(units.keV.to(units.erg))

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


@dataclass(frozen=True)
class Spectra:
    """Photon spectra N(E), as observed.

    Attributes
    ----------
    beta
        F_ν ∝ ν^−β at low energy, so N ∝ E^α with α = −(β + 1).
    e_peak
        Where E² N peaks, in keV: N is cut off by exp(−(2 + α) E / e_peak). NaN for a power law.
    band_beta
        The slope of N that takes over from the cut-off (Band et al. 1993). NaN if none does.
    """

    beta: Floats
    e_peak: Floats
    band_beta: Floats

    def __getitem__(self, rows: Mask) -> Spectra:
        return Spectra(self.beta[rows], self.e_peak[rows], self.band_beta[rows])

    def log10_flux(self, low: Any, high: Any, *, photons: bool) -> Floats:
        """Return log10 of the photons or erg between two energies in keV, on each one's scale."""
        alpha = -1 - self.beta[:, None]
        cutoff = np.nan_to_num((2 + alpha) / self.e_peak[:, None])  # 1 / E_0
        tail = self.band_beta[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            ln_join = np.where((cutoff > 0) & (tail < alpha), np.log((alpha - tail) / cutoff), 99)
        start, span = np.log(low), np.log(np.divide(high, low))
        ln_e = np.reshape(start, (-1, 1)) + np.reshape(span, (-1, 1)) * (_NODES + 1) / 2
        below = np.minimum(ln_e, ln_join)
        ln_n = alpha * below - cutoff * np.exp(below) + np.nan_to_num(tail) * (ln_e - below)
        terms = ln_n + (1 if photons else 2) * ln_e
        peak = terms.max(axis=1)
        total = peak + np.log(np.exp(terms - peak[:, None]) @ _WEIGHTS * span / 2)
        return total / np.log(10) + (0 if photons else LOG10_ERG_PER_KEV)


@dataclass(frozen=True)
class KCorrection:
    """From a ``"flux"``, ``"photon_flux"`` or ``"fluence"`` in `band` to energy in `rest_band`.

    Without a `rest_band`, the spectra are power laws and the two bands are the same.
    """

    spectra: Spectra
    quantity: str = "flux"
    band: tuple[float, float] | None = None
    rest_band: tuple[float, float] | None = None

    def __getitem__(self, rows: Mask) -> KCorrection:
        return replace(self, spectra=self.spectra[rows])

    def log10(self, z: Floats) -> Floats:
        """Return log10 of L / (4π d_L² F), with each burst at its `z`."""
        dilation = np.log10(1 + z) if self.quantity == "fluence" else 0.0
        if self.rest_band is None or np.isnan(self.spectra.e_peak).all():
            return self._at_rest + (self.spectra.beta - 1) * np.log10(1 + z) - dilation
        low, high = (edge / (1 + z) for edge in self.rest_band)
        return self.spectra.log10_flux(low, high, photons=False) - self._seen - dilation

    @cached_property
    def _seen(self) -> Floats:
        assert self.band is not None
        return self.spectra.log10_flux(*self.band, photons=self.quantity == "photon_flux")

    @cached_property
    def _at_rest(self) -> Floats | float:
        if self.rest_band is None:
            return 0.0
        return self.spectra.log10_flux(*self.rest_band, photons=False) - self._seen
