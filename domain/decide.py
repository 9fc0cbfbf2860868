"""The rules for commands: state and command in, an event out, or none for a repeat."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from verdict_ledger.domain.catalogue import requirement_id
from verdict_ledger.domain.commands import (
    AboutRevision,
    Command,
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    RecordFailure,
    RecordLegacyVerdict,
    Retract,
    Submit,
)
from verdict_ledger.domain.duplicates import imported_before, rating_imported_before
from verdict_ledger.domain.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    Refused,
    invalid_field,
    quoted,
)
from verdict_ledger.domain.flags import review_flags
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.item import Item, Revision
from verdict_ledger.domain.item_events import (
    Content,
    FactualityRecorded,
    FlagRaised,
    ItemEvent,
    ItemReconciled,
    ItemRevised,
    ItemSubmitted,
    JudgeFailed,
    JudgeRuled,
    LegacyVerdictRecorded,
    RaterScored,
    Rating,
    RatingRetracted,
)
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.scale import spelling
from verdict_ledger.domain.scoring import VERDICTS, Scorer
from verdict_ledger.domain.text import check_data, check_reason, check_text, clean_handle, listed
from verdict_ledger.domain.versions import catch_up

# Rules that run after a command's own event, each seeing what the one before recorded.
CONSEQUENCES: tuple[Callable[[Revision], list[ItemEvent]], ...] = (catch_up, review_flags)


def decide(item: Item, command: Command, governance: Governance) -> ItemEvent | None:
    event = _RULES[type(command)](item, command)
    # After the rule, so that a suspended rater's old rows still count as duplicates.
    if governance.suspended and isinstance(event, Rating | LegacyVerdictRecorded):
        governance.check_not_suspended(event.rater)
    return event


def check_content(content: Content) -> None:
    for field, value in content:
        check_data(value, field)
    if not (content.text or "").strip() and not (content.query or "").strip():
        raise InvalidInput("text is empty. Give the claim or answer that is to be rated.", "text")
    for number, step in enumerate(content.plan or (), 1):
        if not isinstance(step.get("aspect"), str) or not step["aspect"].strip():
            raise InvalidInput(f"Entry {number} of the plan needs an aspect, as text.", "plan")


def _submit(item: Item, command: Submit) -> ItemEvent | None:
    given = command.content
    if given.requirement and (named := requirement_id(given.requirement)) != given.requirement:
        given = given.model_copy(update={"requirement": named or None})
    earlier = item.revisions[-1].content if item.revisions else None
    content = given.laid_over(earlier) if earlier else given
    check_content(content)
    if not item.revisions:
        return ItemSubmitted(revision=1, rubric_version=len(item.versions), content=content)
    if content == earlier or imported_before(
        item, command, ItemSubmitted, lambda event: given.laid_over(event.content) == event.content
    ):
        return None
    latest = item.latest
    if earlier is None or given.restates(earlier):
        return ItemSubmitted(revision=latest.number, rubric_version=latest.version, content=content)
    version = latest.rating_version
    return ItemRevised(revision=latest.number + 1, rubric_version=version, content=content)


def _rate(item: Item, command: Rate) -> ItemEvent | None:
    rater = clean_handle(command.rater)
    if not command.origin:
        rater = _as_first_spelt(item, rater)
    for revision in item.revisions:
        if rater in revision.heard_from and rating_imported_before(item, command, rater):
            return None
    number, version = _place_of_rating(item, command, rater, command.kind)
    scorer, scores = item.versions[version - 1], command.scores
    try:
        event = _bare_rating(
            scorer, number, version, rater, command.kind, tuple(scores), *map(str, scores.values())
        )
    except InvalidInput as error:
        if len(item.versions) == 1:
            raise
        which = f"{item.id!r} is rated under version {version} of the rubric."
        raise InvalidInput(f"{error} {which}", error.field) from None
    if not (command.note or command.model or command.run or command.details) and (
        command.stated_composite is None and not (command.stated_verdict or command.provenance)
    ):
        return event
    return _with_remarks(event, command)


def _as_first_spelt(item: Item, rater: str) -> str:
    """Ann and ann must not count as two raters of one item."""
    names = [name for revision in item.revisions for name in revision.heard_from]
    alike = [name for name in names if name.casefold() == rater.casefold()]
    return rater if rater in alike or not alike else alike[0]


# Events are values and a review repeats the same few, so each is read and built once.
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
    if not dimensions:
        raise InvalidInput("A rating needs at least one score, as DIMENSION=VALUE.", "scores")
    scores = scorer.read(dict(zip(dimensions, values, strict=True)))
    event = RaterScored if kind == "human" else JudgeRuled
    return event(revision=revision, rubric_version=version, rater=rater, scores=scores)


def _with_remarks(event: Rating, command: Rate) -> Rating:
    remarks: dict[str, Any] = {}
    for field in ("note", "model", "run", "details", "stated_verdict", "stated_composite"):
        if (value := getattr(command, field)) not in (None, "", {}):
            check_data(value, field)
            remarks[field] = value
    if command.provenance:
        remarks["provenance"] = command.provenance
    for field in sorted(remarks.keys() - type(event).model_fields.keys()):
        raise InvalidInput(f"Only a judge's rating has a {field}. Give the kind as judge.", field)
    try:
        return type(event)(**event.__dict__ | remarks)
    except ValidationError as error:
        raise invalid_field(error) from None


def _record_legacy(item: Item, command: RecordLegacyVerdict) -> ItemEvent | None:
    _check_verdict(command.verdict)
    check_data(command.note, "note")
    check_data(command.details, "details")
    rater = clean_handle(command.rater)
    if imported_before(
        item,
        command,
        LegacyVerdictRecorded,
        lambda event: (event.rater, event.verdict) == (rater, command.verdict),
    ):
        return None
    number, version = _place_of_rating(item, command, rater, "judge")
    if item.revisions and _scores_say_more(item.revisions[number - 1], rater, command):
        return None
    return LegacyVerdictRecorded(
        revision=number,
        rubric_version=version,
        rater=rater,
        verdict=command.verdict,
        note=command.note,
        details=command.details,
    )


def _scores_say_more(revision: Revision, name: str, command: RecordLegacyVerdict) -> bool:
    """A bare verdict replaces real scores only if it is later, and says otherwise."""
    rater = revision.raters.get(name)
    if not rater or not rater.ratings:
        return False
    last, when = rater.ratings[-1], command.occurred_at and timestamp(command.occurred_at)
    said = getattr(last.event, "stated_verdict", None) or rater.verdict
    return said == command.verdict or not when or when <= (last.occurred_at or "")


def _record_failure(item: Item, command: RecordFailure) -> ItemEvent | None:
    said = {"rater": clean_handle(command.rater), "model": command.model, "run": command.run}
    said |= {"failure": command.failure, "detail": check_reason(command.detail, "detail")}
    check_data(said, "failure")
    if imported_before(item, command, JudgeFailed, lambda e: said.items() <= dict(e).items()):
        return None
    where = {"revision": revision_seen(item, command).number, "provenance": command.provenance}
    try:
        return JudgeFailed.model_validate(said | where)
    except ValidationError as error:
        raise invalid_field(error) from None


def read_factuality(value: object) -> float:
    if not isinstance(score := spelling(value), float) or not 0 <= score <= 1:
        raise InvalidInput(
            f"factuality cannot be {quoted(value)}. Allowed: a number from 0 to 1.", "score"
        )
    return abs(score)


def _record_factuality(item: Item, command: RecordFactuality) -> ItemEvent | None:
    revision, score = revision_seen(item, command), read_factuality(command.score)
    if revision.scorer.rubric.reply != "coverage":
        raise Refused(
            f"Factuality is recorded for answers, and {item.id!r} is under {item.rubric}."
        )
    if revision.content and not revision.content.text:
        raise Refused(f"{item.id!r} has no answer yet, so there are no facts to verify.")
    if imported_before(item, command, FactualityRecorded, lambda event: event.score == score):
        return None
    note = None if command.note is None else check_text(command.note, "note")
    return FactualityRecorded(revision=revision.number, score=score, note=note or None)


def _retract(item: Item, command: Retract) -> ItemEvent | None:
    reason, rater = check_reason(command.reason), clean_handle(command.rater)
    if imported_before(item, command, RatingRetracted, lambda event: event.rater == rater):
        return None
    revision = revision_seen(item, command)
    if rater not in revision.raters:
        if command.origin:
            return None
        others = listed(list(revision.raters)) or "nobody"
        raise NotFound(
            f"{rater!r} has no rating of {item.id!r} to retract. It is rated by {others}."
        )
    return RatingRetracted(revision=revision.number, rater=rater, reason=reason)


def _flag(item: Item, command: RaiseFlag) -> ItemEvent | None:
    note = check_reason(command.reason)
    revision = revision_seen(item, command)
    if "manual" in revision.open_flags:
        return None
    return FlagRaised(revision=revision.number, reason="manual", note=note)


def _reconcile(item: Item, command: Reconcile) -> ItemEvent:
    reason = check_reason(command.reason)
    revision = revision_seen(item, command)
    if command.seen is not None and command.seen != item.records[-1].position:
        raise Conflict(
            f"{item.id!r} has changed since you looked at it. Look again, then reconcile."
        )
    scorer = revision.versions[revision.rating_version - 1]
    scores = scorer.read(command.scores or {})
    if command.verdict is not None:
        _check_verdict(command.verdict)
    elif not scores:
        raise InvalidInput("A reconciliation needs a verdict, final scores or both.", "verdict")
    elif missing := scorer.assess(scores, has_plan=revision.has_plan).missing:
        raise InvalidInput(
            f"These scores give no verdict without {listed(list(missing))}. "
            "Add them, or state the verdict.",
            missing[0],
        )
    return ItemReconciled(
        revision=revision.number,
        rubric_version=revision.rating_version,
        reason=reason,
        verdict=command.verdict,
        scores=scores or None,
    )


def revision_seen(item: Item, command: AboutRevision) -> Revision:
    latest, seen = item.latest, command.revision
    if seen is None:
        return latest
    for revision in reversed(item.revisions):
        content = revision.content
        if revision.number == seen or (
            content and isinstance(seen, Content) and seen.restates(content)
        ):
            return revision
    which = f"revision {seen}" if isinstance(seen, int) else "revision with that content"
    raise NotFound(f"{item.id!r} has no {which}. Its latest is revision {latest.number}.")


def _place_of_rating(item: Item, command: AboutRevision, name: str, kind: str) -> tuple[int, int]:
    """The revision and rubric version that a rating belongs to. An import may create its item."""
    if command.origin and not item.revisions:
        return 1, len(item.versions)
    revision = revision_seen(item, command)
    rater = revision.raters.get(name)
    if rater and rater.kind != kind:
        raise Refused(
            f"{name!r} rated {item.id!r} as a {rater.kind}, so cannot now rate it as a {kind}. "
            f"Give the kind as {rater.kind}, or use another name."
        )
    return revision.number, revision.rating_version


def _check_verdict(verdict: object) -> None:
    if verdict not in VERDICTS:
        raise InvalidInput(
            f"verdict cannot be {quoted(check_text(verdict, 'verdict'))}. "
            "Allowed: approved or rejected.",
            "verdict",
        )


_RULES: dict[type[Command], Callable[[Item, Any], ItemEvent | None]] = {
    Submit: _submit,
    Rate: _rate,
    RecordLegacyVerdict: _record_legacy,
    RecordFailure: _record_failure,
    RecordFactuality: _record_factuality,
    Retract: _retract,
    RaiseFlag: _flag,
    Reconcile: _reconcile,
}
