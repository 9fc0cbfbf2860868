"""An alert, and the likely cause of the fall that it reports."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from verdict_ledger.domain.agreement.coefficients import PairTable, disagreement
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.agreement.monitors import MonitorName
from verdict_ledger.domain.record import Event

ALERTS_STREAM = "alerts"
Cause = Literal["rater_shifted", "label_mix", "both", "raters_disagree"]


@dataclass(frozen=True, slots=True)
class Alert:
    """Copies of this are stored in events, so its fields are as fixed as theirs."""

    id: str
    monitor: MonitorName
    rubric: str
    rubric_version: int
    raters: list[str]
    dimension: str
    # Counted within the series, from 1.
    observation: int
    onset: int
    # Places in the log.
    position: int
    onset_position: int
    score: float
    cause: Cause
    shifted_rater: str | None
    kappa_before: float | None
    kappa_since: float | None
    labels: list[str]
    ordered: bool
    # Cells as [first rater's label, second rater's label, count], by index into `labels`.
    before: list[list[int]]
    since: list[list[int]]
    open: bool = True
    closed_at: int | None = None


class AlertsClosed(Event):
    """By a ruling, or with no case by acknowledgement. Each alert's series restarts here."""

    topic = "alerts.closed.v1"
    alerts: list[Alert]
    reason: str
    case: str | None = None


def alert_id(rubric: str, raters: list[str], dimension: str, monitor: str, position: int) -> str:
    """Made from what happened and where, so that a rebuild gives the same id."""
    parts = "\n".join([rubric, *raters, dimension, monitor, str(position)])
    return f"{monitor}-{sha256(parts.encode()).hexdigest()[:10]}"


def likely_cause(
    before: PairTable, since: PairTable, labels: int, *, ordered: bool
) -> tuple[Cause, int | None]:
    """The cause, and for a shift which rater moved: 0 or 1."""
    # Unordered labels have no mean, so each label's share is tested in its place.
    measures: list[Callable[[int], float]] = (
        [float] if ordered or labels == 2 else [_share_of(label) for label in range(labels)]
    )
    for measure in measures:
        if (rater := _shifted_rater(before, since, measure)) is not None:
            return "rater_shifted", rater
    distance = quadratic if ordered else unequal
    observed_before, chance_before, _ = disagreement(before, distance)
    observed_since, chance_since, _ = disagreement(since, distance)
    if chance_before >= 1.25 * chance_since:
        mix_alone = observed_since * chance_since <= observed_before * chance_before
        return ("label_mix" if mix_alone else "both"), None
    return "raters_disagree", None


def _share_of(label: int) -> Callable[[int], float]:
    return lambda given: float(given == label)


def _shifted_rater(
    before: PairTable, since: PairTable, measure: Callable[[int], float]
) -> int | None:
    x0, y0, variance0 = _means(before, measure)
    x1, y1, variance1 = _means(since, measure)
    if abs((x1 - y1) - (x0 - y0)) <= 2.5 * math.sqrt(variance0 + variance1):
        return None
    return int(abs(y1 - y0) > abs(x1 - x0))


def _means(table: PairTable, measure: Callable[[int], float]) -> tuple[float, float, float]:
    """Each rater's mean, and the variance of the mean of their difference."""
    total = sum(table.values())
    cells = [(measure(i), measure(j), count) for (i, j), count in table.items()]
    mean_x = sum(x * count for x, _, count in cells) / total
    mean_y = sum(y * count for _, y, count in cells) / total
    spread = sum((x - y - (mean_x - mean_y)) ** 2 * count for x, y, count in cells)
    return mean_x, mean_y, spread / total**2


def explain_cause(alert: Alert) -> str:
    return {
        "rater_shifted": f"{alert.shifted_rater} has shifted towards other labels",
        "label_mix": "the items have become more alike, which lowers kappa by itself",
        "both": "the items have become more alike, and the raters disagree more",
        "raters_disagree": "the raters disagree more, in both directions",
    }[alert.cause]
