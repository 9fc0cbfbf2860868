"""Kappa over time, for the chart.

A *mark* is a copy of a series' table of counts so far. The difference between two marks gives the
kappa between them. Marks grow further apart as the series grows.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from verdict_ledger.domain.agreement.coefficients import cohen
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.drift.series import Observations, Series
from verdict_ledger.projections.engine.store import Store, Table

# How many observations lie between a series' first marks.
FIRST_STEP = 25
# A point is taken over at least this many observations, once the series has them.
SPAN = 100


class MarkRow(NamedTuple):
    key: str
    # The pair's key and the dimension.
    series: str
    position: int
    observation: int
    table: str


MARKS = Table("marks", MarkRow)


@dataclass(frozen=True, slots=True)
class TrailPoint:
    """One point on the chart of kappa over time.

    `kappa` is Cohen's, quadratic on an ordered scale, over the last `observations` comparisons up
    to `position`. `low` and `high` are its 95% interval.
    """

    position: int
    kappa: float | None
    low: float | None
    high: float | None
    observations: int


def marks(name: str, series: Series, new: Observations) -> Iterator[MarkRow]:
    """The marks that these observations will pass: 32 to begin with, then 16 for each doubling."""
    # Imported here, so that a command that runs no monitor does not wait for numpy to load.
    from verdict_ledger.domain.drift.observing import tables_after

    count, ends = series.count, []
    while (count := _next_mark(count)) <= series.count + len(new.xs):
        ends.append(count - series.count)
    for end, cells in zip(ends, tables_after(series, new, ends), strict=False):
        position, table = (
            new.positions[end - 1],
            orjson.dumps([series.labels, series.ordered, cells]),
        )
        yield MarkRow(f"{name}\n{position}", name, position, series.count + end, table.decode())


def _next_mark(count: int) -> int:
    step = FIRST_STEP << (count // (32 * FIRST_STEP)).bit_length()
    return count + step - count % step


def read_trail(store: Store, name: str) -> list[TrailPoint]:
    points: list[TrailPoint] = []
    earlier: list[Counter[tuple[int, int]]] = []
    for row in store.select(MARKS, {"series": name}, ("position",)):
        labels, ordered, cells = orjson.loads(row.table)
        table = Counter({(i, j): count for i, j, count in cells})
        # A first mark means that the series has started, or restarted.
        if row.observation == FIRST_STEP:
            earlier = [Counter()]
        start = next(
            (t for t in reversed(earlier) if row.observation - t.total() >= SPAN), earlier[0]
        )
        earlier.append(table)
        found = cohen(span := table - start, labels, quadratic if ordered else unequal)
        points.append(TrailPoint(row.position, found.value, found.low, found.high, span.total()))
    return points
