"""The rows as they were at an earlier position, from today's rows where those can tell."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any

from verdict_ledger.domain.items.state import Item
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.kinds import INLINE
from verdict_ledger.projections.engine.projection import CHANGED_AT
from verdict_ledger.projections.engine.store import (
    Above,
    AnyOf,
    Below,
    MemoryStore,
    Piece,
    Row,
    Store,
    Table,
    Where,
)
from verdict_ledger.projections.withdrawals.table import WITHDRAWN

AT_ONCE = 1_000
_OF_ITEMS = {each.table: each for each in INLINE.per_item}


class PastStore:
    """An item that has not changed since has the same rows, and a later item had none.

    So only items with events on both sides are folded again. The monitors' rows follow from all
    events before the position, and are made only if someone asks for them.
    """

    indexed = False

    def __init__(
        self,
        present: Store,
        position: int,
        items_then: Callable[[list[str]], Iterable[Item]],
        fold_all: Callable[[], Store],
    ) -> None:
        self._present, self._position = present, position
        self._items_then, self._fold_all = items_then, fold_all
        self._unchanged = {CHANGED_AT: Below(position + 1)}

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        raise TypeError("The past cannot be written to.")

    def remove(self, table: Table[Any], keys: Collection[str]) -> None:
        self.put(table, [])

    def get(self, table: Table[Row], keys: Collection[str]) -> dict[str, Row]:
        return {row[0]: row for row in self.select(table, {"key": AnyOf(keys)})} if keys else {}

    def select(
        self,
        table: Table[Row],
        where: Where,
        order: Sequence[str] = ("key",),
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Row]:
        if table not in _OF_ITEMS:
            return self._whole(table).select(table, where, order, limit, offset)
        most = None if limit is None else offset + limit
        rows = self._present.select(table, {**where, **self._unchanged}, order, most)
        rows += self._straddling.select(table, where, order, most)
        return sorted(rows, key=attrgetter(*order))[offset:most]

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        if table not in _OF_ITEMS:
            return self._whole(table).tally(table, columns, where)
        counts = Counter(self._present.tally(table, columns, {**where, **self._unchanged}))
        counts.update(self._straddling.tally(table, columns, where))
        return counts

    @cached_property
    def _straddling(self) -> Store:
        then = self._position
        both: Where = {"first_position": Below(then + 1), CHANGED_AT: Above(then)}
        # A withdrawal takes away an item's card, or the first events that it reflects.
        found = (self._present.tally(table, ("key",), both) for table in (CARDS, WITHDRAWN))
        streams = sorted({key for keys in found for (key,) in keys})
        memory, items = MemoryStore(), iter(self._items_then(streams))
        while some := list(islice(items, AT_ONCE)):
            for table, each in _OF_ITEMS.items():
                memory.put(table, each.rows_of(some))
        return memory

    @cached_property
    def _refolded(self) -> Store:
        return self._fold_all()

    def _whole(self, table: Table[Any]) -> Store:
        if not table.spells:
            return self._refolded
        memory, then = MemoryStore(), self._position
        for row in self._present.select(table, {"position": Below(then + 1)}):
            memory.put(
                table, [row._replace(closed_at=None) if (row.closed_at or 0) > then else row]
            )
        return memory
