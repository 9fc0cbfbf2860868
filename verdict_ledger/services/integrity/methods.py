"""`Ledger`'s methods that check and repair."""

from collections.abc import Sequence
from os import PathLike

from verdict_ledger.adapters.files.proofs.notes import CheckpointSource, read_key, read_note
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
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
        """Check that the log is intact, and that the tables which queries read follow from it.

        It computes every hash again, checks each text, and draws each random round again. Damage
        raises no error: look at `ok` and `faults` in the result.

        Args:
            checkpoint: A checkpoint or a list of them, each as a path or as its text. The log must
                extend each one, which proves that nothing up to its size was changed.
            key: The verifier key that must have signed the checkpoints, or a file that holds it.
                The default is any key that the ledger records.
            progress: Called with how much is done and the total, as the work goes on.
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
        """Make the tables that queries read again from the events.

        It also repairs the log's trigger and constraints, and the ledger's other tables. It changes
        no event. Others can read meanwhile, and writers wait only for its last step.

        Args:
            progress: Called with how much is done and the total, as the work goes on.
        """
        return rebuild(self._session.database, progress)
