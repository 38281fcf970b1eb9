"""The likelihood of colours at each redshift.

Redshift, dust and the quality of the calibration lie on a grid. At each node the filters' fluxes
are jointly Gaussian, through the slope, the host's hydrogen and the light curve. The best detection
sets the brightness, and the other filters are then taken one at a time. Each one's likelihood has
heavy tails, or is a limit's step, and the Gaussian is updated to the exact mean and variance that
result (assumed-density filtering).
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from grbstat.afterglow.data.filters import STANDING_ALONE
from grbstat.afterglow.photoz import spectra
from grbstat.afterglow.photoz.colours import DETECTION, LIMIT, X_RAY, Colours
from grbstat.afterglow.photoz.readings import SEEN, UNLISTED, Reading
from grbstat.afterglow.photoz.spectra import DUSTS, REDSHIFTS, SLOPE, SLOPE_SPREAD
from grbstat.arrays import Floats

#: The error in ln F, and how often a filter is badly off: for one instrument, and for a mixture.
CALIBRATIONS = ((0.03, 0.03), (0.15, 0.18))
STRAY = 0.8  # how badly
UNFILTERED = 0.25  # the further error of a very wide filter
NOISE = 1.25  # a detection at S σ is mere noise, with odds of exp(−S² / 2 NOISE²)
SIGHT_LINES = 0.2  # the scatter of hydrogen's optical depth, as a share of it

_BLUNDER = 1e-3  # the likelihood of any value at all, per unit of ln F
_WRONG_LIMIT = 0.03
_LEFT_OUT = 0.3  # how often a filter that could have seen the burst is not listed
_DUST_STEP, _DUST_CURVES = 0.25, 0.04  # dust's scatter: about a node, and filter by filter
_DUST_SPREAD = 1.2  # of ln A_V
_LAWS = {"smc": 0.6, "lmc": 0.25, "mw": 0.15}
_GALACTIC_AV = 0.12  # the mean and the spread of what was not corrected
#: ln of how far X-rays fall below the optical power law: a cooling break may lie anywhere between.
_COOLING, _COOLING_SPREAD = 1.3, 1.3
_FAINTEST_SEEN = 3.0  # how far in ln F a filter that was scaled up may have lain below the others
_AMOUNTS = np.array([A_V for _, A_V in DUSTS])


@dataclass(frozen=True)
class Tuning:
    """The constants that benchmarks/photometric_redshift.py chooses on real bursts.

    Attributes
    ----------
    dust
        The host's A_V is log-normal, with the median `dust` × [3 / (1 + z)]^1.5.
    brightest_host
        The absolute magnitude beyond which a late source is too luminous.
    """

    dust: float = 0.08
    brightest_host: float = -21.5

    def dust_prior(self) -> Floats:
        """Return the probability of each of `DUSTS`, with a column for each redshift."""
        levels, place, count = np.unique(_AMOUNTS, return_inverse=True, return_counts=True)
        edges = np.log(levels[1:] * levels[:-1])[:, None] / 2
        median = np.log(self.dust) + 1.5 * np.log(3 / (1 + REDSHIFTS))
        shares = np.diff(ndtr((edges - median) / _DUST_SPREAD), axis=0, prepend=0.0, append=1.0)
        laws = np.where(count[place] > 1, [_LAWS[law] for law, _ in DUSTS], 1.0)
        return laws[:, None] * shares[place]


class Nodes(NamedTuple):
    """ln L, and the means of the continuous parameters, by `CALIBRATIONS`, `DUSTS` and z."""

    ln_likelihood: Floats
    ln_flux: Floats  # of the power law at the pivot, in mJy
    slope: Floats
    A_V: Floats


def evaluate(reading: Reading) -> Nodes:
    """Return the likelihood of one reading of the colours at every node."""
    table, covariance = reading.colours.table, reading.colours.covariance
    kind, observed = table["kind"].to_numpy(), table["ln_flux"].to_numpy()
    false = np.exp(-0.5 * (table["sigma"].to_numpy() / NOISE) ** 2)
    wide = UNFILTERED**2 * table["name"].isin(STANDING_ALONE).to_numpy()
    order = np.lexsort((np.diag(covariance) + false + wide, kind != DETECTION))
    mean, directions, scatter, hydrogen = _expected(reading.colours, order)
    scatter += wide[order, None]
    measured = covariance[np.ix_(order, order)], observed[order], kind[order], false[order]
    found = [_condition(mean, directions, scatter + a**2, *measured, b) for a, b in CALIBRATIONS]
    shape = len(CALIBRATIONS), len(DUSTS), len(REDSHIFTS)
    ln_likelihood, ln_flux, slope, dust = np.moveaxis(np.array(found), 1, 0).reshape(4, *shape)
    # Few afterglows are so bright that even their least absorbed detection is a faint remnant.
    left = hydrogen[kind[order] == DETECTION].max(axis=0)
    ln_likelihood += reading.ln_density + left + 2 * np.minimum(left + 3, 0)
    return Nodes(ln_likelihood, ln_flux, slope, _AMOUNTS[:, None] * np.maximum(dust, 0.0))


def _expected(colours: Colours, order: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the Gaussian before any data, and each filter's absorption by hydrogen.

    Its rows are the filters, then the brightness, the slope and the dust's amount. Its covariance
    is the sum of the `directions`' outer products, and a `scatter` of each filter's own.
    """
    n, shape = len(order), (len(DUSTS), len(REDSHIFTS))
    mean, directions = np.zeros((n + 3, *shape)), np.zeros((4, n + 3, *shape), np.float32)
    scatter, hydrogen = np.zeros((n, *shape), np.float32), np.zeros((n, len(REDSHIFTS)))
    slope, amount, column, galactic = directions
    names = "name", "kind", "wavelength", "is_corrected"
    rows = zip(*(colours.table[name].to_numpy()[order] for name in names), strict=True)
    for i, (name, kind, wavelength, is_corrected) in enumerate(rows):
        if kind == X_RAY:
            x = np.log(wavelength / spectra.PIVOT)
            mean[i], slope[i], scatter[i] = SLOPE * x - _COOLING, x, _COOLING_SPREAD**2
            continue
        own = spectra.response(name, wavelength)
        if not is_corrected:
            galactic[i] = -_GALACTIC_AV * spectra.dust_depth(wavelength, "mw")
        mean[i] = own.power_law + own.hydrogen + own.dust + galactic[i]
        slope[i], amount[i], column[i] = own.per_slope, own.dust, own.per_column
        hydrogen[i] = own.hydrogen
        scatter[i] = np.minimum(-SIGHT_LINES * own.hydrogen, 0.8) ** 2
        scatter[i] += (_DUST_CURVES * own.dust) ** 2 + (kind in (SEEN, UNLISTED))
    mean[n + 1], mean[n + 2], slope[n + 1], amount[n + 2] = SLOPE, 1.0, 1.0, 1.0
    slope *= SLOPE_SPREAD
    amount *= _DUST_STEP
    flat = mean.reshape(n + 3, -1), directions.reshape(4, n + 3, -1), scatter.reshape(n, -1)
    return *flat, hydrogen


def _condition(
    prior: Floats,
    directions: Floats,
    scatter: Floats,
    shared: Floats,
    observed: Floats,
    kind: np.ndarray,
    false: Floats,
    stray: float,
) -> Floats:
    """Return ln L and the last three rows' means, for each node."""
    n, mean, directions = len(observed), prior.astype(np.float32), directions.copy()
    # With a flat prior on the brightness, only differences from the first filter count.
    mean[: n + 1] += observed[0] - mean[0]
    directions[:, : n + 1] -= directions[:, :1].copy()
    shared = np.pad(shared, (0, 1))
    shared = (shared - shared[0] - shared[:, :1] + shared[0, 0]).astype(np.float32)
    ln_likelihood = np.zeros(mean.shape[1])
    columns, shrinks = np.empty((n, *mean.shape), mean.dtype), np.empty_like(mean)
    for k in range(1, n):
        column = np.einsum("dn,dkn->kn", directions[:, k], directions[:, k:], out=columns[k, k:])
        column[: n + 1 - k] += shared[k, k:, None] + scatter[0]
        column -= np.einsum("jn,jkn->kn", shrinks[1:k] * columns[1:k, k], columns[1:k, k:])
        gap, variance = float(observed[k]) - mean[k], np.maximum(column[0], 0) + scatter[k]
        value, first, second = _measurement(gap, variance, kind[k], float(false[k]), stray)
        ln_likelihood += np.log(value)
        pull = first / value
        shrinks[k] = pull**2 - second / value
        mean[k:] += pull * column
    return np.vstack([ln_likelihood, mean[n:]])


def _measurement(gap: Floats, variance: Floats, kind: str, false: float, stray: float) -> Floats:
    """Return a filter's likelihood, and its two derivatives by the expected ln F."""
    if kind == SEEN:
        total = -(1 - false) * _below(gap - _FAINTEST_SEEN, variance)
        total[0] += 1 + _BLUNDER
    elif kind == UNLISTED:
        total = (1 - _LEFT_OUT) * _below(gap - _FAINTEST_SEEN / 2, variance)
        total[0] += _LEFT_OUT
    elif kind == LIMIT:
        total = _below(gap, variance)
        total[0] += _WRONG_LIMIT
    else:
        total = (false + _BLUNDER) * _below(gap, variance)
        total[0] += _BLUNDER
        for share, spread in ((1 - stray, variance), (stray, variance + STRAY**2)):
            pull, bell = gap / spread, share * _bell(gap, spread)
            total += np.array([bell, bell * pull, bell * (pull**2 - 1 / spread)])
    return total


def _below(gap: Floats, variance: Floats) -> Floats:
    """Return the probability that the flux is below the measured one, with its derivatives."""
    bell = _bell(gap, variance)
    return np.array([ndtr(gap / np.sqrt(variance)), -bell, -bell * gap / variance])


def _bell(gap: Floats, variance: Floats) -> Floats:
    return np.exp(-0.5 * np.minimum(gap**2 / variance, 60)) / np.sqrt(2 * np.pi * variance)
