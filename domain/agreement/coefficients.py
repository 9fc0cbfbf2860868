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
# The same, but an item may be divided among several cells, so counts can be fractions.
SharedTable = Mapping[tuple[int, int], float]
# How many items had each bag of labels. A bag is the labels of one item, sorted, without raters.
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
    """The observed disagreement D and the chance disagreement E. Kappa is 1 − D/E.

    `with_variance` adds kappa's variance for one item, which doubles the work.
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
    """Cohen's kappa with no interval. It is None if chance alone would give full agreement."""
    observed, chance = disagreement(table, distance)
    return 1 - observed / chance if chance else None


def share_agreed(table: PairTable) -> float:
    return sum(count for (i, j), count in table.items() if i == j) / sum(table.values())


def as_rows(table: PairTable, labels: int) -> list[list[int]]:
    return [[table.get((i, j), 0) for j in range(labels)] for i in range(labels)]


def cohen(table: SharedTable, labels: int, distance: Distance) -> Coefficient:
    """Cohen's kappa with its interval, on a scale of this many `labels`."""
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
    """The plain value, with the interval of the smoothed estimate widened to contain it."""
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
    observed = sum(distance(*cell) * count for cell, count in table.items())
    chance = dot(by_row, rows)
    ratio = (observed + extra * distance.total(labels)) / total / chance
    row_terms, column_terms = (
        [ratio * (chance - x) for x in by_row],
        [-ratio * y for y in by_column],
    )
    spread = extra * distance.spread(row_terms, column_terms) + sum(
        count * (distance(i, j) + row_terms[i] + column_terms[j]) ** 2
        for (i, j), count in table.items()
    )
    return 1 - ratio, spread / total / chance**2


class Panel:
    """The coefficients that depend only on each item's labels, and not on who gave them.

    Only items with two or more ratings count. In the methods, `extra` is a number of pseudo-items
    to add, and an item's *influence* is its term in the linearised variance.
    """

    def __init__(self, bags: Bags, labels: int) -> None:
        self.labels = labels
        # For each bag: how often it has each label, its size, and how many items had it.
        self.units = [
            (Counter(bag), len(bag), count) for bag, count in sorted(bags.items()) if len(bag) > 1
        ]
        self.items = sum(count for _, _, count in self.units)
        # For each label, `totals` counts its ratings. `portions` does too, but a rating of an item
        # with n ratings counts 1/n.
        self.totals, self.portions = [0] * labels, [0.0] * labels
        for votes, size, count in self.units:
            for label, times in votes.items():
                self.totals[label] += count * times
                self.portions[label] += count * times / size
        self._cached_distances: dict[Distance, list[float]] = {}
        self.one_label = self.totals.count(0) == labels - 1

    def percent(self) -> Coefficient:
        return self._chance_corrected(unequal, lambda _: [0.0] * self.labels, lowest=0.0)

    def pabak(self) -> Coefficient:
        return self._chance_corrected(unequal, lambda _: [1 / self.labels] * self.labels)

    def fleiss(self) -> Coefficient:
        if self.one_label:
            return Coefficient(reason=ONE_LABEL)
        return self._with_upper_allowance(self._chance_corrected(unequal, lambda shares: shares))

    def gwet(self, distance: Distance) -> Coefficient:
        """AC1 with `unequal`, and AC2 with a weighted distance."""
        size, widest = self.labels, distance(0, self.labels - 1)
        likeness = size**2 - distance.total(size) / widest
        factor = likeness / (size * (size - 1))
        return self._chance_corrected(distance, lambda shares: [factor * (1 - s) for s in shares])

    def alpha(self, distance: Distance | None) -> Coefficient:
        """Krippendorff's alpha. With no distance it is the ordinal one, made from the counts."""
        if self.one_label:
            return Coefficient(reason=ONE_LABEL)
        found = self._coefficient(lambda extra: self._alpha(distance, extra))
        return self._with_upper_allowance(found) if distance is unequal else found

    def _with_upper_allowance(self, found: Coefficient) -> Coefficient:
        if found.high is None:
            return found
        return replace(found, high=min(1.0, found.high + UPPER_ALLOWANCE / self.items))

    def _coefficient(
        self, estimate: Callable[[int], _Estimate], lowest: float = -1.0
    ) -> Coefficient:
        """`estimate` gives the value and its error with a number of pseudo-items added."""
        if not self.items:
            return Coefficient(reason=NO_OVERLAP)
        if self.items == 1:
            return Coefficient(estimate(0).value, reason=ONE_ITEM)
        return _with_interval(estimate(0), estimate(PSEUDO_ITEMS), lowest)

    def _chance_corrected(
        self,
        distance: Distance,
        chance_by_label_of: Callable[[list[float]], list[float]],
        lowest: float = -1.0,
    ) -> Coefficient:
        """(pa − pe)/(1 − pe), with Gwet's variance.

        `chance_by_label_of` takes each label's share, and gives the chance agreement of a rating
        with each label. pe is the mean of that over the ratings.
        """
        widest = distance(0, self.labels - 1)
        mean_distances = self._mean_distances(distance)

        def estimate(extra: int) -> _Estimate:
            items, extra_per_label = self.items + extra, extra / self.labels
            shares = [(portion + extra_per_label) / items for portion in self.portions]
            chance_by_label = chance_by_label_of(shares)
            chance = dot(shares, chance_by_label)
            observed = self._total_distance(mean_distances, distance, extra) / items
            chance_distance = widest * (1 - chance)
            slope = observed / (1 - chance)
            shift = [slope * (of_label - chance) - observed / 2 for of_label in chance_by_label]
            influences = [
                mean + 2 * _sum_over(votes, shift) / size
                for mean, (votes, size, _) in zip(mean_distances, self.units, strict=True)
            ]
            error = self._standard_error(influences, distance, shift, extra)
            return _Estimate(1 - observed / chance_distance, error / chance_distance)

        return self._coefficient(estimate, lowest)

    def _alpha(self, distance: Distance | None, extra: int) -> _Estimate:
        items, extra_per_label = self.items + extra, 2 * extra / self.labels
        totals = [count + extra_per_label for count in self.totals]
        distance = distance or _rank_distance(totals)
        other_ratings = sum(self.totals) + 2 * extra - 1
        distances_to_all = distance.to_all(totals)
        chance = dot(totals, distances_to_all)
        # Alpha weighs an item by its ratings. A pseudo-item's two have a weight of 1.
        means = zip(self._mean_distances(distance), self.units, strict=True)
        unit_distances = [mean * size / 2 for mean, (_, size, _) in means]
        observed = self._total_distance(unit_distances, distance, extra)
        shift = [
            observed * (1 / other_ratings - 2 * to_all / chance) for to_all in distances_to_all
        ]
        centre = observed / other_ratings / items
        influences = [
            unit_distance + _sum_over(votes, shift) - centre
            for unit_distance, (votes, _, _) in zip(unit_distances, self.units, strict=True)
        ]
        error = self._standard_error(influences, distance, [s - centre / 2 for s in shift], extra)
        return _Estimate(
            1 - 2 * other_ratings * observed / chance, 2 * other_ratings * items * error / chance
        )

    def _mean_distances(self, distance: Distance) -> list[float]:
        """For each unit, the mean distance between two of its ratings."""
        if distance not in self._cached_distances:
            self._cached_distances[distance] = [
                _pair_distance(votes, distance) / (size * (size - 1))
                for votes, size, _ in self.units
            ]
        return self._cached_distances[distance]

    def _total_distance(self, by_unit: list[float], distance: Distance, extra: int) -> float:
        real = dot(by_unit, [count for _, _, count in self.units])
        return real + extra * distance.total(self.labels) / self.labels**2 if extra else real

    def _standard_error(
        self, influences: list[float], distance: Distance, shift: list[float], extra: int
    ) -> float:
        """The standard error of a mean of centred influences.

        The influence of the pseudo-item with labels i and j is d(i, j) + shift[i] + shift[j].
        """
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
    """Krippendorff's ordinal distance: each label lies at the mean rank of its ratings."""
    return Squared([end - count / 2 for end, count in zip(accumulate(totals), totals, strict=True)])


def coefficients(
    bags: Bags, pair: PairTable | None, labels: int, *, ordered: bool
) -> dict[str, Coefficient]:
    """Every coefficient that applies. Cohen's needs a `pair`, and weights an ordered scale."""
    panel = Panel(bags, labels)
    by_key = {"percent": panel.percent()}
    if pair is not None:
        by_key["cohen"] = cohen(pair, labels, unequal)
        if ordered:
            by_key["cohen_linear"] = cohen(pair, labels, linear)
            by_key["cohen_quadratic"] = cohen(pair, labels, quadratic)
    by_key["fleiss"] = panel.fleiss()
    by_key["alpha_nominal"] = panel.alpha(unequal)
    if ordered:
        by_key["alpha_ordinal"] = panel.alpha(None)
        by_key["alpha_interval"] = panel.alpha(quadratic)
    by_key["ac1"] = panel.gwet(unequal)
    if ordered:
        by_key["ac2_quadratic"] = panel.gwet(quadratic)
    by_key["pabak"] = panel.pabak()
    return by_key
