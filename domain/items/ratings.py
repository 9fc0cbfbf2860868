"""The rules for recording a rating, a legacy verdict or a judge's failure."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeVar

from pydantic import ValidationError

from verdict_ledger.domain.errors import InvalidInput, Refused, invalid_field, quoted
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.aspects import statuses_of
from verdict_ledger.domain.items.commands import (
    AboutRevision,
    Rate,
    RecordFailure,
    RecordLegacyVerdict,
    stored_time,
)
from verdict_ledger.domain.items.duplicates import (
    imported_before,
    new_scores,
    rating_imported_before,
)
from verdict_ledger.domain.items.events import (
    ItemEvent,
    JudgeFailed,
    JudgeRuled,
    LegacyVerdictRecorded,
    RaterScored,
    Rating,
    TrialFailed,
    TrialRated,
)
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.withdrawn_texts import (
    rated_withdrawn_text,
    withdrawn_with_its_text,
)
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.domain.text import check_data, check_reason, check_text, clean_id

Scored = TypeVar("Scored", bound=Rating | TrialRated)
Failed = TypeVar("Failed", JudgeFailed, TrialFailed)


def rate(item: Item, command: Rate) -> ItemEvent | None:
    rater, scores, kind = command.rater, command.scores, command.rater_kind
    if command.round is not None:
        command = replace(command, round=round_of(item, command.round))
    if item.withdrawals and rated_withdrawn_text(item, command):
        return None
    is_known = handle_key(rater) in item.rater_keys
    if is_known and command.origin and any(rater in r.heard_from for r in item.revisions):
        scores = new_scores(item, command, rater)
        if not (scores or command.aspects) or rating_imported_before(item, command, rater):
            return None
        if command.origin.unchecked:
            _check_only_adds(item, rater, scores)
    number, version = _place_of_rating(item, command, rater, kind)
    scorer, aspects = item.versions[version - 1], None
    if command.aspects or command.details:
        content = item.revisions[number - 1].content if item.revisions else None
        aspects = statuses_of(command, scorer, content)
    if not (scores or any(aspects or ())):
        raise InvalidInput("A rating needs at least one score, as DIMENSION=VALUE.", "scores")
    try:
        event = _bare_rating(
            scorer, number, version, rater, kind, tuple(scores), *map(str, scores.values())
        )
    except InvalidInput as error:
        if len(item.versions) == 1:
            raise
        which = f"{item.id!r} is rated under version {version} of the rubric."
        raise InvalidInput(f"{error} {which}", error.field) from None
    if aspects:
        event = event.model_copy(update={"aspects": aspects})
    if command.round:
        event = event.model_copy(update={"round": command.round})
    if not (command.note or command.model or command.run or command.details) and (
        command.stated_composite is None and not (command.stated_verdict or command.provenance)
    ):
        return event
    return with_remarks(event, command)


def round_of(item: Item, name: str) -> str:
    """The name of one of the item's rounds, in the round's own spelling."""
    rounds = [known for revision in item.revisions for known in revision.rounds]
    if not (spelt := spelling_among(clean_id(name, "round"), rounds)):
        raise Refused(f"{item.id!r} is not in the round {name!r}.")
    return spelt


def _check_only_adds(item: Item, name: str, scores: Mapping[str, object]) -> None:
    """Refuse a changed row that cannot be shown to be the same item, unless it only adds scores."""
    rater = item.latest.raters.get(name)
    if rater is None or not rater.current.scores.keys().isdisjoint(scores):
        raise Refused(
            f"This row has changed since it was imported as {item.id}, whose text was erased, so "
            "it may now be another item. Put its ratings back, and add a new item as a new row."
            + remedy("Correct a rating with ", Job("rate"), ".")
        )


# Events are immutable, and a review repeats the same few ratings, so each is built only once.
@lru_cache(maxsize=30_000)
def _bare_rating(
    scorer: Scorer,
    revision: int,
    version: int,
    rater: str,
    kind: str,
    dimensions: tuple[str, ...],
    *values: str,
) -> Rating:
    if kind not in ("human", "judge"):
        raise InvalidInput(f"kind cannot be {quoted(kind)}. Allowed: human or judge.", "kind")
    scores = scorer.read(dict(zip(dimensions, values, strict=True)))
    event = RaterScored if kind == "human" else JudgeRuled
    return event(revision=revision, rubric_version=version, rater=rater, scores=scores)


def with_remarks(event: Scored, command: Rate) -> Scored:
    """The event, with the command's note, model and other optional fields added."""
    remarks: dict[str, Any] = {}
    for field in ("note", "model", "run", "details", "stated_verdict", "stated_composite"):
        if (value := getattr(command, field)) not in (None, "", {}):
            check_data(value, field)
            remarks[field] = value
    if command.provenance:
        remarks["provenance"] = command.provenance
    for field in sorted(remarks.keys() - event.__dict__.keys()):
        raise InvalidInput(f"Only a judge's rating has a {field}. Give the kind as judge.", field)
    try:
        return type(event)(**event.__dict__ | remarks)
    except ValidationError as error:
        raise invalid_field(error) from None


def record_legacy(item: Item, command: RecordLegacyVerdict) -> ItemEvent | None:
    check_verdict(command.verdict)
    check_data(command.note, "note")
    check_data(command.details, "details")
    rater = command.rater
    if imported_before(
        item,
        command,
        LegacyVerdictRecorded,
        lambda event: (event.rater, event.verdict) == (rater, command.verdict),
    ):
        return None
    number, version = _place_of_rating(item, command, rater, "judge")
    if item.revisions and _scores_outrank_verdict(item.revisions[number - 1], rater, command):
        return None
    return LegacyVerdictRecorded(
        revision=number,
        rubric_version=version,
        rater=rater,
        verdict=command.verdict,
        note=command.note,
        details=command.details,
    )


def _scores_outrank_verdict(revision: Revision, name: str, command: RecordLegacyVerdict) -> bool:
    """A verdict with no scores replaces a rater's scores only if it is later and differs."""
    rater = revision.raters.get(name)
    if not rater or not rater.ratings:
        return False
    last, when = rater.ratings[-1], stored_time(command)
    last_verdict = getattr(last.event, "stated_verdict", None) or rater.verdict
    return last_verdict == command.verdict or not when or when <= (last.occurred_at or "")


def record_failure(item: Item, command: RecordFailure) -> ItemEvent | None:
    event = failure_of(JudgeFailed, item, command)
    identity = attrgetter("rater", "model", "run", "failure", "detail")
    is_duplicate = imported_before(
        item, command, JudgeFailed, lambda other: identity(other) == identity(event)
    )
    return None if is_duplicate else event


def failure_of(kind: type[Failed], item: Item, command: RecordFailure, **more: str) -> Failed:
    fields = {"rater": command.rater, "model": command.model, "run": command.run}
    fields |= {"failure": command.failure, "detail": check_reason(command.detail, "detail")}
    check_data(fields, "failure")
    where = {"revision": revision_seen(item, command).number, "provenance": command.provenance}
    try:
        return kind.model_validate(fields | where | more)
    except ValidationError as error:
        raise invalid_field(error) from None


def _place_of_rating(item: Item, command: AboutRevision, name: str, kind: str) -> tuple[int, int]:
    """The revision and rubric version that a rating belongs to. An import may create its item."""
    if command.origin and not item.revisions and not withdrawn_with_its_text(item):
        return 1, len(item.versions)
    revision = revision_seen(item, command)
    rater = revision.raters.get(name)
    if rater and rater.kind != kind:
        raise Refused(
            f"{name!r} rated {item.id!r} as a {rater.kind}, so cannot now rate it as a {kind}. "
            f"Give the kind as {rater.kind}, or use another name."
        )
    return revision.number, revision.rating_version


def check_verdict(verdict: object) -> None:
    if verdict not in VERDICTS:
        raise InvalidInput(
            f"verdict cannot be {quoted(check_text(verdict, 'verdict'))}. "
            "Allowed: approved or rejected.",
            "verdict",
        )
