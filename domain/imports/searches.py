"""What a review lead says of a search, which its file cannot tell."""

from collections.abc import Iterable

from verdict_ledger.domain.record import Event, Record

SEARCHES_STREAM = "searches"


class SearchDescribed(Event):
    """It replaces any earlier description of the same search."""

    topic = "search.described.v1"
    clear_text = ("rubric", "search", "source", "searched")
    rubric: str
    # As `ItemFound` names it.
    search: str
    # The database, register or method, and the day on which it was searched, as 2026-03-01.
    source: str | None = None
    searched: str | None = None
    # It is not of a database or a register, as when citations were followed.
    other_method: bool | None = None
    # The duplicates that were removed before the import.
    removed: int | None = None


def described(
    records: Iterable[Record[SearchDescribed]], rubric: str
) -> dict[str, SearchDescribed]:
    """By search, the description that holds."""
    return {r.event.search: r.event for r in records if r.event.rubric == rubric}
