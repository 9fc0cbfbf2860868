"""`Ledger`'s backup and restore."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path

from verdict_ledger.adapters.files.output.writing import Output, writing
from verdict_ledger.adapters.files.proofs.archive import (
    Archive,
    ArchivedEvent,
    damaged,
    read_archive,
    write_archive,
)
from verdict_ledger.adapters.postgres.application import SealedRow
from verdict_ledger.adapters.postgres.log import PAGE, Log
from verdict_ledger.adapters.postgres.settings import lift_time_limits
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.projecting import live_store, project
from verdict_ledger.core.service import Service
from verdict_ledger.domain.errors import InvalidInput, Refused
from verdict_ledger.domain.proofs.commitments import WITHHELD, TextAudit
from verdict_ledger.domain.proofs.merkle import Frontier, leaf_data
from verdict_ledger.domain.remedies import CHECK_PLACE, Option, remedy
from verdict_ledger.projections.engine.kinds import EVERY
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.services.integrity.seals import sealed_events
from verdict_ledger.services.integrity.withholding import check_withholdable


class Archiving(Service):
    def backup(
        self, output: Output, *, without_text: bool = False, progress: Progress | None = None
    ) -> Archive:
        """Write every stored event to one file.

        Others can write meanwhile. The signing key is not in the backup.

        Args:
            output: A path, or a binary file that is open for writing. A file at that path is
                replaced only if it is an earlier backup of the same log.
            without_text: Leave out all free text, to make a copy for an outsider. The copy has the
                same root, decisions and figures.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.database.examining() as log:
            if not log.size:
                raise Refused(f"Ledger {self.name!r} has no events." + CHECK_PLACE)
            on_checked, on_written = split_progress(progress, log.size, [int(without_text), 2])
            if without_text:
                check_withholdable((*row[:5], row[6]) for row in log.every_row(on_checked))
            first_texts = log.first_texts()
            withheld = without_text or first_texts == WITHHELD
            header = Archive(self.name, log.size, log.frontier().root().hex(), withheld)
            if isinstance(output, str | PathLike):
                _check_replaceable(Path(output), log, without_text)
            with writing(output) as file:
                write_archive(
                    file,
                    header,
                    _events_to_archive(log, without_text, on_written),
                    1 if first_texts is None else 2,
                )
            return header

    def restore(self, path: str | PathLike[str], *, progress: Progress | None = None) -> Archive:
        """Fill an empty ledger from a backup.

        The events are checked against the backup's root. If anything is wrong, nothing is restored.

        Args:
            path: A file that `backup` wrote.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with (
            read_archive(path) as (header, events),
            self._session.database.writing("a restore") as log,
        ):
            if log.head or log.projected:
                raise Refused(
                    f"Ledger {self.name!r} is not empty."
                    + remedy("Name a new one with ", Option("ledger"), ".")
                )
            lift_time_limits(log.connection)
            store, frontier = live_store(log), Frontier()
            recorder = self._session.database.application.recorder
            on_appended, on_folded = split_progress(progress, header.events, [2, 3])
            with recorder.appending(log.connection) as append:
                for row in _rows_to_restore(events, frontier, header, path):
                    append(row)
                    if row[0] % PAGE == 0:
                        on_appended(row[0], header.events)
            log = Log(log.connection, log.schema, exists=True)
            log.mark_followed()
            project(log, Projector(EVERY, store), progress=on_folded)
            recorder.announce(log.connection, log.size)
            return header


def _check_replaceable(path: Path, log: Log, without_text: bool) -> None:
    if not (path.is_file() and path.stat().st_size):
        return
    with suppress(InvalidInput), read_archive(path) as (old, _):
        if without_text and not old.text_withheld:
            raise Refused(f"{path} is a backup with text. Give this copy another name.")
        if (
            0 < old.events <= log.size
            and log.roots([(0, old.events)])[0, old.events].hex() == old.root
        ):
            return
    raise Refused(f"{path} is not an earlier backup of this log. Remove it, or use another name.")


def _events_to_archive(log: Log, without_text: bool, progress: Progress) -> Iterator[ArchivedEvent]:
    for row in sealed_events(log, progress):
        yield *row[1:5], WITHHELD if without_text and row[6] is not None else row[6]
    if log.projected > log.size:
        logging.getLogger("verdict_ledger").warning(
            "The log ends at position %d, but its tracking is at %d, so this backup may lack "
            "events that were removed. Keep your earlier backups.",
            log.size,
            log.projected,
        )


def _rows_to_restore(
    events: Iterator[ArchivedEvent], frontier: Frontier, header: Archive, path: object
) -> Iterator[SealedRow]:
    """Seal each event anew, and at the end refuse a backup that does not match its header."""
    audit = TextAudit()
    for position, stored in enumerate(islice(events, max(header.events, 0) + 1), 1):
        audit.see(position, stored[0], *stored[3:])
        yield position, *stored[:4], frontier.append(leaf_data(*stored[:4])), stored[4]
    if not frontier.size or (frontier.size, frontier.root().hex()) != (header.events, header.root):
        raise damaged(
            path, f"its events do not give the root of the {header.events:,} that it lists"
        )
    if damage := audit.damage():
        raise damaged(path, damage.message[0].lower() + damage.message[1:-1])
    if audit.withheld_to and not header.text_withheld:
        raise damaged(path, "its text is withheld, and its header does not say so")
