"""Everything that a caller gives about each burst, checked and in grbstat's units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample import quantities
from grbstat.population.sample.quantities import UNITS, per_burst, refuse
from grbstat.quantities import numbers

#: What can say how bright a burst is, and the observed quantity that the limit then applies to.
BRIGHTNESS = {
    "luminosity": "flux",
    "flux": "flux",
    "photon_flux": "photon_flux",
    "e_iso": "fluence",
    "fluence": "fluence",
}
_POSITIVE = (*BRIGHTNESS, "e_peak", "t90", "weights", "z_max", "z_below", "z_out_of_fold")
_COLUMNS = (
    *_POSITIVE,
    "flux_limit",
    "beta",
    "band_beta",
    "band_min",
    "band_max",
    "z_above",
    "uvot_band",
)


@dataclass(frozen=True)
class Bursts:
    """The bursts' columns, as `Catalog.table` names them. ``bursts[name]`` is NaN where blank.

    Attributes
    ----------
    draws
        Shape (bursts, draws); NaN for a burst without a prediction.
    quantity
        ``"flux"``, ``"photon_flux"`` or ``"fluence"``: what the sample is limited in.
    is_short
        The bursts that ``redshift predict`` passed over for being short.
    """

    names: NDArray[Any]
    z: Floats
    draws: Floats
    quantity: str
    is_short: Mask
    columns: dict[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.columns.get(name, np.full(len(self.z), np.nan))

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Bursts:
        """Check a catalogue's columns, or the arguments that stand for them. None is absent."""
        given = {name: value for name, value in given.items() if value is not None}
        z = numbers(given.get("z"), "", "z")
        if z.ndim != 1:
            raise InputError(f"z must hold one redshift a burst, but has shape {z.shape}.")
        draws = numbers(given.get("z_draws", np.full(len(z), np.nan)), "", "z_draws")
        draws = draws[:, None] if draws.ndim == 1 else draws
        if draws.ndim != 2 or len(draws) != len(z) or not draws.shape[1]:
            raise InputError(f"z_draws must have shape ({len(z)}, draws), not {draws.shape}.")
        quantities.check_size(*draws.shape)
        quantities.check_redshifts(z, "z")
        quantities.check_redshifts(draws, "z_draws")
        blank = np.isnan(draws)
        expected = "given in all of a burst's draws or in none"
        refuse(blank & ~blank.all(axis=1, keepdims=True), draws, "z_draws", expected)

        kinds = [BRIGHTNESS[name] for name in BRIGHTNESS if name in given]
        if not kinds:
            raise InputError("Give either flux or luminosity; or photon_flux, fluence or e_iso.")
        quantity = kinds[-1]
        units = UNITS | {"flux_limit": UNITS[quantity]}
        columns = {
            name: _column(given[name], name, len(z), units.get(name, ""))
            for name in _COLUMNS
            if name in given
        }
        if "photon_index" in given:
            columns["beta"] = _column(given["photon_index"], "photon_index", len(z), "") - 1
        names = np.array(given.get("grb", [""] * len(z)), dtype=object)
        is_short = per_burst(given.get("is_short", False), "is_short", len(z)) == 1
        return cls(names, z, draws, quantity, is_short, columns)


def _column(given: Any, name: str, count: int, unit: str) -> Floats:
    values = per_burst(given, name, count, unit)
    if name in ("beta", "photon_index"):
        refuse(abs(values) > 10, values, name, "between -10 and 10")
    elif name == "band_beta":
        refuse((values >= 0) | (values < -100), values, name, "negative, as in N(E) ~ E^-2.3")
    else:
        low = values <= 0 if name in _POSITIVE else values < 0
        refuse(low | np.isinf(values), values, name, "positive, and not a logarithm")
    if name == "z_max":
        refuse(values > quantities.MAX_HORIZON, values, name, f"at most {quantities.MAX_HORIZON:g}")
    return values
