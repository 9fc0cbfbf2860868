"""Checking the stored log against its seals, and the projections against the log."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from typing import Any

import orjson

from verdict_ledger.adapters.postgres import migrations, structure
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.core.catch_up import CurrentStore
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.projecting import project
from verdict_ledger.domain.errors import BadProof, LedgerError, StoreError
from verdict_ledger.domain.proofs.commitments import TextAudit
from verdict_ledger.domain.proofs.events import SIGNING_STREAM
from verdict_ledger.domain.proofs.merkle import EMPTY_ROOT, Frontier
from verdict_ledger.domain.proofs.signing import TreeHead, Verifier, open_checkpoint
from verdict_ledger.domain.remedies import RUN_REBUILD, Job, Option, remedy
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.engine.kinds import EVERY, FOLLOWING, INLINE
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.projections.engine.store import MemoryStore, Row, Store, Table, pages
from verdict_ledger.services.integrity.samples import check_samples
from verdict_ledger.services.integrity.seals import RESTORE, Fault, check_row


@dataclass(frozen=True, slots=True)
class Verification:
    """What `verify` found. `ok` is true if there are no `faults`.

    `events` is a count, and `root` is their Merkle root in hexadecimal, computed again from the
    stored bytes. `extends` has the size of each given checkpoint that the log was shown to extend.
    If the ledger was restored from a copy without text, `text_withheld_to` is the last position
    whose text is withheld.
    """

    ok: bool
    events: int
    root: str
    faults: list[Fault]
    extends: list[int]
    text_withheld_to: int | None = None


def recorded_keys(log: Log) -> list[Verifier]:
    return [Verifier.parse(record.event.key) for record in log.streams([SIGNING_STREAM])]


def verify(
    log: Log, notes: list[str], key: Verifier | None, progress: Progress | None
) -> Verification:
    heads, checkpoint_faults = _open_checkpoints(log, notes, key)
    roots = dict.fromkeys([head.size for head in heads], EMPTY_ROOT)
    audit = TextAudit()
    on_sealed, on_folded, on_compared = split_progress(progress, log.size, [2, 5, 2])
    frontier, faults = _check_seals(log, roots, audit, on_sealed)
    latest = len(migrations.STEPS)
    if not faults and migrations.stored_version(log.connection, log.schema) == latest:
        faults = _check_projections(log, on_folded, on_compared) or check_samples(log)
    on_compared(1, 1)
    damages = []
    for damage in structure.damage_to(log.connection, log.schema) if log.exists else ():
        advice = "" if faults else remedy(Job("rebuild"), " mends that.")
        damages.append(Fault(damage.description + advice))
    faults += damages
    extends: list[int] = []
    for head in sorted(heads, key=lambda head: head.size):
        if head.size <= frontier.size and roots[head.size] == head.root:
            extends.append(head.size)
        else:
            checkpoint_faults.append(_not_extended(head, frontier.size, max(extends, default=0)))
    faults += checkpoint_faults
    return Verification(
        not faults, frontier.size, frontier.root().hex(), faults, extends, audit.withheld_to or None
    )


def _open_checkpoints(
    log: Log, notes: list[str], key: Verifier | None
) -> tuple[list[TreeHead], list[Fault]]:
    heads, faults = [], []
    for note in notes:
        try:
            if not (keys := [key] if key else recorded_keys(log)):
                raise BadProof(
                    "This ledger records no key, so it is another ledger or was cut short."
                    + remedy("Give ", Option("key"), " to learn more.")
                )
            heads.append(open_checkpoint(note, keys, keys[-1].name))
        except LedgerError as error:
            faults.append(Fault("The checkpoint fails. " + error.message))
    return heads, faults


def _not_extended(head: TreeHead, size: int, proven_size: int) -> Fault:
    if head.size > size:
        return Fault(
            f"The checkpoint covers {head.size:,} events, but the log has only {size:,}.", size + 1
        )
    return Fault(
        f"The log does not extend the checkpoint of {head.size:,} events: something from position "
        f"{proven_size + 1} to {head.size} was rewritten. "
        "Earlier checkpoints would narrow that down.",
        proven_size + 1 if proven_size + 1 == head.size else None,
    )


def _check_seals(
    log: Log, roots: dict[int, bytes], audit: TextAudit, progress: Progress
) -> tuple[Frontier, list[Fault]]:
    """Check each seal and text. Fill in `roots` at each of its sizes, from the events alone."""
    frontier, first_fault = Frontier(), None
    for row in log.every_row(progress):
        fault = check_row(frontier, row)
        # Every seal after a fault may differ too, so only the first says anything.
        first_fault = first_fault or fault
        if not first_fault:
            audit.see(row[0], row[1], row[4], row[6])
        if frontier.size in roots:
            roots[frontier.size] = frontier.root()
    if not first_fault and (damage := audit.damage()):
        first_fault = Fault(damage.message, damage.position)
    if first_fault:
        return frontier, [Fault(f"{first_fault.message} {RESTORE}", first_fault.position)]
    if left := audit.left_in_place():
        again = remedy("Run ", Job("erase"), " on it again.")
        finding = f"The log says that text at position {left} was erased, but it is there."
        return frontier, [Fault(finding + again, left)]
    return frontier, [end] if (end := _check_end(log)) else []


def _check_end(log: Log) -> Fault | None:
    if log.exists and not log.head:
        return Fault(
            "The ledger has tables but no events. Unless it never had any, it was emptied.", 1
        )
    if log.projected == log.head or not structure.has_tracking(log.connection, log.schema):
        return None
    first = min(log.head, log.projected) + 1
    change = "removed from" if log.projected > log.head else "added to"
    return Fault(
        f"The log ends at position {log.head}, but its tracking is at {log.projected}. Either "
        f"events were {change} the end, from position {first}, or the tracking is wrong."
        + remedy(
            Job("rebuild"), " mends the tracking, unless the score cards show events to be lost."
        ),
        first,
    )


def _check_projections(log: Log, on_folded: Progress, on_compared: Progress) -> list[Fault]:
    fresh, live = _DigestStore(), PostgresStore(log.connection, log.schema)
    sound = [table for table in EVERY.tables if live.is_sound(table)]
    stores: dict[Table[Any], Store] = {table: live for table in INLINE.tables if table in sound}
    try:
        project(log, Projector(EVERY, fresh), progress=on_folded)
        # The monitors' rows are checked as a reader gets them. That needs all of their tables.
        if set(sound) >= set(FOLLOWING.tables) and log.projected == log.head:
            stores |= dict.fromkeys(FOLLOWING.tables, CurrentStore(log).following)
    except StoreError as error:
        return [Fault(error.message)]
    faults = [
        Fault(f"The table {table.name} was dropped or changed." + RUN_REBUILD)
        for table in EVERY.tables
        if table not in sound
    ]
    for done, (table, store) in enumerate(stores.items()):
        on_compared(done, len(stores))
        expected = fresh.digests.get(table.name, {})
        rows = chain.from_iterable(pages(store, table, {}))
        wrong = [row[0] for row in rows if expected.pop(row[0], None) != _digest(row)]
        if wrong := wrong + list(expected):
            faults.append(
                Fault(
                    f"The {table.name} projection differs from the events in "
                    f"{counted(len(wrong), 'row')}, first at {wrong[0]!r}." + RUN_REBUILD
                )
            )
    return faults


class _DigestStore(MemoryStore):
    """Keeps a row whole only if the fold will read it again, so that a large ledger fits."""

    def __init__(self) -> None:
        super().__init__()
        self.digests: dict[str, dict[str, bytes]] = {}

    def put(self, table: Table[Row], rows: Collection[Row]) -> None:
        self.digests.setdefault(table.name, {}).update((row[0], _digest(row)) for row in rows)
        if table.reread:
            super().put(table, rows)

    def remove(self, table: Table[Any], keys: Collection[str]) -> None:
        for key in keys:
            self.digests.get(table.name, {}).pop(key, None)


def _digest(row: tuple[Any, ...]) -> bytes:
    return blake2b(orjson.dumps(tuple(row)), digest_size=15).digest()
