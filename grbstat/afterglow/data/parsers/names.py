"""The names that observers give their columns, and the role that each stands for."""

from __future__ import annotations

from collections.abc import Sequence

from grbstat.tables.headers import Vocabulary, joined, parse_header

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
    plain = joined(value, _ERROR) + joined(f"{_ERROR} {prefixes}", value)
    either = " ".join(plain)
    upper, lower = (
        joined(either, side) + joined(value, side, _ERROR) + joined(side, value, _ERROR)
        for side in (_UPPER, _LOWER)
    )
    return (
        plain + upper + joined(value, "pos plus"),
        lower + joined(either, "2") + joined(value, "neg minus"),
    )


def _end(words: str) -> list[str]:
    """Return the names of an exposure's start or end."""
    names = joined("_ t time mjd jd ut utc date", words) + joined(words, "t time mjd jd ut date")
    return [name for name in names if name not in ("min", "max")]


NAMES: dict[str, Sequence[Sequence[str]]] = {
    "t": (
        joined(_TIME)
        + joined("t time tmid tobs", "t0 tgrb ttrig ttrigger")
        + joined("t time", "since after from post", "_ the", "burst trigger grb merger t0"),
        joined("deltat δt dt epoch phase"),
    ),
    "t_start": (_end(_START),),
    "t_stop": (_end(_STOP),),
    "t_err": (_errors("t time tmid", "e")[0],),
    "t_err2": (_errors("t time tmid", "e")[1],),
    "exposure": (
        joined("_ t total", "exposure exp expo integration", "_ time length"),
        joined("tint inttime duration"),
    ),
    "date": (
        joined("_ obs mid", "mjd jd", "_ obs mid"),
        joined("_ obs ut utc", "date datetime", "_ obs ut utc") + joined("utc ut isot timestamp"),
    ),
    "nu": (
        joined("_ obs central", "nu ν freq frequency", "_ obs"),
        joined("wavelength wave lambda λ energy", "_ eff obs"),
    ),
    "filter": (joined("filter filt passband bandpass"), ["band"]),
    "flux": (
        joined(f"{_FLUX} fν sν {_SED} forcediffimflux"),
        joined("peak int integrated", "flux fluxdensity"),
    ),
    "flux_err": (_errors(f"{_FLUX} {_SED}")[0],),
    "flux_err2": (_errors(f"{_FLUX} {_SED}")[1],),
    "rate": (joined(_RATE),),
    "rate_err": (_errors(_RATE)[0],),
    "rate_err2": (_errors(_RATE)[1],),
    "zp": (joined("zp zeropoint magzp"),),
    "mag": (joined(_MAG),),
    "mag_err": (_errors(f"{_MAG} m")[0],),
    "mag_err2": (_errors(f"{_MAG} m")[1],),
    "err": (joined(_ERROR, f"_ {_UPPER}") + joined(_UPPER, _ERROR) + joined("σ ± 1sigma"),),
    "err2": (joined(_ERROR, _LOWER) + joined(_LOWER, _ERROR),),
    "limit": (
        joined(f"_ is {_FLUX} {_MAG}", _LIMIT, "_ flag")
        + joined("l", f"{_FLUX} {_MAG}")
        + joined("nondetection nondet censored"),
    ),
    "flux_depth": (joined("lim limiting", "flux"),),
    "mag_depth": (joined("lim limiting", _MAG) + joined("diffmaglim depth"),),
    "detected": (joined("_ is", "det detect detected detection", "_ flag"),),
    "flag": (joined("flag flags"),),
    "discard": (joined("_ is", "discard outlier exclude"),),
    "system": (joined("_ mag phot zp", "system sys"),),
    "corrected": (
        joined("is ext galext gext extinction dust mw galactic reddening", "corr corrected"),
        joined("_ is", "dereddened dered"),
    ),
    "burst": (joined("grb burst object obj event", "_ name id"),),
    "frame": (joined("timeframe frame"),),
    "mag_type": (["magtype"],),
    "instrument": (
        joined("instrument instrumentname inst observatorytelescopeinstrument telescopeinstrument"),
        joined("telescope facility"),
    ),
    "energy_band": (joined("energy", "range band"),),
    "t_unit": (joined("t time", "unit units"),),
    "exposure_unit": (joined("exposure exp exptime integration", "unit units"),),
    "flux_err_unit": (joined("fluxerr fluxerror err error", "unit units"),),
    "nu_unit": (joined("nu freq frequency wavelength energy", "unit units"),),
    "flux_unit": (joined(_FLUX, "unit units"), ["unit", "units"]),
    "mag_unit": (joined("mag", "unit units"),),
}
ROLES = tuple(NAMES)
understand = Vocabulary(NAMES).understand


def is_sed(name: str) -> bool:
    """Tell whether a column of flux is named as νF_ν or E² dN/dE."""
    return parse_header(name).key in _SED.split()
