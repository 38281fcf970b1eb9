"""Priors, and their compiled map from the unit cube."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.fastmath import compiled, inlined
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import number

_UNIFORM, _LOG_UNIFORM, _SINE, _NORMAL, _LOMAX, _QUANTILES, _LOG_QUANTILES = range(7)
#: The log-odds at which any other distribution is tabulated, out to one part in a million.
_ODDS = np.linspace(-14.0, 14.0, 513)
_ROW = 7


@dataclass(frozen=True)
class Prior:
    """A distribution between `low` and `high`: quantities, or numbers in linear cgs units."""

    low: float
    high: float

    is_log: ClassVar[bool] = False
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        values = {name: _plain(value) for name, value in vars(self).items()}
        if not all(_is_number(value) for value in values.values()):
            raise InputError(f"A prior needs finite numbers, but got {self}.")
        for name, value in values.items():
            object.__setattr__(self, name, float(value))
        if not self.low < self.high:
            raise InputError(f"A prior needs low < high, but got {self}.")

    def coefficients(self) -> tuple[float, ...]:
        """Return this prior's row for `from_unit_cube`: its code, a, b, low, high, mean and sd.

        :meta private:
        """
        raise NotImplementedError

    def _straighten(self, x: Floats) -> Floats:
        """Map x to the variable in which this prior is uniform, from a to a + b."""
        raise NotImplementedError

    def _row(self, code: int, mean: float = 0.0, sd: float = 1.0) -> tuple[float, ...]:
        start, end = self._straighten(np.array([self.low, self.high]))
        return code, start, end - start, self.low, self.high, mean, sd

    def cdf(self, x: ArrayLike) -> Floats:
        """Return the prior probability below a value.

        Parameters
        ----------
        x
            A number or an array, in the parameter's unit.
        """
        _, start, width, *_ = self.coefficients()
        return (self._straighten(np.clip(x, self.low, self.high)) - start) / width

    def settings(self) -> dict[str, list[float]]:
        """Return the plain form that `parse_prior` reads.

        :meta private:
        """
        return {self.kind: [self.low, self.high]}


class Uniform(Prior):
    """A uniform prior.

    Parameters
    ----------
    low, high
        Its ends: quantities, or numbers in the parameter's unit (cgs, radians, mag or mJy).

    Examples
    --------
    >>> from grbstat import afterglow
    >>> print(afterglow.Uniform(2, 3).cdf(2.25))  # as in fit(..., priors={"p": Uniform(2, 3)})
    0.25
    """

    kind = "uniform"

    def _straighten(self, x: Floats) -> Floats:
        return x

    def coefficients(self) -> tuple[float, ...]:
        return self._row(_UNIFORM)


class LogUniform(Prior):
    """A prior that is uniform in the logarithm.

    Parameters
    ----------
    low, high
        Its ends, which are not logarithms: quantities, or numbers in the parameter's unit (cgs,
        radians, mag or mJy).

    Examples
    --------
    >>> from grbstat import afterglow
    >>> print(afterglow.LogUniform(1e50, 1e54).cdf(1e52).round(6))  # erg
    0.5
    """

    is_log = True
    kind = "log_uniform"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low <= 0:
            raise InputError(f"{self} needs positive bounds: give values, not their logarithms.")

    def _straighten(self, x: Floats) -> Floats:
        return np.log(x)

    def coefficients(self) -> tuple[float, ...]:
        return self._row(_LOG_UNIFORM)


@dataclass(frozen=True)
class Lomax(LogUniform):
    """A prior with a heavy tail: the chance of exceeding x goes as (x + `scale`)^−`index`."""

    scale: float
    index: float

    kind = "lomax"

    def __post_init__(self) -> None:
        super().__post_init__()
        if min(self.scale, self.index) <= 0:
            raise InputError(f"{self} needs a positive scale and index.")

    def _straighten(self, x: Floats) -> Floats:
        return (x + self.scale) ** -self.index

    def coefficients(self) -> tuple[float, ...]:
        return self._row(_LOMAX, self.scale, -1 / self.index)

    def settings(self) -> dict[str, list[float]]:
        return {self.kind: [self.low, self.high, self.scale, self.index]}


class Sine(Prior):
    """A prior with density ∝ sin x: an isotropic direction.

    Parameters
    ----------
    low, high
        Its ends, from 0 to π [rad], or as quantities.

    Examples
    --------
    >>> from math import pi
    >>> from grbstat import afterglow
    >>> print(afterglow.Sine(0, pi / 2).cdf(pi / 3).round(6))  # half of all jets are within 60°
    0.5
    """

    kind = "sine"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low < 0 or self.high > math.pi:
            raise InputError(f"{self} needs bounds between 0 and π radians.")

    def _straighten(self, x: Floats) -> Floats:
        return np.sin(x / 2) ** 2

    def coefficients(self) -> tuple[float, ...]:
        return self._row(_SINE)


@dataclass(frozen=True, init=False)
class Normal(Prior):
    """A Gaussian prior, cut at two ends.

    Parameters
    ----------
    mean, sd
        Its mean and standard deviation: quantities, or numbers in the parameter's unit (cgs,
        radians, mag or mJy).
    low, high
        Its ends; by default, 6 `sd` from the mean.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> print(afterglow.Normal(2.2, 0.1).cdf(2.3).round(3))
    0.841
    """

    mean: float
    sd: float

    kind = "normal"

    def __init__(
        self, mean: float, sd: float, low: float | None = None, high: float | None = None
    ) -> None:
        mean, sd = _plain(mean), _plain(sd)
        if not (_is_number(mean) and _is_number(sd) and sd > 0):
            raise InputError(f"A normal prior needs a mean and a positive sd: {mean!r}, {sd!r}.")
        object.__setattr__(self, "mean", mean)
        object.__setattr__(self, "sd", sd)
        super().__init__(
            mean - 6 * sd if low is None else low, mean + 6 * sd if high is None else high
        )
        if self.coefficients()[2] < 1e-6:
            raise InputError(f"The bounds of {self} leave out almost all of its probability.")

    def _straighten(self, x: Floats) -> Floats:
        from scipy.special import ndtr

        return ndtr((x - self.mean) / self.sd)

    def coefficients(self) -> tuple[float, ...]:
        return self._row(_NORMAL, self.mean, self.sd)

    def settings(self) -> dict[str, list[float]]:
        return {self.kind: [self.mean, self.sd, self.low, self.high]}


@dataclass(frozen=True, init=False, repr=False)
class Quantiles(Prior):
    """Any continuous distribution, by its quantiles at even steps in log-odds."""

    quantiles: tuple[float, ...]

    kind = "quantiles"

    def __init__(self, *quantiles: float) -> None:
        steps = np.diff(quantiles)
        if len(quantiles) != len(_ODDS) or not (np.isfinite(steps).all() and (steps >= 0).all()):
            raise InputError(f"A tabulated prior needs {len(_ODDS)} finite, rising quantiles.")
        self.__dict__.update(low=quantiles[0], high=quantiles[-1], quantiles=quantiles)

    @classmethod
    def of(cls, distribution: Any, bounds: tuple[float, float]) -> Quantiles:
        """Tabulate a SciPy distribution, cut at a parameter's `bounds`."""
        if not hasattr(distribution, "pdf"):
            raise InputError("A prior from SciPy must be a continuous distribution.")
        below, inside = distribution.cdf(bounds[0]), np.ptp(distribution.cdf(np.array(bounds)))
        if not inside > 1e-3:
            raise InputError(f"This prior lies outside {bounds[0]:g} to {bounds[1]:g}.")
        inverse = getattr(distribution, "icdf", None) or distribution.ppf
        return cls(*np.clip(inverse(below + inside / (1 + np.exp(-_ODDS))), *bounds).tolist())

    @property
    def is_log(self) -> bool:  # type: ignore[override]
        """Whether the central 95% is positive, and more even in its logarithm."""
        low, middle, high = np.interp([-3.66, 0, 3.66], _ODDS, self.quantiles)
        return bool(self.low > 0 and high > 30 * low and high - middle > 3 * (middle - low))

    def _straighten(self, x: Floats) -> Floats:
        return np.log(x) if self.is_log else x

    def coefficients(self) -> tuple[float, ...]:
        code = _LOG_QUANTILES if self.is_log else _QUANTILES
        return code, 0, 1, self.low, self.high, 0, 1, *self._straighten(np.array(self.quantiles))

    def cdf(self, x: ArrayLike) -> Floats:
        inside = self._straighten(np.clip(x, self.low, self.high))
        return 1 / (1 + np.exp(-np.interp(inside, self.coefficients()[_ROW:], _ODDS)))

    def settings(self) -> dict[str, list[float]]:
        return {self.kind: list(self.quantiles)}

    def __repr__(self) -> str:
        low, middle, high = np.interp([-3.6636, 0, 3.6636], _ODDS, self.quantiles)
        return f"Quantiles(median {middle:.3g}, 95% from {low:.3g} to {high:.3g})"


_KINDS: dict[str, Any] = {
    prior.kind: prior for prior in (Uniform, LogUniform, Lomax, Sine, Normal, Quantiles)
}


def _plain(value: Any) -> Any:
    """Return an astropy quantity in cgs units, radians, magnitudes or mJy; else `value` itself."""
    if not hasattr(value, "unit") or np.ndim(value):
        return value
    own = next(filter(value.unit.is_equivalent, ("", "mJy", "mag")), None)
    return float(value.cgs.value) if own is None else number(value, own, "A prior")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def parse_prior(value: Any, bounds: tuple[float, float] = (-math.inf, math.inf)) -> Prior | float:
    """Return a prior, or a fixed value, from itself or a form like ``{"uniform": [2, 3]}``.

    A SciPy distribution is cut at `bounds`.
    """
    if isinstance(value, Prior):
        return value
    if _is_number(plain := _plain(value)):
        return float(plain)
    if hasattr(value, "cdf") and hasattr(value, "support"):
        return Quantiles.of(value, bounds)
    if isinstance(value, Mapping) and len(value) == 1:
        ((kind, numbers),) = value.items()
        kind = str(kind).lower().replace("-", "_").replace("logu", "log_u")
        counts = {"normal": (2, 4), "lomax": (4,), "quantiles": (len(_ODDS),)}.get(kind, (2,))
        if kind in _KINDS and isinstance(numbers, list | tuple) and len(numbers) in counts:
            return _KINDS[kind](*numbers)
    raise InputError(
        "Expected a number or a prior (uniform, log_uniform or sine with [low, high]; normal "
        f"with [mean, sd] or [mean, sd, low, high]; or a SciPy distribution), but got {value!r}."
    )


def plain_prior(value: Any) -> Any:
    """Return a prior, a number or a word such as ``"fit"`` as plain data."""
    parsed = value if isinstance(value, str) else parse_prior(value)
    return parsed.settings() if isinstance(parsed, Prior) else parsed


@inlined
def _normal_quantile(probability: float) -> float:
    """Solve Φ(x) = probability by Newton's method on ln Φ, which is concave and so converges."""
    tail = max(min(probability, 1.0 - probability), 1e-300)
    x = -math.sqrt(-2.0 * math.log(2.0 * tail))
    for _ in range(6):
        below = 0.5 * math.erfc(-x / math.sqrt(2.0))
        density = math.exp(-0.5 * x * x) / math.sqrt(2.0 * math.pi)
        x -= math.log(below / tail) * below / density
    return x if probability < 0.5 else -x


def coefficient_rows(priors: Iterable[Prior]) -> Floats:
    """Return what `from_unit_cube` takes for these priors."""
    listed = [prior.coefficients() for prior in priors]
    rows = np.zeros((len(listed), max(map(len, listed), default=_ROW)))
    for row, coefficients in zip(rows, listed, strict=True):
        row[: len(coefficients)] = coefficients
    return rows


@compiled
def from_unit_cube(u: Floats, rows: Floats, x: Floats) -> None:
    """Fill x with the quantiles u of the priors whose `coefficients` are `rows`."""
    for i in range(len(rows)):
        code = rows[i, 0]
        value = rows[i, 1] + rows[i, 2] * u[i]
        if code == _LOG_UNIFORM:
            value = math.exp(value)
        elif code == _SINE:
            value = 2.0 * math.asin(math.sqrt(value))
        elif code == _NORMAL:
            value = rows[i, 5] + rows[i, 6] * _normal_quantile(value)
        elif code == _LOMAX:
            value = max(value, 1e-300) ** rows[i, 6] - rows[i, 5]
        elif code >= _QUANTILES:
            odds = math.log(max(value, 1e-9) / max(1.0 - value, 1e-9))
            place = min(max(odds - _ODDS[0], 0.0) / (_ODDS[1] - _ODDS[0]), len(_ODDS) - 1.000001)
            j = _ROW + int(place)
            value = rows[i, j] + (place - int(place)) * (rows[i, j + 1] - rows[i, j])
            value = math.exp(value) if code == _LOG_QUANTILES else value
        x[i] = min(max(value, rows[i, 3]), rows[i, 4])  # rounding must not cross a bound
