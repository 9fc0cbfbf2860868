"""Records to stored bytes and back, in place of eventsourcing's class-path mapper."""

import dataclasses
from collections.abc import Callable
from typing import Any

import orjson
from eventsourcing.persistence import JSONTranscoder, Mapper, Notification, StoredEvent
from pydantic import BaseModel

from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.record import Event, Record, moment_of
from verdict_ledger.domain.registry import read_event
from verdict_ledger.domain.remedies import Job, remedy

Reader = Callable[[str, dict[str, Any]], Event]


def _stored_fields(part: Any) -> dict[str, Any]:
    if isinstance(part, BaseModel):
        return {name: value for name, value in part.__dict__.items() if value is not None}
    values = ((field, getattr(part, field.name)) for field in dataclasses.fields(part))
    return {f.name: value for f, value in values if not (f.metadata and value == f.default)}


def encode(record: Record[Any]) -> bytes:
    state = {"by": record.by, "channel": record.channel, "recorded_at": record.recorded_at}
    if record.occurred_at:
        state["occurred_at"] = record.occurred_at
    if record.origin:
        state["origin"] = record.origin
    if record.key and record.digest:
        state["key"], state["digest"] = record.key, record.digest
    state["data"] = record.event
    return orjson.dumps(state, _stored_fields, orjson.OPT_PASSTHROUGH_DATACLASS)


def sharing_reader() -> Reader:
    """A long log repeats the same few short events, so this one reads each of those once."""
    known: dict[bytes, Event] = {}

    def read(topic: str, data: dict[str, Any]) -> Event:
        key = orjson.dumps((topic, data))
        if (event := known.get(key)) is None:
            event = read_event(topic, data)
            if len(key) < 500 and len(known) < 30_000:
                known[key] = event
        return event

    return read


def decode(
    position: int, stream: str, version: int, topic: str, state: bytes, read: Reader = read_event
) -> Record[Any]:
    try:
        fields = orjson.loads(state)
        record = Record(stream, version, position, read(topic, fields.pop("data")), **fields)
        # Both are parsed later, far from anything that could name the event.
        moment_of(record.recorded_at or "")
        moment_of(record.occurred_at)
        return record
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise DamagedLog(
            f"The event at position {position} cannot be read. It was altered, or written by a "
            "later release." + remedy("Run ", Job("verify"), ", or upgrade verdict-ledger.")
        ) from error


class RecordMapper(Mapper[str]):
    def __init__(self) -> None:
        super().__init__(JSONTranscoder())

    def to_stored_event(self, domain_event: Any) -> StoredEvent:
        return StoredEvent(
            domain_event.originator_id,
            domain_event.originator_version,
            domain_event.event.topic,
            encode(domain_event),
        )

    def to_domain_event(self, stored_event: StoredEvent) -> Record[Any]:
        """eventsourcing gives a position only with a notification; otherwise it is 0."""
        return decode(
            stored_event.id if isinstance(stored_event, Notification) else 0,
            str(stored_event.originator_id),
            stored_event.originator_version,
            stored_event.topic,
            stored_event.state,
        )
