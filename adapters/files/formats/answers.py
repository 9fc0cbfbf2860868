"""`final_answers.json` and `coverage_feedback.json`: each query's plan, answer and evaluation."""

from collections.abc import Iterator
from typing import Any

from verdict_ledger.adapters.files.formats.entries import expect, fields_of, is_blank, optional_text
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, Counted, Reading, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.answers import read_facts, read_factuality
from verdict_ledger.domain.items.commands import Command, Origin, Rate, RecordFactuality, Submit
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.systems import prefix_for
from verdict_ledger.domain.research.aspects import Aspects, entries_in
from verdict_ledger.domain.research.coverage import (
    ANSWER,
    ASPECT_STATUSES,
    ASPECTS,
    FACTS,
    LEVELS,
    PLAN,
    PRIORITIES,
    section_of,
)
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import check_data, check_text, clean_id, counted, listed
from verdict_ledger.projections.reports.coverage import OVERALL, check_coverage_rubric

EVALUATION, FACTUALITY, FEEDBACK = "coverage_evaluation", "factuality_score", "overall_feedback"
SUGGESTIONS, VERIFIED = "improvement_suggestions", "verified_facts"
# Our export adds this key to an evaluation that it merged from several raters. It lists them.
MERGED = "evaluation_merged_from"
ENTRY = ("query", "plan", "answer", EVALUATION, FACTUALITY, VERIFIED, MERGED)
_LISTS = {
    PLAN: ("covered_salient_points", "missing_salient_points", "redundant_aspects"),
    ANSWER: ("covered_aspects", "missing_aspects", "additional_coverage"),
}


def has_entries_with(key: str, document: Any) -> bool:
    return isinstance(document, dict) and any(
        isinstance(entry, dict) and plain(key) in map(plain, entry) for entry in document.values()
    )


def read_answers(source: Source, context: Context) -> Reading:
    rubric, reading = context.options.rubric or "coverage", Reading(source.name)
    check_coverage_rubric(context.versions(rubric)[-1])
    if not isinstance(source.document, dict):
        raise source.fault("it must map each query's id to its query, plan and answer")
    commands: list[Command] = []
    merged, prefix = 0, prefix_for(context.options.system, map(str.strip, source.document))
    for key, value in source.document.items():
        counted_as: Counted = "items"
        try:
            query_id = clean_id(key, "A query's id")
            shared_fields: dict[str, Any] = {
                "rubric": rubric,
                "item": clean_id(prefix + query_id, "item"),
            }
            shared_fields["origin"] = Origin(source.name, query_id)
            entry = fields_of(value, "An entry", ENTRY)
            for name, part in entry.items():
                check_data(part, f"entry.{check_text(name, 'A key of entry')}")
            evaluation, factuality = entry.pop(EVALUATION, None), entry.pop(FACTUALITY, None)
            facts = entry.pop(VERIFIED) if is_facts(entry.get(VERIFIED), factuality) else {}
            if entry.pop(MERGED, None):
                evaluation, merged = None, merged + 1
            content = _content(entry)
            counted_as = "ratings"
            ratings = list(_ratings_in(evaluation, content, context, shared_fields))
            if not is_blank(factuality) and (content.text if content else ratings):
                fact_lists: dict[str, Any] = {k: read_facts(v, k) for k, v in facts.items()}
                score = read_factuality(factuality)
                ratings.append(
                    RecordFactuality(**shared_fields, **fact_lists, score=score, revision=content)
                )
            commands += [Submit(**shared_fields, content=content), *ratings] if content else ratings
        except InvalidInput as error:
            reading.refuse(counted_as, ascii(key)[1:-1][:100], error)
    if merged:
        reading.notes.append(
            f"It has {counted(merged, 'evaluation')} merged from several people's or judges' "
            "words, which cannot be recorded as one rater's. Import the ratings export for those."
        )
    reading.commands = arrange(commands, context)
    return reading


def is_facts(value: object, factuality: object) -> bool:
    """Whether `verified_facts` is as our export writes it.

    If not, it is kept as an unknown field.
    """
    return isinstance(value, dict) and value.keys() <= {*FACTS} and not is_blank(factuality)


def _content(entry: dict[str, Any]) -> Content | None:
    """The entry's query, answer and plan. None for an exported item that has only an id."""
    query_is_null = entry.get("query", "") is None
    query, answer, plan = (entry.pop(name, None) for name in ("query", "answer", "plan"))
    if query_is_null and not (answer or plan or entry):
        return None
    if not optional_text(query, "query") and not (query_is_null and answer):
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


def _ratings_in(
    evaluation: object, content: Content | None, context: Context, shared_fields: dict[str, Any]
) -> Iterator[Command]:
    rubric, options = shared_fields["rubric"], context.options
    if evaluation:
        details = fields_of(evaluation, EVALUATION, (PLAN, ANSWER, OVERALL, SUGGESTIONS, FEEDBACK))
        scores = context.scores(rubric, take_scores(details, content, context.dimensions(rubric)))
        check_suggestions(details)
        stated = spelling(details.get(OVERALL))
        judge = options.kind != "human"
        composite = stated if judge and isinstance(stated, float) else None
        if composite is not None:
            del details[OVERALL]
        note = details.pop(FEEDBACK) if optional_text(details.get(FEEDBACK), FEEDBACK) else None
        yield Rate(
            **shared_fields,
            rater=context.handle(rubric, options.rater or "judge"),
            kind="judge" if judge else "human",
            scores=scores,
            note=note,
            run=options.run,
            stated_composite=composite,
            details=details,
            revision=content,
        )


def take_scores(
    details: dict[str, Any], content: Content | None, dimensions: list[str]
) -> dict[str, object]:
    """Remove the scores from `details`, and return them.

    Scores for a plan or an answer that is missing are only placeholders, and stay in `details`.
    """
    scores: dict[str, object] = {}
    for section in (PLAN, ANSWER):
        present = not content or (content.plan if section == PLAN else content.text)
        if present and details.get(section):
            names = [name for name in dimensions if section_of(name) == section]
            part = details[section] = read_section(details[section], section, names)
            scores |= {name: part.pop(name) for name in names if not is_blank(part.get(name))}
    plan = Aspects(content.plan if content and content.text else None)
    if not (scores or any(plan.statuses_in(entries_in(details)))):
        raise InvalidInput(f"{EVALUATION} has none of the scores {', '.join(dimensions)}.")
    return scores


def read_section(value: object, section: str, dimensions: list[str]) -> dict[str, Any]:
    part = fields_of(value, section, (*dimensions, *_LISTS[section], ASPECTS))
    for name in _LISTS[section]:
        for point in expect(part.get(name) or [], list, name):
            expect(point, str, f"Each entry of {name}")
    _normalise_words(part, ASPECTS, {"coverage_status": ASPECT_STATUSES})
    return part


def check_suggestions(details: dict[str, Any]) -> None:
    _normalise_words(details, SUGGESTIONS, {"level": LEVELS, "priority": PRIORITIES})


def _normalise_words(
    holder: dict[str, Any], name: str, choices: dict[str, tuple[str, ...]]
) -> None:
    """Check each entry's fixed words, such as a priority, and correct their spelling in place."""
    for index, value in enumerate(expect(holder.get(name) or [], list, name)):
        known = (*choices, "aspect", "explanation", "suggestion")
        entry = holder[name][index] = fields_of(value, f"Each entry of {name}", known)
        for field in [field for field in choices if entry.get(field) is not None]:
            spellings = {plain(word): word for word in choices[field]}
            if plain(str(entry[field])) not in spellings:
                allowed = listed(list(choices[field]), "or")
                raise InvalidInput(f"{field} cannot be {quoted(entry[field])}. Allowed: {allowed}.")
            entry[field] = spellings[plain(str(entry[field]))]
