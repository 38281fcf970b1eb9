"""A sample of bursts, with one realisation for each draw of its predicted redshifts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats, Mask

FEWEST_BURSTS = 5

#: A burst this close below its limit, in dex, is on it: the rest is rounding.
ROUNDING = 1e-7


def dense_ranks(z: Floats) -> NDArray[np.intp]:
    """Return ranks from 0, equal for equal redshifts."""
    return np.unique(z, return_inverse=True)[1]


class Realisation(NamedTuple):
    """Bursts above their limits, each with one redshift. Luminosities are log10 erg/s."""

    z: Floats
    ranks: NDArray[np.intp]
    log10_L: Floats
    log10_limit: Floats


@dataclass(frozen=True)
class Sample:
    """Bursts on both sides of the flux limit.

    Attributes
    ----------
    z, log10_L
        Shape (realisations, bursts).
    log10_flux, log10_flux_limit
        Shape (bursts,). The K-correction is in neither, so it is the same for L and its limit.
    """

    z: Floats
    log10_L: Floats
    log10_flux: Floats
    log10_flux_limit: Floats

    @property
    def margin(self) -> Floats:
        """Each burst's height above its limit, in dex."""
        return self.log10_flux - self.log10_flux_limit

    def is_above(self, raised: float = 0.0) -> Mask:
        """Tell which bursts are on or above their limits, once those are `raised` (in dex)."""
        return self.margin >= raised - ROUNDING

    def realisations(self, raised: float = 0.0, most: int | None = None) -> list[Realisation]:
        """Return the first realisations of the bursts above the limit."""
        kept = self.is_above(raised)
        margin = np.maximum(self.margin[kept] - raised, 0.0)
        pairs = zip(self.z[:most], self.log10_L[:most], strict=True)
        return [
            Realisation(z[kept], dense_ranks(z[kept]), values[kept], values[kept] - margin)
            for z, values in pairs
        ]
