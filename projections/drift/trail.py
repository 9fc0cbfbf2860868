"""Kappa over time. A series leaves its running table at marks that thin out as it grows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from verdict_ledger.domain.agreement.coefficients import cohen
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.drift.series import Observations, Series
from verdict_ledger.projections.engine.store import Store, Table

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
    position: int
    # Cohen's, quadratic on an ordered scale, over the last `observations` up to here.
    kappa: float | None
    low: float | None
    high: float | None
    observations: int


def marks(name: str, series: Series, new: Observations) -> Iterator[MarkRow]:
    """The marks that these observations will pass: 32 to begin with, then 16 for each doubling."""
    table, done, xs, ys = None, 0, new.xs, new.ys
    while True:
        count = series.count + done
        step = FIRST_STEP << (count // (32 * FIRST_STEP)).bit_length()
        end = done + step - count % step
        if end > len(xs):
            return
        table = table or Counter(series.pairs(series.table()))
        table.update(zip(xs[done:end], ys[done:end], strict=True))
        cells = [series.labels, series.ordered, [[*cell, n] for cell, n in sorted(table.items())]]
        position, done = new.positions[end - 1], end
        yield MarkRow(
            f"{name}\n{position}", name, position, series.count + end, orjson.dumps(cells).decode()
        )


def read_trail(store: Store, name: str) -> list[TrailPoint]:
    points: list[TrailPoint] = []
    earlier: list[Counter[tuple[int, int]]] = []
    for row in store.select(MARKS, {"series": name}, ("position",)):
        labels, ordered, cells = orjson.loads(row.table)
        table = Counter({(i, j): count for i, j, count in cells})
        if row.observation == FIRST_STEP:
            earlier = [Counter()]
        start = next(
            (t for t in reversed(earlier) if row.observation - t.total() >= SPAN), earlier[0]
        )
        earlier.append(table)
        found = cohen(span := table - start, labels, quadratic if ordered else unequal)
        points.append(TrailPoint(row.position, found.value, found.low, found.high, span.total()))
    return points
