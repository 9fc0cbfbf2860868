"""Matching a rater's words to the aspects of a plan, and reading each aspect's status.

An entry is matched by its words or its stated number, and never by its place in a list.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.research.coverage import ANSWER, ASPECT_STATUSES, ASPECTS, AspectStatus
from verdict_ledger.domain.text import check_text, counted, folded, listed

# Statuses by each aspect's words or number, or else a list in the plan's order.
GivenStatuses = Mapping[str, str] | Sequence[str | None]
# One for each aspect of a plan, in its order. They hold no words, so an erasure leaves them.
Statuses = list[AspectStatus | None]
# The share of words that a near copy must have in common with an aspect. An exact copy is not
# required, because models tidy a long aspect's grammar as they repeat it.
NEAR_COPY = 0.8


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", folded(name)))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", folded(name)) or folded(name)


_NORMALISERS: tuple[Callable[[str], str], ...] = (str.strip, folded, _letters)


class Aspects:
    """The aspects of one plan, which can be looked up by their words."""

    def __init__(self, plan: Sequence[dict[str, Any]] | None) -> None:
        self.names = [str(step.get("aspect")) for step in plan or ()]
        self._places: list[dict[str, list[int]]] = [{} for _ in _NORMALISERS]
        for normalise, places in zip(_NORMALISERS, self._places, strict=True):
            for place, name in enumerate(self.names):
                places.setdefault(normalise(name), []).append(place)

    def named(self, words: object) -> list[int]:
        """The places of the aspects with these words.

        The strictest way of matching is tried first, so that C++ and C# stay apart.
        """
        if isinstance(words, str):
            for normalise, places in zip(_NORMALISERS, self._places, strict=True):
                if found := places.get(normalise(words)):
                    return found
        return []

    def is_about(self, words: str, place: int) -> bool:
        """Whether the words are that aspect's, or a near copy that is nearer to no other."""
        if places := self.named(words):
            return place in places
        given = _words(words)
        shares = [
            len(given & aspect) / max(len(given | aspect), 1) for aspect in map(_words, self.names)
        ]
        share = shares.pop(place)
        return share >= NEAR_COPY and all(other < share for other in shares)

    def read(self, given: GivenStatuses) -> Statuses:
        if not isinstance(given, Mapping):
            if len(given) != len(self.names):
                raise InvalidInput(
                    f"The plan has {counted(len(self.names), 'aspect')}, so a list of statuses "
                    f"needs as many, not {len(given):,}.",
                    "aspects",
                )
            return [None if status is None else read_status(status) for status in given]
        statuses: Statuses = [None] * len(self.names)
        for name, status in given.items():
            if statuses[place := self._place_of(check_text(name, "aspects"))]:
                raise InvalidInput(f"Aspect {place + 1} is given twice.", "aspects")
            statuses[place] = read_status(status)
        return statuses

    def _place_of(self, name: str) -> int:
        numbers = {f"#{place + 1}": place for place in range(len(self.names))}
        # A number comes before a loose spelling, which would take #2 for an aspect called 2.
        if name in numbers and name not in self.names:
            return numbers[name]
        if len(places := self.named(name)) == 1:
            return places[0]
        if places:
            options = listed([f"#{place + 1}" for place in places], "or")
            raise InvalidInput(f"Several aspects are {quoted(name)}. Give {options}.", "aspects")
        shown = ", ".join(f"#{n} {quoted(known)}" for n, known in enumerate(self.names[:20], 1))
        raise InvalidInput(
            f"The plan has no aspect {quoted(name)}.{suggestion(name, self.names)} "
            f"Give its words or its number: {shown}.",
            "aspects",
        )

    def entries_by_place(self, entries: list[dict[str, Any]]) -> dict[int, dict[str, Any]]:
        """The entries of an evaluation that name exactly one aspect, by that aspect's place.

        A `number` tells apart aspects with the same words. Entries that contradict each other are
        left out.
        """
        found: dict[int, list[dict[str, Any]]] = {}
        for entry in entries:
            places, number = self.named(name := entry.get("aspect")), entry.get("number")
            if type(number) is int and number - 1 in places:
                found.setdefault(number - 1, []).append(entry)
            elif len(places) == 1 and name != ERASED:
                found.setdefault(places[0], []).append(entry)
        return {
            place: first
            for place, (first, *rest) in found.items()
            if all(status_in(other) == status_in(first) for other in rest)
        }

    def statuses_in(self, entries: list[dict[str, Any]]) -> Statuses:
        placed = self.entries_by_place(entries)
        return [status_in(placed.get(place, {})) for place in range(len(self.names))]


_STATUSES = {_letters(status): status for status in ASPECT_STATUSES}


def read_status(value: object) -> AspectStatus:
    if isinstance(value, str) and (status := _STATUSES.get(_letters(value))):
        return status
    allowed = listed(list(ASPECT_STATUSES), "or")
    raise InvalidInput(f"An aspect cannot be {quoted(value)}. Allowed: {allowed}.", "aspects")


def status_in(entry: dict[str, Any]) -> AspectStatus | None:
    return next((known for known in ASPECT_STATUSES if known == entry.get("coverage_status")), None)


def entries_in(details: dict[str, Any] | None) -> list[dict[str, Any]]:
    """The entries of `aspect_coverage` in a rating's details."""
    return list_in(details.get(ANSWER) if details else None, ASPECTS, dict)


def list_in(section: object, name: str, kind: type) -> list[Any]:
    """The members of one list that have this type. A program may give a rating any details."""
    found = section.get(name) if isinstance(section, dict) else None
    return [entry for entry in found if isinstance(entry, kind)] if isinstance(found, list) else []
