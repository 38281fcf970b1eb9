"""Filters: their names, wavelengths, zero points and curves.

filters.csv holds the figures, so that reading magnitudes does not wait for astro-sedpy's import.
"""

from __future__ import annotations

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources

import numpy as np

from grbstat.arrays import Floats
from grbstat.units import LIGHT_SPEED

AB_ZERO_POINT = 10 ** (8.9 / 2.5)  # Jy
_EDGE = 0.01  # a top hat's edges rise over about four times this, in ln λ


@dataclass(frozen=True)
class Filter:
    """A filter.

    Attributes
    ----------
    wavelength
        The effective wavelength [Å]: the mean of ln λ, weighted by the transmission.
    vega, native
        The flux density [Jy] of magnitude 0 on the Vega system, and on the filter's own (NaN if
        observers use both).
    stands_alone
        Whether it is too wide to share a band with other filters of its wavelength.
    source
        The name of its curve in astro-sedpy, or the half-power edges [Å] of a top hat.
    """

    name: str
    wavelength: float
    vega: float
    native: float
    stands_alone: bool
    source: str | tuple[float, float]

    @property
    def nu(self) -> float:
        """The effective frequency in Hz."""
        return LIGHT_SPEED / (self.wavelength * 1e-10)

    def curve(self) -> tuple[Floats, Floats]:
        """Return rising wavelengths [Å] and the transmission per photon, with a peak of 1.

        A filter that astro-sedpy lacks has a top hat with logistic edges.
        """
        wavelength, transmission = _curve(self.source)
        return wavelength.copy(), transmission / transmission.max()


@cache
def _curve(source: str | tuple[float, float]) -> tuple[Floats, Floats]:
    if isinstance(source, str):
        from sedpy import observate

        measured = observate.Filter(source)
        return np.asarray(measured.wavelength, float), np.asarray(measured.transmission, float)
    blue, red = np.log(source)
    x = np.linspace(blue - 8 * _EDGE, red + 8 * _EDGE, 300)
    return np.exp(x), 1 / (1 + np.exp((blue - x) / _EDGE)) / (1 + np.exp((x - red) / _EDGE))


def _filter(row: dict[str, str]) -> Filter:
    vega = AB_ZERO_POINT * 10 ** (-0.4 * float(row["ab_minus_vega"]))
    native = {"ab": AB_ZERO_POINT, "vega": vega}.get(row["native"]) or float(row["native"] or "nan")
    source = row["curve"] or (float(row["blue"]), float(row["red"]))
    return Filter(
        row["name"], float(row["wavelength"]), vega, native, bool(row["stands_alone"]), source
    )


_LINES = resources.files(__package__).joinpath("filters.csv").read_text("utf-8").splitlines()
FILTERS = {
    row["name"]: _filter(row) for row in csv.DictReader(x for x in _LINES if not x.startswith("#"))
}
STANDING_ALONE = [name for name, known in FILTERS.items() if known.stands_alone]
UVOT_ONLY = ("uvw1", "uvm2", "uvw2", "white")
JWST = {name for name, known in FILTERS.items() if str(known.source).startswith("jwst")}


def _family(prefix: str) -> dict[str, str]:
    """Return the filters called like "PS1 g", by their last word."""
    return {name.split()[1].lower(): name for name in FILTERS if name.startswith(f"{prefix} ")}


def _aliases() -> dict[str, str]:
    """Return the filters by every spelling, in lower case and without punctuation."""
    sloan = {name: name for name in "ugriz"}
    infrared = {"j": "J", "h": "H", "k": "Ks", "ks": "Ks"}
    coded = {name.lower(): name for name in FILTERS if re.fullmatch(r"F\d+\w+|50CCD", name)}
    hubble = {code: name for code, name in coded.items() if name not in JWST}
    families = {
        "johnson bessel bessell cousins landolt standard": {x.lower(): x for x in "UBVRIJHK"},
        "2mass twomass": infrared,
        "sdss sloan": sloan,
        "grond": sloan | infrared,
        "ukirt wfcam ukidss mko": infrared | {"z": "Z", "y": "Y", "k": "K"},
        "vista vircam": _family("VISTA") | {"k": "VISTA Ks"},
        "ps1 ps2 ps p1 panstarrs panstarrs1": _family("PS1"),
        "lsst rubin": _family("LSST"),
        "decam des": _family("DECam"),
        "gunn thuangunn": _family("Gunn"),
        "spitzer irac spitzerirac": _family("IRAC"),
        "uvot swiftuvot swift": _family("UVOT")
        | {spelling: name for name in UVOT_ONLY for spelling in (name, name.removeprefix("uv"))},
        "hst acs wfc3 wfpc2 stis uvis uv acswfc acshrc wfc3uvis wfc3ir": hubble,
        "hstacs hstwfc3 hstwfpc2 hstacswfc hstwfc3uvis hstwfc3ir": hubble,
        "nicmos hstnicmos nic2 nic3": hubble | _family("NICMOS"),
        "jwst nircam miri jwstnircam jwstmiri": {name.lower(): name for name in JWST},
    }
    for prefix in ("ZTF", "ATLAS", "GOTO", "MeerLICHT", "Gaia", "GALEX", "WISE"):
        families[prefix.lower()] = _family(prefix)
    aliases = dict(coded)
    for prefixes, members in families.items():
        for prefix in prefixes.split():
            for letter, name in members.items():
                for written in (letter, f"{letter}'"):
                    aliases[prefix + written] = aliases[written + prefix] = name
    for letter in "ugriz":
        aliases |= dict.fromkeys((f"{letter}'", f"{letter}p", f"{letter}*", f"s{letter}"), letter)
    for name in UVOT_ONLY[:3]:
        aliases |= dict.fromkeys((name, name[2:], f"u{name[2:]}"), name)
    aliases |= {f"uv{letter * n}": f"UVOT {letter}" for letter in "ubv" for n in (1, 2)}
    aliases |= {f"{ch}{n}": f"IRAC {n}" for ch in ("ch", "iracch") for n in "1234"}
    others = {
        "U": "uj bessellux",
        "B": "b bj",
        "V": "v vj",
        "R": "rc rspecial",
        "I": "ic",
        "J": "j js",
        "H": "h",
        "K": "k",
        "Ks": "ks kp k' kshort",
        "white": "white wh uwh uvotwh",
        "clear": "clear unfiltered unfilt unf nofilter open lum luminance clr",
        "CR": "cr clearr rclear unfilteredr",
        "CV": "cv clearv vclear unfilteredv",
        "ATLAS c": "cyan",
        "ATLAS o": "orange o",
        "Gaia BP": "gbp",
        "Gaia RP": "grp",
        "GALEX FUV": "fuv",
        "GALEX NUV": "nuv",
    }
    return aliases | {word: name for name, words in others.items() for word in words.split()}


_ALIASES = _aliases()
_LOWER_CASE = {"y": "PS1 y", "w": "PS1 w", "q": "MeerLICHT q", "c": "ATLAS c"}
_MARKUP = re.compile(r"\\(math|text)?(rm|it|bf|sf)|\\text|[\s_:/{}$.()^-]|(?i:band)$")


@lru_cache(maxsize=10_000)
def find_filter(label: str) -> Filter | None:
    """Return the filter that a label names. Case counts only in a single letter: R is not r."""
    text = re.sub(r"\\prime|[’′`´ʹ]", "'", label[:60].strip())
    bare = _MARKUP.sub("", unicodedata.normalize("NFKC", text))
    name = _LOWER_CASE.get(bare) or _ALIASES.get(bare.lower(), "")
    return FILTERS.get(bare) or FILTERS.get(name)
