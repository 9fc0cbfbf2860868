"""The API's routes that say something about items."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, HTTPException, Response

from verdict_ledger.adapters.web.access import Visitor, api_needs
from verdict_ledger.adapters.web.api import bodies
from verdict_ledger.adapters.web.api.bodies import Entry, Result, ResultWithCard
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items import commands
from verdict_ledger.domain.text import clean_handle, listed
from verdict_ledger.services.items import content_of

router = APIRouter(tags=["Recording"])
Anyone = Annotated[Visitor, api_needs(None)]
Key = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=255, description="A retry with it records nothing."),
]
_PLAIN: dict[str, tuple[str, type[commands.Command]]] = {
    "factuality": ("feed", commands.RecordFactuality),
    "retract": ("reconcile", commands.Retract),
    "flag": ("flag", commands.RaiseFlag),
    "reconcile": ("reconcile", commands.Reconcile),
}


def _command(visitor: Visitor, entry: Entry) -> commands.Command:
    said: dict[str, Any] = {name: value for name, value in entry if name != "type"}
    if entry.type in _PLAIN:
        job, kind = _PLAIN[entry.type]
        visitor.must(job)
        visitor.must_see(entry.item, entry.rubric)
        return kind(**said)
    if isinstance(entry, bodies.Submission):
        visitor.must("feed")
        about = {name: said.pop(name) for name in ("item", "rubric")}
        return commands.Submit(**about, content=content_of(said))
    if isinstance(entry, bodies.JudgeFailure):
        said["rater"] = _judge(visitor, entry.rater)
        return commands.RecordFailure(**said)
    said["occurred_at"] = said.pop("rated_at")
    said |= _rater(visitor, said)
    return commands.Rate(**said)


def _rater(visitor: Visitor, said: dict[str, Any]) -> dict[str, str]:
    if (said["kind"] or ("human" if visitor.may("rate") else "judge")) == "judge":
        return {"kind": "judge", "rater": _judge(visitor, said["rater"])}
    visitor.must("rate")
    if said["rater"] not in (None, visitor.user.name):
        raise HTTPException(403, "A person rates only as themself. For a judge, give the kind.")
    if visitor.blind_as:
        # Whether a first score raised a flag would show in the next position, and hint at the rest.
        task = visitor.task(said["item"], said["rubric"])
        if missing := [
            name for name in task.dimensions if name not in task.scores | said["scores"]
        ]:
            raise InvalidInput(f"A blind rating is whole. It lacks {listed(missing)}.", missing[0])
    return {"kind": "human", "rater": visitor.user.name}


def _judge(visitor: Visitor, name: str | None) -> str:
    """One pipeline may run several judges, but none of them can pass for another user."""
    visitor.must("feed")
    if name in (None, visitor.user.name):
        return visitor.user.name
    judge = clean_handle(name)
    if handle_key(judge) in visitor.user_names:
        raise HTTPException(403, f"{judge!r} is another user. Give the judge its own name.")
    return judge


def _record(visitor: Visitor, entries: list[Entry], key: str | None) -> list[Result]:
    # Each user has their own keys, so one cannot probe or use up another's.
    own = None if key is None else f"api/{len(visitor.user.name)}/{visitor.user.name}/{key}"
    outcomes = visitor.ledger.record([_command(visitor, entry) for entry in entries], key=own)
    visitor.tasks.clear()
    return [Result(outcome.recorded, outcome.position) for outcome in outcomes]


def _one(visitor: Visitor, entry: Entry, key: str | None) -> Response:
    [result] = _record(visitor, [entry], key)
    seen = visitor.can_see(entry.item, entry.rubric)
    card = visitor.ledger.card(entry.item, rubric=entry.rubric) if seen else None
    return answer(ResultWithCard(result.recorded, result.position, card))


@router.post("/batch", response_model=list[Result])
def batch(visitor: Anyone, body: bodies.Batch, key: Key = None) -> Response:
    """Up to 1,000 commands in one transaction. If any is refused, none is recorded."""
    return answer(_record(visitor, body.commands, key))


@router.post("/submit", response_model=ResultWithCard)
def submit(visitor: Anyone, body: bodies.Submission, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/rate", response_model=ResultWithCard)
def rate(visitor: Anyone, body: bodies.Rating, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/factuality", response_model=ResultWithCard)
def factuality(visitor: Anyone, body: bodies.Factuality, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/retract", response_model=ResultWithCard)
def retract(visitor: Anyone, body: bodies.Retraction, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/flag", response_model=ResultWithCard)
def flag(visitor: Anyone, body: bodies.Flag, key: Key = None) -> Response:
    return _one(visitor, body, key)


@router.post("/reconcile", response_model=ResultWithCard)
def reconcile(visitor: Anyone, body: bodies.Reconciliation, key: Key = None) -> Response:
    return _one(visitor, body, key)
