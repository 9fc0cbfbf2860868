"""How far a ruling to redo a rater's work has got. It is read from the rows of its items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from verdict_ledger.domain.items.retractions import Redoing, redoings_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards.table import CARDS, redoings_in
from verdict_ledger.projections.engine.store import Above, Containing, Store, Where


@dataclass(frozen=True, slots=True)
class RedoneItem:
    """An item that lost a rating to a ruling to redo.

    `before` is its status before the ruling. `status` is its status now or, if a later ruling or
    rubric version has taken it up, the one that it had then. `rated_again` says whether anyone has
    rated or reconciled it since the ruling.
    """

    item: str
    rubric: str
    before: Status
    status: Status
    rated_again: bool

    @property
    def waiting(self) -> bool:
        return self.status == "pending"

    @property
    def changed(self) -> bool:
        return not self.waiting and self.status != self.before


@dataclass(frozen=True, slots=True)
class Redo:
    """How far a ruling to redo a rater's work has got.

    - `items`: how many items lost a rating.
    - `waiting`: how many of them are still pending.
    - `changed`: how many of the rest have another status than before the ruling. A dispute that
      began or ended counts as a change.
    - `not_rated_again`: how many of the rest had enough other ratings to be decided without a new
      one, and have had none.
    """

    items: int
    waiting: int
    changed: int
    not_rated_again: int


@dataclass(frozen=True, slots=True)
class RedoNote:
    """What a ruling to redo meant for one item.

    `before` is the item's status before the ruling, and `redo` counts all the items of the case.
    `text` gives both in words.
    """

    case: str
    before: Status
    redo: Redo
    text: str


def redone_in(case: str) -> Where:
    """The filter for the cards of the items that a case had redone."""
    return {"redone": Above(0), "redoings": Containing([f"{case}\t"])}


def redone_items(store: Store, case: str) -> list[RedoneItem]:
    """The items that a case had redone, in order of rubric and id."""
    rows = store.tally(CARDS, ("key", "item", "rubric", "status", "redoings"), redone_in(case))
    return [
        _redone(item, rubric, one, cast(Status, status))
        for _, item, rubric, status, packed in sorted(rows)
        for one in redoings_in(packed)
        if one.case == case
    ]


def _redone(item: str, rubric: str, redoing: Redoing, status: Status) -> RedoneItem:
    return RedoneItem(item, rubric, redoing.before, redoing.ended_as or status, redoing.rated_again)


def redo_of(items: Sequence[RedoneItem]) -> Redo:
    return Redo(
        len(items),
        sum(one.waiting for one in items),
        sum(one.changed for one in items),
        sum(not (one.waiting or one.rated_again) for one in items),
    )


def read_redo(store: Store, case: str) -> Redo:
    return redo_of(redone_items(store, case))


def redo_notes(store: Store, item: Item) -> list[RedoNote]:
    notes = []
    for redoing in redoings_of(item):
        case, before = redoing.case, redoing.before
        redone = _redone(item.id, item.rubric, redoing, status_of(item.latest))
        if redone.waiting:
            now = "waits for a rating"
        elif redoing.ended_as:
            now = f"became {redone.status}" if redone.changed else "did not change"
        else:
            now = f"is now {redone.status}" if redone.changed else "has not changed"
        redo = read_redo(store, case)
        text = (
            f"The Senate had it redone in {case}. It was {before}, and {now}. "
            f"In that case, {describe_redo(redo)}."
        )
        notes.append(RedoNote(case, before, redo, text))
    return notes


def ended_at(store: Store, case: str, after: int) -> int | None:
    """The position at which a redo's last item was decided again, if that is after `after`."""
    if not store.select(
        CARDS, {**redone_in(case), "last_position": Above(after)}, ("redone",), limit=1
    ):
        return None
    rows = store.tally(CARDS, ("redoings",), redone_in(case))
    decided = [one.decided_at for (row,) in rows for one in redoings_in(row) if one.case == case]
    return max(decided) if all(decided) and max(decided) > after else None


def describe_redo(redo: Redo) -> str:
    """How far a redo has got, as a clause with no capital and no full stop."""
    if not redo.items:
        return "no decision was taken back"
    made, taken = redo.items - redo.waiting, counted(redo.items, "decision")
    again = "made again"
    if alone := redo.not_rated_again:
        some = "" if alone == made else f"{alone:,} "
        again += f" ({some}on the remaining ratings, with no new one)"
    if not redo.waiting:
        return f"{taken} {_were(made)} {again}, and {redo.changed:,} changed"
    waiting = f"{redo.waiting:,} still {'waits' if redo.waiting == 1 else 'wait'} for a rating"
    if not made:
        return f"{taken} {_were(redo.items)} taken back, and {waiting}"
    return f"{made:,} of {taken} {_were(made)} {again}, {redo.changed:,} changed, and {waiting}"


def redone_groups(
    items: Sequence[RedoneItem], word: Callable[[str], str] = str
) -> list[tuple[str, list[RedoneItem]]]:
    """The items under headings, changes first. `word` gives the reader's word for a status."""
    groups: dict[str, list[RedoneItem]] = {}
    for one in sorted(
        items, key=lambda one: (not one.changed, not one.waiting, one.before, one.status)
    ):
        heading = f"From {word(one.before)} to {word(one.status)}" if one.changed else "Unchanged"
        groups.setdefault("Waiting for a rating" if one.waiting else heading, []).append(one)
    return [(name, sorted(group, key=lambda one: one.item)) for name, group in groups.items()]


def _were(count: int) -> str:
    return "was" if count == 1 else "were"
