"""Which item a rater gets next.

Sorting the items for each rater would slow down as the ledger grows. Each step here reads an index
from one place, and passes over only what is held, or what this rater has rated or skipped.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.projections.cards.table import CARDS, TURNS, CardRow, rated_by
from verdict_ledger.projections.engine.packing import with_count
from verdict_ledger.projections.engine.store import Above, Below, Store, Where
from verdict_ledger.projections.work.demand import Demand

_FIRST_PAGE = 16


def named_by_after(demand: Demand, rubrics: Sequence[str], after: str) -> list[CardRow]:
    """An id may be in several stages. The one that they hold is meant, or else one they rated."""
    rows = list(demand.store.get(CARDS, [stream_of(name, after) for name in rubrics]).values())
    held = [row for row in rows if row.key in demand.own]
    return held or [row for row in rows if demand.has_rated(row)] or rows


def choose(
    demand: Demand,
    rubrics: Sequence[str],
    after: str | None,
    skipped: Sequence[str],
    *,
    needed_only: bool,
) -> CardRow | None:
    """`skipped` has the oldest first. What was skipped just now comes back only if it is alone."""
    last = None
    start = int.from_bytes(sha256(ascii((demand.rater, after)).encode()).digest()[:4])
    for row in _in_order(demand, rubrics, start, skipped, needed_only):
        if not (row.item == after and row.key in skipped):
            return row
        last = last or row
    return last


def _in_order(
    demand: Demand, rubrics: Sequence[str], start: int, skipped: Sequence[str], needed_only: bool
) -> Iterator[CardRow]:
    store, put_off = demand.store, set(skipped)
    yield from filter(demand.needs, _rows_of(store, sorted(demand.own), rubrics))
    for round in (round for round in demand.rounds() if round.rubric in rubrics):
        # The last condition is what lets the server use that column's index.
        where = {**demand.unrated, "rounds": with_count(round.key), "rounds_order": Above("")}
        for row in _rows(store, where, ("rounds_order", "shuffled")):
            if row.key not in put_off and demand.round_needs(round.key, row):
                yield row
    for turn in TURNS:
        for rubric in rubrics:
            rows = _around(store, {**demand.unrated, "rubric": rubric, "turn": turn}, start)
            yield from (row for row in rows if row.key not in put_off and demand.needs(row))
    yield from filter(demand.needs, _rows_of(store, skipped, rubrics))
    if needed_only:
        return
    for rubric in rubrics:
        rows = _around(store, {**demand.unrated, "rubric": rubric}, start)
        yield from (row for row in rows if row.key not in put_off)
    yield from (row for row in _rows_of(store, skipped, rubrics) if not demand.has_rated(row))


def _rows_of(store: Store, streams: Sequence[str], rubrics: Sequence[str]) -> list[CardRow]:
    rows = store.get(CARDS, streams)
    return [rows[key] for key in streams if key in rows and rows[key].rubric in rubrics]


def _around(store: Store, where: Where, start: int) -> Iterator[CardRow]:
    """Once round the shuffled order, so each rater meets the items in an order of their own."""
    for part in (Above(start), Below(start + 1)):
        yield from _rows(store, {**where, "shuffled": part}, ("shuffled",))


def _rows(store: Store, where: Where, order: Sequence[str]) -> Iterator[CardRow]:
    """Each page begins afresh, since an offset would miss rows as others' ratings remove some."""
    limit = _FIRST_PAGE
    while len(rows := store.select(CARDS, where, order, limit)) == limit:
        yield from rows
        limit *= 4
    yield from rows


def any_unrated(store: Store, rater: str, rubrics: Sequence[str]) -> bool:
    unrated = rated_by(rater, wanted=False)
    return any(
        store.select(CARDS, {"rubric": name, "rated_by": unrated}, ("shuffled",), limit=1)
        for name in rubrics
    )
