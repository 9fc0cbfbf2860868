"""A cache of the streams that most transactions need, so that only their new events are read.

Each transaction's first statement fetches the seal of the last event in each cached stream. An
entry is used only while those seals are unchanged. So the cache notices other processes' writes,
and also a ledger that was replaced or rolled back.
"""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.documents.events import DOCUMENTS_STREAM
from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.domain.governance import GOVERNANCE_STREAMS
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests.events import RETESTS_STREAM
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.senate.instructions import INSTRUCTIONS_STREAM

CACHED_STREAMS = (
    *GOVERNANCE_STREAMS,
    USERS_STREAM,
    SENATE_STREAM,
    INSTRUCTIONS_STREAM,
    RETESTS_STREAM,
    DOCUMENTS_STREAM,
    ERASURES_STREAM,
)

State = TypeVar("State")
Records = list[Record[Any]]
# The seal of each stream's last event, or None for a stream with no events.
Seals = Mapping[str, bytes | None]
# Reads a stream's events from a version on.
Reader = Callable[[str, int], Records]


class StreamCache:
    """Threads share it with no lock, because an entry is only ever replaced whole."""

    def __init__(self) -> None:
        # Each entry begins with the seals for which it is valid. An erasure changes events that are
        # already cached, so the first of those seals is always the last erasure's.
        self._streams: dict[str, tuple[bytes | None, bytes | None, Records]] = {}
        self._states: dict[object, tuple[list[bytes | None], Any]] = {}

    def folded(
        self, streams: Sequence[str], fold: Callable[[Records], State], seals: Seals, read: Reader
    ) -> State:
        """`fold` applied to the streams' events. It runs again only after a change to them."""
        key, current_seals = (*streams, fold), [seals[name] for name in (ERASURES_STREAM, *streams)]
        entry = self._states.get(key)
        if entry is None or entry[0] != current_seals:
            entry = self._states[key] = current_seals, fold(self.records(streams, seals, read))
        state: State = entry[1]
        return state

    def records(self, streams: Sequence[str], seals: Seals, read: Reader) -> Records:
        found = [record for name in streams for record in self._stream(name, seals, read)]
        return sorted(found, key=attrgetter("position"))

    def _stream(self, name: str, seals: Seals, read: Reader) -> Records:
        if seals[name] is None:
            return []
        erasure_seal, seal, records = self._streams.get(name, (None, None, []))
        if erasure_seal != seals[ERASURES_STREAM]:
            records = []
        if not records or seal != seals[name]:
            # The last cached event is read again, to show that this is still the same history.
            newer = read(name, len(records)) if records else []
            records = records + newer[1:] if newer and newer[0] == records[-1] else read(name, 1)
            self._streams[name] = seals[ERASURES_STREAM], seals[name], records
        return records
