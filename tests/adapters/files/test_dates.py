from datetime import UTC, datetime

import pytest

from tests.support.basics import refused
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.dates import date_order, read_time


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("2026-03-04T14:30:00Z", None),
        ("2026-03-04 14:30", "day-first"),
        ("2026/03/04 14:30", "day-first"),
        ("2026-03-04T20:00+0530", None),
        ("2026-03-04 14:30:00 UTC", None),
        ("4 March 2026 2:30 pm", None),
        ("Mar 4, 2026 16:30 GMT+2", "day-first"),
        ("04.03.2026 14:30", "day-first"),
        ("3/4/26 14:30", "month-first"),
        ("1772634600", None),
        ("1772634600000", None),
    ],
)
def test_spellings_of_one_moment(text, order):
    assert read_time(text, "rated_at", order) == datetime(2026, 3, 4, 14, 30, tzinfo=UTC)


def test_an_ambiguous_date_names_the_option_unless_its_column_settles_it():
    with refused(InvalidInput, "--dates day-first"):
        read_time("03/04/2026", "rated_at")
    assert date_order(["03/04/2026", "13/04/2026", "2026-04-13"]) == "day-first"
    assert date_order(["04/13/2026", "13/04/2026"]) is None


@pytest.mark.parametrize("text", ["March 2026", "14:30", "soon", "2026-02-30", "13/04/2026"])
def test_nothing_is_guessed(text):
    with pytest.raises(InvalidInput, match="not a whole"):
        read_time(text, "rated_at", "month-first")


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("Wed Mar 04 06:30:00 PST 2026", None),
        ("2026/03/04 9:30:00 am EST", None),
        ("2026/03/04 9:30:00 am EST", "Asia/Tokyo"),
        ("4 March 2026 15:30 CET", None),
        ("Wed Mar 04 2026 15:30:00 GMT+0100 (CET)", None),
        ("4 March 2026 20:00 IST", "Asia/Kolkata"),
        ("4 March 2026 16:30 IST", "Asia/Jerusalem"),
        ("4 March 2026 8:30 CST", "america/chicago"),
        ("4 March 2026 22:30 CST", "Asia/Shanghai"),
        ("4 March 2026 22:30 PST", "Asia/Manila"),
        ("4 March 2026 20:30 BST", "Asia/Dhaka"),
        ("2026-03-04 09:30", "America/New York"),
        ("2026-03-04 20:00", "+05:30"),
        ("2026-03-04 11:30", "GMT-3"),
        ("46085.6875", "+2"),
        ("2026-03-04T14:30Z", "Asia/Tokyo"),
        ("4 March 2026 14:30 GMT", "Asia/Tokyo"),
        ("1772634600", "Asia/Tokyo"),
    ],
)
def test_one_moment_in_many_zones(text, zone):
    assert read_time(text, "rated_at", None, zone) == datetime(2026, 3, 4, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "zone", "words"),
    [
        ("4 March 2026 14:30 IST", None, "--zone"),
        ("4 March 2026 14:30 CST", None, "--zone"),
        ("4 March 2026 14:30 CDT", "-06:00", "--zone"),
        ("4 March 2026 14:30 IST", "Europe/Paris", "did not use then"),
        ("2026-10-25 01:30", "Europe/London", "came twice"),
        ("2026-03-04", "Europe/Londn", "Europe/London"),
        ("2026-03-04", "EST", "no time zone"),
        ("2026-03-04", "Etc/GMT+2", "no time zone"),
    ],
)
def test_a_zone_is_not_guessed(text, zone, words):
    with refused(InvalidInput, words):
        read_time(text, "rated_at", None, zone)


def test_an_abbreviation_settles_the_hour_that_comes_twice():
    times = (f"1 Nov 2026 1:30 {name}" for name in ("CDT", "CST"))
    assert [read_time(text, "", None, "America/Chicago").hour for text in times] == [6, 7]
