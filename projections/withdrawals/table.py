"""A row for each item that has had events withdrawn, so that a withdrawal is never unseen."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.engine.packing import pack_names, pack_panel, unpack_panel
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import Store, Table, Where


class WithdrawnRow(NamedTuple):
    key: str
    rubric: str
    # Of its whole stream, withdrawn events included.
    first_position: int
    changed_at: int
    # Who gave each withdrawn rating, and its position.
    raters: str
    positions: str


WITHDRAWN = Table("withdrawn", WithdrawnRow)


def _rows(items: Collection[Item]) -> list[WithdrawnRow]:
    return [_row(item) for item in items if item.withdrawals]


WITHDRAWN_ROWS = PerItem(WITHDRAWN, _rows, outlasts_item=True)


def _row(item: Item) -> WithdrawnRow:
    gone = {position for record in item.withdrawals for position in record.event.positions}
    ratings = [r for r in item.history if r.position in gone and isinstance(r.event, Rating)]
    return WithdrawnRow(
        item.stream,
        item.rubric,
        item.history[0].position,
        item.changed_at,
        pack_panel((rating.event.kind, rating.event.rater) for rating in ratings),
        pack_names(str(rating.position) for rating in ratings),
    )


def withdrawn_ratings(store: Store, where: Where) -> Counter[tuple[Kind, str]]:
    """How many of each rater's ratings were withdrawn."""
    counts: Counter[tuple[Kind, str]] = Counter()
    for (raters,), items in store.tally(WITHDRAWN, ("raters",), where).items():
        for rater in unpack_panel(raters):
            counts[rater] += items
    return counts
