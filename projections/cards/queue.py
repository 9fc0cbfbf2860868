"""The queue: what waits for a person, most pressing first."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from verdict_ledger.domain.governance import Governance
from verdict_ledger.projections.cards.table import CARDS, CardRow
from verdict_ledger.projections.engine.packing import unpack_names
from verdict_ledger.projections.engine.store import Above, Store, Where

Reason = Literal["flagged", "borderline", "needs_rerating", "pending"]
REASONS: tuple[Reason, ...] = ("flagged", "borderline", "needs_rerating", "pending")


@dataclass(frozen=True, slots=True)
class QueueEntry:
    """An item that waits for a person.

    `reason` is `flagged`, `borderline`, `needs_rerating` or `pending`. `flags` has the reason of
    each open flag.
    """

    item: str
    rubric: str
    reason: Reason
    status: str
    composite: float | None
    composite_text: str | None
    flags: list[str]


@dataclass(frozen=True, slots=True)
class Queue:
    """The items that wait for a person. `more` is true if the limit left some out."""

    entries: list[QueueEntry]
    more: bool


def read_queue(
    store: Store, governance: Governance, where: Where, limit: int | None, offset: int
) -> Queue:
    where = {"queue": Above(-1), **where}
    one_more = None if limit is None else limit + 1
    rows = store.select(CARDS, where, ("queue", "first_position"), one_more, offset)
    return Queue([_entry(row, governance) for row in rows[:limit]], len(rows) == one_more)


def _entry(row: CardRow, governance: Governance) -> QueueEntry:
    assert row.queue is not None
    number = text = None
    if row.composite is not None:
        composite = Fraction(row.composite)
        number = float(composite)
        text = governance.rubrics[row.rubric][row.version - 1].show(composite)
    flags = unpack_names(row.open_flags)
    return QueueEntry(row.item, row.rubric, REASONS[row.queue], row.status, number, text, flags)
