"""A row's drift series as one JSON text. It is rewritten at each rating, so it has no keys."""

from collections import Counter
from typing import Any

import orjson

from verdict_ledger.domain.drift.monitors import Baseline, Monitor, Sums
from verdict_ledger.domain.drift.observations import Occasion
from verdict_ledger.domain.drift.series import Entry, Series, SetupChange


def pack_series(by_dimension: dict[str, Series]) -> str:
    packed = {dimension: _packed(series) for dimension, series in sorted(by_dimension.items())}
    return orjson.dumps(packed, tuple).decode()


def _packed(series: Series) -> tuple[Any, ...]:
    return (
        (series.kind, series.labels, series.ordered),
        {name: (m.score, m.onset, m.settled, m.alerted) for name, m in series.monitors.items()},
        series.count,
        {
            topic: (
                (b.count, b.reruns, b.same_reruns),
                sorted(b.table.items()),
                b.window,
                [(sums.distances, sums.moments) for sums in (b.weighted, b.exact)],
            )
            for topic, b in series.topics.items()
        },
        (series.partners, series.sided, series.setups),
        (series.run, series.sidings, series.changes),
        series.alerts,
    )


def unpack_series(packed: str) -> dict[str, Series]:
    return {dimension: _unpacked(*parts) for dimension, parts in orjson.loads(packed).items()}


def _unpacked(
    scale: Any, monitors: Any, count: int, topics: Any, totals: Any, recent: Any, alerts: list[str]
) -> Series:
    (kind, labels, ordered), (partners, sided, setups) = scale, totals
    run, sidings, changes = recent
    return Series(
        kind,
        labels,
        ordered,
        {name: Monitor(*state) for name, state in monitors.items()},
        count,
        {topic: _baseline(*parts) for topic, parts in topics.items()},
        partners,
        sided,
        [[tuple(setup) for setup in side] for side in setups],
        [Entry(cell, topic, tuple(who), Occasion(*when)) for cell, topic, who, when in run],
        [tuple(siding) for siding in sidings],
        [SetupChange(n, at, side, tuple(old), tuple(new)) for n, at, side, old, new in changes],
        alerts,
    )


def _baseline(counts: list[int], table: Any, window: list[int], sums: Any) -> Baseline:
    (count, reruns, same), (weighted, exact) = counts, (Sums(tuple(d), m) for d, m in sums)
    return Baseline(count, reruns, same, Counter(dict(table)), window, weighted, exact)
