"""Which item a rater gets next.

Sorting the items for each rater would slow down as the ledger grows, and so would passing over
those that they have rated. So each step reads only a few unrated items, from an index.

Two columns of the cards table matter here. An item's turn says how soon it is offered, and items
with the same panel can be offered to the same people.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from typing import Protocol

from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.projections.cards.table import CARDS, NEEDS_NOBODY, RETRACTED, TURNS, CardRow
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.work.demand import Demand

_FIRST_PAGE = 16


class UnratedItems(Protocol):
    """The items that one rater has not finished. A page is short only if it is the last."""

    def pass_over(self, panel: int) -> None:
        """Leave the items of this panel out of all later pages."""

    def in_round(self, name: str, limit: int) -> list[CardRow]:
        """The unrated items that a round still needs ratings of."""

    def in_turns(self, turns: Sequence[tuple[str, int]], seed: int, limit: int) -> list[CardRow]:
        """The unrated items of each rubric and turn, in that order. `seed` shuffles each group."""


def named_by_after(demand: Demand, rubrics: Sequence[str], after: str) -> list[CardRow]:
    """The item that a rater means by `after`, the id of their last one.

    An id may be in several stages. They mean the one that they hold, or else one that they rated.
    """
    rows = list(demand.store.get(CARDS, [stream_of(name, after) for name in rubrics]).values())
    held = [row for row in rows if row.key in demand.held_until]
    return held or [row for row in rows if demand.has_rated(row)] or rows


def choose(
    demand: Demand,
    unrated: UnratedItems,
    rubrics: Sequence[str],
    after: str | None,
    skipped: Sequence[str],
    *,
    needed_only: bool,
) -> CardRow | None:
    """The first item in the order of offering. `skipped` has their skips, oldest first.

    The item that they have just skipped comes back only if there is no other.
    """
    just_skipped = None
    seed = int.from_bytes(sha256(ascii((demand.rater, after)).encode()).digest()[:4])
    for row in _in_order(demand, unrated, rubrics, seed, skipped, needed_only):
        if not (row.item == after and row.key in skipped):
            return row
        just_skipped = just_skipped or row
    return just_skipped


def _in_order(
    demand: Demand,
    unrated: UnratedItems,
    rubrics: Sequence[str],
    seed: int,
    skipped: Sequence[str],
    needed_only: bool,
) -> Iterator[CardRow]:
    """The steps that docs/reference/sharing.md lists, and then the extra items."""
    store, skipped_streams = demand.store, set(skipped)

    def unskipped(read: Callable[[int], list[CardRow]]) -> Iterator[CardRow]:
        for row in _paged(read):
            if demand.leaves_to_others(row):
                # The rest of its panel are left to others too, and there may be thousands.
                unrated.pass_over(row.panel)
            elif row.key not in skipped_streams:
                yield row

    def needed(turns: Sequence[int]) -> Iterator[CardRow]:
        pools = [(rubric, turn) for turn in turns for rubric in rubrics]
        return filter(demand.needs, unskipped(partial(unrated.in_turns, pools, seed)))

    yield from filter(demand.needs, _rows_of(store, sorted(demand.held_until), rubrics))
    if rounds := [round.key for round in demand.rounds() if round.rubric in rubrics]:
        # Retracted items go before the rounds. With no round, `needed(TURNS)` has them first
        # anyway.
        yield from needed(RETRACTED)
    for name in rounds:
        in_round = unskipped(partial(unrated.in_round, name))
        yield from filter(partial(demand.round_needs, name), in_round)
    yield from needed(TURNS)
    yield from filter(demand.needs, _rows_of(store, skipped, rubrics))
    if needed_only:
        return
    yield from unskipped(partial(unrated.in_turns, _every_turn(rubrics), seed))
    for row in _rows_of(store, skipped, rubrics):
        if not (demand.has_rated(row) or demand.leaves_to_others(row)):
            yield row


def _rows_of(store: Store, streams: Sequence[str], rubrics: Sequence[str]) -> list[CardRow]:
    rows = store.get(CARDS, streams)
    return [rows[key] for key in streams if key in rows and rows[key].rubric in rubrics]


def _paged(read: Callable[[int], list[CardRow]]) -> Iterator[CardRow]:
    """Read ever longer pages from the start. An offset would miss rows as others rate some away."""
    limit = _FIRST_PAGE
    while len(rows := read(limit)) == limit:
        yield from rows
        limit *= 4
    yield from rows


def _every_turn(rubrics: Sequence[str]) -> list[tuple[str, int]]:
    return [(rubric, turn) for rubric in rubrics for turn in (NEEDS_NOBODY, *TURNS)]


def any_unrated(unrated: UnratedItems, rubrics: Sequence[str]) -> bool:
    return bool(unrated.in_turns(_every_turn(rubrics), seed=0, limit=1))
