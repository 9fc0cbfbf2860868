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


@pytest.mark.parametrize(
    "text", ["March 2026", "14:30", "soon", "2026-02-30", "4 March 2026 14:30 IST", "13/04/2026"]
)
def test_nothing_is_guessed(text):
    with pytest.raises(InvalidInput, match="not a whole"):
        read_time(text, "rated_at", "month-first")
