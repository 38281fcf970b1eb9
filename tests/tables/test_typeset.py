"""Typeset numbers and LaTeX tables give the cells that a plain table would."""

import pytest

from grbstat.tables import read_cells, read_parts

NUMBERS = {
    "-12": ["−12", "–12", "$-$12", "$-12$", r"\textminus12", "− 12", r"\phn$-12$", "$--12$"],
    "1.2e-3": [
        "1.2×10−3", "1.2 × 10⁻³", r"$1.2\times10^{-3}$", r"1.2$\times$10$^{-3}$", "1.2x10^-3",
        "1.2*10**-3", "1.2·10^(-3)", "1.2e−3", r"$1.2\,\cdot\,10^{-3}$",
    ],
    "1.5e52": ["1.5×1052", "1.5X10^52"],
    "1e3": ["10³", "$10^{3}$"],
    "12345.6": ["12\u2009345.6", r"12\,345.6"],
    "20.12±0.05": [r"$20.12\pm0.05$", r"20.12 $\pm$ 0.05", "20.12(5)", "20.12 (0.05)"],
    "1.2e-3±0.1e-3": [r"$(1.2\pm0.1)\times10^{-3}$", "(1.2 ± 0.1)e-3", "1.2(1)×10⁻³"],
    "20.1+0.2-0.1": ["$20.1^{+0.2}_{-0.1}$", "20.1$_{-0.1}^{+0.2}$"],
    ">22.1": ["$>22.1$", "$>$ 22.1", r"\textgreater22.1"],
    "20.1": ["20.1*", "20.1†", "20.1ᵃ", r"20.1$^{\rm a,b}$", r"20.1\tablenotemark{c}"],
    "...": [r"\nodata", r"$\cdots$"],
}  # fmt: skip


@pytest.mark.parametrize(("plain", "forms"), NUMBERS.items())
def test_typeset_numbers(cells_of, plain, forms):
    text = "a;b\n" + "".join(f"1.5;{form}\n" for form in forms)
    assert cells_of(text).text("b") == [plain] * len(forms)
    assert read_cells({"b": forms}).text("b") == [plain] * len(forms)


@pytest.mark.parametrize("cell", ["3x100", "20.1^2", "20.1 (3)", "1–2", "$5 each", "K_s", "r*"])
def test_what_is_no_single_number_stays_as_written(cells_of, cell):
    assert cells_of(f"a;b\n1.5;{cell}\n").text("b") == [cell]


def test_a_dropped_footnote_mark_is_on_record(cells_of):
    assert cells_of("a,b\n1,2\n3,4†\n").footnoted == {(3, "b"): "4†"}


def test_spaces_inside_a_number_do_not_part_it(cells_of):
    cells = cells_of("a b c\n1 1.2 × 10⁻³ 20.1 (0.2)\n2 1\u2009200 5\n")
    assert cells.frame.to_numpy().tolist() == [["1", "1.2e-3", "20.1±0.2"], ["2", "1200", "5"]]


DELUXE = r"""\begin{deluxetable*}{cccc}
\tablecaption{Light & shade}
\tablehead{\colhead{$t$\tablenotemark{a}} & \colhead{Filter} &
  \colhead{$F_{\nu}$} & \colhead{Note} \\
  \colhead{(days)} & & \colhead{($\mu$Jy)} & \\ (1) & (2) & (3) & (4)}
\startdata
\cutinhead{First night}
1.5 & $r^\prime$ & $20.12\pm0.05$ & A\&A \\ % 9 & 9
%2.0 & r & 1 & \\
2.5 & $K_{\rm s}$ &
  $<22.1$ & \nodata
\enddata
\end{deluxetable*}
"""
TABULAR = r"""\begin{tabular}{l|c@{}cc}\toprule
$t$ & Filter & $F_\nu$ & Note \\
(days) & & ($\mu$Jy) & \\ \midrule
1.5 & $r'$ & 20.12 $\pm$ 0.05 & A\&A \\[2pt]
2.5 & K$_s$ & \multicolumn{1}{c}{$<$22.1} & \ldots \\
\bottomrule
\end{tabular}
"""


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (DELUXE, ["t (days)", "Filter", "F_nu (µJy)", "Note"], [8, 10]),
        (TABULAR, ["t [days]", "Filter", "F_nu [µJy]", "Note"], [4, 5]),
    ],
)
def test_latex_tables(cells_of, text, names, rows):
    frame = cells_of(text).frame
    assert (list(frame.columns), list(frame.index)) == (names, rows)
    assert frame.to_numpy().tolist() == [
        ["1.5", "r'", "20.12±0.05", "A&A"],
        ["2.5", "K_s", "<22.1", "..."],
    ]


def test_each_latex_table_is_a_part(cells_of):
    parts = cells_of(DELUXE + DELUXE.replace("days", "s"), read_parts)
    assert [part.frame.columns[0] for part in parts] == ["t (days)", "t (s)"]
