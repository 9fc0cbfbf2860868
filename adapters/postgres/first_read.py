"""The statement that opens a log. It fetches at once what nearly every transaction needs."""

from datetime import datetime
from functools import cache
from typing import NamedTuple

import orjson
from psycopg import sql

from verdict_ledger.adapters.postgres.application import EVENTS, MONITORS, NAME, TRACKING
from verdict_ledger.adapters.postgres.stream_cache import CACHED_STREAMS
from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.proofs.merkle import HASH_BYTES
from verdict_ledger.domain.record import moment_of
from verdict_ledger.domain.remedies import RUN_VERIFY


class FirstRead(NamedTuple):
    server_time: datetime
    # The last position in the log, and the last that inline and following projections reflect.
    head: int = 0
    projected: int = 0
    followed: int | None = None
    # For each stream in `CACHED_STREAMS`, the start of its last event's seal.
    last_seals: tuple[bytes | None, ...] = ()
    # For a writer: the roots that the next seals are made from, and the last event's bytes.
    peaks: list[bytes] | None = None
    last_state: bytes | None = None


@cache
def table_name(schema: str, table: str) -> str:
    return sql.Identifier(schema, table).as_string()


@cache
def first_read(schema: str, exists: bool, tracked: bool, caching: bool, appending: bool) -> str:
    """The SQL that selects as many of the fields of `FirstRead` as the caller can use."""
    events, columns = table_name(schema, EVENTS), ["clock_timestamp() AT TIME ZONE 'UTC'"]
    if not exists:
        return f"SELECT {columns[0]}"
    columns.append("head")
    if tracked:
        position_of = (
            f"SELECT notification_id FROM {table_name(schema, TRACKING)} WHERE application_name"
        )
        columns += [f"coalesce(({position_of} = '{NAME}'), 0)", f"({position_of} = '{MONITORS}')"]
    if caching:
        streams = sql.Literal(list(CACHED_STREAMS)).as_string()
        columns.append(
            f"ARRAY(SELECT (SELECT substr(seal, 1, 16) FROM {events} WHERE originator_id = stream "
            f"ORDER BY originator_version DESC LIMIT 1) FROM unnest({streams}::text[]) stream)"
        )
    if appending:
        # The tree has a perfect subtree for each bit that is set in its size: see merkle.peaks.
        columns += [
            f"array_remove(ARRAY(SELECT (SELECT substr(seal, bit * {HASH_BYTES} + 1, {HASH_BYTES}) "
            f"FROM {events} WHERE notification_id = (head >> bit) << bit LIMIT 1) "
            "FROM generate_series(62, 0, -1) bit WHERE (head >> bit) & 1 = 1), NULL)",
            f"(SELECT state FROM {events} WHERE notification_id = head LIMIT 1)",
        ]
    last = f"SELECT coalesce(max(notification_id), 0) FROM {events} WHERE notification_id > 0"
    return f"SELECT {', '.join(columns)} FROM ({last}) last (head)"


def recording_time(position: int, state: bytes) -> str:
    try:
        recorded_at: str = orjson.loads(state)["recorded_at"]
        moment_of(recorded_at or "")
    except (ValueError, TypeError, LookupError) as error:
        raise DamagedLog(
            f"The event at position {position} cannot be read." + RUN_VERIFY
        ) from error
    return recorded_at
