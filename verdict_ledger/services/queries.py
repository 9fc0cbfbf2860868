"""`Ledger`'s methods that only read. Each takes `as_of`: a position, a time or a date."""

from collections.abc import Collection, Generator
from typing import get_args

from verdict_ledger.adapters.postgres.log import PAGE
from verdict_ledger.core.session import Session
from verdict_ledger.core.view import AsOf
from verdict_ledger.domain.errors import InvalidInput, NotFound, quoted
from verdict_ledger.domain.rubrics.model import Kind, Status
from verdict_ledger.domain.text import check_text, listed
from verdict_ledger.projections.agreement.report import Agreement, Basis, ask, read_agreement
from verdict_ledger.projections.cards.card import Card, card_of
from verdict_ledger.projections.cards.queue import Queue, read_queue
from verdict_ledger.projections.cards.summary import Summary, read_summary
from verdict_ledger.projections.cards.table import CARDS, rated_by
from verdict_ledger.projections.cards.tasks import Task, Workload, draw, read_workload, task_of
from verdict_ledger.projections.drift.report import DriftReport, read_drift
from verdict_ledger.projections.engine.store import Holding, Where
from verdict_ledger.projections.reports.coverage import (
    Coverage,
    CoverageSummary,
    coverage_of,
    summarise,
)
from verdict_ledger.projections.reports.gaps import Gaps, read_gaps
from verdict_ledger.projections.reports.narration import LogEntry, log_entry
from verdict_ledger.projections.reports.why import Why, explain


class Queries(Session):
    def card(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Card:
        with self._reading(as_of) as now:
            return card_of(now.item(item, rubric))

    def cards(
        self,
        *,
        rubric: str | None = None,
        status: Status | None = None,
        search: str | None = None,
        rater: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        as_of: AsOf = None,
    ) -> list[Card]:
        """Score cards, in order of rubric and id.

        `search` keeps those whose id, text, query, requirement and source hold all its words, and
        `rater` those that this rater has finished rating.
        """
        words = Holding(check_text(search, "search").casefold().split()[:50]) if search else None
        check_choice("status", status, Status)
        check_page(limit, offset)
        with self._reading(as_of) as now:
            now.check_rubric(rubric)
            where: Where = {
                "rubric": rubric,
                "status": status,
                "words": words,
                "rated_by": rated_by(rater),
            }
            rows = now.store.select(CARDS, where, limit=limit, offset=offset)
            return [card_of(item) for item in now.items([row.key for row in rows])]

    def task(self, item: str, *, rubric: str | None = None) -> Task:
        """An item as whoever is acting may see it before rating: nothing that others have said."""
        with self._reading() as now:
            return task_of(now.item(item, rubric), self.by, now.catalogue())

    def next_task(self, *, rubric: str | None = None, after: str | None = None) -> Task | None:
        """An item that they have not finished, drawn by their name and the item `after`."""
        with self._reading() as now:
            now.check_rubric(rubric)
            drawn = now.items(draw(now.store, self.by, rubric, after))
            return next((task_of(item, self.by, now.catalogue()) for item in drawn), None)

    def workload(self) -> list[Workload]:
        """Under each rubric, how many items whoever is acting has rated."""
        with self._reading() as now:
            return read_workload(now.store, self.by)

    def why(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Why:
        """Why an item has its status, worked out afresh from its events."""
        with self._reading(as_of) as now:
            return explain(now.item(item, rubric), now.governance, now.log.size)

    def queue(
        self,
        *,
        rubric: str | None = None,
        rater: str | None = None,
        limit: int | None = 1_000,
        offset: int = 0,
        as_of: AsOf = None,
    ) -> Queue:
        """Open flags, then borderline items, then those that need re-rating, then pending ones."""
        check_page(limit, offset)
        with self._reading(as_of) as now:
            now.check_rubric(rubric)
            return read_queue(
                now.store,
                now.governance,
                {"rubric": rubric, "rated_by": rated_by(rater)},
                limit,
                offset,
            )

    def log(
        self,
        *,
        item: str | None = None,
        rubric: str | None = None,
        after: int = 0,
        limit: int | None = None,
        as_of: AsOf = None,
    ) -> list[LogEntry]:
        """Events in order, from the one after a position."""
        check_page(limit, after)
        with self._reading(as_of) as now:
            if item is None:
                records = now.log.between(after, now.log.size if limit is None else after + limit)
            else:
                records = [r for r in now.item(item, rubric).records if r.position > after][:limit]
            return [log_entry(record) for record in records]

    def follow(
        self, *, item: str | None = None, rubric: str | None = None, after: int = 0
    ) -> Generator[LogEntry, None, None]:
        """Every event after a position, once and in order, waiting for new ones for ever."""
        check_page(None, after)
        with self._database.listening() as wait:
            while True:
                if entries := self.log(item=item, rubric=rubric, after=after, limit=PAGE):
                    yield from entries
                    after = entries[-1].position
                else:
                    wait()

    def position(self, *, as_of: AsOf = None) -> int:
        """The position of the last event, or 0 if there is none."""
        with self._reading(as_of) as now:
            return now.log.size

    def summary(self, *, as_of: AsOf = None) -> Summary:
        """For each rubric, how many items have each status, and what waits."""
        with self._reading(as_of) as now:
            return read_summary(now.store, now.governance, now.log.size)

    def gaps(self, *, rubric: str = "evidence", as_of: AsOf = None) -> Gaps:
        """Each sub-requirement of the catalogue, those most in need of evidence first."""
        with self._reading(as_of) as now:
            now.check_rubric(rubric)
            if not (catalogue := now.catalogue()):
                raise NotFound(
                    "Gaps are measured against a requirement catalogue, and this ledger has none. "
                    "Add one with `vledger import pillar_definitions.json`."
                )
            return read_gaps(now.store, rubric, catalogue)

    def coverage(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Coverage:
        """One query: its scores, bands, refinements, next action and trend."""
        with self._reading(as_of) as now:
            return coverage_of(now.item(item, rubric, preferring="coverage"))

    def coverage_summary(self, *, rubric: str = "coverage", as_of: AsOf = None) -> CoverageSummary:
        """Every query, and the mean of each score."""
        with self._reading(as_of) as now:
            return summarise(now.versions(rubric)[-1], now.items(now.item_streams(rubric)))

    def agreement(
        self,
        rubric: str,
        *,
        dimension: str | None = None,
        raters: Collection[str] | None = None,
        kind: Kind | None = None,
        basis: Basis = "independent",
        as_of: AsOf = None,
    ) -> Agreement:
        """Every coefficient that applies, on the verdict or on one dimension."""
        check_choice("kind", kind, Kind)
        check_choice("basis", basis, Basis)
        raters = [name.strip() for name in raters.split(",")] if isinstance(raters, str) else raters
        with self._reading(as_of) as now:
            versions = now.versions(rubric)
            question = ask(versions[-1], dimension, basis, raters, kind)
            return read_agreement(now.store, versions, question)

    def drift(self, *, rubric: str | None = None, as_of: AsOf = None) -> DriftReport:
        """All alerts, open and closed, and every monitored series."""
        with self._reading(as_of) as now:
            now.check_rubric(rubric)
            return read_drift(now.store, rubric)


def check_choice(field: str, value: object, choices: object) -> None:
    if value is not None and value not in get_args(choices):
        allowed = listed(list(get_args(choices)), "or")
        raise InvalidInput(f"{field} cannot be {quoted(value)}. Allowed: {allowed}.", field)


def check_page(limit: int | None, offset: int) -> None:
    if not (0 <= (limit or 0) < 2**62 and 0 <= offset < 2**62):
        raise InvalidInput(
            "A limit, offset or position must be 0 or more, and below 2**62.", "limit"
        )
