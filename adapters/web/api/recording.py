"""The API's routes that say something about items."""

from typing import Annotated, Any

from fastapi import Header

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api import bodies
from verdict_ledger.adapters.web.api.bodies import Entry, Result, ResultWithCard
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import check_whole_rating
from verdict_ledger.domain.access.rights import Right, may, rating_as
from verdict_ledger.domain.items import commands
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.services.items import submission

router = ApiRouter("Recording")
Key = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=255, description="A retry with it records nothing."),
]
# Bodies whose fields are exactly a command's, each with the right that it needs.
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
        if entry.tags or fields.get("system"):
            # The reply says whether this changed anything, which would reveal the tag's value.
            visitor.must_see_tags()
        if isinstance(entry, bodies.Tagging):
            return commands.Tag(**fields)
        about = {name: fields.pop(name) for name in ("item", "rubric", "tags", "system")}
        return submission(given=fields, **about)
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


def _record(visitor: Visitor, batch: list[commands.Command], key: str | None) -> list[Result]:
    # Each user has their own keys, so one cannot probe or use up another's.
    own_key = None if key is None else f"api/{len(visitor.user.name)}/{visitor.user.name}/{key}"
    outcomes = visitor.ledger.record(batch, key=own_key)
    visitor.tasks.clear()
    return [Result(outcome.recorded, outcome.position) for outcome in outcomes]


@router.post("/batch", "record a batch")
def batch(visitor: Admitted, body: bodies.Batch, key: Key = None) -> list[Result]:
    """Up to 1,000 commands in one transaction. If any is refused, none is recorded."""
    return _record(visitor, [_command(visitor, entry) for entry in body.commands], key)


def _add_route(name: str, job: str, model: type[Entry]) -> None:
    """A route that takes one of a batch's commands alone, and also gives the item's card."""

    def record(visitor: Admitted, body: Entry, key: Key = None) -> ResultWithCard:
        command = _command(visitor, body)
        [result] = _record(visitor, [command], key)
        visible = visitor.can_see(command.item, command.rubric)
        card = visitor.card(command.item, command.rubric) if visible else None
        return ResultWithCard(result.recorded, result.position, card)

    record.__annotations__["body"] = model
    router.post(f"/{name}", job, name=name)(record)


_add_route("submit", "record a command", bodies.Submission)
_add_route("tag", "record a command", bodies.Tagging)
_add_route("rate", "record a command", bodies.Rating)
_add_route("factuality", "record a command", bodies.Factuality)
_add_route("retract", "reconcile", bodies.Retraction)
_add_route("flag", "flag", bodies.Flag)
_add_route("reconcile", "reconcile", bodies.Reconciliation)
