"""A caller's numbers and astropy quantities, as checked arrays in grbstat's units."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.quantities import number, numbers

FLUX, LUMINOSITY = "erg / (cm2 s)", "erg / s"
UNITS = {
    "flux": FLUX,
    "luminosity": LUMINOSITY,
    "photon_flux": "ph / (cm2 s)",
    "fluence": "erg / cm2",
    "e_iso": "erg",
    "e_peak": "keV",
    "e_peak_rest": "keV",
    "t90": "s",
}
Band = tuple[float, float]  # keV
BAT_BAND = (15.0, 150.0)

MAX_BURSTS = 100_000
MAX_DRAWN = 5_000_000
MIN_REDSHIFT, MAX_REDSHIFT = 1e-6, 30.0
MAX_HORIZON = 1000.0  # of the redshift out to which a burst could have been seen


def as_count(value: Any, name: str, low: int, high: int) -> int:
    """Return a whole number from `low` to `high`."""
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def as_band(value: Any, name: str) -> Band | None:
    """Return a band's two edges in keV, from numbers or quantities; or None."""
    if value is None:
        return None
    edges = numbers(value, "keV", name)
    if edges.size != 2 or not 0 < edges.flat[0] < edges.flat[1] < 1e12:
        raise InputError(f"{name} must be two rising energies in keV, not {value}.")
    return float(edges.flat[0]), float(edges.flat[1])


def as_choice(value: Any, name: str, choices: tuple[str, ...]) -> str:
    """Return one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def note(notes: list[str], what: str, which: Mask) -> None:
    """Add a note that counts some bursts, if there are any."""
    if which.any():
        notes.append(f"{what}: {which.sum()}.")


def per_burst(value: Any, name: str, count: int, unit: str = "") -> Floats:
    """Return one value a burst, from one for each or one for all."""
    array = numbers(value, unit, name)
    if array.shape not in ((), (count,)):
        raise InputError(f"{name} has shape {array.shape}, but there are {count} bursts.")
    return np.broadcast_to(array, count)


def require_aligned(named: Mapping[str, Any]) -> None:
    """Refuse pandas columns that list their bursts in different orders."""
    labelled = [pair for pair in named.items() if isinstance(pair[1], pd.Series | pd.DataFrame)]
    for (name, one), (other_name, other) in combinations(labelled, 2):
        if not one.index.equals(other.index) and one.index.isin(other.index).any():
            raise InputError(
                f"{name} and {other_name} are indexed differently, so their rows may be other "
                "bursts. Align them, or pass .to_numpy() if they do match in order."
            )


def refuse(faulty: Mask, values: Floats, name: str, expected: str) -> None:
    """Raise an error about the first of `values` that is `faulty`, if any is."""
    if faulty.any():
        where = f" at position {np.argwhere(faulty)[0][0]}" if np.ndim(faulty) else ""
        raise InputError(f"{name} is {values[faulty][0]:g}{where}, but must be {expected}.")


def check_redshifts(z: Floats, name: str) -> None:
    """Refuse a redshift that is given and impossible."""
    expected = f"above 0 and at most {MAX_REDSHIFT:g}, or NaN if it is unknown"
    refuse((z < MIN_REDSHIFT) | (z > MAX_REDSHIFT), z, name, expected)


def check_size(bursts: int, draws: int = 0) -> None:
    """Refuse a sample past the limits."""
    if bursts > MAX_BURSTS or bursts * draws > MAX_DRAWN:
        raise InputError(
            f"The sample is too large: grbstat takes {MAX_BURSTS:,} bursts and {MAX_DRAWN:,} drawn "
            f"redshifts, and this has {bursts:,} and {bursts * draws:,}."
        )


def years(duration: Any) -> float:
    """Return a survey's duration in years, from a quantity, text like "15 yr", or a number.

    Plain times are seconds throughout grbstat, but surveys are quoted in years. No survey lasts
    under a day or over a thousand years, so the two ranges cannot be confused.
    """
    in_years, in_seconds = (number(duration, unit, "duration", (0, 1e20)) for unit in ("yr", "s"))
    if in_years != in_seconds or in_years <= 1e3:  # they are equal if it has no unit
        return in_years
    if in_seconds < 86400:
        raise InputError(f'Give the duration its unit, as in "{in_seconds:g} d".')
    return in_seconds / (365.25 * 86400)
