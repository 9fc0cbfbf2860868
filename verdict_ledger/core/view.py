"""The ledger at one position: its events, its governance and its projections."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.as_of import AsOf, position_of
from verdict_ledger.core.catch_up import CurrentStore
from verdict_ledger.core.progress import Progress, in_batches
from verdict_ledger.core.projecting import project
from verdict_ledger.core.states import accounts_at, governance_at, library_at, retests_at, senate_at
from verdict_ledger.domain.access.accounts import Accounts, User, user_named
from verdict_ledger.domain.documents.events import TEXT_STREAMS
from verdict_ledger.domain.documents.library import Library
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.withdrawn import with_withdrawn
from verdict_ledger.domain.errors import AmbiguousItem, NotFound
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.imports.events import WITHDRAWALS_STREAM, ImportWithdrawn
from verdict_ledger.domain.items.state import FIND_OR_ADD, ITEM_STREAMS, Item, stream_of
from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM, TRIALS_STREAM
from verdict_ledger.domain.judges.restoring import found_changed
from verdict_ledger.domain.judges.trials import Trials
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM, SubRequirement
from verdict_ledger.domain.retests.bearing import with_retests
from verdict_ledger.domain.retests.outcome import RetestOutcome, outcome_of
from verdict_ledger.domain.retests.state import Retest, Retests, unended_of
from verdict_ledger.domain.rounds.events import ROUND_STREAMS
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.rubrics.state import unknown_rubric
from verdict_ledger.domain.senate.state import Senate
from verdict_ledger.domain.text import clean_id, listed
from verdict_ledger.projections.documents.tracing import Tracer
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.engine.kinds import EVERY
from verdict_ledger.projections.engine.past import PastStore
from verdict_ledger.projections.engine.projector import Projector
from verdict_ledger.projections.engine.store import MemoryStore, Store
from verdict_ledger.projections.judges.lapses import standings
from verdict_ledger.projections.papers.table import read_names
from verdict_ledger.projections.rounds.table import round_named
from verdict_ledger.projections.withdrawals.table import past_ratings

# Most retests have their result within this many items, so the rest need not be read.
RETESTED_AT_ONCE = 80


class LedgerView:
    """A read-only view, which gives the same answer however often it is asked."""

    def __init__(self, log: Log, present: "LedgerView | None" = None) -> None:
        """A view of the past is given the `present` view, to share the tail that it has folded."""
        self.log = log
        self._present = present
        self._outcomes: dict[str, RetestOutcome] = {}

    def at(self, as_of: AsOf) -> "LedgerView":
        if as_of is None:
            return self
        return LedgerView(self.log.until(position_of(self.log, as_of)), self)

    @property
    def position(self) -> int:
        return self.log.size

    @cached_property
    def governance(self) -> Governance:
        return governance_at(self.log)

    @cached_property
    def senate(self) -> Senate:
        return senate_at(self.log)

    @cached_property
    def accounts(self) -> Accounts:
        return accounts_at(self.log)

    def user(self, name: str) -> User:
        return user_named(self.accounts, name, self.senate.members, self.retests)

    @cached_property
    def current(self) -> CurrentStore:
        """The rows as of the end of the log, whatever this view's position."""
        return self._present.current if self._present else CurrentStore(self.log)

    def save_tail(self, database: Database) -> None:
        """Once the transaction is over, store whatever was folded to answer it."""
        if "current" in self.__dict__:
            self.current.save(database)

    @cached_property
    def store(self) -> Store:
        log = self.log
        if log.size == log.head and (log.head or log.projected):
            return self.current
        # A ledger whose tables are out of step can still be read as of an earlier position.
        if not log.size or log.projected != log.head:
            return self._refolded()
        items = partial(self.items, withdrawn=True)
        return PastStore(self.current, log.size, items, self._refolded)

    def _refolded(self) -> Store:
        memory = MemoryStore()
        project(self.log, Projector(EVERY, memory))
        return memory

    @cached_property
    def trials(self) -> Trials:
        return {record.event.trial: record for record in self.log.streams([TRIALS_STREAM])}

    @cached_property
    def retests(self) -> Retests:
        return retests_at(self.log)

    def retest_outcome(self, retest: Retest) -> RetestOutcome:
        if retest.name not in self._outcomes:
            self._outcomes[retest.name] = self._outcome_of(retest)
        return self._outcomes[retest.name]

    def _outcome_of(self, retest: Retest) -> RetestOutcome:
        streams, step = list(retest.drawn), RETESTED_AT_ONCE
        pages = (streams[start : start + step] for start in range(0, len(streams), step))
        items = (item for page in pages for item in self.items(page, withdrawn=True))
        scorer = self.scorer_of(retest)
        return outcome_of(retest, scorer, items, self.library if scorer.rubric.reads else None)

    def open_retests_of(self, person: str) -> list[Retest]:
        """A person's open retests. It reads nothing unless one of theirs has yet to end."""
        return [r for r in unended_of(self.retests, person) if self.retest_outcome(r).open]

    def scorer_of(self, retest: Retest) -> Scorer:
        return self.versions(retest.event.rubric)[retest.event.rubric_version - 1]

    @cached_property
    def alerts(self) -> list[Alert]:
        """Every alert, open or closed, with what retests say of it."""
        return [*map(self.with_retests, self.alerts_without_retests)]

    @cached_property
    def alerts_without_retests(self) -> list[Alert]:
        return with_withdrawn(read_alerts(self.store), partial(past_ratings, self.store))

    def with_retests(self, alert: Alert) -> Alert:
        scorer = self.versions(alert.rubric)[alert.rubric_version - 1]
        return with_retests(alert, scorer, self.retests, self.retest_outcome)

    @cached_property
    def certificates(self) -> list[CertificateState]:
        if not (records := self.log.streams([CERTIFICATES_STREAM])):
            return []
        changed = [one for one in self.retests.values() if found_changed(one, self.retest_outcome)]
        return standings(self.current, records, changed, self.position, self.log.head)

    def round(self, name: str, rubric: str | None = None) -> list[Record[Any]]:
        """A round's opening event and, if it has one, its closing event."""
        return self.log.streams([ROUND_STREAMS + round_named(self.store, name, rubric).key])

    def versions(self, rubric: str) -> list[Scorer]:
        """A rubric's versions. An unused built-in rubric has the one version that it would get."""
        if rubric in self.governance.rubrics:
            return self.governance.rubrics[rubric]
        if rubric in builtin_rubrics():
            return [scorer_of(builtin_rubrics()[rubric])]
        raise unknown_rubric(rubric, sorted({*self.governance.rubrics, *builtin_rubrics()}))

    def check_rubric(self, rubric: str | None) -> None:
        if rubric is not None:
            self.versions(rubric)

    def item(
        self,
        item: str,
        rubric: str | None = None,
        preferring: str | None = None,
        *,
        withdrawn: bool = False,
    ) -> Item:
        """Find an item by its id, or raise.

        If several rubrics have the id, `preferring` names the one to choose. With `withdrawn`, an
        item that was withdrawn will do, if no other has that id.
        """
        item = clean_id(item, "item")
        self.check_rubric(rubric)
        rubrics = self.governance.rubrics if rubric is None else [rubric]
        found = self.items_called(item, rubrics)
        found = [one for one in found if one.revisions] or found
        if found and found[0].withdrawn and not withdrawn:
            raise found[0].not_found()
        found = [one for one in found if one.rubric == preferring] or found
        if len(found) > 1:
            names = [one.rubric for one in found]
            raise AmbiguousItem(
                f"{item!r} exists under the rubrics {listed(names)}."
                + remedy("Choose one with ", Option("rubric"), "."),
                names,
            )
        if not found and not self.log.head:
            raise NotFound(
                f"There is no item {item!r}, as this ledger has no events. Check the ledger's name."
            )
        if not found:
            under = f" under rubric {rubric!r}" if rubric else ""
            when = f" as of position {self.log.size}" if self.log.size < self.log.head else ""
            raise NotFound(f"There is no item {item!r}{under}{when}." + FIND_OR_ADD)
        return found[0]

    def items_called(self, name: str, rubrics: Iterable[str]) -> list[Item]:
        """The item of that id under each rubric, withdrawn or not. Any id of a paper will do."""
        streams = [stream_of(rubric, name) for rubric in rubrics]
        found = [*self.items(streams, withdrawn=True)]
        if any(one.revisions for one in found) or not (meant := self.papers_meant(streams)):
            return found
        return [*self.items([*meant.values()], withdrawn=True)]

    def papers_meant(self, streams: list[str]) -> dict[str, str]:
        """Map each stream that is named after another id of a paper to that paper's stream."""
        names_by_rubric: dict[str, list[str]] = {}
        for _, rubric, name in (stream.split("/", 2) for stream in streams):
            names_by_rubric.setdefault(rubric, []).append(name)
        meant = {}
        for rubric in names_by_rubric.keys() & self.governance.rubrics.keys():
            names = read_names(
                self.store, in_order(self.governance, rubric), names_by_rubric[rubric]
            )
            for name in names_by_rubric[rubric] if names.papers else ():
                if (paper := names.paper_called(name)) and paper != name:
                    meant[stream_of(rubric, name)] = stream_of(rubric, paper)
        return {stream: meant[stream] for stream in streams if stream in meant}

    def item_streams(self, rubric: str | None, after: int = 0) -> list[str]:
        return self.log.stream_names(stream_of(rubric, "") if rubric else ITEM_STREAMS, after)

    def items(
        self,
        streams: list[str],
        governance: Governance | None = None,
        *,
        withdrawn: bool = False,
        progress: Progress | None = None,
    ) -> Iterator[Item]:
        """Those of the items that exist, in the order given, a bounded number at a time.

        With `withdrawn`, also those of which a withdrawal left nothing. They have no revisions.
        """
        for chunk in in_batches(streams, progress):
            fold = Fold(governance or self.governance)
            fold.recall(self.log.streams(chunk))
            found = (fold.items[stream] for stream in chunk if stream in fold.items)
            yield from (item for item in found if item.revisions or withdrawn)

    @cached_property
    def library(self) -> Library:
        return library_at(self.log)

    @property
    def tracer(self) -> Tracer:
        return Tracer(self.store, self.governance, self.library)

    def pages_of(self, digest: str) -> list[str]:
        """A document's text. Nothing else loads it."""
        return list(self.log.streams([TEXT_STREAMS + digest])[-1].event.pages)

    def catalogue(self) -> list[SubRequirement]:
        records = self.descriptions([CATALOGUE_STREAM])
        return list(records[-1].event.entries) if records else []

    def descriptions(self, streams: Collection[str]) -> list[Record[Any]]:
        """The events of catalogues, sources or numbered rows, less those that were withdrawn."""
        records = self.log.streams([*streams, WITHDRAWALS_STREAM])
        withdrawals = [r for r in records if r.originator_id == WITHDRAWALS_STREAM]
        left_out = {at for r in withdrawals for at in (r.position, *(r.event.positions or ()))}
        return [record for record in records if record.position not in left_out]

    @cached_property
    def withdrawals(self) -> list[Record[ImportWithdrawn]]:
        return self.log.streams([WITHDRAWALS_STREAM])
