"""Finding a table's columns by their usual names, and reading them in grbstat's units."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample.quantities import UNITS
from grbstat.tables import Cells, headers, read_parts
from grbstat.tables.headers import joined, parse_header
from grbstat.tables.numbers import BLANKS
from grbstat.units import BAND, energy_range, factor

_NAMES = {
    "grb": joined("grb grbname grbid burst burstname name id object"),
    "z": joined("z redshift redshiftz redshiftcrosscheck zobs zspec specz"),
    "z_flag": joined("lz zflag flagz"),
    **{own: joined(own) for own in ("z_above", "z_below", "z_out_of_fold", "reason", "uvot_band")},
    "z_max": joined("zmax maxz"),
    "z_pred": joined("zpred predictedz predictedredshift"),
    "flux": joined("f fa fbest fbol") + joined("_ plateau energy peakenergy bolometric", "flux"),
    "peak_flux": ["peakflux"],  # only its unit tells which kind
    "luminosity": joined("l lum luminosity liso lp lpeak peakluminosity la lx lbol"),
    "photon_flux": [*joined("_ bat", "_ 1sec", "_ peak", "ph photon", "flux"), "photonpeakflux"],
    "fluence": joined("fluence batfluence sbat"),
    "e_iso": joined("eiso egammaiso eγiso"),
    "flux_limit": joined("flux f fluence p", "limit lim") + joined("limitingflux fluxthreshold"),
    "beta": joined("beta β spectralindex"),
    "photon_index": joined("_ bat", "photonindex"),
    "alpha": joined("_ band", "alpha α"),
    "band_beta": joined("bandbeta betaband"),
    "e_peak": joined("ep epk epeak peakenergy", "_ o obs"),
    "e_peak_rest": joined("ep epk epeak", "i z rest src"),
    "band": joined("_ energy", "band range"),
    "t90": joined("_ bat", "t90"),
    "weight": joined("weight weights"),
    "rate": joined("rate grbrate rho ρ ratedensity densityrate formationrate sfr sfrd"),
}
#: The peak photon flux in grbstat's own redshift catalogues.
OWN_PHOTON_FLUX = "log10_peak_flux"
_POSITIVE = (*UNITS, "flux_limit", "weight", "rate")
_VOCABULARY = headers.Vocabulary(
    {role: [keys] for role, keys in _NAMES.items()},
    logs=(*_POSITIVE, "peak_flux"),
    measured=("t90", "e_peak", "e_peak_rest"),
)
_LOGS = (*headers.LOGS, "fbest")  # the plateau catalogues' name for log10 F_a
_ERROR = re.compile(r"(?<=[\d.])(?:±[\d.eE+-]+|\+[\d.eE+-]+-[\d.eE+-]+)$")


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
    ) -> list[Columns]:
        """Read `source`, and find the `wanted` quantities in each table that was joined into it.

        `named` gives the headers of some, or "" for one that is to be ignored.
        """
        named, units = dict(named or {}), dict(units or {})
        roles = [*wanted, *(f"log10_{role}" for role in wanted if role in _POSITIVE)]
        for given, known in ((named, roles), (units, [*UNITS, "flux_limit"])):
            if unknown := set(given) - set(known):
                raise InputError(f"{min(unknown)!r} is not one of: {', '.join(known)}.")
        ignored = frozenset(role for role, header in named.items() if not header)
        named = {role: str(header) for role, header in named.items() if header}
        telling = set(wanted) - {"band", "reason", "weight"}

        def is_header(names: list[str]) -> bool:
            is_named = any(headers.called(names, header) for header in named.values())
            return is_named or not telling.isdisjoint(map(_role, names))

        parts = read_parts(source, is_header=is_header, **options)
        tables = [cls(cells, {}, units, ignored) for cells in parts]
        for columns, (role, header) in product(tables, named.items()):
            quantity = role.removeprefix("log10_")
            header = str(headers.chosen_column(columns.cells, role, header))
            is_own = header.startswith("log10_")
            columns.found[quantity] = header, role != quantity or (is_own and quantity in _POSITIVE)
        return tables

    def has(self, role: str) -> bool:
        """Tell whether a column holds this quantity. Two that might are an error."""
        if role not in self.found and role not in self.ignored:
            taken = {header for header, _ in self.found.values()}
            matches = [h for h in self.cells.frame if h not in taken and _role(h) == role]
            if role == "grb":  # names change no number, so two columns of them need no decision
                matches = sorted(matches, key=lambda header: "grb" not in header.lower())[:1]
            if matches:
                remedy = f"Name one, {how_to_name(role)}"
                header = headers.only_column(self.cells, role, matches, remedy)
                self.found[role] = header, parse_header(header).key.startswith(_LOGS)
        return role in self.found

    def header(self, role: str) -> str:
        """Return the header of a quantity that the table has."""
        return self.found[role][0]

    def text(self, role: str) -> list[str]:
        """Return a quantity's cells, without the errors that a journal prints after numbers."""
        return [_ERROR.sub("", cell) for cell in self.cells.text(self.header(role))]

    def values(self, role: str, like: str | None = None) -> Floats:
        """Return a quantity, linear and in its `UNITS` or those that it is `like`; NaN if blank."""
        header, is_log = self.found[role]
        values = self.cells.numbers(header, self.text(role))
        self.refuse(np.isinf(values), role, "expected a finite number")
        if is_log:
            self.refuse(abs(values) > 99, role, "too large for a logarithm")
            values = 10**values
        elif role in _POSITIVE:
            advice = f"Leave it blank if unknown. For logarithms, {how_to_name('log10_' + role)}"
            self.refuse(values <= 0, role, f"it must be positive. {advice}")
        unit = UNITS.get(like or role)
        return values * self._scale(role, unit) if unit else values

    def _scale(self, role: str, wanted: str) -> float:
        header, is_log = self.found[role]
        text = str(self.units.get(role) or _VOCABULARY.understand(header).unit or wanted)
        linear = re.sub(r"^(?:dex|log10|log)? ?[(\[](.*)[)\]]$", r"\1", text) if is_log else text
        if (scale := factor(linear, wanted)) is None:
            raise InputError(
                f"{self.cells.name}, column {header!r}: {text!r} is not a unit of {role} that "
                f'converts to {wanted}. State one with --unit {role}="1e-8 {wanted}" '
                "or the like (units= in Python)."
            )
        return scale

    def band(self, role: str) -> Floats | None:
        """Return each row's band in keV, from a column of bands or from a quantity's header."""
        if own := energy_range(self.header(role), kev=1):
            return np.tile(own, (len(self.cells), 1))
        if not self.has("band"):
            return None
        cells = [cell[:80].strip("()[] ") for cell in self.cells.text(self.header("band"))]
        unit = parse_header(self.header("band")).unit or "keV"
        if not any(BAND.search(f"{cell} keV") for cell in cells):  # such as the names of filters
            del self.found["band"]
            return None
        edges = np.array([energy_range(f"{x} {unit}", kev=1) or (np.nan, np.nan) for x in cells])
        is_filled = np.array([cell.lower() not in BLANKS for cell in cells])
        self.refuse(is_filled & np.isnan(edges[:, 0]), "band", "expected a band like 15-150 keV")
        return edges

    def refuse(self, faulty: Mask, role: str, problem: str) -> None:
        """Raise an error about the first cell of a quantity that is `faulty`, if any is."""
        self.cells.refuse(faulty, self.found[role][0], problem)

    def lacks(self, what: str) -> InputError:
        """Return the error for a table without `what`."""
        return InputError(f"{self.cells.name} needs {what}. {headers.seen(self.cells)}.")


def how_to_name(role: str) -> str:
    """Return the words that tell a user how to name a column."""
    return f"use --column {role}=HEADER (columns= in Python)"


def _role(header: str) -> str | None:
    """Return the quantity that a header names."""
    role, _, unit = _VOCABULARY.understand(header)
    if role != "peak_flux":
        return role
    unit = "ph" if header == OWN_PHOTON_FLUX else unit.lower()
    return "flux" if "erg" in unit else "photon_flux" if "ph" in unit else None
