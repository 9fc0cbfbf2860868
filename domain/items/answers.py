"""The rules for an answer to a query: its facts, and what to do about it next."""

from verdict_ledger.domain.errors import InvalidInput, Refused, quoted
from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.items.commands import RecordFactuality
from verdict_ledger.domain.items.duplicates import imported_before
from verdict_ledger.domain.items.events import FactualityRecorded, ItemEvent
from verdict_ledger.domain.items.flags import doubts
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import composite_of, status_of
from verdict_ledger.domain.research.coverage import FACTS, NextAction, next_action
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import check_text


def read_factuality(value: object) -> float:
    if not isinstance(score := spelling(value), float) or not 0 <= score <= 1:
        raise InvalidInput(
            f"factuality cannot be {quoted(value)}. Allowed: a number from 0 to 1.", "score"
        )
    return abs(score)


def read_facts(facts: object, kind: str) -> list[str] | None:
    if not isinstance(facts, list | tuple | None):
        raise InvalidInput(f"{kind} must be a list of facts, not {quoted(facts)}.", kind)
    return [fact for each in facts or () if (fact := check_text(each, kind).strip())] or None


def record_factuality(item: Item, command: RecordFactuality) -> ItemEvent | None:
    revision, score = revision_seen(item, command), read_factuality(command.score)
    if not revision.scorer.rules.grades_answers:
        raise Refused(
            f"Factuality is recorded for answers, and {item.id!r} is under {item.rubric}."
        )
    if revision.content and not revision.content.has_text:
        raise Refused(f"{item.id!r} has no answer yet, so there are no facts to verify.")
    facts = {kind: read_facts(getattr(command, kind), kind) for kind in FACTS}

    def is_same_result(event: FactualityRecorded) -> bool:
        same = (given in (None, getattr(event, kind)) for kind, given in facts.items())
        return event.score == score and (bool(item.erased) or all(same))

    if imported_before(item, command, FactualityRecorded, is_same_result):
        return None
    note = None if command.note is None else check_text(command.note, "note")
    return FactualityRecorded(revision=revision.number, score=score, note=note or None, **facts)


def facts_of(item: Item) -> dict[str, list[str]]:
    """The facts that came with the last factuality score of the latest revision, by kind."""
    events = (r.event for r in reversed(item.records) if r.event.revision == item.latest.number)
    last = next((event for event in events if isinstance(event, FactualityRecorded)), None)
    return {kind: list(getattr(last, kind, None) or ()) for kind in FACTS}


def next_action_of(revision: Revision, refuted: list[str]) -> NextAction | None:
    """What to do next with an answer. `refuted` are the facts that its verifier found false."""
    status = status_of(revision)
    if revision.reconciliation:
        rejected = status == "rejected"
    else:
        people = (rater for rater in revision.raters.values() if rater.kind == "human")
        rejected = any(person.verdict == "rejected" for person in people)
    return next_action(
        composite_of(revision),
        None if revision.factuality is None else exact(revision.factuality),
        refuted=bool(refuted),
        doubted=status == "disputed" or bool(doubts(revision)),
        rejected=rejected,
    )
