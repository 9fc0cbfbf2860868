"""The one fold, second stage: it takes the first stage's results in log order, and stores rows."""

from verdict_ledger.domain.governance import Governance
from verdict_ledger.projections.engine.fold import IN_ORDER, PER_ITEM, Folded
from verdict_ledger.projections.engine.store import Store

# Memory stays level because notes wait for no more than this many batches.
MOST_WAITING = 10


class Projector:
    def __init__(self, store: Store, governance: Governance | None = None) -> None:
        """`governance` is as the store's rows have it, if there are any."""
        self.store = store
        # Its own, since the first stage is always further on.
        self.governance = Governance()
        if governance:
            self.governance.rubrics |= {name: [*own] for name, own in governance.rubrics.items()}
            self.governance.handles = governance.handles
        self._projections = [kind(store, self.governance) for kind in IN_ORDER]
        self._waiting = 0

    def take(self, folded: Folded, *, more: bool = False) -> None:
        """With `more`, some rows may be left for a later call to write."""
        for notes, end in folded.legs:
            for projection, own in zip(self._projections, notes, strict=True):
                projection.take(own)
            if end:
                self.governance.evolve(end)
                for projection in self._projections:
                    projection.govern(end)
        patient = more and self._waiting < MOST_WAITING
        waits = patient and not all(projection.is_ripe() for projection in self._projections)
        self._waiting = self._waiting + 1 if waits else 0
        due = [] if waits else self._projections
        for projection in due:
            projection.prepare()
        for each, rows in zip(PER_ITEM, folded.rows, strict=True):
            self.store.put(each.table, rows)
        for projection in due:
            projection.flush()
