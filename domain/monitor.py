"""The two CUSUM monitors on one series of paired labels. docs/drift.md gives the method."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from verdict_ledger.domain.agreement import PairTable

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
    distances: tuple[int, int] = (0, 0)
    # Running sums that give X in constant time, overall and for the window.
    moments: list[int] = field(default_factory=list)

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
    squared = series.ordered or labels == 2
    steps = (_squared_steps if squared else _nominal_steps)(series, xs, ys, earlier)
    signals = []
    for name, fixed_q in (("drift", None), ("floor", 1 - kappa_floor)):
        monitor = getattr(series, name)
        at = None if monitor.alerted else _run(series, monitor, steps, positions, fixed_q, watched)
        if at is not None:
            observation, end = series.count + at + 1, earlier + at + 1
            since = Counter(series.recent[end - (observation - monitor.onset + 1) : end])
            before = series.table + Counter(cells[: at + 1]) - since
            signals.append(
                Signal(
                    "drift" if fixed_q is None else "floor",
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


# Per observation: its distance d, and from the earlier ones alone e, φ and n·s1/X(A,B).
# The last is None while X(A,B) is 0.
Step = tuple[int, float, float, float | None]


def _run(
    series: Series,
    monitor: Monitor,
    steps: list[Step],
    positions: Sequence[int],
    fixed_q: float | None,
    watched: Callable[[int], int],
) -> int | None:
    """Move one monitor along the steps, and return the index of the one that alerts."""
    first = max(0, (DRIFT_WARM_UP if fixed_q is None else FLOOR_WARM_UP) - series.count)
    threshold = alert_threshold(series.labels)
    score, rising, began, alerted = monitor.score, monitor.onset > 0, None, None
    # This loop runs fourteen times for each evidence rating, so it avoids calls such as max().
    for index, (d, e, phi, q) in enumerate(steps[first:], first):
        if q is None:
            continue
        q = fixed_q or (q if q > 0.05 else 0.05)
        expected = q * e
        spread, least = phi - expected, 2 * SHIFT * e
        score *= 1 + SHIFT / (q * (spread if spread > least else least)) * (d - expected)
        if score <= 1:
            score, rising = 1.0, False
            continue
        if not rising:
            rising, began = True, index
        if score >= threshold and score >= threshold * watched(positions[index]):
            alerted = index
            break
    monitor.score, monitor.alerted = score, alerted is not None
    if not rising:
        monitor.onset = monitor.onset_position = 0
    elif began is not None:
        monitor.onset, monitor.onset_position = series.count + began + 1, positions[began]
    return alerted


def _squared_steps(series: Series, xs: Sequence[int], ys: Sequence[int], at: int) -> list[Step]:
    """With w = (i−j)², X is n·Σ(x² + y²) − 2·Σx·Σy."""
    sum_x, sum_y, squares, near_x, near_y, near_squares = series.moments or [0] * 6
    s1, s2 = series.distances
    n, recent, labels = series.count, series.recent, series.labels
    steps: list[Step] = []
    for x, y in zip(xs, ys, strict=True):
        d, both = (x - y) * (x - y), x * x + y * y
        span = n if n < WINDOW else WINDOW
        if chance := n * squares - 2 * sum_x * sum_y:
            e = (span * near_squares - 2 * near_x * near_y) / (span * span)
            steps.append((d, e, (s2 + 1) / (s1 + 1), n * s1 / chance))
        else:
            steps.append((d, 0.0, 0.0, None))
        if n >= WINDOW:
            old_x, old_y = divmod(recent[at - WINDOW], labels)
            near_x, near_y = near_x - old_x, near_y - old_y
            near_squares -= old_x * old_x + old_y * old_y
        sum_x, sum_y, squares = sum_x + x, sum_y + y, squares + both
        near_x, near_y, near_squares = near_x + x, near_y + y, near_squares + both
        s1, s2 = s1 + d, s2 + d * d
        n, at = n + 1, at + 1
    series.moments = [sum_x, sum_y, squares, near_x, near_y, near_squares]
    series.distances = (s1, s2)
    return steps


def _nominal_steps(series: Series, xs: Sequence[int], ys: Sequence[int], at: int) -> list[Step]:
    """With w = [i≠j], X is n² less the number of ways to draw the same label from both."""
    labels, n = series.labels, series.count
    alike, near_alike, *counts = series.moments or [0] * (2 + 4 * labels)
    a, b, near_a, near_b = (counts[k * labels : (k + 1) * labels] for k in range(4))
    s1, _ = series.distances
    steps: list[Step] = []
    for x, y in zip(xs, ys, strict=True):
        d, span = int(x != y), min(n, WINDOW)
        if chance := n * n - alike:
            steps.append((d, (span * span - near_alike) / (span * span), 1.0, n * s1 / chance))
        else:
            steps.append((d, 0.0, 0.0, None))
        if n >= WINDOW:
            old_x, old_y = divmod(series.recent[at - WINDOW], labels)
            near_alike += _shift(near_a, near_b, old_x, old_y, -1)
        alike += _shift(a, b, x, y, 1)
        near_alike += _shift(near_a, near_b, x, y, 1)
        s1, n, at = s1 + d, n + 1, at + 1
    series.moments = [alike, near_alike, *a, *b, *near_a, *near_b]
    series.distances = (s1, s1)
    return steps


def _shift(a: list[int], b: list[int], x: int, y: int, by: int) -> int:
    """Count a pair in or out, and return the change in Σ a(i)·b(i)."""
    a[x] += by
    change = by * (b[x] + a[y])
    b[y] += by
    return change
