"""Checking each row of the log's table against its place and its seal."""

from collections.abc import Iterator
from dataclasses import dataclass

from verdict_ledger.adapters.postgres.application import SealedRow
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.progress import Progress
from verdict_ledger.domain.errors import DamagedLog
from verdict_ledger.domain.proofs.commitments import TextAudit
from verdict_ledger.domain.proofs.merkle import HASH_BYTES, Frontier, leaf_data
from verdict_ledger.domain.remedies import RUN_VERIFY

RESTORE = "Restore a backup from before the damage into a new ledger."


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing that a check found wrong.

    `position` is the first position that is affected, or null if that cannot be known.
    """

    message: str
    position: int | None = None


def check_row(frontier: Frontier, row: SealedRow) -> Fault | None:
    """Add the next row to the tree, unless it has no place there, and say what is wrong with it."""
    position, stream, version, topic, state, seal, _ = row
    if position is None or position < 1:
        where = "no position" if position is None else f"the position {position}"
        return Fault(f"A row with {where} was put in beside the events, in stream {stream!r}.")
    if position <= frontier.size:
        return Fault(f"There are two rows at position {position}.", position)
    expected = frontier.append(leaf_data(stream, version, topic, state or b""))
    if position != frontier.size:
        return Fault(f"The event at position {frontier.size} is missing.", frontier.size)
    if None in row[:-1]:
        return Fault(f"A part of the event at position {position} was set to NULL.", position)
    return None if seal == expected else _broken_seal(position, seal, expected)


def sealed_events(log: Log, progress: Progress | None = None) -> Iterator[SealedRow]:
    """Yield every row in order, raising at the first bad seal. Texts are checked at the end."""
    frontier, audit = Frontier(), TextAudit()
    for row in log.every_row(progress):
        if fault := check_row(frontier, row):
            raise DamagedLog(fault.message + RUN_VERIFY)
        audit.see(row[0], row[1], row[4], row[6])
        yield row
    if damage := audit.damage():
        raise DamagedLog(damage.message + RUN_VERIFY)


def _broken_seal(position: int, seal: bytes, expected: bytes) -> Fault:
    """Say which events a wrong seal points to.

    If an event was changed and given a fresh seal, the first wrong seal is a later one, whose
    subtree covers it.
    """
    ends = range(HASH_BYTES, len(expected) + 1, HASH_BYTES)
    height = next((height for height, end in enumerate(ends) if seal[:end] != expected[:end]), 0)
    first = position - 2**height + 1
    which = f"An event from position {first} to" if first < position else "The event at position"
    return Fault(f"{which} {position} was changed, moved or inserted: its seal differs.", first)
