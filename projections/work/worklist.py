"""The queue as a reconciler works through it: counted, filtered, and with enough to choose by."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.hindrances import hindrances_to
from verdict_ledger.domain.items.reconciling import agreed_scores
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import scores_so_far, status_of
from verdict_ledger.domain.rubrics.model import Label, Scores, Status
from verdict_ledger.projections.cards.card import CardFlag, card_of
from verdict_ledger.projections.cards.queue import REASONS, Reason
from verdict_ledger.projections.cards.table import CARDS, CardRow
from verdict_ledger.projections.engine.packing import unpack_names
from verdict_ledger.projections.engine.store import Above, Store, Where


@dataclass(frozen=True, slots=True)
class Waiting:
    """An item in the queue, with enough about it for a reconciler to choose by.

    `reason` is why it waits. `headline` is a paper's title, or else the query or the claim. `flags`
    has its open flags. `may_reconcile` is false if the acting user is suspended, or if they rated
    the item and its rubric needs a reconciler who did not.
    """

    item: str
    rubric: str
    reason: Reason
    status: Status
    composite_text: str | None
    headline: str | None
    flags: list[CardFlag]
    may_reconcile: bool


@dataclass(frozen=True, slots=True)
class Worklist:
    """One page of the queue.

    `counts` has how many items wait under each rubric and for each reason, even if `entries` was
    narrowed to one of those.
    """

    entries: list[Waiting]
    counts: dict[str, dict[Reason, int]]

    def total(self, rubric: str | None = None, reason: Reason | None = None) -> int:
        return sum(
            count
            for name, reasons in self.counts.items()
            for why, count in reasons.items()
            if rubric in (None, name) and reason in (None, why)
        )


@dataclass(frozen=True, slots=True)
class Standpoints:
    """Which raters gave an item which scores, for whoever reconciles it.

    For each dimension, `given` lists the scores that were given, each with its raters. `settled`
    has any earlier final scores, and otherwise the scores that every rater gave alike.
    `may_reconcile` is whether the acting user may reconcile the item.
    """

    given: dict[str, list[tuple[Label, list[str]]]]
    settled: Scores
    may_reconcile: bool


def standpoints_of(item: Item, by: str, governance: Governance) -> Standpoints:
    revision = item.latest
    given: dict[str, dict[Label, list[str]]] = {}
    for rater in revision.raters.values():
        for name, score in scores_so_far(revision, rater).items():
            given.setdefault(name, {}).setdefault(score, []).append(rater.name)
    return Standpoints(
        {name: list(sides.items()) for name, sides in given.items()},
        agreed_scores(revision),
        "reconcile" not in hindrances_to(by, revision, governance),
    )


@dataclass(frozen=True, slots=True)
class QueueRows:
    """The queue's rows for one reader, from whom the kinds of flag in `hidden` are kept."""

    store: Store
    where: Where
    hidden: Collection[str]

    def counts(self) -> dict[str, dict[Reason, int]]:
        columns, counts = ("rubric", "queue", "open_flags", "status"), Counter[tuple[str, Reason]]()
        groups = self.store.tally(CARDS, columns, {**self.where, "queue": Above(-1)})
        for (rubric, *standing), count in groups.items():
            if reason := self._reason(*standing):
                counts[rubric, reason] += count
        return {
            rubric: {reason: counts[rubric, reason] for reason in REASONS}
            for rubric in sorted({rubric for rubric, _ in counts})
        }

    def select(
        self, rubric: str | None, reason: Reason | None, after: int, limit: int, offset: int
    ) -> list[tuple[CardRow, Reason]]:
        """`after` leaves out the items that were added by that position."""
        where = {**self.where, "rubric": rubric, "queue": Above(-1), "first_position": Above(after)}
        if not (self.hidden and limit):
            where |= {"queue": REASONS.index(reason)} if reason else {}
            rows = self.store.select(CARDS, where, ("queue", "first_position"), limit, offset)
            return self._with_reasons(rows)
        # A hidden flag still sets a row's place in the table, so sort and page the rows here.
        found = self._with_reasons(self.store.select(CARDS, where, ("first_position",)))
        found.sort(key=lambda pair: REASONS.index(pair[1]))
        return [pair for pair in found if reason in (None, pair[1])][offset : offset + limit]

    def waiting(self, item: Item, reason: Reason, by: str, governance: Governance) -> Waiting:
        card = card_of(item)
        return Waiting(
            card.item,
            card.rubric,
            reason,
            status_of(item.latest),
            card.composite_text,
            (card.paper and card.paper.title) or card.gist,
            [flag for flag in card.flags if flag.open and flag.reason not in self.hidden],
            "reconcile" not in hindrances_to(by, item.latest, governance),
        )

    def _with_reasons(self, rows: list[CardRow]) -> list[tuple[CardRow, Reason]]:
        return [(r, why) for r in rows if (why := self._reason(r.queue, r.open_flags, r.status))]

    def _reason(self, place: int | None, flags: str | None, status: str) -> Reason | None:
        if flags and all(flag in self.hidden for flag in unpack_names(flags)):
            return "pending" if status == "pending" else None
        return None if place is None else REASONS[place]
