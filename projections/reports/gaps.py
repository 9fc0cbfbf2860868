"""Gap analysis: which requirements still lack good, approved evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verdict_ledger.domain.documents.checking import QUOTATION_FLAG
from verdict_ledger.domain.exact import approximate, show
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.domain.research.gaps import DOUBTED, GapReason, Support, quality_scale
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import AnyOf, Containing, Store, Where

# How many claims have each requirement, status and exact composite.
Claims = Mapping[tuple[Any, ...], int]


@dataclass(frozen=True, slots=True)
class Gap:
    """How much one sub-requirement still needs evidence.

    - `priority`: From 0 to 1, where 1 is the greatest need.
    - `reason`: `no_evidence`, `quality_not_measured`, `low_quality_evidence` or
      `sufficient_evidence`.
    - `avg_quality`: The mean composite of the approved claims.
    - `claim_count`: How many approved claims count as evidence.
    - `doubted`: How many approved claims do not count, because their quotation is not in the paper
      or their paper is excluded.
    """

    id: str
    text: str
    requirement: str
    pillar: str
    priority: float
    reason: GapReason
    avg_quality: float | None
    quality_text: str | None
    claim_count: int
    pending: int
    disputed: int
    rejected: int
    doubted: int


@dataclass(frozen=True, slots=True)
class GapGroup:
    """The gaps of one requirement or pillar, taken together.

    `priority` is the mean over its sub-requirements. `with_evidence` and `sufficient` count
    sub-requirements, and so does `not_measured`, for those whose approved claims have no composite.
    The fields from `claim_count` on count claims.
    """

    name: str
    priority: float
    sub_requirements: int
    with_evidence: int
    sufficient: int
    not_measured: int
    avg_quality: float | None
    claim_count: int
    pending: int
    disputed: int
    doubted: int


@dataclass(frozen=True, slots=True)
class Gaps:
    """Which parts of the requirement catalogue still lack good evidence.

    - `gaps`: One for each sub-requirement, highest priority first.
    - `unmatched`: The ids of the claims that name a requirement outside the catalogue.
    - `unassigned`: How many claims name no requirement.
    - `doubted`: The ids of the approved claims that do not count as evidence.
    """

    rubric: str
    gaps: list[Gap]
    requirements: list[GapGroup]
    pillars: list[GapGroup]
    unmatched: list[str]
    unassigned: int
    doubted: list[str]


def count_claims(store: Store, rubric: str, excluded: Collection[str]) -> tuple[Claims, list[str]]:
    """The rubric's counts of claims, and the ids of the doubted ones.

    `excluded` are the sources whose papers are excluded.
    """
    claims = Counter(store.tally(CARDS, ("requirement", "status", "composite"), {"rubric": rubric}))
    approved: Where = {"rubric": rubric, "status": "approved"}
    # This is the rule of `counted_status` as a query, so that only the doubted claims are read.
    doubts: list[Where] = [{"open_flags": Containing([QUOTATION_FLAG])}]
    doubts += [{"source": AnyOf(excluded)}] if excluded else []
    columns = ("item", "requirement", "composite")
    rows = {row for doubt in doubts for row in store.tally(CARDS, columns, {**approved, **doubt})}
    for _, requirement, composite in rows:
        claims[requirement, "approved", composite] -= 1
        claims[requirement, DOUBTED, composite] += 1
    return +claims, sorted(item for item, *_ in rows)


def read_gaps(
    store: Store, scorer: Scorer, catalogue: Sequence[SubRequirement], excluded: Collection[str]
) -> Gaps:
    rubric = scorer.rubric.name
    claims, doubted = count_claims(store, rubric, excluded)
    evidence = _support_by_requirement(claims, scorer)
    outside = {name for name in evidence if name} - {entry.id for entry in catalogue}
    rows = store.select(CARDS, {"rubric": rubric, "requirement": AnyOf(outside)}) if outside else []
    return Gaps(
        rubric,
        sorted(gaps_of(claims, scorer, catalogue), key=lambda gap: -gap.priority),
        _roll_up(catalogue, evidence, lambda entry: entry.requirement),
        _roll_up(catalogue, evidence, lambda entry: entry.pillar),
        [row.item for row in rows],
        evidence[None].statuses.total(),
        doubted,
    )


def gaps_of(claims: Claims, scorer: Scorer, catalogue: Sequence[SubRequirement]) -> list[Gap]:
    evidence = _support_by_requirement(claims, scorer)
    return [_gap(entry, evidence[entry.id]) for entry in catalogue]


def _support_by_requirement(claims: Claims, scorer: Scorer) -> defaultdict[str | None, Support]:
    scale = quality_scale(scorer)
    evidence: defaultdict[str | None, Support] = defaultdict(lambda: Support(scale))
    for (requirement, status, composite), count in claims.items():
        exact = None if composite is None else Fraction(composite)
        evidence[requirement].add(status, exact, count)
    return evidence


def _gap(entry: SubRequirement, support: Support) -> Gap:
    quality = support.quality
    return Gap(
        **dict(entry),
        priority=float(support.priority),
        reason=support.reason,
        avg_quality=approximate(quality),
        quality_text=None if quality is None else show(quality, 2, [support.scale.sufficient]),
        claim_count=support.statuses["approved"],
        pending=support.statuses["pending"],
        disputed=support.statuses["disputed"],
        rejected=support.statuses["rejected"],
        doubted=support.statuses[DOUBTED],
    )


def _roll_up(
    catalogue: Sequence[SubRequirement],
    evidence: defaultdict[str | None, Support],
    name_of: Callable[[SubRequirement], str],
) -> list[GapGroup]:
    groups: defaultdict[str, list[Support]] = defaultdict(list)
    for entry in catalogue:
        groups[name_of(entry)].append(evidence[entry.id])
    return [_group(name, members) for name, members in groups.items()]


def _group(name: str, members: list[Support]) -> GapGroup:
    whole = Support(
        members[0].scale,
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
        not_measured=reasons["quality_not_measured"],
        avg_quality=approximate(whole.quality),
        claim_count=whole.statuses["approved"],
        pending=whole.statuses["pending"],
        disputed=whole.statuses["disputed"],
        doubted=whole.statuses[DOUBTED],
    )
