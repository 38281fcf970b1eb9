"""Where a burst is: its redshift, known or fitted, and its distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from grbstat.afterglow.compiled.fastmath import compiled, inlined, log2
from grbstat.afterglow.compiled.program import Step
from grbstat.afterglow.models.parameter import Parameter, by_name
from grbstat.afterglow.models.priors import Prior, parse_prior
from grbstat.arrays import Floats
from grbstat.errors import InputError
from grbstat.quantities import number

#: Entries of a frame's state: log2(1 + z), log2 of the luminosity distance in cm, and the
#: redshift's place among `Frame.redshifts`.
STRETCH, DISTANCE, PLACE = range(3)

_PARSEC = 3.0857e18
_NEAREST, _FARTHEST = 1e-3, 100.0
_N_REDSHIFTS = 512


@dataclass(frozen=True)
class Frame:
    """A redshift (a number, a prior, or None if unknown), and a luminosity distance in cm.

    Without a distance of its own, it follows from the redshift in Planck18.
    """

    z: Any = None
    distance: float | None = None

    def __post_init__(self) -> None:
        z, distance = self.z, self.distance
        if z is not None:
            is_prior = isinstance(z, Prior | dict) or hasattr(z, "support")
            z = parse_prior(z, (_NEAREST, _FARTHEST)) if is_prior else number(z, "", "z")
            low, high = (z.low, z.high) if isinstance(z, Prior) else (z, z)
            least = _NEAREST * isinstance(z, Prior)
            if not least <= low <= high <= _FARTHEST:
                raise InputError(f"z must be between {least:g} and {_FARTHEST:g}, not {self.z}.")
        if distance is not None:
            distance = number(distance, "cm", "distance")
            if not _PARSEC <= distance < 1e32:
                raise InputError(
                    f"distance is in cm (1 Mpc is 3.086e24), so {distance:g} cannot be right. "
                    'Give the distance with its unit, as "40.7 Mpc".'
                )
            if isinstance(z, Prior):
                raise InputError("A fitted redshift sets the distance, so leave the distance out.")
        self.__dict__.update(z=z, distance=distance)

    @property
    def is_fitted(self) -> bool:
        """Whether the redshift is a parameter."""
        return isinstance(self.z, Prior)

    @property
    def has_distance(self) -> bool:
        """Whether a luminosity can be turned into a flux."""
        return bool(self.z or self.distance)

    @property
    def parameters(self) -> dict[str, Parameter]:
        """``z``, if it is fitted."""
        if not self.is_fitted:
            return {}
        return by_name(Parameter("z", "", (self.z.low, self.z.high), self.z, "z"))

    @property
    def redshifts(self) -> Floats:
        """Where to tabulate what depends on z: at its value, or evenly in log(1 + z)."""
        if not self.is_fitted:
            return np.array([self.z or 0.0])
        return np.geomspace(1 + self.z.low, 1 + self.z.high, _N_REDSHIFTS) - 1

    @property
    def luminosity_distance(self) -> float:
        """The distance in cm, or NaN if it is unknown or fitted."""
        if self.distance is None and self.z and not self.is_fitted:
            return float(_planck_distances(self.z)[0])
        return self.distance or math.nan

    def settings(self) -> dict[str, Any]:
        """Return plain data from which an equal frame is made."""
        return {"z": self.z.settings() if self.is_fitted else self.z, "distance": self.distance}

    def state(self) -> Floats:
        """Return a new state, which `steps` keep up to date if the redshift is fitted."""
        z = 0.0 if self.is_fitted else self.z or 0.0
        return np.array([math.log2(1.0 + z), math.log2(self.luminosity_distance), 0.0])

    def steps(self, z: Floats, state: Floats) -> list[Step]:
        """Return the steps that fill `state` from ``z[0]``."""
        redshifts = self.redshifts
        # The distance over z is nearly straight in log(1 + z), even close by.
        table = np.log2([1 + redshifts, _planck_distances(*redshifts.tolist()) / redshifts])
        return [Step(_follow, z, table, state)]


@lru_cache(maxsize=64)
def _planck_distances(*redshifts: float) -> Floats:
    from astropy.cosmology import Planck18

    return Planck18.luminosity_distance(redshifts).to_value("cm")


@inlined
def at_place(row: Floats, place: float) -> float:
    """Interpolate a row that is tabulated at `Frame.redshifts`."""
    i = min(int(place), len(row) - 1)
    return row[i] + (place - i) * (row[min(i + 1, len(row) - 1)] - row[i])


@compiled
def _follow(z: Floats, table: Floats, state: Floats) -> None:
    state[STRETCH] = log2(1.0 + z[0])
    state[PLACE] = max((state[STRETCH] - table[0, 0]) / (table[0, 1] - table[0, 0]), 0.0)
    state[DISTANCE] = at_place(table[1], state[PLACE]) + log2(z[0])
