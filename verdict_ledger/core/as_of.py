"""Turning a position, a time or a date into a position."""

import re
from datetime import date, datetime, time

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.errors import bad_option, quoted
from verdict_ledger.domain.record import timestamp

AsOf = int | str | date | datetime | None
# As pages and the terminal write them, with any stop or comma that was copied too.
_POSITION = re.compile(r"(?:position\s)?(-?\d+|[1-9]\d{0,2}(?:,\d{3})+)[.,]?", re.IGNORECASE)
_AS_SHOWN = re.compile(r"(\d{4}-\d\d-\d\d)\s(\d\d:\d\d)(:\d\d)?(?:\sUTC)?[.,]?", re.IGNORECASE)


def position_of(log: Log, as_of: int | str | date | datetime) -> int:
    try:
        when = _parse(as_of.strip()) if isinstance(as_of, str) else as_of
        if isinstance(when, datetime):
            return log.position_at(timestamp(when))
    except (ValueError, OverflowError):
        forms = "a date such as 2026-03-01, or a time such as 2026-03-01T14:30+01:00"
        fault = f"cannot be {quoted(as_of)}. Give a position such as 120, {forms}."
        raise bad_option("as_of", fault) from None
    if isinstance(when, date):
        return log.position_at(timestamp(datetime.combine(when, time.max)))
    if not 0 <= when <= log.head:
        fault = f"{when} is not a position in this log, which ends at {log.head}."
        raise bad_option("as_of", f"{fault} For a date, write it as 2026-03-01.")
    return when


def _parse(text: str) -> int | date | datetime:
    if position := _POSITION.fullmatch(text):
        return int(position[1].replace(",", ""))
    if shown := _AS_SHOWN.fullmatch(text):
        # A time on display is rounded down, so take in the rest of its second or minute.
        return datetime.fromisoformat(f"{shown[1]}T{shown[2]}{shown[3] or ':59'}.999999")
    text = re.sub(r" ?UTC\Z", "Z", text)
    return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
