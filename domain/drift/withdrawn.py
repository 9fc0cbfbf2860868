"""Counting the ratings behind an alert that were withdrawn. The alert's figures keep them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from math import inf
from typing import NamedTuple

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.observations import SeriesName
from verdict_ledger.domain.rubrics.model import Kind


class PastRating(NamedTuple):
    kind: Kind
    rater: str
    revision: int
    position: int
    # The position of its withdrawal, or 0 if it has none.
    withdrawn_at: int


# For each item of a rubric that has had a rating withdrawn, all of its ratings.
ByItem = Sequence[Sequence[PastRating]]


def with_withdrawn(alerts: Sequence[Alert], read: Callable[[str], ByItem]) -> list[Alert]:
    """Set each alert's `withdrawn`. `read` gives the ratings of a rubric.

    The count runs from where the alert's series last restarted, to its closing or to the present.
    """
    items_of = cache(read)

    @cache
    def compared(rubric: str, series: SeriesName) -> list[tuple[int, int]]:
        return [one for ratings in items_of(rubric) for one in _compared(series, ratings)]

    by_series: dict[object, list[Alert]] = defaultdict(list)
    for alert in alerts:
        by_series[_series_key(alert)].append(alert)

    def count(alert: Alert) -> int:
        same_series = by_series[_series_key(alert)]
        start = max(
            (at for a in same_series if (at := a.closed_at or 0) < alert.position), default=0
        )
        # A series with no open alert sets withdrawn ratings aside: see `RubricMonitors.set_aside`.
        alerted = min(a.position for a in same_series if a.position > start)
        return sum(
            start < at < (alert.closed_at or inf) and withdrawn_at > alerted
            for at, withdrawn_at in compared(alert.rubric, series_of(alert))
        )

    return [replace(a, withdrawn=n) if (n := count(a)) != a.withdrawn else a for a in alerts]


def _series_key(alert: Alert) -> object:
    return alert.rubric, series_of(alert), alert.dimension


def _compared(series: SeriesName, ratings: Sequence[PastRating]) -> Iterable[tuple[int, int]]:
    """The positions of the first comparison and the withdrawal, for each withdrawn rating."""
    for rating in ratings:
        if rating.withdrawn_at:
            # An item's ratings are in order, so the first partner gives the first comparison.
            partners = (
                one
                for one in ratings
                if _overlapped(rating, one) and _series_compares(series, rating, one)
            )
            if partner := next(partners, None):
                yield max(rating.position, partner.position), rating.withdrawn_at


def _overlapped(one: PastRating, other: PastRating) -> bool:
    """Whether two raters' ratings of one revision ever counted at the same time."""
    ended = min(one.withdrawn_at or inf, other.withdrawn_at or inf)
    together = max(one.position, other.position) < ended
    return together and one.revision == other.revision and one.rater != other.rater


def _series_compares(series: SeriesName, one: PastRating, other: PastRating) -> bool:
    if series.kind == "pair":
        return {one.rater, other.rater} == {series.first, series.second}
    if series.kind == "team":
        return one.kind == other.kind == "human"
    sides = ((one, other), (other, one))
    return any(
        rating.rater == series.first and partner.kind == "human" for rating, partner in sides
    )
