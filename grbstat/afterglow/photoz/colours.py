"""Photometry at any epochs, reduced to one flux for each filter at a common time.

ln F = c_filter + L(t) + noise. The light curve L is a Gaussian process in ln t that all filters
share. Marginalising over it leaves the c and their covariance.
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.models.dust import X_RAY_EDGE
from grbstat.arrays import Floats
from grbstat.units import LIGHT_SPEED

DETECTION, LIMIT, X_RAY = "detection", "limit", "x-ray"
#: The wavelengths [Å] that count as colours, and the X-rays [Hz] that may constrain the slope.
BLUEST, REDDEST, HARDEST = 1200.0, 8.5e4, 5e18

_MARGINAL, _FIRM = 1.5, 3.0  # σ
_MOST_BINS = 200
_FLOOR = 0.03  # of a bin's error in ln F
#: Amplitudes in ln F of the light curve's bends, and of each filter's own wander, with their odds.
_BENDS = {0.1: 0.2, 0.4: 0.55, 1.3: 0.25}
_WANDERS = {0.03: 0.4, 0.1: 0.4, 0.3: 0.2}
_LATE = 5 * 86400.0  # s; by now a host or a supernova may have changed a colour by 30%


class Colours(NamedTuple):
    """Each filter's flux at the time `t` [s].

    Attributes
    ----------
    table
        ``name``; ``kind`` (a detection, a limit or X-rays); ``wavelength`` [Å]; ``ln_flux`` [mJy];
        ``sigma``, the significance of the best single measurement; and ``is_corrected`` for
        Galactic dust. A filter may have both a detection and a limit.
    covariance
        That of ``ln_flux``. A limit's variance includes the softness of its edge.
    """

    t: float
    table: pd.DataFrame
    covariance: Floats


class _Bins(NamedTuple):
    x: Floats  # ln t
    y: Floats  # ln F
    variance: Floats
    entry: np.ndarray  # which c it measures
    filter: np.ndarray


def usable_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that bear on the redshift, each with a ``name`` and a ``kind``."""
    nu, flux, error = (table[name].to_numpy() for name in ("nu", "flux", "flux_err"))
    wavelength, is_limit = 1e10 * LIGHT_SPEED / nu, table["is_limit"].to_numpy()
    sigma = np.where(is_limit, 0.0, flux / error)
    is_x_ray = (nu > X_RAY_EDGE) & (nu < HARDEST) & (sigma >= _FIRM)
    # A forced flux too faint for a logarithm is a limit, where its likelihood has fallen by half.
    half = flux + np.sqrt(np.minimum(flux, 0) ** 2 + 2 * np.log(2) * error**2)
    level = np.where(is_limit | (sigma >= _MARGINAL), flux, half)
    name = np.where(table["filter"] == "", table["band"], table["filter"])
    rows = pd.DataFrame(
        {
            "name": np.where(is_x_ray, "X-rays", name),
            "kind": np.where(is_x_ray, X_RAY, np.where(sigma < _MARGINAL, LIMIT, DETECTION)),
            "wavelength": wavelength,
            "x": np.log(table["t"].to_numpy()),
            "y": np.log(level),
            "variance": np.minimum(error / level, 0.7) ** 2,
            "sigma": sigma,
            "is_corrected": table["is_corrected"].to_numpy(),
        }
    )
    return rows[is_x_ray | ((wavelength > BLUEST) & (wavelength < REDDEST))]


def colours(rows: pd.DataFrame) -> Colours:
    """Reduce `usable_rows`, of which at least one is a detection."""
    number, names = pd.factorize(rows["name"], sort=True)
    x, y, variance, sigma, wavelength = (
        rows[name].to_numpy() for name in ("x", "y", "variance", "sigma", "wavelength")
    )
    kind = rows["kind"].to_numpy()
    best = np.zeros(len(names))
    np.maximum.at(best, number, sigma)
    # Marginal points are reported only when noise raises them, so firm ones take their place.
    seen = (kind == DETECTION) & ((sigma >= _FIRM) | (best[number] < _FIRM))
    detected, entry = np.unique(number[seen], return_inverse=True)
    bins = _binned(_Bins(x[seen], y[seen], variance[seen], entry, number[seen]))
    origin = float(np.sort(bins.x)[len(bins.x) // 2])
    bins, shapes = _shapes(bins, origin)

    # Every other row gets a c of its own, so it is compared with the curve but does not bend it.
    others = _candidates(x, y, number, kind, bins)
    middle = np.array([np.log(wavelength[number == i]).mean() for i in range(len(names))])
    moved = np.where(kind == X_RAY, np.log(wavelength) - middle[number], 0.0)  # along F_ν ∝ 1/ν
    extra = x[others], (y - moved)[others], variance[others], len(detected) + np.arange(len(others))
    joined = _Bins(*map(np.concatenate, zip(bins, (*extra, number[others]), strict=True)))
    ln_flux, covariance = _averaged(joined, origin, shapes)

    own = np.append(detected, number[others])
    kinds = np.append([DETECTION] * len(detected), kind[others])
    kept = _telling(ln_flux, covariance, own, kinds)
    corrected = np.bincount(number, rows["is_corrected"]) > np.bincount(number) / 2
    own = own[kept]
    table = pd.DataFrame(
        {
            "name": names[own],
            "kind": kinds[kept],
            "wavelength": [
                FILTERS[names[i]].wavelength if names[i] in FILTERS else np.exp(middle[i])
                for i in own
            ],
            "ln_flux": ln_flux[kept],
            "sigma": np.where(kinds[kept] == LIMIT, 0.0, best[own]),
            "is_corrected": corrected[own],
        }
    )
    return Colours(float(np.exp(origin)), table, covariance[np.ix_(kept, kept)])


def _binned(points: _Bins) -> _Bins:
    """Average each filter's points over spans of ln t, which widen until they are few enough."""
    for width in 0.05 * 1.5 ** np.arange(16):
        cell = np.floor(points.x / width).astype(int) * (points.entry.max() + 1) + points.entry
        _, first, place = np.unique(cell, return_index=True, return_inverse=True)
        if len(first) <= _MOST_BINS:
            break
    weight = 1 / (points.variance + _FLOOR**2)
    total, count = np.bincount(place, weight), np.bincount(place)
    x, y = (np.bincount(place, weight * values) / total for values in (points.x, points.y))
    misfit = points.y - y[place] - _decay(points.x) + _decay(x)[place]
    excess = np.maximum(np.bincount(place, weight * misfit**2) / count, 1.0)
    variance = np.maximum(excess / total, _FLOOR**2)
    return _Bins(x, y, variance, points.entry[first], points.filter[first])


def _candidates(
    x: Floats, y: Floats, number: np.ndarray, kind: np.ndarray, bins: _Bins
) -> np.ndarray:
    """Return each filter's three most promising limits, and five X-ray points beside the bins."""
    order = np.argsort(bins.x)
    times = bins.x[order]
    gap = np.abs(x - times[np.searchsorted((times[1:] + times[:-1]) / 2, x)])
    depth = y - _decay(x) + 0.4 * gap
    limits = np.flatnonzero(kind == LIMIT)
    limits = limits[np.lexsort((depth[limits], number[limits]))]
    rank = np.arange(len(limits)) - np.searchsorted(number[limits], number[limits])
    # Steep decays and flares fill the first thousand seconds of X-rays.
    x_rays = np.flatnonzero((kind == X_RAY) & (x > np.log(1e3)))
    x_rays = x_rays[gap[x_rays] <= gap[x_rays].min(initial=np.inf) + 0.3]
    x_rays = x_rays[np.argsort(x[x_rays])][:: 1 + len(x_rays) // 6]
    return np.append(limits[rank < 3], x_rays)


def _telling(ln_flux: Floats, covariance: Floats, own: np.ndarray, kinds: np.ndarray) -> list[int]:
    """Return the detections, each filter's deepest limit, and the median X-ray point.

    A filter's limits share their calibration and the light curve, so they count once.
    """
    kept = np.flatnonzero(kinds == DETECTION).tolist()
    variance = np.diag(covariance)
    anchor = np.argmin(variance[kept])
    upper = ln_flux + np.sqrt(np.abs(variance + variance[anchor] - 2 * covariance[anchor]))
    for number in np.unique(own[kinds == LIMIT]):
        rows = np.flatnonzero(own == number)
        if kinds[deepest := rows[np.argmin(upper[rows])]] == LIMIT:
            kept.append(deepest)
    if len(x_rays := np.flatnonzero(kinds == X_RAY)):
        kept.append(x_rays[np.argsort(ln_flux[x_rays])[len(x_rays) // 2]])
    return kept


def _decay(x: Floats) -> Floats:
    """Return a typical light curve: t^−0.5, which steepens to t^−1.1 after about an hour."""
    return -0.5 * x - 0.6 * np.logaddexp(0, x - np.log(3e3))


def _kernels(bins: _Bins, origin: float) -> tuple[Floats, Floats, Floats]:
    """Return the covariances that are fixed, that bend the curve, and that are a filter's own."""
    x = np.append(bins.x, origin)
    lag = np.abs(x[:, None] - x)
    restless = np.sqrt(1 + np.minimum(600 * np.exp(-x), 10))  # peaks and flares come early
    bends = np.outer(restless, restless) * (1 + lag) * np.exp(-lag)
    bends = bends[:-1, :-1] - bends[-1, :-1] - bends[:-1, -1:] + bends[-1, -1]  # L(origin) = 0
    same, near = bins.filter[:, None] == bins.filter, np.exp(-lag[:-1, :-1])
    late = np.minimum(0.3 * np.exp(bins.x) / _LATE, 2.0)
    slope = 0.3 * (bins.x - origin)
    fixed = np.outer(slope, slope) + same * near * np.outer(late, late) + np.diag(bins.variance)
    return fixed, bends, 0.5 * (same * near + np.eye(len(near)))


def _solve(bins: _Bins, origin: float, kernel: Floats) -> tuple[float, Floats, Floats, Floats]:
    """Return ln evidence, the c, their covariance, and the precision of the residuals."""
    design = np.eye(bins.entry.max() + 1)[bins.entry]
    y = bins.y - _decay(bins.x) + _decay(np.array(origin))
    inverse = np.linalg.inv(kernel)
    weighted = inverse @ design
    covariance = np.linalg.inv(design.T @ weighted)
    c = covariance @ (y @ weighted)
    precision = inverse - weighted @ covariance @ weighted.T
    volume = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(kernel)[1]
    return 0.5 * (volume - y @ precision @ y), c, covariance, precision


def _shapes(bins: _Bins, origin: float) -> tuple[_Bins, dict[tuple[float, float], float]]:
    """Widen the errors of stray bins, and weigh each pair of amplitudes by its evidence."""
    fixed, bends, wanders = _kernels(bins, origin)
    y, extra = bins.y - _decay(bins.x), np.zeros(len(bins.x))
    for _ in range(2):
        precision = _solve(bins, origin, fixed + 0.5 * bends + 0.01 * wanders + np.diag(extra))[3]
        left_out = 1 / np.maximum(np.diag(precision), 1e-6)  # the variance about all other bins
        extra = np.maximum((precision @ y * left_out / 2.5) ** 2 - (left_out - extra), 0.0)
    fixed += np.diag(extra)
    odds = {
        (bend, wander): np.log(_BENDS[bend] * _WANDERS[wander])
        + _solve(bins, origin, fixed + bend**2 * bends + wander**2 * wanders)[0]
        for bend, wander in product(_BENDS, _WANDERS)
    }
    most = max(odds.values())
    shapes = {pair: np.exp(value - most) for pair, value in odds.items() if value > most - 5}
    return bins._replace(variance=bins.variance + extra), shapes


def _averaged(
    bins: _Bins, origin: float, shapes: dict[tuple[float, float], float]
) -> tuple[Floats, Floats]:
    """Return the mean and the covariance of the c, over the amplitudes."""
    fixed, bends, wanders = _kernels(bins, origin)
    found = [_solve(bins, origin, fixed + a**2 * bends + b**2 * wanders)[1:3] for a, b in shapes]
    weights = list(shapes.values())
    mean = np.average([c for c, _ in found], axis=0, weights=weights)
    spreads = [covariance + np.outer(c - mean, c - mean) for c, covariance in found]
    return mean, np.average(spreads, axis=0, weights=weights)
