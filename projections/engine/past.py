"""The rows as they were at an earlier position, taken from today's rows wherever possible."""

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
_PER_ITEM = {each.table: each for each in INLINE.per_item}


class PastStore:
    """A read-only store of the rows at an earlier position.

    An item that has not changed since has the same rows today, and a later item had none. So only
    items with events both before and after the position are folded again. The monitors' rows need
    the whole log up to the position, and are made only if someone asks for them.
    """

    indexed = False

    def __init__(
        self,
        present: Store,
        position: int,
        load_items: Callable[[list[str]], Iterable[Item]],
        fold_all: Callable[[], Store],
    ) -> None:
        self._present, self._position = present, position
        self._load_items, self._fold_all = load_items, fold_all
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
        if table not in _PER_ITEM:
            return self._store_of(table).select(table, where, order, limit, offset)
        most = None if limit is None else offset + limit
        rows = self._present.select(table, {**where, **self._unchanged}, order, most)
        rows += self._changed_since.select(table, where, order, most)
        return sorted(rows, key=attrgetter(*order))[offset:most]

    def tally(
        self, table: Table[Any], columns: Sequence[str | Piece], where: Where
    ) -> Mapping[tuple[Any, ...], int]:
        if table not in _PER_ITEM:
            return self._store_of(table).tally(table, columns, where)
        counts = Counter(self._present.tally(table, columns, {**where, **self._unchanged}))
        counts.update(self._changed_since.tally(table, columns, where))
        return counts

    @cached_property
    def _changed_since(self) -> Store:
        """The earlier rows of the items that have events both before and after the position."""
        position = self._position
        on_both_sides: Where = {"first_position": Below(position + 1), CHANGED_AT: Above(position)}
        # A withdrawal takes away an item's card, or the first events that it reflects.
        found = (
            self._present.tally(table, ("key",), on_both_sides) for table in (CARDS, WITHDRAWN)
        )
        streams = sorted({key for keys in found for (key,) in keys})
        memory, items = MemoryStore(), iter(self._load_items(streams))
        while chunk := list(islice(items, AT_ONCE)):
            for table, projection in _PER_ITEM.items():
                memory.put(table, projection.rows_of(chunk))
        return memory

    @cached_property
    def _refolded(self) -> Store:
        return self._fold_all()

    def _store_of(self, table: Table[Any]) -> Store:
        """The earlier rows of a table that is not per item."""
        if not table.spells:
            return self._refolded
        memory, position = MemoryStore(), self._position
        for row in self._present.select(table, {"position": Below(position + 1)}):
            memory.put(
                table, [row._replace(closed_at=None) if (row.closed_at or 0) > position else row]
            )
        return memory
