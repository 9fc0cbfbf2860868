"""How many items each rubric has, by status and by reason for being in the queue."""

from dataclasses import dataclass, field

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.projections.cards.queue import REASONS
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.drift.table import count_open_alerts
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import Store


@dataclass(frozen=True, slots=True)
class RubricSummary:
    """One rubric's counts of items: `statuses` by status, and `queue` by reason for waiting."""

    rubric: str
    version: int
    items: int
    statuses: dict[str, int]
    queue: dict[str, int]
    open_alerts: int


@dataclass(frozen=True, slots=True)
class Summary:
    """The number of `events` in the ledger, and each rubric's counts.

    `where` has the tags that the items were chosen by, if any. `not_narrowed` then names the
    figures that are still for the whole ledger.
    """

    events: int
    rubrics: list[RubricSummary]
    where: Scope = field(default_factory=dict)
    not_narrowed: list[str] = field(default_factory=list)


def read_summary(
    store: Store, governance: Governance, events: int, where: Scope | None = None
) -> Summary:
    counts = store.tally(CARDS, ("rubric", "status", "queue"), {"tags": with_tags(where or {})})
    alerts = count_open_alerts(store)
    rubrics = []
    for name, versions in sorted(governance.rubrics.items()):
        statuses = dict.fromkeys(("approved", "rejected", "disputed", "scored", "pending"), 0)
        queue: dict[str, int] = dict.fromkeys(REASONS, 0)
        for (rubric, status, place), count in counts.items():
            if rubric == name:
                statuses[status] += count
                if place is not None:
                    queue[REASONS[place]] += count
        items = sum(statuses.values())
        rubrics.append(RubricSummary(name, len(versions), items, statuses, queue, alerts[name]))
    return Summary(events, rubrics, where or {}, ["events", "open_alerts"] if where else [])
