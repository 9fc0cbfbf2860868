"""The moment at which an alert names someone.

The monitors take observations in batches, and an alert's cause follows its evidence. So that a
lapse has one position however the log was batched, this takes a batch again a rating at a time.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.evidence import brought_up_to_date
from verdict_ledger.domain.drift.observations import SeriesName
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.drift.watch import Watch

Key = tuple[SeriesName, str]


def course_of(
    alerts: Collection[Alert],
    watch: Watch,
    earlier: Mapping[str, Alert],
    new: Mapping[Key, Observations],
) -> Iterator[tuple[int, Alert]]:
    """Those of a batch's alerts that each rating bore on, as they stood after it.

    `watch` and `earlier`, the alerts that were already open, are as they were before the batch.
    """
    current = {alert.id: earlier.get(alert.id) for alert in alerts}
    arrivals = {key: [o.position for o in each.occasions] for key, each in new.items()}
    steps: dict[int, list[Alert]] = {}
    for alert in alerts:
        key = series_of(alert), alert.dimension
        for position in {*arrivals[key], *new[key].sided_at}:
            if position >= alert.position:
                steps.setdefault(position, []).append(alert)
    done = 0
    for position in sorted(steps):
        part = {key: _between(each, arrivals[key], done, position) for key, each in new.items()}
        raised = {alert.id: alert for alert in watch.observe(part)}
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


def _between(new: Observations, arrivals: Sequence[int], after: int, until: int) -> Observations:
    own, sided = (
        slice(bisect_right(at, after), bisect_right(at, until)) for at in (arrivals, new.sided_at)
    )
    return replace(
        new,
        xs=new.xs[own],
        ys=new.ys[own],
        occasions=new.occasions[own],
        partners=new.partners[own],
        setups=new.setups[own],
        sidings=new.sidings[sided],
    )
