"""`Ledger`'s methods that show items, and what waits to be done."""

from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from itertools import islice

from verdict_ledger.core.arguments import check_choice, check_page
from verdict_ledger.core.as_of import AsOf, Moment, start_of
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.checking import source_of
from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.domain.errors import NotFound, bad_option
from verdict_ledger.domain.handles import spelling_among, unknown_rater
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.hindrances import Hindrances, hindrances_to
from verdict_ledger.domain.items.rated_since import Since, rated_since
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.status import finished_raters
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.remedies import Option
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import check_text, clean_handle
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.projections.cards.card import Card, card_of
from verdict_ledger.projections.cards.queue import Queue, Reason, read_queue
from verdict_ledger.projections.cards.searching import spellings_of, terms_of
from verdict_ledger.projections.cards.sentences import moment
from verdict_ledger.projections.cards.summary import Summary, read_summary
from verdict_ledger.projections.cards.table import CARDS, FLAGGED, rated_by
from verdict_ledger.projections.cards.tags import checked_where, known_tags
from verdict_ledger.projections.documents.tracing import EXCLUDED
from verdict_ledger.projections.engine.handles import first_spellings
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import Above, Containing, Where
from verdict_ledger.projections.judges.standing import covers_of
from verdict_ledger.projections.judges.table import item_id_in
from verdict_ledger.projections.reports.narration import LogEntry, log_entry
from verdict_ledger.projections.reports.redo import redo_notes
from verdict_ledger.projections.reports.why import (
    Why,
    add_other_events,
    as_source,
    erasures_of,
    explain,
    stage_of,
)
from verdict_ledger.projections.work.worklist import (
    QueueRows,
    Standpoints,
    Worklist,
    standpoints_of,
)
from verdict_ledger.services.case_items import cards_of_case
from verdict_ledger.services.stages import at_its_last_stage, in_every_stage, stages_meant


class Cards(Service):
    def card(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Card:
        """Get an item's card: its text, ratings, flags and status.

        Args:
            item: The item's id.
            rubric: The rubric's name. Needed only if the id exists under several unrelated rubrics.
                Among the stages of one review, the default is the last that the item reached.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return cards_of(now, [_find_item(now, item, rubric)])[0]

    def cards(
        self,
        *,
        rubric: str | None = None,
        status: Status | None = None,
        search: str | None = None,
        case: str | None = None,
        rater: str | None = None,
        since: Moment | None = None,
        also_rated_by: str | None = None,
        where: Wanted | None = None,
        flagged: bool = False,
        requirement: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        as_of: AsOf = None,
        progress: Progress | None = None,
    ) -> list[Card]:
        """List the cards of the items that meet every condition given, by rubric and id.

        Args:
            rubric: Only this rubric's items. The default is every rubric.
            status: Only items with this status: `pending`, `scored`, `approved`, `rejected` or
                `disputed`.
            search: Only items that hold each of these words, and each phrase in double quotes. It
                looks in the id, text, evidence, query, conversation, requirement id, source and
                citation, and ignores case and accents. A DOI or PubMed id may be a link.
            case: Only the items that this Senate case had redone, or else its decisions at risk.
            rater: Only items whose latest revision this rater has finished rating.
            since: With `rater`, only ratings from this position, time or date on. A date means the
                start of that day in UTC.
            also_rated_by: A second rater, who must have finished rating the item too.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            flagged: Only items with an open flag.
            requirement: Only claims that name this requirement id.
            limit: The most items to list. The default is all.
            offset: How many items to skip first.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_text(search or "", "search")
        check_text(requirement or "", "requirement")
        check_choice("status", status, Status)
        check_page(limit, offset)
        if since is not None and rater is None:
            raise bad_option("since", "goes only with ", Option("rater"), ".")
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            wanted: Where = {
                "rubric": rubric,
                "status": status,
                "tags": with_tags(checked_where(now.store, rubric, where)),
                "queue": FLAGGED if flagged else None,
                "requirement": requirement,
                "words": Containing([*map(spellings_of, terms_of(search))]) if search else None,
                "rated_by": rated_by(
                    None if rater is None else _known_rater(now, rater), also_rated_by
                ),
                **({} if case is None else cards_of_case(now, case)),
            }
            if rater is None or since is None:
                rows = now.store.select(CARDS, wanted, limit=limit, offset=offset)
                return cards_of(now, now.items([row.key for row in rows], progress=progress))
            found = _rated_since(now, wanted, rater, start_of(now.log, since), progress)
            end = None if limit is None else offset + limit
            return cards_of(now, islice(found, offset, end))

    def why(self, item: str, *, rubric: str | None = None, as_of: AsOf = None) -> Why:
        """Explain how an item got its status, from its own events.

        Args:
            item: The item's id.
            rubric: The rubric's name. Needed only if the id exists under several unrelated rubrics.
                Among the stages of one review, the default is the last that the item reached.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            found = _find_item(now, item, rubric)
            why = explain(found, now.governance, now.position, now.catalogue())
            if any(rating.kind == "judge" for rating in why.card.ratings):
                why.certificates.extend(covers_of(found.latest, now.certificates))
            if found.erased:
                add_other_events(why.events, erasures_of(found, now.log.streams([ERASURES_STREAM])))
            why.redone.extend(redo_notes(now.store, found))
            why.stages.extend(map(stage_of, in_every_stage(now, found)))
            return _with_paper_or_documents(now, found, why)

    def hindrances(self, item: str, *, rubric: str | None = None) -> Hindrances:
        """Find out what would stop you from rating or reconciling an item.

        The answer has a sentence under the key `rate`, `reconcile` or both. It is empty if nothing
        would stop you.

        Args:
            item: The item's id.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
        """
        with self._session.reading(None) as now:
            return hindrances_to(self.by, _find_item(now, item, rubric).latest, now.governance)

    def queue(
        self,
        *,
        rubric: str | None = None,
        rater: str | None = None,
        limit: int | None = 1_000,
        offset: int = 0,
        as_of: AsOf = None,
    ) -> Queue:
        """List the items that wait for a person.

        Flagged items come first, then borderline ones that no person has rated, then those that
        need re-rating, then pending ones. Within each group, the oldest comes first.

        Args:
            rubric: Only this rubric's items. The default is every rubric.
            rater: Only items that this rater has finished rating.
            limit: The most items to list, or None for all.
            offset: How many items to skip first.
            as_of: A position, time or date to answer as of. The default is now.
        """
        check_page(limit, offset)
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            wanted: Where = {"rubric": rubric, "rated_by": rated_by(rater)}
            return read_queue(now.store, now.governance, wanted, limit, offset)

    def summary(self, *, where: Wanted | None = None, as_of: AsOf = None) -> Summary:
        """Count each rubric's items by status, and by their reason for being in the queue.

        Args:
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            tags = checked_where(now.store, None, where)
            return read_summary(now.store, now.governance, now.position, tags)

    def tags(self, *, rubric: str | None = None, as_of: AsOf = None) -> dict[str, list[str]]:
        """List the names of the tags in use, each with its values.

        Args:
            rubric: Only the tags of this rubric's items. The default is every rubric.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            known = known_tags(now.store, rubric)
            return {name: sorted(known[name]) for name in sorted(known)}

    def worklist(
        self,
        *,
        rubric: str | None = None,
        reason: Reason | None = None,
        rater: str | None = None,
        hidden_flags: Collection[str] = (),
        after: str | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> Worklist:
        """Get a page of the queue for a reconciler, with each item's text and open flags.

        Args:
            rubric: Only this rubric's items. The default is every rubric.
            reason: Only items that wait for this reason: `flagged`, `borderline`, `needs_rerating`
                or `pending`.
            rater: Only items that this rater has finished rating.
            hidden_flags: The reasons of any flags to leave out, such as those that a blind rater
                may not see.
            after: Only items that were added after the item with this id.
            limit: The most items to list. With 0, the answer has only the counts.
            offset: How many items to skip first.
        """
        check_choice("reason", reason, Reason)
        check_page(limit, offset)
        with self._session.reading() as now:
            now.check_rubric(rubric)
            queue = QueueRows(now.store, {"rated_by": rated_by(rater)}, hidden_flags)
            since = _added_at(now.item(after, rubric, withdrawn=True)) if after else 0
            rows = queue.select(rubric, reason, since, limit, offset) if limit else []
            reasons = {row.key: why for row, why in rows}
            items = now.items(list(reasons))
            entries = [
                queue.waiting(item, reasons[item.stream], self.by, now.governance) for item in items
            ]
            return Worklist(entries, queue.counts())

    def standpoints(self, item: str, *, rubric: str | None = None) -> Standpoints:
        """Show who gave which score on an item, what is settled, and whether you may reconcile it.

        Args:
            item: The item's id.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
        """
        with self._session.reading() as now:
            return standpoints_of(now.item(item, rubric), self.by, now.governance)


def cards_of(now: LedgerView, items: Iterable[Item]) -> list[Card]:
    """The items' cards, with `paper_excluded`, which an item's own events cannot tell."""
    cards = [(card_of(item), item.revisions and source_of(item.latest)) for item in items]
    sources = {source for _, source in cards if source}
    excluded = now.tracer.excluded_among(sources) if sources else ()
    return [replace(card, paper_excluded=(source or None) in excluded) for card, source in cards]


def _with_paper_or_documents(now: LedgerView, item: Item, why: Why) -> Why:
    """Add a claim's paper and that paper's decision, or else a paper's documents."""
    paper, source = None, source_of(item.latest) if item.revisions else None
    if source and (decided := now.tracer.decisions([source]).get(source)):
        stages = now.items([stream_of(decided.rubric, decided.item)], withdrawn=True)
        paper = next(map(as_source, stages), None)
    elif now.library.known and not source:
        name = now.tracer.name_of(item)
        add_other_events(why.events, now.library.history.get(item.id, ()))
        why.documents.extend(deepcopy(now.tracer.documents_of([name])[name]))
    excluded = bool(paper and paper.status in EXCLUDED)
    card = replace(why.card, paper_excluded=excluded)
    return replace(why, card=card, paper=paper, paper_excluded=excluded)


def had_rated(ledger: Service, item: str, rubric: str | None) -> bool:
    """Whether whoever is acting had finished rating an item when it was withdrawn."""
    with ledger._session.reading() as now:
        found = at_its_last_stage(now, item, rubric)
    then = as_it_was(found, found.position - 1) if found.withdrawn else found
    return bool(spelling_among(ledger.by, finished_raters(then.latest)))


def ids_of_same_paper(ledger: Service, name: str) -> set[str]:
    """That id, and the main id of any paper that is also known by it."""
    with ledger._session.reading() as now:
        meant = now.papers_meant([stream_of(rubric, name) for rubric in now.governance.rubrics])
    return {name, *map(item_id_in, meant.values())}


def entries_at(ledger: Service, positions: list[int]) -> list[LogEntry]:
    with ledger._session.reading() as now:
        return [log_entry(record) for record in now.log.at(positions)]


def _added_at(item: Item) -> int:
    """The position of the item's first event, even if it has just been withdrawn."""
    return (item.records or item.history)[0].position


def _known_rater(now: LedgerView, name: str) -> str:
    """The name, unless it is unknown today. They need not have rated by the view's position."""
    if not first_spellings(now.current, [name := clean_handle(name)]):
        raise unknown_rater(name, known_raters(now.current))
    return name


def _rated_since(
    now: LedgerView, wanted: Where, rater: str, since: Since, progress: Progress | None
) -> Iterator[Item]:
    """No row says when a rater rated, so this folds the items that have changed since."""
    recent: Where = {**wanted, "last_position": Above(since.position - 1)}
    changed = now.store.tally(CARDS, ("key",), recent)
    for item in now.items(sorted(key for (key,) in changed), progress=progress):
        if any(revision is item.latest for revision, _ in rated_since(item, rater, since)):
            yield item


def _find_item(now: LedgerView, item: str, rubric: str | None) -> Item:
    """Find an item. If it was added only after this view's position, the error says when."""
    try:
        return at_its_last_stage(now, item, rubric)
    except NotFound:
        if now.position == now.log.head:
            raise
    present = now.at(now.log.head)
    stages = stages_meant(present, item, rubric)
    first = min((stage.history[0] for stage in stages), key=lambda record: record.position)
    raise NotFound(
        f"There is no item {stages[0].id!r} as of position {now.position}. It was first recorded "
        f"at position {first.position}, on {moment(datetime.fromisoformat(first.recorded_at))}."
    )
