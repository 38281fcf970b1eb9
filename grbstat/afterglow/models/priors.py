"""Priors, and their compiled map from the unit cube."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from grbstat.afterglow.compiled.fastmath import compiled, inlined
from grbstat.arrays import Floats
from grbstat.errors import InputError

_UNIFORM, _LOG_UNIFORM, _SINE, _NORMAL = range(4)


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
        """Return this prior's row for `from_unit_cube`: its code, a, b, low, high, mean and sd."""
        raise NotImplementedError

    def _straighten(self, x: Floats) -> Floats:
        """Map x to the variable in which this prior is uniform, from a to a + b."""
        raise NotImplementedError

    def _row(self, code: int, mean: float = 0.0, sd: float = 1.0) -> tuple[float, ...]:
        start, end = self._straighten(np.array([self.low, self.high]))
        return code, start, end - start, self.low, self.high, mean, sd

    def cdf(self, x: ArrayLike) -> Floats:
        """Return the prior probability below x."""
        _, start, width, *_ = self.coefficients()
        return (self._straighten(np.clip(x, self.low, self.high)) - start) / width

    def settings(self) -> dict[str, list[float]]:
        """Return the plain form that `parse_prior` reads."""
        return {self.kind: [self.low, self.high]}


class Uniform(Prior):
    """Uniform from `low` to `high`."""

    kind = "uniform"

    def _straighten(self, x: Floats) -> Floats:
        return x

    def coefficients(self) -> tuple[float, ...]:
        return self._row(_UNIFORM)


class LogUniform(Prior):
    """Uniform in the logarithm, from `low` to `high` (which are not logarithms)."""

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


class Sine(Prior):
    """Density ∝ sin x, from `low` to `high` radians: an isotropic direction."""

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
    """Gaussian of given `mean` and `sd`, cut at `low` and `high` (by default 6 sd away)."""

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


_KINDS: dict[str, Any] = {prior.kind: prior for prior in (Uniform, LogUniform, Sine, Normal)}


def _plain(value: Any) -> Any:
    """Return an astropy quantity in cgs units, radians, magnitudes or mJy; else `value` itself."""
    if not hasattr(value, "unit") or np.ndim(value):
        return value
    unit = next(filter(value.unit.is_equivalent, ("", "mJy", "mag")), None)
    return float(value.cgs.value if unit is None else value.to_value(unit))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def parse_prior(value: Any) -> Prior | float:
    """Return a prior, or a fixed value, from itself or a form like ``{"uniform": [2, 3]}``."""
    if isinstance(value, Prior):
        return value
    if _is_number(number := _plain(value)):
        return float(number)
    if isinstance(value, Mapping) and len(value) == 1:
        ((kind, numbers),) = value.items()
        kind = str(kind).lower().replace("-", "_").replace("logu", "log_u")
        counts = (2, 4) if kind == "normal" else (2,)
        if kind in _KINDS and isinstance(numbers, list | tuple) and len(numbers) in counts:
            return _KINDS[kind](*numbers)
    raise InputError(
        "Expected a number or a prior (uniform, log_uniform or sine with [low, high]; normal "
        f"with [mean, sd] or [mean, sd, low, high]), but got {value!r}."
    )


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


@compiled
def from_unit_cube(u: Floats, rows: Floats, x: Floats) -> None:
    """Fill x with the quantiles u of the priors whose `coefficients` are `rows`."""
    if len(u) != len(rows):
        raise ValueError("prior_transform takes one number for each of the problem's names")
    for i in range(len(rows)):
        code = rows[i, 0]
        value = rows[i, 1] + rows[i, 2] * u[i]
        if code == _LOG_UNIFORM:
            value = math.exp(value)
        elif code == _SINE:
            value = 2.0 * math.asin(math.sqrt(value))
        elif code == _NORMAL:
            value = rows[i, 5] + rows[i, 6] * _normal_quantile(value)
        x[i] = min(max(value, rows[i, 3]), rows[i, 4])  # rounding must not cross a bound
