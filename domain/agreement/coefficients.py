"""Agreement coefficients with 95% intervals. docs/reference/agreement.md gives the definitions."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import NormalDist
from typing import NamedTuple

from verdict_ledger.domain.agreement.distances import (
    Distance,
    Squared,
    dot,
    linear,
    quadratic,
    unequal,
)

# How many items had each pair of labels from two raters.
PairTable = Mapping[tuple[int, int], int]
# The same, where an item may be shared out over several cells.
SharedTable = Mapping[tuple[int, int], float]
# How many items had each sorted bag of labels, from any raters.
Bags = Mapping[tuple[int, ...], int]

Z = NormalDist().inv_cdf(0.975)
# A plain interval is far too narrow on few items or rare labels. So each is worked out with this
# many more items, of two ratings each, spread evenly over all pairs of labels.
PSEUDO_ITEMS = 2
# Fleiss's kappa and nominal alpha still reach too low when a few items hold all the rare labels.
# Their upper bound is raised by this, divided by the items. benchmarks/intervals.py measures it.
UPPER_ALLOWANCE = 2
NO_OVERLAP = "No item was rated by two of these raters."
ONE_LABEL = "Only one label is in use, so chance alone would give full agreement."
ONE_ITEM = "One item gives no interval."
CONSTANT_RATER = "One rater always gave the same label, which makes kappa 0 whatever the other did."
NAMES = {
    "percent": "Share in agreement",
    "cohen": "Cohen's kappa",
    "cohen_linear": "Cohen's kappa, linear",
    "cohen_quadratic": "Cohen's kappa, quadratic",
    "fleiss": "Fleiss's kappa",
    "alpha_nominal": "Krippendorff's alpha, nominal",
    "alpha_ordinal": "Krippendorff's alpha, ordinal",
    "alpha_interval": "Krippendorff's alpha, interval",
    "ac1": "Gwet's AC1",
    "ac2_quadratic": "Gwet's AC2, quadratic",
    "pabak": "PABAK",
}


@dataclass(frozen=True, slots=True)
class Coefficient:
    """A coefficient of agreement, with its 95% interval from `low` to `high`.

    `reason` explains a value that is null, or that may mislead.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    standard_error: float | None = None


class _Estimate(NamedTuple):
    value: float
    error: float


def disagreement(
    table: SharedTable, distance: Distance, *, with_variance: bool = False
) -> tuple[float, ...]:
    """Observed disagreement D, chance disagreement E, and if asked the variance of 1 − D/E.

    That is the variance for one item. It takes as long to work out as the other two.
    """
    total = sum(table.values())
    rows: dict[int, float] = {}
    columns: dict[int, float] = {}
    for (i, j), count in table.items():
        rows[i] = rows.get(i, 0) + count
        columns[j] = columns.get(j, 0) + count
    by_row = {i: sum(distance(i, j) * n for j, n in columns.items()) / total for i in rows}
    observed = sum(distance(*cell) * count for cell, count in table.items()) / total
    chance = sum(by_row[i] * count for i, count in rows.items()) / total
    if not with_variance:
        return observed, chance
    if not chance:
        return observed, 0.0, 0.0
    by_column = {j: sum(distance(i, j) * n for i, n in rows.items()) / total for j in columns}
    ratio = observed / chance
    spread = sum(
        count * (distance(i, j) - ratio * (by_row[i] + by_column[j] - chance)) ** 2
        for (i, j), count in table.items()
    )
    return observed, chance, spread / total / chance**2


def bare_kappa(table: PairTable, distance: Distance) -> float | None:
    """With no interval. None if chance alone would give full agreement."""
    observed, chance = disagreement(table, distance)
    return 1 - observed / chance if chance else None


def share_agreed(table: PairTable) -> float:
    return sum(count for (i, j), count in table.items() if i == j) / sum(table.values())


def as_rows(table: PairTable, labels: int) -> list[list[int]]:
    return [[table.get((i, j), 0) for j in range(labels)] for i in range(labels)]


def cohen(table: SharedTable, labels: int, distance: Distance) -> Coefficient:
    items = sum(table.values())
    if not items:
        return Coefficient(reason=NO_OVERLAP)
    observed, chance, variance = disagreement(table, distance, with_variance=True)
    if not chance:
        return Coefficient(reason=ONE_LABEL)
    constant = any(len(set(side)) == 1 for side in zip(*table, strict=True))
    value = 0.0 if constant else 1 - observed / chance
    centre, smooth_variance = _smoothed(table, labels, distance)
    return _with_interval(
        _Estimate(value, math.sqrt(variance / items)),
        _Estimate(centre, math.sqrt(smooth_variance / (items + PSEUDO_ITEMS))),
        reason=CONSTANT_RATER if constant else None,
    )


def _with_interval(
    plain: _Estimate, smoothed: _Estimate, lowest: float = -1.0, reason: str | None = None
) -> Coefficient:
    low, high = smoothed.value - Z * smoothed.error, smoothed.value + Z * smoothed.error
    value = plain.value
    return Coefficient(
        value, min(value, max(lowest, low)), max(value, min(1.0, high)), reason, plain.error
    )


def _smoothed(table: SharedTable, labels: int, distance: Distance) -> tuple[float, float]:
    """Kappa and its variance for one item, with the pseudo-items."""
    extra, total = PSEUDO_ITEMS / labels**2, sum(table.values()) + PSEUDO_ITEMS
    rows = [PSEUDO_ITEMS / labels / total] * labels
    columns = rows.copy()
    for (i, j), count in table.items():
        rows[i] += count / total
        columns[j] += count / total
    by_row, by_column = distance.to_all(columns), distance.to_all(rows)
    seen = sum(distance(*cell) * count for cell, count in table.items())
    chance = dot(by_row, rows)
    ratio = (seen + extra * distance.total(labels)) / total / chance
    down, across = [ratio * (chance - x) for x in by_row], [-ratio * y for y in by_column]
    spread = extra * distance.spread(down, across) + sum(
        count * (distance(i, j) + down[i] + across[j]) ** 2 for (i, j), count in table.items()
    )
    return 1 - ratio, spread / total / chance**2


class Panel:
    """Label counts per item, which give every coefficient that does not care who said what.

    Only items with two or more ratings count. `extra` is a number of pseudo-items.
    """

    def __init__(self, bags: Bags, labels: int) -> None:
        self.labels = labels
        self.units = [
            (Counter(bag), len(bag), count) for bag, count in sorted(bags.items()) if len(bag) > 1
        ]
        self.items = sum(count for _, _, count in self.units)
        # For each label, its ratings, and its items when each is shared among its ratings.
        self.totals, self.portions = [0] * labels, [0.0] * labels
        for votes, size, count in self.units:
            for label, times in votes.items():
                self.totals[label] += count * times
                self.portions[label] += count * times / size
        self._apart: dict[Distance, list[float]] = {}
        self.one_label = self.totals.count(0) == labels - 1

    def percent(self) -> Coefficient:
        return self._corrected(unequal, lambda _: [0.0] * self.labels, lowest=0.0)

    def pabak(self) -> Coefficient:
        return self._corrected(unequal, lambda _: [1 / self.labels] * self.labels)

    def fleiss(self) -> Coefficient:
        if self.one_label:
            return Coefficient(reason=ONE_LABEL)
        return self._reaching_higher(self._corrected(unequal, lambda shares: shares))

    def gwet(self, distance: Distance) -> Coefficient:
        """AC1 with `unequal`, and AC2 with a weighted distance."""
        size, widest = self.labels, distance(0, self.labels - 1)
        likeness = size**2 - distance.total(size) / widest
        factor = likeness / (size * (size - 1))
        return self._corrected(distance, lambda shares: [factor * (1 - s) for s in shares])

    def alpha(self, distance: Distance | None) -> Coefficient:
        """Krippendorff's alpha. With no distance it is the ordinal one, made from the counts."""
        if self.one_label:
            return Coefficient(reason=ONE_LABEL)
        found = self._coefficient(lambda extra: self._alpha(distance, extra))
        return self._reaching_higher(found) if distance is unequal else found

    def _reaching_higher(self, found: Coefficient) -> Coefficient:
        if found.high is None:
            return found
        return replace(found, high=min(1.0, found.high + UPPER_ALLOWANCE / self.items))

    def _coefficient(self, given: Callable[[int], _Estimate], lowest: float = -1.0) -> Coefficient:
        if not self.items:
            return Coefficient(reason=NO_OVERLAP)
        if self.items == 1:
            return Coefficient(given(0).value, reason=ONE_ITEM)
        return _with_interval(given(0), given(PSEUDO_ITEMS), lowest)

    def _corrected(
        self,
        distance: Distance,
        luck_of: Callable[[list[float]], list[float]],
        lowest: float = -1.0,
    ) -> Coefficient:
        """(pa − pe)/(1 − pe), where pe is the mean luck of a rating, with Gwet's variance."""
        widest = distance(0, self.labels - 1)
        apart = self._mean_distances(distance)

        def given(extra: int) -> _Estimate:
            items, each = self.items + extra, extra / self.labels
            shares = [(portion + each) / items for portion in self.portions]
            luck = luck_of(shares)
            chance = dot(shares, luck)
            observed = self._sum(apart, distance, extra) / items
            room = widest * (1 - chance)
            slope = observed / (1 - chance)
            shift = [slope * (own - chance) - observed / 2 for own in luck]
            influences = [
                own + 2 * _sum_over(votes, shift) / size
                for own, (votes, size, _) in zip(apart, self.units, strict=True)
            ]
            error = self._error(influences, distance, shift, extra)
            return _Estimate(1 - observed / room, error / room)

        return self._coefficient(given, lowest)

    def _alpha(self, distance: Distance | None, extra: int) -> _Estimate:
        items, each = self.items + extra, 2 * extra / self.labels
        totals = [count + each for count in self.totals]
        distance = distance or _rank_distance(totals)
        others = sum(self.totals) + 2 * extra - 1
        pull = distance.to_all(totals)
        chance = dot(totals, pull)
        # Alpha weighs an item by its ratings. A pseudo-item's two have a weight of 1.
        means = zip(self._mean_distances(distance), self.units, strict=True)
        apart = [own * size / 2 for own, (_, size, _) in means]
        observed = self._sum(apart, distance, extra)
        shift = [observed * (1 / others - 2 * own / chance) for own in pull]
        centre = observed / others / items
        influences = [
            own + _sum_over(votes, shift) - centre
            for own, (votes, _, _) in zip(apart, self.units, strict=True)
        ]
        error = self._error(influences, distance, [s - centre / 2 for s in shift], extra)
        return _Estimate(1 - 2 * others * observed / chance, 2 * others * items * error / chance)

    def _mean_distances(self, distance: Distance) -> list[float]:
        """Between the ratings of each unit."""
        if distance not in self._apart:
            self._apart[distance] = [
                _pair_distance(votes, distance) / (size * (size - 1))
                for votes, size, _ in self.units
            ]
        return self._apart[distance]

    def _sum(self, apart: list[float], distance: Distance, extra: int) -> float:
        seen = dot(apart, [count for _, _, count in self.units])
        return seen + extra * distance.total(self.labels) / self.labels**2 if extra else seen

    def _error(
        self, influences: list[float], distance: Distance, shift: list[float], extra: int
    ) -> float:
        """Of a mean of centred influences. A pseudo-item's is d(i, j) + shift[i] + shift[j]."""
        items = self.items + extra
        spread = dot([x * x for x in influences], [count for _, _, count in self.units])
        if extra:
            spread += extra * distance.spread(shift, shift) / self.labels**2
        return math.sqrt(spread / (items * (items - 1))) if items > 1 else math.nan


def _pair_distance(votes: Mapping[int, int], distance: Distance) -> float:
    return sum(distance(i, j) * a * b for i, a in votes.items() for j, b in votes.items())


def _sum_over(votes: Mapping[int, int], by_label: list[float]) -> float:
    return sum(by_label[label] * times for label, times in votes.items())


def _rank_distance(totals: Sequence[float]) -> Distance:
    return Squared([end - count / 2 for end, count in zip(accumulate(totals), totals, strict=True)])


def coefficients(
    bags: Bags, pair: PairTable | None, labels: int, *, ordered: bool
) -> dict[str, Coefficient]:
    """All that apply: Cohen's needs a pair of raters, and weighted ones an ordered scale."""
    panel = Panel(bags, labels)
    found = {"percent": panel.percent()}
    if pair is not None:
        found["cohen"] = cohen(pair, labels, unequal)
        if ordered:
            found["cohen_linear"] = cohen(pair, labels, linear)
            found["cohen_quadratic"] = cohen(pair, labels, quadratic)
    found["fleiss"] = panel.fleiss()
    found["alpha_nominal"] = panel.alpha(unequal)
    if ordered:
        found["alpha_ordinal"] = panel.alpha(None)
        found["alpha_interval"] = panel.alpha(quadratic)
    found["ac1"] = panel.gwet(unequal)
    if ordered:
        found["ac2_quadratic"] = panel.gwet(quadratic)
    found["pabak"] = panel.pabak()
    return found
