"""`Ledger`'s methods that show items, and what waits to be done."""

from collections.abc import Mapping
from datetime import datetime

from verdict_ledger.core.arguments import check_choice, check_page
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.items.hindrances import Hindrances, hindrances_to
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import check_text
from verdict_ledger.projections.cards.card import Card, card_of
from verdict_ledger.projections.cards.queries import find_streams
from verdict_ledger.projections.cards.queue import Queue, read_queue
from verdict_ledger.projections.cards.sentences import moment
from verdict_ledger.projections.cards.summary import Summary, read_summary
from verdict_ledger.projections.cards.table import rated_by
from verdict_ledger.projections.cards.tags import checked_where
from verdict_ledger.projections.judges.standing import covers_of
from verdict_ledger.projections.reports.erasures import add_erasures, erasures_of
from verdict_ledger.projections.reports.why import Why, explain, stage_of
from verdict_ledger.services.stages import at_its_last_stage, in_every_stage, stages_meant


class Cards(Service):
    def card(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Card:
        with self._session.reading(as_of) as now:
            return card_of(_item(now, item, rubric))

    def cards(
        self,
        *,
        rubric: str | None = None,
        status: Status | None = None,
        search: str | None = None,
        rater: str | None = None,
        where: Mapping[str, str] | None = None,
        flagged: bool = False,
        requirement: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        as_of: AsOf = None,
    ) -> list[Card]:
        """Score cards, in order of rubric and id.

        `search` keeps those whose id, text, evidence, query, requirement and source hold all its
        words and quoted phrases, whatever their case and accents. `rater` keeps those that this
        rater has finished rating, `where` those with all its tags, `flagged` those with an open
        flag, and `requirement` those that name that id.
        """
        check_text(search or "", "search")
        check_text(requirement or "", "requirement")
        check_choice("status", status, Status)
        check_page(limit, offset)
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            streams = find_streams(
                now.store,
                rubric=rubric,
                status=status,
                search=search,
                rater=rater,
                limit=limit,
                offset=offset,
                tags=checked_where(now.store, rubric, where),
                flagged=flagged,
                requirement=requirement,
            )
            return [card_of(item) for item in now.items(streams)]

    def why(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Why:
        """Why an item has its status, worked out afresh from its events."""
        with self._session.reading(as_of) as now:
            found = _item(now, item, rubric)
            why = explain(found, now.governance, now.position, now.catalogue())
            if any(rating.kind == "judge" for rating in why.card.ratings):
                why.certificates.extend(covers_of(found.latest, now.certificates))
            if found.erased:
                add_erasures(why.events, erasures_of(found, now.log.streams([ERASURES_STREAM])))
            why.stages.extend(map(stage_of, in_every_stage(now, found)))
            return why

    def hindrances(self, item: str, *, rubric: str | None = None) -> Hindrances:
        """What stops whoever is acting, under the key `rate` or `reconcile`, if anything does."""
        with self._session.reading(None) as now:
            return hindrances_to(self.by, _item(now, item, rubric).latest, now.governance)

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
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return read_queue(
                now.store,
                now.governance,
                {"rubric": rubric, "rated_by": rated_by(rater)},
                limit,
                offset,
            )

    def summary(self, *, where: Mapping[str, str] | None = None, as_of: AsOf = None) -> Summary:
        """For each rubric, how many items have each status, and what waits."""
        with self._session.reading(as_of) as now:
            tags = checked_where(now.store, None, where)
            return read_summary(now.store, now.governance, now.position, tags)


def _item(now: LedgerView, item: str, rubric: str | None) -> Item:
    """If it came only later, the error says when."""
    try:
        return at_its_last_stage(now, item, rubric)
    except NotFound:
        if now.position == now.log.head:
            raise
    present = now.at(now.log.head)
    stages = stages_meant(present, item, rubric)
    first = min((stage.records[0] for stage in stages), key=lambda record: record.position)
    raise NotFound(
        f"There is no item {stages[0].id!r} as of position {now.position}. It was first recorded "
        f"at position {first.position}, on {moment(datetime.fromisoformat(first.recorded_at))}."
    )
