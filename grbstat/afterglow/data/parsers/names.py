"""The names that observers give their columns, and the role that each stands for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from grbstat.afterglow.data.units import WORDS, energy_range
from grbstat.tables import split_unit
from grbstat.tables.numbers import BLANKS


def _joined(*parts: str) -> list[str]:
    """Return every name made of one word from each part; ``_`` stands for no word."""
    return ["".join(words).replace("_", "") for words in product(*map(str.split, parts))]


_TIME = "t time tobs obstime tmid midtime timemid tmean meantime elapsed elapsedtime age"
_FLUX = "flux fluxdensity fluxd fluxdens fnu f snu s"
_SED = "nufnu νfν vfv e2dnde e2dfde sed"
_RATE = "rate countrate ctrate"
_MAG = "mag magnitude abmag magab vegamag magvega"
_ERROR = "err error errors unc uncertainty sigma sig rms std"
_UPPER, _LOWER = "plus pos p up upper hi high", "minus neg m n down lower lo low"
_START, _STOP = "start begin min", "stop end max"
_LIMIT = "limit lim ul ulim uplim upperlimit upperlim upper"


def _errors(value: str, prefixes: str = "e d") -> tuple[list[str], list[str]]:
    """Return the names of a value's error (or upper error), and of its lower error."""
    plain = _joined(value, _ERROR) + _joined(f"{_ERROR} {prefixes}", value)
    either = " ".join(plain)
    upper, lower = (
        _joined(either, side) + _joined(value, side, _ERROR) + _joined(side, value, _ERROR)
        for side in (_UPPER, _LOWER)
    )
    return (
        plain + upper + _joined(value, "pos plus"),
        lower + _joined(either, "2") + _joined(value, "neg minus"),
    )


def _end(words: str) -> list[str]:
    """Return the names of an exposure's start or end."""
    names = _joined("_ t time mjd jd ut utc date", words) + _joined(words, "t time mjd jd ut date")
    return [name for name in names if name not in ("min", "max")]


# A name in a later list is used only if none in an earlier one is there.
_NAMES: dict[str, Sequence[Sequence[str]]] = {
    "t": (
        _joined(_TIME)
        + _joined("t time tmid tobs", "t0 tgrb ttrig ttrigger")
        + _joined("t time", "since after from post", "_ the", "burst trigger grb merger t0"),
        _joined("deltat δt dt epoch phase"),
    ),
    "t_start": (_end(_START),),
    "t_stop": (_end(_STOP),),
    "t_err": (_errors("t time tmid", "e")[0],),
    "t_err2": (_errors("t time tmid", "e")[1],),
    "exposure": (
        _joined("_ t total", "exposure exp expo integration", "_ time length"),
        _joined("tint inttime duration"),
    ),
    "date": (
        _joined("_ obs mid", "mjd jd", "_ obs mid"),
        _joined("_ obs ut utc", "date datetime", "_ obs ut utc") + _joined("utc ut isot timestamp"),
    ),
    "nu": (
        _joined("_ obs central", "nu ν freq frequency", "_ obs"),
        _joined("wavelength wave lambda λ energy", "_ eff obs"),
    ),
    "filter": (_joined("filter filt passband bandpass"), ["band"]),
    "flux": (
        _joined(f"{_FLUX} fν sν {_SED} forcediffimflux"),
        _joined("peak int integrated", "flux fluxdensity"),
    ),
    "flux_err": (_errors(f"{_FLUX} {_SED}")[0],),
    "flux_err2": (_errors(f"{_FLUX} {_SED}")[1],),
    "rate": (_joined(_RATE),),
    "rate_err": (_errors(_RATE)[0],),
    "rate_err2": (_errors(_RATE)[1],),
    "zp": (_joined("zp zeropoint magzp"),),
    "mag": (_joined(_MAG),),
    "mag_err": (_errors(f"{_MAG} m")[0],),
    "mag_err2": (_errors(f"{_MAG} m")[1],),
    "err": (_joined(_ERROR, f"_ {_UPPER}") + _joined(_UPPER, _ERROR) + _joined("σ ± 1sigma"),),
    "err2": (_joined(_ERROR, _LOWER) + _joined(_LOWER, _ERROR),),
    "limit": (
        _joined(f"_ is {_FLUX} {_MAG}", _LIMIT, "_ flag")
        + _joined("l", f"{_FLUX} {_MAG}")
        + _joined("nondetection nondet censored"),
    ),
    "flux_depth": (_joined("lim limiting", "flux"),),
    "mag_depth": (_joined("lim limiting", _MAG) + _joined("diffmaglim depth"),),
    "detected": (_joined("_ is", "det detect detected detection", "_ flag"),),
    "flag": (_joined("flag flags"),),
    "discard": (_joined("_ is", "discard outlier exclude"),),
    "system": (_joined("_ mag phot zp", "system sys"),),
    "corrected": (
        _joined("is ext galext gext extinction dust mw galactic reddening", "corr corrected"),
        _joined("_ is", "dereddened dered"),
    ),
    "burst": (_joined("grb burst object obj event", "_ name id"),),
    "frame": (_joined("timeframe frame"),),
    "mag_type": (["magtype"],),
    "instrument": (
        _joined(
            "instrument instrumentname inst observatorytelescopeinstrument telescopeinstrument"
        ),
        _joined("telescope facility"),
    ),
    "energy_band": (_joined("energy", "range band"),),
    "t_unit": (_joined("t time", "unit units"),),
    "exposure_unit": (_joined("exposure exp exptime integration", "unit units"),),
    "flux_err_unit": (_joined("fluxerr fluxerror err error", "unit units"),),
    "nu_unit": (_joined("nu freq frequency wavelength energy", "unit units"),),
    "flux_unit": (_joined(_FLUX, "unit units"), ["unit", "units"]),
    "mag_unit": (_joined("mag", "unit units"),),
}
_MEANINGS = {
    name: (role, rank)
    for role, ranks in _NAMES.items()
    for rank, names in enumerate(ranks)
    for name in names
}
ROLES = tuple(_NAMES)
_SPANS = ("seconds", "minutes", "hours", "days")


@lru_cache(maxsize=10_000)
def understand(name: str) -> tuple[str | None, int, str]:
    """Return the role that a header's `name` stands for, its rank for that role, and its unit."""
    name, unit = split_unit(re.sub(r" #\d+$", "", unicodedata.normalize("NFKC", name[:200])))
    inner_name, inner = split_unit(name)
    if energy_range(inner) or re.fullmatch(r"1\W?(σ|sigma)|ut|utc|ab|vega", inner.lower()):
        name = inner_name
    if energy_range(unit) or unit.lower() in BLANKS or re.fullmatch(r"1\W?(σ|sigma)", unit.lower()):
        unit = ""
    name = re.sub(r"\\(mathrm|rm|text)", "", name.lower())
    name = re.sub(r"\+ve$", "+", re.sub(r"-ve$", "-", name))
    name = re.sub(r"\+$", " plus", re.sub(r"(?<=[\w ])-$", " minus", name))
    words = re.findall(r"(?:[^\W_]|[±%])+", name)
    key = "".join(words)
    if key in _MEANINGS:
        return *_MEANINGS[key], unit
    if unit or not words:
        return None, 0, unit
    if words[0] in _SPANS and _MEANINGS.get("".join(["t", *words[1:]]), ("",))[0] == "t":
        return "t", 1, words[0]  # "days since burst"
    key, last = "".join(word for word in words[:-1] if word != "in"), words[-1]
    if key in _MEANINGS and (last in WORDS or last[1:] == "jy") and last not in ("a", "min"):
        return *_MEANINGS[key], last  # flux_mJy, "time in days"; but t_min starts an exposure
    return None, 0, unit


def is_sed(name: str) -> bool:
    """Tell whether a column of flux is named as νF_ν or E² dN/dE."""
    bare = unicodedata.normalize("NFKC", split_unit(name)[0]).lower()
    return re.sub(r"[\W_]", "", bare) in _SED.split()
