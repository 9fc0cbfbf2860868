"""An item's state, which is a fold of its stream.

`evolve` updates in place: a copy per event would make long histories quadratic.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.aspects import StatusByPlace, rated_aspects
from verdict_ledger.domain.items.events import (
    Content,
    FactualityRecorded,
    FlagClosed,
    FlagRaised,
    FlagReason,
    FlagRemarked,
    ItemAdvanced,
    ItemEnrolled,
    ItemFound,
    ItemHeld,
    ItemMoved,
    ItemReconciled,
    ItemRevised,
    ItemSubmitted,
    ItemTagged,
    JudgeFailed,
    JudgeRuled,
    LegacyVerdictRecorded,
    RaterScored,
    Rating,
    RatingRetracted,
    TrialEvent,
    TrialFailed,
    TrialRated,
)
from verdict_ledger.domain.items.tally import Index, Tally
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.rubrics.model import Kind, Scores, Verdict
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer

ITEM_STREAMS = "item/"
_OF_TRIALS = (TrialRated, TrialFailed)
FIND_OR_ADD = remedy("List items with ", Job("cards"), ".") + remedy(
    "Add one with ", Job("submit"), "."
)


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
    current: Assessment
    independent: Assessment

    def __init__(self, name: str, kind: Kind) -> None:
        self.name = name
        self.kind = kind
        self.position = 0
        self.ratings: list[Record[Rating]] = []
        # Those that hold a first or a latest score. Merging them equals merging them all.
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
        if len(self.in_effect) > 2:
            kept = _first_on_a_scale(self.in_effect) | _first_on_a_scale(self.in_effect[::-1])
            self.in_effect = [rating for rating in self.in_effect if id(rating) in kept]


def _first_on_a_scale(ratings: list[Record[Rating]]) -> set[int]:
    first: dict[tuple[int, str], int] = {}
    for record in ratings:
        for dimension in record.event.scores:
            first.setdefault((record.event.rubric_version, dimension), id(record))
    return set(first.values())


class Revision:
    __slots__ = (
        "awaits",
        "content",
        "factuality",
        "failures",
        "flags",
        "has_plan",
        "heard_from",
        "number",
        "open_flags",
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

    def __init__(self, number: int, versions: list[Scorer], version: int) -> None:
        self.number = number
        self.versions = versions
        self.version = version
        self.scorer = versions[version - 1]
        # A later version that it needs re-rating for. New scores are given under that one.
        self.awaits: int | None = None
        self.content: Content | None = None
        self.has_plan = False
        # The item's, so all its revisions share this.
        self.tags: dict[str, str] = {}
        self.raters: dict[str, Rater] = {}
        # Everyone who has given scores, retracted or not, in order of arrival.
        self.heard_from: dict[str, None] = {}
        self.tally = Tally(self.raters)
        # The raters who have spoken since the last reconciliation, which settled all before it.
        self.unsettled: dict[str, Rater] = {}
        # Each judge's last call, if it failed.
        self.failures: dict[str, Record[JudgeFailed]] = {}
        self.factuality: float | None = None
        self.flags: list[Flag] = []
        self.open_flags: dict[FlagReason, Flag] = {}
        self.reconciliation: Record[ItemReconciled] | None = None
        self.rounds: dict[str, ItemEnrolled] = {}
        # By trial: its latest rating, or else its latest failure.
        self.trials: dict[str, Record[TrialEvent]] = {}

    @property
    def rating_version(self) -> int:
        return self.awaits or self.version

    @property
    def rating_scorer(self) -> Scorer:
        return self.versions[self.rating_version - 1]

    def unfinished_rounds(self) -> dict[str, int]:
        """Each with the number of ratings that it still needs."""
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
        """Scores given under one version, as another version sees them."""
        return scorer.assess(self._usable(scores, version, scorer), has_plan=self.has_plan)

    def merged(self, ratings: Iterable[Record[Rating]], scorer: Scorer) -> Assessment:
        """Ratings laid over one another, dimension by dimension, the last on top."""
        scores: Scores = {}
        for record in ratings:
            scores |= self._usable(record.event.scores, record.event.rubric_version, scorer)
        return scorer.assess(scores, has_plan=self.has_plan)

    def independent(self, rater: Rater, scorer: Scorer) -> Assessment:
        """A person's first score on each dimension, or a judge's latest."""
        ratings = rater.in_effect
        return self.merged(reversed(ratings) if rater.kind == "human" else ratings, scorer)

    def reassess(self, rater: Rater) -> None:
        self.tally.changed(rater.name)
        if len(rater.ratings) == 1:
            only = rater.ratings[0].event
            rater.current = self.assess(only.scores, only.rubric_version, self.scorer)
            rater.independent = rater.current
        else:
            rater.current = self.merged(rater.in_effect, self.scorer)
            rater.independent = self.independent(rater, self.scorer)

    def _usable(self, scores: Scores, version: int, scorer: Scorer) -> Scores:
        given_under = self.versions[version - 1]
        return scores if given_under is scorer else scorer.carried_over(scores, given_under)


class Item:
    def __init__(self, stream: str, rubrics: dict[str, list[Scorer]]) -> None:
        self.stream = stream
        _, self.rubric, self.id = stream.split("/", 2)
        self.versions = rubrics[self.rubric]
        self.records: list[Record[Any]] = []
        # Those of the records that have lost some text.
        self.erased: list[Record[Any]] = []
        self.revisions: list[Revision] = []
        # The `handle_key` of every rater whom any of its events names.
        self.rater_keys: set[str] = set()
        self._indexes: dict[object, Index[Record[Any]]] = {}

    def records_by(self, key: Callable[[Record[Any]], Hashable]) -> Index[Record[Any]]:
        if key not in self._indexes:
            self._indexes[key] = Index(self.records, key)
        return self._indexes[key]

    @property
    def latest(self) -> Revision:
        if not self.revisions:
            raise self.not_found()
        return self.revisions[-1]

    @property
    def position(self) -> int:
        """Of its last event, leaving out those of trials, which change nothing about it."""
        last = len(self.records) - 1
        while type(self.records[last].event) in _OF_TRIALS:
            last -= 1
        return self.records[last].position

    def until(self, position: int) -> "Item":
        """As it was then. It has no revisions if it did not exist."""
        if self.records and self.records[-1].position <= position:
            return self
        earlier = Item(self.stream, {self.rubric: self.versions})
        for record in self.records:
            if record.position <= position:
                evolve(earlier, record)
        return earlier

    @property
    def place(self) -> tuple[int, int]:
        """The revision and rubric version of an event that may be the one to create it."""
        return (
            (self.latest.number, self.latest.version) if self.revisions else (1, len(self.versions))
        )

    def not_found(self) -> NotFound:
        return NotFound(f"There is no item {self.id!r} under rubric {self.rubric!r}." + FIND_OR_ADD)


def evolve(item: Item, record: Record[Any]) -> Revision:
    """Apply one event, and return the revision that it is about."""
    event = record.event
    if (number := event.revision) > len(item.revisions):
        item.revisions.append(Revision(number, item.versions, event.rubric_version))
        if number > 1:
            _carry_over(item.revisions[-2], item.revisions[-1], event)
    revision: Revision = item.revisions[number - 1]
    item.records.append(record)
    if record.erased:
        item.erased.append(record)
    if rater := event.__dict__.get("rater"):
        item.rater_keys.add(handle_key(rater))
    _APPLY[type(event)](revision, record)
    return revision


def _carry_over(old: Revision, new: Revision, event: object) -> None:
    new.tags = old.tags
    if isinstance(event, ItemEnrolled):
        new.content, new.has_plan = old.content, old.has_plan
    else:
        new.rounds = {name: old.rounds.pop(name) for name in old.unfinished_rounds()}


def _enrolled(revision: Revision, record: Record[ItemEnrolled]) -> None:
    revision.rounds[record.event.round] = record.event


def _arrived(revision: Revision, record: Record[ItemFound | ItemAdvanced]) -> None:
    """Where an item came from decides nothing about it."""


def _tried(revision: Revision, record: Record[TrialEvent]) -> None:
    earlier = revision.trials.get(name := record.event.trial)
    if isinstance(record.event, TrialRated) or not (earlier and type(earlier.event) is TrialRated):
        revision.trials[name] = record


def _submitted(revision: Revision, record: Record[ItemSubmitted]) -> None:
    revision.content = record.event.content
    if revision.has_plan != bool(revision.content.plan):
        revision.has_plan = not revision.has_plan
        for rater in revision.raters.values():
            revision.reassess(rater)


def _tagged(revision: Revision, record: Record[ItemTagged]) -> None:
    for name, value in record.event.tags.items():
        if value:
            revision.tags[name] = value
        else:
            revision.tags.pop(name, None)


def _rated(revision: Revision, record: Record[Rating]) -> None:
    event = record.event
    rater = revision.raters.get(name := event.rater)
    if rater is None:
        rater = revision.raters[name] = Rater(name, event.kind)
    revision.heard_from[name] = None
    if not (revision.reconciliation and _repeats_scores(revision, rater, event)):
        revision.unsettled[name] = rater
    if event.aspects or (event.details and revision.scorer.rules.grades_answers):
        before, statuses = (
            rater.aspects or {},
            rated_aspects(event, revision.scorer, revision.content),
        )
        if not statuses.items() <= before.items():
            rater.aspects, revision.unsettled[name] = before | statuses, rater
    if revision.failures:
        revision.failures.pop(name, None)
    rater.add(record)
    revision.reassess(rater)
    if rater.legacy:
        given_under = revision.versions[event.rubric_version - 1]
        if revision.merged(rater.in_effect, given_under).complete:
            rater.legacy = None


def _repeats_scores(revision: Revision, rater: Rater, event: Rating) -> bool:
    """A person who changes only their note has said nothing that a reconciler has not seen."""
    earlier = revision.merged(rater.in_effect, revision.versions[event.rubric_version - 1])
    return event.kind == "human" and event.scores.items() <= earlier.scores.items()


def _legacy(revision: Revision, record: Record[LegacyVerdictRecorded]) -> None:
    # A later bare verdict supersedes earlier scores, which no longer explain it.
    rater = revision.raters[record.event.rater] = Rater(record.event.rater, "judge")
    revision.unsettled[rater.name] = rater
    rater.legacy = record
    rater.position = record.position
    revision.reassess(rater)


def _failed(revision: Revision, record: Record[JudgeFailed]) -> None:
    revision.failures[record.event.rater] = record


def _verified(revision: Revision, record: Record[FactualityRecorded]) -> None:
    revision.factuality = record.event.score


def _retracted(revision: Revision, record: Record[RatingRetracted]) -> None:
    del revision.raters[record.event.rater]
    revision.unsettled.pop(record.event.rater, None)
    revision.tally.changed(record.event.rater)


def _flag_raised(revision: Revision, record: Record[FlagRaised]) -> None:
    flag = revision.open_flags[record.event.reason] = Flag(record)
    revision.flags.append(flag)


def _flag_remarked(revision: Revision, record: Record[FlagRemarked]) -> None:
    revision.open_flags["manual"].remarks.append(record)


def _flag_closed(revision: Revision, record: Record[FlagClosed]) -> None:
    revision.open_flags.pop(record.event.reason).closed = record


def _reconciled(revision: Revision, record: Record[ItemReconciled]) -> None:
    revision.reconciliation = record
    while revision.unsettled:
        revision.tally.changed(revision.unsettled.popitem()[0])
    for flag in revision.open_flags.values():
        flag.closed = record
    revision.open_flags.clear()


def move(revision: Revision, version: int) -> None:
    revision.version, revision.awaits = version, None
    revision.scorer = revision.versions[version - 1]
    for rater in revision.raters.values():
        revision.reassess(rater)


def _moved(revision: Revision, record: Record[ItemMoved]) -> None:
    move(revision, record.event.rubric_version)


def _held(revision: Revision, record: Record[ItemHeld]) -> None:
    revision.awaits = record.event.rubric_version
    revision.tally.all_changed()


_APPLY: dict[type, Callable[[Revision, Record[Any]], None]] = {
    ItemSubmitted: _submitted,
    ItemRevised: _submitted,
    RaterScored: _rated,
    JudgeRuled: _rated,
    LegacyVerdictRecorded: _legacy,
    JudgeFailed: _failed,
    FactualityRecorded: _verified,
    RatingRetracted: _retracted,
    FlagRaised: _flag_raised,
    FlagRemarked: _flag_remarked,
    FlagClosed: _flag_closed,
    ItemReconciled: _reconciled,
    ItemMoved: _moved,
    ItemHeld: _held,
    ItemTagged: _tagged,
    ItemEnrolled: _enrolled,
    ItemFound: _arrived,
    ItemAdvanced: _arrived,
    TrialRated: _tried,
    TrialFailed: _tried,
}
