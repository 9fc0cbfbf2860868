"""What the terminal and the pages say about an erasure."""

from collections import Counter

from verdict_ledger.domain.text import at_positions, counted
from verdict_ledger.services.erasure import ErasedFrom, Erasure

SHOWN = 30
KEPT_ELSEWHERE = (
    "Earlier backups, receipts and exports still hold it, and so may the server's old files"
)


def totals(erasure: Erasure) -> str:
    done = "Would erase" if erasure.dry_run else "Erased"
    return f"{done} {counted(erasure.texts, 'text')} from {counted(erasure.events, 'event')}."


def fields_of(event: ErasedFrom) -> str:
    counts = Counter(map(plainly, event.fields))
    return ", ".join(name if count == 1 else f"{name} ({count})" for name, count in counts.items())


def plainly(field: str) -> str:
    if field.startswith("provenance."):
        return "reply" if field.endswith(".reply") else "prompt"
    return "wording" if field.startswith("entries.") else field.removeprefix("content.")


def beyond_reach(erasure: Erasure) -> str:
    return (
        f"Beyond reach: the text {at_positions(erasure.beyond_reach, SHOWN)} was recorded in "
        "format 1, where it is inside the hash. It is still there"
    )
