"""A photometric redshift."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.afterglow.photoz import prior as priors
from grbstat.afterglow.photoz.readings import UVOT
from grbstat.arrays import Floats
from grbstat.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_QUANTILES = {
    "z_median": 0.5,
    "z_lower68": 0.16,
    "z_upper68": 0.84,
    "z_lower95": 0.025,
    "z_upper95": 0.975,
}
_DRAWS_FOR_R = 1000


class Spectrum(NamedTuple):
    """The most probable spectrum, at the time `t` [s]: F_ν ∝ ν^−`slope` × dust × hydrogen.

    Attributes
    ----------
    points
        Each filter's ``name``, ``kind``, ``wavelength`` [Å], ``flux`` [mJy] and ``ln_error``.
    model
        ``wavelength`` [Å] and ``flux`` [mJy].
    """

    t: float
    z: float
    slope: float
    law: str
    A_V: float
    points: pd.DataFrame
    model: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class PhotometricRedshift:
    """A burst's redshift, from `photometric_redshift`, whose example shows it in use.

    Attributes
    ----------
    draws
        4,000 equally probable redshifts, in random order.
    notes
        Sentences on what the colours show, and what was assumed.
    spectrum
        The fluxes at one time, and the most probable model of them. None without colours.
    """

    draws: Floats
    notes: tuple[str, ...]
    spectrum: Spectrum | None
    _prior: Floats
    _likelihood: Floats

    @property
    def _posterior(self) -> Floats:
        return self._prior * self._likelihood / (self._prior @ self._likelihood)

    def cdf(self, z: ArrayLike) -> Floats:
        """Return the probability of a redshift below `z`.

        Parameters
        ----------
        z
            A number or an array.
        """
        below = np.append(0.0, np.cumsum(self._posterior))
        return np.interp(np.log1p(np.maximum(z, 0.0)), priors.EDGES, below / below[-1])

    def quantile(self, q: ArrayLike) -> Floats:
        """Return the redshift below which the probability is `q`.

        Parameters
        ----------
        q
            A number or an array, from 0 to 1.
        """
        shares = np.asarray(q, dtype=float)
        if not np.all((shares >= 0) & (shares <= 1)):
            raise InputError(f"q must be between 0 and 1, not {q!r}.")
        return priors.quantile(self._posterior, shares)

    def density(self) -> pd.DataFrame:
        """Return the ``posterior`` and the ``prior`` per unit ``z``, on a fine grid."""
        width = np.diff(np.expm1(priors.EDGES))
        columns = {"posterior": self._posterior / width, "prior": self._prior / width}
        return pd.DataFrame({"z": np.expm1(priors.MIDDLES), **columns})

    def summary(self) -> pd.Series:
        """Return ``z_median``, ``z_lower68`` to ``z_upper95``, and ``p_z_above_4``, 5 and 6."""
        quantiles = {name: self.quantile(q) for name, q in _QUANTILES.items()}
        return pd.Series(quantiles | {f"p_z_above_{z}": 1 - self.cdf(z) for z in (4, 5, 6)})

    def as_row(self) -> dict[str, Any]:
        """Return the `summary`, with the two columns by which the R model adds these colours.

        ``z_photometry_draws`` is under a prior flat in ln(1 + z), whatever prior was given here.
        """
        shares = (np.arange(_DRAWS_FOR_R) + 0.5) / _DRAWS_FOR_R
        draws = priors.quantile(self._likelihood / self._likelihood.sum(), shares)
        used = set(self.spectrum.points["name"]) if self.spectrum else set()
        return {
            **{str(name): value for name, value in self.summary().items()},
            "z_photometry_draws": " ".join(f"{z:.5g}" for z in draws),
            "uvot_in_photometry": bool(used & set(UVOT)),
        }

    def plot(self) -> Figure:
        """Return a figure of the spectrum, beside the distribution of the redshift."""
        from grbstat.afterglow.photoz.plot import plot_redshift

        if self.spectrum is None:
            return plot_redshift(self.density())
        t, z, slope, law, A_V, points, model = self.spectrum
        title = (
            f"At {t / 3600:.3g} h: z = {z:.2f}, β = {slope:.1f}, {law.upper()} $A_V$ = {A_V:.2f}"
        )
        return plot_redshift(self.density(), (title, points, model))

    def __repr__(self) -> str:
        head = (
            "z = {z_median:.2f} (68%: {z_lower68:.2f}-{z_upper68:.2f}; 95%: {z_lower95:.2f}-"
            "{z_upper95:.2f}). P(z > 4, 5, 6) = {p_z_above_4:.2f}, {p_z_above_5:.2f}, "
            "{p_z_above_6:.2f}."
        )
        return "\n".join([head.format_map(self.summary()), *self.notes])
