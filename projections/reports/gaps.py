"""Gap analysis: which requirements still lack good, approved evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from verdict_ledger.domain.exact import approximate, show
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import AnyOf, Store

GapReason = Literal["no_evidence", "low_quality_evidence", "sufficient_evidence"]
SUFFICIENT = Fraction(7, 2)

# How many claims have each requirement, status and exact composite.
Claims = Mapping[tuple[Any, ...], int]


@dataclass(frozen=True, slots=True)
class Gap:
    id: str
    text: str
    requirement: str
    pillar: str
    priority: float
    reason: GapReason
    avg_quality: float | None
    quality_text: str | None
    # Approved claims; the other statuses are counted beside it.
    claim_count: int
    pending: int
    disputed: int
    rejected: int


@dataclass(frozen=True, slots=True)
class GapGroup:
    name: str
    # The mean over its sub-requirements.
    priority: float
    sub_requirements: int
    with_evidence: int
    sufficient: int
    avg_quality: float | None
    claim_count: int
    pending: int
    disputed: int


@dataclass(frozen=True, slots=True)
class Gaps:
    rubric: str
    # Highest priority first.
    gaps: list[Gap]
    requirements: list[GapGroup]
    pillars: list[GapGroup]
    # Claims that name a requirement outside the catalogue.
    unmatched: list[str]
    # How many claims name no requirement at all.
    unassigned: int


@dataclass(slots=True)
class _Evidence:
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


def count_claims(store: Store, rubric: str) -> Claims:
    return store.tally(CARDS, ("requirement", "status", "composite"), {"rubric": rubric})


def read_gaps(store: Store, rubric: str, catalogue: Sequence[SubRequirement]) -> Gaps:
    claims = count_claims(store, rubric)
    evidence = _gather(claims)
    outside = {name for name in evidence if name} - {entry.id for entry in catalogue}
    strays = (
        store.select(CARDS, {"rubric": rubric, "requirement": AnyOf(outside)}) if outside else []
    )
    return Gaps(
        rubric,
        sorted(gaps_of(claims, catalogue), key=lambda gap: -gap.priority),
        _roll_up(catalogue, evidence, lambda entry: entry.requirement),
        _roll_up(catalogue, evidence, lambda entry: entry.pillar),
        [row.item for row in strays],
        evidence[None].statuses.total(),
    )


def gaps_of(claims: Claims, catalogue: Sequence[SubRequirement]) -> list[Gap]:
    evidence = _gather(claims)
    return [_gap(entry, evidence[entry.id]) for entry in catalogue]


def _gather(claims: Claims) -> defaultdict[str | None, _Evidence]:
    evidence: defaultdict[str | None, _Evidence] = defaultdict(_Evidence)
    for (requirement, status, composite), count in claims.items():
        found = evidence[requirement]
        found.statuses[status] += count
        if status == "approved" and composite is not None:
            found.total += Fraction(composite) * count
            found.scored += count
    return evidence


def _gap(entry: SubRequirement, found: _Evidence) -> Gap:
    return Gap(
        **dict(entry),
        priority=float(found.priority),
        reason=found.reason,
        avg_quality=approximate(found.quality),
        quality_text=None if found.quality is None else show(found.quality, 2, [SUFFICIENT]),
        claim_count=found.statuses["approved"],
        pending=found.statuses["pending"],
        disputed=found.statuses["disputed"],
        rejected=found.statuses["rejected"],
    )


def _roll_up(
    catalogue: Sequence[SubRequirement],
    evidence: defaultdict[str | None, _Evidence],
    name_of: Callable[[SubRequirement], str],
) -> list[GapGroup]:
    groups: defaultdict[str, list[_Evidence]] = defaultdict(list)
    for entry in catalogue:
        groups[name_of(entry)].append(evidence[entry.id])
    return [_group(name, members) for name, members in groups.items()]


def _group(name: str, members: list[_Evidence]) -> GapGroup:
    whole = _Evidence(
        sum((member.statuses for member in members), Counter()),
        sum((member.total for member in members), Fraction()),
        sum(member.scored for member in members),
    )
    reasons = Counter(member.reason for member in members)
    return GapGroup(
        name=name,
        priority=float(sum(member.priority for member in members) / len(members)),
        sub_requirements=len(members),
        with_evidence=len(members) - reasons["no_evidence"],
        sufficient=reasons["sufficient_evidence"],
        avg_quality=approximate(whole.quality),
        claim_count=whole.statuses["approved"],
        pending=whole.statuses["pending"],
        disputed=whole.statuses["disputed"],
    )
