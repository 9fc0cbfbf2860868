"""An item's receipt: its events and rubric versions, each with a proof."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError

from verdict_ledger.adapters.postgres.mapper import decode
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.erasure.texts import texts_of
from verdict_ledger.domain.errors import BadProof, LedgerError, quoted
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.proofs.commitments import DIGEST, WITHHELD, commitments_in, missing_from
from verdict_ledger.domain.proofs.merkle import leaf_data, leaf_hash
from verdict_ledger.domain.proofs.paths import inclusion_ranges, is_included
from verdict_ledger.domain.proofs.scope import ReceiptScope, scope_in
from verdict_ledger.domain.proofs.signing import (
    TreeHead,
    Verifier,
    from_base64,
    open_checkpoint,
    open_note,
    to_base64,
)
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.events import RUBRICS_STREAM, RubricAdopted
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards.card import card_of
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.reports.why import Why, explain
from verdict_ledger.services.integrity.seals import Fault
from verdict_ledger.services.integrity.withholding import check_withholdable

_HEADER = "c2sp.org/tlog-proof@v1"
# A field that nothing checks could say anything to a person who opens the file.
_NO_EXTRA_FIELDS = ConfigDict(extra="forbid")
_PROOF = re.compile(re.escape(_HEADER) + r"\nindex (0|[1-9][0-9]{0,18})\n((?:\S+\n){0,64})\n")


@dataclass(frozen=True, slots=True)
class ProvenEvent:
    """One event of a receipt, exactly as it is stored, with the proof that it is in the log.

    `version` is its number within its `stream`, `topic` is its stored name, and `state` is its
    hashed JSON. `proof` is a C2SP tlog-proof, which ends with the checkpoint. For an event of
    format 2, `texts` has a line for each salted text, which is empty if that text is gone.
    """

    __pydantic_config__ = _NO_EXTRA_FIELDS

    stream: str
    version: int
    topic: str
    state: str
    proof: str
    texts: str | None = None


@dataclass(frozen=True, slots=True)
class Receipt:
    """The proof of one item's decision.

    `status` and `composite` are what it claims, and a check works them out again from `events`.
    `checkpoint` is the signed text that the proofs lead to. `as_of` is the position that it shows
    the item as of, or null for the end of the checkpoint. `text_withheld` is true if it was made
    without text.
    """

    __pydantic_config__ = _NO_EXTRA_FIELDS

    format: Literal["verdict-ledger-receipt/1", "verdict-ledger-receipt/2"]
    text_withheld: bool = field(default=False, kw_only=True)
    as_of: int | None = field(default=None, kw_only=True)
    item: str
    rubric: str
    status: str
    composite: float | None
    checkpoint: str
    events: list[ProvenEvent]


@dataclass(frozen=True, slots=True)
class ReceiptCheck:
    """What the check of a receipt found.

    `complete` says whether the signer vouched that none of the item's events, or its rubric's, is
    left out. `origin` is the log's name, and `size` is how many events the log had at the
    checkpoint. `why` explains the decision. `as_of` is set if the receipt shows an earlier
    position. `text_withheld` is true if it was made without text. Otherwise `texts_missing` counts
    the texts that are gone.

    If a proof fails, only `ok` and `faults` are filled in.
    """

    ok: bool
    faults: list[Fault]
    item: str | None = None
    status: str | None = None
    origin: str | None = None
    size: int | None = None
    why: Why | None = None
    complete: bool = False
    as_of: int | None = None
    text_withheld: bool = False
    texts_missing: int = 0


def scope_of(item: Item, governance: Governance, as_of: int | None) -> ReceiptScope:
    texts = sum(len(texts_of(r.event)) for r in [*governance.adoptions[item.rubric], *item.history])
    return ReceiptScope(item.rubric, item.id, item.changed_at, len(item.versions), as_of, texts)


def make_receipt(
    then: LedgerView, item: Item, note: str, size: int, as_of: int | None, without_text: bool
) -> Receipt:
    """`note` is the checkpoint that the proofs lead to, and `size` its number of events."""
    log, governance = then.log, then.governance
    records = [*governance.adoptions[item.rubric], *item.history]
    paths = {record.position: inclusion_ranges(record.position - 1, size) for record in records}
    roots = log.roots({span for path in paths.values() for span in path})
    events, rows = [], log.stored(list(paths))
    if without_text:
        check_withholdable(rows)
    for position, stream, version, topic, state, texts in rows:
        hashes = "".join(f"{to_base64(roots[span])}\n" for span in paths[position])
        proof = f"{_HEADER}\nindex {position - 1}\n{hashes}\n{note}"
        shown = (
            None if texts is None else _texts_to_show(state, WITHHELD if without_text else texts)
        )
        events.append(ProvenEvent(stream, version, topic, state.decode(), proof, shown))
    card, has_texts = card_of(item), any(event.texts is not None for event in events)
    return Receipt(
        "verdict-ledger-receipt/2" if has_texts else "verdict-ledger-receipt/1",
        item.id,
        item.rubric,
        card.status,
        card.composite,
        note,
        events,
        as_of=as_of,
        text_withheld=without_text or any(row[5] == WITHHELD for row in rows),
    )


def _texts_to_show(state: bytes, texts: bytes) -> str:
    """An event's texts without its command's digest, which could confirm a guess at other text."""
    if texts != WITHHELD and DIGEST in commitments_in(state):
        texts = texts[: texts.rfind(b"\n") + 1]
    return texts.decode(errors="replace")


_RECEIPT = TypeAdapter(Receipt)


def check_receipt(document: object, key: Verifier) -> ReceiptCheck:
    """Check that all that a receipt holds is proven. The result says if it is complete."""
    try:
        return _check(_read(document), key)
    except LedgerError as error:
        return ReceiptCheck(False, [Fault(error.message)])


def _read(document: object) -> Receipt:
    try:
        return _RECEIPT.validate_python(document)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        if fault["type"] == "unexpected_keyword_argument":
            raise BadProof(f"It has a field {quoted(where)}, which no signature covers.") from None
        raise BadProof(
            f"This is not a receipt of a known format: see {where or 'the top'}."
        ) from None


def _check(receipt: Receipt, key: Verifier) -> ReceiptCheck:
    try:
        head = open_checkpoint(receipt.checkpoint, [key], key.name)
        vouched = scope_in(open_note(receipt.checkpoint, [key]), receipt.rubric, receipt.item)
    except BadProof as error:
        raise BadProof("The receipt's checkpoint fails. " + error.message) from None
    governance = Governance()
    proven = (_proven_record(event, head, receipt.checkpoint) for event in receipt.events)
    item, why = _recompute(receipt, governance, proven)
    missing = _missing_texts(receipt)
    if vouched:
        _check_scope(scope_of(item, governance, receipt.as_of), vouched, receipt.text_withheld)
    if receipt.as_of is not None and not why.as_of <= receipt.as_of <= head.size:
        raise BadProof(f"Its events cannot be those as of position {receipt.as_of}.")
    return ReceiptCheck(
        True,
        [],
        item.id,
        why.card.status,
        head.origin,
        head.size,
        why,
        bool(vouched),
        receipt.as_of,
        receipt.text_withheld,
        missing,
    )


def _missing_texts(receipt: Receipt) -> int:
    """Count the texts that are gone.

    Withholding must cover every text up to a position, so that it cannot hide the loss of one.
    """
    events = [event for event in receipt.events if commitments_in(event.state.encode())]
    withheld = [event.texts == WITHHELD.decode() for event in events]
    if withheld != sorted(withheld, reverse=True) or (
        events and withheld[0] != receipt.text_withheld
    ):
        raise BadProof("Its text is neither given nor withheld as a whole.")
    return sum(
        len((missing_from(event.state.encode(), _texts(event)) or {}).keys() - {DIGEST})
        for event in events[sum(withheld) :]
    )


def _texts(event: ProvenEvent) -> bytes | None:
    return None if event.texts is None else event.texts.encode(errors="replace")


def _check_scope(given: ReceiptScope, vouched: ReceiptScope, withheld: bool) -> None:
    if given.last_event != vouched.last_event:
        raise BadProof(
            f"Its item's events end at position {given.last_event}, but the signer says that they "
            f"end at {vouched.last_event}. It was cut short or added to."
        )
    if given.rubric_version != vouched.rubric_version:
        raise BadProof(
            f"It has the rubric up to version {given.rubric_version}, but the signer says that the "
            f"last was {vouched.rubric_version}. It was cut short or added to."
        )
    if vouched.texts not in (None, given.texts) and not (withheld and not given.texts):
        raise BadProof(
            f"It has {counted(given.texts or 0, 'text')}, but the signer says that there were "
            f"{vouched.texts}. Some were taken out or put in."
        )
    if given.as_of != vouched.as_of:
        when = "the whole log" if vouched.as_of is None else f"position {vouched.as_of}"
        raise BadProof(f"It was signed as of {when}, and its as_of says otherwise.")


def _proven_record(event: ProvenEvent, head: TreeHead, note: str) -> Record[Any]:
    found = _PROOF.match(event.proof)
    if not found or event.proof[found.end() :] != note or "\n" in event.stream + event.topic:
        raise BadProof(f"The proof of event {event.version} of {event.stream!r} is malformed.")
    index, path = int(found[1]), [from_base64(line) for line in found[2].split()]
    try:
        stored = (event.stream, event.version, event.topic, event.state.encode())
        included = is_included(leaf_hash(leaf_data(*stored)), index, head.size, path, head.root)
    except UnicodeError:
        included = False
    if not included:
        raise BadProof(f"The event given for position {index + 1} is not in the signed log.")
    record = decode(index + 1, *stored)
    if missing_from(stored[3], _texts(event)) is None:
        raise BadProof(f"A text given for position {index + 1} is not the one that was recorded.")
    return record if event.texts is None else decode(index + 1, *stored, _texts(event))


def _recompute(
    receipt: Receipt, governance: Governance, records: Iterable[Record[Any]]
) -> tuple[Item, Why]:
    stream = stream_of(receipt.rubric, receipt.item)
    fold, item, position = Fold(governance), None, 0
    for record in records:
        event, versions = record.event, len(governance.rubrics.get(receipt.rubric, ()))
        if record.originator_id == RUBRICS_STREAM and isinstance(event, RubricAdopted):
            follows = (event.rubric.name, event.version) == (receipt.rubric, versions + 1)
        else:
            expected = (stream, len(item.history) + 1 if item else 1)
            follows = (record.originator_id, record.originator_version) == expected
            follows &= getattr(event, "rubric_version", 1) <= versions
        if not follows or record.position <= position:
            raise BadProof(
                f"The event at position {record.position} is out of place: an event before it "
                "is left out, or it is not this item's."
            )
        position = record.position
        fold.apply(record)
        item = fold.items.get(stream)
    if item is None:
        raise BadProof("The receipt holds no event of its item.")
    try:
        why = explain(item, governance, position)
    except (LookupError, ArithmeticError, ValueError, TypeError):
        raise BadProof("Its events are signed, but no ledger could have recorded them.") from None
    claimed, found = (receipt.status, receipt.composite), (why.card.status, why.card.composite)
    if claimed != found:
        raise BadProof(
            f"The receipt says {_describe_decision(*claimed)}, "
            f"but its events give {_describe_decision(*found)}."
        )
    return item, why


def _describe_decision(status: str, composite: float | None) -> str:
    return quoted(status) + ("" if composite is None else f" with {composite} as its composite")
