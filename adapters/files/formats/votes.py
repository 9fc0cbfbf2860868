"""Votes: the entries of another tool's export, before they are matched to a rubric or a ledger."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Failure
from verdict_ledger.domain.rubrics.model import Kind

JUDGE = "judge"
# A person whom the file does not name.
NOBODY = ("",)


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """Someone withdrew some scores in the tool."""

    # The scores' names in the tool. If the rubric has none of them, nothing is retracted.
    scores: tuple[str, ...]
    how: str
    by: tuple[str, ...]
    why: str | None


@dataclass(slots=True)
class Vote:
    """One rater's scores for one item. With no rater, it only gives the item's content."""

    place: int | str
    item: str
    # The handle first. Any others, such as an address, serve only to find an alias.
    names: tuple[str, ...] = ()
    kind: Kind = "human"
    # Under the tool's own names.
    scores: dict[str, object] = field(default_factory=dict)
    when: str | None = None
    note: str | None = None
    model: str | None = None
    run: str | None = None
    content: Content | None = None
    # The tool's own id for the vote, which shows when a file lists one vote twice.
    id: object = None
    withdrawn: bool = False
    failure: str | None = None
    prompt_id: str | None = None
    failure_kind: Failure = "unusable"
    # The file names no rater, so `names` is a default that the `rater` option may replace.
    has_default_name: bool = False
    # It is a model's prediction in Label Studio, where each model counts as a separate rater.
    predicted: bool = False
    # Set if one scorer gave several scores. Each is then named `scorer.key`.
    scorer: str | None = None
    # When the score was first given, if its tool overwrites it. `when` is then of any known edit.
    first_given: str | None = None
    # The withdrawal that retracts this vote. If the vote is not `withdrawn`, it holds the scores
    # that were spared, which are given again after the retraction.
    withdrawal: Withdrawal | None = None
    # The input that the item answers, for a tool that may answer one input several times.
    input: str | None = None
    # Whose output it is, if the file says. The item's id then has this name in it already.
    system: str | None = None
    # For a conversation: its question and last answer, which is all that earlier releases read.
    plain_content: Content | None = None


@dataclass(frozen=True, slots=True)
class Unread:
    """An entry that gives no vote.

    If `passed_over` it is only counted, and otherwise it is invalid.
    """

    place: int | str
    why: str
    passed_over: bool = False


Entries = Iterator[Vote | Unread]


def guarded(place: int | str, read: Callable[..., Entries], *arguments: Any) -> list[Vote | Unread]:
    """Read one entry. If it is invalid, give an `Unread` in its place, so that reading goes on."""
    try:
        return list(read(place, *arguments))
    except InvalidInput as error:
        return [Unread(place, error.message)]
