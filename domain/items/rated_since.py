"""Which of an item's revisions a rater has rated since a position or a time."""

from typing import Any, NamedTuple

from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.record import Record


class Since(NamedTuple):
    """The start of a period of a rater's work."""

    # The first position that was recorded in the period.
    position: int = 1
    # If the start was given as a time: the last moment before the period.
    after: str | None = None

    def covers(self, rating: Record[Any]) -> bool:
        """Whether the rating was given in the period.

        A file imported today may hold old ratings.
        """
        given_before = self.after and rating.occurred_at and rating.occurred_at <= self.after
        return rating.given_at >= self.position and not given_before


def ratings_by(rater: Rater) -> list[Record[Any]]:
    return [*rater.ratings, *filter(None, [rater.legacy])]


def rated_since(item: Item, rater: str, since: Since) -> list[tuple[Revision, Rater]]:
    """Each revision on which the rater has a rating, given or changed since then, that stands.

    The name may be in any spelling. An earlier release let one revision hold two spellings of it.
    """
    key = handle_key(rater)
    return [
        (revision, found)
        for revision in item.revisions
        for name, found in revision.raters.items()
        if handle_key(name) == key and any(map(since.covers, ratings_by(found)))
    ]
