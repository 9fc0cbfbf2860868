"""The rules for gaps: how much a requirement still needs evidence, and why."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

GapReason = Literal["no_evidence", "low_quality_evidence", "sufficient_evidence"]
SUFFICIENT = Fraction(7, 2)


@dataclass(slots=True)
class Support:
    """The claims that name a requirement, and the composites of those that are approved."""

    statuses: Counter[str] = field(default_factory=Counter)
    total: Fraction = Fraction()
    scored: int = 0

    @property
    def quality(self) -> Fraction | None:
        return self.total / self.scored if self.scored else None

    @property
    def priority(self) -> Fraction:
        if self.quality is None:
            return Fraction(1)
        return min(Fraction(1), max(Fraction(), 1 - (self.quality - 1) / 4))

    @property
    def reason(self) -> GapReason:
        if not self.statuses["approved"]:
            return "no_evidence"
        good = self.quality is not None and self.quality >= SUFFICIENT
        return "sufficient_evidence" if good else "low_quality_evidence"

    def add(self, status: str, composite: Fraction | None, claims: int) -> None:
        self.statuses[status] += claims
        if status == "approved" and composite is not None:
            self.total += composite * claims
            self.scored += claims
