"""Drift's rows: one for each pair, rater and team with all its series, and one for each alert."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import orjson
from pydantic import TypeAdapter

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.monitors import Monitor, Onset
from verdict_ledger.domain.drift.observations import SeriesName
from verdict_ledger.domain.drift.series import Baseline, Series, SetupChange
from verdict_ledger.projections.engine.packing import pack_names, unpack_names
from verdict_ledger.projections.engine.store import Store, Table


class PairRow(NamedTuple):
    """All the series of one pair, one rater or the team, on every dimension."""

    key: str
    rubric: str
    series: str
    # Only in a rater's own row: their kind, how many ratings they gave, and how many of those came
    # after the last that was compared with a person's.
    kind: str | None = None
    ratings: int = 0
    unchecked: int = 0


class WatchedRow(NamedTuple):
    """For one rubric, how many series of each class count in the thresholds' multiplier, M."""

    key: str
    pair: int = 0
    judge: int = 0
    rater: int = 0
    team: int = 0


class AlertRow(NamedTuple):
    key: str
    rubric: str
    position: int
    alert: str


class SpellRow(NamedTuple):
    """The positions between which an alert was open. `AlertRow` keeps only its latest state."""

    key: str
    rubric: str
    position: int
    closed_at: int | None = None


PAIRS = Table("pairs", PairRow, reread=True)
WATCHED = Table("watched", WatchedRow, reread=True)
ALERTS = Table("alerts", AlertRow, reread=True)
SPELLS = Table("spells", SpellRow, reread=True, spells=True)
_ALERT = TypeAdapter(Alert)


def row_key(rubric: str, name: Sequence[str]) -> str:
    return pack_names([rubric, *name])


def name_in(row: PairRow) -> SeriesName:
    return SeriesName._make(unpack_names(row.key)[1:])


def series_key(rubric: str, name: Sequence[str], dimension: str) -> str:
    return pack_names([rubric, *name, dimension])


def pack_series(by_dimension: dict[str, Series]) -> str:
    """The series as JSON. Most batches write it again, so field names are left out."""
    in_order = dict(sorted(by_dimension.items()))
    return orjson.dumps(in_order, _values, orjson.OPT_PASSTHROUGH_DATACLASS).decode()


def _values(part: Any) -> list[Any]:
    return [*part] if isinstance(part, tuple) else [getattr(part, name) for name in part.__slots__]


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


def alert_row(alert: Alert) -> AlertRow:
    # Dump it by its declared types, so that a floor of 0 is written the same before and after a
    # reload.
    return AlertRow(alert.id, alert.rubric, alert.position, _ALERT.dump_json(alert).decode())


def load_alert(row: AlertRow) -> Alert:
    return _ALERT.validate_json(row.alert)


def read_alerts(store: Store, rubric: str | None = None) -> list[Alert]:
    rows = store.select(ALERTS, {"rubric": rubric}, ("position", "key"))
    return [load_alert(row) for row in rows]


def count_open_alerts(store: Store) -> Counter[str]:
    """How many alerts are open under each rubric."""
    return Counter(row.rubric for row in store.select(SPELLS, {}) if row.closed_at is None)
