"""What the terminal and the pages say about a card and its history, as plain text."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.conversations import Messages, turns_of
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.items.tags import Wanted, each_wanted
from verdict_ledger.domain.remedies import at_position
from verdict_ledger.domain.research.coverage import FIT_THOUGH_SHORT
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.cards.card import (
    Call,
    Card,
    CardFailure,
    CardFlag,
    CardRating,
    CardReconciliation,
    CardRemark,
)
from verdict_ledger.projections.cards.flag_words import plain_note
from verdict_ledger.projections.cards.queue import QueueEntry
from verdict_ledger.projections.cards.tasks import Task
from verdict_ledger.projections.phrases import Facts, with_text
from verdict_ledger.projections.reports.coverage import AspectDifference, Coverage
from verdict_ledger.projections.reports.narration import scores_text
from verdict_ledger.projections.reports.why import Clause, Decision, HistoryEntry, Why

NO_MATCH = "No items match."
SEARCHED = (
    "an item's id, text, evidence, query, conversation, requirement and source, and a paper's "
    "authors, journal, year, DOI and PubMed id"
)
NOT_SEARCHED = "notes, flags, reasons and earlier revisions"
NOTHING_WAITS = "Nothing waits."
_MOST_AUTHORS = 12
# Matches a list of positions as `at_positions` writes it.
_POSITIONS = re.compile(r"(?:recorded )?at positions? (\d+(?:, \d+)*(?: and [\d,]*\d(?: more)?)?)")
_WORST_FIRST = ("refuted", "unclear", "supported")


def moment(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M:%S} UTC"


def minute(when: datetime) -> str:
    """A time to the minute, in a form that an “As of” field accepts."""
    return f"{when:%Y-%m-%d %H:%M} UTC"


def rubric_version(rated: Card | Task) -> str:
    return f"rubric {rated.rubric}, version {rated.rubric_version}"


def version_line(card: Card) -> str:
    line = rubric_version(card)
    if card.revision > 1:
        line += f", revision {card.revision}"
    if card.needs_rerating:
        line += f", needs re-rating for version {card.needs_rerating}"
    return line


def conversation(messages: Messages) -> list[tuple[str, str, str]]:
    """The steps of a conversation, each as a heading, its words and its role.

    A call of a tool is a step of its own, with the role `call`.
    """
    if messages == blanks.conversation(messages):
        return [("conversation", blanks.ERASED, "system")]
    steps = []
    for turn in turns_of(messages):
        who = turn.role + f" ({turn.name})" * bool(turn.name)
        if turn.role in ("tool", "function"):
            who = f"result of {turn.name or 'a tool'}" + f" ({turn.answers})" * bool(turn.answers)
        if turn.text or not turn.calls:
            steps.append((who, turn.text, turn.role))
        for call in turn.calls:
            named = f"{who} calls {call.tool}" + f" ({call.id})" * bool(call.id)
            steps.append((named, call.arguments, "call"))
    return steps


def paper_facts(paper: Paper) -> Facts:
    authors = paper.authors or []
    more = [f"and {len(authors) - _MOST_AUTHORS:,} more"] * (len(authors) > _MOST_AUTHORS)
    return with_text(
        ("Title", paper.title or "None is given."),
        ("Authors", "; ".join(authors[:_MOST_AUTHORS] + more)),
        ("Published", _joined([paper.journal, paper.year])),
        ("DOI", paper.doi),
        ("Abstract", paper.abstract or "The record has none."),
    )


def citation(paper: Paper) -> str:
    """The authors, journal, year and DOI that follow a paper's title in a list."""
    authors = paper.authors or []
    names = "; ".join(authors[:3]) + " et al." * (len(authors) > 3)
    return " · ".join(filter(None, [names, _joined([paper.journal, paper.year]), paper.doi]))


def title(card: Card) -> str:
    return (card.paper and card.paper.title) or card.item


def composite(card: Card) -> str:
    mean = " (the raters' mean)" * card.composite_is_mean
    return f", composite {card.composite_text}{mean}" if card.composite_text else ""


def contradiction(final: CardReconciliation) -> str:
    other = "rejected" if final.verdict == "approved" else "approved"
    return (
        f"It was {final.verdict} against its own final scores, which would have it {other}."
        * final.contradicted
    )


def changes_since_rating(card: Card) -> str:
    if (changed := card.changed_after_rating) == ["abstract"]:
        return "Its abstract was added later, from a duplicate, so not every rater saw it."
    return f"Its {listed(changed)} changed after the rating." if changed else ""


def source(rated: Card | Task) -> str:
    if rated.paper:
        return rated.source or ""
    if isinstance(rated, Task):
        return _joined([rated.source, rated.title, rated.year])
    return _joined([rated.source, rated.details.get("title"), rated.details.get("year")])


def tags_text(tags: Wanted) -> str:
    return ", ".join(each_wanted(tags))


def dimensions_rated(why: Why) -> dict[str, bool]:
    """Each dimension that has a score, and whether the raters differ on it."""
    given: dict[str, set[object]] = {}
    for working in why.workings:
        for line in working.lines:
            scores = given.setdefault(line.dimension, set())
            if not working.reconciliation:
                scores.add(line.score)
    return {dimension: len(scores) > 1 for dimension, scores in given.items()}


def rater_kind(rating: CardRating) -> str:
    return _joined([rating.kind, rating.model])


def legacy_verdict(rating: CardRating) -> str:
    if not rating.scores:
        return "A legacy verdict with no scores. No rubric re-decides it."
    return (
        f"A legacy verdict, shown with imputed scores ({scores_text(rating.scores)}) and a "
        "fixed composite of 3.00. No rubric re-decides it."
    )


def trust_facts(rating: CardRating, why: Why) -> Facts:
    """Whether a certificate covers a rating, and which rubric version its rater saw, if older."""
    facts = [("Certificate", c.text) for c in why.certificates if c.rater == rating.rater]
    seen, deciding = rating.rubric_version, why.card.rubric_version
    if not rating.legacy and seen != deciding:
        facts.append(("Saw", f"version {seen} of the rubric, and version {deciding} decides"))
    return facts


def rating_facts(rating: CardRating) -> Facts:
    """What a rating lacks, what its judge stated, and its note, where it has them."""
    return with_text(
        ("Still needs", listed(rating.missing)),
        ("It stated", _stated(rating)),
        ("Note", rating.note),
    )


def _stated(rating: CardRating) -> str | None:
    composite = None if rating.stated_composite is None else f"composite {rating.stated_composite}"
    stated = _joined([rating.stated_verdict, composite])
    return f"{stated}; what counts is the rubric's result above" if stated else None


def call_facts(call: Call | None) -> Facts:
    if call is None:
        return []
    tokens_in, tokens_out = call.prompt_tokens or "unknown", call.completion_tokens or "unknown"
    tokens = call.endpoint and f"{tokens_in} tokens in, {tokens_out} out"
    return with_text(
        ("Asked", call.endpoint and f"{call.served_model or 'the model'} at {call.endpoint}"),
        ("Fingerprint", call.system_fingerprint),
        ("Settings", _joined(f"{name} {json.dumps(v)}" for name, v in call.settings.items())),
        ("Prompt", call.prompt_id and call.prompt_id + ", and one repair" * (call.attempts > 1)),
        ("Cost", _joined([tokens, None if call.seconds is None else f"{call.seconds:.1f} s"])),
    )


def failure(failed: CardFailure) -> str:
    return f"{failed.rater} gave no rating ({failed.failure.replace('_', ' ')}): {failed.detail}"


def flag_history(flag: CardFlag) -> str:
    """The text that follows a flag's reason in the terminal."""
    state = "closed " + at_position(flag.closed_at) if flag.closed_at else "still open"
    # The note quotes the ratings as they were, and some may since have been changed or retracted.
    then = "" if flag.reason == "manual" else ". When raised"
    return flag_raised(flag) + " and " + state + f"{then}: {flag.note}"


def flag_raised(flag: CardFlag) -> str:
    return f"raised{_by_whom(flag)} " + at_position(flag.position)


def flag_note(flag: CardFlag, verdicts: Mapping[str, str]) -> str:
    return plain_note(flag.reason, flag.note, verdicts)


def _by_whom(flag: CardFlag) -> str:
    """Only a manual flag has an author. A ruling's flag is the Senate's, not the last voter's."""
    if flag.reason != "manual":
        return ""
    return " by the Senate" if flag.case else f" by {flag.by}"


def remark(added: CardRemark) -> str:
    return f"{added.by} added, " + at_position(added.position) + f": {added.note}"


def open_flag(card: Card, flag: CardFlag) -> str:
    current = flag.reason == "manual" or flag.position == card.position
    when = "" if current else ", when raised"
    return f"Open flag {flag.reason}{_by_whom(flag)}{when}: {flag.note}"


def next_step(coverage: Coverage) -> str:
    """A plan can be rated before there is an answer, and so before there is a next action."""
    if coverage.fit_though_short:
        return FIT_THOUGH_SHORT
    if coverage.next_action:
        return coverage.next_action.replace("_", " ")
    if coverage.plan_advice and not coverage.answer_band:
        return coverage.plan_advice
    return "finish rating it" if coverage.scores else "rate it"


def coverage_facts(coverage: Coverage) -> Facts:
    verified = coverage.factuality_score
    return with_text(
        ("Next action", next_step(coverage)),
        ("Plan", ": ".join(filter(None, [coverage.plan_band, coverage.plan_advice]))),
        ("Answer", ": ".join(filter(None, [coverage.answer_band, coverage.answer_advice]))),
        ("Factuality", "not verified" if verified is None else str(verified)),
    )


def coverage_points(coverage: Coverage) -> list[tuple[str, list[str]]]:
    """What the raters found missing or suggested, under its headings."""
    suggestions = [
        ": ".join(filter(None, [_joined([s.priority, s.level]), s.suggestion]))
        for s in coverage.suggestions
    ]
    lists = [
        ("Add to the plan", coverage.plan_refinements),
        ("Add to the answer", coverage.answer_refinements),
        *((f"{kind.title()} facts", coverage.facts.get(kind, [])) for kind in _WORST_FIRST),
        (
            "Raters differ on",
            [_difference(difference) for difference in coverage.aspect_differences],
        ),
        ("Redundant in the plan", coverage.redundant_aspects),
        ("Covered beyond the plan", coverage.additional_coverage),
        ("Suggestions", suggestions),
    ]
    return [(title, points) for title, points in lists if points]


def _difference(difference: AspectDifference) -> str:
    sides: dict[str, list[str]] = {}
    for rater, status in difference.statuses.items():
        sides.setdefault(status, []).append(rater)
    given = "; ".join(f"{status} by {listed(raters)}" for status, raters in sides.items())
    return f"{difference.number}. {difference.aspect}: {given}"


def reconciled_by(final: CardReconciliation) -> str:
    return f"Reconciled by {final.by}"


def rater_clause(clause: Clause) -> str:
    return f"{clause.rater}: {clause.text}"


def decision_title(decision: Decision) -> str:
    return f"Under version {decision.rubric_version} of the rubric"


def adoption_facts(decision: Decision) -> Facts:
    return with_text(
        ("Adopted", f"by {decision.adopted_by} " + at_position(decision.position)),
        ("Reason", decision.reason),
        ("Changes", "; ".join(decision.changes)),
    )


def how_recorded(step: HistoryEntry) -> str:
    return f"{moment(step.recorded_at)}, {recorded_by(step)}"


def recorded_by(step: HistoryEntry) -> str:
    how = f"recorded by {step.by} through {step.channel}"
    if step.origin:
        how += f"; from {step.origin}"
    if step.occurred_at and step.occurred_at != step.recorded_at:
        how += f"; happened {moment(step.occurred_at)}"
    return how


def with_times(step: HistoryEntry, history: Sequence[HistoryEntry]) -> str:
    """A step's summary for a web page, which names earlier steps by time and not by position."""
    if step.carried_from:
        return f"Carried over in a merge or a split: {step.summary.partition(': ')[2]}"
    if not (
        positions := {*map(int, step.data.get("positions") or step.data.get("commitments") or ())}
    ):
        return step.summary
    times = sorted({minute(s.recorded_at) for s in history if s.position in positions})
    when = f"from {times[0]} to {times[-1]}" if times[1:] else f"on {times[0]}" if times else ""
    return _POSITIONS.sub(f"recorded {when or 'earlier'}", step.summary, count=1)


def why_it_waits(entry: QueueEntry) -> str:
    return ", ".join(entry.flags) or entry.reason


def _joined(parts: Iterable[object]) -> str:
    return ", ".join(str(part) for part in parts if part)
