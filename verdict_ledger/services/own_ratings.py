"""A rater's own ratings, newest first, with nothing of what others said."""

from dataclasses import dataclass
from datetime import datetime

from verdict_ledger.core.service import Service
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.state import Item
from verdict_ledger.projections.cards.table import CARDS, rated_by
from verdict_ledger.projections.cards.tasks import Task, task_of
from verdict_ledger.services.retests.methods import items_retested

_ITEMS_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class OwnRating:
    """A rater's latest rating of one item."""

    task: Task
    position: int
    recorded_at: datetime
    # Whether they changed their scores, and whether others' ratings were open to them by then.
    changed: bool
    after_others: bool


def own_ratings(ledger: Service, limit: int) -> list[OwnRating]:
    """The actor's latest ratings. Items in their retests are left out, to be answered afresh."""
    hidden = items_retested(ledger)
    with ledger._session.reading() as now:
        columns = ("last_position", "key", "item")
        rows = now.store.tally(CARDS, columns, {"rated_by": rated_by(ledger.by)})
        latest = sorted((row for row in rows if row[2] not in hidden), reverse=True)
        found: list[OwnRating] = []
        for start in range(0, len(latest), _ITEMS_AT_ONCE):
            # No rating is newer than its item's last event, so the rest are all older.
            if len(found) == limit and found[-1].position > latest[start][0]:
                break
            items = now.items([key for _, key, _ in latest[start : start + _ITEMS_AT_ONCE]])
            found += filter(None, (_own_rating(item, ledger.by) for item in items))
            found = sorted(found, key=lambda rating: -rating.position)[:limit]
        return found


def _own_rating(item: Item, name: str) -> OwnRating | None:
    rater = item.latest.raters[spelling_among(name, item.latest.raters) or name]
    if not rater.ratings:
        return None
    last, changed = rater.ratings[-1], rater.current.scores != rater.independent.scores
    return OwnRating(
        task_of(item, name, [], extra=False, held_until=None),
        last.given_at,
        datetime.fromisoformat(last.recorded_at),
        changed,
        after_others=changed and getattr(last.event, "blind", None) is False,
    )
