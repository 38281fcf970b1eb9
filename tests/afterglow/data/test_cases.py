"""Small made-up files, each of a kind that was once misread or refused, with their right values."""

from pathlib import Path

import pytest

from grbstat.afterglow import read
from grbstat.errors import InputError

CASES = Path(__file__).parent / "cases"
AB20, AB21 = 0.03631, 0.01445
DENSITY = {"units": {"flux": "Jy"}, "nu": "10 keV"}
EXCEL = {"flux": [0.12, 0.22], "flux_err": [0.02, 0.02]}
RIGHT = {
    "grblc_sdss.txt": ({}, {"flux": [AB20] * 4}),
    "analyser_density.qdp": (DENSITY, {"flux": [2e-4, 4e-5], "t_start": [900, 4500]}),
    "joined.txt": ({}, {"t": [86400, 172800, 259200, 345600], "flux": [0.18, 0.2, 0.18, 0.2]}),
    "grblc_converted_dust.txt": ({"galactic_av": 1}, {"flux": [AB20, AB21]}),
    "mag_and_flux.csv": ({"columns": {"mag": "mag"}}, {"flux": [AB20, AB21]}),
    "cerg.txt": ({"units": {"flux": "erg/cm2/s"}}, {"flux": [4e11 / 9.7 / 2.418e17] * 2}),
    "long_exposure.csv": ({}, {"t_start": [100], "t": [1000], "t_stop": [1900]}),
    "common_filters.csv": ({}, {"flux": [AB20, AB20, 0.002291]}),
    "hst_filters.csv": ({}, {"flux": [AB20, AB21, AB21, 0.005754, 0.005754]}),
    "cp1252.csv": ({}, EXCEL),
    "utf16.txt": ({}, EXCEL),
    "deluxetable.tex": ({}, {"flux": [0.03251, 0.005248], "is_limit": [0, 1]}),
    "paren.csv": ({}, {"flux": [0.03251] * 2, "flux_err": [0.001497] * 2}),
    "typeset_numbers.csv": ({}, {"flux": [-0.012, -0.013, 1.2e-6, 1.2e-6]}),
    "zero_err.csv": ({}, {"is_limit": [0, 0, 0], "flux_err": [1.924e-3, 9.446e-4, 1.68e-3]}),
    "start_and_exposure.csv": ({}, {"t_start": [100], "t": [600], "t_stop": [1100]}),
    "signed_errors.csv": (
        {"nu": "10 keV"},
        {"flux": [0.004, 0.002], "flux_err": [4e-4, 3e-4], "t_stop": [550, 960]},
    ),
    "skyportal_detections.csv": ({}, {"flux": [0.0912, AB20], "is_limit": [0, 0]}),
    "atlas.txt": (
        {},
        {"flux": [0.1, -0.01], "flux_err": [0.005, 0.01], "nu": [4.424e14, 5.738e14]},
    ),
    "ztf_forced.txt": ({}, {"flux": [0.1, 0.05], "flux_err": [0.002] * 2, "t": [43200, 129600]}),
    "nmma_mjd.dat": ({}, {"flux": [AB20, AB20, 0.005754], "is_limit": [0, 0, 1]}),
    "nmma_header.dat": ({}, {"flux": [AB20, AB20], "t": [43200, 129600]}),
}


@pytest.mark.parametrize("file", sorted(path.name for path in CASES.iterdir()))
def test_right_values(file):
    options, expected = RIGHT[file]
    table = read(CASES / file, trigger=61000, **options).table
    for column, values in expected.items():
        assert table[column].tolist() == pytest.approx(values, rel=4e-4, abs=0), column


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("analyser_density.qdp", 'energy_band=.*"Jy"}, nu="10 keV"'),
        ("mag_and_flux.csv", "3.63 times the flux.*Say which"),
        ("cerg.txt", "row 3.*'cerg/cm"),
    ],
)
def test_doubtful_files_are_refused(file, message):
    with pytest.raises(InputError, match=message):
        read(CASES / file)


def test_grblc_converted_files_are_trusted_only_in_ugriz(read_text):
    text = (CASES / "grblc_converted_dust.txt").read_text() + "3000\t19\t0.1\tJ\tAB\tx\ty\tx\tno\n"
    with pytest.raises(InputError, match=r"row 4.*never shifted.*raw file"):
        read_text(text)
    assert len(read_text(text, exclude_bands="J")) == 2
