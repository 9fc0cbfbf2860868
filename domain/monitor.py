"""The two CUSUM monitors on one series of paired labels. docs/drift.md gives the method."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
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
    signals = []
    for name, monitor, at in _scan(series, xs, ys, positions, 1 - kappa_floor, watched):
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
    xs: Sequence[int],
    ys: Sequence[int],
    positions: Sequence[int],
    floor_q: float,
    watched: Callable[[int], int],
) -> Iterator[tuple[MonitorName, Monitor, int]]:
    """Move both monitors along, and yield each that alerts with the index at which it does.

    This runs seven times per evidence rating, which is why it spells out max() and min().
    """
    squared = series.ordered or series.labels == 2
    drift, floor, threshold = series.drift, series.floor, alert_threshold(series.labels)
    chances = (_squared_chances if squared else _nominal_chances)(series, xs, ys)
    n, (s1, s2) = series.count, series.distances
    for d, overall, near in chances:
        # Agreement cannot lift a score off 1, so most observations need no arithmetic.
        if overall and n >= FLOOR_WARM_UP and (d or drift.score > 1 or floor.score > 1):
            e = near / (n * n if n < WINDOW else WINDOW * WINDOW)
            phi, least = (s2 + 1) / (s1 + 1), 2 * SHIFT * e
            for monitor in (floor,) if n < DRIFT_WARM_UP else (drift, floor):
                if monitor.alerted or not (d or monitor.score > 1):
                    continue
                q = floor_q if monitor is floor else n * s1 / overall
                if q < 0.05 and monitor is drift:
                    q = 0.05
                spread = phi - q * e
                gain = SHIFT / (q * (spread if spread > least else least))
                score = monitor.score = monitor.score * (1 + gain * (d - q * e))
                if score <= 1:
                    monitor.score, monitor.onset, monitor.onset_position = 1.0, 0, 0
                    continue
                at = n - series.count
                if not monitor.onset:
                    monitor.onset, monitor.onset_position = n + 1, positions[at]
                if score >= threshold and score >= threshold * watched(positions[at]):
                    monitor.alerted = True
                    yield ("drift" if monitor is drift else "floor"), monitor, at
        n += 1
        if d:
            s1, s2 = s1 + d, s2 + d * d
    series.distances = (s1, s2)


# For each observation: its distance d, then X(A,B) and X(a,b) from the earlier ones alone.
Chances = Iterator[tuple[int, int, int]]


def _leaving(series: Series, new: int) -> Iterator[int | None]:
    """For each new observation, the cell that it pushes out of the window, if any."""
    start = len(series.recent) - new - WINDOW
    return chain(repeat(None, -start), series.recent[max(start, 0) :])


def _squared_chances(series: Series, xs: Sequence[int], ys: Sequence[int]) -> Chances:
    """With w = (i−j)², X is n·Σ(x² + y²) − 2·Σx·Σy."""
    sum_x, sum_y, squares, near_x, near_y, near_squares = series.moments or [0] * 6
    n, span, labels = series.count, min(series.count, WINDOW), series.labels
    for x, y, old in zip(xs, ys, _leaving(series, len(xs)), strict=False):
        both = x * x + y * y
        yield (
            both - 2 * x * y,
            n * squares - 2 * sum_x * sum_y,
            span * near_squares - 2 * near_x * near_y,
        )
        n, sum_x, sum_y = n + 1, sum_x + x, sum_y + y
        squares += both
        if old is None:
            span += 1
        else:
            old_x, old_y = old // labels, old % labels
            x, y, both = x - old_x, y - old_y, both - old_x * old_x - old_y * old_y
        near_x, near_y, near_squares = near_x + x, near_y + y, near_squares + both
    series.moments = [sum_x, sum_y, squares, near_x, near_y, near_squares]


def _nominal_chances(series: Series, xs: Sequence[int], ys: Sequence[int]) -> Chances:
    """With w = [i≠j], X is n² less the number of ways to draw the same label from both."""
    labels, n = series.labels, series.count
    alike, near_alike, *counts = series.moments or [0] * (2 + 4 * labels)
    a, b, near_a, near_b = (counts[k * labels : (k + 1) * labels] for k in range(4))
    for x, y, old in zip(xs, ys, _leaving(series, len(xs)), strict=False):
        yield int(x != y), n * n - alike, min(n, WINDOW) ** 2 - near_alike
        if old is not None:
            near_alike += _shift(near_a, near_b, *divmod(old, labels), -1)
        alike += _shift(a, b, x, y, 1)
        near_alike += _shift(near_a, near_b, x, y, 1)
        n += 1
    series.moments = [alike, near_alike, *a, *b, *near_a, *near_b]


def _shift(a: list[int], b: list[int], x: int, y: int, by: int) -> int:
    """Count a pair in or out, and return the change in Σ a(i)·b(i)."""
    a[x] += by
    change = by * (b[x] + a[y])
    b[y] += by
    return change
