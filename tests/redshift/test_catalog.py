import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from astropy.table import QTable
from hypothesis import given, settings
from hypothesis import strategies as st

from grbstat import InputError, redshift
from grbstat.redshift.bridge import call
from grbstat.redshift.catalog import DATA_SETS

pytestmark = pytest.mark.filterwarnings("ignore:Cells that are")

CLEAN = pd.DataFrame(
    {"z": [1.95, np.nan], "log10_T90": [2.0, 1.0]}, index=pd.Index(["050315", "060218"], name="grb")
)


@pytest.mark.parametrize(
    "text",
    [
        "grb,z,T90\n050315,1.95,100\n060218,,10\n",
        "My bursts\n\nGRB;Redshift;t90 (s)\r\n050315;1,95;100,0\r\n;;\r\n060218;n/a;10\r\n",
        "# name  z  log10(T90)\n050315  1.95  2\n060218  nan  1\n",
        '"",z,logT90\n50315,1.95,2\n60218,<3,1\n',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "bursts.txt").write_text(text)
    pd.testing.assert_frame_equal(redshift.read(tmp_path / "bursts.txt"), CLEAN)


def test_workbooks_and_tables_in_memory(tmp_path):
    frame = pd.DataFrame({"GRB": [50315, 60218], "z": [1.95, None], "T90": [100, 10]})
    frame.to_excel(tmp_path / "bursts.xlsx", index=False)
    table = QTable({"grb": CLEAN.index.tolist(), "z": [1.95, np.nan], "T90": [100, 10] * u.s})
    nullable = frame.convert_dtypes().set_index("GRB")
    for source in (tmp_path / "bursts.xlsx", frame, nullable, table, CLEAN):
        pd.testing.assert_frame_equal(redshift.read(source), CLEAN)
    table["T90"] = table["T90"].to("ms")
    with pytest.raises(InputError, match="must be given in s"):
        redshift.read(table)


def test_a_nameless_frame_keeps_its_index():
    frame = pd.DataFrame({"T90": [10.0, 100.0]}, index=[7, 3])
    assert redshift.read(frame)["log10_T90"].to_dict() == {7: 1, 3: 2}


def test_rejected_cells_are_listed():
    with pytest.warns(UserWarning, match="1 in z"):
        catalog = redshift.read({"grb": ["a1", "é2"], "z": ["1", "1.2-2.5"]})
    cell = {"grb": "é2", "column": "z", "cell": "1.2-2.5", "reason": "not a firm redshift"}
    assert catalog.attrs["rejected"] == [cell]


def test_an_unknown_name_lists_the_data_sets():
    with pytest.raises(InputError, match="optical, xray"):
        redshift.read("optcal")


HEADERS = st.sampled_from(["grb", "z", "T90", "T90Err", "NH", "logFa", "UVOT Magnitude", ""])
CELLS = st.one_of(
    st.floats(), st.text("0123456789.,-+eE<~ ()|PLé=", max_size=8), st.text(max_size=4), st.none()
)


@settings(max_examples=100, deadline=None)
@given(st.dictionaries(HEADERS | st.text(max_size=5), st.lists(CELLS, min_size=3, max_size=3)))
def test_any_table_gives_values_in_range_or_a_clear_error(columns):
    try:
        catalog = redshift.read(pd.DataFrame(columns))
    except InputError:
        return
    assert catalog["z"].dropna().between(0, 20, inclusive="right").all()
    assert catalog.index.is_unique
    if "log10_T90" in catalog:
        assert catalog["log10_T90"].dropna().between(-3, 5).all()


@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize(
    ("name", "bursts", "redshifts"),
    [("optical", 171, 171), ("xray", 251, 251), ("generalization", 299, 0), ("swift", 1552, 326)],
)
def test_the_real_catalogues_read_the_same_in_both_languages(name, bursts, redshifts):
    catalog = redshift.read(name)
    assert (len(catalog), catalog["z"].count()) == (bursts, redshifts)
    in_r = call("read_catalog", path=name).set_index("grb")
    pd.testing.assert_frame_equal(in_r.select_dtypes("number"), catalog.select_dtypes("number"))


@pytest.mark.usefixtures("real_data")
def test_the_real_catalogues_agree_on_their_common_bursts():
    """Four tables in four sets of units are each other's independent answer."""
    tables = {name: redshift.read(name) for name in DATA_SETS}
    tables = {name: t.set_axis(call("burst_key", names=t.index)) for name, t in tables.items()}
    swift = tables.pop("swift")
    for table in tables.values():
        for column in ("log10_T90", "log10_fluence", "log10_peak_flux", "photon_index", "log10_NH"):
            if column in table:
                assert (table[column] - swift[column]).abs().median() < 0.06
    assert tables["optical"].loc[["061021A", "120119A"], "z"].tolist() == [0.3463, 1.728]
    assert (swift["z"] - tables["xray"]["z"]).abs().max() < 0.3
    assert swift.loc["070521A", "z"] == 2.0865
    assert tables["generalization"]["alpha_err"].isna().all()
    assert np.isnan(tables["generalization"].loc["110414A", "log10_Fa"])
