"""The fold's first stage on one page of stored events. A worker process imports only this."""

from typing import NamedTuple

from verdict_ledger.adapters.postgres.mapper import StoredRow, decode, sharing_reader
from verdict_ledger.domain.governance import Governance
from verdict_ledger.projections.engine.fold import Fold, Folded
from verdict_ledger.projections.engine.projection import Projections

# One cache of events for the whole process, so that each catching up gains from the last. Sharing
# is safe, since no caller sees these events.
_read = sharing_reader()


class Page(NamedTuple):
    # For a worker, which skips pages: every adoption of a rubric before this page.
    adoptions: list[StoredRow]
    # The events that this page's items had before it.
    earlier: list[StoredRow]
    events: list[StoredRow]


class PageFolder:
    """Folds pages. They must come in order, but some may go to other workers."""

    def __init__(self, projections: Projections, governance: Governance) -> None:
        self.fold = Fold(governance, projections)
        self._reached = 0

    def __call__(self, page: Page) -> tuple[int, Folded]:
        """Return the page's last position, and its rows and notes."""
        fold = self.fold
        for row in page.adoptions:
            if row[0] > self._reached:
                fold.governance.evolve(decode(*row))
        fold.recall([decode(*row, _read) for row in page.earlier])
        for row in page.events:
            fold.apply(decode(*row, _read))
        self._reached = page.events[-1][0]
        runs, rows, cleared = fold.hand_over(at_once=len(page.events))
        # Plain tuples pickle three times as fast as named ones.
        return self._reached, Folded(runs, [[*map(tuple, of_table)] for of_table in rows], cleared)
