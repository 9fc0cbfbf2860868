"""The decisions at risk, counted and put into words."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.senate.at_risk import Stretch
from verdict_ledger.domain.text import counted, listed

LISTED = 100
NAMED = 4


@dataclass(frozen=True, slots=True)
class Exposure:
    """Decided, unreconciled items that the raters in question have rated since the onset."""

    statuses: dict[str, int]
    # How many have no other rater, by the one or two names that they rest on.
    resting_on: dict[str, int]
    # The first hundred, those with no other rater first.
    items: list[str]
    # The rubric of each of those.
    rubrics: list[str] = field(default_factory=list)
    raters: list[str] = field(default_factory=list)
    # Whether any of them counts from the start of a series, which has no onset.
    from_start: bool = False


@dataclass(frozen=True, slots=True)
class ItemName:
    item: str
    rubric: str


@dataclass(frozen=True, slots=True)
class Outstanding:
    """Of a closed case's decisions at risk, those that rest on the doubted ratings even now."""

    # Never redone, reconciled or flagged.
    untouched: int
    # Waiting for a reconciler.
    flagged: int


class AtRisk:
    """Gathers the decisions that any of some stretches puts at risk."""

    def __init__(self, doubted: Collection[Stretch]) -> None:
        self._doubted = set(doubted)
        # An item that only one rater or one pair has rated has had no outside check.
        self._sides = [{*s.pair} or s.people for s in doubted if s.pair or len(s.people) == 1]
        self._decisions: list[tuple[str, str, str, str | None]] = []

    def see(self, item: Item) -> None:
        revision = item.latest
        if any(stretch.puts_at_risk(revision) for stretch in self._doubted):
            names = {rater.name for rater in counting_raters(revision)}
            alone = any(names <= side for side in self._sides)
            resting_on = " and ".join(sorted(names)) if alone else None
            self._decisions.append((item.id, item.rubric, status_of(revision), resting_on))

    def exposure(self) -> Exposure:
        first = sorted(self._decisions, key=lambda decision: not decision[3])[:LISTED]
        return Exposure(
            dict(sorted(Counter(status for _, _, status, _ in self._decisions).items())),
            dict(sorted(Counter(names for *_, names in self._decisions if names).items())),
            [item for item, *_ in first],
            [rubric for _, rubric, *_ in first],
            sorted({name for stretch in self._doubted for name in stretch.people}),
            any(stretch.from_start for stretch in self._doubted),
        )


def describe_exposure(exposure: Exposure, word: Callable[[str], str] = str) -> str:
    """`word` gives the reader's word for a status."""
    when = "from the start" if exposure.from_start else "since the onset"
    raters = exposure.raters
    who = listed(raters, "or") if len(raters) <= NAMED else f"any of {len(raters):,} raters"
    if not exposure.statuses:
        return f"No unreconciled decision {when} rests on {who}."
    total = sum(exposure.statuses.values())
    statuses = listed([f"{n:,} {word(status)}" for status, n in exposure.statuses.items()])
    return f"Unreconciled decisions {when} that rest on {who}: {total:,} ({statuses})." + "".join(
        f" On {names} alone: {count:,}." for names, count in exposure.resting_on.items()
    )


def describe_outstanding(left: Outstanding) -> str:
    """Nothing, once all have been dealt with."""
    parts = []
    if count := left.untouched:
        was, rests = ("was", "It still rests") if count == 1 else ("were", "They still rest")
        decisions = counted(count, "decision")
        parts.append(f"{decisions} at risk {was} never dealt with. {rests} on doubted ratings.")
    if count := left.flagged:
        waits = "waits" if count == 1 else "wait"
        parts.append(f"{counted(count, 'flagged decision')} still {waits} for a reconciler.")
    return " ".join(parts)
