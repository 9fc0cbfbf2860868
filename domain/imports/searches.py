"""The facts about a search that its file does not hold, and that the review lead gives."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import bad_option, quoted
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.text import clean_id, counted

SEARCHES_STREAM = "searches"
_SHARED_BY_A_FILE = ("source", "other_method")


class SearchDescribed(Event):
    """A search's source, date and method. It replaces any earlier description of that search.

    - `search`: which search, under the name that `item.found.v1` gives it.
    - `source`: the database, register or method that was used.
    - `searched`: the day of the search, such as 2026-03-01.
    - `other_method`: true if no database or register was searched, as when citations were followed.
      The flow diagram counts such records in an arm of their own.
    - `removed`: how many duplicates were removed before the import.
    """

    topic = "search.described.v1"
    clear_text = ("rubric", "search", "source", "searched")
    rubric: str
    search: str
    source: str | None = None
    searched: str | None = None
    other_method: bool | None = None
    removed: int | None = None

    @property
    def in_words(self) -> str:
        parts = [
            self.source or "its source is not named",
            self.searched and f"made on {self.searched}",
            self.other_method and "by another method than a database",
            self.removed and f"{counted(self.removed, 'duplicate')} removed beforehand",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))


def described(
    records: Iterable[Record[SearchDescribed]], rubric: str
) -> dict[str, SearchDescribed]:
    """The description in force for each of a rubric's searches."""
    return {r.event.search: r.event for r in records if r.event.rubric == rubric}


def search_facts(
    source: str | None, searched: str | date | None, other_method: bool | None, removed: int | None
) -> dict[str, Any]:
    """Check the facts that were given, and return them as fields of `SearchDescribed`."""
    if searched is not None:
        try:
            searched = date.fromisoformat(str(searched).strip()[:10]).isoformat()
        except ValueError:
            words = f"cannot be {quoted(searched)}. Write a day, as 2026-03-01."
            raise bad_option("searched", words) from None
    if removed is not None and not (type(removed) is int and 0 <= removed < 10**9):
        raise bad_option("removed", f"cannot be {quoted(removed)}. Give a number of records.")
    given = {
        "source": None if source is None else clean_id(source, "source", limits.TAG_CHARACTERS),
        "searched": searched,
        "other_method": None if other_method is None else bool(other_method),
        "removed": removed,
    }
    return {name: value for name, value in given.items() if value is not None}


def redescribed(
    rubric: str,
    searches: Sequence[str],
    facts: dict[str, Any],
    in_force: dict[str, SearchDescribed],
) -> Iterable[SearchDescribed]:
    """The events that give a file's searches these facts. What is not given stays as it was.

    A file that has grown holds several searches, the newest last. They are all of one source,
    but only the newest has the date and the count of removed records.
    """
    shared: dict[str, Any] = {}
    for search in searches:
        blank = SearchDescribed(rubric=rubric, search=search)
        before = in_force.get(search) or blank.model_copy(update=shared)
        changes = {
            n: v for n, v in facts.items() if search == searches[-1] or n in _SHARED_BY_A_FILE
        }
        after = before.model_copy(update={name: value or None for name, value in changes.items()})
        shared = {name: getattr(after, name) for name in _SHARED_BY_A_FILE}
        if after != in_force.get(search, blank):
            yield after
