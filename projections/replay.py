"""What a candidate rubric would decide. It applies the very events that adoption would record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from verdict_ledger.domain.agreement import Coefficient
from verdict_ledger.domain.catalogue import SubRequirement
from verdict_ledger.domain.exact import approximate
from verdict_ledger.domain.flags import review_flags
from verdict_ledger.domain.item import Item, Revision, move
from verdict_ledger.domain.item_events import FlagRaised
from verdict_ledger.domain.rubric import VERDICT, Status, Verdict
from verdict_ledger.domain.rubric_changes import describe_changes
from verdict_ledger.domain.scoring import VERDICTS, Assessment, Scorer
from verdict_ledger.domain.standing import (
    composite_of,
    counting_raters,
    reconciled_scores,
    status_of,
)
from verdict_ledger.domain.versions import fits
from verdict_ledger.projections.agreement import Question, measure, panel_of
from verdict_ledger.projections.gaps import gaps_of
from verdict_ledger.projections.why import Clause, clause_of, conclusion


@dataclass(frozen=True, slots=True)
class Flip:
    item: str
    before: Status
    after: Status
    composite_before: float | None
    composite_after: float | None
    # The clauses, as the candidate has them, that changed a verdict. Empty if the policy did it,
    # or a clause was dropped.
    clauses: list[Clause]
    reason: str


@dataclass(frozen=True, slots=True)
class Overruled:
    """A reconciliation's stated verdict stands, although the scores would say otherwise."""

    item: str
    verdict: Verdict
    scores_say: str


@dataclass(frozen=True, slots=True)
class AgreementChange:
    """Independent agreement on the verdict, by the lead coefficient."""

    coefficient: str
    before: Coefficient
    after: Coefficient


@dataclass(frozen=True, slots=True)
class GapChange:
    id: str
    priority_before: float
    priority_after: float
    reason_before: str
    reason_after: str


@dataclass(frozen=True, slots=True)
class Replay:
    rubric: str
    # The version in force, which the candidate is compared with.
    version: int
    as_of: int
    changes: list[str]
    # How many items have each status.
    before: dict[str, int]
    after: dict[str, int]
    # Each item is in exactly one of these three.
    flips: list[Flip]
    unchanged: int
    needs_rerating: list[str]
    # How many stated verdicts of reconciliations stand, and those against the scores.
    reconciliations: int
    overruled: list[Overruled]
    # Items with a legacy verdict, which stands.
    legacy: list[str]
    flags_raised: int
    flags_closed: int
    agreement: AgreementChange | None
    gaps: list[GapChange]


class _Side:
    """The counts of the ledger either before or after."""

    def __init__(self) -> None:
        self.claims: Counter[tuple[str | None, Status, Fraction | None]] = Counter()
        self.verdicts: Counter[tuple[str, str]] = Counter()

    def count_verdicts(self, revision: Revision) -> None:
        panel, raters = panel_of(revision)
        self.verdicts[panel, "".join([rater.independent.code[0] for rater in raters])] += 1

    def count(self, revision: Revision) -> tuple[Status, Fraction | None]:
        self.count_verdicts(revision)
        standing = status_of(revision), composite_of(revision)
        self.claims[revision.content.requirement if revision.content else None, *standing] += 1
        return standing

    def statuses(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for (_, status, _), count in self.claims.items():
            counts[status] += count
        return dict(sorted(counts.items()))


class Replayer:
    def __init__(self, versions: Sequence[Scorer]) -> None:
        """`versions` ends with the candidate, and is the list that the items were folded with."""
        self.versions = versions
        self.before, self.after = _Side(), _Side()
        self.flips: list[Flip] = []
        self.held: list[str] = []
        self.legacy: list[str] = []
        self.overruled: list[Overruled] = []
        self.counts: Counter[str] = Counter()

    def see(self, item: Item) -> None:
        """Moves the item, in memory."""
        *earlier, revision = item.revisions
        for superseded in earlier:
            self.before.count_verdicts(superseded)
            self.after.count_verdicts(superseded)
        status, composite = self.before.count(revision)
        was = _deciding(revision)
        if any(rater.legacy for rater in revision.raters.values()):
            self.legacy.append(item.id)
        if not fits(revision, len(self.versions)):
            self.held.append(item.id)
            self.after.count(revision)
            return
        move(revision, len(self.versions))
        for event in review_flags(revision):
            self.counts["raised" if isinstance(event, FlagRaised) else "closed"] += 1
        new_status, new_composite = self.after.count(revision)
        self._check_reconciliation(item.id, revision)
        if new_status == status:
            self.counts["unchanged"] += 1
            return
        clauses, reason = _responsible(revision, was)
        composites = approximate(composite), approximate(new_composite)
        self.flips.append(Flip(item.id, status, new_status, *composites, clauses, reason))

    def _check_reconciliation(self, item: str, revision: Revision) -> None:
        if revision.reconciliation and (stated := revision.reconciliation.event.verdict):
            self.counts["reconciliations"] += 1
            final = reconciled_scores(revision)
            voices = (
                [final]
                if final and final.verdict
                else [r.current for r in revision.raters.values()]
            )
            verdicts = {voice.verdict for voice in voices if voice.verdict}
            if verdicts and stated not in verdicts:
                self.overruled.append(Overruled(item, stated, verdicts.pop()))

    def result(self, catalogue: Sequence[SubRequirement], as_of: int) -> Replay:
        old, new = self.versions[-2].rubric, self.versions[-1].rubric
        question = Question(new.name, VERDICT, VERDICTS, ordered=False)
        then, now = (measure(question, side.verdicts) for side in (self.before, self.after))
        lead = now.lead if now.items else then.lead
        agreement = None
        if then.items or now.items:
            undefined = Coefficient(reason="There are no verdicts to compare.")
            agreement = AgreementChange(
                lead, *(a.coefficients.get(lead, undefined) for a in (then, now))
            )
        gaps = zip(
            *(gaps_of(side.claims, catalogue) for side in (self.before, self.after)), strict=True
        )
        return Replay(
            rubric=new.name,
            version=len(self.versions) - 1,
            as_of=as_of,
            changes=describe_changes(old, new),
            before=self.before.statuses(),
            after=self.after.statuses(),
            flips=self.flips,
            unchanged=self.counts["unchanged"],
            needs_rerating=self.held,
            reconciliations=self.counts["reconciliations"],
            overruled=self.overruled,
            legacy=self.legacy,
            flags_raised=self.counts["raised"],
            flags_closed=self.counts["closed"],
            agreement=agreement,
            gaps=[
                GapChange(a.id, a.priority, b.priority, a.reason, b.reason)
                for a, b in gaps
                if (a.priority, a.reason) != (b.priority, b.reason)
            ],
        )


def _deciding(revision: Revision) -> dict[str, Assessment]:
    """The scores that the status rests on, by whose they are."""
    if revision.reconciliation:
        final = reconciled_scores(revision)
        return {revision.reconciliation.by: final} if final else {}
    return {rater.name: rater.current for rater in counting_raters(revision) if not rater.legacy}


def _responsible(revision: Revision, was: dict[str, Assessment]) -> tuple[list[Clause], str]:
    clauses, dropped = [], []
    for name, now in _deciding(revision).items():
        before = was.get(name)
        if before and before.verdict == now.verdict:
            continue
        failed = {check.clause for check in before.checks if not check.holds} if before else set()
        changed = [
            check
            for check in now.checks
            if not check.holds or (now.verdict == "approved" and check.clause in failed)
        ]
        clauses += [clause_of(name, check, revision.scorer) for check in changed]
        dropped += [
            f"{name}: the clause on {clause} is dropped"
            for clause in sorted(failed - revision.scorer.rubric.approve.keys())
        ]
    reasons = [f"{c.rater}: {c.text}{_margin(c)}" for c in clauses] + dropped
    if not reasons or status_of(revision) in ("pending", "scored"):
        return [], conclusion(revision)
    return clauses, "; ".join(reasons)


def _margin(clause: Clause) -> str:
    return "" if clause.margin is None else f" (margin {clause.margin:+.3g})"
