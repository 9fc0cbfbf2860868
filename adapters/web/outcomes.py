"""What came of each user's last few forms, kept for the page that follows to show."""

import secrets
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from verdict_ledger.adapters.rendering.fields import Fields

# The query parameter that holds an outcome's ticket.
RESULT = "result"
# How many values are kept for each user.
KEPT = 8
Kept = TypeVar("Kept")


class Link(NamedTuple):
    words: str
    address: str


@dataclass(frozen=True)
class FormResult:
    """What the page after a form shows: a `notice` and its `link`, or the `refused` form.

    `certain` is false if the database was lost while committing, so that the form may or may not
    have been recorded.
    """

    notice: str | None = None
    link: Link | None = None
    refused: Fields | None = None
    status: int = 200
    certain: bool = True


class Recent(Generic[Kept]):
    """Each user's last few values. Each is kept under a random ticket, fit for an address."""

    def __init__(self) -> None:
        self._kept: dict[str, deque[tuple[str, Kept]]] = defaultdict(lambda: deque(maxlen=KEPT))

    def keep(self, user: str, value: Kept) -> str:
        self._kept[user].append((ticket := secrets.token_hex(8), value))
        return ticket

    def find(self, user: str, ticket: str | None) -> Kept | None:
        return next((value for key, value in tuple(self._kept[user]) if key == ticket), None)

    def forget_all_but(self, user: str, ticket: str | None) -> None:
        self._kept[user] = deque((e for e in tuple(self._kept[user]) if e[0] == ticket), KEPT)
