"""`final_answers.json` and `coverage_feedback.json`: each query's plan, answer and evaluation."""

from collections.abc import Iterator
from typing import Any

from verdict_ledger.adapters.files.formats.entries import expect, fields_of, is_blank, optional_text
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, Counted, Reading, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.commands import Command, Origin, Rate, RecordFactuality, Submit
from verdict_ledger.domain.items.decide import read_factuality
from verdict_ledger.domain.items.events import Content
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.research.coverage import (
    ANSWER,
    ASPECT_STATUSES,
    LEVELS,
    PLAN,
    PRIORITIES,
    by_section,
    section_of,
)
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import check_data, clean_id, listed
from verdict_ledger.projections.reports.coverage import (
    OVERALL,
    check_coverage_rubric,
    coverage_of,
    evaluations,
)

EVALUATION, FACTUALITY, FEEDBACK = "coverage_evaluation", "factuality_score", "overall_feedback"
SUGGESTIONS = "improvement_suggestions"
_LISTS = {
    PLAN: ("covered_salient_points", "missing_salient_points", "redundant_aspects"),
    ANSWER: ("covered_aspects", "missing_aspects", "additional_coverage"),
}


def _has(document: Any, key: str) -> bool:
    return isinstance(document, dict) and any(
        isinstance(entry, dict) and plain(key) in map(plain, entry) for entry in document.values()
    )


def is_answers(document: Any) -> bool:
    return _has(document, "query")


def is_feedback(document: Any) -> bool:
    return _has(document, EVALUATION)


def read_answers(source: Source, context: Context) -> Reading:
    rubric, reading = context.options.rubric or "coverage", Reading(source.name)
    check_coverage_rubric(context.versions(rubric)[-1])
    if not isinstance(source.document, dict):
        raise source.fault("it must map each query's id to its query, plan and answer")
    commands: list[Command] = []
    for key, value in source.document.items():
        what: Counted = "items"
        try:
            about: dict[str, Any] = {"rubric": rubric, "item": clean_id(key, "A query's id")}
            about["origin"] = Origin(source.name, about["item"])
            entry = fields_of(
                value, "An entry", ("query", "plan", "answer", EVALUATION, FACTUALITY)
            )
            check_data(entry, "entry")
            evaluation, factuality = entry.pop(EVALUATION, None), entry.pop(FACTUALITY, None)
            content = _content(entry)
            what = "ratings"
            commands += [
                Submit(**about, content=content),
                *_opinions(evaluation, factuality, content, context, about),
            ]
        except InvalidInput as error:
            reading.refuse(what, ascii(key)[1:-1][:100], error)
    reading.commands = arrange(commands, in_order=context.options.in_order)
    return reading


def _content(entry: dict[str, Any]) -> Content:
    query, answer, plan = (entry.pop(name, None) for name in ("query", "answer", "plan"))
    if not optional_text(query, "query"):
        raise InvalidInput("query is missing or empty.")
    steps = [
        {"aspect": step} if isinstance(step, str) else fields_of(step, "A step", ["aspect"])
        for step in expect(plan or [], list, "plan")
    ]
    content = Content(
        query=query,
        text=answer if optional_text(answer, "answer") else None,
        plan=steps or None,
        details={"fields": entry} if entry else None,
    )
    check_content(content)
    return content


def _opinions(
    evaluation: object, factuality: Any, content: Content, context: Context, about: dict[str, Any]
) -> Iterator[Command]:
    rubric, options = about["rubric"], context.options
    if evaluation:
        said = fields_of(evaluation, EVALUATION, (PLAN, ANSWER, OVERALL, SUGGESTIONS, FEEDBACK))
        scores = context.scores(rubric, _take_scores(said, content, context, rubric))
        _check_words(said, SUGGESTIONS, {"level": LEVELS, "priority": PRIORITIES})
        stated = spelling(said.get(OVERALL))
        judge = options.kind != "human"
        composite = stated if judge and isinstance(stated, float) else None
        if composite is not None:
            del said[OVERALL]
        note = said.pop(FEEDBACK) if optional_text(said.get(FEEDBACK), FEEDBACK) else None
        yield Rate(
            **about,
            rater=context.handle(rubric, options.rater or "judge"),
            kind="judge" if judge else "human",
            scores=scores,
            note=note,
            run=options.run,
            stated_composite=composite,
            details=said,
            revision=content,
        )
    if not is_blank(factuality) and content.text:
        yield RecordFactuality(**about, score=read_factuality(factuality), revision=content)


def _take_scores(
    said: dict[str, Any], content: Content, context: Context, rubric: str
) -> dict[str, object]:
    """Scores for a plan or an answer that is not there are placeholders, and stay as details."""
    dimensions = context.dimensions(rubric)
    scores: dict[str, object] = {}
    for section, present in ((PLAN, content.plan), (ANSWER, content.text)):
        if not (present and said.get(section)):
            continue
        names = [name for name in dimensions if section_of(name) == section]
        known = (*names, *_LISTS[section], "aspect_coverage")
        part = said[section] = fields_of(said[section], section, known)
        scores |= {name: part.pop(name) for name in names if not is_blank(part.get(name))}
        for name in _LISTS[section]:
            for point in expect(part.get(name) or [], list, name):
                expect(point, str, f"Each entry of {name}")
        _check_words(part, "aspect_coverage", {"coverage_status": ASPECT_STATUSES})
    if not scores:
        raise InvalidInput(f"{EVALUATION} has none of the scores {', '.join(dimensions)}.")
    return scores


def _check_words(holder: dict[str, Any], name: str, choices: dict[str, tuple[str, ...]]) -> None:
    """Put a list's fixed words into their proper spelling."""
    for index, value in enumerate(expect(holder.get(name) or [], list, name)):
        known = (*choices, "aspect", "explanation", "suggestion")
        entry = holder[name][index] = fields_of(value, f"Each entry of {name}", known)
        for field in [field for field in choices if entry.get(field) is not None]:
            spellings = {plain(word): word for word in choices[field]}
            if plain(str(entry[field])) not in spellings:
                allowed = listed(list(choices[field]), "or")
                raise InvalidInput(f"{field} cannot be {quoted(entry[field])}. Allowed: {allowed}.")
            entry[field] = spellings[plain(entry[field])]


def feedback_entry(item: Item) -> dict[str, Any]:
    """The item as `coverage_feedback.json` has it. Of several raters' words, the last are given."""
    revision, standing = item.latest, coverage_of(item)
    content = revision.content or Content()
    entry: dict[str, Any] = {
        "query": content.query,
        "answer": content.text or "",
        "plan": content.plan or [],
    }
    entry |= (content.details or {}).get("fields", {})
    if standing.scores:
        evaluation = dict([{}, *evaluations(revision).values()][-1])
        for section, scores in by_section(dict(standing.scores)).items():
            words = evaluation.get(section)
            evaluation[section] = (words if isinstance(words, dict) else {}) | scores
        ratings = [record.event for rater in revision.raters.values() for record in rater.ratings]
        alone = len(revision.raters) == 1 and not revision.reconciliation
        stated = getattr(ratings[-1], "stated_composite", None) if alone else None
        overall = standing.overall_coverage_score if stated is None else stated
        notes = [rating.note for rating in ratings if rating.note]
        evaluation |= {} if overall is None else {OVERALL: overall}
        entry[EVALUATION] = evaluation | ({FEEDBACK: notes[-1]} if notes else {})
    return entry | ({} if revision.factuality is None else {FACTUALITY: revision.factuality})
