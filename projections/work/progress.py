"""What is left of a review, by stage, round and rater. Holds play no part in it."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from verdict_ledger.domain import sharing
from verdict_ledger.domain.access.accounts import Accounts, revoked_keys
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.sharing import Need, OpenRounds
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.projections.cards.queries import count_items
from verdict_ledger.projections.cards.table import CARDS, FLAGGED, RETRACTED
from verdict_ledger.projections.engine.packing import unpack_counts, unpack_names
from verdict_ledger.projections.engine.store import AnyOf, Store
from verdict_ledger.projections.papers.duplicates import SuspectedPairs
from verdict_ledger.projections.rounds.table import RoundRow, rounds_of
from verdict_ledger.projections.withdrawals.table import left_round
from verdict_ledger.projections.work.demand import open_rounds
from verdict_ledger.projections.work.team import Team, raters_with_accounts


@dataclass(frozen=True, slots=True)
class StageProgress:
    """What is left to do in one stage.

    `follows` is the stage before. `to_rate` counts the items that need a rating, for the rubric or
    an open round, and `ratings_needed` is the fewest ratings that would finish them. `to_redo`
    counts those of them that lost a rating to a retraction. `to_reconcile` counts the items with an
    open flag.

    `to_advance` counts the items that the stage before has approved and that are not here yet.
    `to_flag` counts the items here that it no longer approves, which `advance` will flag.
    `suspects` counts the pairs of suspected duplicates to settle, in a review's first stage only.
    """

    rubric: str
    follows: str | None
    items: int
    to_rate: int
    ratings_needed: int
    to_reconcile: int
    to_advance: int
    suspects: int
    to_redo: int
    to_flag: int = 0


@dataclass(frozen=True, slots=True)
class RoundProgress:
    """What is left to do in one open round.

    `to_rate` counts its items that need a rating, and `ratings_needed` the ratings that they lack.
    `raters` is empty if anyone may take part. `withdrawn` counts those of its `items` that left
    with a withdrawn import.
    """

    round: str
    rubric: str
    items: int
    to_rate: int
    ratings_needed: int
    raters: list[str]
    withdrawn: int


@dataclass(frozen=True, slots=True)
class RaterProgress:
    """One person's work in one stage.

    `can_take` counts the items to rate that they could take. Others may be able to take the same
    ones, and a suspended or revoked rater can take none. `finished` is whether they have finished
    the stage for good.
    """

    rater: str
    rubric: str
    rated: int
    can_take: int
    finished: bool
    suspended: bool


@dataclass(frozen=True, slots=True)
class ReviewProgress:
    """What is left to do, by stage, open round and rater, as of `position`."""

    stages: list[StageProgress]
    rounds: list[RoundProgress]
    raters: list[RaterProgress]
    position: int


class _Needs:
    """One rubric's items, counted by what they need and by who has rated them."""

    def __init__(self, store: Store, rubric: str) -> None:
        self.items: Counter[tuple[int, str | None]] = Counter()
        self.rated: dict[str, Counter[tuple[int, str | None]]] = defaultdict(Counter)
        self.retracted: set[str] = set()
        groups = store.tally(
            CARDS, ("needs", "rounds", "rated_by", "retracted"), {"rubric": rubric}
        )
        for (ratings, rounds, raters, retracted), count in groups.items():
            self.retracted.update(unpack_names(retracted))
            self.items[ratings, rounds] += count
            for rater in set(unpack_names(raters)) - {""}:
                self.rated[rater][ratings, rounds] += count

    def counts(self, unrated_by: str | None = None) -> list[tuple[Need, int]]:
        items = self.items - self.rated[unrated_by] if unrated_by else self.items
        return [(Need(ratings, unpack_counts(rounds)), n) for (ratings, rounds), n in items.items()]


def read_progress(
    store: Store, governance: Governance, rubric: str | None, accounts: Accounts, position: int
) -> ReviewProgress:
    """Raters who have an account are listed even if they have rated nothing."""
    found = ReviewProgress([], [], [], position)
    team, users = Team(store, governance, lambda: accounts), raters_with_accounts(accounts)
    revoked = revoked_keys(accounts)
    for name in [name for name in in_order(governance) if rubric in (None, name)]:
        needs, rows = _Needs(store, name), [row for row in rounds_of(store, name) if row.open]
        rounds = open_rounds(rows)
        found.stages.append(_stage(store, governance, name, needs, rounds))
        found.rounds.extend(_round(store, row, needs) for row in rows)
        people = [rater for rater, kind in known_raters(store, name).items() if kind == "human"]
        named = [rater for row in rows for rater in unpack_names(row.raters)]
        for key, rater in sorted({handle_key(n): n for n in [*users, *named, *people]}.items()):
            suspended = bool(governance.suspended_in(rater))
            can_take = sum(n for need, n in needs.counts(key) if sharing.needs(need, key, rounds))
            can_take -= team.left_to_others(key, rounds)[name] if key in needs.retracted else 0
            can_take = 0 if suspended or key in revoked else can_take
            rated, finished = needs.rated[key].total(), governance.finishes.covers(rater, name)
            found.raters.append(RaterProgress(rater, name, rated, can_take, finished, suspended))
    return found


def count_undecided(
    store: Store, governance: Governance, rubric: str | None, hidden: Collection[str]
) -> int:
    """How many more items may yet be decided in a stage, or with None in any.

    That includes the items that earlier stages have yet to decide or to pass on, back to the first
    stage that is `hidden` from the reader.
    """
    count = count_items(store, {"rubric": rubric, "status": AnyOf(["pending", "disputed"])})
    if rubric and (before := _stage_before(governance, rubric)) and before not in hidden:
        count += _count_to_advance(store, before, rubric)
        count += count_undecided(store, governance, before, hidden)
    return count


def _stage_before(governance: Governance, rubric: str) -> str | None:
    return governance.rubrics[rubric][-1].rubric.follows


def _count_to_advance(store: Store, before: str, rubric: str) -> int:
    approved = store.tally(CARDS, ("item",), {"rubric": before, "status": "approved"})
    return len(approved.keys() - store.tally(CARDS, ("item",), {"rubric": rubric}))


def _stage(
    store: Store, governance: Governance, rubric: str, needs: _Needs, rounds: OpenRounds
) -> StageProgress:
    left = [(sharing.ratings_left(need, rounds), count) for need, count in needs.counts()]
    follows = _stage_before(governance, rubric)
    return StageProgress(
        rubric=rubric,
        follows=follows,
        items=needs.items.total(),
        to_rate=sum(count for ratings, count in left if ratings),
        ratings_needed=sum(ratings * count for ratings, count in left),
        to_reconcile=count_items(store, {"rubric": rubric, "queue": FLAGGED}),
        to_advance=_count_to_advance(store, follows, rubric) if follows else 0,
        suspects=0
        if follows
        else len(SuspectedPairs(store, in_order(governance, rubric)).waiting()),
        to_redo=count_items(store, {"rubric": rubric, "turn": AnyOf(RETRACTED)}),
    )


def _round(store: Store, row: RoundRow, needs: _Needs) -> RoundProgress:
    left = [(need.rounds[row.key], n) for need, n in needs.counts() if row.key in need.rounds]
    return RoundProgress(
        round=row.key,
        rubric=row.rubric,
        items=row.items,
        to_rate=sum(count for _, count in left),
        ratings_needed=sum(ratings * count for ratings, count in left),
        raters=unpack_names(row.raters),
        withdrawn=len(left_round(store, row.key)),
    )
