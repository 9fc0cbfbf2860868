"""A rehearsal decides an import's commands without writing, so one bad row can refuse them all."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice, starmap
from typing import Any

from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.packing import Packed, unpack
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.core.progress import ITEMS_AT_ONCE
from verdict_ledger.core.session import Session
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.errors import LedgerError
from verdict_ledger.domain.items.commands import Command
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.projections.cards.queries import any_items
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import AnyOf, Table, Where
from verdict_ledger.projections.withdrawals.table import WITHDRAWN
from verdict_ledger.services.imports.other_stages import execute_without_erased

# Each command that is refused, and why.
Refusals = list[tuple[Command, str]]


def execute(
    work: UnitOfWork, offered: Collection[Rubric], chunk: list[Command]
) -> list[CommandResult | LedgerError]:
    """Decide a batch of commands, after adopting any rubrics that the import brings."""
    # An empty batch adopts nothing.
    for rubric in offered if chunk else ():
        work.use_rubric(rubric.name, rubric)
    return execute_without_erased(work, chunk)


def refusals_in(chunk: list[Command], outcomes: list[CommandResult | LedgerError]) -> Refusals:
    pairs = zip(chunk, outcomes, strict=True)
    return [(command, each.message) for command, each in pairs if isinstance(each, LedgerError)]


def items_at_risk(session: Session, commands: Spool, context: Context) -> Iterator[int]:
    """The id hash of each item on which a rule could refuse a command.

    The other items need no rehearsal. A table's reader checks each cell as the rules do, so all
    that can still go wrong is a clash with the ledger or with another row. A new item whose
    commands are routine (see `Spool.items`) can have neither. Any new rule that can refuse such an
    item must be allowed for here.
    """
    items = commands.items()
    with session.reading() as now:
        cells_suffice = set(context.formats) == {"table"} and not (
            now.governance.suspended or context.has_older_scores or context.tagging.may_be_refused
        )
        tables: list[Table[Any]] = [CARDS] if any_items(now.store, commands.rubrics) else []
        tables += [WITHDRAWN] if now.withdrawals else []
        while batch := list(islice(items, ITEMS_AT_ONCE)):
            wanted: Where = {"key": AnyOf([each[1] for each in batch])}
            known = {key for t in tables for key in now.store.tally(t, ["key"], wanted)}
            for id_hash, stream, routine in batch:
                if (stream,) in known or not (routine and cells_suffice):
                    yield id_hash


@dataclass(frozen=True)
class Rehearsal:
    """Decides a chunk of whole items. Chunks are independent, so a worker process can take some."""

    session: Session
    offered: list[Rubric]

    def __reduce__(self) -> tuple[object, ...]:
        """Leave out the caller's clock, which may not pickle. A rehearsal records no time."""
        session = replace(self.session, given_name=self.session.by, clock=None)
        return Rehearsal, (session, self.offered)

    def __call__(self, packed: list[Packed]) -> Refusals:
        chunk = [*starmap(unpack, packed)]
        with self.session.rehearsing() as work:
            return refusals_in(chunk, execute(work, self.offered, chunk))
