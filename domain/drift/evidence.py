"""Drawing up an alert from its series, and adding the evidence that comes while it is open."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from verdict_ledger.domain.drift.alerts import Alert, JudgeChange, RaterChange, alert_id, table_of
from verdict_ledger.domain.drift.causes import kappa_of, rise_of, with_cause
from verdict_ledger.domain.drift.monitors import MonitorName
from verdict_ledger.domain.drift.observations import Repeat, SeriesName, scale_of
from verdict_ledger.domain.drift.series import NEAR, Series
from verdict_ledger.domain.rubrics.scoring import Scorer

CHANGES_LISTED = 10


def raise_alert(
    scorer: Scorer,
    version: int,
    name: SeriesName,
    dimension: str,
    series: Series,
    monitor: MonitorName,
    observation: int,
    position: int,
) -> Alert:
    """Draw up the alert that a monitor raised at an observation.

    A batch may have taken the series past that observation. The series still has every observation
    since the onset, so the tables before the onset are found by subtraction.
    """
    state, (labels, ordered) = series.monitors[monitor], scale_of(scorer, dimension)
    onset = state.onset
    assert onset is not None
    since_onset = series.since(onset)
    up_to_alert = since_onset[: observation - onset.observation + 1]
    topics = sorted({entry.topic for entry in up_to_alert})
    on_these_topics = [entry for entry in since_onset if entry.topic in topics]
    baselines = [series.topics[topic] for topic in topics]
    # Each partner's totals as they were at the onset.
    partners_before = dict(series.partners)
    for entry in since_onset:
        x, y = entry.labels
        d = (x - y) ** 2 if ordered else int(x != y)
        for partner in entry.partners:
            n, misses, sum_d, squares = partners_before[partner]
            partners_before[partner] = [n - 1, misses - (d > 0), sum_d - d, squares - d * d]
    alert = Alert(
        id=alert_id(scorer.rubric.name, name, dimension, monitor, position),
        monitor=monitor,
        rubric=scorer.rubric.name,
        rubric_version=version,
        raters=[name.first, name.second],
        dimension=dimension,
        observation=observation,
        onset=onset.observation,
        position=position,
        onset_position=onset.position,
        score=state.score,
        cause="unclear",
        shifted_rater=None,
        kappa_before=None,
        kappa_since=None,
        labels=list(labels),
        ordered=ordered,
        before=_cells(series.table(topics) - Counter(entry.labels for entry in on_these_topics)),
        since=_cells(Counter(entry.labels for entry in up_to_alert)),
        series=name.kind,
        onset_at=onset.when,
        onset_undated=onset.undated,
        kappa_floor=scorer.policy.kappa_floor,
        from_start=monitor == "floor" and not state.settled,
        topics=topics if scorer.policy.topic else None,
        items_before=sum(baseline.count - baseline.reruns for baseline in baselines)
        - sum(entry.repeat == Repeat.NO for entry in on_these_topics),
        judge_changes=_judge_changes(series, name, onset.observation, observation),
    )
    alert = replace(
        alert,
        kappa_before=kappa_of(alert, table_of(alert.before)),
        kappa_since=kappa_of(alert, table_of(alert.since)),
        ranking=[
            RaterChange(p, b[0], b[1], 0, 0, _distance(alert, b), 0, 0)
            for p, b in partners_before.items()
        ],
    )
    return brought_up_to_date(alert, series, series.sidings)


def brought_up_to_date(alert: Alert, series: Series, sidings: Sequence[tuple[int, int]]) -> Alert:
    """Add the series' later evidence to an open alert. `sidings` are those not yet counted."""
    alert = replace(alert, to_date=_cells(series.table(alert.topics) - table_of(alert.before)))
    if alert.series != "pair":
        return with_cause(replace(alert, ranking=_ranking(alert, series)))
    since = list(alert.sided[1]) if alert.sided else [0, 0]
    for position, side in sidings:
        since[side] += position >= alert.onset_position
    earlier = [total - recent for total, recent in zip(series.sided, since, strict=True)]
    return with_cause(replace(alert, ranking=None, sided=[earlier, since]))


def _ranking(alert: Alert, series: Series) -> list[RaterChange]:
    """The series' partners, with the clearest rise in disagreement first."""
    earlier, changes = {change.rater: change for change in alert.ranking or ()}, []
    for name, totals in series.partners.items():
        old = earlier.get(name) or RaterChange(name, 0, 0, 0, 0, 0, 0, 0)
        changes.append(
            replace(
                old,
                compared_since=totals[0] - old.compared_before,
                differed_since=totals[1] - old.differed_before,
                distance_since=_distance(alert, totals) - old.distance_before,
                squares=totals[1 if alert.monitor == "exact" else 3],
            )
        )

    def order(change: RaterChange) -> tuple[float, str]:
        excess, variance = rise_of(change)
        return -excess / math.sqrt(variance) if variance else 0.0, change.rater

    return sorted(changes, key=order)


def _distance(alert: Alert, totals: list[int]) -> int:
    """Σd from a partner's totals. For `exact`, each miss has a distance of 1."""
    return totals[1 if alert.monitor == "exact" else 2]


def _judge_changes(
    series: Series, name: SeriesName, onset: int, alerted_at: int
) -> list[JudgeChange]:
    return [
        JudgeChange(
            name[1 + change.side], what, old, new, change.observation - onset, change.position
        )
        for change in series.changes
        if onset - NEAR <= change.observation <= min(onset + NEAR, alerted_at)
        for what, old, new in zip(("model", "prompt"), change.before, change.after, strict=True)
        if old != new
    ][:CHANGES_LISTED]


def _cells(table: Counter[tuple[int, int]]) -> list[list[int]]:
    return [[*labels, count] for labels, count in sorted(table.items())]
