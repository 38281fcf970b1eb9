"""Tables as people write them give the same bursts, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from astropy import units
from astropy.table import QTable
from hypothesis import given
from hypothesis import strategies as st

from grbstat import InputError
from grbstat.population import read


@pytest.mark.parametrize(
    ("header", "cell", "role", "expected"),
    [
        ("Flux", "2e-8", "flux", 2e-8),
        ("logFa", "-12", "flux", 1e-12),
        ("Fbest", "-12", "flux", 1e-12),
        ("Flux (erg cm^-2 s^-1)", "2e-8", "flux", 2e-8),
        ("FLUX [1E-8 ERG/CM2/SEC]", "2", "flux", 2e-8),
        ("flux (10⁻⁸ ergs cm⁻² s⁻¹)", "2", "flux", 2e-8),
        ("flux [W/m2]", "2e-11", "flux", 2e-8),
        ("L_iso (10^{51} erg s^{-1})", "3", "luminosity", 3e51),
        ("L [10+44W]", "3", "luminosity", 3e51),
        ("log10(L)", "51", "luminosity", 1e51),
        ("log(L) [erg/s]", "51", "luminosity", 1e51),
        ("log(L/erg s-1)", "51", "luminosity", 1e51),
        ("log L [W]", "44", "luminosity", 1e51),
        ("flux", "(2.0 ± 0.1) × 10^-8", "flux", 2e-8),
        ("log L", "$51^{+0.2}_{-0.1}$", "luminosity", 1e51),
        ("log flux", "$-$11.0", "flux", 1e-11),
        ("Peak flux (1e-7 erg/cm2/s)", "2", "flux", 2e-7),
        ("Peak flux (photons cm-2 s-1)", "2", "photon_flux", 2),
        ("BAT 1-sec Peak Photon Flux (15-150 keV) [ph/cm^2/sec]", "2", "photon_flux", 2),
        ("BAT Fluence (15-150 keV) [10^-7 erg/cm^2]", "2", "fluence", 2e-7),
        ("Fluence （1e-7 erg/cm2）", "2", "fluence", 2e-7),
        ("Fluence (1e-6 erg/cm2; 15-150 keV)", "2", "fluence", 2e-6),
        ("E_iso (10^52 erg)", "2", "e_iso", 2e52),
    ],
)
def test_names_units_and_logarithms(from_text, header, cell, role, expected):
    table = from_text(f"Redshift,{header}\n1.5,{cell}\n2.5,{cell}\n").table
    assert table["z"].tolist() == [1.5, 2.5]
    assert table[role].tolist() == pytest.approx([expected] * 2, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z,flux\n1,-12\n2,-11", "row 2.*log10_flux"),
        ("z,L\n1,51.2\n2,52", "log10_luminosity"),
        ("z,flux\n1,2.4\n2,11", "--unit flux"),
        ("z,log flux\n1,2e-8\n2,3e-8", "cannot be in cgs"),
        ("z,flux [ph/cm2/s]\n1,2\n2,3", "not a unit of flux"),
        ("z,ln flux\n1,-20\n2,-21", "needs an energy flux"),
        ("z,PeakFlux\n1,2\n2,3", "needs an energy flux"),
        ("z,flux,logFa\n1,1e-8,-12\n2,1e-8,-12", "'flux' and 'logFa' could both be flux"),
        ("z,flux,flux\n1,1e-8,1e-9\n2,1e-8,1e-9", "both"),
        ("z,flux\n1,1e-8\n-1,1e-8", "row 3.*blank if unknown"),
        ("z,flux\n1,1e-8\n3.5?,1e-8", "row 3.*expected a number"),
        ("z,flux\n1,1e-8\n3-2,1e-8", "row 3.*within these limits"),
        ("z,flux\n1,1e-8\n2,<1e-8", "row 3.*expected a number"),
        ("z,flux [cerg/cm2/s]\n1,1e-8\n2,1e-8", "not a unit of flux"),
        ("z,photon flux,photon index\n1,2,-1.5\n2,3,-1.2", "mostly negative"),
        ("z,photon flux,alpha,beta,Ep\n1,2,-1,2.3,99\n2,3,-1,2.5,99", "beta is negative"),
        ("z,photon flux,band\n1,2,15-150\n2,3,BAT", "row 3.*expected a band"),
        ("z,flux,beta\n1,1e-8,-2.3\n2,1e-8,-2.5", "Band index"),
        ("distance,flux\n1,1e-8\n2,1e-8", "needs a redshift"),
    ],
)
def test_nothing_is_guessed(from_text, text, message):
    with pytest.raises(InputError, match=message):
        from_text(text)


def test_the_user_names_columns_and_units(from_text):
    table = from_text(
        "zz,L52,Gamma,flux\n1,2,1.5,1e-8\n2,3,2,1e-8\n",
        columns={"z": "ZZ", "luminosity": "L52", "photon_index": "gamma"},
        units={"luminosity": "1e52 erg/s"},
    ).table
    np.testing.assert_allclose(table[["z", "luminosity", "beta"]], [[1, 2e52, 0.5], [2, 3e52, 1]])


def test_a_doubtful_beta_can_be_confirmed_or_ignored(from_text):
    text = "id,grb,z,flux,beta\n1,a,1,1e-8,-0.3\n2,b,2,1e-8,-0.5\n"
    assert from_text(text, columns={"beta": "beta"}).table["beta"].tolist() == [-0.3, -0.5]
    table = from_text(text, columns={"beta": ""}).table
    assert table.to_dict("list") == {"grb": ["a", "b"], "z": [1, 2], "flux": [1e-8, 1e-8]}


def test_an_astropy_table_brings_its_units():
    table = QTable({"z": [1.0, 2.0], "flux": [1e-11, 2e-11] * units.W / units.m**2})
    np.testing.assert_allclose(read(table).table["flux"], [1e-8, 2e-8])


def test_predictions_join_a_training_catalogue_without_counting_a_burst_twice(from_text):
    predicted = (
        "grb,z,log10_Fa,log10_Fa_err,z_pred,z_draw_001,z_draw_002\n"
        "GRB050128,,-10,0.1,1.5,1.0,2.0\nGRB050315,,-11,0.1,2.5,2.0,3.0\n"
    )
    catalog = from_text(predicted, '"",z,logFa\n050315A,1.9,-11\n060101B,3,-12\n060101B,3,-12\n')
    assert catalog.table["grb"].tolist() == ["GRB050128", "050315A", "060101B"]
    np.testing.assert_array_equal(catalog.z_draws, [[1, 2], [2, 3], [np.nan] * 2])
    assert "Rows left out because they repeat a burst: 2." in catalog.notes


def test_a_redshift_limit_is_an_unknown_redshift(from_text):
    table = from_text("grb,z,flux\nA,1.0,1e-7\nB,<4,2e-7\nC,≥ 2,3e-7\nD,1.2–3,5e-7\n").table
    nan = np.nan
    expected = [[1, nan, nan], [nan, nan, 4], [nan, 2, nan], [nan, 1.2, 3]]
    np.testing.assert_array_equal(table[["z", "z_above", "z_below"]], expected)
    vizier = from_text("l_z,z,flux\n,1.0,1e-7\n<,4,2e-7\n").table
    np.testing.assert_array_equal(vizier[["z", "z_below"]], [[1, nan], [nan, 4]])


def test_files_put_end_to_end_each_keep_their_units(from_text):
    text = "z,flux [erg/cm2/s]\n1,1e-8\n2,2e-8\nflux [W/m2],z\n3e-11,3\n4e-11,4\n"
    table = from_text(text).table
    np.testing.assert_allclose(table["flux"], 1e-8 * table["z"])
    assert len(table) == 4


def test_alpha_and_beta_are_the_band_functions_only_beside_a_peak_energy(from_text):
    text = "z,photon flux (10 keV - 1 MeV),alpha,beta,{},photon_index\n1,2,{},{},300,\n2,3,,,,1.7\n"
    band = from_text(text.format("Ep_rest", -0.8, -2.3)).table
    columns = ["beta", "band_beta", "e_peak", "band_min", "band_max"]
    expected = [[-0.2, -2.3, 150, 10, 1000], [0.7, np.nan, np.nan, 10, 1000]]
    np.testing.assert_allclose(band[columns], expected)
    plateau = from_text(text.format("other", 1.5, 0.9)).table
    np.testing.assert_allclose(plateau["beta"], [np.nan, 0.7])


def test_a_duration_that_is_no_number_is_unknown(from_text):
    table = from_text("z,flux,T90\n1,1e-8,>64\n2,1e-8,30 s\n3,1e-8,TBD\n").table
    np.testing.assert_array_equal(table["t90"], [np.nan, 30, np.nan])


@given(
    rows=st.lists(st.tuples(st.floats(0.01, 20), st.floats(1e-14, 1e-4)), min_size=2, max_size=8),
    separator=st.sampled_from([",", ";", "\t", "  "]),
    title=st.sampled_from(["", "My bursts\n\n", "# from the 2020 catalogue\n"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
)
def test_any_layout_gives_the_same_numbers(from_text, rows, separator, title, case):
    lines = [case(f"redshift{separator}flux"), *(f"{z:.6e}{separator}{f:.6e}" for z, f in rows)]
    text = title + "\n".join(lines) + "\n\n"
    table = from_text(text.replace(".", ",") if separator == ";" else text).table
    np.testing.assert_allclose(table[["z", "flux"]], rows, rtol=1e-6)


CELLS = st.sampled_from(["1", "2.5", "1e-8", "-9", "", "inf", "1e999", "n/a", "x"]) | st.text(
    max_size=4
)
HEADERS = st.sampled_from(["z", "flux", "log L", "beta", "grb", "z_pred", "z_draw_1", "flim"])


@given(st.lists(HEADERS | st.text(max_size=5).map("flux [{}]".format), max_size=3), st.data())
def test_any_table_gives_bursts_or_a_clear_error(headers, data):
    headers = ["z", *headers]
    row = st.lists(CELLS, min_size=len(headers), max_size=len(headers))
    try:
        table = read(pd.DataFrame(data.draw(st.lists(row, max_size=4)), columns=headers)).table
    except InputError:
        return
    values = table.drop(columns=["grb", "beta"], errors="ignore").to_numpy(float)
    assert np.all(np.isnan(values) | ((values > 0) & np.isfinite(values)))
