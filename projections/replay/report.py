"""What a candidate rubric would decide, worked out by the same rules as an adoption."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, partial

from verdict_ledger.domain.agreement.cautions import Caution
from verdict_ledger.domain.exact import approximate
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.domain.research.gaps import counted_status
from verdict_ledger.domain.rubrics.changes import describe_changes, reworded
from verdict_ledger.domain.rubrics.model import CardStatus, Status, Verdict
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.cards.queries import count_items
from verdict_ledger.projections.cards.table import CARDS, CardRow
from verdict_ledger.projections.engine.packing import unpack_names
from verdict_ledger.projections.engine.store import Store, Where, pages
from verdict_ledger.projections.replay import cautions
from verdict_ledger.projections.replay.replay_groups import (
    ItemEffect,
    ReplayGroups,
    Rescored,
    TrialStandIn,
    reasons_for,
)
from verdict_ledger.projections.replay.sides import (
    AgreementChange,
    GapChange,
    RubricCounts,
    agreement_change,
    gap_changes,
)
from verdict_ledger.projections.reports.why import Clause


@dataclass(frozen=True, slots=True)
class Flip:
    """An item whose status would change, with the `reason` in words.

    `clauses` are the candidate's clauses that changed a rater's verdict. There are none if the
    cause is the policy, or a clause that was dropped.
    """

    item: str
    before: Status
    after: CardStatus
    composite_before: float | None
    composite_after: float | None
    clauses: list[Clause]
    reason: str


@dataclass(frozen=True, slots=True)
class Overruled:
    """A reconciler's stated `verdict` that stands, although the scores would give the other."""

    item: str
    verdict: Verdict
    scores_say: str


@dataclass(frozen=True, slots=True)
class TrialUsed:
    """The trial whose ratings took the place of a judge's in a replay.

    `items` counts the judge's ratings that were replaced, and `uncovered` those for which the trial
    has no rating. `same_words` is true if the trial is recorded as having used the candidate's
    wording.
    """

    trial: str
    judge: str
    items: int
    uncovered: int
    same_words: bool


@dataclass(frozen=True, slots=True)
class Replay:
    """What a candidate rubric would decide, or what a withdrawal or a retraction would change.

    Each item is in exactly one of `flips`, `unchanged` and `needs_rerating`.

    - `version`: The version in force, which the candidate is compared with.
    - `changes`: What differs between the two, in words.
    - `before`, `after`: How many items have each status.
    - `reconciliations`: How many verdicts that reconcilers stated would stand. `overruled` lists
      those that go against the scores.
    - `legacy`: The items with a legacy verdict, which stands.
    - `gaps`: The sub-requirements whose priority, reason or number of approved claims would change.
    - `reworded`: If descriptions change, how many ratings were given under other wording.
    - `cautions`: Warnings of what the counts do not show. `unreachable_threshold` means that no
      scores which meet the other clauses reach the composite's threshold. `certificate_lapses`
      means that a judge was certified under other wording, weights or clauses.
      `quality_by_losing_claims` means that a requirement's quality rises because its weaker claims
      lose their approval.
    """

    rubric: str
    version: int
    as_of: int
    changes: list[str]
    before: dict[str, int]
    after: dict[str, int]
    flips: list[Flip]
    unchanged: int
    needs_rerating: list[str]
    reconciliations: int
    overruled: list[Overruled]
    legacy: list[str]
    flags_raised: int
    flags_closed: int
    agreement: AgreementChange | None
    gaps: list[GapChange]
    reworded: int = 0
    trial: TrialUsed | None = None
    cautions: list[Caution] = field(default_factory=list)


class Replayer:
    """Applies a candidate to every item of its rubric, and gathers the effects into a `Replay`."""

    def __init__(
        self, versions: Sequence[Scorer], stand_in: TrialStandIn | None, excluded: Collection[str]
    ) -> None:
        """`versions` ends with the candidate, and is the list that the items are folded with.

        `excluded` are the sources whose papers are rejected or withdrawn.
        """
        self.versions, self.stand_in, self.excluded = versions, stand_in, excluded
        self.before, self.after = RubricCounts(), RubricCounts()
        # The claims that keep their status, with the composites that they had before.
        self.kept: Counter[tuple[str, str, Fraction | None]] = Counter()
        self.flips: list[Flip] = []
        self.held: list[str] = []
        self.legacy: list[str] = []
        self.overruled: list[Overruled] = []
        self.counts: Counter[str] = Counter()
        self.reasons = lru_cache(maxsize=50_000)(partial(reasons_for, versions[-1]))

    def go_through(
        self,
        store: Store,
        load: Callable[[list[str]], Iterable[Item]],
        progress: Callable[[int, int], None] | None,
    ) -> None:
        groups = ReplayGroups(self.versions, load, self.stand_in)
        where: Where = {"rubric": self.versions[-1].rubric.name}
        done, total = 0, count_items(store, where)
        for rows in pages(store, CARDS, where):
            items: Counter[ItemEffect] = Counter()
            for row, effect, ratings in groups.effects(rows):
                self._list_item(row, effect, ratings)
                items[effect] += 1
            for effect, count in items.items():
                self._count_items(effect, count)
            if progress:
                progress(done := done + len(rows), total)

    def _list_item(self, row: CardRow, effect: ItemEffect, ratings: Sequence[Rescored]) -> None:
        item, (status, new_status) = row.item, effect.statuses
        if row.requirement:
            composite, new_composite = effect.composites(ratings)
            doubts = unpack_names(row.open_flags), row.source in self.excluded
            was, now = counted_status(status, *doubts), counted_status(new_status, *doubts)
            self.before.claims[row.requirement, was, composite] += 1
            self.after.claims[row.requirement, now, new_composite] += 1
            if new_status == status:
                self.kept[row.requirement, was, composite] += 1
        if effect.legacy:
            self.legacy.append(item)
        if effect.overruled:
            self.overruled.append(Overruled(item, *effect.overruled))
        if effect.held:
            self.held.append(item)
        elif new_status != status:
            reasons = [self.reasons(v.name, v.before, v.after) for v in ratings if v.changed]
            clauses = (
                [] if effect.fallback_reason else [c for changed, _ in reasons for c in changed]
            )
            reason = effect.fallback_reason or "; ".join([words for _, words in reasons if words])
            before, after = map(approximate, effect.composites(ratings))
            self.flips.append(Flip(item, status, new_status, before, after, clauses, reason))

    def _count_items(self, effect: ItemEffect, items: int) -> None:
        for side, status, patterns in zip(
            (self.before, self.after), effect.statuses, effect.verdicts, strict=True
        ):
            side.statuses[status] += items
            for pattern in patterns:
                side.verdicts[pattern] += items
        self.counts.update({name: count * items for name, count in effect.counts.items()})

    def result(
        self,
        catalogue: Sequence[SubRequirement],
        certificates: Iterable[CertificateState],
        as_of: int,
    ) -> Replay:
        old, new = self.versions[-2].rubric, self.versions[-1].rubric
        trial = None
        if self.stand_in:
            tried, judge = self.stand_in
            counts = self.counts["covered"], self.counts["uncovered"]
            trial = TrialUsed(tried.trial, judge, *counts, not reworded(tried.definition, new))
        gaps = gap_changes(self.before, self.after, self.kept, self.versions[-2:], catalogue)
        return Replay(
            rubric=new.name,
            version=len(self.versions) - 1,
            as_of=as_of,
            changes=describe_changes(old, new),
            before=dict(sorted(self.before.statuses.items())),
            after=dict(sorted(self.after.statuses.items())),
            flips=self.flips,
            unchanged=self.counts["unchanged"],
            needs_rerating=self.held,
            reconciliations=self.counts["reconciliations"],
            overruled=self.overruled,
            legacy=self.legacy,
            flags_raised=self.counts["raised"],
            flags_closed=self.counts["closed"],
            agreement=agreement_change(new.name, self.before, self.after),
            gaps=gaps,
            reworded=self.counts["reworded"] if reworded(old, new) else 0,
            trial=trial,
            cautions=[
                *cautions.adoption_cautions(self.versions[-1], certificates),
                *cautions.lost_claim_cautions(
                    [gap.id for gap in gaps if gap.rose_by_losing_claims]
                ),
            ],
        )
