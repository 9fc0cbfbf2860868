"""The names of raters, users and members. Ann and ann are one person, under the first spelling."""

import unicodedata
from collections.abc import Collection
from functools import lru_cache

from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.text import folded, some_of


@lru_cache(maxsize=20_000)
def handle_key(name: str) -> str:
    """What all spellings of one name have in common."""
    # Pasted text brings invisible characters with it, such as a space of no width.
    return folded("".join(c for c in name if unicodedata.category(c) != "Cf"))


def spelling_among(name: str, known: Collection[str]) -> str | None:
    """The spelling of a name among the `known` ones, if it is there.

    A ledger of an early release may hold two spellings of a name, so an exact match comes first.
    """
    if name in known:
        return name
    key = handle_key(name)
    for other in known:
        if handle_key(other) == key:
            return other
    return None


def unknown_rater(name: str, known: Collection[str]) -> NotFound:
    return NotFound(
        f"{name!r} has rated nothing in this ledger.{suggestion(name, known)} "
        f"Raters: {some_of(sorted(known))}."
    )


def named_by(event: Event) -> str | None:
    """The rater, user or member whom an event is about."""
    fields = event.__dict__
    name: str | None = fields.get("rater") or fields.get("user") or fields.get("member")
    return name


class Handles:
    """The first spellings of those names that have been looked up or recorded so far."""

    def __init__(self) -> None:
        self.first: dict[str, str] = {}

    def spelt(self, name: str) -> str:
        return self.first.get(handle_key(name), name)
