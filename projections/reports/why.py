"""Why an item stands as it does: the conclusion, the arithmetic behind it, and its history."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from fractions import Fraction
from typing import Any

from verdict_ledger.domain.documents.library import Document
from verdict_ledger.domain.erasure.events import TextErased
from verdict_ledger.domain.erasure.texts import erased_parts
from verdict_ledger.domain.exact import approximate, show
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import ItemMoved
from verdict_ledger.domain.items.evolving import evolve, take_into_account
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import composite_of, reconciled_scores, status_of
from verdict_ledger.domain.papers.events import PaperMerged
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.research.catalogue import SubRequirement, requirement_text
from verdict_ledger.domain.rubrics.changes import describe_changes
from verdict_ledger.domain.rubrics.events import adopter
from verdict_ledger.domain.rubrics.model import (
    CardStatus,
    Label,
    Status,
    Verdict,
    label_text,
    labels_in,
)
from verdict_ledger.domain.rubrics.scoring import Assessment, Check, Scorer, Term
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.cards.card import Card, card_of
from verdict_ledger.projections.documents.quotation import Quotation
from verdict_ledger.projections.judges.standing import Cover
from verdict_ledger.projections.reports.conclusions import (
    composite_basis,
    conclusion,
    decision,
    next_action_note,
)
from verdict_ledger.projections.reports.coverage import Coverage, coverage_of
from verdict_ledger.projections.reports.narration import LogEntry, log_entry
from verdict_ledger.projections.reports.redo import RedoNote


@dataclass(frozen=True, slots=True)
class Clause:
    """One clause of the approval rule, applied to one rater's scores.

    `clause` is a dimension's name or `composite`. `margin` is how far `value` is above the minimum:
    in points for a number, and in steps for an ordinal label.
    """

    rater: str
    clause: str
    value: Label
    required: Label | list[Label]
    holds: bool
    margin: float | None
    text: str


@dataclass(frozen=True, slots=True)
class WorkingLine:
    """One score, and what it adds to the composite.

    `meaning` is the rubric's description of that level. `arithmetic` is text such as "3 / 3 × 0.1 =
    0.1", or None for a dimension with no weight.
    """

    dimension: str
    score: Label
    meaning: str | None
    arithmetic: str | None


@dataclass(frozen=True, slots=True)
class Working:
    """How one rater's scores become a verdict. `reconciliation` is true for the final scores."""

    rater: str
    reconciliation: bool
    lines: list[WorkingLine]
    composite_text: str | None
    clauses: list[Clause]
    verdict: Verdict | None


@dataclass(frozen=True, slots=True)
class HistoryEntry(LogEntry):
    """One event in an item's history, with the fields of a `LogEntry`.

    `status`, `rubric_version` and `composite_text` say how the item stood after the event. They are
    None before the item existed.
    """

    status: CardStatus | None
    rubric_version: int | None
    composite_text: str | None


@dataclass(frozen=True, slots=True)
class Decision:
    """How an item stands under one version of its rubric, or stood when it left that version.

    `adopted_by`, `reason` and `position` tell of the version's adoption. `changes` says how it
    differs from the version before.
    """

    rubric_version: int
    status: Status
    conclusion: str
    clauses: list[Clause]
    adopted_by: str
    reason: str
    position: int
    changes: list[str]


@dataclass(frozen=True, slots=True)
class ItemStage:
    """How an item stands in one stage of its review."""

    rubric: str
    status: CardStatus
    conclusion: str


@dataclass(frozen=True, slots=True)
class SourcePaper:
    """A claim's paper, at the stage that rejected it, or else at the last that it reached."""

    item: str
    rubric: str
    title: str | None
    status: CardStatus
    conclusion: str


@dataclass(frozen=True, slots=True)
class Why:
    """How an item got its status: the `conclusion` in words, the arithmetic and the history.

    A receipt holds only the item's own events, so it leaves out `certificates`, `stages`, `redone`,
    `requirement_text`, `paper` and `documents`.

    - `composite_basis`: Where the card's composite comes from, if not from a single rating.
    - `decisions`: How the item stood under each rubric version that has decided it.
    - `certificates`: For each judge's verdict, whether a certificate covers it.
    - `stages`: How the item stands in each stage of its review, if it is in several.
    - `redone`: Each ruling that had the item rated again, and how that ended.
    - `requirement_text`: The catalogue's wording of the item's requirement.
    - `coverage`: What is missing and what to do next, under a rubric that grades answers.
    - `quotation`, `paper_excluded`: The same as on the card.
    - `paper`: For a claim, the paper that it rests on.
    - `documents`: For a paper, its attached documents.
    """

    card: Card
    conclusion: str
    composite_basis: str | None
    workings: list[Working]
    clauses: list[Clause]
    decisions: list[Decision]
    events: list[HistoryEntry]
    as_of: int
    certificates: list[Cover] = field(default_factory=list)
    stages: list[ItemStage] = field(default_factory=list)
    redone: list[RedoNote] = field(default_factory=list)
    requirement_text: str | None = None
    coverage: Coverage | None = None
    quotation: Quotation = field(default_factory=Quotation)
    paper_excluded: bool | None = None
    paper: SourcePaper | None = None
    documents: list[Document] = field(default_factory=list)


def explain(
    item: Item, governance: Governance, as_of: int, catalogue: Sequence[SubRequirement] = ()
) -> Why:
    if item.withdrawn:
        card, history = card_of(item), _history(item, governance)
        return Why(
            card, _withdrawn(item), None, [], [], [], history, as_of, quotation=card.quotation
        )
    revision, card = item.latest, card_of(item)
    workings = workings_of(revision)
    return Why(
        card,
        " ".join(filter(None, [conclusion(revision), next_action_note(item)])),
        composite_basis(revision),
        workings,
        [clause for working in workings for clause in working.clauses],
        _decisions(item, governance),
        _history(item, governance),
        as_of,
        requirement_text=requirement_text(catalogue, card.requirement),
        coverage=coverage_of(item) if item.versions[-1].rules.grades_answers else None,
        quotation=card.quotation,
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


def _withdrawn(item: Item) -> str:
    last = item.withdrawals[-1]
    if isinstance(last.event, PaperMerged):
        reason = f'{last.by} gave the reason "{last.event.reason}".'
        return f"It left this stage as part of {last.event.other}. {reason}"
    return (
        f"Withdrawn, with import {last.event.number}, which alone had brought it. "
        f'{last.by} gave the reason "{last.event.reason}". It is in no list or count.'
    )


def stage_of(item: Item) -> ItemStage:
    if item.withdrawn:
        return ItemStage(item.rubric, "withdrawn", _withdrawn(item))
    return ItemStage(item.rubric, status_of(item.latest), conclusion(item.latest))


def as_source(item: Item) -> SourcePaper:
    stage, paper = stage_of(item), card_of(item).paper
    return SourcePaper(
        item.id, item.rubric, paper.title if paper else None, stage.status, stage.conclusion
    )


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
    """Show a number in full if it fits six decimal places, and otherwise end it with dots."""
    if (value * 10**6).denominator == 1:
        return show(value, 6).rstrip("0").rstrip(".")
    return f"{show(value, 4)}..."


def clause_of(rater: str, check: Check, scorer: Scorer) -> Clause:
    value, required = check.value, check.required
    shown = scorer.show(value) if isinstance(value, Fraction) else label_text(value)
    options = [label_text(x) for x in labels_in(required)]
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
    refolded, decisions = Item(item.stream, governance.rubrics), []
    for record in item.records:
        if isinstance(record.event, ItemMoved) and record.event.revision == len(item.revisions):
            decisions.append(_under_its_version(refolded.latest, governance))
        take_into_account(refolded, record)
    return [*decisions, _under_its_version(item.latest, governance)]


def _under_its_version(revision: Revision, governance: Governance) -> Decision:
    version, rubric = revision.version, revision.scorer.rubric
    adoption = governance.adoptions[rubric.name][version - 1]
    return Decision(
        version,
        status_of(revision),
        decision(revision),
        [clause for working in workings_of(revision) for clause in working.clauses],
        adopter(adoption.event, adoption.by),
        adoption.event.reason,
        adoption.position,
        describe_changes(revision.versions[version - 2].rubric, rubric) if version > 1 else [],
    )


def _history(item: Item, governance: Governance) -> list[HistoryEntry]:
    """The item's events, with the adoptions of the rubric versions that those events name."""
    used = {getattr(record.event, "rubric_version", None) for record in item.history}
    adoptions = [r for r in governance.adoptions[item.rubric] if r.event.version in used]
    records: list[Record[Any]] = sorted([*adoptions, *item.history], key=lambda r: r.position)
    refolded = Item(item.stream, governance.rubrics)
    steps = []
    for record in records:
        if record.originator_id == item.stream:
            evolve(refolded, record)
        entry = log_entry(record, governance.rubrics[item.rubric][-1].rubric)
        logged = {column.name: getattr(entry, column.name) for column in fields(entry)}
        status: CardStatus | None = "withdrawn" if refolded.withdrawn else None
        version = shown = None
        if refolded.revisions:
            revision = refolded.latest
            status, version = status_of(revision), revision.version
            if (composite := composite_of(revision)) is not None:
                shown = revision.scorer.show(composite)
        steps.append(
            HistoryEntry(**logged, status=status, rubric_version=version, composite_text=shown)
        )
    return steps


def erasures_of(item: Item, erasures: Iterable[Record[TextErased]]) -> list[Record[Any]]:
    """The erasures that removed any of an item's text, each narrowed to this item.

    Erasures have a stream of their own, since one may cover many items.
    """
    # Leave out an event that lost no text, but only a digest that it shared with an erased event.
    positions = {record.position for record in item.erased if erased_parts(record.event)}
    narrowed = [replace(record, event=record.event.only(positions)) for record in erasures]
    return [record for record in narrowed if record.event.commitments]


def add_other_events(history: list[HistoryEntry], records: Iterable[Record[Any]]) -> None:
    """Insert events from other streams, such as erasures, into an item's history.

    They do not change the item's status, so each takes that of the step before it.
    """
    for record in records:
        place = bisect(history, record.position, key=lambda step: step.position)
        history.insert(place, replace(history[max(0, place - 1)], **asdict(log_entry(record))))
