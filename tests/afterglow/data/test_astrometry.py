"""Files of positions and sizes give the same table however they are written, or a clear error."""

import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow, datasets
from grbstat.afterglow.data.named import _tabulate_positions
from grbstat.afterglow.studies.config import Config
from grbstat.errors import InputError

CLEAN = """t [d],east [mas],east_err,north [mas],north_err,size [mas],size_err
10,0,0.1,0,0.2,,
40,1.5,0.25,-0.5,0.3,0.8,0.2
90,,,,,<3,
"""
EXPECTED = pd.DataFrame(
    {
        "t": [864e3, 3456e3, 7776e3],
        "nu": 5e9,
        "east": [0, 1.5, np.nan],
        "east_err": [0.1, 0.25, np.nan],
        "north": [0, -0.5, np.nan],
        "north_err": [0.2, 0.3, np.nan],
        "size": [np.nan, 0.8, 3],
        "size_err": [np.nan, 0.2, 1],
        "is_limit": [False, False, True],
    }
)


def read(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "vlbi.txt").write_text(text, encoding=encoding)
    return afterglow.read_astrometry(path, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "VLBI of my burst\n\n" + CLEAN.upper().replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        "Time (days)\tΔRA (mas)\tΔDec (mas)\tFWHM (µas)\n10\t0 ± 0.1\t0 ± 0.2\t-\n"
        "40\t1.5 ± 0.25\t−0.5 ± 0.3\t800 ± 200\n90\t-\t-\t< 3000\n",
        "t_day ra_offset_uas err dec_offset_uas err size_mas e_size limit\n"
        "10 0 100 0 200 nan nan 0\n"
        "40 1500 250 -500 300 0.8 0.2 0\n90 nan nan nan nan 3 nan 1\n",
        # At a declination of 60°, a second of time is 7.5 arcsec.
        "t (h),RA (J2000),RA err (mas),Dec (J2000),Dec err (arcsec),size (mas),size err\n"
        "240,23:59:59.9999,0.1,+60:00:00.0000,0.0002,,\n"
        "960,00h00m00.0001s,0.25,59d59m59.9995s,0.0003,0.8,0.2\n2160,,,,,<3,\n",
    ],
)
def test_every_spelling_gives_the_same_table(tmp_path, text):
    pd.testing.assert_frame_equal(read(tmp_path, text).table, EXPECTED, atol=1e-5)


def test_excel_s_encoding_dates_and_tables_in_memory(tmp_path):
    pd.testing.assert_frame_equal(read(tmp_path, CLEAN, "utf-16").table, EXPECTED)
    dated = CLEAN.replace("t [d]", "MJD").replace("\n10,", "\n58010,").replace("\n40,", "\n58040,")
    found = read(tmp_path, dated.replace("\n90,", "\n58090,"), trigger=58000)
    pd.testing.assert_frame_equal(found.table, EXPECTED)
    pd.testing.assert_frame_equal(afterglow.read_astrometry(EXPECTED).table, EXPECTED)


def test_a_disc_counts_as_the_gaussian_with_its_second_moment(tmp_path):
    found = read(tmp_path, "t,diameter,err\n25,0.4,0.1\n", units={"t": "d", "diameter": "mas"})
    assert found.table["size"][0] == pytest.approx(0.4 / 4 * 2.3548, rel=1e-4)


def test_a_reference_epoch_needs_no_errors(tmp_path):
    found = read(tmp_path, CLEAN.replace("10,0,0.1,0,0.2", "10,0,,0,"))
    assert found.table.loc[0, ["east_err", "north_err"]].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" [mas]", "", "'east' has no unit"),
        ("t [d]", "t", "has no unit"),
        ("east [mas]", "east [pc]", "not mas"),
        ("1.5,0.25", "1.5,", "row 3: a position needs an error"),
        ("-0.5,0.3", ",", "row 3: a position needs both"),
        ("10,0,0.1,0,0.2,,\n", "", "one position shows no motion"),
        ("<3", "3", "row 4: a size needs an error"),
        ("<3", ">3", "lower limit"),
        ("1.5", "<1.5", "not a limit"),
        ("\n10,", "\n-10,", "before the burst"),
        ("1.5", "far", "expected a number"),
        ("size_err", "fwhm [mas]", "could both be size"),
        ("t [d]", "when", "header"),
    ],
)
def test_faults_are_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CLEAN.replace(old, new))


def test_photometry_keeps_its_astrometry_when_saved(tmp_path):
    table = pd.DataFrame({"t": [1e5, 2e5], "nu": 5e9, "flux": 1.0, "flux_err": 0.1})
    data = afterglow.Photometry(table, astrometry=afterglow.Astrometry(EXPECTED))
    data.save(tmp_path / "data.csv")
    pd.testing.assert_frame_equal(afterglow.read(tmp_path / "data.csv").astrometry.table, EXPECTED)


def test_positions_are_taken_from_a_script_without_running_it(tmp_path):
    script = "".join(
        f'pos_{t}d =  (Angle("01h00m{ra}s"),Angle("-60d00m00.0s"))\n'
        f'pos_{t}d_err =(Angle("00h00m00.00002s"),Angle("00d00m00.0004s"))\n'
        for t, ra in ((5, "10.0000"), (9, "10.0004"))
    )
    table = read(tmp_path, _tabulate_positions(script.encode()).decode()).table
    found = table.loc[1, ["t", "east", "east_err", "north", "north_err"]].tolist()
    assert found == pytest.approx([9 * 86400, 3.0, 0.15, 0.0, 0.4], abs=1e-4)


def test_gw170817_brings_its_positions_distance_and_structure(real_data):
    given = pd.read_csv(datasets.fetch("bursts/170817A/vlbi_positions.csv"))
    arguments = Config({"data": "gw170817"}).arguments()
    table, jet = arguments["data"].astrometry.table, arguments["model"]
    assert table["east"].tolist() == given["east_mas"].tolist()
    # The file's coordinates give its offsets again.
    coordinates = given.drop(columns=["east_mas", "north_mas"])
    units = {"east_err": "mas", "north_err": "mas"}
    pd.testing.assert_frame_equal(
        afterglow.read_astrometry(coordinates, units=units).table, table, atol=2e-3
    )
    assert (jet.structure, jet.distance) == ("gaussian", pytest.approx(1.256e26, rel=1e-3))
    assert (
        Config({"data": "gw170817", "structure": "tophat"}).arguments()["model"].structure
        == "tophat"
    )


def test_a_toml_file_names_its_astrometry_from_its_own_folder(tmp_path):
    (tmp_path / "vlbi.csv").write_text(CLEAN.replace("t [d]", "t"))
    (tmp_path / "flux.csv").write_text("t [d],nu [GHz],flux [mJy],flux_err\n1,5,1,0.1\n2,5,1,0.1\n")
    toml = 'data = "flux.csv"\nz = 0.01\nastrometry = { file = "vlbi.csv", units = { t = "d" } }\n'
    (tmp_path / "burst.toml").write_text(toml)
    config = afterglow.read_config(tmp_path / "burst.toml")
    pd.testing.assert_frame_equal(config.arguments()["astrometry"].table, EXPECTED)
    assert config.updated(astrometry=False).arguments()["astrometry"] is False
    with pytest.raises(InputError, match="Did you mean units"):
        config.updated(astrometry={"file": "vlbi.csv", "unit": {}}).arguments()
