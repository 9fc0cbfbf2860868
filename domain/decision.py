"""What a rule about the whole ledger returns: events to record, and items to go through."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.record import Event


class Addressed(NamedTuple):
    stream: str
    event: Event


@dataclass(slots=True)
class SweepTotals:
    """What a decision did to the items that it went through."""

    # How many changed status, and how many are left under an earlier version of their rubric.
    flipped: int = 0
    behind: int = 0


@dataclass(frozen=True, slots=True)
class Sweep:
    """A rule for the latest revision of many items, which are too many to pass in as a list."""

    rule: Callable[[Revision], ItemEvent | None]
    # The rule need see only this rubric's items, and only those with an event since a position.
    rubric: str | None = None
    since: int = 1
    # Or only those of the rubric with these ids.
    items: Sequence[str] | None = None

    def events_for(self, item: Item, totals: SweepTotals) -> Iterator[ItemEvent]:
        """The caller folds each event into the item before it asks for the next."""
        if event := self.rule(item.latest):
            before = status_of(item.latest)
            yield event
            yield from consequences(item.latest)
            totals.flipped += status_of(item.latest) != before
        totals.behind += item.latest.version != len(item.versions)


# Carried out in order, so that each part sees what those before it recorded.
Decision = list[Addressed | Sweep]
