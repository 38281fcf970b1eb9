"""Magnitudes, band fluxes, limits and corrections, against values worked out separately."""

import astropy.units as u
import pytest

from grbstat.errors import InputError

MAGS = "t [s],filter,mag,err,system\n"
RADIO = "t [s],nu [GHz],flux [uJy],err"


def rows(data, *names):
    return (
        data.table[list(names or ("flux", "flux_err", "is_limit"))].to_numpy(float).ravel().tolist()
    )


@pytest.mark.parametrize(
    ("label", "system", "nanometres", "millijansky"),
    [
        ("R", "Vega", 641, 0.03064),
        ("R_{C}", "Johnson", 641, 0.03064),
        ("r", "Johnson", 641, 0.03064),
        ("r", "AB", 617, 0.036308),
        ("r'", "Vega", 617, 0.03190),
        ("SDSS-g", "ab", 469, 0.036308),
        ("2massks", "Vega", 2159, 0.006667),
        ("UVM2", "Vega", 224.6, 0.007656),
        ("uvot::u", "Vega", 346.5, 0.014191),
        ("1 keV", "AB", 1.239842, 0.036308),
    ],
)
def test_magnitude_twenty(read_text, label, system, nanometres, millijansky):
    data = read_text(f"{MAGS}100,{label},20,0.1,{system}")
    expected = [2.99792458e17 / nanometres, millijansky, 0.0921034 * millijansky]
    assert rows(data, "nu", "flux", "flux_err") == pytest.approx(expected, rel=0.01)


def test_the_system_comes_from_the_header_or_the_user(read_text):
    text = "t [s],filter,{},err\n1,R,20,0.1\n2,g,20,0.1"
    ab = (20 * u.ABmag).to_value(u.mJy)
    assert rows(read_text(text.format("AB mag")), "flux") == pytest.approx([ab, ab])
    assert rows(read_text(text.format("mag"), system="native"), "flux") == pytest.approx(
        [0.03064, ab], rel=0.01
    )
    own = {"filters": {"Y": "1.02 um"}, "zero_points": {"Y": "2000 Jy"}}
    assert rows(read_text(f"{MAGS}1,Y,20,0.1,Vega", **own), "flux") == pytest.approx([0.02])


def test_u_beside_uvot_filters_is_uvot_u(read_text):
    assert read_text(f"{MAGS}1,u,20,0.1,Vega\n2,w1,20,0.1,Vega").bands == ("UVOT u", "uvw1")


@pytest.mark.parametrize(
    "text",
    [
        "t [s],band,flux [mJy],flux_err,mag (AB),mag_err\n1,5GHz,2,0.5,,\n2,g,,,16.4,0.1",
        "t [s],band,flux,flux_err,flux_unit,system\n1,5GHz,2,0.5,mJy,\n2,g,16.4,0.1,magnitude,AB",
    ],
)
def test_fluxes_and_magnitudes_in_one_file(read_text, text):
    assert rows(read_text(text)) == pytest.approx([2, 0.5, 0, 1, 0.0921034, 0])


def test_flux_per_wavelength(read_text):
    data = read_text("t [s],wavelength [A],flux [erg/s/cm2/A],err\n1,5000,1e-16,1e-17")
    expected = (1e-16 * u.erg / u.s / u.cm**2 / u.AA).to_value(
        u.mJy, u.spectral_density(5000 * u.AA)
    )
    assert rows(data) == pytest.approx([expected, expected / 10, 0])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"{RADIO}\n1,5,<90,", {}),
        (f"{RADIO}\n1,5,< 90,30", {}),
        (f"{RADIO},UL\n1,5,90,,yes", {}),
        (f"{RADIO},UL\n1,5,,30,TRUE", {}),
        (f"{RADIO},detected\n1,5,90,30,0", {}),
        (f"{RADIO},flag\n1,5,90,,upper limit", {}),
        (f"{RADIO},limit\n1,5,,,90", {}),
        (f"{RADIO},remark\n1,5,90,30,UL", {}),
        (f"{RADIO},flag\n1,5,90,0,1", {"columns": {"limit": "flag"}}),
        (f"{RADIO}\n1,5,90,inf", {}),
        (f"{RADIO}\n1,5,90,-9", {"error_sentinel": -9}),
        (f"{RADIO}\n1,5,90,", {"error_sentinel": "blank"}),
        (f"{RADIO}\n1,5,-99,30", {"flux_sentinel": -99}),
        (f"{MAGS}1,g,>19.014393726,,AB", {}),
    ],
)
def test_ways_to_mark_a_limit(read_text, text, options):
    data = read_text(text, **options)
    assert rows(data) == pytest.approx([0.09, 0.03, 1])
    assert "1 row" in data.notes[0]


def test_limit_sigma(read_text):
    assert rows(read_text(f"{RADIO}\n1,5,<90,", limit_sigma=5)) == pytest.approx([0.09, 0.018, 1])


def test_faint_and_negative_fluxes_stay_measurements(read_text):
    data = read_text(
        f"{RADIO},detected\n1,5,-40,30,1\n2,5,10,30,0\n3,5,-99,50,1", flux_sentinel="none"
    )
    assert rows(data) == pytest.approx([-0.04, 0.03, 0, 0.01, 0.03, 0, -0.099, 0.05, 0])
    assert "forced flux" in data.notes[0]


def test_missing_errors_and_fluxes(read_text):
    text = f"{RADIO}\n1,5,100,\n2,5,200,10\n3,5,,"
    skipped = read_text(text, missing_error="skip")
    assert (rows(skipped, "t"), len(skipped.notes)) == ([2], 2)
    assert rows(read_text(text, missing_error=0.2), "flux_err") == pytest.approx([0.02, 0.01])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{RADIO}\n1,5,1,1\n2,5,-99,30", "row 3, column 'flux .uJy.'.*flux_sentinel=-99"),
        (f"{RADIO}\n1,5,90,-9", "row 2, column 'err'.*error_sentinel=-9"),
        (f"{RADIO}\n1,5,90,0", "error_sentinel=0"),
        (f"{RADIO}\n1,5,90,", "missing_error="),
        (f"{RADIO}\n1,5,,30", 'flux_sentinel="blank"'),
        (f"{RADIO}\n1,5,>90,", "lower limit"),
        (f"{RADIO}\n1,5,<0,", "must be above 0"),
        (f"{RADIO}\n1,5,9O,1", "holds '9O': expected a number"),
        (f"{RADIO},limit\n1,5,90,1,-1", "column 'limit'"),
        (f"{RADIO},flag\n1,5,90,1,1", "say what the column means"),
        (f"{RADIO},remark\n1,5,90,9,limit\n2,5,90,9,cloudy", "say what the column means"),
        (f"{RADIO},GRB\n1,5,9,1,GRB 240305A\n2,5,9,1,240305a\n3,5,9,1,240306B", "row 4.*bursts"),
        (f"{MAGS}1,R,20,0.1,", "system="),
        (f"{MAGS}1,R,99,0.1,AB", "apparent magnitude"),
        (f"{MAGS}1,R,20,99,AB", "error_sentinel="),
        (f"{MAGS}1,odd,20,0.1,AB", 'filters={"odd"'),
        (f"{MAGS}1,500 nm,20,0.1,Vega", "zero_points="),
        ("t [s],band,flux [mJy],err\n1,K,1,0.1\n2,5 GHz,1,0.1", "radio band too"),
        ("t [s],flux [erg/cm2/s],err\n1,1e-12,1e-13", "energy_band="),
    ],
)
def test_doubtful_rows_are_refused(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


def test_a_band_flux_is_its_mean_density_and_must_be_declared_unabsorbed(read_text):
    text = "t [s],flux (0.3-10 keV) [1e-12 erg/cm2/s],err\n1,2,0.5"
    data = read_text(text)
    low, high = ([0.3, 10] * u.keV).to_value(u.Hz, u.spectral())
    expected = [low, high, (low * high) ** 0.5, 2e14 / (high - low)]
    assert rows(data, "nu_low", "nu_high", "nu", "flux") == pytest.approx(expected)
    with pytest.raises(InputError, match=r"data\.csv.*xrt_ratio=.*xrt_spectra"):
        data.require_fittable()
    for options, ratio in (({"xrt_ratio": 1.5}, 1.5), ({"unabsorbed": True}, 1)):
        fixed = read_text(text, **options)
        fixed.require_fittable()
        assert rows(fixed) == pytest.approx([ratio * value for value in rows(data)])
    with pytest.raises(InputError, match="absorbed"):
        read_text(text, dust_corrected=True).require_fittable()


def test_galactic_dust_brightens_only_optical_rows_not_yet_corrected(read_text):
    text = "t [s],band,flux [mJy],err,dereddened\n" + "".join(
        f"{t},{band},1,0.1,{done}\n"
        for t, (band, done) in enumerate([("V", "n"), ("V", "y"), ("5GHz", "n"), ("1keV", "n")], 1)
    )
    v = pytest.approx(10**0.4, rel=0.02)
    assert rows(read_text(text, galactic_av=1), "flux") == [v, 1, 1, 1]
    assert rows(read_text(text, galactic_av=1, dust_corrected=False), "flux") == [v, v, 1, 1]
    assert rows(read_text(text, galactic_av=1, dust_corrected=True), "flux") == [1, 1, 1, 1]
    assert "1 row used with no correction for Galactic dust" in read_text(text).notes[-1]
