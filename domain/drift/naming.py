"""The moment at which an alert names someone.

The monitors take observations in batches, and an alert's cause follows its evidence. So that a
lapse has one position however the log was batched, this takes a batch again a rating at a time.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.evidence import brought_up_to_date
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.drift.watch import Batch, Watch


def course_of(
    alerts: Collection[Alert], watch: Watch, earlier: Mapping[str, Alert], new: Batch
) -> Iterator[tuple[int, Alert]]:
    """Those of a batch's alerts that each rating bore on, as they stood after it.

    `watch` and `earlier`, the alerts that were already open, are as they were before the batch.
    """
    current = {alert.id: earlier.get(alert.id) for alert in alerts}
    steps: dict[int, list[Alert]] = {}
    for alert in alerts:
        key = series_of(alert), alert.dimension
        for position in {*new[key].positions, *new[key].sided_at}:
            if position >= alert.position:
                steps.setdefault(position, []).append(alert)
    joining, done = watch.count_joining(new), 0
    keys = dict.fromkeys((series_of(alert), alert.dimension) for alert in alerts)
    for position in sorted(steps):
        part = {key: _between(new[key], done, position) for key in keys}
        raised = {alert.id: alert for alert in watch.run_monitors(part, joining)}
        for alert in steps[position]:
            key, before = (series_of(alert), alert.dimension), current[alert.id]
            now = (
                brought_up_to_date(before, watch.ready(*key), part[key].sidings)
                if before
                else raised[alert.id]
            )
            current[alert.id] = now
            yield position, now
        done = position


def _between(new: Observations, after: int, until: int) -> Observations:
    own, sided = (
        slice(bisect_right(positions, after), bisect_right(positions, until))
        for positions in (new.positions, new.sided_at)
    )
    parts = dict.fromkeys(Observations.__slots__, own) | {"sidings": sided, "sided_at": sided}
    return Observations(**{column: getattr(new, column)[part] for column, part in parts.items()})
