"""Turning a position, a time or a date into a position."""

import re
from datetime import date, datetime, time, timedelta

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.errors import bad_option, quoted
from verdict_ledger.domain.items.rated_since import Since
from verdict_ledger.domain.record import timestamp

Moment = int | str | date | datetime
AsOf = Moment | None
# Positions and times as the pages and the terminal show them, with any full stop or comma that was
# copied too.
_POSITION = re.compile(r"(?:position\s)?(-?\d+|[1-9]\d{0,2}(?:,\d{3})+)[.,]?", re.IGNORECASE)
_AS_SHOWN = re.compile(r"(\d{4}-\d\d-\d\d)\s(\d\d:\d\d)(:\d\d)?(?:\sUTC)?[.,]?", re.IGNORECASE)


def position_of(log: Log, as_of: Moment) -> int:
    """The last position recorded by a time, or by the end of a day."""
    when = _read(log, as_of, "as_of", to_its_end=True)
    return when if isinstance(when, int) else log.position_at(when)


def start_of(log: Log, since: Moment, option: str = "since") -> Since:
    """From a position, a time, or the start of a day. Errors name the `option`."""
    when = _read(log, since, option, to_its_end=False)
    return Since(max(when, 1)) if isinstance(when, int) else Since(log.position_at(when) + 1, when)


def _read(log: Log, given: Moment, option: str, *, to_its_end: bool) -> int | str:
    """What was given, as a position or a timestamp.

    The timestamp is the last moment of the given day or time if `to_its_end`, and otherwise the
    last moment before it.
    """
    try:
        when = _parse(given.strip(), to_its_end) if isinstance(given, str) else given
        if isinstance(when, date):
            if not isinstance(when, datetime):
                when = datetime.combine(when, time.max if to_its_end else time.min)
            return timestamp(when if to_its_end else when - timedelta.resolution)
    except (ValueError, OverflowError):
        forms = "a date such as 2026-03-01, or a time such as 2026-03-01T14:30+01:00"
        fault = f"cannot be {quoted(given)}. Give a position such as 120, {forms}."
        raise bad_option(option, fault) from None
    if not 0 <= when <= log.head:
        fault = f"{when} is not a position in this log, which ends at {log.head}."
        raise bad_option(option, f"{fault} For a date, write it as 2026-03-01.")
    return when


def _parse(text: str, to_its_end: bool) -> int | date | datetime:
    if position := _POSITION.fullmatch(text):
        return int(position[1].replace(",", ""))
    if shown := _AS_SHOWN.fullmatch(text):
        # A time on display is rounded down, so its end is that of its second or minute.
        rest = f"{shown[3] or ':59'}.999999" if to_its_end else shown[3] or ""
        return datetime.fromisoformat(f"{shown[1]}T{shown[2]}{rest}")
    text = re.sub(r" ?UTC\Z", "Z", text)
    return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
