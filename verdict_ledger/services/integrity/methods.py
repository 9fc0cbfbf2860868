"""`Ledger`'s methods that check and repair."""

from collections.abc import Sequence
from os import PathLike

from verdict_ledger.adapters.files.proofs.notes import CheckpointSource, read_key, read_note
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Progress
from verdict_ledger.domain.errors import DamagedLog, InvalidInput, StoreError
from verdict_ledger.domain.proofs.merkle import EMPTY_ROOT
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.services.integrity.rebuild import Rebuilt, rebuild
from verdict_ledger.services.integrity.seals import Fault
from verdict_ledger.services.integrity.verify import Verification, verify


class Integrity(Service):
    def verify(
        self,
        *,
        checkpoint: CheckpointSource | Sequence[CheckpointSource] = (),
        key: str | PathLike[str] | None = None,
        progress: Progress | None = None,
    ) -> Verification:
        """Recompute the Merkle root, and compare the projections with a fresh fold.

        With checkpoints, as paths or as text, also prove that the log extends each. They must be
        signed by `key`, or else by a key that the ledger records.
        """
        given = [checkpoint] if isinstance(checkpoint, str | PathLike) else checkpoint
        notes, verifier = [read_note(one) for one in given], None if key is None else read_key(key)
        if verifier and not notes:
            raise InvalidInput(
                "A key checks a checkpoint." + remedy("Give ", Option("checkpoint"), " too."), "key"
            )
        unmigrated = None
        try:
            self._session.database.upgrade()
        except StoreError as error:
            # Damage can be the cause, and then the faults say more than this error does.
            unmigrated = error
        try:
            with self._session.database.examining() as log:
                result = verify(log, notes, verifier, progress)
        except DamagedLog as error:
            return Verification(False, 0, EMPTY_ROOT.hex(), [Fault(error.message)], [])
        if unmigrated and result.ok:
            raise unmigrated
        return result

    def rebuild(self, *, progress: Progress | None = None) -> Rebuilt:
        """Make every projection again from the events, and mend the tables around the log.

        Others can read and write meanwhile.
        """
        return rebuild(self._session.database, progress)
