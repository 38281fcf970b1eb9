"""Invented files in the formats that need no options for their columns."""

import pytest

from grbstat.errors import InputError

QDP = """ ! Data covers 0.3-10 keV
READ TERR 1 2
! WT data
!Time \tT_+ve \tT_-ve \tFlux \tFluxpos \tFluxneg
100\t5\t-5\t2e-10\t3e-11\t-1e-11
NO\tNO\tNO\tNO\tNO
! PC upper limits
9000\t50\t-50\t6e-14\t0\t0
"""
MJY_PER_CGS = 1e26 / (9.7 * 2.417989e17)


def test_boxfit(read_text):
    data = read_text("# datapoints = 3\n1e4, 5e14, 0.5, 0.01\n2e4, 5e9, 0.2, 0.03\n# the end")
    assert data.table.loc[1, ["t", "nu", "flux", "flux_err"]].tolist() == [2e4, 5e9, 0.2, 0.03]
    assert "announces 3 points but holds 2" in data.notes[0]


def test_grblc(read_text):
    data = read_text(
        "Time(s)\tMag\tMagErr\tFilter\tSystem\tTelescope\tGalExtCorr\tSource\tFlag\n"
        "100\t20\t0.1\tR\tOdd\tx\tn\t1\tno\n200\t20\t0\tR\tAB\tx\tn\t1\tno\n"
        "300\t15\t0.1\tR\tAB\tx\tn\t1\tyes/Z\n"
    )
    assert data.table["flux"].tolist() == pytest.approx([0.03051, 0.0363078], rel=1e-3)
    assert data.table["is_limit"].tolist() == [False, True]
    assert "1 row left out as flagged" in data.notes[0]


@pytest.mark.parametrize("joint", ["T", " "])
def test_nmma_is_ab_only_where_its_filter_names_show(read_text, joint):
    text = f"2024-03-05{joint}01:00:00 ps1::g 16.4 0.1\n2024-03-05{joint}02:00:00 ps1::g 18.9 inf"
    data = read_text(text, trigger="2024-03-05 00:00")
    assert data.table[["t", "flux", "is_limit"]].to_numpy(float).ravel() == pytest.approx(
        [3600, 1, 0, 7200, 0.1, 1]
    )
    with pytest.raises(InputError, match="no header"):
        read_text(text.replace("ps1::", ""), trigger="2024-03-05 00:00")


def test_xrt(read_text):
    table = read_text(QDP).table
    assert table["flux"].tolist() == pytest.approx([2e-10 * MJY_PER_CGS, 6e-14 * MJY_PER_CGS])
    assert table["flux_err"].tolist() == pytest.approx([2e-11 * MJY_PER_CGS, 2e-14 * MJY_PER_CGS])
    assert table["is_limit"].tolist() == [False, True]


def test_burst_analyser_blocks(read_text):
    blocks = {
        "xrtpcgamma": "1.9 0.2 -0.2",
        "batSNR5flux": "1e-8 1e-9 -1e-9",
        "xrtpcflux": "1e-12 1e-13 -1e-13",
    }
    text = "READ TERR 1 2\n" + "NO NO NO NO NO NO\n".join(
        f"! {title}\n500 9 -9 {values}\n" for title, values in blocks.items()
    )
    data = read_text(text, energy_band="0.3-10 keV")
    assert data.table["flux"].tolist() == pytest.approx([1e-12 * MJY_PER_CGS])
    assert "2 rows left out as not XRT flux (xrtpcgamma, batSNR5flux)" in data.notes[0]
    with pytest.raises(InputError, match="same times"):
        read_text(text.replace("batSNR5flux", "xrtpcflux_nosys"), energy_band="0.3-10 keV")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (QDP.replace("Flux", "Rate"), {}, "count rates"),
        (QDP.replace("2e-10", "0.5"), {}, "row 5.*count rates"),
        (QDP, {"energy_band": "2-10 keV"}, "range other than"),
    ],
)
def test_other_qdp_files_are_refused(read_text, text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(text, **options)
