"""Making the projections again from the events, and mending the tables around the log."""

from dataclasses import dataclass, field

from verdict_ledger.adapters.postgres import migrations, structure
from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.tables import PostgresStore, TemporaryStore
from verdict_ledger.core.catch_up import fold_tail
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.projecting import project, project_erasure
from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.domain.errors import DamagedLog, StoreError
from verdict_ledger.domain.remedies import RUN_VERIFY
from verdict_ledger.projections.cards.queries import any_changed_after
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.kinds import EVERY, FOLLOWING
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.services.integrity.seals import RESTORE, sealed_events


@dataclass(frozen=True, slots=True)
class Rebuilt:
    """What a rebuild did.

    `events` is how many events it read. `corrected` counts the rows that were missing, wrong or
    extra, and is 0 unless something outside the ledger changed them. `mended` describes any other
    damage that it found and repaired.
    """

    events: int
    corrected: int
    mended: list[str] = field(default_factory=list)


def rebuild(database: Database, progress: Progress | None) -> Rebuilt:
    """Fold into temporary tables while others write, then lock, catch up and copy the changes."""
    with database.examining() as log:
        if not log.exists:
            return Rebuilt(0, 0)
        if log.row_count() != log.head:
            raise DamagedLog(
                "Rows were removed from the log, or put in beside its events." + RUN_VERIFY
            )
    with database.transaction() as connection:
        before_lock = database.examined(connection)
        fresh = TemporaryStore(connection)
        for table in EVERY.tables:
            fresh.create(table, indexed=False)
        projector = Projector(EVERY, fresh)
        on_folded, on_copied = split_progress(progress, before_lock.size, [4, 1])
        project(before_lock, projector, progress=on_folded)
        with database.locking(connection, "a rebuild"):
            log = database.examined(connection)
            project(log, projector, before_lock.size)
            # The pages above may have been read before an erasure that has since come.
            for record in log.streams([ERASURES_STREAM]):
                if record.position > before_lock.size:
                    project_erasure(log, fresh, projector.governance, record.event.positions)
            return _mend(log, fresh, on_copied)


def _mend(log: Log, fresh: PostgresStore, progress: Progress) -> Rebuilt:
    """Repair the tables around the log, and make the projections equal to the `fresh` ones."""
    live, corrected, mended = PostgresStore(log.connection, log.schema), 0, []
    if live.is_sound(CARDS) and any_changed_after(live, log.head):
        # Going on would erase the sign that the log was cut short.
        raise DamagedLog(
            f"The log ends at position {log.head}, but the score cards reflect later events, so "
            f"those were removed. {RESTORE}"
        )
    for damage in structure.damage_to(log.connection, log.schema):
        log.connection.execute(damage.repair)
        mended.append(damage.description)
    version = migrations.known_version(log.connection, log.schema)
    migrations.migrate(log.connection, log.schema, version)
    # An earlier release's table may look sound, and still have other indexes and statistics.
    migrated = version < len(migrations.STEPS)
    followed = log.hold_monitors()
    log.mark_followed()
    if not migrated and all(map(live.is_sound, FOLLOWING.tables)):
        # Rows that are merely behind are not wrong, so they catch up before they are compared.
        try:
            fold_tail(log, followed, live)
        except StoreError:
            if not mended:
                mended.append("The monitors' rows or their position were changed.")
    for done, table in enumerate(EVERY.tables):
        progress(done, len(EVERY.tables))
        if migrated or not live.is_sound(table):
            live.drop(table)
            live.create(table)
            if not migrated:
                mended.append(f"The table {table.name} was dropped or changed.")
        differing = live.take_from(fresh, table)
        corrected += 0 if migrated else differing
        fresh.drop(table)
    if log.projected != log.head:
        change = "removed from" if log.projected > log.head else "added to"
        mended.append(
            f"The tracking was at position {log.projected}, and the log ends at {log.head}. Only "
            f"a checkpoint or a backup can show that no events were {change} its end."
        )
    if corrected or mended or migrated:
        # Something was changed from outside. If it was an event, the old rows are the true ones, so
        # check the seals. A bad seal raises, which undoes the rebuild.
        for _ in sealed_events(log):
            pass
    log.mark_projected()
    progress(1, 1)
    return Rebuilt(log.size, corrected, mended)
