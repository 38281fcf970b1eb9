"""Units and bands of energy, as people spell them."""

from __future__ import annotations

import math
import re
import unicodedata
import warnings
from functools import lru_cache
from typing import NamedTuple

from grbstat.tables.typeset import split_scale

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
ANGLE = "angle"  # mas

_SPELLINGS = {
    Unit(TIME): "s sec secs second seconds",
    Unit(TIME, 60): "min mins minute minutes",
    Unit(TIME, 1e3): "ks ksec kiloseconds",
    Unit(TIME, 3600): "h hr hrs hour hours",
    Unit(TIME, 86400): "d day days",
    Unit(TIME, 7 * 86400): "wk week weeks",
    Unit(TIME, 365.25 * 86400): "yr yrs year years",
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
    Unit(ANGLE, 1e-3): "uas muas microarcsec microarcseconds",
    Unit(ANGLE): "mas milliarcsec milliarcseconds",
    Unit(ANGLE, 1e3): "arcsec arcseconds as \" '' ′′",
    Unit(ANGLE, 3.6e6): "deg degree degrees °",
    Unit(ANGLE, math.degrees(3.6e6)): "rad radian radians",
}
WORDS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
# astropy takes any prefix, so that a slip like cerg would be a hundredth of an erg.
_IN_USE = (
    "s ms ks Ms min h d yr Hz kHz MHz GHz THz PHz EHz Angstrom nm um micron mm cm m km AU lyr pc "
    "kpc Mpc Gpc erg J eV keV MeV GeV TeV W mW uW nW pW fW aW solLum Jy mJy uJy nJy ph g kg "
    "solMass K G arcmin"
)
_IN_COMPOSITES = {
    "ergs": "erg",
    "sec(onds?)?": "s",
    "photons?": "ph",
    "angstroms?|ang|aa|a|å": "AA",
    **{name.lower(): name for name in ("Hz", "keV", "MeV")},
}
_PER_BEAM = re.compile(r"(/beam|/bm|\.?beam\^?-1)$")

NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_KEV = {"ev": 1e-3, "kev": 1.0, "mev": 1e3, "gev": 1e6}
BAND = re.compile(
    rf"({NUMBER})\s*([kmg]?ev)?\s*(?:[-–−]+|to)\s*({NUMBER})\s*([kmg]?ev)(?![ /.]*cm)", re.I
)


@lru_cache(maxsize=1000)
def parse_unit(text: str, *, composite: bool = True) -> Unit | None:
    """Return the unit that `text` spells, or None.

    Letter case counts only where two readings are possible for a burst, as in ms and Ms.
    Units beyond the usual words go to astropy if `composite`; it is slow to reject a text.
    """
    if len(text) > 120:
        return None
    scale, text = split_scale(text)
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("μΜ·", "uu ")).rstrip(".")
    # An unresolved source has the same flux density in Jy and in Jy per beam.
    word = _PER_BEAM.sub("", re.sub(r"[\s_]|(?<=[a-z])-(?=j)", "", text.lower()))
    unit = WORDS.get(word) or (_composite(text) if composite and text else None)
    return Unit(unit.kind, unit.size * scale) if unit and 1e-99 < scale < 1e99 else None


@lru_cache(maxsize=1000)
def _composite(text: str) -> Unit | None:
    from astropy import units as u

    if re.search(r"erg|sec|ph(?!z)", text, re.I):
        text = text.lower().replace("_", " ")
        for spelling, name in _IN_COMPOSITES.items():
            text = re.sub(rf"(?<![a-z])({spelling})(?![a-zA-Z])", name, text)
    flux = u.erg / u.cm**2 / u.s
    plain = {
        u.s: Unit(TIME),
        u.Hz: Unit(FREQUENCY),
        u.keV: Unit(FREQUENCY, HZ_PER_KEV),
        u.m: Unit(WAVELENGTH),
        u.mas: Unit(ANGLE),
        u.mJy: Unit(DENSITY),
        flux: Unit(BAND_FLUX),
        flux / u.AA: Unit(F_LAMBDA),
    }
    if "ev" in text.lower():  # the energies cancel, so that a photon flux would pass for this
        plain[flux / u.keV] = Unit(DENSITY, MJY_PER_CGS / HZ_PER_KEV)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Without a numerator, astropy reads /cm2/s as s/cm2.
            parsed = u.Unit(f"g{text}") / u.g if text.startswith("/") else u.Unit(text)
            if not isinstance(parsed, u.UnitBase) or {*map(str, parsed.bases)} - {*_IN_USE.split()}:
                return None
            for same, unit in plain.items():
                if parsed.is_equivalent(same):
                    return Unit(unit.kind, unit.size * float(parsed.to(same)))
            si = parsed.decompose()
            return Unit(str(u.CompositeUnit(1, si.bases, si.powers)), float(si.scale))
    except (ValueError, TypeError, ArithmeticError):
        return None


def factor(text: str, wanted: str) -> float | None:
    """Return how many of the `wanted` unit make one of the unit that `text` spells, or None."""
    own, other = parse_unit(text), parse_unit(wanted) if wanted else Unit(SHARE)
    if own and other and own.kind == other.kind:
        return own.size / other.size
    # Photons are often left out of a photon flux's unit.
    return factor(text, "1" + wanted[2:]) if wanted.startswith("ph /") else None


def energy_range(text: str, kev: float = HZ_PER_KEV) -> tuple[float, float] | None:
    """Return the edges of a band like ``0.3-10 keV`` in `text`: in Hz, or keV at kev=1."""
    match = BAND.search(re.sub(r"(?<=\d),(?=\d)", ".", text[:300]))
    if not match:
        return None
    low = float(match[1]) * _KEV[(match[2] or match[4]).lower()] * kev
    high = float(match[3]) * _KEV[match[4].lower()] * kev
    return (low, high) if 0 < low < high else None
