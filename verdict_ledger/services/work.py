"""`Ledger`'s methods that share out the work of rating."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from verdict_ledger.adapters.postgres.offers import Offers
from verdict_ledger.adapters.postgres.unrated import StoredUnratedItems
from verdict_ledger.core.as_of import AsOf, Moment, start_of
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Session
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access.events import RaterFinished
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.rated_since import Since
from verdict_ledger.domain.items.retracting import Retracting
from verdict_ledger.domain.items.state import ITEM_STREAMS, Item, stream_of
from verdict_ledger.domain.record import moment_of, timestamp
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.senate.events import RATERS_STREAM
from verdict_ledger.domain.sharing import HOLD, Hold, takes_part
from verdict_ledger.domain.text import check_reason, check_text, clean_handle
from verdict_ledger.projections.cards.table import CARDS, CardRow, card_row
from verdict_ledger.projections.cards.tasks import Pilot, Task, Workload, in_retest, task_of
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.projections.work.choosing import any_unrated, choose, named_by_after
from verdict_ledger.projections.work.demand import Demand, open_rounds
from verdict_ledger.projections.work.progress import ReviewProgress, count_undecided, read_progress
from verdict_ledger.projections.work.team import Team
from verdict_ledger.services.leaving import (
    Withdrawal,
    check_as_seen,
    check_model,
    known_name,
    retract,
    streams_rated,
)
from verdict_ledger.services.stages import no_longer_passed


@dataclass(frozen=True, slots=True)
class Finished:
    """The record that a rater has finished a stage.

    `rubric` is the stage, or null for every stage. If they had finished it already, `recorded` is
    false and `position` is null.
    """

    rater: str
    recorded: bool
    position: int | None
    rubric: str | None = None


@dataclass(frozen=True, slots=True)
class Offer:
    card: CardRow
    # Whether the item can do without this rater's rating.
    extra: bool = False
    held_until: datetime | None = None


class Sharing(Service):
    def task(self, item: str, *, rubric: str | None = None) -> Task:
        """An item as the acting rater may see it before rating, without others' ratings.

        Unlike `next_task`, this does not hold the item for them.

        Args:
            item: The item's id.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
        """
        with self._session.reading() as now:
            found, demand = now.item(item, rubric), _demand(self._session, now)
            needed = demand.needs(card_row(found))
            until = moment_of(demand.held_until.get(found.stream)) if needed else None
            return self._task(now, found, not needed, until)

    def next_task(
        self, *, rubric: str | None = None, after: str | None = None, needed_only: bool = False
    ) -> Task | None:
        """The item that the acting rater should rate next. It is held for them for 30 minutes.

        Asking again renews the hold, and rating or skipping the item ends it. A rater holds one
        item in each stage. A read-only connection gets the same order, but holds nothing and
        remembers no skip.

        When no item needs them, they get one that is marked `extra` and is not held. When there is
        none of those either, the answer is None.

        Args:
            rubric: Only items of this rubric. The default is any stage, earlier ones first.
            after: The id of their last item. If they have not rated it, it counts as skipped.
            needed_only: Return None in place of an extra item.
        """
        while offer := offer_next(self, rubric, after, needed_only=needed_only):
            # Read in a new transaction, since the item may be newer than the log that the offer
            # saw.
            with self._session.reading() as now:
                [item] = now.items([offer.card.key], withdrawn=True)
                if not item.withdrawn:
                    return self._task(now, item, offer.extra, offer.held_until)
        return None

    def workload(self) -> list[Workload]:
        """For each rubric, how many items the acting rater has rated, and how many need them."""
        with self._session.reading() as now:
            retested = {retest.event.rubric for retest in now.open_retests_of(self.by)}
            found = {each.rubric: each for each in _demand(self._session, now).workload()}
            finished = partial(now.governance.finishes.covers, self.by)
            return [
                replace(found[name], finished=finished(name), retest=name in retested)
                for name in in_order(now.governance)
                if name in found
            ]

    def has_work(self) -> bool:
        """Whether the acting rater has an unrated item in a stage that they have not finished."""
        with self._session.reading() as now:
            finished = partial(now.governance.finishes.covers, self.by)
            stages = [name for name in now.governance.rubrics if not finished(name)]
            return any_unrated(StoredUnratedItems(now.log, self.by), stages)

    def progress(self, *, rubric: str | None = None, as_of: AsOf = None) -> ReviewProgress:
        """What is left to do, by stage, round and rater. Held items count as still to rate.

        Args:
            rubric: Only this stage.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            found = read_progress(now.store, now.governance, rubric, now.accounts, now.position)
            stages = [
                replace(s, to_flag=len(no_longer_passed(now, s.rubric))) for s in found.stages
            ]
            return replace(found, stages=stages)

    def finish(self, *, rubric: str | None = None) -> Finished:
        """Record that the acting rater has finished rating a stage. This cannot be undone.

        They are then no longer blind in that stage, and their later ratings there are marked as not
        blind.

        Args:
            rubric: The stage. The default is every stage, including any that is added later.
        """
        with self._session.writing() as work:
            work.view.check_rubric(rubric)
            rater, position = known_name(work.view, self.by), None
            if not work.governance.finishes.covers(rater, rubric):
                event = RaterFinished(rater=rater, rubric=rubric)
                position = work.append(RATERS_STREAM, event).position
        release_holds(self, rater, rubric)
        return Finished(rater, position is not None, position, rubric)

    def retract_all(
        self,
        *,
        rater: str,
        reason: str,
        rubric: str | None = None,
        since: Moment | None = None,
        model: str | None = None,
        dry_run: bool = False,
        seen: int | None = None,
        progress: Progress | None = None,
    ) -> Withdrawal:
        """Retract all of a rater's ratings, on every revision, in one transaction.

        Without `since` or `model`, it also frees the items held for them. It does not end their
        access: `revoke_user` does that.

        Args:
            rater: The person or judge whose ratings are retracted.
            reason: Why, for whoever audits this later.
            rubric: Only their ratings under this rubric.
            since: Only the items that they have rated from this position, time or date on.
            model: Only the ratings that came from this model.
            dry_run: Work out the effect, and record nothing.
            seen: The `as_of` of a dry run. It is refused if it would take a newer rating.
            progress: Called with how much is done and the total, as the work goes on.
        """
        rater, reason = clean_handle(rater), check_reason(reason)
        model = model if model is None else check_text(model, "model")
        # The long search comes before the lock, so that others can go on writing.
        with self._session.reading() as now:
            now.check_rubric(rubric)
            first = Since() if since is None else start_of(now.log, since)
            rule, searched = Retracting(known_name(now, rater), reason, first, model), now.position
            searching, retracting = split_progress(progress, now.position, [1, 1])
            streams, models = streams_rated(now, rule, rubric, first.position - 1, searching)
            check_model(rule, models)
        with self._session.rehearsing() if dry_run else self._session.writing() as work:
            streams |= streams_rated(work.view, rule, rubric, searched)[0]
            if seen is not None:
                check_as_seen(work.view, rule, rubric, seen)
            done = retract(work, streams, rule, dry_run=dry_run, progress=retracting)
        if not dry_run and since is None and model is None:
            release_holds(self, rater, rubric)
        return done

    def _task(self, now: LedgerView, item: Item, extra: bool, until: datetime | None) -> Task:
        content = item.latest.content
        catalogue = now.catalogue() if content and content.requirement else []
        task = task_of(item, self.by, catalogue, extra=extra, held_until=until)
        if item.latest.rating_scorer.rubric.reads:
            documents = deepcopy(now.tracer.full_texts([item])[item.stream])
            position = max(task.position, now.library.changed_at(item.id))
            task = replace(task, documents=documents, position=position)
        if now.governance.finishes.opened(item, self.by):
            task = replace(task, seen=True)
        if item.latest.rounds:
            task = replace(task, pilot=_pilot_of(now, item, self.by))
        return in_retest(task, item, now.open_retests_of(self.by))


def _pilot_of(now: LedgerView, item: Item, rater: str) -> Pilot | None:
    rounds = open_rounds(rounds_of(now.store, item.rubric))
    for name in item.latest.unfinished_rounds():
        if (
            takes_part(handle_key(rater), name, rounds)
            and (opened := now.round(name)[0].event).is_pilot
        ):
            return Pilot(name, len(opened.items), opened.ratings)
    return None


def undecided_in(ledger: Service, rubric: str | None, hidden: Collection[str]) -> int:
    """How many more items may yet be decided in a stage, not counting `hidden` earlier ones."""
    with ledger._session.reading() as now:
        return count_undecided(now.store, now.governance, rubric, hidden)


def round_needs_rater(ledger: Service, name: str) -> bool:
    """Whether a round still needs a rating that the acting rater could give."""
    with ledger._session.reading() as now:
        return bool(StoredUnratedItems(now.log, ledger.by).in_round(name, 1))


def release_holds(ledger: Service, rater: str, rubric: str | None = None) -> None:
    with ledger._session.database.offering(ledger.by) as (_, offers):
        offers.release(handle_key(rater), _stream_prefix(rubric))


def offer_next(
    ledger: Service, rubric: str | None, after: str | None, *, needed_only: bool
) -> Offer | None:
    """Choose and hold an item as `next_task` does, without reading its events."""
    session = ledger._session
    if after is not None:
        after = check_text(after, "after").strip()
    with session.database.offering(session.by) as (log, offers):
        now = LedgerView(log)
        now.check_rubric(rubric)
        rubrics = [name for name in in_order(now.governance) if rubric in (None, name)]
        demand, unrated = _demand(session, now), StoredUnratedItems(log, session.by)
        rater, skipped = demand.rater, offers.skipped(demand.rater)
        for last in named_by_after(demand, rubrics, after) if after else ():
            demand.held_until.pop(last.key, None)
            skipped = [stream for stream in skipped if stream != last.key]
            if demand.has_rated(last):
                offers.forget(rater, last.key)
            else:
                offers.skip(rater, last.key)
                skipped.append(last.key)
        if retest_row := _next_in_retest(now, session.by, rubrics, after):
            offers.release(rater, _stream_prefix(retest_row.rubric))
            return Offer(retest_row)
        row = choose(demand, unrated, rubrics, after, skipped, needed_only=needed_only)
        if row is None or not demand.needs(row):
            offers.release(rater, _stream_prefix(rubric))
            return row and Offer(row, extra=True)
        offers.release(rater, _stream_prefix(row.rubric))
        # A suspended rater's rating would be refused, so no item is held for them.
        if not offers.writable or now.governance.suspended_in(session.by):
            return Offer(row)
        until = datetime.fromisoformat(session.now(log)) + HOLD
        offers.hold(Hold(rater, row.key, timestamp(until)))
        return Offer(row, held_until=until)


def _next_in_retest(
    now: LedgerView, person: str, rubrics: list[str], after: str | None
) -> CardRow | None:
    """The next item of an open retest, in the order drawn. A skipped one comes back later."""
    retests = [retest for retest in now.open_retests_of(person) if retest.event.rubric in rubrics]
    if not retests:
        return None
    due = now.retest_outcome(retests[0]).due
    stream = next((each for each in due if retests[0].drawn[each].item != after), due[0])
    return now.store.get(CARDS, [stream])[stream]


def _demand(session: Session, now: LedgerView) -> Demand:
    team = Team(now.store, now.governance, lambda: now.accounts)
    return Demand(now.store, session.by, Offers(now.log).holds(session.now(now.log)), team)


def _stream_prefix(rubric: str | None) -> str:
    return stream_of(rubric, "") if rubric else ITEM_STREAMS
