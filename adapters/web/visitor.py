"""The user behind a request. The rules that apply to them are in `domain/access`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count, islice, takewhile
from typing import Any, TypeVar

from verdict_ledger.adapters.web.jobs import WebJob
from verdict_ledger.domain.access import blindness, rights
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.access.rights import Right
from verdict_ledger.domain.errors import Forbidden, ItemWithdrawn
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.text import clean_id
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.projections.cards.queue import Queue, QueueEntry
from verdict_ledger.projections.cards.tasks import Task, unanswered
from verdict_ledger.projections.drift.blinded import AnyCase, without_totals
from verdict_ledger.projections.reports.blind_view import blind_card, blind_queue, blind_why
from verdict_ledger.projections.reports.narration import LogEntry
from verdict_ledger.projections.reports.why import Why
from verdict_ledger.projections.retests.report import RetestView, without_labels
from verdict_ledger.projections.work.worklist import Waiting
from verdict_ledger.services.cards import had_rated, ids_of_same_paper
from verdict_ledger.services.finishing import blind_stages
from verdict_ledger.services.imports.withdrawing import WithdrawnImport
from verdict_ledger.services.proofs.receipts import Receipt
from verdict_ledger.services.retests.methods import items_retested
from verdict_ledger.services.stages import Advanced

Listed = TypeVar("Listed", Card, QueueEntry, Waiting)


def rubric_of(ledger: Ledger, task: Task) -> Rubric:
    """The version of the rubric that a task is to be rated under."""
    return ledger.rubric(task.rubric, version=task.rubric_version).definition


@dataclass
class Visitor:
    """A signed-in user, and the ledger as they may see it. `may` asks, and `must` refuses."""

    user: User
    # The ledger, acting as that user.
    ledger: Ledger
    tasks: dict[tuple[str, str | None], Task] = field(default_factory=dict)

    def may(self, right: Right) -> bool:
        return rights.may(self.user, right)

    def must(self, right: Right) -> None:
        rights.check_right(self.user, right)

    def must_do(self, job: WebJob) -> None:
        self.must(job.right)
        if job.shows is Shows.TOTALS:
            self.must_see_totals()

    @property
    def is_blind(self) -> bool:
        return blindness.is_blind(self.user)

    @cached_property
    def totals_hidden(self) -> bool:
        """Whether totals are hidden from them: they are being retested, or still rate blind."""
        if self.retest_items or not self.is_blind:
            return bool(self.retest_items)
        return bool(self.blind_in) if self.may("see the whole") else self.ledger.has_work()

    @cached_property
    def blind_in(self) -> set[str]:
        """The stages in which they are still blind. Only for a user whose roles show totals."""
        return blind_stages(self.ledger) if self.is_blind else set()

    def sees_all_in(self, rubric: str | None) -> bool:
        """Whether a stage's items are open to them, rated or not. None asks of every stage."""
        if not self.is_blind or not self.may("see the whole"):
            return not self.is_blind
        return rubric not in self.blind_in if rubric else not self.blind_in

    def only_rated_by(self, rubric: str | None) -> str | None:
        """Their name if a list must keep to the items that they have rated, or else None."""
        return None if self.sees_all_in(rubric) else self.user.name

    @cached_property
    def retest_items(self) -> set[str]:
        """The ids of the items in their open retests, which are hidden in every stage."""
        return items_retested(self.ledger) if self.user.retested else set()

    @cached_property
    def user_names(self) -> set[str]:
        return {user.name for user in self.ledger.users()}

    def task(self, item: str, rubric: str | None) -> Task:
        """An item's task. It is read once, however many commands of a batch are about the item."""
        if (item, rubric) not in self.tasks:
            self.tasks[item, rubric] = self.ledger.task(item, rubric=rubric)
        return self.tasks[item, rubric]

    def unanswered(self, task: Task, given: Mapping[str, object]) -> list[str]:
        """The dimensions that a task asks for and that `given` lacks."""
        if any(dimension.when for dimension in task.dimensions.values()):
            return unanswered(task, scorer_of(rubric_of(self.ledger, task)), given)
        return [name for name in task.dimensions if name not in given]

    def can_see(self, item: str, rubric: str | None) -> bool:
        try:
            self.must_see(item, rubric)
        except Forbidden:
            return False
        return True

    def must_see(self, item: str, rubric: str | None) -> None:
        blindness.check_retest_over(hidden=self._is_retested(item))
        try:
            blindness.check_item(self.user, rated=self._is_revealed(item, rubric))
        except ItemWithdrawn:
            sees_totals = self.may("see the whole") and not self.totals_hidden
            rated = had_rated(self.ledger, item, rubric)
            blindness.check_withdrawn_item(self.user, had_rated=rated, sees_totals=sees_totals)

    def must_see_totals(self) -> None:
        self.must("see the whole")
        self._check_totals_not_hidden()

    def _check_totals_not_hidden(self) -> None:
        blindness.check_retest_over(hidden=bool(self.retest_items))
        blindness.check_totals(self.user, has_work=self.totals_hidden)

    @property
    def sees_tags(self) -> bool:
        """Whether they may see tags, rounds, trials and other stages, which hide with totals."""
        return not self.totals_hidden

    def must_see_tags(self) -> None:
        blindness.check_retest_over(hidden=bool(self.retest_items))
        blindness.check_tags(self.user, has_work=self.totals_hidden)

    def card(self, item: str, rubric: str | None = None, as_of: str | None = None) -> Card:
        return self._visible_card(self.ledger.card(item, rubric=rubric, as_of=as_of))

    def cards(self, where: Scope, rater: str | None = None, **options: Any) -> list[Card]:
        if where:
            self.must_see_tags()
        if options.get("case") is not None:
            self.must("see the Senate")
        if options.get("case") is not None or rater is not None:
            self._check_totals_not_hidden()
        blind_rater = self.only_rated_by(options.get("rubric"))
        read = partial(self.ledger.cards, where=where, rater=rater, also_rated_by=blind_rater)
        return [self._visible_card(card) for card in self._visible_page(read, **options)]

    def queue(self, limit: int, **options: Any) -> Queue:
        read = partial(self.ledger.queue, rater=self.only_rated_by(options.get("rubric")))
        found = self._visible_page(lambda **o: read(**o).entries, limit + 1, **options)
        queue = Queue(found[:limit], len(found) > limit)
        return queue if self.sees_tags else blind_queue(queue)

    def _visible_page(
        self, read: Callable[..., list[Listed]], limit: int, offset: int, **options: Any
    ) -> list[Listed]:
        """One page of a list, with only the items that the user may see today.

        A list of the past has those that they had rated by then. Such an item is hidden again if
        it has since been reopened or revised, or their rating was retracted.
        """
        read = partial(read, **options)
        if options.get("as_of") is None or self.sees_all_in(options.get("rubric")):
            if not self.retest_items:
                return read(limit=limit, offset=offset)
            return self.without_retested(read, limit, offset)
        size = offset + limit
        pages = takewhile(bool, (read(limit=size, offset=start) for start in count(0, size)))
        seen = (each for page in pages for each in page if self.can_see(each.item, each.rubric))
        return list(islice(seen, offset, size))

    def without_retested(
        self, read: Callable[..., list[Listed]], limit: int, offset: int
    ) -> list[Listed]:
        """One page of a list of items, less those of their retests."""
        size = offset + limit + len(self.retest_items)
        pages = takewhile(bool, (read(limit=size, offset=start) for start in count(0, size)))
        seen = (each for page in pages for each in page if each.item not in self.retest_items)
        return list(islice(seen, offset, offset + limit))

    def log(self, limit: int, after: int, **options: Any) -> list[LogEntry]:
        """The Senate's events are left out for a user who may not see the Senate."""
        found: list[LogEntry] = []
        while len(found) < limit and (page := self.ledger.log(after=after, limit=limit, **options)):
            found += [entry for entry in page if rights.may_read(self.user, entry.stream)]
            after = page[-1].position
        return found[:limit]

    def why(self, item: str, rubric: str | None = None, as_of: str | None = None) -> Why:
        why = self.ledger.why(item, rubric=rubric, as_of=as_of)
        return why if self.sees_tags else blind_why(why)

    def receipt(
        self,
        item: str,
        rubric: str | None = None,
        as_of: str | None = None,
        without_text: bool = False,
    ) -> Receipt:
        """A receipt cannot leave an event out, so one with a hidden event is refused."""
        receipt = self.ledger.receipt(item, rubric=rubric, as_of=as_of, without_text=without_text)
        # Only an advanced item can have a hidden flag, and its advancing is a hidden event too.
        if not all(event.topic.startswith(blindness.SHOWN_TOPICS) for event in receipt.events):
            self.must_see_tags()
        return receipt

    def advance(self, rubric: str) -> Advanced:
        """A blind lead must have finished the stage before, since this shows how it was decided."""
        blindness.check_retest_over(hidden=bool(self.retest_items))
        before = self.ledger.rubric(rubric).definition.follows
        blindness.check_totals(self.user, has_work=not self.sees_all_in(before))
        return self.ledger.advance(rubric)

    def withdraw_import(self, which: int | str, **options: Any) -> WithdrawnImport:
        return self.ledger.withdraw_import(which, **options, blind=self.totals_hidden)

    def _visible_card(self, card: Card) -> Card:
        return card if self.sees_tags else blind_card(card)

    def _is_retested(self, item: str) -> bool:
        """Whether an item is in their open retest, under any of the ids that a paper may have."""
        if not self.retest_items:
            return False
        return not self.retest_items.isdisjoint(
            ids_of_same_paper(self.ledger, clean_id(item, "item"))
        )

    def _is_revealed(self, item: str, rubric: str | None) -> bool:
        # The answer matters only for a blind rater, so nobody else pays for the query.
        if not self.is_blind:
            return True
        task = self.task(item, rubric)
        return task.finished or self.sees_all_in(task.rubric)

    def blinded(self, case: AnyCase) -> AnyCase:
        return without_totals(case, self.can_see) if self.totals_hidden else case

    def blinded_retest(self, retest: RetestView) -> RetestView:
        return without_labels(retest) if self.totals_hidden else retest
