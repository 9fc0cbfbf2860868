"""An item's state, which is a fold of its stream. `evolving.py` has the fold."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.errors import ItemWithdrawn, NotFound
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.aspects import StatusByPlace
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import (
    TRIAL_EVENTS,
    EventsWithdrawn,
    FlagRaised,
    FlagReason,
    FlagRemarked,
    ItemEnrolled,
    ItemReconciled,
    JudgeFailed,
    LegacyVerdictRecorded,
    Rating,
    RatingRetracted,
    TrialEvent,
)
from verdict_ledger.domain.items.tally import Index, Tally
from verdict_ledger.domain.papers.events import PaperMerged
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.rubrics.model import Kind, Scores, Verdict
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer

ITEM_STREAMS = "item/"
FIND_OR_ADD = remedy("List items with ", Job("cards"), ".") + remedy(
    "Add one with ", Job("submit"), "."
)
Derived = TypeVar("Derived")


def stream_of(rubric: str, item: str) -> str:
    return f"{ITEM_STREAMS}{rubric}/{item}"


@dataclass(slots=True)
class Flag:
    raised: Record[FlagRaised]
    closed: Record[Any] | None = None
    remarks: list[Record[FlagRemarked]] = field(default_factory=list)


class Rater:
    """What one rater has said about one revision and not retracted."""

    __slots__ = (
        "aspects",
        "current",
        "in_effect",
        "independent",
        "kind",
        "legacy",
        "name",
        "position",
        "ratings",
    )
    # The assessments of their latest scores, and of the scores that count for agreement.
    current: Assessment
    independent: Assessment

    def __init__(self, name: str, kind: Kind) -> None:
        self.name = name
        self.kind = kind
        self.position = 0
        self.ratings: list[Record[Rating]] = []
        # The ratings that hold their first or latest score on some dimension. Merging these gives
        # the same result as merging all, and stays quick for a long history.
        self.in_effect: list[Record[Rating]] = []
        self.legacy: Record[LegacyVerdictRecorded] | None = None
        # Their latest status for each aspect of the plan.
        self.aspects: StatusByPlace | None = None

    @property
    def verdict(self) -> Verdict | None:
        return self.legacy.event.verdict if self.legacy else self.current.verdict

    def add(self, record: Record[Rating]) -> None:
        self.position = record.position
        self.ratings.append(record)
        self.in_effect.append(record)
        if record.carried_from:
            # A merge copied it from another paper, where it may have been given before these.
            self.ratings.sort(key=lambda rating: rating.given_at)
            self.in_effect = self.ratings[:]
        if len(self.in_effect) > 2:
            kept = _first_scores_ids(self.in_effect) | _first_scores_ids(self.in_effect[::-1])
            self.in_effect = [rating for rating in self.in_effect if id(rating) in kept]


def _first_scores_ids(ratings: list[Record[Rating]]) -> set[int]:
    """The `id()` of each rating that is the first to score a dimension under a rubric version."""
    first: dict[tuple[int, str], int] = {}
    for record in ratings:
        for dimension in record.event.scores:
            first.setdefault((record.event.rubric_version, dimension), id(record))
    return set(first.values())


class Revision:
    """One version of an item's text, with the ratings, flags and reconciliation that it has."""

    __slots__ = (
        "awaits",
        "began",
        "content",
        "factuality",
        "failures",
        "flags",
        "found",
        "has_plan",
        "heard_from",
        "number",
        "open_flags",
        "quotation",
        "raters",
        "reconciliation",
        "rounds",
        "scorer",
        "tags",
        "tally",
        "trials",
        "unsettled",
        "version",
        "versions",
    )

    def __init__(self, number: int, versions: list[Scorer], version: int, began: int) -> None:
        self.number = number
        # The position of its first event.
        self.began = began
        self.versions = versions
        self.version = version
        self.scorer = versions[version - 1]
        # A later rubric version that it must be re-rated for. New scores are given under that
        # version.
        self.awaits: int | None = None
        self.content: Content | None = None
        self.has_plan = False
        # Tags belong to the item, so all its revisions share this dict.
        self.tags: dict[str, str] = {}
        # Also shared: the search records of a paper, and people's decisions about its duplicates.
        self.found: list[Record[Any]] | None = None
        self.raters: dict[str, Rater] = {}
        # Everyone who has given scores, retracted or not, in order of arrival.
        self.heard_from: dict[str, None] = {}
        self.tally = Tally(self.raters)
        # The raters who have rated since the last reconciliation, which settled all earlier
        # ratings.
        self.unsettled: dict[str, Rater] = {}
        # Each judge's last call, if it failed.
        self.failures: dict[str, Record[JudgeFailed]] = {}
        self.factuality: float | None = None
        # The latest check of its evidence against its source.
        self.quotation: Record[QuotationChecked] | None = None
        self.flags: list[Flag] = []
        self.open_flags: dict[FlagReason, Flag] = {}
        self.reconciliation: Record[ItemReconciled] | None = None
        self.rounds: dict[str, ItemEnrolled] = {}
        # By trial: its latest rating, or else its latest failure.
        self.trials: dict[str, Record[TrialEvent]] = {}

    @property
    def rating_version(self) -> int:
        """The rubric version that new scores are given under."""
        return self.awaits or self.version

    @property
    def rating_scorer(self) -> Scorer:
        return self.versions[self.rating_version - 1]

    def unfinished_rounds(self) -> dict[str, int]:
        """The rounds that still need ratings of it, each with how many more."""
        if not self.rounds:
            return {}
        rated = (r for r in self.raters.values() if r.kind == "human" and r.current.complete)
        people = {handle_key(rater.name) for rater in rated}
        needs = {
            name: place.ratings - len(people.intersection(map(handle_key, place.raters or people)))
            for name, place in self.rounds.items()
        }
        return {name: count for name, count in needs.items() if count > 0}

    def assess(self, scores: Scores, version: int, scorer: Scorer) -> Assessment:
        """Assess scores that were given under `version` with the scorer of any version."""
        return scorer.assess(self._usable(scores, version, scorer), has_plan=self.has_plan)

    def merged(self, ratings: Iterable[Record[Rating]], scorer: Scorer) -> Assessment:
        """Assess several ratings as one. On each dimension, the last score counts."""
        scores: Scores = {}
        for record in ratings:
            scores |= self._usable(record.event.scores, record.event.rubric_version, scorer)
        return scorer.assess(scores, has_plan=self.has_plan)

    def independent(self, rater: Rater, scorer: Scorer) -> Assessment:
        """A person's first score on each dimension, or a judge's latest."""
        ratings = rater.in_effect
        return self.merged(reversed(ratings) if rater.kind == "human" else ratings, scorer)

    def reassess(self, rater: Rater) -> None:
        """Bring a rater's assessments up to date, after their ratings or the rubric changed."""
        self.tally.changed(rater.name)
        if len(rater.ratings) == 1:
            only = rater.ratings[0].event
            scores = self._usable(only.scores, only.rubric_version, self.scorer)
            rater.current = rater.independent = self.scorer.assess(scores, has_plan=self.has_plan)
        else:
            rater.current = self.merged(rater.in_effect, self.scorer)
            rater.independent = self.independent(rater, self.scorer)

    def _usable(self, scores: Scores, version: int, scorer: Scorer) -> Scores:
        given_under = self.versions[version - 1]
        return scores if given_under is scorer else scorer.carried_over(scores, given_under)


class Item:
    """All that is known of one item under one rubric."""

    def __init__(self, stream: str, rubrics: dict[str, list[Scorer]]) -> None:
        self.stream = stream
        _, self.rubric, self.id = stream.split("/", 2)
        self.versions = rubrics[self.rubric]
        # `history` is its whole stream, and `erased` has those of its events that have lost text.
        self.history: list[Record[Any]] = []
        self.erased: list[Record[Any]] = []
        self.withdrawals: list[Record[EventsWithdrawn]] = []
        self.reset()

    def reset(self) -> None:
        """Forget the state that its events gave, so that some of them can be folded again."""
        # The events that count, which is all of them until some are withdrawn.
        self.records: list[Record[Any]] = []
        self.retractions: list[Record[RatingRetracted]] = []
        self.revisions: list[Revision] = []
        # The `handle_key` of every rater whom any of those events names.
        self.rater_keys: set[str] = set()
        self._derived: dict[object, Any] = {}

    def blank(self) -> "Item":
        """The same item, before its first event."""
        return Item(self.stream, {self.rubric: self.versions})

    @property
    def withdrawn(self) -> bool:
        """Whether it once existed, and a withdrawal left nothing of it."""
        return bool(self.withdrawals) and not self.revisions

    @property
    def merged_into(self) -> str | None:
        last = self.withdrawals[-1].event if self.withdrawn else None
        return last.other if type(last) is PaperMerged else None

    def records_by(self, key: Callable[[Record[Any]], Hashable]) -> Index[Record[Any]]:
        """The records that count, grouped by a key. The index is cached under the function."""
        if key not in self._derived:
            self._derived[key] = Index(self.records, key)
        index: Index[Record[Any]] = self._derived[key]
        return index

    def until_next_withdrawal(self, work_out: Callable[["Item"], Derived]) -> Derived:
        """Cache the result of `work_out`, which must be one that only a withdrawal can change."""
        if work_out not in self._derived:
            self._derived[work_out] = work_out(self)
        answer: Derived = self._derived[work_out]
        return answer

    @property
    def latest(self) -> Revision:
        if not self.revisions:
            raise self.not_found()
        return self.revisions[-1]

    @property
    def position(self) -> int:
        """The position of its last event, apart from those of trials, which decide nothing."""
        last = len(self.history) - 1
        while type(self.history[last].event) in TRIAL_EVENTS:
            last -= 1
        return self.history[last].position

    @property
    def changed_at(self) -> int:
        """The position of its last event of any kind."""
        return self.history[-1].position

    @property
    def place(self) -> tuple[int, int]:
        """The revision and rubric version for its next event, even if that event creates it."""
        return (
            (self.latest.number, self.latest.version) if self.revisions else (1, len(self.versions))
        )

    def not_found(self) -> NotFound:
        if self.withdrawn:
            last = self.withdrawals[-1].event
            how = f"was withdrawn with import {last.number}"
            if isinstance(last, PaperMerged):
                how = f"left {self.rubric} to be part of {last.other!r}"
            return ItemWithdrawn(
                f"{self.id!r} {how}." + remedy("Read its history with ", Job("why"), ".")
            )
        return NotFound(f"There is no item {self.id!r} under rubric {self.rubric!r}." + FIND_OR_ADD)
