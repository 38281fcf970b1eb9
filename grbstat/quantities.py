"""What a user gives as a number, an astropy quantity or text like "30 d", as plain numbers."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from grbstat import units
from grbstat.arrays import Floats
from grbstat.errors import InputError

_QUANTITY = re.compile(rf"([-+]?{units.NUMBER})\s*(\D.*)?", re.I)


def is_real(value: Any) -> bool:
    """Tell whether a value is a plain number, which True is not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def parse_quantity(value: Any) -> tuple[float, str] | None:
    """Return the number and unit of what is written like ``"2 d"``; None for any other label."""
    match = _QUANTITY.fullmatch(str(value).strip()[:100])
    if match is None or (match[2] and not units.parse_unit(match[2], composite=False)):
        return None
    return float(match[1]), match[2] or ""


def hertz(value: Any) -> float | None:
    """Return the frequency of a label like ``"8.5 GHz"``, ``"1 keV"`` or ``"2 um"``, or None."""
    amount, unit = parse_quantity(value) or (0.0, "")
    return _converted(amount, unit, "Hz") if unit and 1e-30 < amount < 1e30 else None


def _converted(amount: float, unit: str, wanted: str) -> float | None:
    if factor := units.factor(unit, wanted):
        return amount * factor
    length = units.parse_unit(unit)
    if wanted == "Hz" and amount and length and length.kind == units.WAVELENGTH:
        return units.LIGHT_SPEED / amount / length.size
    return None


def _in_unit(value: Any, unit: Any, name: str) -> Any:
    """Return text, quantities and columns with a unit as numbers in `unit`; others as they are."""
    if isinstance(value, list | tuple):
        return [_in_unit(each, unit, name) for each in value]
    if isinstance(value, str):
        with suppress(ValueError):
            return float(value)
        match, given = _QUANTITY.fullmatch(value.strip()[:200]), repr(str(value))
        if match and (found := _converted(float(match[1]), match[2] or "", str(unit))) is not None:
            return found
        if str(unit):
            given += f'. Write it like "2 {"d" if unit == "s" else unit}"'
    elif getattr(value, "unit", None) is not None:
        from astropy.units import ph, spectral

        given = f"in {value.unit}"
        with suppress(AttributeError, TypeError, ValueError):
            value = getattr(value, "quantity", getattr(value, "unmasked", value))
            if str(unit).startswith("ph") and ph not in value.unit.bases:
                value = value * ph
            return value.to_value(unit, spectral() if str(unit) == "Hz" else [])
    else:
        return value
    wanted = f"in units like {unit}" if str(unit) else "a plain number"
    raise InputError(f"{name} must be {wanted}, not {given}.")


def numbers(values: Any, unit: Any, name: str) -> Floats:
    """Return a new array, of any shape, in `unit`, with NaN for whatever is masked.

    A plain number is in `unit` already. A frequency may be a wavelength or a photon energy.
    """
    plain, mask = _in_unit(values, unit, name), getattr(values, "mask", None)
    try:
        try:
            array = np.array(plain, dtype=np.float64)
        except (TypeError, ValueError):  # an array may hold text, or quantities
            array = np.array(_in_unit(np.array(plain, object).tolist(), unit, name), np.float64)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers, or an astropy quantity.") from None
    return array if mask is None or callable(mask) else np.where(mask, np.nan, array)


def number(value: Any, unit: str, name: str, within: tuple[float, float] | None = None) -> float:
    """Return one number in `unit`: above the first of `within` and up to the second, if given."""
    array = numbers(value, unit, name)
    if array.ndim or value is None or isinstance(value, bool):
        raise InputError(f"{name} must be one number, not {value!r}.")
    if within and not within[0] < array <= within[1]:
        low, high = within
        raise InputError(f"{name} must be one number above {low:g}, up to {high:g}; not {value}.")
    return float(array)


def seconds(value: Any, name: str) -> float:
    """Return one time, which may be before the burst."""
    return number(value, "s", name, (-math.inf, math.inf))


def positive_arrays(**named: tuple[Any, str]) -> list[Floats]:
    """Broadcast each ``name=(values, unit)`` against the others, and refuse what is not above 0."""
    arrays = [numbers(values, unit, name) for name, (values, unit) in named.items()]
    for name, array in zip(named, arrays, strict=True):
        if array.size and not (array.min() > 0.0 and array.max() < math.inf):
            bad = array[~((array > 0.0) & (array < math.inf))].flat[0]
            raise InputError(f"{name} must be positive and finite, but holds {bad:g}.")
    if all(array.shape == arrays[0].shape for array in arrays):
        return arrays
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = " and ".join(f"{name} {a.shape}" for name, a in zip(named, arrays, strict=True))
        raise InputError(
            f"The shapes of {shapes} do not broadcast. For a grid, pass t[:, None]."
        ) from None
