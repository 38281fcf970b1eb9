"""Several sources together, options, and any input at all."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grbstat.afterglow import read
from grbstat.afterglow.data.options import ReadOptions, parse_options
from grbstat.errors import InputError

OPTICAL = "t [s],filter,flux [mJy],err\n{},V,1,0.1\n"


def test_each_file_may_have_its_own_options(write):
    raw, done = write(OPTICAL.format(1), "raw.csv"), write(OPTICAL.format(2), "done.csv")
    table = read(raw, {"file": done, "dust_corrected": True}, galactic_av=1).table
    assert table["flux"].tolist() == [pytest.approx(10**0.4, rel=0.02), 1]
    assert table[["source", "band"]].to_numpy().tolist() == [["raw.csv", "V"], ["done.csv", "V"]]


def test_a_correction_is_never_made_twice(write, tmp_path):
    once = read(write(OPTICAL.format(1)), galactic_av=1)
    once.save(tmp_path / "saved.csv")
    for source in (once, once.table, tmp_path / "saved.csv"):
        assert read(source, galactic_av=1).table["flux"][0] == once.table["flux"][0]


def test_repeats_are_merged_even_if_their_times_are_rounded(write):
    first = write(OPTICAL.format(50000.4) + "50060,V,1,0.1\n1,V,1,0.1\n1.5,V,1,0.1", "first.csv")
    second = write(OPTICAL.format(50001), "second.csv")
    data = read(first, second)
    assert data.table["t"].tolist() == [50000.4, 50060, 1, 1.5]
    assert "second.csv: 1 row merged as repeat." in data.notes
    assert len(read(first, second, keep_repeats=True)) == 5


def test_an_unknown_source_lists_the_data_sets(tmp_path):
    with pytest.raises(InputError, match=r"neither a file nor a data set .*grb990510"):
        read(tmp_path / "absent.csv")


def test_options_from_the_command_line():
    words = ["columns=nu,t,flux", "units.t=d", "galactic-av=0.2", "unabsorbed", "limits=no"]
    assert parse_options([*words, "flux_sentinel=-99", "t_min=2 d"]) == {
        "columns": "nu,t,flux",
        "units": {"t": "d"},
        "galactic_av": 0.2,
        "unabsorbed": True,
        "limits": False,
        "flux_sentinel": -99,
        "t_min": "2 d",
    }


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("galactic_Av=1", "Did you mean galactic_av"),
        ("xrt_ratio=0.7", "from 1 to"),
        ("limits=maybe", "true or false"),
        ("system=st", '"ab", "vega"'),
        ("units=d", "table of names"),
        ("trigger", "NAME=VALUE"),
    ],
)
def test_bad_options(word, message):
    with pytest.raises(InputError, match=message):
        parse_options([word])


OTHER_NAMES = (
    "t [d],time,MJD,date,nu [GHz],wavelength [nm],filter,flux [mJy],flux,flux [erg/cm2/s],err,"
    "err-,flux_err,mag,AB mag,mag_err,limit,detected,flag,system,flux_unit,outlier,x"
)
OTHER_CELLS = (
    ",1,0,2.5,-99,20,1e308,1e-320,inf,nan,<3,>21,<,5±1,5 uJy,R,K,u,AB,mag,mJy,yes,5 GHz,0.3-10 keV,"
    "60000.5,2024-03-05T01:00,1/2/2024,12:30,²"
)
NAMES, CELLS = st.sampled_from(OTHER_NAMES.split(",")), st.sampled_from(OTHER_CELLS.split(","))
VALUES = CELLS | st.sampled_from(
    [0, 1, -9, 2.5, True, [], ["R"], {"t": "d"}, {"flux": 1}, {"R": 2}]
)
OPTIONS = st.dictionaries(st.sampled_from(list(ReadOptions.__struct_fields__)), VALUES, max_size=1)
SOUND = [
    {"t [d]": "1", "nu [GHz]": "5", "flux [mJy]": "2", "err": "0.5"},
    {"MJD": "60001", "filter": "R", "AB mag": "20", "mag_err": "0.1"},
]


@settings(max_examples=300)
@given(
    sound=st.sampled_from(SOUND),
    changes=st.dictionaries(NAMES | st.sampled_from([*SOUND[0], *SOUND[1]]), CELLS, max_size=3),
    options=OPTIONS,
    alone=st.booleans(),
)
def test_any_table_gives_sound_data_or_an_input_error(read_text, sound, changes, options, alone):
    changed = sound | changes
    lines = [changed, changed.values()] + [[sound.get(name, "") for name in changed]] * (not alone)
    try:
        data = read_text("\n".join(map(",".join, lines)), **{"trigger": 60000} | options)
    except InputError:
        return
    assert np.isfinite(data.table.select_dtypes("number")).all(axis=None)
    assert (data.table[["t", "nu", "flux_err"]] > 0).all(axis=None)
