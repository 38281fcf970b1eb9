"""Finding a table's columns by their usual names, and reading them in grbstat's units."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from astropy import units as astropy_units

from grbstat.arrays import Floats, Mask
from grbstat.errors import InputError
from grbstat.population.sample.quantities import UNITS
from grbstat.tables import Cells, read_parts, split_unit
from grbstat.tables.cells import shorten
from grbstat.tables.numbers import BLANKS, is_number

# Headers are matched in lower case, without spaces, punctuation, unit or band.
_NAMES = {
    "grb": "grb|grbname|grbid|burst|burstname|name|id|object",
    "z": "z|redshift|redshiftz|redshiftcrosscheck|zobs|zspec|specz",
    "z_flag": "lz|zflag|flagz",
    "z_above": "zabove",
    "z_below": "zbelow",
    "z_max": "zmax|maxz",
    "z_pred": "zpred|predictedz|predictedredshift",
    "z_out_of_fold": "zoutoffold",
    "reason": "reason",
    "uvot_band": "uvotband",
    "flux": "f|flux|fa|fbest|plateauflux|energyflux|peakenergyflux|bolometricflux|fbol",
    "luminosity": "l|lum|luminosity|liso|lp|lpeak|peakluminosity|la|lx|lbol",
    "photon_flux": "(bat)?(1sec)?(peak)?(ph|photon)flux|photonpeakflux",
    "fluence": "(bat)?fluence|sbat",
    "e_iso": "eiso|egammaiso|eγiso",
    "flux_limit": "fluxlimit|flim|flimit|fluxlim|limitingflux|fluxthreshold|fluencelimit|plim",
    "beta": "beta|β|spectralindex",
    "photon_index": "(bat)?photonindex",
    "alpha": "(band)?(alpha|α)",
    "band_beta": "bandbeta|betaband",
    "e_peak": "(ep|epk|epeak|peakenergy)(o|obs)?",
    "e_peak_rest": "(ep|epk|epeak)(i|z|rest|src)",
    "band": "band|range|energyband|energyrange",
    "t90": "(bat)?t90",
    "weight": "weights?",
    "rate": "rate|grbrate|rho|ρ|ratedensity|densityrate|formationrate|sfr|sfrd",
}
#: The peak photon flux in grbstat's own redshift catalogues.
OWN_PHOTON_FLUX = "log10_peak_flux"
_POSITIVE = (*UNITS, "flux_limit", "weight", "rate")
_PATTERNS = {
    role: re.compile("(log10|log|lg)?" * (role in _POSITIVE) + f"({names})")
    for role, names in _NAMES.items()
}
# Any other unit is more likely a slip than meant: cerg is a centi-erg.
_USUAL_UNITS = re.compile(r"erg|[munpf]?W|J|[kMG]?eV|solLum|ph|c?m|m?s|min")
_BAND = re.compile(
    r"[(\[]?\s*(\d[\d.]*)\s*(keV|MeV)?\s*[-–−]+\s*(\d[\d.]*)\s*(keV|MeV)?\s*[)\]]?", re.I
)
_ERROR = re.compile(r"(?<=[\d.])(?:±[\d.eE+-]+|\+[\d.eE+-]+-[\d.eE+-]+)$")
_BRACKETS = str.maketrans("（）［］", "()[]")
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
        own = {_key(header) for header in named.values()}
        telling = set(wanted) - {"band", "reason", "weight"}

        def is_header(names: list[str]) -> bool:
            return any(_key(n) in own or not telling.isdisjoint(_roles(n)) for n in names)

        parts = read_parts(source, is_header=is_header, **options)
        tables = [cls(cells, {}, units, ignored) for cells in parts]
        for columns, (role, header) in product(tables, named.items()):
            quantity = role.removeprefix("log10_")
            header = columns._header(header)
            is_own = header.startswith("log10_")
            columns.found[quantity] = header, role != quantity or (is_own and quantity in _POSITIVE)
        return tables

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
            matches = [h for h in self.cells.frame if h not in taken and role in _roles(h)]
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
        text = self.units.get(role) or _split(header)[1]
        try:
            unit = _parse_unit(text, is_log) if text else astropy_units.Unit(wanted)
            if not all(_USUAL_UNITS.fullmatch(base.name) for base in unit.bases):
                raise ValueError(text)
            is_counted = wanted.startswith("ph") and astropy_units.ph not in unit.bases
            return (unit * astropy_units.ph if is_counted else unit).to(wanted)
        except (ValueError, TypeError, OverflowError):
            raise InputError(
                f"{self.cells.name}, column {header!r}: {text!r} is not a unit of {role} that "
                f'converts to {wanted}. State one with --unit {role}="1e-8 {wanted}" '
                "or the like (units= in Python)."
            ) from None

    def band(self, role: str) -> Floats | None:
        """Return each row's band in keV, from a column of bands or from a quantity's header."""
        if own := _band_in(self.header(role)):
            return np.tile(_edges(own, ""), (len(self.cells), 1))
        if not self.has("band"):
            return None
        found = [_BAND.fullmatch(cell) for cell in self.cells.text(self.header("band"))]
        if not any(found):  # such as the names of filters
            del self.found["band"]
            return None
        unit = _split(self.header("band"))[1]
        edges = np.array([_edges(match, unit) if match else (np.nan,) * 2 for match in found])
        is_blank = np.array([cell.lower() in BLANKS for cell in self.text("band")])
        is_band = (edges[:, 0] > 0) & (edges[:, 0] < edges[:, 1])
        self.refuse(~is_blank & ~is_band, "band", "expected a band like 15-150 keV")
        return edges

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


def _band_in(header: str) -> re.Match[str] | None:
    return next((match for match in _BAND.finditer(header[:300]) if match[4]), None)


def _edges(band: re.Match[str], unit: str) -> tuple[float, float]:
    last = band[4] or unit or "keV"
    scales = [{"kev": 1, "mev": 1e3}.get(each.lower(), np.nan) for each in (band[2] or last, last)]
    low, high = (float(band[i]) if is_number(band[i]) else np.nan for i in (1, 3))
    return low * scales[0], high * scales[1]


def _split(header: str) -> tuple[str, str]:
    """Split a header into name and unit. In log10(L) and log(L / erg s-1), L is no unit."""
    header = header.translate(_BRACKETS)
    if band := _band_in(header):
        header = header.replace(band[0], " ").strip()
    name, unit = split_unit(re.sub(r" #\d+$", "", header))
    if name.lower().replace("_", "") in ("log", "log10", "lg"):
        inner, unit = split_unit(unit) if unit.endswith("]") else unit.partition("/")[::2]
        name += inner
    return name, unit.strip()


@lru_cache(4096)
def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", _split(header)[0].lower())


@lru_cache(4096)
def _roles(header: str) -> frozenset[str]:
    """Return the quantities that a header could name."""
    key = _key(header)
    if re.fullmatch("(log10|log|lg)?peakflux", key):  # only a unit tells which kind
        unit = "ph" if header == OWN_PHOTON_FLUX else _split(header)[1].lower()
        return frozenset(["flux"] if "erg" in unit else ["photon_flux"] if "ph" in unit else [])
    return frozenset(role for role, pattern in _PATTERNS.items() if pattern.fullmatch(key))


def _parse_unit(text: str, is_log: bool) -> Any:
    """Parse units as tables print them: ``10^51 erg s^-1``, ``ERG/CM2/SEC``, ``[10-7W]``."""
    text = re.sub(r"(?<=10)(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "^", text).translate(_SUPERSCRIPTS)
    text = re.sub(r"[${}]|\\mathrm|\\rm|\\,", "", text.replace("**", "^")).strip()
    if is_log:
        text = re.sub(r"^(?:dex|log10|log)? ?[(\[](.*)[)\]]$", r"\1", text)
    text = re.sub(r"^(?:1 ?x ?)?10(?:\^|(?=[-+]))\(?([-+]?\d+)\)?", r"1e\1 ", text)
    if re.search("erg|ph|sec", text, re.I):
        text = text.lower().replace("ergs", "erg").replace("_", " ")
        text = re.sub("photons?", "ph", re.sub("sec(onds?)?", "s", text))
    text = {"kev": "keV", "mev": "MeV", "s": "s"}.get(text.lower(), text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", astropy_units.UnitsWarning)  # about a second slash
        return astropy_units.Unit(text)
