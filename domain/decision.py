"""What a rule about the whole ledger returns: events to record, and items to go through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Event


class Addressed(NamedTuple):
    stream: str
    event: Event


@dataclass(frozen=True, slots=True)
class Sweep:
    """A rule for the latest revision of many items, which are too many to pass in as a list."""

    rule: Callable[[Revision], ItemEvent | None]
    # The rule need see only this rubric's items, and only those with an event since a position.
    rubric: str | None = None
    since: int = 1
    # Or only those of the rubric with these ids.
    items: Sequence[str] | None = None


# Carried out in order, so that each part sees what those before it recorded.
Decision = list[Addressed | Sweep]
