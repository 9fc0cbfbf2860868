"""The two CUSUM monitors on one series of paired labels. docs/drift.md gives the method."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, repeat
from typing import Literal

from verdict_ledger.domain.agreement.coefficients import PairTable

MonitorName = Literal["drift", "floor"]

SHIFT = 0.15
WINDOW = 200
DRIFT_WARM_UP = 200
FLOOR_WARM_UP = 30
FLOOR_HEAD_START = 1 / 50


def alert_threshold(labels: int) -> int:
    return 3_000 if labels == 2 else 20_000


@dataclass(slots=True)
class Monitor:
    score: float = 1.0
    # The observation and the log position at which the present rise began, or 0 with none.
    onset: int = 0
    onset_position: int = 0
    # A monitor rests while its alert is open.
    alerted: bool = False


@dataclass(frozen=True, slots=True)
class Signal:
    monitor: MonitorName
    observation: int
    position: int
    onset: int
    onset_position: int
    score: float
    before: PairTable
    since: PairTable


@dataclass(slots=True)
class Series:
    labels: int
    ordered: bool
    drift: Monitor
    floor: Monitor
    count: int = 0
    # Each observation is stored as its cell, x * labels + y.
    table: Counter[int] = field(default_factory=Counter)
    # The window, and further back if an onset lies there.
    recent: list[int] = field(default_factory=list)
    # Σd and Σd².
    distances: tuple[float, float] = (0.0, 0.0)
    # Running sums that give X in constant time, overall and for the window.
    moments: list[float] = field(default_factory=list)

    @classmethod
    def empty(cls, labels: int, *, ordered: bool) -> "Series":
        head_start = alert_threshold(labels) * FLOOR_HEAD_START
        return cls(labels, ordered, Monitor(), Monitor(head_start))

    def pairs(self, cells: Counter[int]) -> dict[tuple[int, int], int]:
        return {divmod(cell, self.labels): count for cell, count in sorted(cells.items())}


def observe(
    series: Series,
    xs: Sequence[int],
    ys: Sequence[int],
    positions: Sequence[int],
    kappa_floor: float,
    watched: Callable[[int], int] = lambda position: 1,
) -> list[Signal]:
    """Add observations in log order. `watched` gives M, the rubric's series at a position.

    The result is the same however the observations are split between calls.
    """
    labels, earlier = series.labels, len(series.recent)
    cells = [x * labels + y for x, y in zip(xs, ys, strict=True)]
    series.recent += cells
    signals = []
    for name, monitor, at in _scan(series, cells, positions, 1 - kappa_floor, watched):
        observation, end = series.count + at + 1, earlier + at + 1
        since = Counter(series.recent[end - (observation - monitor.onset + 1) : end])
        before = series.table + Counter(cells[: at + 1]) - since
        signals.append(
            Signal(
                name,
                observation,
                positions[at],
                monitor.onset,
                monitor.onset_position,
                monitor.score,
                series.pairs(before),
                series.pairs(since),
            )
        )
    series.count += len(cells)
    series.table.update(cells)
    rising = [m.onset for m in (series.drift, series.floor) if m.onset and not m.alerted]
    del series.recent[: -max([WINDOW, *(series.count - onset + 1 for onset in rising)])]
    return signals


def _scan(
    series: Series,
    cells: list[int],
    positions: Sequence[int],
    floor_q: float,
    watched: Callable[[int], int],
) -> Iterator[tuple[MonitorName, Monitor, int]]:
    """Move both monitors along, and yield each that alerts with the index at which it does.

    This runs seven times per evidence rating. So it spells out max() and min(), and keeps even
    whole numbers as floats, because Python is much slower on a mixture.
    """
    squared = series.ordered or series.labels == 2
    drift, floor, threshold = series.drift, series.floor, float(alert_threshold(series.labels))
    both, window = (drift, floor), float(WINDOW)
    floor_from, drift_from = float(FLOOR_WARM_UP), float(DRIFT_WARM_UP)
    s1, s2 = series.distances
    for n, d, overall, near in (_squared_chances if squared else _nominal_chances)(series, cells):
        # Agreement cannot lift a score off 1, so many observations need no arithmetic.
        if (d > 0.0 or drift.score > 1.0 or floor.score > 1.0) and overall and n >= floor_from:
            e = near / (n * n if n < window else window * window)
            phi, least = (s2 + 1.0) / (s1 + 1.0), 2.0 * SHIFT * e
            for monitor in both if n >= drift_from else (floor,):
                if monitor.alerted or not (d > 0.0 or monitor.score > 1.0):
                    continue
                if monitor is floor:
                    q = floor_q
                elif (q := n * s1 / overall) < 0.05:
                    q = 0.05
                expected = q * e
                spread = phi - expected
                gain = SHIFT / (q * (spread if spread > least else least))
                score = monitor.score = monitor.score * (1.0 + gain * (d - expected))
                if score <= 1.0:
                    monitor.score, monitor.onset, monitor.onset_position = 1.0, 0, 0
                elif not monitor.onset or score >= threshold:
                    at = int(n) - series.count
                    if not monitor.onset:
                        monitor.onset, monitor.onset_position = int(n) + 1, positions[at]
                    if score >= threshold and score >= threshold * watched(positions[at]):
                        monitor.alerted = True
                        yield ("drift" if monitor is drift else "floor"), monitor, at
        if d > 0.0:
            s1, s2 = s1 + d, s2 + d * d
    series.distances = (s1, s2)


# For each observation: how many came before, its distance d, and their X(A,B) and X(a,b).
Chances = Iterator[tuple[float, float, float, float]]


def _leaving(series: Series, new: int) -> Iterator[int | None]:
    """For each new observation, the cell that it pushes out of the window, if any."""
    start = len(series.recent) - new - WINDOW
    return chain(repeat(None, -start), series.recent[max(start, 0) :])


@cache
def _terms(labels: int) -> list[tuple[float, float, float, float]]:
    """For each cell: x, 2y, x² + y² and the distance."""
    scale = [float(label) for label in range(labels)]
    return [(x, 2 * y, x * x + y * y, (x - y) ** 2) for x in scale for y in scale]


def _squared_chances(series: Series, cells: list[int]) -> Chances:
    """With w = (i−j)², X is n·Σ(x² + y²) − Σx·Σ2y."""
    sum_x, sum_y, squares, near_x, near_y, near_squares = series.moments or [0.0] * 6
    n, span, terms = float(series.count), float(min(series.count, WINDOW)), _terms(series.labels)
    for cell, old in zip(cells, _leaving(series, len(cells)), strict=False):
        x, y, square, d = terms[cell]
        yield n, d, n * squares - sum_x * sum_y, span * near_squares - near_x * near_y
        n, sum_x, sum_y = n + 1.0, sum_x + x, sum_y + y
        squares += square
        if old is None:
            span += 1.0
        else:
            old_x, old_y, old_square, _ = terms[old]
            x, y, square = x - old_x, y - old_y, square - old_square
        near_x, near_y, near_squares = near_x + x, near_y + y, near_squares + square
    series.moments = [sum_x, sum_y, squares, near_x, near_y, near_squares]


def _nominal_chances(series: Series, cells: list[int]) -> Chances:
    """With w = [i≠j], X is n² less the number of ways to draw the same label from both."""
    labels, n = series.labels, float(series.count)
    alike, near_alike, *counts = series.moments or [0.0] * (2 + 4 * labels)
    a, b, near_a, near_b = (counts[k * labels : (k + 1) * labels] for k in range(4))
    for cell, old in zip(cells, _leaving(series, len(cells)), strict=False):
        x, y = divmod(cell, labels)
        yield n, float(x != y), n * n - alike, min(n, WINDOW) ** 2 - near_alike
        if old is not None:
            near_alike += _shift(near_a, near_b, *divmod(old, labels), -1.0)
        alike += _shift(a, b, x, y, 1.0)
        near_alike += _shift(near_a, near_b, x, y, 1.0)
        n += 1.0
    series.moments = [alike, near_alike, *a, *b, *near_a, *near_b]


def _shift(a: list[float], b: list[float], x: int, y: int, by: float) -> float:
    """Count a pair in or out, and return the change in Σ a(i)·b(i)."""
    a[x] += by
    change = by * (b[x] + a[y])
    b[y] += by
    return change
