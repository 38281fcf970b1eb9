"""A report is one file, in which users' text stays text."""

import re

import pandas as pd

from grbstat.figures import new_figure, plain, save_figure
from grbstat.report import Report

MARKUP = '"><script>{{ 7 * 7 }}</script>'


def test_text_is_escaped_everywhere_and_nothing_is_linked(tmp_path):
    figure, axes = new_figure()
    axes.set_title(plain(r"$\not{mathematics$"))
    report = Report(MARKUP)
    for add in (report.heading, report.text, report.warning):
        add(MARKUP)
    report.bullets([MARKUP])
    report.verdict(MARKUP, [MARKUP], is_good=False)
    report.rows([MARKUP], [[MARKUP]])
    report.table(pd.DataFrame({MARKUP: [MARKUP]}, index=[MARKUP]))
    report.figure(save_figure(figure, tmp_path / "figure"), MARKUP)
    page = report.html()

    assert "<script" not in page
    assert page.count("&lt;script&gt;{{ 7 * 7 }}") == 15
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"]
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
