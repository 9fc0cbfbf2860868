"""The rules for gaps: how much a requirement still needs evidence, and why."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from verdict_ledger.domain.documents.checking import QUOTATION_FLAG
from verdict_ledger.domain.rubrics.ranges import composite_range
from verdict_ledger.domain.rubrics.scoring import Scorer

GapReason = Literal[
    "no_evidence", "quality_not_measured", "low_quality_evidence", "sufficient_evidence"
]
DOUBTED = "doubted"
# Approved claims with no composite may be good or poor, so they rank halfway.
UNMEASURED_PRIORITY = Fraction(1, 2)


@dataclass(frozen=True, slots=True)
class QualityScale:
    """The range of composites against which a requirement's quality is measured."""

    low: Fraction = Fraction(1)
    high: Fraction = Fraction(5)

    @property
    def sufficient(self) -> Fraction:
        """The quality that is sufficient: as far up the range as 3.5 is from 1 to 5."""
        return self.low + (self.high - self.low) * Fraction(5, 8)


def quality_scale(scorer: Scorer) -> QualityScale:
    """The `evidence` rubric is taken to run from 1 to 5, although its weights give 0.88 to 4.4."""
    ends = composite_range(scorer)
    usual = scorer.rubric.reply == "evidence" or len(set(ends)) < 2
    return QualityScale() if usual else QualityScale(*ends)


def counted_status(status: str, flags: Collection[str], paper_excluded: bool) -> str:
    """A claim's status for gaps. Approved becomes doubted if its quotation or paper is in doubt."""
    is_doubted = paper_excluded or QUOTATION_FLAG in flags
    return DOUBTED if is_doubted and status == "approved" else status


@dataclass(slots=True)
class Support:
    """The claims that name a requirement, and the composites of those that are approved."""

    scale: QualityScale
    statuses: Counter[str] = field(default_factory=Counter)
    total: Fraction = Fraction()
    scored: int = 0

    @property
    def quality(self) -> Fraction | None:
        return self.total / self.scored if self.scored else None

    @property
    def priority(self) -> Fraction:
        if self.quality is None:
            return UNMEASURED_PRIORITY if self.statuses["approved"] else Fraction(1)
        lacking = (self.scale.high - self.quality) / (self.scale.high - self.scale.low)
        return min(Fraction(1), max(Fraction(), lacking))

    @property
    def reason(self) -> GapReason:
        if not self.statuses["approved"]:
            return "no_evidence"
        if self.quality is None:
            return "quality_not_measured"
        good = self.quality >= self.scale.sufficient
        return "sufficient_evidence" if good else "low_quality_evidence"

    def add(self, status: str, composite: Fraction | None, claims: int) -> None:
        self.statuses[status] += claims
        if status == "approved" and composite is not None:
            self.total += composite * claims
            self.scored += claims
