"""`Ledger`'s methods that give an outsider something to check."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from os import PathLike
from typing import Literal

from verdict_ledger.adapters.files.proofs.keyring import Keyring
from verdict_ledger.adapters.files.proofs.notes import CheckpointSource, read_key, read_note
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import BadProof, InvalidInput, Refused, StoreError
from verdict_ledger.domain.proofs.events import SIGNING_STREAM, KeyRecorded
from verdict_ledger.domain.proofs.paths import consistency_ranges, is_consistent
from verdict_ledger.domain.proofs.scope import scope_in
from verdict_ledger.domain.proofs.signing import (
    Signer,
    TreeHead,
    Verifier,
    open_checkpoint,
    open_note,
)
from verdict_ledger.domain.remedies import CHECK_PLACE, RUN_VERIFY, Message, Option
from verdict_ledger.domain.text import clean_id
from verdict_ledger.services.integrity.seals import Fault
from verdict_ledger.services.integrity.verify import recorded_keys
from verdict_ledger.services.proofs.receipts import (
    Receipt,
    ReceiptCheck,
    check_receipt,
    make_receipt,
    scope_of,
)
from verdict_ledger.services.proofs.sentences import MAY_BE_INCOMPLETE


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A signed fingerprint of the log.

    `checkpoint` is the signed text, to be saved exactly as it is. It covers the log's name
    (`origin`), its number of events (`size`) and their Merkle `root`, which is given here in
    hexadecimal. `key` is the public verifier key.
    """

    checkpoint: str
    origin: str
    size: int
    root: str
    key: str


@dataclass(frozen=True, slots=True)
class Signing:
    """Whether this machine can sign checkpoints for the ledger.

    `state` is `ready` if it can, and `no_key` until the first signature makes a key. It is
    `elsewhere` if the private key is not in the key folder, and `diverged` if the log does not
    extend the checkpoint that was last signed.

    `keys` has the verifier keys that the ledger records, of which the last is in use. `last` is the
    last checkpoint that was signed from this key folder, if the log extends it.
    """

    state: Literal["no_key", "ready", "elsewhere", "diverged"]
    keys: list[str]
    last: Checkpoint | None = None


class Proving(Service):
    def checkpoint(self, *, new_key: bool = False) -> Checkpoint:
        """Sign the log's size and root, for someone else to keep.

        The first use makes a key, in the folder `VLEDGER_KEYS` or your configuration folder. A log
        that does not extend the last checkpoint signed from that folder is refused.

        Args:
            new_key: Make and record a new key, in place of a lost one. Earlier checkpoints still
                verify.
        """
        with self._signing(new_key) as (_, head, signer):
            note = signer.sign(str(head))
        return _checkpoint_of(note, head, signer.verifier)

    def signing(self) -> Signing:
        """Say whether this machine can sign, and give the public keys and the last checkpoint."""
        with self._session.reading() as now:
            verifiers = recorded_keys(now.log)
        if not verifiers:
            return Signing("no_key", [])
        keyring, key, keys = Keyring(), verifiers[-1], [str(each) for each in verifiers]
        try:
            # The note is read first, so that the log cannot be older than it.
            note, last = keyring.last_signed(key.name), None
        except OSError:
            return Signing("elsewhere", keys)
        if note:
            with self._session.reading() as now:
                head = _head_of(now, key)
                try:
                    _check_extends(now.log, head, note)
                except (Refused, BadProof):
                    return Signing("diverged", keys)
            # Leave out one that an earlier key signed, as it would be shown with the wrong key.
            with suppress(BadProof):
                last = _checkpoint_of(note, open_checkpoint(note, [key], key.name), key)
        try:
            keyring.signer(key)
        except (Refused, OSError):
            return Signing("elsewhere", keys, last)
        return Signing("ready", keys, last)

    @contextmanager
    def _signing(self, new_key: bool = False) -> Iterator[tuple[LedgerView, TreeHead, Signer]]:
        """Give the log, its head and its signer, if the log extends the last one signed."""
        keyring = Keyring()
        with keyring.locked():
            self._ensure_key(keyring, new_key)
            with self._session.reading() as now:
                key = recorded_keys(now.log)[-1]
                signer = keyring.signer(key)
                head = _head_of(now, key)
                if last := keyring.last_signed(key.name):
                    _check_extends(now.log, head, last)
                yield now, head, signer
            if (note := signer.sign(str(head))) != last:
                keyring.remember(key.name, note)

    def _ensure_key(self, keyring: Keyring, new_key: bool) -> None:
        with self._session.database.reading() as log:
            if not log.size:
                raise Refused(f"Ledger {self.name!r} has no events." + CHECK_PLACE)
            if log.projected > log.size:
                raise StoreError("The log ends before its tracking does." + RUN_VERIFY)
            if recorded_keys(log) and not new_key:
                return
        with self._session.writing() as work:
            keys = recorded_keys(work.view.log)
            if new_key or not keys:
                origin = keys[-1].name if keys else f"vledger/{self.name}/{secrets.token_hex(8)}"
                work.append(SIGNING_STREAM, KeyRecorded(key=str(keyring.create(origin).verifier)))

    def receipt(
        self,
        item: str,
        *,
        rubric: str | None = None,
        checkpoint: CheckpointSource | None = None,
        as_of: AsOf = None,
        without_text: bool = False,
    ) -> Receipt:
        """Make a receipt, which proves one item's decision to someone without the database.

        It holds the item's events and its rubric's versions, each with a proof. It is signed with
        the ledger's private key, to vouch that none is left out.

        Args:
            item: The item's id.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            checkpoint: An existing checkpoint to prove the events against, as a path or as its
                text. No private key is then needed, but a check reports that the receipt may be
                incomplete.
            as_of: A position, time or date to answer as of. The default is now.
            without_text: Leave out all free text, such as the item's words, notes and prompts.
        """
        with self._session.reading(as_of) as now:
            rubric = now.item(item, rubric, withdrawn=True).rubric
            until = None if as_of is None else now.position
        if checkpoint is not None:
            with self._session.reading() as now:
                note = read_note(checkpoint)
                return _under_checkpoint(now, item, rubric, note, until, without_text)
        with self._signing() as (now, head, signer):
            then = now.at(until)
            found = then.item(item, rubric, withdrawn=True)
            note = signer.sign(f"{head}{scope_of(found, then.governance, until).line()}")
            receipt = make_receipt(then, found, note, head.size, until, without_text)
            return _verified(receipt, [signer.verifier])

    @staticmethod
    def check_receipt(
        receipt: str | PathLike[str] | Receipt,
        *,
        key: str | PathLike[str],
        allow_incomplete: bool = False,
        complete: bool = False,
    ) -> ReceiptCheck:
        """Check a receipt's signature and proofs, and work its decision out again.

        It needs no database, so call it on the class: `Ledger.check_receipt(...)`. Unless the
        signer vouched that no event is left out, the result is not `ok`, though its `why` still
        shows what the receipt holds.

        Args:
            receipt: The path of a receipt, or a `Receipt`.
            key: The ledger's verifier key, or a file that holds it.
            allow_incomplete: Accept a receipt that may be incomplete.
            complete: Fail a receipt that may be incomplete, and show nothing of it.
        """
        if allow_incomplete and complete:
            raise InvalidInput(
                Message("Give ", Option("complete"), " or ", Option("allow_incomplete"), ".")
            )
        document = receipt if isinstance(receipt, Receipt) else Source(receipt).document
        check = check_receipt(document, read_key(key))
        if check.complete or allow_incomplete or not check.ok:
            return check
        faults = [Fault(f"{MAY_BE_INCOMPLETE} Ask the ledger's keeper for a new receipt.")]
        return ReceiptCheck(False, faults) if complete else replace(check, ok=False, faults=faults)


def _head_of(now: LedgerView, key: Verifier) -> TreeHead:
    return TreeHead(key.name, now.position, now.log.frontier().root())


def _checkpoint_of(note: str, head: TreeHead, key: Verifier) -> Checkpoint:
    return Checkpoint(note, head.origin, head.size, head.root.hex(), str(key))


def _under_checkpoint(
    now: LedgerView, item: str, rubric: str, note: str, until: int | None, without_text: bool
) -> Receipt:
    """Make a receipt under a checkpoint that was signed earlier."""
    keys = recorded_keys(now.log)
    try:
        head = open_checkpoint(note, keys, keys[-1].name if keys else "")
        vouched = scope_in(open_note(note, keys), rubric, clean_id(item, "item"))
        if until and until > head.size:
            raise BadProof(f"It ends at position {head.size}, which is before {until}.")
        if vouched and vouched.as_of != until:
            raise BadProof("It was signed for this item as of another position.")
    except BadProof as error:
        raise Refused(f"The checkpoint cannot be used for this receipt. {error}") from None
    then = now.at(min(until or head.size, now.position))
    found = then.item(item, rubric, withdrawn=True)
    texts = scope_of(found, then.governance, until).texts
    if vouched and vouched.texts not in (None, texts) and not without_text:
        raise Refused(
            "Text was erased since that checkpoint was signed for this item. Use another."
        )
    return _verified(make_receipt(then, found, note, head.size, until, without_text), keys)


def _verified(receipt: Receipt, keys: list[Verifier]) -> Receipt:
    """Check a new receipt as an outsider would. If it fails, the log is damaged."""
    checks = [check_receipt(receipt, key) for key in keys]
    if not any(check.ok for check in checks):
        raise StoreError(checks[-1].faults[0].message + RUN_VERIFY)
    return receipt


def _check_extends(log: Log, head: TreeHead, last: str) -> None:
    old = TreeHead.parse(last.partition("\n\n")[0] + "\n")
    ranges = consistency_ranges(old.size, head.size) if 0 < old.size <= head.size else []
    roots = log.roots(ranges)
    if not is_consistent(old.size, old.root, head.size, head.root, [roots[r] for r in ranges]):
        raise Refused(
            f"This log does not extend the {old.size:,} events that were last signed, so it will "
            "not be signed. It was altered, or restored from an older backup, or is a replica that "
            "lags. docs/reference/proofs.md says what to do."
        )
