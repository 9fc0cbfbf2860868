"""The rules for opening a round."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from verdict_ledger.domain import limits
from verdict_ledger.domain.decision import Decision, StreamEvent, Sweep, on_latest
from verdict_ledger.domain.errors import Conflict, InvalidInput, Refused, bad_option, quoted
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.events import ItemEnrolled
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rounds.events import ROUND_STREAMS, Balance, RoundOpened
from verdict_ledger.domain.rounds.sampling import Frame, draw
from verdict_ledger.domain.rubrics.model import Policy, Status
from verdict_ledger.domain.text import counted


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenRound:
    name: str
    rubric: str
    items: Sequence[str] = ()
    where: Scope = field(default_factory=dict)
    status: Status | None = None
    sample: int | None = None
    balance: str | None = None
    raters: Sequence[str] = ()
    ratings: int | None = None
    again: bool = False
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Candidates:
    """The items that a command chooses, with what else the ledger knows that bears on the draw."""

    frame: Frame
    # The log's Merkle root just before the round, which seeds the draw.
    root: bytes
    policy: Policy
    # Whether any judge rates under the rubric.
    judged: bool = False
    # The id of the version of the judge that the sample is balanced on.
    version: str = ""


def check_round(command: OpenRound, rounds: Collection[str]) -> None:
    if taken := spelling_among(command.name, rounds):
        raise Conflict(f"There is already a round {taken!r}. Give this one another name.")
    for name in ("sample", "ratings"):
        if (count := getattr(command, name)) is not None and (type(count) is not int or count < 1):
            raise bad_option(name, f"cannot be {quoted(count)}. Give 1 or more.")
    if (ratings := command.ratings or 0) > limits.RATINGS:
        limit = f"The limit is {limits.RATINGS:,}."
        raise bad_option("ratings", f"cannot be {quoted(ratings)}. {limit}")
    if command.balance and not command.sample:
        raise bad_option("balance", "needs ", Option("sample", "N"), ".", field="sample")
    if command.again and command.sample:
        why = ", since it would discard the verdicts that the sample is to check."
        raise bad_option("again", "does not go with ", Option("sample"), why)
    if command.raters and (command.ratings or 1) > len(command.raters):
        few = counted(len(command.raters), "rater")
        raise InvalidInput(f"{few} cannot give an item {command.ratings} ratings.", "ratings")


def check_as_counted(frame: Collection[str], counted_then: Collection[str]) -> None:
    """Refuse a frame that has gained items since the user was shown its size."""
    if joined := sum(item not in counted_then for item in frame):
        raise Refused(
            f"That now takes {counted(joined, 'item')} that it did not when you looked. "
            "Check the count, and try again."
        )


def open_round(command: OpenRound, chosen: Candidates) -> Decision:
    frame, size = chosen.frame, command.sample
    rated = f" that this version of {command.balance} has rated" if command.balance else ""
    if not frame:
        raise Refused(f"No item of {command.rubric}{rated} was chosen.")
    if size and size > len(frame):
        items = counted(len(frame), "item")
        raise Refused(
            f"A sample of {size:,} is more than the {items}{rated} to draw from."
            + remedy("Leave out ", Option("sample"), " to take them all.")
        )
    balance = None
    if command.balance:
        approved = sum(verdict == "approved" for verdict in frame.values())
        balance = Balance(
            judge=command.balance,
            version=chosen.version,
            approved=approved,
            rejected=len(frame) - approved,
        )
    opened = RoundOpened(
        round=command.name,
        rubric=command.rubric,
        items=draw(chosen.root, frame, size, balanced=bool(balance)) if size else sorted(frame),
        frame=len(frame),
        where=command.where or None,
        status=command.status,
        named=sorted(frame) if size and (command.items or command.status) else None,
        random=bool(size),
        balance=balance,
        ratings=command.ratings or _people_needed(command, chosen),
        raters=list(command.raters) or None,
        again=command.again,
        reason=command.reason,
    )

    def enrol(revision: Revision) -> ItemEnrolled:
        return ItemEnrolled(
            revision=revision.number + opened.again,
            rubric_version=revision.rating_version if opened.again else revision.version,
            round=opened.round,
            ratings=opened.ratings,
            raters=opened.raters,
        )

    enrolling = Sweep(on_latest(enrol), command.rubric, items=opened.items)
    return [StreamEvent(ROUND_STREAMS + command.name, opened), enrolling]


def _people_needed(command: OpenRound, chosen: Candidates) -> int:
    """How many people the rubric needs. A judge counts as one rater, except with `again`."""
    policy, judges = chosen.policy, chosen.judged and not command.again
    needed = max(1, policy.min_human_ratings, policy.min_ratings - judges)
    return min(needed, len(command.raters) or needed)
