"""A row's drift series as one JSON text. Most batches rewrite it, so it has no field names."""

from collections import Counter
from typing import Any

import orjson

from verdict_ledger.domain.drift.monitors import Monitor, Onset
from verdict_ledger.domain.drift.series import Baseline, Series, SetupChange


def pack_series(by_dimension: dict[str, Series]) -> str:
    packed = {dimension: _packed(series) for dimension, series in sorted(by_dimension.items())}
    return orjson.dumps(packed, tuple).decode()


def _packed(series: Series) -> tuple[Any, ...]:
    return (
        (series.kind, series.labels, series.ordered),
        {name: (m.score, m.onset, m.settled, m.alerted) for name, m in series.monitors.items()},
        {
            topic: (b.count, b.reruns, b.same_reruns, b.table, b.window)
            for topic, b in series.topics.items()
        },
        (series.count, series.latest_topic, series.partners, series.sided, series.setups),
        (series.run, series.sidings, series.changes),
        series.alerts,
    )


def unpack_series(packed: str) -> dict[str, Series]:
    return {dimension: _unpacked(*parts) for dimension, parts in orjson.loads(packed).items()}


def _unpacked(
    scale: Any, monitors: Any, topics: Any, totals: Any, recent: Any, alerts: list[str]
) -> Series:
    (kind, labels, ordered), (count, latest_topic, partners, sided, setups) = scale, totals
    run, sidings, changes = recent
    return Series(
        kind,
        labels,
        ordered,
        {
            name: Monitor(score, onset and Onset(*onset), settled, alerted)
            for name, (score, onset, settled, alerted) in monitors.items()
        },
        run,
        count,
        {
            topic: Baseline(observed, reruns, same_reruns, Counter(table), window)
            for topic, (observed, reruns, same_reruns, table, window) in topics.items()
        },
        latest_topic,
        partners,
        sided,
        [[tuple(setup) for setup in side] for side in setups],
        [tuple(siding) for siding in sidings],
        [SetupChange(n, at, side, tuple(old), tuple(new)) for n, at, side, old, new in changes],
        alerts,
    )
