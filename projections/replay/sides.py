"""A rubric's counts before and after a change, and how agreement and the gaps differ."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from verdict_ledger.domain.agreement.coefficients import Coefficient
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.projections.agreement.question import AgreementQuestion
from verdict_ledger.projections.agreement.report import measure
from verdict_ledger.projections.agreement.table import Pattern
from verdict_ledger.projections.reports.gaps import Claims, gaps_of


@dataclass(frozen=True, slots=True)
class AgreementChange:
    """Agreement between independent verdicts, before and after. `coefficient` names the measure."""

    coefficient: str
    before: Coefficient
    after: Coefficient


@dataclass(frozen=True, slots=True)
class GapChange:
    """How a change would affect one sub-requirement's gap.

    `claims_before` and `claims_after` count approved claims. `rose_by_losing_claims` is true if its
    quality rises because weaker claims lose their approval.
    """

    id: str
    priority_before: float
    priority_after: float
    reason_before: str
    reason_after: str
    claims_before: int
    claims_after: int
    rose_by_losing_claims: bool


class RubricCounts:
    """A rubric's counts, either before or after a change."""

    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.claims: Counter[tuple[str | None, str, Fraction | None]] = Counter()
        self.verdicts: Counter[Pattern] = Counter()


def agreement_change(
    rubric: str, before: RubricCounts, after: RubricCounts
) -> AgreementChange | None:
    question = AgreementQuestion(rubric, VERDICT, VERDICTS, ordered=False)
    then, now = (measure(question, side.verdicts) for side in (before, after))
    if not (then.items or now.items):
        return None
    lead = now.lead if now.items else then.lead
    undefined = Coefficient(reason="There are no verdicts to compare.")
    return AgreementChange(lead, *(side.coefficients.get(lead, undefined) for side in (then, now)))


def gap_changes(
    before: RubricCounts,
    after: RubricCounts,
    kept: Claims,
    scorers: Sequence[Scorer],
    catalogue: Sequence[SubRequirement],
) -> list[GapChange]:
    """`kept` counts the claims that keep their status, by the composites that they had before."""
    old, new = scorers
    sides = ((before.claims, old), (after.claims, new), (kept, old))
    gaps = (gaps_of(claims, scorer, catalogue) for claims, scorer in sides)
    return [
        GapChange(
            was.id,
            was.priority,
            now.priority,
            was.reason,
            now.reason,
            was.claim_count,
            now.claim_count,
            None not in (unchanged.avg_quality, now.avg_quality)
            and max(unchanged.priority, now.priority) < was.priority,
        )
        for was, now, unchanged in zip(*gaps, strict=True)
        if (was.priority, was.reason, was.claim_count)
        != (now.priority, now.reason, now.claim_count)
    ]
