"""How far apart two labels are. Sums over all pairs of labels take one pass, not one per pair."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul


class Distance(ABC):
    """The distance d(i, j) between labels, which are numbered from 0 in the scale's order."""

    @abstractmethod
    def __call__(self, i: int, j: int) -> float: ...

    @abstractmethod
    def to_all(self, weights: Sequence[float]) -> list[float]:
        """For each label i, Σ d(i, j)·weights[j]."""

    @abstractmethod
    def squares(self, labels: int) -> float:
        """Σ d(i, j)² over all pairs."""

    def total(self, labels: int) -> float:
        """Σ d(i, j) over all pairs."""
        return sum(_even_sums(self, labels)[0])

    def spread(self, rows: Sequence[float], columns: Sequence[float]) -> float:
        """Σ (d(i, j) + rows[i] + columns[j])² over all pairs."""
        labels = len(rows)
        row_sums, squares = _even_sums(self, labels)
        return (
            squares
            + 2 * (dot(row_sums, rows) + dot(row_sums, columns) + sum(rows) * sum(columns))
            + labels * (dot(rows, rows) + dot(columns, columns))
        )


@lru_cache(maxsize=32)
def _even_sums(distance: Distance, labels: int) -> tuple[Sequence[float], float]:
    """Σ d(i, j) for each i, and Σ d(i, j)². Every interval on a scale needs the same two."""
    return distance.to_all([1.0] * labels), distance.squares(labels)


def dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))


class _Unequal(Distance):
    def __call__(self, i: int, j: int) -> float:
        return int(i != j)

    def to_all(self, weights: Sequence[float]) -> list[float]:
        total = sum(weights)
        return [total - weight for weight in weights]

    def squares(self, labels: int) -> float:
        return labels * (labels - 1)


class _Linear(Distance):
    def __call__(self, i: int, j: int) -> float:
        return abs(i - j)

    def to_all(self, weights: Sequence[float]) -> list[float]:
        # A step up the scale moves away from all at or below it, and towards the rest.
        total = sum(weights)
        steps = [2 * below - total for below in accumulate(weights[:-1])]
        return list(accumulate(steps, initial=dot(range(len(weights)), weights)))

    def squares(self, labels: int) -> float:
        return labels**2 * (labels**2 - 1) / 6


class Squared(Distance):
    """The squared gap between places on a line. By default the labels lie one apart."""

    def __init__(self, places: Sequence[float] = range(2**31)) -> None:
        self._places = places

    def __call__(self, i: int, j: int) -> float:
        return (self._places[i] - self._places[j]) ** 2

    def to_all(self, weights: Sequence[float]) -> list[float]:
        places = self._places[: len(weights)]
        total, first = sum(weights), dot(places, weights)
        second = dot([x * x for x in places], weights)
        return [total * x * x - 2 * first * x + second for x in places]

    def squares(self, labels: int) -> float:
        centre = sum(self._places[:labels]) / labels
        squared = [(x - centre) ** 2 for x in self._places[:labels]]
        return 2 * labels * dot(squared, squared) + 6 * sum(squared) ** 2


unequal, linear, quadratic = _Unequal(), _Linear(), Squared()
