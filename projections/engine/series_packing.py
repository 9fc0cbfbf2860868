"""A row's drift series as one JSON text. Most batches rewrite it, so it has no field names."""

from operator import attrgetter
from typing import Any, cast

import orjson

from verdict_ledger.domain.drift.monitors import Monitor, Onset
from verdict_ledger.domain.drift.series import Baseline, Series, SetupChange

_VALUES: dict[type, Any] = {
    **{kind: attrgetter(*kind.__slots__) for kind in (Series, Monitor, Baseline)},
    **dict.fromkeys((Onset, SetupChange), tuple),
}


def pack_series(by_dimension: dict[str, Series]) -> str:
    in_order = dict(sorted(by_dimension.items()))
    return orjson.dumps(in_order, _values, orjson.OPT_PASSTHROUGH_DATACLASS).decode()


def _values(part: object) -> object:
    return _VALUES[type(part)](part)


def unpack_series(packed: str) -> dict[str, Series]:
    return {dimension: _unpacked(*parts) for dimension, parts in orjson.loads(packed).items()}


def _unpacked(*values: Any) -> Series:
    # Until these lines have run, its parts are still JSON's lists.
    series: Any = Series(*values)
    series.monitors = {
        name: Monitor(score, onset and Onset(*onset), settled, alerted)
        for name, (score, onset, settled, alerted) in series.monitors.items()
    }
    series.topics = {topic: Baseline(*parts) for topic, parts in series.topics.items()}
    series.setups = [[*map(tuple, side)] for side in series.setups]
    series.sidings = [*map(tuple, series.sidings)]
    series.changes = [
        SetupChange(n, at, side, tuple(old), tuple(new)) for n, at, side, old, new in series.changes
    ]
    return cast(Series, series)
