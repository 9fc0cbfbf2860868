"""Which zone a written time is in."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.remedies import Option, remedy

# Hours ahead of UTC. CST, CDT, AST, BST and IST are left out: each is common in several places.
_ABBREVIATIONS = {
    "HST": -10,
    "AKST": -9,
    "AKDT": -8,
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "EST": -5,
    "EDT": -4,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MEZ": 1,
    "MESZ": 2,
    "SAST": 2,
    "MSK": 3,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AWST": 8,
    "ACST": 9.5,
    "ACDT": 10.5,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
_OFFSET = re.compile(r"(?:UTC|GMT)?\s?([+-])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)


@cache
def _places() -> dict[str, str]:
    """Zone names by their lower case. Two kinds are left out because they mislead.

    A name such as EST has no summer time, and Etc/GMT+2 is two hours behind UTC.
    """
    names = (name for name in available_timezones() if "/" in name and "GMT" not in name)
    return {name.lower(): name for name in names}


@lru_cache(maxsize=64)
def zone_named(name: str) -> tzinfo:
    text = name.strip()
    if text.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if found := _OFFSET.fullmatch(text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if place := _places().get(text.lower().replace(" ", "_")):
        return ZoneInfo(place)
    raise InvalidInput(
        f"There is no time zone {quoted(name)}.{suggestion(name, _places().values())} "
        "Give a place such as Europe/London, or an offset such as +01:00.",
        "zone",
    )


def in_zone(
    clock: datetime, abbreviation: str | None, zone: str | None, field: str, text: str
) -> datetime:
    """Give a naive time its zone. `field` and `text` are only for naming it in an error."""
    place, what = zone_named(zone) if zone else UTC, f"{field} {quoted(text)}"
    # When the clocks go back, an hour comes twice.
    first, second = (clock.replace(tzinfo=place, fold=fold) for fold in (0, 1))
    if abbreviation:
        for moment in (first, second):
            if moment.tzname() == abbreviation:
                return moment
        if abbreviation in _ABBREVIATIONS:
            return clock.replace(tzinfo=timezone(timedelta(hours=_ABBREVIATIONS[abbreviation])))
        # The database gives some places, such as Asia/Dhaka, a number in place of letters.
        if not (first.tzname() or "").startswith(("+", "-")):
            problem = f"which {zone} did not use then" if zone else "which does not settle its zone"
            raise InvalidInput(
                f"{what} is in {abbreviation}, {problem}."
                + remedy("Name the place with ", Option("zone"), ", such as America/Chicago."),
                field,
            )
    if first.timestamp() < second.timestamp():
        raise InvalidInput(
            f"{what} came twice in {zone}, as the clocks went back. "
            f"Add its offset, {first:%z} or {second:%z}.",
            field,
        )
    return first
