"""Real afterglows by name: the five bursts of Aksulu et al. (2020), and GW170817.

Redshifts and dust are those of Aksulu et al. (2020), Table 4. The manual credits the data.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from grbstat import datasets
from grbstat.afterglow.data.astrometry import Astrometry
from grbstat.afterglow.data.parsers.positions import read_astrometry
from grbstat.afterglow.models.host import Host


@dataclass(frozen=True)
class Burst:
    """A burst's files, each with its reading options, and the options that they share.

    `model` holds the settings that its jet needs, and `positions` gives its astrometry.
    """

    name: str
    z: float
    host: Host | None
    files: dict[str, dict[str, Any]]
    options: dict[str, Any] = field(default_factory=dict)
    model: dict[str, Any] = field(default_factory=dict)
    positions: Callable[[], Astrometry] | None = None

    @property
    def astrometry(self) -> Astrometry | None:
        """Its VLBI positions, if it has any."""
        return self.positions() if self.positions else None


def _gw170817_positions() -> Astrometry:
    """Return the positions of Mooley et al. (2018) and Ghirlanda et al. (2019)."""
    return read_astrometry(datasets.fetch("bursts/170817A/vlbi_positions.csv", _tabulate_positions))


def _tabulate_positions(script: bytes) -> bytes:
    """Make a table of the positions and errors that the authors' plotting script states."""
    pair = rb' *= *\(Angle\("(.+?)"\),Angle\("(.+?)"\)\)\s+'
    found = re.findall(rb"pos_(\d+)d" + pair + rb"pos_\d+d_err" + pair, script)
    rows = [b",".join([*row[:3], *(error[6:-1] for error in row[3:])]) for row in found]
    return b"\n".join([b"t [d],ra,dec,ra_err [s],dec_err [arcsec]", *rows, b""])


def _fitted(*bands: str) -> dict[str, str]:
    return dict.fromkeys(bands, "fit")


BURSTS = {
    "grb970508": Burst(
        "GRB 970508",
        0.835,
        Host("mw", 0.0, _fitted("B", "V", "R", "I")),
        {
            "radio970508.dat": {
                "columns": ["nu [Hz]", "t [d]", "flux [uJy]", "flux_err"],
                "flux_sentinel": -99,
            },
            # Its Gunn r is 0.3 mag fainter than R on the same nights, as on Gunn's own system.
            "970508A_mag.txt": {"zero_points": {"r_Gunn": "4490 Jy"}},
        },
        # Aksulu et al. leave out everything before the optical peak, at 1.87 days.
        {"galactic_av": 0.0, "t_min": 1.6e5},
    ),
    "grb980703": Burst(
        "GRB 980703",
        0.966,
        Host("mw", 0.9, _fitted("1.43 GHz", "4.86 GHz", "8.46 GHz", *"BVRIJHK")),
        {
            "980703.dat": {
                "columns": {"t": 6, "nu": 7, "flux": 8, "flux_err": 9},
                "units": {"t": "d", "nu": "GHz", "flux": "uJy"},
                "flux_sentinel": -99,
            },
            "980703A_mag.txt": {},
        },
        {"galactic_av": 0.1891},
    ),
    "grb990510": Burst(
        "GRB 990510", 1.619, Host("smc", 0.22), {"grb990510data.txt": {}}, {"galactic_av": 0.0}
    ),
    "grb991208": Burst(
        "GRB 991208",
        0.706,
        Host("mw", 0.8, _fitted("B", "V", "R", "I")),
        {"GRB991208_Radio_Master.txt": {}, "991208A_mag.txt": {}},
        {"galactic_av": 0.0512},
    ),
    "grb991216": Burst(
        "GRB 991216",
        1.02,
        Host("mw", 0.0, _fitted("R")),
        {
            "GRB991216A_radio_rows.csv": {"missing_error": "skip"},
            # It says that it is corrected for dust, but it equals the raw circulars. Its Gunn i
            # is 1 mag fainter than I at the same times, as on Gunn's own system.
            "991216A_mag.txt": {"dust_corrected": False, "zero_points": {"i_Gunn": "4760 Jy"}},
        },
        {"galactic_av": 2.016},
    ),
    "gw170817": Burst(
        "GW170817",
        0.0098,
        None,
        {
            "gw170817_afterglow_data_v17Apr2025.txt": {
                "units": {"t": "d", "nu": "Hz", "flux": "uJy"},
                "error_sentinel": -9,
                "dust_corrected": True,
            }
        },
        # The distance of NGC 4993 (Cantiello et al. 2018). A top hat cannot give the slow rise.
        model={"distance": "40.7 Mpc", "structure": "gaussian"},
        positions=_gw170817_positions,
    ),
}


def find_burst(name: str) -> Burst | None:
    """Return the burst called ``"grb990510"``, ``"GRB 990510"`` or ``"990510A"``, if any is."""
    key = re.sub(r"[\s_-]", "", name.lower()).removesuffix("a")
    return BURSTS.get(key) or BURSTS.get(f"grb{key}")
