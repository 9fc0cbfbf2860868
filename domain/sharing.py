"""Sharing out work: whether an item needs a rater, given who else holds it."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import NamedTuple

HOLD = timedelta(minutes=30)

# The open rounds, each with the handle keys of its raters. It has none if it is open to all.
OpenRounds = Mapping[str, Collection[str]]


class Hold(NamedTuple):
    """An item that is reserved for one rater until a time. `rater` is their handle's key."""

    rater: str
    stream: str
    until: str


class Need(NamedTuple):
    """How many more ratings an item needs: for its rubric, and for each unfinished round."""

    ratings: int
    rounds: Mapping[str, int]


def takes_part(rater: str, name: str, rounds: OpenRounds) -> bool:
    return name in rounds and (not rounds[name] or rater in rounds[name])


def round_needs(
    need: Need, name: str, rater: str, rounds: OpenRounds, holders: Collection[str] = ()
) -> bool:
    """Only the holds of a round's own raters count towards it."""
    coming = sum(takes_part(holder, name, rounds) for holder in holders)
    return takes_part(rater, name, rounds) and need.rounds.get(name, 0) > coming


def needs(need: Need, rater: str, rounds: OpenRounds, holders: Collection[str] = ()) -> bool:
    """Whether an item needs a rater who has not rated it. `holders` are the others who hold it."""
    return need.ratings > len(holders) or any(
        round_needs(need, name, rater, rounds, holders) for name in need.rounds
    )


def unmet_by(need: Need, others: Collection[str], rounds: OpenRounds) -> Need:
    """The part of an item's need that these other raters cannot meet.

    Only that part is offered to someone whose own rating of the item was retracted.
    """
    unmet = {
        name: count
        for name, count in need.rounds.items()
        if count > sum(takes_part(other, name, rounds) for other in others)
    }
    return Need(need.ratings if need.ratings > len(others) else 0, unmet)


def ratings_left(need: Need, rounds: OpenRounds) -> int:
    """The fewest ratings that would finish an item. One can serve the rubric and several rounds."""
    return max([need.ratings, *(count for name, count in need.rounds.items() if name in rounds)])
