"""The facts that the methods section counts for one item.

They are stored in the item's row, so that the methods section need not read every item's events.

A fact is a tuple that begins with its kind. Most items have the same few facts, so each set of them
is read once. What differs from item to item, such as a position, is kept apart as a detail. No fact
holds text that can be erased, or depends on a rubric version that the item has not met.
"""

import re
from typing import Any

import orjson

from verdict_ledger.domain.access.blindness import could_be_blind, first_rated_at
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.outcomes import conflict_on, reasons_for
from verdict_ledger.domain.items.reconciling import contradicts_itself
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.items.status import counting_raters
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.judges.versions import id_of_rating
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.reporting import STUDY, is_between_people, is_claim_or_answer
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import VERDICTS

Fact = tuple[Any, ...]
# Each fact of these kinds has one detail. An item's details are in the order of its facts.
WITH_DETAIL = {"item", "found", "retraction", "ruling", "failure", "on_web"}
_REPORTED_EVENTS = {
    events.ItemFound,
    events.ItemAdvanced,
    events.RatingRetracted,
    events.LegacyVerdictRecorded,
    events.JudgeRuled,
    events.TrialRated,
    events.JudgeFailed,
    events.TrialFailed,
}
_DECIDING_EVENTS = {
    events.RaterScored,
    events.JudgeRuled,
    events.LegacyVerdictRecorded,
    events.RatingRetracted,
    events.ItemReconciled,
}
# The ledger's own prompt holds the item as JSON between these tags.
_SENT_ITEM = re.compile(r"<item>\n(.*)\n</item>", re.DOTALL)


def pack_facts(item: Item, status: Status) -> tuple[str, str]:
    """The item's facts and their details, each as a JSON list. The `item` fact comes first."""
    revision = item.latest
    facts: list[Fact] = []
    details: list[Any] = []
    advanced_from, found, rated = [], [], []
    for record in item.records:
        if (kind := type(record.event)) is events.ItemAdvanced:
            advanced_from.append(record.event.stage)
        elif kind in _REPORTED_EVENTS:
            _add_event(item, record, facts, details)
        if kind in _DECIDING_EVENTS:
            rated.append(record.carried_from or record.position)
        elif kind is events.ItemFound:
            found.append(record.given_at)
    facts.insert(0, ("item", status, *advanced_from))
    # A paper's first event may be of a record that has since been withdrawn or split off.
    first_at = min((found or [item.records[0].given_at]) + rated)
    study = value_of(revision.tags, STUDY) if revision.tags else None
    details.insert(0, (item.id, first_at, max(rated) if rated else 0, study))
    if revision.content and is_claim_or_answer(revision.content):
        facts.append(("claim",))
    raters = counting_raters(revision)
    _add_raters(item, status, raters, facts, details)
    if status == "rejected" and revision.scorer.conditions:
        facts.append(("reasons", *sorted(reasons_for(revision))))
    if revision.flags or revision.reconciliation or revision.number > 1 or status == "disputed":
        _add_conflicts(item, status, raters, facts)
    for tried in revision.trials.values():
        if type(tried.event) is events.TrialRated:
            facts.append(("tried", tried.event.trial, tried.event.rater))
    return orjson.dumps(facts).decode(), orjson.dumps(details).decode()


def _add_event(item: Item, record: Record[Any], facts: list[Fact], details: list[Any]) -> None:
    """Add an event's facts. They count on any revision, even if replaced or retracted since."""
    event = record.event
    if type(event) is events.ItemFound:
        facts.append(("found", event.search))
        # Two events can be of one record, and then they have the same detail.
        details.append(event.restates or record.given_at)
    elif type(event) is events.RatingRetracted:
        facts.append(("retraction", event.rater))
        details.append(record.position)
    elif type(event) is events.LegacyVerdictRecorded:
        facts.append(("legacy", "", event.rater))
    else:
        model = (getattr(event, "trial", ""), event.rater)
        if type(event) in (events.JudgeFailed, events.TrialFailed):
            facts.append(("failure", *model, event.failure))
        else:
            version = (id_of_rating(event), getattr(event, "rubric_version", None))
            imported, day = record.channel == "import", (record.occurred_at or "")[:10]
            facts.append(("ruling", *model, *version, imported, day, bool(system_message(event))))
            if (call := event.provenance) and call.endpoint:
                facts.append(("sent", *model, *version, call.endpoint, *_fields_sent(call)))
        details.append((item.id, record.position))


def system_message(event: events.JudgeRuled | events.TrialRated) -> str | None:
    """The system message of a call that the ledger made itself.

    A pipeline's own message is left out, since it may differ between items or quote one.
    """
    call = event.provenance
    text = _first_message(call, "system") if call and call.endpoint else None
    return None if text == ERASED else text


def _first_message(call: events.Provenance, role: str) -> Any:
    messages = call.exchanges[0].messages if call.exchanges else []
    return next((m.get("content") for m in messages if m.get("role") == role), None)


def _fields_sent(call: events.Provenance) -> list[str]:
    """The names of the item's fields, as the call itself shows them. An erased call shows none."""
    text = _first_message(call, "user")
    found = _SENT_ITEM.search(text) if isinstance(text, str) else None
    try:
        sent = orjson.loads(found[1]) if found else {}
    except orjson.JSONDecodeError:
        return []
    if not isinstance(sent, dict):
        return []
    # A paper's fields are nested under one name.
    paper = sent.pop("paper") if isinstance(sent.get("paper"), dict) else {}
    return [*paper, *sent]


def _add_raters(
    item: Item, status: Status, raters: list[Rater], facts: list[Fact], details: list[Any]
) -> None:
    """`raters` are those whose ratings of the latest revision count."""
    revision, people, scored, on_web = item.latest, 0, set(), []
    for rater in raters:
        if rater.legacy:
            facts.append(("judge", rater.name, None))
            continue
        scored.add(rater.name)
        first, version = rater.ratings[0], rater.ratings[-1].event.rubric_version
        if rater.kind == "judge":
            facts.append(("judge", rater.name, version))
            continue
        people += 1
        facts.append(("person", rater.name, version, first.channel == "import"))
        if could_be_blind(first):
            on_web.append(first)
        if rater.independent is not rater.current and _has_changed(rater):
            facts.append(("changed",))
    facts.append(("panel", revision.version, people, len(raters)))
    if status in VERDICTS and not (people or revision.reconciliation):
        facts.append(("by_models", status))
    if on_web:
        _add_ratings_on_web(item, on_web, facts, details)
    if revision.number > 1 or len(revision.heard_from) > len(scored):
        begun = sum(rater.kind == "human" for rater in revision.raters.values())
        others = {name for each in item.revisions for name in each.heard_from} - scored
        facts += [("unfinished",)] * (begun - people) + [("heard", name) for name in sorted(others)]


def _has_changed(rater: Rater) -> bool:
    first, current = rater.independent.scores, rater.current.scores
    return any(current.get(name, score) != score for name, score in first.items())


def _add_ratings_on_web(
    item: Item, ratings: list[Record[events.Rating]], facts: list[Fact], details: list[Any]
) -> None:
    """Add the ratings that may have been blind.

    Whether they were depends on their authors' roles, which an item does not know.
    """
    earliest: dict[str, int] = {}
    for record in item.history:
        if type(record.event) is events.RaterScored:
            name, at = record.event.rater, record.given_at
            earliest[name] = min(at, earliest.get(name, at))
    since = first_rated_at(item.history)
    for rating in ratings:
        # Only a person's first rating can be blind. Before a second one, as after a retraction, a
        # withdrawal or a revision, they could see the others' ratings.
        if earliest[rating.event.rater] == rating.given_at:
            facts.append(("on_web", rating.event.rater, rating.by))
            details.append((since, rating.given_at))


def _add_conflicts(item: Item, status: Status, raters: list[Rater], facts: list[Fact]) -> None:
    """Add the facts of an item's conflicts, flags and reconciliations."""
    *earlier, revision = item.revisions
    if earlier:
        facts.append(("revised",))
        facts += [fact for old in earlier for fact in _earlier_conflict(item, old)]
    if revision.open_flags and status in VERDICTS:
        facts.append(("flagged",))
    ended_by, between_people = None, True
    if conflict := conflict_on(item, revision):
        between_people = is_between_people(item, revision, conflict)
        facts.append(
            ("conflict", between_people, conflict.ending, conflict.on_verdict, conflict.late)
        )
        ended_by = conflict.ended_by
    elif any(flag.raised.event.reason == "score_gap" for flag in revision.flags):
        facts.append(("score_gap",))
    if ended_by and type(ended_by.event) is events.ItemReconciled:
        facts.append(("settled", between_people, *_reconciler(item, ended_by)))
    if final := revision.reconciliation:
        if final is not ended_by:
            facts.append(("ruled", *_reconciler(item, final)))
        if (verdicts := {rater.verdict for rater in raters} - {None}) and status not in verdicts:
            facts.append(("overruled",))
        if contradicts_itself(revision):
            facts.append(("contradicted",))


def _earlier_conflict(item: Item, revision: Revision) -> list[Fact]:
    found = conflict_on(item, revision)
    return [("earlier_conflict", is_between_people(item, revision, found))] if found else []


def _reconciler(item: Item, record: Record[Any]) -> tuple[str | None, bool]:
    """Who reconciled it, which an import does not say, and whether they had rated it."""
    by = None if record.channel == "import" else record.by
    return by, bool(by and spelling_among(by, item.latest.heard_from))
