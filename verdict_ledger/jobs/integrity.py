"""`Ledger`'s methods that check and repair."""

from verdict_ledger.jobs.rebuild import Rebuilt, rebuild
from verdict_ledger.jobs.session import Progress, Session
from verdict_ledger.jobs.verify import Verification, verify


class Integrity(Session):
    def verify(self, *, progress: Progress | None = None) -> Verification:
        """Recompute the Merkle root, and compare the projections with a fresh fold."""
        with self._database.reading() as log:
            return verify(log, progress)

    def rebuild(self, *, progress: Progress | None = None) -> Rebuilt:
        """Make every projection again from the events. Others can read and write meanwhile."""
        return rebuild(self._database, progress)
