"""An item as `coverage_feedback.json` has it, in a form that can be imported again."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

from verdict_ledger.adapters.files.formats import answers
from verdict_ledger.adapters.files.formats.answers import (
    EVALUATION,
    FACTUALITY,
    FEEDBACK,
    MERGED,
    SUGGESTIONS,
    VERIFIED,
)
from verdict_ledger.adapters.files.formats.entries import is_blank, optional_text
from verdict_ledger.adapters.files.reading import plain
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.research.aspects import Aspects, entries_in, status_in
from verdict_ledger.domain.research.coverage import ANSWER, ASPECTS, PLAN, by_section
from verdict_ledger.projections.reports.coverage import (
    OVERALL,
    Coverage,
    coverage_of,
    evaluations,
    statuses_at,
)

# A program may record any details. Those that an import would refuse or misread are exported under
# this key.
ASIDE = "set_aside"


def feedback_entry(item: Item) -> dict[str, Any]:
    revision, coverage = item.latest, coverage_of(item)
    content = revision.content or Content()
    entry: dict[str, Any] = {
        "query": content.query if (content.query or "").strip() else None,
        "answer": content.text or "",
        "plan": content.plan or [],
    }
    fields = (content.details or {}).get("fields", {})
    fields = dict(fields) if isinstance(fields, dict) else {ASIDE: fields}
    reserved = {plain(name) for name in answers.ENTRY}
    if not (
        answers.is_facts(fields.get(VERIFIED), revision.factuality) or any(coverage.facts.values())
    ):
        reserved.remove(plain(VERIFIED))
    _set_aside(fields, [name for name in fields if plain(name) in reserved])
    entry |= fields
    if coverage.scores or any(rater.aspects for rater in revision.raters.values()):
        entry[EVALUATION] = _evaluation(revision, coverage)
        final = [revision.reconciliation.by] if revision.reconciliation else []
        if final or len(revision.raters) > 1:
            entry[MERGED] = [*dict.fromkeys([*revision.raters, *final])]
        evaluation, dimensions = deepcopy(entry[EVALUATION]), [*revision.scorer.scales]
        if not _passes(answers.take_scores, evaluation, revision.content, dimensions):
            # All its scores are for a plan or an answer that is not there.
            _set_aside(entry, [EVALUATION])
    if revision.factuality is not None:
        entry[FACTUALITY] = revision.factuality
    return entry | ({VERIFIED: coverage.facts} if any(coverage.facts.values()) else {})


def _evaluation(revision: Revision, coverage: Coverage) -> dict[str, Any]:
    """If several raters wrote comments, only the last rater's are exported."""
    evaluation = _importable(deepcopy([{}, *evaluations(revision).values()][-1]), revision)
    for section, scores in by_section(dict(coverage.scores)).items():
        evaluation[section] = (evaluation.get(section) or {}) | scores
    if aspects := _aspects(revision, entries_in(evaluation)):
        evaluation[ANSWER] = (evaluation.get(ANSWER) or {}) | {ASPECTS: aspects}
    ratings = [record.event for rater in revision.raters.values() for record in rater.ratings]
    alone = len(revision.raters) == 1 and not revision.reconciliation
    stated = getattr(ratings[-1], "stated_composite", None) if alone else None
    overall = coverage.overall_coverage_score if stated is None else stated
    notes = [rating.note for rating in ratings if rating.note]
    evaluation |= {} if overall is None else {OVERALL: overall}
    return evaluation | ({FEEDBACK: notes[-1]} if notes else {})


def _aspects(revision: Revision, entries: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
    """Each aspect's status, which is null where raters differ. None if `entries` has them all."""
    plan = Aspects(revision.content.plan if revision.content else None)
    given = [statuses_at(revision, place) for place in range(len(plan.names))]
    written = plan.statuses_in(entries)
    if all(
        {*by_rater.values()} <= {status} for by_rater, status in zip(given, written, strict=True)
    ):
        return None
    placed, aspects = plan.entries_by_place(entries), []
    for place, (name, by_rater) in enumerate(zip(plan.names, given, strict=True)):
        if by_rater:
            status = next(iter(by_rater.values())) if len({*by_rater.values()}) == 1 else None
            words = placed.get(place, {})
            aspects.append(
                (words if status_in(words) == status else {})
                | {
                    "aspect": name,
                    "number": place + 1,
                    "coverage_status": status,
                    "raters": by_rater,
                }
            )
    kept = {id(entry) for entry in placed.values()}
    return aspects + [e for e in entries if id(e) not in kept and not plan.named(e.get("aspect"))]


def _importable(details: dict[str, Any], revision: Revision) -> dict[str, Any]:
    """Set aside the details that an import would refuse or misread."""
    checks: dict[str, Callable[[Any], object]] = {
        PLAN: partial(_tidy_section, revision, PLAN),
        ANSWER: partial(_tidy_section, revision, ANSWER),
        SUGGESTIONS: lambda value: answers.check_suggestions({SUGGESTIONS: deepcopy(value)}),
        FEEDBACK: lambda value: optional_text(value, FEEDBACK),
    }
    spellings = {plain(name) for name in checks}
    unimportable = [
        name
        for name, value in details.items()
        if plain(name) in spellings and not (name in checks and _passes(checks[name], value))
    ]
    _set_aside(details, unimportable)
    return details


def _tidy_section(revision: Revision, section: str, part: object) -> None:
    """Set aside any score among a section's details, or an import would take it for a rating."""
    if not part:
        return
    if not isinstance(part, dict):
        raise InvalidInput(f"{section} is not an object.")
    content = revision.content
    if content and not (content.plan if section == PLAN else content.text):
        return
    scores = {plain(name) for name in revision.scorer.scales}
    unimportable = [
        name
        for name, value in part.items()
        if (plain(name) in scores and not is_blank(value))
        or not _passes(answers.read_section, {name: deepcopy(value)}, section, [])
    ]
    _set_aside(part, unimportable)


def _passes(check: Callable[..., object], value: object, *arguments: object) -> bool:
    try:
        check(value, *arguments)
    except InvalidInput:
        return False
    return True


def _set_aside(holder: dict[str, Any], names: list[str]) -> None:
    if names:
        holder[ASIDE] = {name: holder.pop(name) for name in [*names, ASIDE] if name in holder}
