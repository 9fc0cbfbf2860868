"""The one fold, second stage: it takes the first stage's results in log order, and stores rows."""

from itertools import cycle

from verdict_ledger.domain.governance import Governance
from verdict_ledger.projections.engine.fold import Folded
from verdict_ledger.projections.engine.projection import Projections
from verdict_ledger.projections.engine.store import Store

# Memory stays level because notes wait for no more than this many batches.
MOST_WAITING = 10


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
        self._waiting = 0

    def take(self, folded: Folded, *, more: bool = False) -> None:
        """With `more`, some rows may be left for a later call to write."""
        for notes, end in folded.runs:
            for projection, own in zip(self._in_order, notes, strict=True):
                projection.take(own)
            if end:
                self.governance.evolve(end)
                for projection in self._in_order:
                    projection.govern(end)
        patient = more and self._waiting < MOST_WAITING
        waits = patient and not all(projection.is_ripe() for projection in self._in_order)
        self._waiting = self._waiting + 1 if waits else 0
        # These go first because they may read, and in a pipeline a read waits for earlier writes.
        for projection in () if waits else self._in_order:
            projection.flush()
        for each in self.projections.per_item if folded.cleared else ():
            keys = [key for item in folded.cleared.items() for key in each.keys(*item)]
            self.store.remove(each.table, keys)
        for each, rows in zip(cycle(self.projections.per_item), folded.rows):
            self.store.put(each.table, rows)
