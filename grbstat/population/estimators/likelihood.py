"""A likelihood fit of the luminosity function, its evolution, the rate and a smooth threshold.

A burst at redshift z, m dex above its flux limit, is seen with the density

    ρ(z) ψ(L / g(z)) η(m).

The rate ρ is free at every redshift. Its best value is known in closed form, which leaves each
burst the likelihood ψ η / ∫ ψ η dm at its own z. ln ψ is a natural cubic spline in log L that may
end at the faintest burst, so that a bend in ψ is not mistaken for a threshold. The efficiency is

    η = [1 + exp((centre − m) / width)]^(−slope × width) × exp(−depth × exp(−m / 0.15)):

a power law in flux that levels off at 1, and a second fall at the very limit, so that the faintest
few bursts do not dictate the shape where it matters.
"""

from __future__ import annotations

import math
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre
from scipy.interpolate import CubicSpline
from scipy.special import expit

from grbstat.arrays import Floats
from grbstat.population.estimators.evolution import Evolution, Root
from grbstat.population.sample.flux_limited import Realisation
from grbstat.population.sample.newton import maximise

#: The spline's knots, in standard deviations of log L / g(z) from its mean.
_KNOTS = np.array([-3.0, -2.2, -1.4, -0.5, 0.5, 1.5, 2.6])
_SPLINE = CubicSpline(_KNOTS, np.eye(len(_KNOTS))[:, 1:], bc_type="natural")
_SHAPE = len(_KNOTS)  # parameters of ψ; those of η follow

# Normal priors. η's prefer a steep fall among the faintest bursts: a shallow one through the whole
# sample cannot be told from a tilt of ψ. Its centre's mean is the height that a tenth lie below.
_PRIOR_MEAN = np.array([*np.zeros(_SHAPE), np.nan, np.log(0.1), 1.0, 0.0])
_PRIOR_SD = np.array([*np.full(_SHAPE - 1, 30.0), 3.0, 0.35, 0.5, 0.6, 1.5])
_EDGE, _END = 0.15, 0.12  # dex over which η may fall at the limit, and ψ at the faintest burst
# Near k = 5 flux hardly depends on z, and an unrestrained spline could follow the fluxes' noise.
_JERKS = _SPLINE((_KNOTS[1:] + _KNOTS[:-1]) / 2, 3)
_ROUGHNESS = (_JERKS.T * np.diff(_KNOTS)) @ _JERKS
_SMOOTH = 100.0  # the scale of ∫ (ln ψ‴)² dlog L; a smoothly broken power law has about 4

_MARGINS, _MARGIN_WEIGHTS = legendre.leggauss(64)
_LIMITS = chebyshev.chebpts1(28)
_FROM_LIMITS = np.linalg.inv(chebyshev.chebvander(_LIMITS, len(_LIMITS) - 1))
_COARSE, _FINE = 1.5, 11  # the step in k of the first pass, and the points of the second
_REACH = 12.0  # the fall in 2 ln L that the second pass spans


def _basis(x: Floats) -> Floats:
    inside = np.clip(x, _KNOTS[0], _KNOTS[-1])
    return _SPLINE(inside) + _SPLINE(inside, 1) * (x - inside)[..., None]


def ln_efficiency(margin: Floats, parameters: Floats) -> tuple[Floats, Floats]:
    """Return ln η and its gradient, for a centre, ln width, ln slope and depth; 0 for none."""
    if not len(parameters):
        return np.zeros(len(margin)), np.zeros((len(margin), 0))
    width, slope = np.exp(np.clip(parameters[1:3], -8, 8))
    u, edge = (parameters[0] - margin) / width, np.exp(-margin / _EDGE)
    bend, rise = -slope * width * np.logaddexp(0, u), slope * expit(u)
    gradient = np.stack([-rise, bend + rise * width * u, bend, -edge], axis=1)
    return bend - parameters[3] * edge, gradient


class Likelihood:
    """The bursts' likelihood at one k, as a function of the parameters of ψ and then of η."""

    def __init__(self, bursts: Realisation, evolution: Evolution, k: float) -> None:
        values, limits = evolution.remove(bursts, k)
        self.weights, self.margin = bursts.weights, values - limits
        self.mean = np.average(values, weights=self.weights)
        self.scale = np.sqrt(np.average((values - self.mean) ** 2, weights=self.weights) + 0.05**2)
        self.faintest, self.brightest = values.min(), values.max()
        self.own = self.basis(values)
        self.precision = np.diag(_PRIOR_SD**-2.0)
        self.precision[: _SHAPE - 1, : _SHAPE - 1] += _ROUGHNESS / (_SMOOTH * self.scale**5)
        self.prior = np.nan_to_num(_PRIOR_MEAN, nan=np.quantile(self.margin, 0.1))
        # The integral depends on a burst through its limit alone, and smoothly. So it is taken at
        # a few limits, over margins that crowd where η changes, and interpolated.
        middle, half = (limits.max() + limits.min()) / 2, np.ptp(limits) / 2 + 1e-3
        self.to_bursts = chebyshev.chebvander((limits - middle) / half, len(_LIMITS) - 1)
        self.to_bursts = self.to_bursts @ _FROM_LIMITS
        self.at_limits = self.weights @ self.to_bursts
        root, top = (_MARGINS + 1) / 2, self.margin.max() + 2
        self.grid, self.ln_steps = top * root**2, np.log(top * root * _MARGIN_WEIGHTS)
        self.on_grid = self.basis(middle + half * _LIMITS[:, None] + self.grid)
        self.limits = limits

    def basis(self, log10_L: Floats) -> Floats:
        """Return the gradient of ln ψ, which is linear in its parameters."""
        end = np.exp(np.minimum((self.faintest - log10_L) / _END, 5))
        return np.concatenate([_basis((log10_L - self.mean) / self.scale), -end[..., None]], -1)

    def reweighted(self, weights: Floats) -> Likelihood:
        """Return the likelihood of a bootstrap replicate."""
        other = copy(self)
        other.weights, other.at_limits = weights, weights @ self.to_bursts
        return other

    def _integrals(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Return ln ∫ ψ η dm at each limit, each node's share of it, and ln η's gradient there."""
        ln_eta, slopes = ln_efficiency(self.grid, parameters[_SHAPE:])
        return *_normalised(self.on_grid @ parameters[:_SHAPE] + ln_eta + self.ln_steps), slopes

    def ln_seen(self, parameters: Floats) -> Floats:
        """Return each burst's ln ∫ ψ η dm."""
        return self.to_bursts @ self._integrals(parameters)[0]

    def ln_above(self, floor: float, parameters: Floats) -> float:
        """Return ln ∫ ψ dlog L from `floor` up."""
        span = max(self.brightest - floor, 0) + 2
        ln_psi = self.basis(floor + span * (_MARGINS + 1) / 2) @ parameters[:_SHAPE]
        return float(_normalised(ln_psi + np.log(span * _MARGIN_WEIGHTS / 2))[0])

    def terms(self, parameters: Floats) -> Floats:
        """Return each burst's ln L."""
        ln_eta = ln_efficiency(self.margin, parameters[_SHAPE:])[0]
        return self.own @ parameters[:_SHAPE] + ln_eta - self.ln_seen(parameters)

    def density(self, margin: float, parameters: Floats) -> float:
        """Return the number of bursts expected for each dex, at this height above the limit."""
        ln_psi = self.basis(self.limits + margin) @ parameters[:_SHAPE]
        ln_eta = ln_efficiency(np.array([margin]), parameters[_SHAPE:])[0]
        return float(self.weights @ np.exp(ln_psi + ln_eta - self.ln_seen(parameters)))

    def __call__(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """Return the ln posterior, its gradient and Fisher's information."""
        count = len(parameters)
        ln_eta, own_slopes = ln_efficiency(self.margin, parameters[_SHAPE:])
        ln_total, shares, slopes = self._integrals(parameters)
        slopes = np.broadcast_to(slopes, (len(_LIMITS), *slopes.shape))
        slopes = np.concatenate([self.on_grid, slopes], axis=2)
        means = (shares[:, None] @ slopes)[:, 0]
        shape = self.weights @ self.own
        value = shape @ parameters[:_SHAPE] + self.weights @ ln_eta - self.at_limits @ ln_total
        gradient = np.append(shape, self.weights @ own_slopes) - self.at_limits @ means
        spread = np.sqrt(shares * self.at_limits.clip(0)[:, None])[..., None]
        spread = (spread * (slopes - means[:, None])).reshape(-1, count)
        precision, offset = self.precision[:count, :count], parameters - self.prior[:count]
        pull = precision @ offset
        return value - offset @ pull / 2, gradient - pull, spread.T @ spread + precision


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """Return ln Σ exp over the last axis, and each term's share."""
    peak = logs.max(axis=-1, keepdims=True)
    terms = np.exp(logs - peak)
    total = terms.sum(axis=-1, keepdims=True)
    return (peak + np.log(total))[..., 0], terms / total


class Point(NamedTuple):
    """The best fit at one k."""

    k: float
    value: float
    parameters: Floats


@dataclass(frozen=True)
class Profile:
    """The best fit at each of some rising k near the best of all, and at that one."""

    points: list[Point]
    best: Point
    root: Root

    @classmethod
    def of(cls, bursts: Realisation, evolution: Evolution, *, is_smooth: bool) -> Profile:
        """Fit with a smooth threshold, or with none beyond the sharp limit."""

        def fit(k: float, *starts: Floats) -> Point:
            likelihood = Likelihood(bursts, evolution, k)
            return _highest([Point(k, *maximise(likelihood, start)[:2]) for start in starts])

        def sweep(grid: Floats, origin: Point, reach: float) -> list[Point]:
            """Work outward, so that each fit starts from its neighbour's answer."""
            points: list[Point] = []
            for side in (grid[grid >= origin.k], grid[grid < origin.k][::-1]):
                last = origin
                for count, k in enumerate(side):
                    points.append(last := fit(k, last.parameters))
                    if count and 2 * (_highest(points).value - last.value) > reach:
                        break
            return sorted(points, key=lambda point: point.k)

        starts = [_PRIOR_MEAN[:_SHAPE]]
        if is_smooth:  # a threshold may be near the limit, or among the bursts
            heights = -0.3, np.median(bursts.log10_L - bursts.log10_limit)
            starts = [np.nan_to_num(_PRIOR_MEAN, nan=height) for height in heights]
        low, high = evolution.k_range
        grid = np.linspace(low, high, math.ceil((high - low) / _COARSE) + 1)
        points = sweep(grid, fit(1.0, *starts), 3 * _REACH * bursts.inflation)
        k, fall = _falls(points, bursts.inflation)
        near, origin = (
            k[fall <= _REACH],
            fit(k[fall.argmin()], _highest(points).parameters, *starts),
        )
        grid = np.linspace(max(near[0] - 0.3, low), min(near[-1] + 0.3, high), _FINE)
        points = sweep(grid, origin, np.inf)
        k, fall = _falls(points, bursts.inflation)
        best = fit(k[fall.argmin()], _highest(points).parameters)
        lower, upper = k[fall <= 1][[0, -1]]
        root = Root(best.k, lower if lower > low else -np.inf, upper if upper < high else np.inf)
        return cls(points, best, root)

    def falls(self, inflation: float) -> tuple[Floats, Floats]:
        """Return a fine grid of k, and the fall of 2 ln L from its peak."""
        return _falls(self.points, inflation)

    def efficiency(self, margin: Floats) -> Floats:
        """Return η at these heights above the limit, in dex."""
        return np.exp(ln_efficiency(margin, self.best.parameters[_SHAPE:])[0])

    def margin_at(self, efficiency: float) -> float:
        """Return the height above the limit from which η has at least this value."""
        margins = np.linspace(0, 10, 2001)
        return float(margins[self.efficiency(margins) < efficiency].max(initial=0))


def _highest(points: list[Point]) -> Point:
    return max(points, key=lambda point: point.value)


def _falls(points: list[Point], inflation: float) -> tuple[Floats, Floats]:
    k = np.linspace(points[0].k, points[-1].k, 1001)
    values = CubicSpline([point.k for point in points], [point.value for point in points])(k)
    return k, 2 * (values.max() - values) / inflation
