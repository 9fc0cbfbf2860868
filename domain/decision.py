"""What a rule about the whole ledger returns: events to record, and items to go through."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.record import Event

Rule = Callable[[Item], Iterable[ItemEvent]]


class StreamEvent(NamedTuple):
    """An event, with the stream that it is to be recorded in."""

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
    """A rule to apply to many items, which are too many to load at once."""

    # Each event is folded into the item before the rule is asked for the next.
    rule: Rule
    # The rule need see only this rubric's items, and only those with an event since a position.
    rubric: str | None = None
    since: int = 1
    # If given, the rule sees only the items of `rubric` that have these ids.
    items: Sequence[str] | None = None

    def events_for(self, item: Item, totals: SweepTotals) -> Iterator[ItemEvent]:
        """Yield the rule's events, and then their consequences. The caller folds each at once."""
        if not item.revisions:
            return
        status_before, changed_before = status_of(item.latest), item.changed_at
        yield from self.rule(item)
        if item.revisions:
            if item.changed_at != changed_before:
                yield from consequences(item.latest)
                totals.flipped += status_of(item.latest) != status_before
            totals.behind += item.latest.version != len(item.versions)


def on_latest(rule: Callable[[Revision], ItemEvent | None]) -> Rule:
    """A sweep's rule, from one that gives at most one event for an item's latest revision."""
    return lambda item: filter(None, [rule(item.latest)])


# Carried out in order, so that each part sees what those before it recorded.
Decision = list[StreamEvent | Sweep]
