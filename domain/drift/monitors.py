"""The CUSUM monitors and their thresholds. docs/reference/drift.md gives the method."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

MonitorName = Literal["drift", "floor", "exact"]
SeriesKind = Literal["pair", "rater", "team"]

# The fall in kappa that the monitors are tuned to catch.
SHIFT = 0.15
# Chance disagreement comes from the mix of labels in this many recent observations.
WINDOW = 200
# How many observations each monitor needs before it starts.
DRIFT_WARM_UP = 200
FLOOR_WARM_UP = 30
# The floor monitor starts at this share of its threshold, to catch early disagreement sooner.
FLOOR_HEAD_START = 1 / 50


def alert_threshold(kind: SeriesKind, labels: int, monitor: MonitorName = "drift") -> int:
    """The threshold H. A monitor alerts when its score reaches H times the number of series, M.

    A pooled series is longer than a pair's and has more chances to alert by luck, so its H is
    higher.
    """
    if kind == "pair":
        return 25_000 if monitor == "exact" else 3_000 if labels == 2 else 20_000
    return (6_000 if labels == 2 else 500_000) * (2 if kind == "team" else 1)


class Onset(NamedTuple):
    """The observation at which a monitor's score began its present rise."""

    observation: int
    # The place in the log of the rating that made the observation.
    position: int
    # When that rating was given or, if `undated`, recorded.
    when: str
    undated: bool


@dataclass(slots=True)
class Monitor:
    score: float = 1.0
    onset: Onset | None = None
    # Whether the score has ever fallen to 1. If the floor monitor's has not, agreement may have
    # been too low from the start.
    settled: bool = False
    # A monitor rests while its alert is open.
    alerted: bool = False


def scan(
    monitor: Monitor,
    factors: Iterable[float],
    first: int,
    threshold: float,
    watched: Callable[[int], int],
    onset_at: Callable[[int], Onset],
) -> int | None:
    """Multiply a monitor's score by each factor, and return the observation at which it alerts.

    The factors begin at observation number `first`. A factor of 0 stands for an observation that
    the monitor passes over. `watched` gives the number of series, M, at an observation.
    """
    if monitor.alerted:
        return None
    score, settled = monitor.score, monitor.settled
    onset = earlier_onset = monitor.onset.observation if monitor.onset else 0
    for observation, factor in enumerate(factors, first):
        if factor:
            score *= factor
            if score <= 1.0:
                score, onset, settled = 1.0, 0, True
                continue
            onset = onset or observation
            if score >= threshold and score >= threshold * watched(observation):
                monitor.alerted = True
                break
    monitor.score, monitor.settled = score, settled
    if onset != earlier_onset:
        monitor.onset = onset_at(onset) if onset else None
    return observation if monitor.alerted else None
