"""Format 2, in which an event's hashed bytes hold a commitment in place of each text.

A commitment is the hash of a salted text. That salted text is its opening, and is stored outside
the hash so that it can be erased. docs/reference/events.md gives the layout.
"""

from dataclasses import dataclass
from functools import reduce
from hashlib import sha256
from operator import getitem
from typing import Any

import orjson

from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.domain.erasure.texts import Path

# An opening is a salt of 128 bits in hexadecimal, and then the text as JSON.
SALT_DIGITS = 32
# How the hashed bytes of an event with commitments begin.
COMMITTED = b'{"texts":'
# In place of an event's openings, in a copy that was made without text.
WITHHELD = b"withheld"
DIGEST: Path = ("digest",)


def commitment_to(opening: bytes) -> str:
    return sha256(opening).hexdigest()


def commitments_in(state: bytes) -> dict[Path, str]:
    """An event's commitments, by their paths in its JSON, in the order of their openings."""
    if not state.startswith(COMMITTED):
        return {}
    fields = orjson.loads(state)
    return {tuple(path): reduce(getitem, path, fields) for path, _ in fields["texts"]}


def openings_in(texts: bytes | None, count: int) -> list[bytes]:
    """An event's `count` openings. One that is erased or withheld is empty."""
    return texts.split(b"\n") if texts and texts != WITHHELD else [b""] * count


def missing_from(state: bytes, texts: bytes | None) -> dict[Path, str] | None:
    """The commitments with no opening, or None if any opening does not match its commitment."""
    commitments = commitments_in(state)
    openings = openings_in(texts, len(commitments))
    if len(openings) != len(commitments) or (texts is not None and not commitments):
        return None
    missing = {}
    for (path, commitment), opening in zip(commitments.items(), openings, strict=True):
        if not opening:
            missing[path] = commitment
        elif commitment_to(opening) != commitment:
            return None
    return missing


@dataclass(frozen=True, slots=True)
class TextFault:
    position: int
    message: str


class TextAudit:
    """Sees a log's events in order, and checks that each text is intact, erased or withheld."""

    def __init__(self) -> None:
        # The last position of those whose text was withheld, or 0.
        self.withheld_to = 0
        self._any_given = False
        self._first_changed: TextFault | None = None
        self._missing: set[tuple[int, str]] = set()
        self._erased: set[tuple[int, str]] = set()

    def see(self, position: int, stream: str, state: bytes, texts: bytes | None) -> None:
        if texts is None and not state.startswith(COMMITTED) and stream != ERASURES_STREAM:
            return
        try:
            missing = missing_from(state, texts)
            if stream == ERASURES_STREAM:
                listed: dict[str, Any] = orjson.loads(state)["data"]["commitments"]
                self._erased.update((int(at), each) for at in listed for each in listed[at])
        except (ValueError, LookupError, TypeError):
            missing = None
        if missing is None:
            message = f"A text of the event at position {position} was changed."
            self._first_changed = self._first_changed or TextFault(position, message)
        elif texts == WITHHELD and not self._any_given:
            self.withheld_to = position
        else:
            self._any_given |= state.startswith(COMMITTED)
            self._missing.update((position, commitment) for commitment in missing.values())

    def damage(self) -> TextFault | None:
        """The first text that was changed, or that is gone with no erasure to cover it."""
        faults = [self._first_changed] if self._first_changed else []
        if unexplained := self._missing - self._erased:
            position = min(unexplained)[0]
            message = f"A text of the event at position {position} is gone, and was not erased."
            faults.append(TextFault(position, message))
        return min(faults, key=lambda fault: fault.position, default=None)

    def left_in_place(self) -> int | None:
        """The first position with a text that the log says was erased."""
        left = self._erased - self._missing
        return min((position for position, _ in left if position > self.withheld_to), default=None)
