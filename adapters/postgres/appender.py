"""Seals records and streams them into the log, so that the server works while Python does."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from verdict_ledger.adapters.postgres.application import SealedRecorder, SealedRow
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.mapper import encode, encode_apart
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.proofs.merkle import Frontier, leaf_data
from verdict_ledger.domain.record import Record


def check_size(record: Record[Any], stored: int = 0) -> None:
    """Refuse an event that is too large.

    `stored` is its size with commitments and salts, which may be up to twice the limit.
    """
    if len(encode(record)) > limits.EVENT_BYTES or stored > 2 * limits.EVENT_BYTES:
        raise InvalidInput(
            f"{record.origin or record.originator_id} would make an event larger than "
            f"the limit of {limits.EVENT_BYTES // 2**20} MiB. Shorten it."
        )


class Appender(ExitStack):
    """Appends records by COPY.

    After a `write`, the connection can do nothing else until the appender is exited or closed.
    """

    def __init__(self, log: Log, recorder: SealedRecorder) -> None:
        super().__init__()
        self._log, self._recorder = log, recorder
        self._write_row: Callable[[SealedRow], None] | None = None

    @cached_property
    def _frontier(self) -> Frontier:
        return self._log.frontier()

    def write(self, records: Iterable[Record[Any]]) -> None:
        seal = self._frontier.append
        if self._write_row is None:
            self._write_row = self.enter_context(self._recorder.appending(self._log.connection))
            self.callback(setattr, self, "_write_row", None)
        for record in records:
            stream, version = record.originator_id, record.originator_version
            topic, state, texts = encode_apart(record)
            if (size := len(state) + len(texts or b"")) > limits.EVENT_BYTES:
                check_size(record, size)
            leaf = leaf_data(stream, version, topic, state)
            self._write_row((record.position, stream, version, topic, state, seal(leaf), texts))

    def announce(self, position: int) -> None:
        self._recorder.announce(self._log.connection, position)
