"""An item's receipt: its events and rubric versions, each with a proof."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.mapper import decode
from verdict_ledger.domain.errors import BadProof, LedgerError
from verdict_ledger.domain.governance import RUBRICS_STREAM, Governance, RubricAdopted
from verdict_ledger.domain.item import Item, evolve, stream_of
from verdict_ledger.domain.merkle import leaf_data, leaf_hash
from verdict_ledger.domain.proofs import inclusion_ranges, is_included
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.signing import (
    TreeHead,
    Verifier,
    from_base64,
    open_checkpoint,
    to_base64,
)
from verdict_ledger.jobs.verify import Fault
from verdict_ledger.projections.cards import card_of
from verdict_ledger.projections.why import Why, explain

_HEADER = "c2sp.org/tlog-proof@v1"
_PROOF = re.compile(re.escape(_HEADER) + r"\nindex (0|[1-9][0-9]{0,18})\n((?:\S+\n){0,64})\n")


@dataclass(frozen=True, slots=True)
class ProvenEvent:
    stream: str
    version: int
    topic: str
    # The stored bytes, which are UTF-8.
    state: str
    # A C2SP tlog-proof, which ends with the checkpoint.
    proof: str


@dataclass(frozen=True, slots=True)
class Receipt:
    format: Literal["verdict-ledger-receipt/1"]
    item: str
    rubric: str
    # What it claims. A checker works these out again.
    status: str
    composite: float | None
    checkpoint: str
    events: list[ProvenEvent]


@dataclass(frozen=True, slots=True)
class ReceiptCheck:
    ok: bool
    faults: list[Fault]
    # The rest are None unless it is ok.
    item: str | None = None
    status: str | None = None
    origin: str | None = None
    # How many events the log had at the checkpoint.
    size: int | None = None
    why: Why | None = None


def make_receipt(log: Log, item: Item, governance: Governance, note: str, size: int) -> Receipt:
    records = [*governance.adoptions[item.rubric], *item.records]
    paths = {record.position: inclusion_ranges(record.position - 1, size) for record in records}
    roots = log.roots({span for path in paths.values() for span in path})
    events = []
    for position, stream, version, topic, state in log.stored(list(paths)):
        hashes = "".join(f"{to_base64(roots[span])}\n" for span in paths[position])
        proof = f"{_HEADER}\nindex {position - 1}\n{hashes}\n{note}"
        events.append(ProvenEvent(stream, version, topic, state.decode(), proof))
    card = card_of(item)
    return Receipt(
        "verdict-ledger-receipt/1", item.id, item.rubric, card.status, card.composite, note, events
    )


_RECEIPT = TypeAdapter(Receipt)


def check_receipt(document: object, key: Verifier) -> ReceiptCheck:
    try:
        receipt = _RECEIPT.validate_python(document)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "the top"
        return ReceiptCheck(
            False, [Fault(f"This is not a receipt of a known format: see {where}.")]
        )
    try:
        head = open_checkpoint(receipt.checkpoint, [key], key.name)
    except BadProof as error:
        return ReceiptCheck(False, [Fault(f"The receipt's checkpoint fails. {error}")])
    try:
        why = _recompute(receipt, [_proven(e, head, receipt.checkpoint) for e in receipt.events])
    except LedgerError as error:
        return ReceiptCheck(False, [Fault(str(error))])
    return ReceiptCheck(True, [], why.card.item, why.card.status, head.origin, head.size, why)


def _proven(event: ProvenEvent, head: TreeHead, note: str) -> Record[Any]:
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
    return decode(index + 1, *stored)


def _recompute(receipt: Receipt, records: list[Record[Any]]) -> Why:
    governance, stream = Governance(), stream_of(receipt.rubric, receipt.item)
    item, position = None, 0
    for record in records:
        event, known = record.event, len(governance.rubrics.get(receipt.rubric, ()))
        if record.originator_id == RUBRICS_STREAM and isinstance(event, RubricAdopted):
            follows = (event.rubric.name, event.version) == (receipt.rubric, known + 1)
        else:
            place = (stream, len(item.records) + 1 if item else 1)
            follows = (record.originator_id, record.originator_version) == place
            follows &= getattr(event, "rubric_version", 1) <= known
        if not follows or record.position <= position:
            raise BadProof(
                f"The event at position {record.position} is out of place: an event before it "
                "is left out, or it is not this item's."
            )
        position = record.position
        if record.originator_id == stream:
            evolve(item := item or Item(stream, governance.rubrics), record)
        else:
            governance.evolve(record)
    if item is None:
        raise BadProof("The receipt holds no event of its item.")
    why = explain(item, governance, position)
    if (why.card.status, why.card.composite) != (receipt.status, receipt.composite):
        raise BadProof(
            f"The receipt says {receipt.status!r} with composite {receipt.composite}, but its "
            f"events give {why.card.status!r} with {why.card.composite}."
        )
    return why
