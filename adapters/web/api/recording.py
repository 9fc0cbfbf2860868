"""The API's routes that say something about items."""

from typing import Annotated, Any

from fastapi import Header, Response

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.api import bodies
from verdict_ledger.adapters.web.api.bodies import Entry, Result, ResultWithCard
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import check_whole_rating
from verdict_ledger.domain.access.rights import Right, may, rating_as
from verdict_ledger.domain.items import commands
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.services.items import content_of

router = api_router("Recording")
Key = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=255, description="A retry with it records nothing."),
]
_PLAIN: dict[str, tuple[Right, type[commands.Command]]] = {
    "factuality": ("feed", commands.RecordFactuality),
    "retract": ("reconcile", commands.Retract),
    "flag": ("flag", commands.RaiseFlag),
    "reconcile": ("reconcile", commands.Reconcile),
}


def _command(visitor: Visitor, entry: Entry) -> commands.Command:
    fields: dict[str, Any] = {name: value for name, value in entry if name != "type"}
    if entry.type in _PLAIN:
        right, kind = _PLAIN[entry.type]
        visitor.must(right)
        visitor.must_see(entry.item, entry.rubric)
        return kind(**fields)
    if isinstance(entry, bodies.Submission | bodies.Tagging):
        visitor.must("feed")
        if entry.tags:
            # Whether it is a repeat would give the value away.
            visitor.must_see_tags()
        if isinstance(entry, bodies.Tagging):
            return commands.Tag(**fields)
        about = {name: fields.pop(name) for name in ("item", "rubric")}
        tags = fields.pop("tags") or None
        return commands.Submit(**about, content=content_of(fields), tags=tags)
    if isinstance(entry, bodies.JudgeFailure):
        fields["rater"] = _rating_as(visitor, "judge", entry.rater)
        return commands.RecordFailure(**fields)
    assert isinstance(entry, bodies.Rating)
    fields["occurred_at"] = fields.pop("rated_at")
    if not may(visitor.user, "rate"):
        fields["kind"] = entry.kind or "judge"
    rating = commands.Rate(**fields)
    rating.rater = _rating_as(visitor, rating.rater_kind, entry.rater)
    if rating.rater_kind == "human" and visitor.blind_as:
        task = visitor.task(entry.item, entry.rubric)
        given = task.scores | entry.scores
        check_whole_rating(visitor.user, visitor.unanswered(task, given), given)
    return rating


def _rating_as(visitor: Visitor, kind: Kind, name: str | None) -> str:
    return rating_as(visitor.user, kind, name, visitor.user_names if name else ())


def _record(visitor: Visitor, entries: list[Entry], key: str | None) -> list[Result]:
    # Each user has their own keys, so one cannot probe or use up another's.
    own = None if key is None else f"api/{len(visitor.user.name)}/{visitor.user.name}/{key}"
    outcomes = visitor.ledger.record([_command(visitor, entry) for entry in entries], key=own)
    visitor.tasks.clear()
    return [Result(outcome.recorded, outcome.position) for outcome in outcomes]


def _one(visitor: Visitor, entry: Entry, key: str | None) -> Response:
    [result] = _record(visitor, [entry], key)
    seen = visitor.can_see(entry.item, entry.rubric)
    card = visitor.card(entry.item, entry.rubric) if seen else None
    return answer(ResultWithCard(result.recorded, result.position, card))


@router.post("/batch", response_model=list[Result])
def batch(visitor: Admitted, body: bodies.Batch, key: Key = None) -> Response:
    """Up to 1,000 commands in one transaction. If any is refused, none is recorded."""
    return answer(_record(visitor, body.commands, key))


@router.post("/submit", response_model=ResultWithCard)
def submit(visitor: Admitted, body: bodies.Submission, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/tag", response_model=ResultWithCard)
def tag(visitor: Admitted, body: bodies.Tagging, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/rate", response_model=ResultWithCard)
def rate(visitor: Admitted, body: bodies.Rating, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/factuality", response_model=ResultWithCard)
def factuality(visitor: Admitted, body: bodies.Factuality, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/retract", response_model=ResultWithCard)
def retract(visitor: Admitted, body: bodies.Retraction, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/flag", response_model=ResultWithCard)
def flag(visitor: Admitted, body: bodies.Flag, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/reconcile", response_model=ResultWithCard)
def reconcile(visitor: Admitted, body: bodies.Reconciliation, key: Key = None) -> Response:
    return _one(visitor, body, key)
