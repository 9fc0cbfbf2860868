"""The retests of a ledger, which are a fold of their stream."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from verdict_ledger.domain.documents.library import Library
from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.state import Item, Revision, stream_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests.events import Drawn, RetestEnded, RetestOpened
from verdict_ledger.domain.text import clean_id, some_of


@dataclass(frozen=True)
class Retest:
    opened: Record[RetestOpened]
    ended: Record[RetestEnded] | None = None

    @property
    def event(self) -> RetestOpened:
        return self.opened.event

    @property
    def name(self) -> str:
        return self.event.retest

    @cached_property
    def drawn(self) -> dict[str, Drawn]:
        """The sample, by each item's stream, in the order drawn."""
        return {stream_of(self.event.rubric, one.item): one for one in self.event.drawn}

    @property
    def was_closed(self) -> bool:
        """Whether someone ended it early."""
        return bool(self.ended and self.ended.event.reason is not None)

    def revision_of(self, item: Item) -> Revision | None:
        """The revision that was drawn, or None if none was or its rating is withdrawn."""
        earlier = self._earlier_rating(item)
        return item.revisions[earlier.revision - 1] if earlier else None

    def _earlier_rating(self, item: Item) -> Any:
        drawn = self.drawn.get(item.stream)
        return next((r.event for r in item.records if drawn and r.position == drawn.rated_at), None)

    def can_ask_about(self, item: Item) -> bool:
        """Whether the drawn text can be shown: it is not erased and, for a person, is latest."""
        revision = self.revision_of(item)
        if not revision or (self.event.kind == "human" and revision is not item.latest):
            return False
        return revision.content is None or revision.content.legible

    def has_lost_text(self, item: Item, library: Library | None) -> bool:
        """Whether a document that the judge read the first time is now detached or erased."""
        call = getattr(self._earlier_rating(item), "provenance", None)
        if not (library and call):
            return False
        documents = map(library.attached.get, call.documents or ())
        return any(not one or one.erased for one in documents)

    def is_of(self, rater: str) -> bool:
        return handle_key(rater) == handle_key(self.event.rater)


Retests = dict[str, Retest]


def evolve(retests: Retests, record: Record[Any]) -> None:
    name = record.event.retest
    is_new = isinstance(record.event, RetestOpened)
    retests[name] = Retest(record) if is_new else replace(retests[name], ended=record)


def find_retest(retests: Retests, name: str) -> Retest | None:
    spelt = spelling_among(clean_id(name, "trial"), retests)
    return retests[spelt] if spelt else None


def retest_named(retests: Retests, name: str) -> Retest:
    if not (spelt := spelling_among(clean_id(name, "retest"), retests)):
        known = f"Retests: {some_of([*retests])}."
        raise NotFound(f"There is no retest {name!r}.{suggestion(name, retests)} {known}")
    return retests[spelt]


def unended_of(retests: Retests, person: str) -> list[Retest]:
    """A person's retests that have not ended, the oldest first."""
    return [
        one
        for one in retests.values()
        if not one.ended and one.event.kind == "human" and one.is_of(person)
    ]
