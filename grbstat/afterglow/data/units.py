"""Units as observers spell them, and the factors that lead to s, Hz and mJy."""

from __future__ import annotations

import math
import re
import unicodedata
import warnings
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

from grbstat.errors import InputError

LIGHT_SPEED = 299_792_458.0  # m/s
HZ_PER_KEV = 2.417989242084918e17
MJY_PER_CGS = 1e26  # mJy in 1 erg/cm²/s/Hz


class Unit(NamedTuple):
    """What a unit measures, and its size in the plain unit of that kind."""

    kind: str
    size: float = 1.0


TIME, FREQUENCY, WAVELENGTH = "time", "frequency", "wavelength"  # s, Hz, m
DENSITY, BAND_FLUX, F_LAMBDA = "flux density", "band flux", "F_lambda"  # mJy; cgs; cgs per Å
DAY_NUMBER, DATE, MAGNITUDE, SHARE = "day number", "date", "magnitude", "share"

_SPELLINGS = {
    Unit(TIME): "s sec secs second seconds",
    Unit(TIME, 60): "min mins minute minutes",
    Unit(TIME, 1e3): "ks ksec kiloseconds",
    Unit(TIME, 3600): "h hr hrs hour hours",
    Unit(TIME, 86400): "d day days",
    Unit(TIME, 365.25 * 86400): "yr year years",
    Unit(DAY_NUMBER): "mjd jd",
    Unit(DATE): "ut utc iso isot date",
    Unit(FREQUENCY): "hz",
    Unit(FREQUENCY, 1e3): "khz",
    Unit(FREQUENCY, 1e6): "mhz",
    Unit(FREQUENCY, 1e9): "ghz",
    Unit(FREQUENCY, 1e12): "thz",
    Unit(FREQUENCY, HZ_PER_KEV / 1e3): "ev",
    Unit(FREQUENCY, HZ_PER_KEV): "kev",
    Unit(FREQUENCY, HZ_PER_KEV * 1e3): "mev",
    Unit(FREQUENCY, HZ_PER_KEV * 1e6): "gev",
    Unit(FREQUENCY, HZ_PER_KEV * 1e9): "tev",
    Unit(WAVELENGTH, 1e-10): "a aa å ang angstrom angstroms ångström",
    Unit(WAVELENGTH, 1e-9): "nm",
    Unit(WAVELENGTH, 1e-6): "um mum micron microns",
    Unit(WAVELENGTH, 1e-3): "mm",
    Unit(WAVELENGTH, 1e-2): "cm",
    Unit(DENSITY, 1e3): "jy jansky",
    Unit(DENSITY): "mjy millijy millijansky",
    Unit(DENSITY, 1e-3): "ujy mujy microjy microjansky",
    Unit(DENSITY, 1e-6): "njy nanojy nanojansky",
    Unit(MAGNITUDE): "mag mags magnitude magnitudes ab abmag magab mag(ab) vega vegamag mag(vega)",
    Unit(SHARE, 0.01): "% percent",
}
WORDS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_IN_USE = (
    "s ms ks Ms min h d wk yr Hz kHz MHz GHz THz PHz EHz Angstrom nm um micron mm cm m "
    "erg J eV keV MeV GeV TeV W mW nW fW aW Jy mJy uJy nJy"
)

_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_SCALE = re.compile(
    r"[x×]?\s*(?:1(?:\.0*)?e|10\s*(?:\^|\*\*|(?=[-+])))\(?([-+]?\d{1,2})\)?[\s*]*", re.I
)
_PER_BEAM = re.compile(r"(/beam|/bm|\.?beam\^?-1)$")
_RANGE = re.compile(rf"({_NUMBER})\s*(?:-+|–|to)\s*({_NUMBER})\s*([kmg]?ev)", re.I)
_QUANTITY = re.compile(rf"([-+]?{_NUMBER})\s*(\D.*)?", re.I)


@lru_cache(maxsize=1000)
def parse_unit(text: str, *, composite: bool = True) -> Unit | None:
    """Return the unit that `text` spells, or None.

    Letter case counts only where two readings are possible for an afterglow, as in ms and Ms.
    Units beyond the usual words go to astropy if `composite`; it is slow to reject a text.
    """
    if len(text) > 80:
        return None
    text = re.sub(r"\\(mathrm|rm|text|,)|[${}\\]", "", text).strip()
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("μΜ−", "uu-")).rstrip(".")
    scale = 1.0
    if match := _SCALE.match(text):
        scale, text = 10.0 ** int(match[1]), text[match.end() :]
    # An unresolved source has the same flux density in Jy and in Jy per beam.
    word = _PER_BEAM.sub("", re.sub(r"[\s_]|(?<=[a-z])-(?=j)", "", text.lower()))
    unit = WORDS.get(word) or (_composite(text) if composite else None)
    return unit and Unit(unit.kind, unit.size * scale)


def _composite(text: str) -> Unit | None:
    if not text:
        return None
    from astropy import units as u

    if "erg" in text.lower():
        text = re.sub(r"ergs", "erg", text.lower()).replace("sec", "s").replace("hz", "Hz")
        text = re.sub(r"\b(angstroms?|ang|aa|a|å)\b", "AA", text).replace("kev", "keV")
    plain = {
        Unit(TIME): u.s,
        Unit(FREQUENCY): u.Hz,
        Unit(FREQUENCY, HZ_PER_KEV): u.keV,
        Unit(WAVELENGTH): u.m,
        Unit(DENSITY): u.mJy,
        Unit(DENSITY, MJY_PER_CGS / HZ_PER_KEV): u.erg / u.cm**2 / u.s / u.keV,
        Unit(BAND_FLUX): u.erg / u.cm**2 / u.s,
        Unit(F_LAMBDA): u.erg / u.cm**2 / u.s / u.AA,
    }
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parsed = u.Unit(text)
            # astropy takes any prefix, so that a slip like cerg would be a hundredth of an erg.
            if not {str(base) for base in getattr(parsed, "bases", ())} <= set(_IN_USE.split()):
                return None
            for unit, same in plain.items():
                if isinstance(parsed, u.UnitBase) and parsed.is_equivalent(same):
                    return Unit(unit.kind, unit.size * float(parsed.to(same)))
    except (ValueError, TypeError, ArithmeticError):
        pass
    return None


def is_real(value: Any) -> bool:
    """Tell whether a value is a plain number, which True is not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def parse_quantity(value: Any) -> tuple[float, Unit | None] | None:
    """Return the number and unit of ``"2 d"`` or an astropy quantity; None if it is neither."""
    if is_real(value) and (abs(value) < 1e300 or value == math.inf):
        return float(value), None
    match = _QUANTITY.fullmatch(str(value).strip()[:100])
    unit = parse_unit(match[2], composite=False) if match and match[2] else None
    return (float(match[1]), unit) if match and (unit or not match[2]) else None


def seconds(value: Any, name: str) -> float:
    """Return the time in a number of seconds, a text like ``"2 d"``, or a quantity."""
    number, unit = parse_quantity(value) or (None, None)
    if number is None or (unit and unit.kind != TIME):
        raise InputError(f'{name} must be in seconds or have a unit, like "2 d", not {value!r}.')
    return number * (unit.size if unit else 1.0)


def hertz(value: Any) -> float | None:
    """Return the frequency of a text or quantity like ``"8.5 GHz"``, ``"1 keV"`` or ``"2 um"``."""
    number, unit = parse_quantity(value) or (0.0, None)
    if unit is None or unit.kind not in (FREQUENCY, WAVELENGTH) or not 1e-30 < number < 1e30:
        return None
    return number * unit.size if unit.kind == FREQUENCY else LIGHT_SPEED / number / unit.size


def energy_range(text: str) -> tuple[float, float] | None:
    """Return the edges in Hz of the first range like ``0.3-10 keV`` in `text`."""
    match = _RANGE.search(re.sub(r"(?<=\d),(?=\d)", ".", text[:300]))
    if not match or not 0 < float(match[1]) < float(match[2]):
        return None
    size = WORDS[match[3].lower()].size
    return float(match[1]) * size, float(match[2]) * size
