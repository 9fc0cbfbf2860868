"""Other tools' exports are read as votes, which know nothing of a rubric or a ledger."""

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
    """Someone took some scores back."""

    # Under the tool's own names. If the rubric has none of them, nothing happens.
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
    # The tool's id for it, by which a repeat is known.
    id: object = None
    withdrawn: bool = False
    failure: str | None = None
    prompt_id: str | None = None
    failure_kind: Failure = "unusable"
    # The file names no rater, so the name is a default that the caller may replace.
    stand_in: bool = False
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
    """An entry that gives no vote: by design if `passed_over`, and otherwise by a fault."""

    place: int | str
    why: str
    passed_over: bool = False


Entries = Iterator[Vote | Unread]


def guarded(place: int | str, read: Callable[..., Entries], *arguments: Any) -> list[Vote | Unread]:
    try:
        return list(read(place, *arguments))
    except InvalidInput as error:
        return [Unread(place, error.message)]
