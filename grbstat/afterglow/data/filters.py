"""Filters: their names, wavelengths and zero points. docs/input.md credits the figures."""

from __future__ import annotations

import re
from dataclasses import dataclass

from grbstat.afterglow.data.units import LIGHT_SPEED

AB_ZERO_POINT = 10 ** (8.9 / 2.5)  # Jy


@dataclass(frozen=True)
class Filter:
    """A filter, with the flux density in Jy of magnitude 0 on the Vega and its native system."""

    name: str
    wavelength: float  # µm
    vega: float
    native: float

    @property
    def nu(self) -> float:
        """The frequency in Hz."""
        return LIGHT_SPEED / (self.wavelength * 1e-6)


def _vega(name: str, wavelength: float, vega: float) -> Filter:
    return Filter(name, wavelength, vega, vega)


def _jansky(ab_minus_vega: float) -> float:
    return AB_ZERO_POINT * 10 ** (-0.4 * ab_minus_vega)


_FILTERS = (
    # Johnson-Cousins-Glass: Bessell, Castelli & Plez 1998.
    _vega("U", 0.36, 1790),
    _vega("B", 0.438, 4063),
    _vega("V", 0.545, 3636),
    _vega("R", 0.641, 3064),
    _vega("I", 0.798, 2416),
    _vega("K", 2.19, 640),
    # 2MASS: Cohen, Wheaton & Megeath 2003.
    _vega("J", 1.235, 1594),
    _vega("H", 1.662, 1024),
    _vega("Ks", 2.159, 666.7),
    # SDSS: wavelengths of Fukugita et al. 1996, Vega offsets of the Deep Lens Survey.
    Filter("u", 0.356, _jansky(0.96), AB_ZERO_POINT),
    Filter("g", 0.483, _jansky(-0.09), AB_ZERO_POINT),
    Filter("r", 0.626, _jansky(0.16), AB_ZERO_POINT),
    Filter("i", 0.767, _jansky(0.39), AB_ZERO_POINT),
    Filter("z", 0.910, _jansky(0.54), AB_ZERO_POINT),
    # Pan-STARRS1: wavelengths of Tonry et al. 2012, Vega fluxes of the SVO Filter Profile Service.
    Filter("PS1 g", 0.481, 3964, AB_ZERO_POINT),
    Filter("PS1 r", 0.617, 3173, AB_ZERO_POINT),
    Filter("PS1 i", 0.752, 2575, AB_ZERO_POINT),
    Filter("PS1 z", 0.866, 2262, AB_ZERO_POINT),
    Filter("PS1 y", 0.962, 2180, AB_ZERO_POINT),
    # Gunn: Schneider, Gunn & Hoessel 1983. Vega's flux is that in the nearest filter above.
    Filter("Gunn g", 0.52, 3636, 3730),
    Filter("Gunn r", 0.67, 3064, 4490),
    Filter("Gunn i", 0.79, 2416, 4760),
    Filter("Gunn z", 0.91, _jansky(0.54), 4810),
    # Swift-UVOT: wavelengths of Roming et al. 2009, offsets of Breeveld et al. 2011.
    _vega("UVOT v", 0.5468, _jansky(-0.01)),
    _vega("UVOT b", 0.4392, _jansky(-0.13)),
    _vega("UVOT u", 0.3465, _jansky(1.02)),
    _vega("uvw1", 0.2600, _jansky(1.51)),
    _vega("uvm2", 0.2246, _jansky(1.69)),
    _vega("uvw2", 0.1928, _jansky(1.73)),
    _vega("white", 0.3850, _jansky(0.80)),
)
FILTERS = {band.name: band for band in _FILTERS}
UVOT_ONLY = ("uvw1", "uvm2", "uvw2", "white")


def _aliases() -> dict[str, str]:
    families = {
        "johnson bessel bessell cousins landolt": {name.lower(): name for name in "UBVRIJHK"},
        "2mass": {"j": "J", "h": "H", "k": "Ks", "ks": "Ks"},
        "sdss sloan ztf lsst grond": {name: name for name in "ugriz"},
        "ps1 ps p1 panstarrs": {name: f"PS1 {name}" for name in "grizy"},
        "gunn": {name: f"Gunn {name}" for name in "griz"},
        "uvot swiftuvot swift": {name: f"UVOT {name}" for name in "ubv"}
        | {name: name for name in UVOT_ONLY},
    }
    aliases = {"rc": "R", "ic": "I", "js": "J", "ks": "Ks", "kp": "Ks", "k'": "Ks", "rspecial": "R"}
    for prefixes, members in families.items():
        for prefix in prefixes.split():
            for letter, name in members.items():
                aliases[prefix + letter] = aliases[letter + prefix] = name
    for letter in "ugriz":
        aliases[f"{letter}'"] = aliases[f"{letter}p"] = letter
    for name in UVOT_ONLY[:3]:
        aliases[name] = aliases[name[2:]] = aliases[f"u{name[2:]}"] = name
    aliases |= {f"uv{letter * n}": f"UVOT {letter}" for letter in "ubv" for n in (1, 2)}
    aliases |= {letter: letter.upper() for letter in "bvjhk"}
    return aliases | dict.fromkeys(("white", "wh", "uwh"), "white")


_ALIASES = _aliases()


def find_filter(label: str) -> Filter | None:
    """Return the filter that a label names. Case counts only in U, R, I and u, g, r, i, z."""
    bare = re.sub(r"[\s_:/{}$.()-]|\\rm|band$", "", label[:40]).replace("’", "'").replace("′", "'")
    return FILTERS.get(bare) or FILTERS.get(_ALIASES.get(bare.lower(), ""))
