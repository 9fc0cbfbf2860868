"""Deciding a chunk of an import without writing. Whole items need no order, so workers share it."""

from collections.abc import Collection
from dataclasses import dataclass

from verdict_ledger.adapters.files.scratch.packing import unpack
from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.core.projecting import project_anew
from verdict_ledger.core.session import Session
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.errors import LedgerError
from verdict_ledger.domain.items.commands import Command
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.services.imports.other_stages import execute_without_erased

# Each command that is refused, and why.
Refusals = list[tuple[Command, str]]


def execute(
    work: UnitOfWork, offered: Collection[Rubric], chunk: list[Command]
) -> list[CommandResult | LedgerError]:
    for rubric in offered:
        work.use_rubric(rubric.name, rubric)
    return execute_without_erased(work, chunk)


def refusals_in(chunk: list[Command], outcomes: list[CommandResult | LedgerError]) -> Refusals:
    pairs = zip(chunk, outcomes, strict=True)
    return [(command, each.message) for command, each in pairs if isinstance(each, LedgerError)]


@dataclass(frozen=True)
class Rehearsal:
    session: Session
    offered: list[Rubric]

    def __reduce__(self) -> tuple[object, ...]:
        """A worker connects for itself."""
        own, database = self.session, self.session.database
        return _connected, (database.reached, database.ledger, own.by, own.channel, self.offered)

    def __call__(self, packed: list[bytes]) -> Refusals:
        chunk = [*map(unpack, packed)]
        with self.session.rehearsing() as work:
            return refusals_in(chunk, execute(work, self.offered, chunk))


def _connected(place: str, ledger: str, by: str, channel: str, offered: list[Rubric]) -> Rehearsal:
    return Rehearsal(Session(Database(place, ledger, project_anew, 0), by, channel, None), offered)
