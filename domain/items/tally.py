"""Running counts and indexes, so that one more rating costs little on an item that has many."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Generic, TypeVar

from verdict_ledger.domain import exact

Member = TypeVar("Member")
Key = TypeVar("Key", bound=Hashable)

# With this many members or fewer, going through them all is quicker than keeping totals.
FEW = 8


class Tally(Generic[Member]):
    """Counts and means of a function of each member. Call `changed` whenever a member changes.

    Totals are cached under the function itself, so it must not be a lambda made for each call.
    """

    __slots__ = ("_changed", "_members", "_totals")

    def __init__(self, members: Mapping[str, Member]) -> None:
        self._members = members
        self._changed: list[str] = []
        self._totals: dict[object, _RunningTotals] = {}

    def changed(self, name: str) -> None:
        if self._totals:
            self._changed.append(name)

    def all_changed(self) -> None:
        self._totals.clear()
        self._changed.clear()

    def counts(self, of: Callable[[Any, Member], Key], context: Any) -> Iterable[tuple[Key, int]]:
        """Each value with a count of the members that have it. A value may come more than once."""
        if len(self._members) <= FEW:
            return [(of(context, member), 1) for member in self._members.values()]
        return self._caught_up(of, context, summed=False).counts.items()

    def mean(self, of: Callable[[Any, Member], Fraction | None], context: Any) -> Fraction | None:
        """The mean over the members that have a value."""
        if len(self._members) <= FEW:
            values = [of(context, member) for member in self._members.values()]
            return exact.mean([value for value in values if value is not None])
        totals = self._caught_up(of, context, summed=True)
        return totals.total / totals.terms if totals.terms else None

    def _caught_up(
        self, of: Callable[[Any, Member], Any], context: Any, *, summed: bool
    ) -> "_RunningTotals":
        totals = self._totals.get(of)
        names = self._changed[totals.seen :] if totals else list(self._members)
        totals = self._totals[of] = totals or _RunningTotals(summed)
        totals.seen = len(self._changed)
        for name in names:
            if name in totals.values:
                totals.add(totals.values.pop(name), -1)
            if name in self._members:
                totals.values[name] = of(context, self._members[name])
                totals.add(totals.values[name], 1)
        return totals


class _RunningTotals:
    """One function's value for each member, with the counts or the sum of those values."""

    def __init__(self, summed: bool) -> None:
        self.summed = summed
        # How many entries of the tally's list of changes it has taken in.
        self.seen = 0
        self.values: dict[str, Any] = {}
        self.counts: dict[Any, int] = {}
        self.total, self.terms = Fraction(), 0

    def add(self, value: Any, times: int) -> None:
        if self.summed:
            if value is not None:
                self.total, self.terms = self.total + value * times, self.terms + times
        elif count := self.counts.get(value, 0) + times:
            self.counts[value] = count
        else:
            del self.counts[value]


class Index(Generic[Member]):
    """A growing list, grouped by a key. Each entry is looked at once."""

    def __init__(self, entries: Sequence[Member], key: Callable[[Member], Hashable]) -> None:
        self._entries, self._key, self._seen = entries, key, 0
        self._groups: dict[Hashable, list[Member]] = {}

    def __getitem__(self, wanted: Hashable) -> Sequence[Member]:
        for entry in self._entries[self._seen :]:
            self._groups.setdefault(self._key(entry), []).append(entry)
        self._seen = len(self._entries)
        return self._groups.get(wanted, ())
