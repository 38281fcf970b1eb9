"""Distributions of redshift, held as the probability in each cell of one fine grid."""

from __future__ import annotations

from typing import Any

import numpy as np

from grbstat.afterglow.photoz.spectra import HIGHEST, LOWEST
from grbstat.arrays import Floats
from grbstat.errors import InputError

#: The cells' edges and middles, in ln(1 + z).
EDGES = np.linspace(np.log1p(LOWEST), np.log1p(HIGHEST), 2001)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
#: Flat in ln(1 + z): the prior of the draws that go to the R model.
REFERENCE = np.full(len(MIDDLES), 1 / len(MIDDLES))

_FEWEST_DRAWS = 20


def afterglows(z: Floats) -> Floats:
    """Return the share of afterglows below z: 1 − exp[−(z / 2.4)^1.4], which is 94% at z = 5."""
    return -np.expm1(-((z / 2.4) ** 1.4))


def cells(prior: Any) -> Floats:
    """Return a prior's cells: from None, anything with a ``cdf`` method, or draws of z."""
    if prior is None or hasattr(prior, "cdf"):
        found = np.diff((afterglows if prior is None else prior.cdf)(np.expm1(EDGES)))
    else:
        found = _smoothed(_checked(prior))
    if not found.sum() > 0.5:
        raise InputError(f"Most of the prior must lie between z = {LOWEST} and {HIGHEST:g}.")
    return found / found.sum()


def quantile(probabilities: Floats, q: Floats) -> Floats:
    """Return the redshifts below which the shares `q` of these cells lie."""
    first, last = np.flatnonzero(probabilities)[[0, -1]]
    below = np.append(0.0, np.cumsum(probabilities[first : last + 1]))
    return np.expm1(np.interp(q, below, EDGES[first : last + 2]))


def _checked(prior: Any) -> Floats:
    try:
        draws = np.asarray(prior, dtype=float).ravel()
    except (TypeError, ValueError):
        draws = np.empty(0)
    if len(draws) < _FEWEST_DRAWS or not np.all(np.isfinite(draws) & (draws >= 0)):
        raise InputError(
            f"prior must be {_FEWEST_DRAWS} or more draws of z, none of them negative or missing, "
            "or a distribution such as Uniform(0.5, 10)."
        )
    return draws


def _smoothed(draws: Floats) -> Floats:
    """Smooth draws with a Gaussian in ln(1 + z), keeping their variance.

    One more draw's worth is spread everywhere, since a finite sample rules nothing out.
    """
    x, share = np.log1p(draws), 1.3 / len(draws) ** (1 / 3)
    width = max(share * x.std() / (EDGES[1] - EDGES[0]), 0.5)
    x = x.mean() + np.sqrt(1 - share**2) * (x - x.mean())
    counts = np.histogram(np.maximum(x, EDGES[0]), EDGES)[0]
    reach = int(5 * width) + 1
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    smooth = np.convolve(np.pad(counts, reach, "symmetric"), kernel / kernel.sum(), "valid")
    return (smooth + REFERENCE) / (len(draws) + 1)
