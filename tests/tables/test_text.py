"""However a table is typed or saved, it gives the same cells or an error that names the cause."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat.errors import InputError
from grbstat.tables import cells as limits
from grbstat.tables import split_unit

CLEAN = "name,z,flux [mJy]\n050315,0.75,0.25\nfar one,12.5,1250.5\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        "sep=,\nBursts of 2005, by us,\nz and flux,,\n\n" + CLEAN + "Source: our own notes\n",
        "Trigger,2005,15,3\n" + CLEAN + "Total,14.45,1250.75\n",
        "# made by hand\n# " + CLEAN,
        CLEAN.replace("far", "name,z,flux [mJy]\nfar"),
        'name,z,flux\n,,(mJy)\n050315,0.75,0.25\n"far one","12.5","1,250.5"\n',
        "name;z;flux [mJy]\n050315;0,75;0,25\nfar one;12,5;1.250,5\n",
        "name;z;flux [mJy]\n050315;0,75;0,25\nfar one;12,5;1\u00a0250,5\n",
        'name z flux [mJy]\n050315 0,75 0,25 # odd\n"far one" 12,5 1250,5\n',
        "name     z      flux [mJy]\n-------  ----  ----\n050315   0.75   0.25\n"
        "far one  12.5  1250.5",
        "```\n| name | z | flux [mJy] |\n|---|---|--:|\n| 050315 | 0.75 | 0.25 |\n"
        "| far one | 12.5 | 1250.5 |\n```",
        "\\hline\n" + CLEAN.replace(",", " & ").replace("\n", " \\\\\n") + "\\end{tabular}",
    ],
)
def test_ways_of_saving_give_the_same_cells(cells_of, text):
    frame = cells_of(text).frame
    assert list(frame.columns) == ["name", "z", "flux [mJy]"]
    assert frame.to_numpy().tolist() == [["050315", "0.75", "0.25"], ["far one", "12.5", "1250.5"]]


def test_an_error_names_the_file_the_row_in_it_and_the_column(cells_of):
    cells = cells_of("Title\n\na,b\n1,2\n# aside\n\n3,oops\n")
    assert cells.comments == {1: "Title", 5: "# aside"}
    with pytest.raises(InputError, match=r"table\.txt, row 7, column 'b' holds 'oops'"):
        cells.numbers("b")


def test_numbers_as_they_are_typeset(cells_of):
    cells = cells_of("a;b\n−1.5;1\n2D3;1\n4x10^-2;1\nn/a;1\n;1\n１２;1\n")
    assert cells.text("a")[0] == "-1.5"
    assert cells.numbers("a").tolist() == pytest.approx(
        [-1.5, 2000, 0.04, float("nan"), float("nan"), 12], nan_ok=True
    )


@pytest.mark.parametrize("cell", ["1_000", "1.2.3", "5 or so", "#DIV/0!", "0x10"])
def test_text_is_never_a_number_nor_a_comment(cells_of, cell):
    with pytest.raises(InputError, match="row 3"):
        cells_of(f"a;b\n1;2\n{cell};3\n").numbers("a")


def test_a_mark_that_could_be_either_is_never_guessed(cells_of):
    text = "a;b\n1,234;5\n2,500;6\n"
    with pytest.raises(InputError, match=r"row 2.*decimal="):
        cells_of(text).numbers("a")
    assert cells_of(text, decimal=",").numbers("a").tolist() == [1.234, 2.5]
    assert cells_of(text, decimal=".").numbers("a").tolist() == [1234, 2500]
    assert cells_of(text + "3;0,5\n").numbers("a").tolist() == [1.234, 2.5, 3]
    with pytest.raises(InputError, match=r"row 2.*decimal="):
        cells_of("a;b\n1.234;0,5\n2;0,25\n")


def test_quirks_of_the_swift_table(cells_of):
    """Latin-1, inch marks, trimmed line ends, and a line break inside a cell."""
    text = (
        'GRB\tT90\tSeen by\tNote\n050315\t12.5\tP60 (60")\tcaf\xe9\n050318\t7\n'
        '050319\t60\tP200 (200"), Hilltop\r\nObservatory\tfaint\n050401\t9\t\t\n'
    )
    frame = cells_of(text.encode("latin-1"), is_header=lambda names: "GRB" in names).frame
    assert frame["GRB"].tolist() == ["050315", "050318", "050319", "050401"]
    assert frame["Seen by"].tolist() == ['P60 (60")', "", 'P200 (200"), Hilltop Observatory', ""]
    assert frame.index.tolist() == [2, 3, 4, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "row 3 has 2 cells.*column 'c'"),
        ("a,b,c\n1,2,3\n4,5,6,7\n", "row 3 has 4 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "row 2 has 4 cells"),
        ('a,b,c\n1,2,"x\n3,4,y\n5,6,60"\n', "row 2, column 3: a quote is never closed"),
        ("a,b\n", "no rows"),
        ("\n\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        (b"\xd0\xcf\x11\xe0\0\0", "old .xls"),
    ],
)
def test_damage_is_refused(cells_of, text, message):
    with pytest.raises(InputError, match=message):
        cells_of(text)


def test_without_a_header_a_slip_in_the_first_row_is_no_title(cells_of):
    cells = cells_of(
        "Data for GRB 970508\n1.5 x y z\n1 2 3 4\n5 6 7 8\n",
        is_header=lambda _: False,
        need_header=False,
    )
    assert not cells.has_header
    assert cells.text("column 1") == ["1.5", "1", "5"]


def test_repeated_and_blank_names_stay_apart(cells_of):
    assert list(cells_of(",a,a,b,,\n1,2,3,4,5,\n").frame) == [
        "column 1",
        "a",
        "a #2",
        "b",
        "column 5",
    ]


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 1), ("MAX_COLUMNS", 2), ("MAX_BYTES", 9)]
)
def test_size_limits(cells_of, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"too large: grbstat reads up to {value} "):
        cells_of(CLEAN)


def test_split_unit():
    assert split_unit("F (erg/(s cm2))") == ("F", "erg/(s cm2)")
    assert split_unit("Fluence (15-150 keV) [erg]") == ("Fluence (15-150 keV)", "erg")
    assert split_unit("z") == ("z", "")


FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(
    rows=st.lists(st.tuples(FINITE, FINITE), min_size=1, max_size=6),
    separator=st.sampled_from(";\t |"),
    mark=st.sampled_from(".,"),
)
def test_numbers_survive_any_separator_and_decimal_mark(cells_of, rows, separator, mark):
    lines = [("a", "b", "c")] + [(repr(a), repr(b), "0.5") for a, b in rows]
    cells = cells_of("\n".join(separator.join(line) for line in lines).replace(".", mark))
    assert list(zip(cells.numbers("a"), cells.numbers("b"), strict=True)) == rows


@given(st.binary(max_size=100) | st.text('ab12.,;\t "\n\r#|&-[]()<±', max_size=100), st.booleans())
def test_any_file_gives_cells_or_an_input_error(cells_of, content, need_header):
    try:
        outcome = len(cells_of(content, need_header=need_header))
    except InputError as error:
        outcome = "table.txt" in str(error)
    assert outcome


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(cells_of, encoding):
    assert cells_of("a,F [µJy]\né,9 ± 1\n".encode(encoding)).frame.to_dict("list") == {
        "a": ["é"],
        "F [µJy]": ["9±1"],
    }


def test_tabs_trimmed_from_the_ends_of_rows(cells_of):
    rows = "GRB 1\t11\tScope (2m)\nGRB 2\t12\nGRB 3\t13\tScope (2m)\t1.5\n"
    frame = cells_of("GRB\tT90 [s]\tSeen by\tz\n" + rows).frame
    assert frame["T90 [s]"].tolist() == ["11", "12", "13"]
    assert frame["z"].tolist() == ["", "", "1.5"]


def test_a_cut_gzip_file_is_refused(cells_of):
    with pytest.raises(InputError, match=r"table\.txt cannot be read as a gzip file"):
        cells_of(gzip.compress(CLEAN.encode())[:-9])
