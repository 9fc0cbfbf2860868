"""The second stage of the fold: it takes the first stage's results in order, and stores rows."""

from itertools import cycle

from verdict_ledger.domain.governance import Governance
from verdict_ledger.projections.engine.fold import Folded
from verdict_ledger.projections.engine.projection import Projections
from verdict_ledger.projections.engine.store import Store

# A flush is put off for at most this many batches, which bounds the memory that notes take.
MOST_UNFLUSHED = 10


class Projector:
    def __init__(
        self, projections: Projections, store: Store, governance: Governance | None = None
    ) -> None:
        """`governance` is as of the position that the store's rows reflect, if it has any."""
        self.projections, self.store = projections, store
        # A copy, since the first stage is always further on in the log.
        self.governance = governance.copy() if governance else Governance()
        if governance:
            self.governance.handles = governance.handles
        self._in_order = [each(store, self.governance) for each in projections.in_order]
        self._unflushed = 0

    def take(self, folded: Folded, *, more: bool = False) -> None:
        """Store a batch's rows. If `more` batches follow, some rows may be left for later."""
        for notes, end in folded.runs:
            for projection, its_notes in zip(self._in_order, notes, strict=True):
                projection.take(its_notes)
            if end:
                self.governance.evolve(end)
                for projection in self._in_order:
                    projection.govern(end)
        may_defer = more and self._unflushed < MOST_UNFLUSHED
        defers = may_defer and not all(projection.should_flush() for projection in self._in_order)
        self._unflushed = self._unflushed + 1 if defers else 0
        # These go first because they may read, and in a pipeline a read waits for earlier writes.
        for projection in () if defers else self._in_order:
            projection.flush()
        for per_item in self.projections.per_item if folded.cleared else ():
            keys = [key for item in folded.cleared.items() for key in per_item.keys(*item)]
            self.store.remove(per_item.table, keys)
        for per_item, rows in zip(cycle(self.projections.per_item), folded.rows):
            self.store.put(per_item.table, rows)
