"""Times as people write them. One with no zone is UTC, unless a zone is given."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser, tz

from verdict_ledger.adapters.files.reading import DateOrder
from verdict_ledger.adapters.files.zones import in_zone
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy

_TWO_NUMBERS_FIRST = re.compile(r"(?:^|\s)(\d{1,2})([/.-])\s?(\d{1,2})\2\s?\d{2,4}\b")
_EPOCH = re.compile(r"\d{10}(\.\d+)?|\d{13}")
# A spreadsheet's count of days, from 1982 to 2091.
_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_TWO_DEFAULT_DATES = [
    datetime.combine(date(year, month, month), time()) for year, month in ((2001, 1), (2002, 2))
]


def date_order(texts: Iterable[str]) -> DateOrder | None:
    """The order of day and month that a column proves: one 13/04 settles every 03/04 in it."""
    proofs: set[DateOrder] = set()
    for text in texts:
        if found := _TWO_NUMBERS_FIRST.search(text):
            if int(found[1]) > 12:
                proofs.add("day-first")
            elif int(found[3]) > 12:
                proofs.add("month-first")
    return proofs.pop() if len(proofs) == 1 else None


def read_time(
    text: str, field: str, order: DateOrder | None = None, zone: str | None = None
) -> datetime:
    try:
        moment, abbreviation = _parse(text, field, order)
        if moment.tzinfo:
            return moment.astimezone(UTC)
        if not (zone or abbreviation):
            return moment.replace(tzinfo=UTC)
        return in_zone(moment, abbreviation, zone, field, text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"{field} {quoted(text)} is not a whole{f' {order}' if order else ''} date. Write it "
            "as 2026-03-01 or 2026-03-01T14:30, with any zone as an offset such as +01:00.",
            field,
        ) from None


def _parse(text: str, field: str, order: DateOrder | None) -> tuple[datetime, str | None]:
    """The time, and any abbreviation of a zone. It is naive unless the text gives an offset."""
    if _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(
            float(text) / (1000 if text.isdigit() and text[10:] else 1), UTC
        ), None
    if _SERIAL.fullmatch(text):
        days = timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
        return datetime.combine(date(1899, 12, 30), time()) + days, None
    with suppress(ValueError):
        return datetime.fromisoformat(text), None
    if len(text) > 100:
        raise ValueError(text)
    numbers = _TWO_NUMBERS_FIRST.search(text)
    if numbers:
        first, second = int(numbers[1]), int(numbers[3])
        if order is None and first != second and max(first, second) <= 12:
            raise InvalidInput(
                f"{field} {quoted(text)} could be day first or month first."
                + remedy(
                    "Say which with ",
                    Option("dates", "day-first"),
                    " or ",
                    Option("dates", "month-first"),
                    ".",
                ),
                field,
            )
        if order and (second if order == "day-first" else first) > 12:
            raise ValueError(text)
    # dateutil reads GMT+2 as POSIX does, two hours behind, which nobody who types it means.
    text = re.sub(r"\b(?:GMT|UTC)\s?(?=[+-]\d)", "", text)
    day_first = bool(numbers) and order == "day-first"
    abbreviation = None

    def note_zone(name: str | None, offset: int | None) -> tz.tzoffset | None:
        nonlocal abbreviation
        abbreviation = name if offset is None else None
        return None if offset is None else tz.tzoffset(None, offset)

    # dateutil fills in missing parts from a default. Parse with two defaults to detect that.
    one, other = (
        parser.parse(text, default=d, dayfirst=day_first, tzinfos=note_zone)
        for d in _TWO_DEFAULT_DATES
    )
    if one != other:
        raise ValueError(text)
    return one, abbreviation
