"""Check what a user gives a jet, and bring it to plain cgs numbers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from grbstat.arrays import Floats
from grbstat.errors import InputError

#: Each parameter's unit, in the order of a vector of parameters.
UNITS = {
    "theta_0": "rad",
    "E_iso": "erg",
    "n_0": "cm-3",
    "theta_obs": "rad",
    "p": "",
    "eps_B": "",
    "eps_e_bar": "",
    "xi_N": "",
}


def in_unit(value: Any, unit: str, name: str) -> Any:
    """Return an astropy quantity or column as numbers in `unit`, and anything else as it is."""
    if getattr(value, "unit", None) is None:
        return value
    from astropy import units

    try:
        return units.Quantity(value).to_value(unit, units.spectral() if unit == "Hz" else [])
    except units.UnitsError:
        wanted = f"in units like {unit}" if unit else "a plain number"
        raise InputError(f"{name} must be {wanted}, not in {value.unit}.") from None


def number(value: Any, unit: str, name: str) -> float:
    """Return one number in `unit`."""
    plain = in_unit(value, unit, name)
    try:
        return float(plain)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one number, not {value!r}.") from None


def positive_arrays(**named: tuple[Any, str]) -> list[Floats]:
    """Broadcast each ``name=(values, unit)`` against the others, and refuse what is not above 0."""
    arrays = []
    for name, (values, unit) in named.items():
        plain = in_unit(values, unit, name)
        try:
            array = np.asarray(plain, dtype=np.float64)
        except (TypeError, ValueError):
            raise InputError(f"{name} must be numbers in {unit}, or an astropy quantity.") from None
        if array.size and not (array.min() > 0.0 and array.max() < math.inf):
            bad = array[~((array > 0.0) & (array < math.inf))].flat[0]
            raise InputError(f"{name} must be positive and finite, but holds {bad:g}.")
        arrays.append(array)
    if all(array.shape == arrays[0].shape for array in arrays):
        return arrays
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        shapes = " and ".join(f"{name} {a.shape}" for name, a in zip(named, arrays, strict=True))
        raise InputError(
            f"The shapes of {shapes} do not broadcast. For a grid, pass t[:, None]."
        ) from None


def vector(parameters: Mapping[str, Any], limits: Mapping[str, tuple[float, float]]) -> Floats:
    """Return the eight parameters in order, checked against their limits."""
    if parameters.keys() != UNITS.keys():
        faults = [f"{name} is missing" for name in UNITS if name not in parameters]
        faults += [f"{name} is unknown" for name in parameters if name not in UNITS]
        raise InputError(f"A jet takes {', '.join(UNITS)}; {' and '.join(faults)}.")
    values = []
    for name, unit in UNITS.items():
        value, (low, high) = parameters[name], limits[name]
        if type(value) is not float:
            value = number(value, unit, name)
        if not low <= value <= high:
            span = f"between {low:g} and {high:g} {unit}".rstrip()
            raise InputError(f"{name} must be {span}, not {value:g}.")
        values.append(value)
    if parameters["p"] == 1.0:
        raise InputError("p must be above 1: at p = 1 no electron radiates.")
    return np.array(values)
