"""What the terminal and the pages say about an erasure."""

from collections import Counter

from verdict_ledger.domain.erasure.texts import field_at
from verdict_ledger.domain.text import at_positions, counted
from verdict_ledger.services.erasure import ErasedFrom, Erasure

# How many events or positions are listed before the rest are only counted.
SHOWN = 30
KEPT_ELSEWHERE = "Earlier backups, receipts and exports still hold it"
CLEARED = "The server's folder is cleared of all erased text"
TO_CLEAR = (
    "The server's own files hold it until their owner runs these statements, once every "
    "transaction that is open now has ended"
)
UNFINISHED = "An earlier erasure has not finished clearing the server's folder"


def totals(erasure: Erasure) -> str:
    verb = "Would erase" if erasure.dry_run else "Erased"
    return f"{verb} {counted(erasure.texts, 'text')} from {counted(erasure.events, 'event')}."


def fields_of(event: ErasedFrom) -> str:
    counts = Counter(map(field_name, event.fields))
    return ", ".join(name if count == 1 else f"{name} ({count})" for name, count in counts.items())


def field_name(field: str) -> str:
    """The name that users know a field by, from its dotted path in an event."""
    return field_at(field.split("."))


def beyond_reach_on_a_page(erasure: Erasure) -> str:
    """`beyond_reach` for a page, which shows no positions."""
    return (
        f"Beyond reach: the text of {counted(len(erasure.beyond_reach), 'event')} was recorded by "
        "the first release, in a form that cannot be erased. It is still there"
    )


def beyond_reach(erasure: Erasure) -> str:
    return (
        f"Beyond reach: the text {at_positions(erasure.beyond_reach, SHOWN)} was recorded in "
        "format 1, where it is inside the hash. It is still there"
    )
