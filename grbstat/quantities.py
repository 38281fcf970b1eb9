"""What a user gives as a number, an astropy quantity or text like "30 d", as plain numbers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from grbstat.arrays import Floats
from grbstat.errors import InputError


def in_unit(value: Any, unit: str, name: str) -> Any:
    """Return a quantity, a column with a unit or text as numbers in `unit`; else `value` itself.

    A frequency may be given as a wavelength or a photon energy.
    """
    if getattr(value, "unit", None) is None and not isinstance(value, str):
        return value
    from astropy import units

    try:
        quantity = units.Quantity(value)
        if isinstance(value, str) and quantity.unit == units.one:
            return float(quantity.value)
        return quantity.to_value(unit, units.spectral() if unit == "Hz" else [])
    except (TypeError, ValueError):
        wanted = f"in units like {unit}" if unit else "a plain number"
        given = repr(value) if isinstance(value, str) else f"in {value.unit}"
        raise InputError(f"{name} must be {wanted}, not {given}.") from None


def number(value: Any, unit: str, name: str) -> float:
    """Return one number in `unit`."""
    plain = in_unit(value, unit, name)
    try:
        return float(plain)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one number, not {value!r}.") from None


def numbers(values: Any, unit: str, name: str) -> Floats:
    """Return an array, of any shape, in `unit`."""
    if isinstance(values, list | tuple):
        values = [in_unit(value, unit, name) for value in values]
    plain = in_unit(values, unit, name)
    try:
        return np.asarray(plain, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, or an astropy quantity.") from None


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
