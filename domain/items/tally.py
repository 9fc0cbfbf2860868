"""Running answers about an item's raters and events, so that a crowd costs no more for each."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Generic, TypeVar

from verdict_ledger.domain import exact

Member = TypeVar("Member")
Key = TypeVar("Key", bound=Hashable)

# Up to this many are simply looked at again, which is quicker than keeping count.
FEW = 8


class Tally(Generic[Member]):
    """Counts and means of a function of each member, which is told whenever one changes.

    The function is also the name under which its answers are kept, so it cannot be a lambda.
    """

    __slots__ = ("_changed", "_kept", "_members")

    def __init__(self, members: Mapping[str, Member]) -> None:
        self._members = members
        self._changed: list[str] = []
        self._kept: dict[object, _Kept] = {}

    def changed(self, name: str) -> None:
        if self._kept:
            self._changed.append(name)

    def all_changed(self) -> None:
        self._kept.clear()
        self._changed.clear()

    def counts(self, of: Callable[[Any, Member], Key], context: Any) -> Iterable[tuple[Key, int]]:
        """Each value with a count of the members that have it. A value may come more than once."""
        if len(self._members) <= FEW:
            return [(of(context, member), 1) for member in self._members.values()]
        return self._caught_up(of, context, summed=False).counts.items()

    def mean(self, of: Callable[[Any, Member], Fraction | None], context: Any) -> Fraction | None:
        """Over the members that have a value."""
        if len(self._members) <= FEW:
            values = [of(context, member) for member in self._members.values()]
            return exact.mean([value for value in values if value is not None])
        kept = self._caught_up(of, context, summed=True)
        return kept.total / kept.terms if kept.terms else None

    def _caught_up(
        self, of: Callable[[Any, Member], Any], context: Any, *, summed: bool
    ) -> "_Kept":
        kept = self._kept.get(of)
        names = self._changed[kept.seen :] if kept else list(self._members)
        kept = self._kept[of] = kept or _Kept(summed)
        kept.seen = len(self._changed)
        for name in names:
            if name in kept.values:
                kept.add(kept.values.pop(name), -1)
            if name in self._members:
                kept.values[name] = of(context, self._members[name])
                kept.add(kept.values[name], 1)
        return kept


class _Kept:
    def __init__(self, summed: bool) -> None:
        self.summed = summed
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
