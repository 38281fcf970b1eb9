"""A sample of bursts with their flux limits, and one realisation of its redshifts."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats, Mask
from grbstat.population.sample.cosmology import Sphere
from grbstat.population.sample.spectra import KCorrection

FEWEST_BURSTS = 5

#: A burst this close below its limit, in dex, is on it: the rest is rounding.
ROUNDING = 1e-7


def dense_ranks(z: Floats) -> NDArray[np.intp]:
    """Return ranks from 0, equal for equal redshifts."""
    return np.unique(z, return_inverse=True)[1]


class Realisation(NamedTuple):
    """Bursts above their limits, each with one redshift. Luminosities are log10 erg/s.

    The `weights` average 1, apart from the scatter of a bootstrap replicate's. `known` is
    the share of the bursts' redshifts that is known, with a prediction counted as its R².
    """

    z: Floats
    ranks: NDArray[np.intp]
    log10_L: Floats
    log10_limit: Floats
    weights: Floats
    known: float = 1.0

    @property
    def inflation(self) -> float:
        """The factor by which unequal weights raise a variance (Kish 1965)."""
        return float(np.mean(self.weights**2) / np.mean(self.weights) ** 2)


@dataclass(frozen=True)
class Sample:
    """Bursts on both sides of the flux limit, with a redshift or without.

    Attributes
    ----------
    z, log10_L
        NaN where the redshift is not measured.
    z_range
        Shape (bursts, 2): the limits on an unknown redshift, or 0 and infinity.
    draws, z_out_of_fold
        Predicted redshifts, of shape (bursts, draws), and a training burst's own estimate.
    uvot_band
        The bluest UVOT detection, from 1 to 6, or 7 for none; NaN if it is not given.
    is_drawn
        Which bursts take their redshift from the predictions.
    log10_flux, log10_flux_limit
        The K-correction is in neither, so it is the same for L and its limit.
    counts_as
        How many bursts each row adds to the number that the rate accounts for.
    weights
        The user's, or None to estimate them from the bursts without a redshift.
    is_calibrated
        Whether the predictions are calibrated on the measured bursts, or taken as they are.
    """

    names: NDArray[Any]
    z: Floats
    z_range: Floats
    draws: Floats
    z_out_of_fold: Floats
    uvot_band: Floats
    is_drawn: Mask
    log10_L: Floats
    log10_flux: Floats
    log10_flux_limit: Floats
    counts_as: Floats
    weights: Floats | None
    correction: KCorrection
    sphere: Sphere
    is_calibrated: bool

    def __getitem__(self, rows: Mask) -> Sample:
        values: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(self)}
        each = np.ndarray | KCorrection
        cut: dict[str, Any] = {name: v[rows] for name, v in values.items() if isinstance(v, each)}
        return replace(self, **cut)

    @property
    def margin(self) -> Floats:
        """Each burst's height above its limit, in dex."""
        return self.log10_flux - self.log10_flux_limit

    @property
    def is_above(self) -> Mask:
        """Which bursts are on or above their limits."""
        return self.margin >= -ROUNDING

    @property
    def has_firm_z(self) -> Mask:
        """Which bursts are sure to take part: calibration may find the predictions useless."""
        return np.isfinite(self.z) | (self.is_drawn & (not self.is_calibrated))

    def raised(self, dex: float) -> Sample:
        """Return the sample with every limit this much higher."""
        return replace(self, log10_flux_limit=self.log10_flux_limit + dex)

    def bounded(self) -> Sample:
        """Return the sample with limits of zero replaced by the faintest flux that has one."""
        is_open = np.isinf(self.log10_flux_limit)
        faintest = self.log10_flux[is_open].min(initial=np.inf)
        return replace(self, log10_flux_limit=np.where(is_open, faintest, self.log10_flux_limit))

    def measured(self) -> Sample:
        """Return the sample without its predictions."""
        return replace(self, is_drawn=np.zeros_like(self.is_drawn))

    def log10_luminosity(self, z: Floats) -> Floats:
        """Return each burst's luminosity, were it at `z`."""
        return self.log10_flux + self.sphere.log10_area(z) + self.correction.log10(z)
