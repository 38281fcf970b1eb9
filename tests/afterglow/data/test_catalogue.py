"""The Swift-era bursts and grbLC's catalogue, as their files come."""

import numpy as np
import pytest

from grbstat.afterglow import read
from grbstat.errors import InputError

PERLEY = {"columns": {"flux": "flux_density"}, "where": {"reference": "2014ApJ...781"}}
# Files that need options, or that hold a trap: the options, the rows, and the first flux [mJy].
FILES = {
    "060904B/*Optical*": ({"system": "vega"}, 88, 3051e3 * 10 ** (-0.4 * 16.75)),
    "100418A/*Optical*": ({"columns": {"mag": "mag"}}, 127, 10 ** (0.4 * (16.4 - 22.19))),
    "130427A/*Optical*": (PERLEY, 712, 29.499),
    "130427A/*Xray*": ({"units": {"flux": "erg/cm2/s"}}, 7, 8.4994e13 / 9.7 / 2.418e17),
    "161219B/*Optical*": ({}, 1015, 10 ** (0.4 * (16.4 - 18.02))),
    "170817A/AT*": ({"trigger": "2017-08-17T12:41:04"}, 116, 10 ** (0.4 * (16.4 - 18.205))),
    "190114C/*Optical*": ({"system": "ab"}, 40, 10 ** (0.4 * (16.4 - 18.2425))),
    "190114C/*Radio*": ({"missing_error": "skip", "error_sentinel": 0}, 97, 1.311),
    "190114C/magic*": ({}, 19, 4.2496e18 / 1.465 / 2.418e17),
    "980425/*Optical*": (
        {"columns": {"mag_unit": ""}, "system": "vega", "missing_error": "skip"},
        449,
        3999e3 * 10 ** (-0.4 * 20.69),
    ),
}


@pytest.mark.parametrize("pattern", FILES)
def test_bursts(real_data, pattern):
    options, rows, flux = FILES[pattern]
    (path,) = (real_data / "bursts").glob(pattern)
    table = read(path, **options).table
    assert (len(table), table["flux"][0]) == (rows, pytest.approx(flux, rel=1e-3))


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("161219B/*Radio*", {}, "88 rows' errors.*mislabelled"),
        ("130427A/*Optical*", {"columns": {"mag": "mag"}}, "only as a Vega magnitude"),
        ("130427A/*Optical*", {"columns": {"flux": "flux_density"}}, "unit is probably wrong"),
    ],
)
def test_mislabelled_columns_are_refused(real_data, pattern, options, message):
    with pytest.raises(InputError, match=message):
        read(*(real_data / "bursts").glob(pattern), **options)


def test_count_rates_agree_with_the_flux_light_curve(real_data):
    """Two copies of one light curve, of which one was multiplied by Swift's own factor."""
    flux = read(real_data / "bursts/060904B/GRB060904Bxrtlc.txt", limits=False).table
    path = real_data / "catalogue/xrt_rates.csv.gz"
    rate = read(path, burst="060904B", flux_per_count=4e-11).table.sort_values("t")
    ratio = flux["flux"] / np.interp(flux["t"], rate["t"], rate["flux"])
    assert 0.7 < ratio.median() < 1.3


def test_grblc_files_read_with_no_options(real_data):
    for path in sorted((real_data / "catalogue/optical").iterdir())[::8]:
        data = read(path)
        assert (data.table["filter"] != "").all()
