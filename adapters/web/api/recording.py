"""The API's routes that record something about an item: its text, a rating or a decision."""

from inspect import cleandoc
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
    Header(
        alias="Idempotency-Key",
        max_length=255,
        description="A retry with the same key records nothing.",
    ),
]
_REPLY = (
    "The reply has `recorded`, `position` and the item's `card`, which is null while the user is "
    "blind to the item."
)
# Bodies whose fields are exactly a command's, each with the right that it needs.
_DIRECT_COMMANDS: dict[str, tuple[Right, type[commands.Command]]] = {
    "factuality": ("feed", commands.RecordFactuality),
    "retract": ("reconcile", commands.Retract),
    "flag": ("flag", commands.RaiseFlag),
    "reconcile": ("reconcile", commands.Reconcile),
}


def _command(visitor: Visitor, entry: Entry) -> commands.Command:
    """Check that the user may give this command, and turn it into the domain's own."""
    fields: dict[str, Any] = {name: value for name, value in entry if name != "type"}
    if entry.type in _DIRECT_COMMANDS:
        right, kind = _DIRECT_COMMANDS[entry.type]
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
    if rating.rater_kind == "human" and visitor.is_blind:
        task = visitor.task(entry.item, entry.rubric)
        given = task.scores | entry.scores
        check_whole_rating(visitor.user, visitor.unanswered(task, given), given)
    return rating


def _rating_as(visitor: Visitor, kind: Kind, name: str | None) -> str:
    return rating_as(visitor.user, kind, name, visitor.user_names if name else ())


def _record(visitor: Visitor, batch: list[commands.Command], key: str | None) -> list[Result]:
    # Each user has their own keys, so one cannot probe or use up another's.
    users_key = None if key is None else f"api/{len(visitor.user.name)}/{visitor.user.name}/{key}"
    outcomes = visitor.ledger.record(batch, key=users_key)
    visitor.tasks.clear()
    return [Result(outcome.recorded, outcome.position) for outcome in outcomes]


@router.post("/batch", "record a batch")
def batch(visitor: Admitted, body: bodies.Batch, key: Key = None) -> list[Result]:
    """Record up to 1,000 commands in one transaction. If any is refused, none is recorded.

    Each command has a `type`, which is `submit`, `tag`, `rate`, `factuality`, `retract`, `flag` or
    `reconcile`, and the body of the route of that name. The type `failure` records that a call to a
    judge gave no rating. The reply has `recorded` and `position` for each command.
    """
    return _record(visitor, [_command(visitor, entry) for entry in body.commands], key)


def _add_route(name: str, job: str, model: type[Entry], about: str) -> None:
    """Add a route that takes one of a batch's commands alone, and also gives the item's card."""

    def record(visitor: Admitted, body: Entry, key: Key = None) -> ResultWithCard:
        command = _command(visitor, body)
        [result] = _record(visitor, [command], key)
        visible = visitor.can_see(command.item, command.rubric)
        card = visitor.card(command.item, command.rubric) if visible else None
        return ResultWithCard(result.recorded, result.position, card)

    record.__annotations__["body"] = model
    record.__doc__ = f"{cleandoc(about)}\n\n{_REPLY}"
    router.post(f"/{name}", job, name=name)(record)


_add_route(
    "submit",
    "record a command",
    bodies.Submission,
    "Add an item, or start a new revision of one whose content has changed.",
)
_add_route(
    "tag", "record a command", bodies.Tagging, "Set some of an item's tags. Its other tags stay."
)
_add_route(
    "rate",
    "record a command",
    bodies.Rating,
    """Record a person's or a judge's scores for an item.

    A person rates only as themself and, if blind, gives every score at once. A pipeline may name
    its judges in `rater`, but a judge cannot have another user's name.
    """,
)
_add_route(
    "factuality",
    "record a command",
    bodies.Factuality,
    "Record a verifier's score for an answer, and the facts that it checked.",
)
_add_route(
    "retract",
    "reconcile",
    bodies.Retraction,
    "Retract one rater's scores on an item. They stay in its history.",
)
_add_route("flag", "flag", bodies.Flag, "Raise a doubt about an item, which puts it in the queue.")
_add_route(
    "reconcile",
    "reconcile",
    bodies.Reconciliation,
    "Give the final word on an item: a verdict, final scores, or both.",
)
