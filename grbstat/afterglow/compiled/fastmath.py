"""Exponentials and logarithms that the compiler can vectorise, which libm's calls are not."""

from __future__ import annotations

import math
from typing import Any

import numba
import numpy as np
from numba import types
from numpy.polynomial import Chebyshev, Polynomial

from grbstat.afterglow.compiled.lanes import Lanes, intrinsic, split_exponent, split_power

# Everything that lets loops vectorise, but not the assumption that NaN and infinity never occur.
_FLAGS = {"contract", "reassoc", "arcp", "nsz", "afn"}

#: Decorator for a hot function: compiled once, and cached on disk. A compiled caller takes its own
#: copy. A shared one would be whichever was loaded first, and they differ in the last bit.
compiled = numba.njit(cache=True, forceinline=True, fastmath=_FLAGS, error_model="numpy")
#: Decorator for a small function that is to become part of its caller's loop.
inlined = numba.njit(inline="always", fastmath=_FLAGS, error_model="numpy")
#: The same, left to LLVM: quicker to compile when the function is long or has loops of its own.
fused = numba.njit(forceinline=True, fastmath=_FLAGS, error_model="numpy")

LN2 = math.log(2.0)
LOG2_E = 1.0 / LN2
LOG2_10 = math.log2(10.0)


def _exp2_coefficients(count: int) -> tuple[float, ...]:
    """Return Taylor's series on |x| ≤ ½, its later terms folded in by Chebyshev economisation."""
    taylor = [LN2**k / math.factorial(k) for k in range(count + 4)]
    tail = Polynomial([0.0] * count + taylor[count:]).convert([-0.5, 0.5], Chebyshev)
    return tuple(
        np.add(taylor[:count], tail.truncate(count).convert(kind=Polynomial).coef).tolist()
    )


_E = _exp2_coefficients(11)
_E_SINGLE = _exp2_coefficients(6)
_L = tuple(2.0 * LOG2_E / (2 * k + 1) for k in range(9))
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


def _reinterpret(source: Any, target: Any) -> Any:
    @intrinsic
    def cast(typing_context: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(target))

        return target(source), generate

    return cast


_bits = _reinterpret(types.float64, types.int64)
_from_bits = _reinterpret(types.int64, types.float64)


@inlined
def exp2(x: Any) -> Any:
    """Return 2**x to 1e-15, relative. x is limited to ±1000, so the result is never 0 or inf."""
    return exp2_in_range(min(max(x, -1000.0), 1000.0))


@inlined
def exp2_in_range(x: Any) -> Any:
    """Return 2**x for a double, or lanes, known to be within ±1000."""
    f, power = split_power(x)
    f2 = f * f
    f4 = f2 * f2
    low = (_E[0] + _E[1] * f) + (_E[2] + _E[3] * f) * f2
    middle = (_E[4] + _E[5] * f) + (_E[6] + _E[7] * f) * f2
    high = (_E[8] + _E[9] * f) + _E[10] * f2
    return (low + (middle + high * f4) * f4) * power


@inlined
def log2(x: float) -> float:
    """Return log2(x) to 1e-14, for a positive, finite and normal x."""
    exponent = (_bits(x) - _SQRT_HALF_BITS) >> 52
    mantissa = _from_bits(_bits(x) - (exponent << 52))  # between √½ and √2
    s = (mantissa - 1.0) / (mantissa + 1.0)
    s2 = s * s
    s4 = s2 * s2
    s8 = s4 * s4
    low = (_L[0] + _L[1] * s2) + (_L[2] + _L[3] * s2) * s4
    high = (_L[4] + _L[5] * s2) + (_L[6] + _L[7] * s2) * s4
    return np.int32(exponent) + s * (low + (high + _L[8] * s8) * s8)


@inlined
def exp2_single(x: Lanes) -> Lanes:
    """Return 2**x to 3e-6, relative, for lanes in single precision. x is limited to ±126."""
    f, power = split_power(min(max(x, -126.0), 126.0))
    e, f2 = _E_SINGLE, f * f
    return ((e[0] + e[1] * f) + ((e[2] + e[3] * f) + (e[4] + e[5] * f) * f2) * f2) * power


@inlined
def log2_single(x: Lanes) -> Lanes:
    """Return log2(x) to 2e-6, for positive and normal lanes in single precision."""
    mantissa, exponent = split_exponent(x)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    s2 = s * s
    return exponent + s * (_L[0] + s2 * (_L[1] + s2 * _L[2]))
