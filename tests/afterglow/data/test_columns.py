"""Columns are found by their usual names, and a unit is never guessed."""

import astropy.units as u
import pandas as pd
import pytest
from astropy.table import QTable
from astropy.time import Time

from grbstat.afterglow import read
from grbstat.errors import InputError

# Two days, 5 GHz, 300 ± 20 µJy.
EXPECTED = pytest.approx([172800, 5e9, 0.3, 0.02], rel=1e-6)


def first_row(data):
    return data.table.loc[0, ["t", "nu", "flux", "flux_err"]].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "t [s],nu [Hz],flux [mJy],flux_err [mJy]\n172800,5e9,0.3,0.02",
        "T [S],NU [HZ],FLUX [MJY],FLUX_ERR [MJY]\n172800,5e9,0.3,0.02",
        "Time since burst (days);Frequency (GHz);Flux Density (µJy);RMS\n2;5;300,0;20",
        "t_hr freq_MHz flux_uJy err_uJy\n48 5000 300 20",
        "days since trigger,wavelength (cm),S/Jy,eS/mJy\n2,5.99584916,3e-4,0.02",
        "$\\Delta t$ (ks) & $\\nu$ (GHz) & $F_\\nu$ ($\\mu$Jy/beam)\\\\\n"
        "172.8 & 5 & $300 \\pm 20$\\\\",
        "t-t0,nu,flux,error\nd,GHz,mJy,%\n2,5,0.3,6.6666667",
        "time,time_unit,freq,freq_unit,flux,dflux,flux_unit\n2,days,5,GhZ,300,20,microJy beam^-1",
        "time,band,flux,err\n48 h,5 GHz,0.3 mJy,20 uJy",
        "t [d],nu [GHz],flux [10^-27 erg/s/cm^2/Hz],err+,err-\n2,5,3,0.3,-0.1",
        "t [d],nu [GHz],Flux [uJy],E_Flux,e_Flux\n2,5,300,25,15",
        "t [d],t_min,nu [GHz],flux [uJy]\n2,7,5,300^{+30}_{-10}",
        "t [d] nu [GHz] flux [uJy]\n2 5 300 +/- 20",
        "Date\tDeltat\tFrequency\tFlux\n(days)\t(GHz)\t(muJy)\n2024 Mar 6\t2\t5\t300 +or- 20",
    ],
)
def test_usual_names_and_units(read_text, text):
    assert first_row(read_text(text)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("5 VLA 2 300 20", {"columns": "nu [GHz], -, t [d], flux [uJy], err"}),
        (
            "5 VLA 2 300 20",
            {
                "columns": {"nu": 1, "t": 3, "flux": 4, "flux_err": 5},
                "units": {"t": "d", "nu": u.GHz, "flux": "uJy"},
            },
        ),
        (
            "Night (d),Peak (uJy),Noise\n2,300,20",
            {"columns": {"t": "night", "flux": "Peak", "flux_err": "Noise"}, "nu": "5 GHz"},
        ),
        ("t [d],band,flux [uJy],err\n2,C,300,20", {"filters": {"C": "5 GHz"}}),
    ],
)
def test_the_user_names_the_rest(read_text, text, options):
    assert first_row(read_text(text, **options)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("t,nu [Hz],flux [mJy],err\n1,5e9,1,1", {}, "column 't' has no unit.*units="),
        ("t [s],nu,flux [mJy],err\n1,5e9,1,1", {}, "column 'nu' has no unit"),
        ("t [s],nu [Hz],flux,err [mJy]\n1,5e9,1,1", {}, "column 'flux' has no unit"),
        ("t [m],nu [Hz],flux [mJy],err\n1,5e9,1,1", {}, "'m' is not a known unit of time"),
        ("t [s],nu [Hz],flux [cm-2 s-1],err\n1,5e9,1,1", {}, "not a known unit"),
        ("t [s],nu [Hz],flux [dex(mJy)],err\n1,5e9,1,1", {}, "not a known unit"),
        ("t [s],nu [Hz],flux [mJy],err\n1,5e9,1,1", {"units": {"t": "d"}}, "is in s, but"),
        ("t [s],nu [Hz],flux [mJy],err\n1,8.5,1,1", {}, "row 2, column 'nu .Hz.'.*check the unit"),
        ("t [s],nu [Hz],flux [mJy],err\n1,5e9,1,1", {"columns": "nu,t,flux,err"}, "but columns="),
        ("t [s],time [d],nu [Hz],flux [mJy]\n1,1,5e9,1", {}, "could both be t"),
        ("t [s],flux [mJy],err\n1,1,1", {}, "no column of frequencies"),
        ("when,what\n1,2", {}, "no header that names a time.*when what.*columns="),
        ("1 5e9 1 1", {}, "no header that names a time"),
        ("1 5e9 1 1", {"columns": "t,nu,flux"}, "has 4 columns, but columns= names 3"),
    ],
)
def test_what_is_unsaid_or_contradictory_is_refused(read_text, text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(text, **options)


def test_tables_in_memory_and_their_files(tmp_path):
    plain = pd.DataFrame({"t": [172800], "nu": [5e9], "flux": [0.3], "flux_err": [0.02]})
    assert first_row(read(plain)) == EXPECTED
    with pytest.raises(InputError, match="no unit"):
        read(plain.rename(columns={"t": "time"}))
    table = QTable(
        {"time": [2] * u.d, "nu": [5] * u.GHz, "flux": [300] * u.uJy, "err": [20] * u.uJy}
    )
    assert first_row(read(table)) == EXPECTED
    for name in ("data.ecsv", "data.fits"):
        table.write(tmp_path / name)
        assert first_row(read(tmp_path / name)) == EXPECTED
    table["time"] = Time([60002.5], format="mjd")
    assert first_row(read(table, trigger=Time(60000.5, format="mjd"))) == EXPECTED
    plain.set_axis(["t (s)", "nu (Hz)", "flux (mJy)", "err"], axis=1).to_excel(tmp_path / "a.xlsx")
    assert first_row(read(tmp_path / "a.xlsx")) == EXPECTED


def test_a_header_without_a_flux_is_not_blamed_on_its_time(read_text):
    with pytest.raises(InputError, match=r"a flux or magnitude.*Logarithms"):
        read_text("t [s],nu [Hz],log10 flux [mJy],err\n4,8.5e9,1,0.05")


@pytest.mark.parametrize("rest", ["flux [µJy],err\n1,5,9,1", "flux [mJy]\n1,5,9 ± 1"])
def test_excel_on_windows_keeps_its_symbols(read_text, rest):
    text = f"t [d],nu [GHz],{rest}"
    assert first_row(read_text(text.encode("cp1252"))) == first_row(read_text(text))


def test_a_scale_in_superscript_is_a_power(read_text):
    assert (
        first_row(read_text("t (10³ s),nu (10⁹ Hz),flux [mJy],err\n172.8,5,0.3,0.02")) == EXPECTED
    )


def test_a_spreadsheets_padding_after_spaced_rows(read_text):
    text = "t[d] nu[GHz] flux[uJy] err,,\n2 5 300 20,,\n3 5 200 20,,"
    assert first_row(read_text(text)) == EXPECTED


def test_a_spreadsheets_day_numbers_are_told_from_mjds_by_the_trigger(read_text):
    text, trigger = "{},nu [GHz],flux [uJy],err\n{},5,300,20", "2024-03-05T06:00"
    for day in (45358.25, 60376.25):  # 7 March 2024
        assert first_row(read_text(text.format("date", day), trigger=trigger)) == EXPECTED
    with pytest.raises(InputError, match="after the burst"):
        read_text(text.format("MJD", 45358.25), trigger=trigger)
    with pytest.raises(InputError, match="needs its time of day"):
        read_text(text.format("date", 45358), trigger=trigger)


def test_filters_in_a_header_of_capitals_are_sloans_only_beside_g(read_text):
    text = "T [D],{0},{0}_ERR,R,R_ERR,J,J_ERR\n1,20,0.1,19,0.1,18,0.1"
    assert read_text(text.format("G"), system="ab").bands == ("J", "r", "g")
    assert read_text(text.format("V"), system="ab").bands == ("J", "R", "V")
