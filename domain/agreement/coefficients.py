"""Agreement coefficients with 95% intervals. docs/agreement.md gives the definitions."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from statistics import NormalDist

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
# How many items had each sorted bag of labels, from any raters.
Bags = Mapping[tuple[int, ...], int]

Z = NormalDist().inv_cdf(0.975)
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
    """A value with its 95% interval. `reason` explains a null, or a value that may mislead."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    standard_error: float | None = None


def disagreement(
    table: Mapping[tuple[int, int], float], distance: Distance
) -> tuple[float, float, float]:
    """Observed disagreement D, chance disagreement E, and the variance of 1 − D/E for one item."""
    total = sum(table.values())
    rows: dict[int, float] = {}
    columns: dict[int, float] = {}
    for (i, j), count in table.items():
        rows[i] = rows.get(i, 0) + count
        columns[j] = columns.get(j, 0) + count
    by_row = {i: sum(distance(i, j) * n for j, n in columns.items()) / total for i in rows}
    by_column = {j: sum(distance(i, j) * n for i, n in rows.items()) / total for j in columns}
    observed = sum(distance(*cell) * count for cell, count in table.items()) / total
    chance = sum(by_row[i] * count for i, count in rows.items()) / total
    if not chance:
        return observed, 0.0, 0.0
    ratio = observed / chance
    spread = sum(
        count * (distance(i, j) - ratio * (by_row[i] + by_column[j] - chance)) ** 2
        for (i, j), count in table.items()
    )
    return observed, chance, spread / total / chance**2


def cohen(table: PairTable, labels: int, distance: Distance) -> Coefficient:
    items = sum(table.values())
    if not items:
        return Coefficient(reason=NO_OVERLAP)
    observed, chance, variance = disagreement(table, distance)
    if not chance:
        return Coefficient(reason=ONE_LABEL)
    constant = any(len(set(side)) == 1 for side in zip(*table, strict=True))
    value = 0.0 if constant else 1 - observed / chance
    # The plain interval is far too narrow on small or skewed tables; two items spread evenly
    # over the cells bring its coverage to about 95%.
    centre, smooth_variance = _smoothed(table, labels, distance)
    half = Z * math.sqrt(smooth_variance / (items + 2))
    return Coefficient(
        value,
        min(value, max(-1.0, centre - half)),
        max(value, min(1.0, centre + half)),
        CONSTANT_RATER if constant else None,
        math.sqrt(variance / items),
    )


def _smoothed(table: PairTable, labels: int, distance: Distance) -> tuple[float, float]:
    """Kappa and its variance for one item, once two items are spread evenly over the cells."""
    extra, total = 2 / labels**2, sum(table.values()) + 2
    rows, columns = [2 / labels / total] * labels, [2 / labels / total] * labels
    for (i, j), count in table.items():
        rows[i] += count / total
        columns[j] += count / total
    by_row, by_column = distance.to_all(columns), distance.to_all(rows)
    seen = sum(distance(*cell) * count for cell, count in table.items())
    chance = dot(by_row, rows)
    ratio = (seen + extra * sum(distance.to_all([1.0] * labels))) / total / chance
    down, across = [ratio * (chance - x) for x in by_row], [-ratio * y for y in by_column]
    spread = extra * distance.spread(down, across) + sum(
        count * (distance(i, j) + down[i] + across[j]) ** 2 for (i, j), count in table.items()
    )
    return 1 - ratio, spread / total / chance**2


class Panel:
    """Label counts per item, which give every coefficient that does not care who said what."""

    def __init__(self, bags: Bags, labels: int) -> None:
        self.labels = labels
        self.units = [
            (Counter(bag), len(bag), count) for bag, count in sorted(bags.items()) if len(bag) > 1
        ]
        self.rated = sum(count for _, _, count in self.units)
        self.paired = sum(count for _, size, count in self.units if size > 1)
        self.shares = [0.0] * labels
        for votes, size, count in self.units:
            for label, times in votes.items():
                self.shares[label] += count * times / size / self.rated
        self.labels_paired = {label for votes, size, _ in self.units if size > 1 for label in votes}

    def percent(self) -> Coefficient:
        paired = Panel(
            {tuple(sorted(v.elements())): n for v, size, n in self.units if size > 1}, self.labels
        )
        return paired._corrected(unequal, [0.0] * self.labels, lowest=0.0)

    def pabak(self) -> Coefficient:
        return self._corrected(unequal, [1 / self.labels] * self.labels)

    def fleiss(self) -> Coefficient:
        if len(self.labels_paired) == 1:
            return Coefficient(reason=ONE_LABEL)
        return self._corrected(unequal, self.shares)

    def gwet(self, distance: Distance) -> Coefficient:
        """AC1 with `unequal`, and AC2 with a weighted distance."""
        size, widest = self.labels, distance(0, self.labels - 1)
        likeness = size**2 - sum(distance.to_all([1.0] * size)) / widest
        factor = likeness / (size * (size - 1))
        return self._corrected(distance, [factor * (1 - share) for share in self.shares])

    def _corrected(
        self, distance: Distance, luck: list[float], lowest: float = -1.0
    ) -> Coefficient:
        """(pa − pe)/(1 − pe), where pe is the mean of `luck` over labels, with Gwet's variance."""
        if not self.paired:
            return Coefficient(reason=NO_OVERLAP)
        widest = distance(0, self.labels - 1)
        agreement = [
            1 - _pair_distance(votes, distance) / widest / (size * (size - 1)) if size > 1 else None
            for votes, size, _ in self.units
        ]
        observed = (
            sum(a * n for a, (_, _, n) in zip(agreement, self.units, strict=True) if a)
            / self.paired
        )
        chance = sum(share * luck[label] for label, share in enumerate(self.shares))
        value = (observed - chance) / (1 - chance)
        influences = []
        for agreed, (votes, size, count) in zip(agreement, self.units, strict=True):
            own = 0.0 if agreed is None else (agreed - chance) * self.rated / self.paired
            own_chance = sum(luck[label] * times for label, times in votes.items()) / size
            influences.append(
                ((own - 2 * (1 - value) * (own_chance - chance)) / (1 - chance), count)
            )
        return self._with_interval(value, influences, 1 - chance, lowest)

    def alpha(self, distance: Distance | None) -> Coefficient:
        """Krippendorff's alpha. With no distance it is the ordinal one, made from the counts."""
        if len(self.labels_paired) < 2:
            return Coefficient(reason=ONE_LABEL if self.paired else NO_OVERLAP)
        units = [unit for unit in self.units if unit[1] > 1]
        totals = [0] * self.labels
        for votes, _, count in units:
            for label, times in votes.items():
                totals[label] += count * times
        distance = distance or _rank_distance(totals)
        total = sum(totals)
        pull = distance.to_all(totals)
        chance = sum(n * pull[label] for label, n in enumerate(totals))
        within = [_pair_distance(votes, distance) / (size - 1) for votes, size, _ in units]
        observed = sum(own * count for own, (_, _, count) in zip(within, units, strict=True))
        influences = []
        for own, (votes, size, count) in zip(within, units, strict=True):
            own_pull = sum(pull[label] * times for label, times in votes.items())
            change = (total - 1) * (own - 2 * observed * own_pull / chance) + observed * size
            influences.append((self.paired * change / chance, count))
        room = chance / (total * (total - 1)) / distance(0, self.labels - 1)
        return self._with_interval(1 - (total - 1) * observed / chance, influences, room, -1.0)

    def _with_interval(
        self, value: float, influences: list[tuple[float, int]], room: float, lowest: float
    ) -> Coefficient:
        """`room` is how much raw disagreement takes the coefficient from 1 to 0."""
        if self.paired < 2:
            return Coefficient(value, reason=ONE_ITEM)
        items = sum(count for _, count in influences)
        centre = sum(influence * count for influence, count in influences) / items
        spread = sum((influence - centre) ** 2 * count for influence, count in influences)
        error = math.sqrt(spread / (items * (items - 1)))
        low, high = value - Z * error, value + Z * error
        if error < 1e-12 or value > 1 - 1e-12:
            # Items that all look alike have no variance, but a run of n proves only so much.
            unseen = (1 - 0.025 ** (1 / self.paired)) / room
            low, high = value - unseen, value + unseen
        return Coefficient(
            value, min(value, max(lowest, low)), max(value, min(1.0, high)), None, error
        )


def _pair_distance(votes: Mapping[int, int], distance: Distance) -> float:
    return sum(distance(i, j) * a * b for i, a in votes.items() for j, b in votes.items())


def _rank_distance(totals: list[int]) -> Distance:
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
