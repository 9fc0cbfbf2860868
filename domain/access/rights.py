"""What each role may do, and in whose name. docs/reference/people.md says the same in words."""

from collections.abc import Collection
from typing import Literal

from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.errors import Forbidden
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.senate.events import RATERS_STREAM, SENATE_STREAM
from verdict_ledger.domain.senate.instructions import INSTRUCTIONS_STREAM
from verdict_ledger.domain.text import clean_handle

Right = Literal[
    "sign in",
    "rate",
    "see items",
    "flag",
    "see the queue",
    "reconcile",
    # Submit items, and record what judges and verifiers say.
    "feed",
    # Totals, figures, replays and the log.
    "see the whole",
    "see the Senate",
    "open cases",
    "vote",
    "administer",
]

# A seat in the Senate gives rights as a role does.
SEAT = "seat"
_HOLDERS: dict[Right, set[str]] = {
    "rate": {"rater", "admin"},
    "see items": {"rater", "reconciler", "auditor", "pipeline", "admin", SEAT},
    "see the queue": {"reconciler", "auditor", "admin"},
    "flag": {"rater", "reconciler", "auditor", "pipeline", "admin"},
    "reconcile": {"reconciler", "admin"},
    "feed": {"pipeline", "admin"},
    "see the whole": {"reconciler", "auditor", "pipeline", "admin", SEAT},
    "see the Senate": {"auditor", "admin", SEAT},
    "open cases": {"admin", SEAT},
    "vote": {SEAT},
    "administer": {"admin"},
}
_SENATE_STREAMS = (SENATE_STREAM, RATERS_STREAM, INSTRUCTIONS_STREAM)


def may(user: User, right: Right) -> bool:
    roles = [*user.roles, SEAT] if user.seated else user.roles
    return right == "sign in" or not _HOLDERS[right].isdisjoint(roles)


def check_right(user: User, right: Right) -> None:
    if not may(user, right):
        needed = ["a seat in the Senate" if r == SEAT else r for r in sorted(_HOLDERS[right])]
        raise Forbidden(f"{user.name} may not do this. It needs one of: {', '.join(needed)}.")


def may_read(user: User, stream: str) -> bool:
    """Whether a user may read a stream of the log. A ruling's effects are in other streams."""
    return stream not in _SENATE_STREAMS or may(user, "see the Senate")


def rating_as(user: User, kind: Kind, name: str | None, users: Collection[str]) -> str:
    """The name under which a user's rating is recorded.

    One pipeline may run several judges, but none of them can pass for another user.
    """
    check_right(user, "rate" if kind == "human" else "feed")
    if name is None or name == user.name:
        return user.name
    if kind == "human":
        raise Forbidden("A person rates only as themself. For a judge, give the kind.")
    if spelling_among(judge := clean_handle(name), users):
        raise Forbidden(f"{judge!r} is another user. Give the judge its own name.")
    return judge
