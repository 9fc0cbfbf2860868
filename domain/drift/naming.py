"""Finding the exact rating at which an alert first names a rater.

A judge's certificate lapses at that position. The monitors take observations in batches, and the
position must not depend on how the log was batched. So the batch is run again here, one rating at a
time.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.evidence import brought_up_to_date
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.drift.watch import Batch, RubricMonitors


def alerts_by_rating(
    alerts: Collection[Alert], watch: RubricMonitors, earlier: Mapping[str, Alert], new: Batch
) -> Iterator[tuple[int, Alert]]:
    """Yield each rating's position, with each alert that it affected as that then stood.

    `earlier` has the alerts that were already open. Both it and `watch` must be as they were before
    the batch.
    """
    current = {alert.id: earlier.get(alert.id) for alert in alerts}
    affected_at: dict[int, list[Alert]] = {}
    for alert in alerts:
        key = series_of(alert), alert.dimension
        for position in {*new[key].positions, *new[key].sided_at}:
            if position >= alert.position:
                affected_at.setdefault(position, []).append(alert)
    joining, done = watch.count_joining(new), 0
    keys = dict.fromkeys((series_of(alert), alert.dimension) for alert in alerts)
    for position in sorted(affected_at):
        part = {key: _between(new[key], done, position) for key in keys}
        raised = {alert.id: alert for alert in watch.run_monitors(part, joining)}
        for alert in affected_at[position]:
            key, before = (series_of(alert), alert.dimension), current[alert.id]
            updated = (
                brought_up_to_date(before, watch.ready(*key), part[key].sidings)
                if before
                else raised[alert.id]
            )
            current[alert.id] = updated
            yield position, updated
        done = position


def _between(new: Observations, after: int, until: int) -> Observations:
    observed, sided = (
        slice(bisect_right(positions, after), bisect_right(positions, until))
        for positions in (new.positions, new.sided_at)
    )
    parts = dict.fromkeys(Observations.__slots__, observed) | {"sidings": sided, "sided_at": sided}
    return Observations(**{column: getattr(new, column)[part] for column, part in parts.items()})
