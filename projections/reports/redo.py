"""How far a ruling to redo a rater's work has got. It is read from the rows of its items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards.table import CARDS, redoings_in
from verdict_ledger.projections.engine.store import Above, Holding, Store, Where


@dataclass(frozen=True, slots=True)
class RedoneItem:
    item: str
    rubric: str
    # Its status before the ruling, and now.
    before: Status
    status: Status

    @property
    def waiting(self) -> bool:
        return self.status == "pending"

    @property
    def changed(self) -> bool:
        return not self.waiting and self.status != self.before


@dataclass(frozen=True, slots=True)
class Redo:
    """How many items lost a rating, how many of them are pending, and how many have changed."""

    items: int
    waiting: int
    changed: int


def redone_in(case: str) -> Where:
    return {"redone": Above(0), "redoings": Holding([f"{case}\t"])}


def redone_items(store: Store, case: str) -> list[RedoneItem]:
    """In order of rubric and id."""
    rows = store.tally(CARDS, ("key", "item", "rubric", "status", "redoings"), redone_in(case))
    return [
        RedoneItem(item, rubric, one.before, cast(Status, status))
        for _, item, rubric, status, packed in sorted(rows)
        for one in redoings_in(packed)
        if one.case == case
    ]


def redo_of(items: Sequence[RedoneItem]) -> Redo:
    return Redo(len(items), sum(one.waiting for one in items), sum(one.changed for one in items))


def ended_at(store: Store, case: str, after: int) -> int | None:
    """The first position by which each of its items had been decided again, if that is later."""
    if not store.select(
        CARDS, {**redone_in(case), "last_position": Above(after)}, ("redone",), limit=1
    ):
        return None
    rows = store.tally(CARDS, ("redoings",), redone_in(case))
    decided = [one.decided_at for (row,) in rows for one in redoings_in(row) if one.case == case]
    return max(decided) if all(decided) and max(decided) > after else None


def describe_redo(redo: Redo) -> str:
    if not redo.items:
        return "No decision was taken back."
    made, taken = redo.items - redo.waiting, counted(redo.items, "decision")
    if not redo.waiting:
        return f"{taken} {_were(made)} made again, and {redo.changed:,} changed."
    waiting = f"{redo.waiting:,} still {'waits' if redo.waiting == 1 else 'wait'} for a rating"
    return (
        f"Of {taken} taken back, {made:,} {_were(made)} made again, {redo.changed:,} changed, "
        f"and {waiting}."
    )


def _were(count: int) -> str:
    return "was" if count == 1 else "were"
