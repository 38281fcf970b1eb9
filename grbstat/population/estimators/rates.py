"""From weighted counts of bursts to a comoving rate density.

Counts are kept in thin shells of equal width in ln(1+z). Each function takes one row of counts for
each realisation or bootstrap replicate.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats
from grbstat.population.sample.cosmology import dilated_volumes

#: The excess compares z below the first of these with z between the two.
LOW_Z, REFERENCE_Z = 1.0, 3.0

_WIDTH = np.log(2) / 64  # so that z = 1 and z = 3 are edges
_SHELLS_IN_BIN = 16
_PASSES = 6


@dataclass(frozen=True)
class Shells:
    """Thin redshift shells from z = 0.

    Attributes
    ----------
    edges
        Redshifts.
    exposure
        ∫ dV / (1+z) in each shell, times the survey's sky fraction, years and completeness. The
        1+z is time dilation, and a count divided by this is a rate per Gpc³ and rest-frame year.
    """

    edges: Floats
    exposure: Floats

    @classmethod
    def up_to(cls, z_max: float, cosmology: Any, survey: float) -> Shells:
        """Return whole bins of shells that reach past `z_max`."""
        bins = int(shell_of(np.array(z_max))) // _SHELLS_IN_BIN + 1
        edges = np.expm1(_WIDTH * np.arange(bins * _SHELLS_IN_BIN + 1))
        return cls(edges, survey * dilated_volumes(edges, cosmology))

    def scaled(self, share: float) -> Shells:
        """Return the shells of a sample that holds this share of the survey's bursts."""
        return Shells(self.edges, self.exposure * share)

    @property
    def z(self) -> Floats:
        """The shells' centres."""
        return np.expm1(_WIDTH * (np.arange(len(self.exposure)) + 0.5))

    @property
    def bin_edges(self) -> Floats:
        """The edges of the bins of `binned`."""
        return self.edges[::_SHELLS_IN_BIN]

    def count(self, z: Floats, weights: Floats) -> Floats:
        """Return the sum of `weights` in each shell."""
        return np.bincount(shell_of(z), weights, len(self.exposure)).astype(float)

    def binned(self, counts: Floats) -> Floats:
        """Return the mean rate in each bin, which no smoothing has touched."""
        return in_bins(counts) / in_bins(self.exposure)

    def smoothed(self, counts: Floats, used: slice, bursts: int) -> Floats:
        """Return the rate at the centres of the shells that are `used`.

        Each pass multiplies the rate by the smoothed counts over the smoothed counts that it
        predicts. The first gives a constant rate exactly, even at the ends. The others undo the
        flattening of peaks, and the pull of the steeply growing volume at low z.
        """
        x = _WIDTH * np.arange(used.stop)
        bandwidth = 0.2 * (bursts / 100) ** (-1 / 7)
        kernel = np.exp(-0.5 * ((x[:, None] - x) / bandwidth) ** 2)
        exposure = self.exposure[: used.stop]
        seen = counts[:, : used.stop] @ kernel
        rate = np.ones_like(seen)
        for _ in range(_PASSES):
            rate *= np.nan_to_num(_ratio(seen, (rate * exposure) @ kernel))
        return rate[:, used]

    def compare(self, counts: Floats, history: Floats) -> tuple[Floats, Floats]:
        """Return the excess at low z over a history, and the scale that fits it further out.

        `history` is a rate at each shell's centre, or NaN; only shells with one take part.
        """
        z, known = self.z, np.isfinite(history)
        low, reference = (
            _ratio(counts[:, part].sum(axis=1), np.sum((history * self.exposure)[part]))
            for part in (known & (z < LOW_Z), known & (z > LOW_Z) & (z < REFERENCE_Z))
        )
        return _ratio(low, reference), reference


def shell_of(z: Floats) -> NDArray[np.intp]:
    """Return each redshift's shell. One on an edge, such as z = 1, goes to the shell above."""
    return (np.log1p(z) / _WIDTH + 1e-9).astype(np.intp)


def in_bins(per_shell: Floats) -> Floats:
    """Sum the last axis over the shells of each bin."""
    bins = per_shell.shape[-1] // _SHELLS_IN_BIN
    return per_shell.reshape(*per_shell.shape[:-1], bins, _SHELLS_IN_BIN).sum(axis=-1)


def _ratio(top: Floats, bottom: Any) -> Floats:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)
