"""The decisions at risk, counted and put into words."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.senate.at_risk import DoubtedWork
from verdict_ledger.domain.text import counted, listed

MOST_ITEMS_LISTED = 100
MOST_RATERS_NAMED = 4


@dataclass(frozen=True, slots=True)
class Exposure:
    """The decisions at risk: decided, unreconciled items that rest on doubted ratings.

    - `statuses`: how many have each status.
    - `resting_on`: how many have no rater but the doubted one or two, by those raters' names.
    - `items`, `rubrics`: the id and the rubric of the first 100. Those with no other rater come
      first.
    - `raters`: the raters in doubt.
    - `from_start`: whether any are counted from the start of a series, and not from an onset.
    """

    statuses: dict[str, int]
    resting_on: dict[str, int]
    items: list[str]
    rubrics: list[str] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)
    from_start: bool = False


@dataclass(frozen=True, slots=True)
class ItemName:
    """An item's id, with its rubric."""

    item: str
    rubric: str


@dataclass(frozen=True, slots=True)
class Outstanding:
    """How many of a closed case's decisions at risk still rest on the doubted ratings.

    `flagged` counts those that wait for a reconciler, and `untouched` those that were never redone,
    reconciled or flagged. An item that was pending at the ruling counts once it is decided on a
    doubted rating.
    """

    untouched: int
    flagged: int


class AtRiskTally:
    """Gathers the decisions that rest on some doubted work."""

    def __init__(self, doubted: Collection[DoubtedWork]) -> None:
        self._doubted = set(doubted)
        # An item that only one rater or one pair has rated has had no outside check.
        self._doubted_groups = [
            {*s.pair} or s.people for s in doubted if s.pair or len(s.people) == 1
        ]
        # Each has the item's id, rubric and status, and the raters whom it rests on alone, if any.
        self._decisions: list[tuple[str, str, str, str | None]] = []

    def see(self, item: Item) -> None:
        revision = item.latest
        if any(work.puts_at_risk(revision) for work in self._doubted):
            names = {rater.name for rater in counting_raters(revision)}
            alone = any(names <= group for group in self._doubted_groups)
            resting_on = " and ".join(sorted(names)) if alone else None
            self._decisions.append((item.id, item.rubric, status_of(revision), resting_on))

    def exposure(self) -> Exposure:
        first = sorted(self._decisions, key=lambda decision: not decision[3])[:MOST_ITEMS_LISTED]
        return Exposure(
            dict(sorted(Counter(status for _, _, status, _ in self._decisions).items())),
            dict(sorted(Counter(names for *_, names in self._decisions if names).items())),
            [item for item, *_ in first],
            [rubric for _, rubric, *_ in first],
            sorted({name for work in self._doubted for name in work.people}),
            any(work.from_start for work in self._doubted),
        )


def describe_exposure(exposure: Exposure, word: Callable[[str], str] = str) -> str:
    """`word` gives the reader's word for a status."""
    when = "from the start" if exposure.from_start else "since the onset"
    raters = exposure.raters
    who = (
        listed(raters, "or")
        if len(raters) <= MOST_RATERS_NAMED
        else f"any of {len(raters):,} raters"
    )
    if not exposure.statuses:
        return f"No unreconciled decision {when} rests on {who}."
    total = sum(exposure.statuses.values())
    statuses = listed([f"{n:,} {word(status)}" for status, n in exposure.statuses.items()])
    return f"Unreconciled decisions {when} that rest on {who}: {total:,} ({statuses})." + "".join(
        f" Rated by {names} and nobody else: {count:,}."
        for names, count in exposure.resting_on.items()
    )


def describe_outstanding(left: Outstanding) -> str:
    """The decisions that are left, in words. It is empty once all have been dealt with."""
    parts = []
    if count := left.untouched:
        was, rests = ("was", "It still rests") if count == 1 else ("were", "They still rest")
        decisions = counted(count, "decision")
        parts.append(f"{decisions} at risk {was} never dealt with. {rests} on doubted ratings.")
    if count := left.flagged:
        waits = "waits" if count == 1 else "wait"
        parts.append(f"{counted(count, 'flagged decision')} still {waits} for a reconciler.")
    return " ".join(parts)
