"""Every real file, against values worked out from its rows by arithmetic alone."""

import re

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import read
from grbstat.errors import InputError

DAY, C = 86400, 2.99792458e17  # s; nm/s
XRT_NU, XRT_MJY = 3**0.5 * 2.417989e17, 1e26 / (9.7 * 2.417989e17)
R = 3630.78 * 10 ** (-0.4 * 0.189)  # Jy
UNITS = {"t": "d", "nu": "Hz"}


def magnitude(value, error, jansky=3630.78):
    flux = 1e3 * jansky * 10 ** (-0.4 * value)
    return flux, 0.921034 * error * flux


# File: its options; its rows and limits; and the time, frequency, flux and error of its first row.
FILES = {
    "161219B_radio_mrt.txt": ({}, 88, 0, (0.5111 * DAY, 19e9, 0.2781, 0.0286)),
    "161219B_uvot_mrt.txt": ({}, 187, 14, (186.3648, C / 385, 0.6194, 0.01735)),
    "161219B_xrt_flux.qdp": (
        {},
        481,
        1,
        (93.8999, XRT_NU, 3.26827e-10 * XRT_MJY, 5.9846e-11 * XRT_MJY),
    ),
    "171010A_Optical_Master.txt": ({}, 105, 0, (0.86987 * DAY, C / 385, *magnitude(19.81, 0.04))),
    "171010A_Radio_Master.txt": ({}, 50, 1, (1.35 * DAY, 15.5e9, 2.26, 0.13)),
    "171010A_xrt_flux.qdp": (
        {},
        70,
        1,
        (24292.7, XRT_NU, 4.21845e-11 * XRT_MJY, 9.5522e-12 * XRT_MJY),
    ),
    "970508A_mag.txt": ({}, 144 - 5 - 22, 6, (2363560, C / 644.2, *magnitude(23.4, 0.2, R))),
    "980703.dat": (
        {"columns": "-,-,-,-,-,t [d],nu [GHz],flux [uJy],err,-", "flux_sentinel": -99},
        83,
        3,
        (1.22 * DAY, 4.86e9, 0.146, 0.025),
    ),
    "980703A_mag.txt": (
        {},
        81 - 1,
        3,
        (162432, C / 644.2, 0.0121980 * R / 3064, 0.0040660 * R / 3064),
    ),
    "991208A_mag.txt": (
        {},
        65 - 1,
        15,
        (330716, C / 799.4, *magnitude(19.4, 0.18, 3630.78 * 10**-0.1744)),
    ),
    "991216A_mag.txt": ({}, 87 - 1 - 3, 1, (41165.8, C / 644.2, *magnitude(18.63, 0.02, R))),
    "GRB991208_Radio_Master.txt": ({}, 80, 0, (15.61 * DAY, 8.46e9, 0.782, 0.04)),
    "GRB991216A_radio_rows.csv": (
        {"missing_error": "skip"},
        9 - 2,
        0,
        (96029.6, 4.8e9, 0.82, 0.13),
    ),
    "burst_analyser_070809_flux.qdp": (
        {"energy_band": "0.3-10 keV"},
        18,
        0,
        (126.691, XRT_NU, 1.57763e-11 * XRT_MJY, 3.56074e-12 * XRT_MJY),
    ),
    "grb990510data.txt": ({}, 204 - 6, 0, (13360.9, 5.45e14, 0.465902, 0.00850367)),
    "gw170817_afterglow_data_v17Apr2025.txt": (
        {"units": UNITS | {"flux": "uJy"}, "error_sentinel": -9},
        224,
        118,
        (0.57 * DAY, 9.7e9, 0.144, 0.048),
    ),
    "nmma_GRB211211A.txt": (
        {"trigger": "2021-12-11T13:09:59"},
        111 - 2,
        20,
        (72 * 60, C / 546.8, *magnitude(19.17, 0.29)),
    ),
    "radio970508.dat": (
        {"columns": "nu [Hz],t [d],flux [uJy],err", "flux_sentinel": -99},
        221,
        22,
        (0.15 * DAY, 1.44e9, 3 * 0.045, 0.045),
    ),
    "radio_030329_journal_ascii.txt": ({}, 22, 0, (621.2 * DAY, 1.4e9, 0.65, 0.07)),
    "redback_grb_afterglow.csv": (
        {"units": UNITS | {"flux": "mJy"}},
        47,
        0,
        (9.21 * DAY, 2.418e17, 3.37e-7, 1.46e-7),
    ),
}


def test_every_file_is_listed(real_data):
    assert {path.name for path in (real_data / "afterglow").iterdir()} == {
        *FILES,
        "pei_extinct.txt",
    }


@pytest.mark.parametrize("file", FILES)
def test_values(real_data, file):
    options, rows, limits, first = FILES[file]
    table = read(real_data / "afterglow" / file, **options).table
    assert (len(table), table["is_limit"].sum()) == (rows, limits)
    assert table.loc[0, ["t", "nu", "flux", "flux_err"]].tolist() == pytest.approx(
        first, rel=1e-5, abs=0
    )
    for needed in options:
        with pytest.raises(InputError, match=needed):
            read(
                real_data / "afterglow" / file, **{k: v for k, v in options.items() if k != needed}
            )


def semicolons(text):
    separator = "\t" if text.count("\t") >= 2 * text.count("\n") else "," if "," in text else " +"
    lines = [
        re.sub(separator, ";", line.strip(" ").replace("\t", " ") if separator == " +" else line)
        for line in text.splitlines()
    ]
    return re.sub(r"(?<=\d)\.(?=\d)", ",", "\n".join(lines))


def recased(text, change):
    """Change the case of all but filters' single letters, where case is meaning."""
    return re.sub(r"\S{2,}", lambda word: change(word[0]), text)


SAVED_AGAIN = {
    "semicolons": semicolons,
    "title": lambda text: "Our light curve, as of 3 May\n\n" + text,
    "upper": lambda text: recased(text, str.upper),
    "lower": lambda text: recased(text, str.lower),
    "blank rows": lambda text: text.replace("\n", "\n\n"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
}


@pytest.mark.parametrize("file", FILES)
def test_saved_another_way(real_data, write, file):
    path, options = real_data / "afterglow" / file, FILES[file][0]
    expected = read(path, **options).table
    for way, change in SAVED_AGAIN.items():
        if way != "semicolons" or "mrt" not in file:  # those place each value by its byte
            table = read(write(change(path.read_text("utf-8")), file), **options).table
            pd.testing.assert_frame_equal(table, expected, rtol=1e-12, atol=0, obj=way)


@pytest.mark.parametrize(
    ("name", "z", "host_av", "galactic_av", "rows"),
    [
        ("grb970508", 0.835, 0, 0, 221 - 4 + 117 - 36),
        ("GRB 980703", 0.966, 0.9, 0.1891, 83 + 80),
        ("990510", 1.619, 0.22, 0, 198),
        ("grb991208", 0.706, 0.8, 0.0512, 80 + 64),
        ("GRB991216A", 1.02, 0, 2.016, 7 + 83),
    ],
)
def test_the_papers_bursts(real_data, name, z, host_av, galactic_av, rows):
    data = read(name)
    assert (data.z, data.host.A_V, len(data)) == (z, host_av, rows)
    assert set(data.host.flux) <= set(data.bands)
    in_r = data.table["band"] == data.find_band("R")
    dimming = 2.5 * np.log10(data.table["flux"] / read(name, galactic_av=0).table["flux"])[in_r]
    # Pei's measured curve gives A_R / A_V = 0.825 at 644 nm, and his formula follows it to 4%.
    assert dimming.to_numpy() == pytest.approx(0.825 * galactic_av, rel=0.04)


def test_the_early_cut_of_970508_can_be_undone(real_data):
    assert read("grb970508").table["t"].min() == pytest.approx(1.866 * DAY, rel=1e-3)
    assert len(read("grb970508", t_min=0)) == 221 + 117


def test_a_named_burst_takes_more_files_but_not_another_burst(real_data, write):
    extra = write("t,nu,flux,err\n" + "".join(f"{t},8.6,1,0.1\n" for t in range(1, 99)))
    data = read("grb980703", extra, units={"t": "d", "nu": "GHz", "flux": "mJy"})
    assert data.z == 0.966
    assert "8.6 GHz" in data.host.flux
    with pytest.raises(InputError, match="different bursts"):
        read("grb980703", "gw170817")
