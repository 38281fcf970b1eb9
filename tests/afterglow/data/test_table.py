"""Bands, cuts and saving."""

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat.afterglow import Host, Photometry, Uniform, read
from grbstat.errors import InputError


def at(nu, **columns):
    t = 100.0 * np.arange(1, len(nu) + 1)
    return pd.DataFrame({"t": t, "nu": nu, "flux": 1.0, "flux_err": 0.1} | columns)


@pytest.fixture
def data():
    table = at([1.40e9, 1.44e9, 1.43e9, 4.68e14, 1.3e15, 2.418e17], is_limit=[0, 1, 0, 0, 0, 0])
    return Photometry(table, host=Host("mw", 0.5, {"1.43 GHz": "fit", "641 nm": Uniform(0, 1)}))


def test_gamma_rays_are_named_in_gev_and_found_in_any_unit():
    kev = np.array([[10, 1e3], [1e5, 1e8], [2.35e8, 2.35e8]]) * 2.417989e17
    data = Photometry(at(np.sqrt(kev.prod(axis=1)), nu_low=kev[:, 0], nu_high=kev[:, 1]))
    assert data.bands == ("10-1000 keV", "0.1-100 GeV", "235 GeV")
    assert {data.find_band(band) for band in ("2.35e+08 keV", "0.235 TeV")} == {"235 GeV"}
    assert data.find_band("1e+05-1e+08 keV") == "0.1-100 GeV"


def test_near_frequencies_share_a_band_and_keep_their_own(data):
    assert data.bands == ("1.43 GHz", "641 nm", "231 nm", "1 keV")
    assert data.table["nu"][:3].tolist() == [1.40e9, 1.44e9, 1.43e9]
    assert {data.find_band(band) for band in ("Rc", "r", "0.65 um", 4.7e14, 640 * u.nm)} == {
        "641 nm"
    }
    with pytest.raises(InputError, match=r"no band 'I', only 1\.43 GHz"):
        data.find_band("I")


def test_filters_name_their_band_and_white_stands_alone(read_text):
    labels = ["R", "Rc", "r", "white", "380 nm"]
    data = read_text(
        "t [s],filter,AB mag,err\n" + "".join(f"{t},{b},20,0.1\n" for t, b in enumerate(labels, 1))
    )
    assert data.table["band"].tolist() == ["R", "R", "R", "white", "380 nm"]
    assert "3 rows from 644 nm to 616 nm (R, r) share the band R." in data.notes


@given(st.lists(st.floats(1e9, 2e9), min_size=1, max_size=30))
def test_no_band_spans_over_five_percent_whatever_the_order(nu):
    table = Photometry(at(nu)).table
    spans = table.groupby("band")["nu"].agg(lambda values: values.max() / values.min())
    assert spans.max() <= 1.05 + 1e-6
    assert Photometry(at(nu[::-1])).table["band"].tolist() == table["band"].tolist()[::-1]


@pytest.mark.parametrize(
    ("cuts", "kept", "note"),
    [
        ({"t_min": 300}, [3, 4, 5, 6], "2 rows left out as earlier than 300 s."),
        ({"t_max": 5 * u.min}, [1, 2, 3], "3 rows left out as later than 300 s."),
        ({"bands": ["R", "1 keV"]}, [4, 6], "4 rows left out by band (1.43 GHz, 231 nm)."),
        ({"exclude_bands": "1.4 GHz"}, [4, 5, 6], "3 rows left out by band (1.43 GHz)."),
        (
            {"limits": False},
            [1, 3, 4, 5, 6],
            "1 row left out as upper limit, which can bias a fit.",
        ),
    ],
)
def test_cuts_are_counted(data, cuts, kept, note):
    for cut in (data.select(**cuts), read(data, **cuts)):
        assert ((cut.table["t"] / 100).tolist(), cut.notes) == (kept, (note,))
        assert set(cut.host.flux) == set(data.host.flux) & set(cut.bands)
    assert len(data) == 6


def test_cutting_everything_says_why(data):
    with pytest.raises(InputError, match=r"No rows are left.*earlier than 86400 s"):
        data.select(t_min="1 d")


def test_the_lyman_cut_spares_x_rays(data):
    """Lyman α passes 231 nm at z = 0.897."""
    assert len(data.without_lyman_forest(0.89)) == 6
    cut = data.without_lyman_forest(0.9)
    assert cut.bands == ("1.43 GHz", "641 nm", "1 keV")
    assert cut.notes == ("1 row left out as blueward of Lyman α at z = 0.9 (231 nm).",)


@pytest.mark.parametrize(
    "columns",
    [{"t": 0.0}, {"flux": np.nan}, {"flux_err": -1.0}, {"is_limit": "no"}, {"nu_low": 9e9}],
)
def test_an_impossible_table_is_refused(columns):
    with pytest.raises(InputError, match="Photometry"):
        Photometry(at([5e9], **columns))


def test_a_saved_file_keeps_the_burst_and_runs_no_formula(data, tmp_path):
    table = data.table.assign(source="=cmd(),x", band=["mine"] * 3 + ["641 nm"] * 3)
    host = Host("lmc", Uniform(0, 2), {"mine": "fit"})
    Photometry(table, ("a,=b;@c", "=d"), "GRB é", 1.5, host).save(tmp_path / "data.csv")
    assert not any(start in (tmp_path / "data.csv").read_text() for start in (",=", ',"=', ";@"))
    back = read(tmp_path / "data.csv")
    pd.testing.assert_frame_equal(back.table, table, check_exact=True)
    assert (back.notes, back.name, back.z) == (("a,=b;@c", "=d"), "GRB é", 1.5)
    assert back.host == Host("lmc", {"uniform": [0, 2]}, {"mine": "fit"})


POSITIVE = st.floats(1e-30, 1e30)


@given(
    st.lists(st.tuples(POSITIVE, POSITIVE, st.floats(-1e9, 1e9), POSITIVE), min_size=1, max_size=5)
)
def test_saving_is_exact(tmp_path, rows):
    data = Photometry(pd.DataFrame(rows + rows, columns=["t", "nu", "flux", "flux_err"]))
    data.save(tmp_path / "data.csv", overwrite=True)
    for source in (tmp_path / "data.csv", data.table):
        pd.testing.assert_frame_equal(read(source).table, data.table, check_exact=True)


def test_saving_does_not_replace_the_file_that_was_read(write):
    text = "t [d],nu [GHz],flux [mJy],err,remark\n1,5,1,0.1,cloudy\n"
    path = write(text)
    with pytest.raises(InputError, match="overwrite=True"):
        read(path).save(path)
    assert path.read_text() == text
    read(path).save(path, overwrite=True)
    assert "cloudy" not in path.read_text()
