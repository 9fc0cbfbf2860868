"""A replay's report for a dry run: the stored counts, with some items changed in memory."""

from collections import Counter
from collections.abc import Collection, Sequence
from copy import deepcopy
from fractions import Fraction
from typing import NamedTuple

from verdict_ledger.domain.documents.checking import source_of
from verdict_ledger.domain.exact import approximate
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import composite_of, status_of
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.domain.research.gaps import DOUBTED, counted_status
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.agreement.table import VOTES, Pattern, pattern_of, verdict_pattern
from verdict_ledger.projections.engine.packing import votes_on
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.replay import cautions
from verdict_ledger.projections.replay.report import Flip, Replay
from verdict_ledger.projections.replay.sides import RubricCounts, agreement_change, gap_changes
from verdict_ledger.projections.reports.conclusions import conclusion
from verdict_ledger.projections.reports.gaps import count_claims


class ItemCounts(NamedTuple):
    """What one item adds to its rubric's counts."""

    requirement: str | None
    status: Status
    composite: Fraction | None
    verdicts: list[Pattern]
    flags: set[str]
    source: str | None

    def as_claim(self, excluded: Collection[str]) -> tuple[str | None, str, Fraction | None]:
        status = counted_status(self.status, self.flags, self.source in excluded)
        return self.requirement, status, self.composite


def counts_of(item: Item) -> ItemCounts:
    revision = item.latest
    return ItemCounts(
        revision.content.requirement if revision.content else None,
        status_of(revision),
        composite_of(revision),
        [verdict_pattern(each) for each in item.revisions],
        set(revision.open_flags),
        source_of(revision),
    )


class DryRunReplay:
    """Builds a `Replay` from a rubric's stored counts and the items that a dry run changes."""

    def __init__(self, store: Store, versions: Sequence[Scorer], excluded: Collection[str]) -> None:
        self._versions, self._excluded = versions, excluded
        self._before = _stored_counts(store, versions[-1].rubric.name, excluded)
        self._after, self._kept = deepcopy(self._before), self._before.claims.copy()
        self._flips: list[Flip] = []
        self._flags: Counter[str] = Counter()

    def see(self, was: ItemCounts, item: Item) -> None:
        """Count a change to an item, which may have been withdrawn. `was` is from before it."""
        now = counts_of(item) if item.revisions else None
        for counted, sign in ((was, -1), (now, 1)):
            if counted:
                self._after.statuses[counted.status] += sign
                self._after.claims[counted.as_claim(self._excluded)] += sign
                for pattern in counted.verdicts:
                    self._after.verdicts[pattern] += sign
        flags = now.flags if now else set()
        self._flags.update(raised=len(flags - was.flags), closed=len(was.flags - flags))
        if not now or now.status != was.status:
            self._kept[was.as_claim(self._excluded)] -= 1
            self._flips.append(
                Flip(
                    item.id,
                    was.status,
                    now.status if now else "withdrawn",
                    approximate(was.composite),
                    approximate(now.composite if now else None),
                    [],
                    conclusion(item.latest) if now else "Nothing else brought it.",
                )
            )

    def result(self, change: str, catalogue: Sequence[SubRequirement], as_of: int) -> Replay:
        before, after, scorer = self._before, self._after, self._versions[-1]
        # The unary plus drops the counts that have fallen to 0.
        after.claims, after.verdicts = +after.claims, +after.verdicts
        gaps = gap_changes(before, after, +self._kept, (scorer, scorer), catalogue)
        return Replay(
            rubric=scorer.rubric.name,
            version=len(self._versions),
            as_of=as_of,
            changes=[change],
            before=dict(sorted(before.statuses.items())),
            after=dict(sorted((+after.statuses).items())),
            flips=sorted(self._flips, key=lambda flip: flip.item),
            unchanged=before.statuses.total() - len(self._flips),
            needs_rerating=[],
            reconciliations=0,
            overruled=[],
            legacy=[],
            flags_raised=self._flags["raised"],
            flags_closed=self._flags["closed"],
            agreement=agreement_change(scorer.rubric.name, before, after),
            gaps=gaps,
            cautions=[
                *cautions.lost_claim_cautions([g.id for g in gaps if g.rose_by_losing_claims])
            ],
        )


def _stored_counts(store: Store, rubric: str, excluded: Collection[str]) -> RubricCounts:
    counts, where = RubricCounts(), {"rubric": rubric}
    claims, _ = count_claims(store, rubric, excluded)
    for (requirement, status, composite), count in claims.items():
        counts.statuses["approved" if status == DOUBTED else status] += count
        counts.claims[requirement, status, composite and Fraction(composite)] += count
    for votes, count in store.tally(VOTES, ("panel", votes_on("independent", 0)), where).items():
        counts.verdicts[pattern_of(*votes)] += count
    return counts
