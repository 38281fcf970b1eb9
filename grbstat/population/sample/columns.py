"""Finding a table's columns by their usual names, and reading them in grbstat's units."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from astropy import units as astropy_units

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample.quantities import FLUX, LUMINOSITY
from grbstat.tables import Cells, read_cells, split_unit
from grbstat.tables.cells import shorten

# Headers are matched in lower case, without spaces or punctuation. A photon index has no usual
# name here, because it may describe another band or phase than the flux does.
_NAMES = {
    "grb": "grb|grbname|grbid|burst|burstname|name|id|object",
    "z": "z|redshift|redshiftz|redshiftcrosscheck|zobs|zspec|specz",
    "z_pred": "zpred|predictedz|predictedredshift",
    "flux": "f|flux|fa|fbest|plateauflux|energyflux|peakenergyflux|bolometricflux|fbol",
    "luminosity": "l|lum|luminosity|liso|lp|lpeak|peakluminosity|la|lx|lbol",
    "flux_limit": "fluxlimit|flim|flimit|fluxlim|limitingflux|fluxthreshold",
    "beta": "beta|β|spectralindex",
    "photon_index": "(?!)",
    "rate": "rate|grbrate|rho|ρ|ratedensity|densityrate|formationrate|sfr|sfrd",
}
_UNITS = {"flux": FLUX, "flux_limit": FLUX, "luminosity": LUMINOSITY}
_POSITIVE = (*_UNITS, "rate")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−×", "-0123456789-x")


@dataclass(frozen=True)
class Columns:
    """A table, and for each quantity in it the header and whether it holds log10 values."""

    cells: Cells
    found: dict[str, tuple[str, bool]]
    units: Mapping[str, str]
    ignored: frozenset[str]

    @classmethod
    def of(
        cls,
        source: Any,
        wanted: Sequence[str],
        named: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        **options: Any,
    ) -> Columns:
        """Read `source`, and find the `wanted` quantities.

        `named` gives the headers of some, or "" for one that is to be ignored.
        """
        named, units = dict(named or {}), dict(units or {})
        roles = [*wanted, *(f"log10_{role}" for role in wanted if role in _POSITIVE)]
        for given, known in ((named, roles), (units, list(_UNITS))):
            if unknown := set(given) - set(known):
                raise InputError(f"{min(unknown)!r} is not one of: {', '.join(known)}.")
        ignored = frozenset(role for role, header in named.items() if not header)
        named = {role: str(header) for role, header in named.items() if header}
        own = {_key(header) for header in named.values()}

        def is_header(names: list[str]) -> bool:
            return any(_key(n) in own or any(_holds(n, role) for role in wanted) for n in names)

        columns = cls(read_cells(source, is_header=is_header, **options), {}, units, ignored)
        for role, header in named.items():
            quantity = role.removeprefix("log10_")
            columns.found[quantity] = columns._header(header), role != quantity
        return columns

    def _header(self, given: str) -> str:
        headers = list(self.cells.frame)
        matches = [given] if given in headers else [h for h in headers if _key(h) == _key(given)]
        if len(matches) != 1:
            raise self.lacks(f"one column called {given!r}")
        return matches[0]

    def has(self, role: str) -> bool:
        """Tell whether a column holds this quantity. Two that might are an error."""
        if role not in self.found and role not in self.ignored:
            taken = {header for header, _ in self.found.values()}
            matches = [h for h in self.cells.frame if h not in taken and _holds(h, role)]
            if role == "grb":  # names change no number, so two columns of them need no decision
                matches = sorted(matches, key=lambda header: "grb" not in _key(header))[:1]
            if len(matches) > 1:
                raise InputError(
                    f"{self.cells.name}: both {matches[0]!r} and {matches[1]!r} could be the "
                    f"{role}. Name one, {how_to_name(role)}."
                )
            if matches:
                # Fbest is the plateau catalogues' name for log10 F_a.
                self.found[role] = matches[0], _key(matches[0]).startswith(("lg", "log", "fbest"))
        return role in self.found

    def values(self, role: str) -> Floats:
        """Return a quantity in linear cgs units, with NaN for blanks."""
        header, is_log = self.found[role]
        values = self.cells.numbers(header)
        self.refuse(np.isinf(values), role, "expected a finite number")
        if is_log:
            self.refuse(abs(values) > 99, role, "too large for a logarithm")
            values = 10**values
        elif role in _POSITIVE:
            advice = f"Leave it blank if unknown. For logarithms, {how_to_name('log10_' + role)}"
            self.refuse(values <= 0, role, f"it must be positive. {advice}")
        return values * self._scale(role) if role in _UNITS else values

    def _scale(self, role: str) -> float:
        header, is_log = self.found[role]
        text = self.units.get(role) or _split(header)[1]
        try:
            return _parse_unit(text, is_log).to(_UNITS[role]) if text else 1.0
        except (ValueError, TypeError, OverflowError):
            raise InputError(
                f"{self.cells.name}, column {header!r}: {text!r} is not a unit of {role} that "
                f'converts to {_UNITS[role]}. State one with --unit {role}="1e-8 {_UNITS[role]}" '
                "or the like (units= in Python)."
            ) from None

    def refuse(self, faulty: Mask, role: str, problem: str) -> None:
        """Raise an error about the first cell of a quantity that is `faulty`, if any is."""
        self.cells.refuse(faulty, self.found[role][0], problem)

    def lacks(self, what: str) -> InputError:
        """Return the error for a table without `what`."""
        headers = shorten(", ".join(self.cells.frame), 300)
        return InputError(f"{self.cells.name} needs {what}. Its columns are: {headers}.")


def how_to_name(role: str) -> str:
    """Return the words that tell a user how to name a column."""
    return f"use --column {role}=HEADER (columns= in Python)"


def _split(header: str) -> tuple[str, str]:
    """Split a header into name and unit. In log10(L) and log(L / erg s-1), L is no unit."""
    name, unit = split_unit(re.sub(r" #\d+$", "", header))
    if name.lower().replace("_", "") in ("log", "log10", "lg"):
        inner, unit = split_unit(unit) if unit.endswith("]") else unit.partition("/")[::2]
        name += inner
    return name, unit.strip()


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", _split(header)[0].lower())


def _holds(header: str, role: str) -> bool:
    logarithm = "(log10|log|lg)?" if role in _POSITIVE else ""
    return re.fullmatch(f"{logarithm}({_NAMES[role]})", _key(header)) is not None


def _parse_unit(text: str, is_log: bool) -> Any:
    """Parse units as tables print them: ``10^51 erg s^-1``, ``ERG/CM2/SEC``, ``[10-7W]``."""
    text = re.sub(r"(?<=10)(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "^", text).translate(_SUPERSCRIPTS)
    text = re.sub(r"[${}]|\\mathrm|\\rm|\\,", "", text.replace("**", "^")).strip()
    if is_log:
        text = re.sub(r"^(?:dex|log10|log)? ?[(\[](.*)[)\]]$", r"\1", text)
    text = re.sub(r"^(?:1 ?x ?)?10(?:\^|(?=[-+]))\(?([-+]?\d+)\)?", r"1e\1 ", text)
    if "erg" in text.lower():
        text = text.lower().replace("ergs", "erg").replace("sec", "s").replace("_", " ")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", astropy_units.UnitsWarning)  # about a second slash
        return astropy_units.Unit(text)
