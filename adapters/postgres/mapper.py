"""Records to stored bytes and back, in place of eventsourcing's class-path mapper."""

import dataclasses
import os
from binascii import hexlify
from collections.abc import Callable
from datetime import datetime
from functools import reduce
from operator import getitem
from typing import Any

import orjson
from pydantic import BaseModel

from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.erasure.texts import texts_of
from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.proofs.commitments import DIGEST, SALT_DIGITS, commitment_to, openings_in
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.registry import read_event
from verdict_ledger.domain.remedies import Job, remedy

# A sealed row without its seal.
StoredRow = tuple[int, str, int, str, bytes, bytes | None]
Reader = Callable[[str, dict[str, Any]], Event]


def _stored_fields(part: Any) -> dict[str, Any]:
    """A model's fields less the null ones, or a dataclass's less the `ADDED` ones at a default."""
    if isinstance(part, BaseModel):
        return {name: value for name, value in part.__dict__.items() if value is not None}
    values = ((field, getattr(part, field.name)) for field in dataclasses.fields(part))
    return {f.name: value for f, value in values if not (f.metadata and value == f.default)}


def _envelope(record: Record[Any]) -> dict[str, Any]:
    state: dict[str, Any] = {
        "by": record.by,
        "channel": record.channel,
        "recorded_at": record.recorded_at,
    }
    if record.occurred_at:
        state["occurred_at"] = record.occurred_at
    if record.origin:
        state["origin"] = record.origin
    if record.import_id:
        state["import_id"] = record.import_id
    if record.carried_from:
        state["carried_from"] = record.carried_from
    if record.key and record.digest:
        state["key"], state["digest"] = record.key, record.digest
    state["data"] = record.event
    return state


def _dumps(value: object) -> bytes:
    return orjson.dumps(value, _stored_fields, orjson.OPT_PASSTHROUGH_DATACLASS)


def encode(record: Record[Any]) -> bytes:
    """Format 1, with any text in place."""
    return _dumps(_envelope(record))


def encode_apart(record: Record[Any]) -> tuple[str, bytes, bytes | None]:
    """The stored name, the bytes to hash, and the texts that lie beside them."""
    topic, state = record.event.topic, _envelope(record)
    found = texts_of(record.event)
    texts = [(("data", *path), value, blank) for path, value, blank in found] if found else []
    if "digest" in state:
        texts.append((DIGEST, record.digest, ERASED))
    if not texts:
        return topic, _dumps(state), None
    state = {"texts": [(path, blank) for path, _, blank in texts]} | state
    openings, copies = [], set()
    for path, value, _ in texts:
        parent: Any = state
        for step in path[:-1]:
            if id(child := parent[step]) not in copies:
                # The event itself goes on to the projections, so it must keep its text.
                child = parent[step] = child[:] if type(child) is list else _stored_fields(child)
                copies.add(id(child))
            parent = child
        openings.append(hexlify(os.urandom(SALT_DIGITS // 2)) + _dumps(value))
        parent[path[-1]] = commitment_to(openings[-1])
    return topic.removesuffix(".v1") + ".v2", _dumps(state), b"\n".join(openings)


def _fill_in(fields: dict[str, Any], texts: bytes | None) -> None:
    """Replace each commitment with its text, or with its blank if the text is gone."""
    paths_and_blanks = fields.pop("texts")
    for (path, blank), opening in zip(
        paths_and_blanks, openings_in(texts, len(paths_and_blanks)), strict=True
    ):
        parent: Any = reduce(getitem, path[:-1], fields)
        parent[path[-1]] = orjson.loads(opening[SALT_DIGITS:]) if opening else blank
        if not opening and path[0] == "data":
            fields["erased"] = True


def sharing_reader() -> Reader:
    """A reader that caches short events, since a long log repeats the same few many times."""
    known: dict[bytes, Event] = {}

    def read(topic: str, data: dict[str, Any]) -> Event:
        key = orjson.dumps((topic, data))
        if (event := known.get(key)) is None:
            event = read_event(topic, data)
            if len(key) < 500 and len(known) < 30_000:
                # The copy drops the kilobytes of spare room that orjson leaves.
                known[bytes(memoryview(key))] = event
        return event

    return read


def decode(
    position: int,
    stream: str,
    version: int,
    topic: str,
    state: bytes,
    texts: bytes | None = None,
    read: Reader = read_event,
) -> Record[Any]:
    try:
        fields = orjson.loads(state)
        if "texts" in fields and topic.endswith(".v2"):
            # Free text is seldom repeated, and no cache may hold it after an erasure.
            topic, read = topic.removesuffix(".v2") + ".v1", read_event
            _fill_in(fields, texts)
        pop = fields.pop
        # Keyword arguments are slow to match, so the usual fields are passed by position.
        record = Record(
            stream,
            version,
            position,
            read(topic, pop("data")),
            pop("by"),
            pop("channel"),
            pop("recorded_at"),
            pop("occurred_at", None),
            pop("origin", None),
            pop("import_id", None),
            **fields,
        )
        # Check both times now. They are parsed later, where an error could not name the event.
        datetime.fromisoformat(record.recorded_at)
        if record.occurred_at is not None:
            datetime.fromisoformat(record.occurred_at)
        return record
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise DamagedLog(
            f"The event at position {position} cannot be read. It was altered, or written by a "
            "later release." + remedy("Run ", Job("verify"), ", or upgrade verdict-ledger.")
        ) from error
