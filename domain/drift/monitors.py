"""The CUSUM monitors, and the running sums that they bet from. docs/drift.md gives the method."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, repeat
from typing import Literal

MonitorName = Literal["drift", "floor", "exact"]
SeriesKind = Literal["pair", "rater", "team"]

SHIFT = 0.15
WINDOW = 200
DRIFT_WARM_UP = 200
FLOOR_WARM_UP = 30
FLOOR_HEAD_START = 1 / 50


def alert_threshold(kind: SeriesKind, labels: int, monitor: MonitorName = "drift") -> int:
    """H. A pooled series is longer than a pair's, so it has more chances to alert by luck."""
    if kind == "pair":
        return 25_000 if monitor == "exact" else 3_000 if labels == 2 else 20_000
    return (6_000 if labels == 2 else 500_000) * (2 if kind == "team" else 1)


@dataclass(slots=True)
class Monitor:
    score: float = 1.0
    # The observation at which the present rise began, or 0 with none.
    onset: int = 0
    # Whether the score has ever fallen to 1. Until then the floor monitor has seen no good spell.
    settled: bool = False
    # A monitor rests while its alert is open.
    alerted: bool = False


@dataclass(slots=True)
class Sums:
    """What a monitor knows of earlier observations, under one measure of distance."""

    # Σd and Σd².
    distances: tuple[float, float] = (0.0, 0.0)
    # These give chance disagreement in constant time, overall and for the window.
    moments: list[float] = field(default_factory=list)


@dataclass(slots=True)
class Baseline:
    """The earlier observations on one topic. Each is stored as its cell, x * labels + y."""

    count: int = 0
    # How many came from a judge's rating an item again, and how many of those changed nothing
    # about the judge.
    reruns: int = 0
    same_reruns: int = 0
    table: Counter[int] = field(default_factory=Counter)
    window: list[int] = field(default_factory=list)
    weighted: Sums = field(default_factory=Sums)
    exact: Sums = field(default_factory=Sums)


# For each observation: how many came before on its topic, its distance d, their chance
# disagreement times their number squared, both over them all and over the window, and their
# Σd and Σd².
Chance = tuple[float, float, float, float, float, float]


def scan(
    monitor: Monitor,
    chances: Iterable[Chance],
    observation: int,
    threshold: float,
    watched: Callable[[int], int],
    floor_q: float | None = None,
) -> int | None:
    """Move a monitor along from an observation, and return the one at which it alerts, if any.

    `watched` gives M at an observation. Only the floor monitor has a fixed q. This runs dozens of
    times per rating. So it spells out max() and min(), and keeps even whole numbers as floats,
    because Python is much slower on a mixture.
    """
    if monitor.alerted:
        return None
    score, onset, window, shift = monitor.score, monitor.onset, float(WINDOW), SHIFT
    start = float(DRIFT_WARM_UP if floor_q is None else FLOOR_WARM_UP)
    observation -= 1
    for n, d, overall, near, s1, s2 in chances:
        observation += 1
        # Agreement cannot lift a score off 1, so many observations need no arithmetic.
        if (score > 1.0 or d > 0.0) and n >= start and overall > 0.0:
            e = near / (n * n if n < window else window * window)
            if floor_q is not None:
                q = floor_q
            elif (q := n * s1 / overall) < 0.05:
                q = 0.05
            expected, least = q * e, 2.0 * shift * e
            spread = (s2 + 1.0) / (s1 + 1.0) - expected
            score *= 1.0 + shift / (q * (spread if spread > least else least)) * (d - expected)
            if score <= 1.0:
                score, onset, monitor.settled = 1.0, 0, True
                continue
            onset = onset or observation
            if score >= threshold and score >= threshold * watched(observation):
                monitor.alerted = True
                break
    monitor.score, monitor.onset = score, onset
    return observation if monitor.alerted else None


def _leaving(baseline: Baseline, cells: Sequence[int]) -> Iterator[int | None]:
    """For each new observation, the cell that it pushes out of the window, if any."""
    return chain(repeat(None, WINDOW - len(baseline.window)), baseline.window, cells)


@cache
def _terms(labels: int) -> list[tuple[float, float, float, float]]:
    """For each cell: x, 2y, x² + y² and the distance."""
    scale = [float(label) for label in range(labels)]
    return [(x, 2 * y, x * x + y * y, (x - y) ** 2) for x in scale for y in scale]


def squared_chances(
    baseline: Baseline, sums: Sums, labels: int, cells: Sequence[int]
) -> Iterator[Chance]:
    """With w = (i−j)², the sum of w over all pairs is n·Σ(x² + y²) − Σx·Σ2y."""
    sum_x, sum_y, squares, near_x, near_y, near_squares = sums.moments or [0.0] * 6
    n, span, terms = float(baseline.count), float(len(baseline.window)), _terms(labels)
    s1, s2 = sums.distances
    for cell, old in zip(cells, _leaving(baseline, cells), strict=False):
        x, y, square, d = terms[cell]
        yield n, d, n * squares - sum_x * sum_y, span * near_squares - near_x * near_y, s1, s2
        if d > 0.0:
            s1, s2 = s1 + d, s2 + d * d
        n, sum_x, sum_y = n + 1.0, sum_x + x, sum_y + y
        squares += square
        if old is None:
            span += 1.0
        else:
            old_x, old_y, old_square, _ = terms[old]
            x, y, square = x - old_x, y - old_y, square - old_square
        near_x, near_y, near_squares = near_x + x, near_y + y, near_squares + square
    sums.distances = (s1, s2)
    sums.moments = [sum_x, sum_y, squares, near_x, near_y, near_squares]


@cache
def _sides(labels: int) -> list[tuple[int, int, float]]:
    return [(x, y, float(x != y)) for x in range(labels) for y in range(labels)]


def nominal_chances(
    baseline: Baseline, sums: Sums, labels: int, cells: Sequence[int]
) -> Iterator[Chance]:
    """With w = [i≠j], that sum is n² less the number of ways to draw one label from both sides."""
    alike, near_alike, *counts = sums.moments or [0.0] * (2 + 4 * labels)
    a, b, near_a, near_b = (counts[k * labels : (k + 1) * labels] for k in range(4))
    n, span, sides = float(baseline.count), float(len(baseline.window)), _sides(labels)
    s1, s2 = sums.distances
    for cell, old in zip(cells, _leaving(baseline, cells), strict=False):
        x, y, d = sides[cell]
        yield n, d, n * n - alike, span * span - near_alike, s1, s2
        if d > 0.0:
            s1, s2 = s1 + d, s2 + d
        n += 1.0
        a[x] += 1.0
        alike += b[x] + a[y]
        b[y] += 1.0
        if old == cell:
            continue
        near_a[x] += 1.0
        near_alike += near_b[x] + near_a[y]
        near_b[y] += 1.0
        if old is None:
            span += 1.0
        else:
            x, y, _ = sides[old]
            near_a[x] -= 1.0
            near_alike -= near_b[x] + near_a[y]
            near_b[y] -= 1.0
    sums.distances = (s1, s2)
    sums.moments = [alike, near_alike, *a, *b, *near_a, *near_b]
