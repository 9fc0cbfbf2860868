"""Why an item stands as it does: the conclusion, the arithmetic behind it, and its history."""

from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from verdict_ledger.domain.exact import approximate, show
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import ItemMoved
from verdict_ledger.domain.items.state import Item, Revision, evolve
from verdict_ledger.domain.items.status import (
    composite_of,
    composite_of_rater,
    counting_raters,
    reconciled_scores,
    status_of,
)
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.changes import describe_changes
from verdict_ledger.domain.rubrics.events import adopter
from verdict_ledger.domain.rubrics.model import Label, Status, Verdict, label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Assessment, Check, Scorer, Term
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.cards.card import Card, card_of
from verdict_ledger.projections.judges.standing import Cover
from verdict_ledger.projections.reports.narration import LogEntry, log_entry


@dataclass(frozen=True, slots=True)
class Clause:
    rater: str
    clause: str
    value: Label
    required: Label | list[Label]
    holds: bool
    # How far above the minimum it is: in points for a number, in steps for an ordinal label.
    margin: float | None
    text: str


@dataclass(frozen=True, slots=True)
class WorkingLine:
    dimension: str
    score: Label
    # The rubric's description of that level.
    meaning: str | None
    # Such as "3 / 3 × 0.1 = 0.1". None for a dimension with no weight.
    arithmetic: str | None


@dataclass(frozen=True, slots=True)
class Working:
    """How one rater's scores, or the reconciled ones, become a verdict."""

    rater: str
    reconciliation: bool
    lines: list[WorkingLine]
    composite_text: str | None
    clauses: list[Clause]
    verdict: Verdict | None


@dataclass(frozen=True, slots=True)
class Step(LogEntry):
    """An event, with where the item stood after it. These are None before the item existed."""

    status: Status | None
    rubric_version: int | None
    composite_text: str | None


@dataclass(frozen=True, slots=True)
class Decision:
    """How the item stood under a rubric version, when it left that version or now."""

    rubric_version: int
    status: Status
    conclusion: str
    clauses: list[Clause]
    # Who adopted the version, why, where in the log, and what it changed.
    adopted_by: str
    reason: str
    position: int
    changes: list[str]


@dataclass(frozen=True, slots=True)
class Why:
    card: Card
    conclusion: str
    # Where the card's composite comes from, if not from a single rating.
    composite_basis: str | None
    workings: list[Working]
    clauses: list[Clause]
    decisions: list[Decision]
    events: list[Step]
    # The position that this answer is as of.
    as_of: int
    # For each judge's verdict, whether a certificate covers it. A receipt leaves these out.
    certificates: list[Cover] = field(default_factory=list)


def explain(item: Item, governance: Governance, as_of: int) -> Why:
    revision = item.latest
    workings = workings_of(revision)
    return Why(
        card_of(item),
        conclusion(revision),
        _composite_basis(revision),
        workings,
        [clause for working in workings for clause in working.clauses],
        _decisions(item, governance),
        _history(item, governance),
        as_of,
    )


def workings_of(revision: Revision) -> list[Working]:
    scorer = revision.scorer
    workings = [
        _working(rater.name, rater.current, scorer, reconciliation=False)
        for rater in revision.raters.values()
        if not rater.legacy
    ]
    if revision.reconciliation and (final := reconciled_scores(revision)):
        workings.append(_working(revision.reconciliation.by, final, scorer, reconciliation=True))
    return workings


def conclusion(revision: Revision) -> str:
    if revision.awaits:
        return (
            f"{_decision(revision)} It keeps version {revision.version} of the rubric until it is "
            f"re-rated for version {revision.awaits}."
        )
    return _decision(revision)


def _decision(revision: Revision) -> str:
    status, raters = status_of(revision), counting_raters(revision)
    if record := revision.reconciliation:
        how = "stated that verdict" if record.event.verdict else "gave its final scores"
        return f"It is {status} because {record.by} reconciled it and {how}."
    if status == "pending":
        return f"It is pending because {_what_is_awaited(revision)}."
    if status == "scored":
        return f"It is scored by {listed([r.name for r in raters])}. The rubric gives no verdict."
    if status == "disputed":
        sides = [
            f"{listed([r.name for r in raters if r.verdict == verdict])} {verdict} it"
            for verdict in reversed(VERDICTS)
        ]
        return f"It is disputed because {' but '.join(sides)}, and nobody has reconciled it."
    reasons = []
    if legacy := [rater.name for rater in raters if rater.legacy]:
        reasons.append(f"a legacy verdict by {listed(legacy)} stands, with no scores behind it")
    scored = [rater for rater in raters if not rater.legacy]
    if scored and status == "approved":
        reasons.append(f"the scores by {listed([r.name for r in scored])} meet every clause")
    for rater in scored if status == "rejected" else ():
        failed = [check.clause for check in rater.current.checks if not check.holds]
        reasons.append(f"the scores by {rater.name} fail on {listed(failed)}")
    return f"It is {status} because {'; '.join(reasons)}."


def _composite_basis(revision: Revision) -> str | None:
    final, show_composite = reconciled_scores(revision), revision.scorer.show
    if final and final.composite is not None:
        return "The card's composite is that of the reconciled scores."
    each = [c for c in map(composite_of_rater, revision.raters.values()) if c is not None]
    if len(each) < 2 or (composite := composite_of(revision)) is None:
        return None
    parts = listed([show_composite(one) for one in each])
    return f"The card's composite, {show_composite(composite)}, is the exact mean of {parts}."


def _what_is_awaited(revision: Revision) -> str:
    raters, policy = counting_raters(revision), revision.scorer.policy
    people = sum(rater.kind == "human" for rater in raters)
    if not revision.raters and revision.failures:
        return f"the call to {listed(list(revision.failures))} failed, and nobody else has rated it"
    if not revision.raters:
        return "nobody has rated it" if revision.number == 1 else "nobody has rated this revision"
    lacks = [
        f"{rater.name} has yet to give {listed(list(rater.current.missing))}"
        for rater in revision.raters.values()
        if not (rater.current.complete or rater.legacy)
    ]
    if raters and len(raters) < policy.min_ratings:
        lacks.append(f"it has {len(raters)} of the {policy.min_ratings} ratings that it needs")
    if people < policy.min_human_ratings:
        needed = counted(policy.min_human_ratings, "rating")
        lacks.append(f"it needs {needed} by a person and has {people}")
    return "; ".join(lacks)


def _working(name: str, scores: Assessment, scorer: Scorer, *, reconciliation: bool) -> Working:
    terms = {term.dimension: term for term in scores.terms}
    lines = []
    for dimension, score in scores.scores.items():
        scale = scorer.scales[dimension]
        category = scale.category(score)
        level = None if category is None else scale.categories[category]
        meaning = scale.dimension.levels.get(level or "", level if scale.is_number else None)
        arithmetic = _arithmetic(terms[dimension]) if dimension in terms else None
        lines.append(WorkingLine(dimension, score, meaning, arithmetic))
    return Working(
        name,
        reconciliation,
        lines,
        None if scores.composite is None else scorer.show(scores.composite),
        [clause_of(name, check, scorer) for check in scores.checks],
        scores.verdict,
    )


def _arithmetic(term: Term) -> str:
    divided = "" if term.divisor == 1 else f" / {_decimal(term.divisor)}"
    return f"{_decimal(term.worth)}{divided} × {_decimal(term.weight)} = {_decimal(term.product)}"


def _decimal(value: Fraction) -> str:
    """In full if six places hold it, and otherwise marked as going on."""
    if (value * 10**6).denominator == 1:
        return show(value, 6).rstrip("0").rstrip(".")
    return f"{show(value, 4)}..."


def clause_of(rater: str, check: Check, scorer: Scorer) -> Clause:
    value, required = check.value, check.required
    shown = scorer.show(value) if isinstance(value, Fraction) else label_text(value)
    options = [label_text(x) for x in (required if isinstance(required, list) else [required])]
    needs = listed(options, "or") if check.margin is None else f"at least {options[0]}"
    return Clause(
        rater,
        check.clause,
        float(value) if isinstance(value, Fraction) else value,
        # The rubric's own list is shared with every ledger in the process.
        list(required) if isinstance(required, list) else required,
        check.holds,
        approximate(check.margin),
        f"{check.clause} is {shown}, and must be {needs}",
    )


def _decisions(item: Item, governance: Governance) -> list[Decision]:
    again, decisions = Item(item.stream, governance.rubrics), []
    for record in item.records:
        if isinstance(record.event, ItemMoved) and record.event.revision == len(item.revisions):
            decisions.append(_under_its_version(again.latest, governance))
        evolve(again, record)
    return [*decisions, _under_its_version(item.latest, governance)]


def _under_its_version(revision: Revision, governance: Governance) -> Decision:
    version, rubric = revision.version, revision.scorer.rubric
    adoption = governance.adoptions[rubric.name][version - 1]
    return Decision(
        version,
        status_of(revision),
        _decision(revision),
        [clause for working in workings_of(revision) for clause in working.clauses],
        adopter(adoption.event, adoption.by),
        adoption.event.reason,
        adoption.position,
        describe_changes(revision.versions[version - 2].rubric, rubric) if version > 1 else [],
    )


def _history(item: Item, governance: Governance) -> list[Step]:
    """The item's events among the adoptions of the rubric versions that it has met."""
    used = {getattr(record.event, "rubric_version", None) for record in item.records}
    adoptions = [r for r in governance.adoptions[item.rubric] if r.event.version in used]
    records: list[Record[Any]] = sorted([*adoptions, *item.records], key=lambda r: r.position)
    again = Item(item.stream, governance.rubrics)
    steps = []
    for record in records:
        if record.originator_id == item.stream:
            evolve(again, record)
        entry = log_entry(record)
        said = {own.name: getattr(entry, own.name) for own in fields(entry)}
        if again.revisions:
            revision = again.latest
            composite = composite_of(revision)
            shown = None if composite is None else revision.scorer.show(composite)
            steps.append(
                Step(
                    **said,
                    status=status_of(revision),
                    rubric_version=revision.version,
                    composite_text=shown,
                )
            )
        else:
            steps.append(Step(**said, status=None, rubric_version=None, composite_text=None))
    return steps
