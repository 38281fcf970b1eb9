"""Dates in any usual spelling give the same time, and doubtful ones are refused."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat.errors import InputError

TRIGGER = "2024-03-04T06:00:00"  # MJD 60373.25


def table(*times, name="date"):
    return f"{name};nu [GHz];flux [mJy];err\n" + "".join(f"{time};5;1;0.1\n" for time in times)


@pytest.mark.parametrize(
    "date",
    [
        *("2024-03-15T18:00:00", "2024-03-15 18:00", "2024/03/15 18:00:00.0 UT", "2024-03-15.75"),
        *("2024-03-15t18:00:00z", "2024-03-15T20:30:00+02:30", "2024-03-15T17:30-00:30"),
        *("2024-Mar-15.75", "2024 MARCH 15.75", "15 Mar 2024 18:00", "Mar. 15.75, 2024"),
        *("15.03.2024 18:00", "15/03/2024 18:00", "3/15/2024 6:00 PM", "60384.75", "2460385.25"),
    ],
)
def test_spellings_of_a_date(read_text, date):
    assert read_text(table(date), trigger=TRIGGER).table["t"][0] == pytest.approx(11.5 * 86400)


@pytest.mark.parametrize(
    "trigger", [60373.25, "2460373.75", datetime.datetime(2024, 3, 4, 6, tzinfo=datetime.UTC)]
)
def test_forms_of_the_trigger(read_text, trigger):
    assert read_text(table(60374, name="MJD"), trigger=trigger).table["t"][0] == 0.75 * 86400


def test_a_decimal_day_is_not_an_hour(read_text):
    assert read_text(table("2024-03-05.10"), trigger=TRIGGER).table["t"][0] == pytest.approx(73440)


@pytest.mark.parametrize("name", ["date;time", "Date;UT"])
def test_the_time_of_day_may_have_its_own_column(read_text, name):
    assert read_text(table("2024-03-04;07:30", name=name), trigger=TRIGGER).table["t"][0] == 5400


def test_day_first_settles_a_doubtful_date(read_text):
    for day_first, days in ((True, 61), (False, 32)):
        data = read_text(
            table("04/04/2024 06:00", "04/05/2024 06:00"), trigger=TRIGGER, day_first=day_first
        )
        assert data.table["t"][1] / 86400 == days


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table("2024-03-15T18:00"), {}, "trigger="),
        (table("2024-03-15T18:00"), {"trigger": "2024-03-04"}, "date with its time"),
        (table("04/05/2024 06:00"), {"trigger": TRIGGER}, "row 2.*day_first="),
        (table("2024-03-05"), {"trigger": TRIGGER}, "row 2.*needs its time of day"),
        (table("2024-03-15 18:00", "2024-02-30 18:00"), {"trigger": TRIGGER}, "row 3.*a date"),
        (table("2024-03-04 05:00"), {"trigger": TRIGGER}, "row 2.*after the burst"),
        (table(60384.75, name="t [d]"), {}, "row 2.*mjd"),
        (table(1, "", name="t [d]"), {}, "row 3.*needs a time"),
        (table("1;rest", name="t [d];time_frame"), {}, "observer's"),
    ],
)
def test_doubtful_times_are_refused(read_text, text, options, message):
    with pytest.raises(InputError, match=message):
        read_text(text, **options)


def test_rows_before_the_burst_and_without_a_time_of_day_are_counted(read_text):
    text = table("2024-04-04") + "2024-03-01 10:00;5;<1;\n"
    data = read_text(text, trigger=TRIGGER)
    assert data.table["t"].tolist() == [31.25 * 86400]
    assert "1 row left out as not after the burst" in str(data.notes)
    assert "1 row without a time of day" in str(data.notes)


@given(
    st.datetimes(datetime.datetime(2024, 3, 5), datetime.datetime(2090, 1, 1)),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f", "%d %B %Y %H:%M:%S.%f", "%Y %b %d %I:%M:%S.%f %p"]),
)
def test_dates_agree_with_the_standard_library(read_text, moment, form):
    expected = (moment - datetime.datetime.fromisoformat(TRIGGER)).total_seconds()
    data = read_text(table(moment.strftime(form)), trigger=TRIGGER)
    assert data.table["t"][0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("header", "cells", "middle"),
    [
        ("T_start (s);T_stop (s)", "100;300", 200),
        ("tstart [min];tend [h]", "30;1.5", 3600),
        ("start [ks];stop", "1;2", 1500),
        ("start time;end time", "2024-03-04 06:10;2024-03-04 06:30", 1200),
        ("t [s];t_start [s];t_stop [s]", "150;100;300", 150),
    ],
)
def test_an_exposure_is_placed_at_its_middle_unless_its_time_is_given(
    read_text, header, cells, middle
):
    assert read_text(table(cells, name=header), trigger=TRIGGER).table["t"].tolist() == [middle]


def test_an_exposure_needs_both_ends_in_order(read_text):
    with pytest.raises(InputError, match=r"row 2, column 'stop'.*must end after it starts"):
        read_text(table("300;100", name="start [s];stop"))
    with pytest.raises(InputError, match="no header that names a time"):
        read_text(table("300", name="start [s]"))
