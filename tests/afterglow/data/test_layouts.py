"""Layouts, exposures and faults of each kind, on made-up rows."""

import pandas as pd
import pytest

from grbstat.afterglow import Photometry, read
from grbstat.errors import InputError

AB20 = 0.0363078
MAGS = "t [s],filter,mag,err,system\n"
RADIO = "t [s],nu [GHz],flux [mJy],err\n"
XRT_MJY = 1e26 / (9.7 * 2.417989e17)
RATES = (
    "grb,Time,TimePos,TimeNeg,Rate,RatePos,RateNeg\n050126A,100,9,-5,2,0.3,-0.1\n0601,9,1,-1,1,1,-1"
)


def values(data, *names):
    return data.table[list(names)].to_numpy(float).ravel().tolist()


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("t [s],exposure", "1000,200", [900, 1000, 1100]),
        ("t [min],exptime", "10,5x40", [500, 600, 700]),
        ("t [h],integration,integration_unit", "1,10,min", [3300, 3600, 3900]),
        ("t [ks],t_err", "2,0.5", [1500, 2000, 2500]),
        ("t [s],T_+ve,T_-ve", "100,30,-10", [90, 100, 130]),
        ("t [s],t_start,t_stop", "150,100,300", [100, 150, 300]),
        ("start [min],exp [s]", "2,60", [120, 150, 180]),
        ("MJD_start,MJD_end", "61000.25,61000.75", [21600, 43200, 64800]),
        ("date,UT start,UT end", "2025-11-21,23:30,00:30", [84600, 86400, 88200]),
        # An exposure without a unit beside days, or longer than its time allows, is no exposure.
        ("t [d],exposure", "1,300", [86400] * 3),
        ("t [s],exposure [s]", "100,900", [100] * 3),
    ],
)
def test_exposures(read_text, header, cells, expected):
    data = read_text(f"{header},nu [GHz],flux [mJy],err\n{cells},5,1,0.1", trigger=61000)
    assert values(data, "t_start", "t", "t_stop") == pytest.approx(expected)
    assert any("exposure" in note for note in data.notes)


def test_an_exposure_must_hold_its_time():
    table = pd.DataFrame({"t": [5.0], "nu": 1e9, "flux": 1.0, "flux_err": 0.1})
    assert values(Photometry(Photometry(table).table.assign(t=9.0)), "t_start", "t_stop") == [9, 9]
    with pytest.raises(InputError, match="t_start <= t <= t_stop"):
        Photometry(table.assign(t_start=6.0, t_stop=8.0))


@pytest.mark.parametrize(
    "text",
    [
        "t [s],g (AB),g_err,r (AB),r_err\n1,20,0.1,,\n2,>20,,20,0.1",
        "t [s],system,gmag,e_gmag,l_gmag,rmag,e_rmag\n1,AB,20,0.1,,,\n2,AB,20,,>,20,0.1",
        "t [s],g (AB),G Err,r (AB),R Err\n1,20,0.1,,\n2,>20,,20,0.1",
        "t [s],g [AB],err,r [AB],err\n1,20,0.1,...,...\n2,>20,,20,0.1",
        "t [s],flux_g [uJy],flux_r [mJy]\n1,36.3078±3.344,\n2,<36.3078,0.0363078±0.003344",
    ],
)
def test_a_column_for_each_filter(read_text, text):
    data = read_text(text)
    assert data.table["filter"].tolist() == ["g", "g", "r"]
    expected = [1, AB20, 0.003344, 0, 2, AB20, AB20 / 3, 1, 2, AB20, 0.003344, 0]
    assert values(data, "t", "flux", "flux_err", "is_limit") == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (f"{MAGS}1,i,20,0.1,Pan-STARRS\n2,I,20,0.1,SDSS", {}, [AB20, 0.0243]),
        ("mjd,band,flux,fluxerr,zp,zpsys\n61001,sdssr,100,1,25,ab", {}, [AB20]),
        (
            "mjd,filter,mag,magerr,limiting_mag,magsys\n61001,r,,,20,ab\n61002,r,99,99,20,ab",
            {},
            [AB20] * 2,
        ),
        ('"time filter mag mag_error note"\n"61001.5 2massj 20 0.1 x"', {}, [AB20]),
        ("t [s],band,flux [mJy],err,limit [uJy]\n1,5GHz,,,90", {}, [0.09]),
        ("t [s],filter,AB mag,flux [uJy],flux_err\n1,r,20,36.3,1", {}, [0.0363]),
        ("t [s],energy [TeV],E2dNdE [erg/cm2/s],err\n1,1,2.418e-8,1e-9", {}, [1e-8]),
        ("energy [TeV],flux [erg/cm2/s],err\n1,2.418e-8,1e-9", {"t": "68 s,110 s"}, [1e-8]),
        (RATES, {"burst": "GRB 050126", "flux_per_count": 4e-11}, [8e-11 * XRT_MJY]),
        (
            "READ TERR 1 2\n!Time T_+ve T_-ve Rate Ratepos Rateneg FracExp\n9 1 -1 2 0.1 -0.1 1",
            {"flux_per_count": 4e-11},
            [8e-11 * XRT_MJY],
        ),
        (
            "time (days),time,magnitude,e_magnitude,band,system,flux_density(mjy),"
            "flux_density_error,flux(erg/cm2/s),flux_error\n1,61001,20,0.1,r,AB,0.0363,0.003,1,1",
            {},
            [0.0363],
        ),
        ("MJD uJy duJy F err\n60990 50 5 o 0\n61001 -99 50 o 0\n61002 9 1 c 1", {}, [-0.099]),
    ],
)
def test_fluxes(read_text, text, options, expected):
    data = read_text(text, trigger=61000, **options)
    assert values(data, "flux") == pytest.approx(expected, rel=1e-3, abs=0)


def test_a_spectrum_in_an_ipac_table(read_text):
    text = (
        "\\ tstart = 68 s\n\\ tstop = 110 s\n"
        "|energy|        flux|     flux_hi|     flux_lo|\n"
        "|double|      double|      double|      double|\n"
        "|   TeV|erg cm-2 s-1|erg cm-2 s-1|erg cm-2 s-1|\n"
        "    1.0     2.418e-8     3.627e-8     1.209e-8\n"
    )
    data = read_text(text, ebl_corrected=True)
    found = values(data, "t_start", "t_stop", "nu", "flux", "flux_err", "ebl_corrected")
    assert found == pytest.approx([68, 110, 2.418e26, 1e-8, 5e-9, 1], rel=1e-4, abs=0)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('t [s],exp [s],nu [GHz],flux [mJy],err\n9000,"1,200",5,1,0.1', {}, "decimal="),
        (RATES, {"burst": "050126A"}, "flux_per_count="),
        (RATES, {"flux_per_count": 4e-11}, 'several bursts.*burst="050126A"'),
        (RATES, {"flux_per_count": 4e-11, "burst": "9901"}, "no rows of the burst"),
        (f"{MAGS}1,R,20,0.1,ST", {"system": "ab"}, "only apparent AB and Vega"),
        (f"{MAGS}1,Y,20,0.1,", {"system": "native"}, "both systems"),
        (f"{MAGS}1,r,18,0.01,AB\n1.5,r,22,0.00,AB", {}, "error_sentinel=0"),
        (f"{MAGS}9,r,18,0.00,AB\n900,r,18,0.01,AB", {}, "error_sentinel=0"),
        (f"{MAGS}1,foo,20,0.1,AB\n2,bar,20,0.1,AB\n3,r,20,0.1,AB", {}, "'foo' .1., 'bar' .1."),
        ("t [s],band,flux [mJy],err\n1,C,1,0.1" + "\n2,5 GHz,1,0.1" * 9, {}, '"C": "8.5 GHz"'),
        ("t [s],g [AB],g_err,foo,foo_err\n1,20,0.1,20,0.1", {}, "'foo' is in an unknown filter"),
        (RADIO.replace("mJy", "cJy") + "1,5,1,0.1", {}, "not a known unit"),
        (RADIO + "1,5,0.2,30\n2,5,0.3,30\n3,5,0.1,30\n4,5,0.2,30", {}, "probably µJy"),
        (f"# Corrected for Galactic extinction\n{MAGS}1,r,20,0.1,AB", {"galactic_av": 1}, "twice"),
    ],
)
def test_refusals(read_text, text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(text, **options)


@pytest.mark.parametrize(
    ("row", "cuts"),
    [
        ("5,foo,20,0.1,AB", {"exclude_bands": "foo"}),
        ("5,foo,20,0.1,AB", {"bands": "r"}),
        ("soon,J,bright,?,ST", {"exclude_bands": "J"}),
        ("5,r,bright,,", {"t_max": 4}),
        ("5,J,20,-9,AB", {"exclude_times": [(4, 6, "J")]}),
        ("5,J,20,-9,AB", {"where": {"filter": "r"}}),
    ],
)
def test_rows_that_are_cut_need_not_be_understood(read_text, row, cuts):
    text = f"{MAGS}1,r,20,0.1,AB\n{row}"
    data = read_text(text, **cuts)
    assert values(data, "t", "flux") == pytest.approx([1, AB20])
    assert "1 row left out" in data.notes[0]
    with pytest.raises(InputError):
        read_text(text)


def test_a_few_rows_in_an_unknown_filter_are_counted(read_text):
    text = MAGS + "".join(f"{t},r,20,0.1,AB\n" for t in range(1, 10)) + "5,foo,20,0.1,AB"
    assert "1 row left out for an unknown filter (foo)" in read_text(text).notes[0]
    assert len(read_text(text, exclude_bands="foo")) == 9
    with pytest.raises(InputError, match="no band 'fooo'"):
        read_text(text, exclude_bands="fooo")


@pytest.mark.parametrize(
    "windows", [[(2, 3, "5 GHz")], ("2 s", "3 s", ["5 GHz"]), "2..3 s in 5 GHz, 1 d..2 d"]
)
def test_excluded_times_and_error_floors(read_text, windows):
    text = f"{RADIO}1,5,1,0.01\n2,5,1,0.1\n3,9,1,0.2\n4,9,<0.9,0.01"
    options = {"exclude_times": windows, "error_floor": 0.05}
    for data in (read_text(text, **options), read_text(text).select(**options)):
        assert values(data, "t", "flux_err") == [1, 0.05, 3, 0.2, 4, 0.01]
        assert "1 row left out from 2 to 3 s in 5 GHz" in data.notes[-2]
        assert "1 row with the error raised to 5% of the flux" in data.notes[-1]


def test_sources_are_told_apart(tmp_path, write):
    paths = []
    for t, folder in enumerate("ab", 1):
        (tmp_path / folder).mkdir()
        paths.append(write(f"{RADIO}{t},5,1,0.1", f"{folder}/lc.csv"))
    tables = [pd.DataFrame({"t": [t], "nu": 1e9, "flux": 1, "flux_err": 1}) for t in (3, 4)]
    sources = read(*paths, *tables).table["source"].tolist()
    assert sources == ["a/lc.csv", "b/lc.csv", "the table", "the table (2)"]
    assert read(*map(read, paths)).table["source"].tolist() == ["lc.csv", "lc.csv (2)"]


def test_a_saved_file_that_is_cut_short_is_refused(read_text, write, tmp_path):
    data = read_text(f"{MAGS}1,r,20,0.1,AB\n2,R,20,0.1,AB")
    data.save(tmp_path / "saved.csv")
    text = (tmp_path / "saved.csv").read_text()
    pd.testing.assert_frame_equal(read(tmp_path / "saved.csv").table, data.table, check_exact=True)
    for length in range(10, len(text) - len("False\n") + 1, 7):
        with pytest.raises(InputError):
            read(write(text[:length], "short.csv"))
    with pytest.raises(InputError, match="saved with 2 rows but holds 1"):
        read(write(text[: text.rindex("\n", 0, -1) + 1], "short.csv"))


def test_version_1_keeps_its_frequencies_and_fluxes(read_text):
    text = (
        '# grbstat photometry {"format_version": 1, "name": "A", "z": 1.5, "host": null, '
        '"notes": ["n."]}\nt [s],nu [Hz],flux [mJy],flux_err [mJy],band,is_limit,source,'
        "nu_low [Hz],nu_high [Hz],is_corrected\n"
        "9.0,467694942277691.1,0.03064,0.003,R,False,a.csv,467694942277691.1,467694942277691.1,True"
    )
    data = read_text(text)
    assert values(data, "nu", "flux", "t_start", "t_stop") == [467694942277691.1, 0.03064, 9, 9]
    assert (data.table["filter"][0], data.name, data.z, data.notes) == ("R", "A", 1.5, ("n.",))
    with pytest.raises(InputError):
        read_text(text.removesuffix("True"))
