"""The ledger at one position: its events, its governance and its projections."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.as_of import AsOf, position_of
from verdict_ledger.core.projecting import live_store, project
from verdict_ledger.domain.access import accounts
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.errors import InvalidInput, NotFound
from verdict_ledger.domain.governance import GOVERNANCE_STREAMS, Governance
from verdict_ledger.domain.items.state import FIND_OR_ADD, ITEM_STREAMS, Item, stream_of
from verdict_ledger.domain.judges.certificates import Standing
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM, TRIALS_STREAM
from verdict_ledger.domain.judges.trials import Trials
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM, SubRequirement
from verdict_ledger.domain.rounds.events import ROUND_STREAMS
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of
from verdict_ledger.domain.rubrics.state import unknown_rubric
from verdict_ledger.domain.senate import state as senate_state
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.senate.state import Senate
from verdict_ledger.domain.text import clean_id, listed
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.engine.past import PastStore
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.projections.engine.store import MemoryStore, Store
from verdict_ledger.projections.judges.standing import standings
from verdict_ledger.projections.rounds.table import round_named

ITEMS_AT_ONCE = 1_000


def load_governance(log: Log) -> Governance:
    governance = Governance()
    for record in log.streams(GOVERNANCE_STREAMS):
        governance.evolve(record)
    return governance


def load_senate(log: Log) -> Senate:
    senate = Senate()
    for record in log.streams([SENATE_STREAM]):
        senate_state.evolve(senate, record)
    return senate


class LedgerView:
    """It only reads, and always gives the same answer."""

    def __init__(self, log: Log, governance: Governance | None = None) -> None:
        """`governance` saves reading it again, for a caller who has it as of that position."""
        self.log = log
        if governance:
            self.governance = governance

    def at(self, as_of: AsOf) -> "LedgerView":
        return self if as_of is None else LedgerView(self.log.until(position_of(self.log, as_of)))

    @property
    def position(self) -> int:
        return self.log.size

    @cached_property
    def governance(self) -> Governance:
        return load_governance(self.log)

    @cached_property
    def senate(self) -> Senate:
        return load_senate(self.log)

    @cached_property
    def accounts(self) -> accounts.Accounts:
        found: accounts.Accounts = {}
        for record in self.log.streams([USERS_STREAM]):
            accounts.evolve(found, record)
        return found

    @cached_property
    def store(self) -> Store:
        log = self.log
        if log.size == log.head and (log.head or log.projected):
            return live_store(log)
        # A ledger whose tables are out of step can still be read as of an earlier position.
        if not log.size or log.projected != log.head:
            return self._refolded()
        return PastStore(live_store(log), log.size, self.items, self._refolded)

    def _refolded(self) -> Store:
        memory = MemoryStore()
        project(self.log, Projector(memory))
        return memory

    @cached_property
    def trials(self) -> Trials:
        return {record.event.trial: record for record in self.log.streams([TRIALS_STREAM])}

    @cached_property
    def certificates(self) -> list[Standing]:
        records, log = self.log.streams([CERTIFICATES_STREAM]), self.log
        return standings(live_store(log), records, log.size) if records else []

    def round(self, name: str, rubric: str | None = None) -> list[Record[Any]]:
        """Its opening and, if it has one, its closing."""
        return self.log.streams([ROUND_STREAMS + round_named(self.store, name, rubric).key])

    def versions(self, rubric: str) -> list[Scorer]:
        """A built-in rubric that is not in use yet has the one version that it would get."""
        if rubric in self.governance.rubrics:
            return self.governance.rubrics[rubric]
        if rubric in builtin_rubrics():
            return [scorer_of(builtin_rubrics()[rubric])]
        raise unknown_rubric(rubric, sorted({*self.governance.rubrics, *builtin_rubrics()}))

    def check_rubric(self, rubric: str | None) -> None:
        if rubric is not None:
            self.versions(rubric)

    def item(self, item: str, rubric: str | None = None, preferring: str | None = None) -> Item:
        item = clean_id(item, "item")
        self.check_rubric(rubric)
        rubrics = self.governance.rubrics if rubric is None else [rubric]
        found = list(self.items([stream_of(name, item) for name in rubrics]))
        found = [one for one in found if one.rubric == preferring] or found
        if len(found) > 1:
            raise InvalidInput(
                f"{item!r} exists under the rubrics {listed([one.rubric for one in found])}."
                + remedy("Choose one with ", Option("rubric"), "."),
                "rubric",
            )
        if not found:
            under = f" under rubric {rubric!r}" if rubric else ""
            when = f" as of position {self.log.size}" if self.log.size < self.log.head else ""
            raise NotFound(f"There is no item {item!r}{under}{when}." + FIND_OR_ADD)
        return found[0]

    def item_streams(self, rubric: str | None, after: int = 0) -> list[str]:
        return self.log.stream_names(stream_of(rubric, "") if rubric else ITEM_STREAMS, after)

    def items(self, streams: list[str], governance: Governance | None = None) -> Iterator[Item]:
        """Those of the items that exist, in the order given, a bounded number at a time."""
        for start in range(0, len(streams), ITEMS_AT_ONCE):
            some = streams[start : start + ITEMS_AT_ONCE]
            fold = Fold(governance or self.governance)
            fold.recall(self.log.streams(some))
            yield from (fold.items[stream] for stream in some if stream in fold.items)

    def catalogue(self) -> list[SubRequirement]:
        records = self.log.streams([CATALOGUE_STREAM])
        return list(records[-1].event.entries) if records else []
