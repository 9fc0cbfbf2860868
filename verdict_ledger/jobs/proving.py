"""`Ledger`'s methods that give an outsider something to check."""

import secrets
from dataclasses import dataclass
from os import PathLike

from verdict_ledger.adapters.files.keyring import Keyring
from verdict_ledger.adapters.files.proof_files import CheckpointSource, read_key, read_note
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.access_events import SIGNING_STREAM, KeyRecorded
from verdict_ledger.domain.errors import BadProof, Refused, StoreError
from verdict_ledger.domain.proofs import consistency_ranges, is_consistent
from verdict_ledger.domain.signing import TreeHead, open_checkpoint
from verdict_ledger.jobs.receipts import Receipt, ReceiptCheck, check_receipt, make_receipt
from verdict_ledger.jobs.session import Session
from verdict_ledger.jobs.snapshot import AsOf
from verdict_ledger.jobs.verify import recorded_keys


@dataclass(frozen=True, slots=True)
class Checkpoint:
    # The signed note, to be saved as it is.
    checkpoint: str
    origin: str
    size: int
    # In hexadecimal.
    root: str
    # The verifier key, which is public.
    key: str


class Proving(Session):
    def checkpoint(self, *, new_key: bool = False) -> Checkpoint:
        """Sign the log's size and root. The first use makes a key, in the folder VLEDGER_KEYS."""
        keyring = Keyring()
        with keyring.locked():
            self._ensure_key(keyring, new_key)
            with self._database.reading() as log:
                key = recorded_keys(log)[-1]
                signer, head = (
                    keyring.signer(key),
                    TreeHead(key.name, log.size, log.frontier().root()),
                )
                if last := keyring.last_signed(key.name):
                    _check_extends(log, head, last)
            note = signer.sign(str(head))
            if note != last:
                keyring.remember(key.name, note)
        return Checkpoint(note, head.origin, head.size, head.root.hex(), str(key))

    def _ensure_key(self, keyring: Keyring, new_key: bool) -> None:
        with self._database.reading() as log:
            if not log.size:
                raise Refused(f"Ledger {self.name!r} has no events. Check --db and --ledger.")
            if log.projected > log.size:
                raise StoreError("Events were removed from the log. Run `vledger verify`.")
            if recorded_keys(log) and not new_key:
                return
        with self._writing() as batch:
            keys = recorded_keys(batch.log)
            if new_key or not keys:
                origin = keys[-1].name if keys else f"vledger/{self.name}/{secrets.token_hex(8)}"
                batch.append(SIGNING_STREAM, KeyRecorded(key=str(keyring.create(origin).verifier)))

    def receipt(
        self,
        item: str,
        *,
        rubric: str | None = None,
        checkpoint: CheckpointSource | None = None,
        as_of: AsOf = None,
    ) -> Receipt:
        """An item's events with their proofs, under a new checkpoint or one that is given."""
        with self._reading(as_of) as now:
            rubric = now.item(item, rubric).rubric
            until = None if as_of is None else now.log.size
        note = self.checkpoint().checkpoint if checkpoint is None else read_note(checkpoint)
        with self._reading() as now:
            keys = recorded_keys(now.log)
            try:
                head = open_checkpoint(note, keys, keys[-1].name if keys else "")
            except BadProof as error:
                raise Refused(f"The checkpoint cannot be used for this ledger. {error}") from None
            now.log.size = min(head.size, now.log.size if until is None else until)
            receipt = make_receipt(now.log, now.item(item, rubric), now.governance, note, head.size)
        checks = [check_receipt(receipt, key) for key in keys]
        if not any(check.ok for check in checks):
            raise StoreError(f"{checks[-1].faults[0].message} Run `vledger verify`.")
        return receipt

    @staticmethod
    def check_receipt(
        receipt: str | PathLike[str] | Receipt, *, key: str | PathLike[str]
    ) -> ReceiptCheck:
        """Check the signature and proofs, and work the decision out again. It needs no database."""
        document = receipt if isinstance(receipt, Receipt) else Source(receipt).document
        return check_receipt(document, read_key(key))


def _check_extends(log: Log, head: TreeHead, last: str) -> None:
    old = TreeHead.parse(last.partition("\n\n")[0] + "\n")
    ranges = consistency_ranges(old.size, head.size) if 0 < old.size <= head.size else []
    roots = log.roots(ranges)
    if not is_consistent(old.size, old.root, head.size, head.root, [roots[r] for r in ranges]):
        raise Refused(
            f"This log does not extend the {old.size:,} events that were last signed, so it will "
            "not be signed. It was altered, or restored from an older backup, or is a replica that "
            "lags. docs/proofs.md says what to do."
        )
