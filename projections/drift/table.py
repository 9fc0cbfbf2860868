"""The drift monitors' fold: a row of series per pair of raters, and a row per alert."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import orjson

from verdict_ledger.domain.agreement.alerts import Alert, AlertsClosed, alert_id, likely_cause
from verdict_ledger.domain.agreement.coefficients import PairTable, cohen
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.agreement.monitors import FLOOR_WARM_UP, Monitor, Series, Signal, observe
from verdict_ledger.domain.agreement.observations import comparable, monitored, pairs_completed
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.codes import PairedCodes
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.projections.drift.trail import MARKS, MarkRow, marks
from verdict_ledger.projections.engine.packing import pack_names
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Store, Table


class PairRow(NamedTuple):
    # The rubric and the two raters, a line each.
    key: str
    rubric: str
    series: str


class WatchedRow(NamedTuple):
    """M: how many of a rubric's series are past the floor monitor's warm-up."""

    key: str
    series: int


class AlertRow(NamedTuple):
    key: str
    rubric: str
    position: int
    alert: str


PAIRS = Table("pairs", PairRow, reread=True)
WATCHED = Table("watched", WatchedRow, reread=True)
ALERTS = Table("alerts", AlertRow, reread=True)


@dataclass(slots=True)
class _Waiting:
    """One pair's observations since the last flush. Monitors run much faster on many at once."""

    codes: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)


class Drift(Projection):
    tables = (PAIRS, WATCHED, ALERTS, MARKS)

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting: dict[tuple[Scorer, int], dict[tuple[str, str], _Waiting]] = defaultdict(
            lambda: defaultdict(_Waiting)
        )
        self._stored: dict[str, PairRow] = {}
        self._counts: dict[str, int] = {}

    def see(self, record: Record[Any], revision: Revision | None) -> None:
        if revision is None:
            self._see_governance(record)
        elif len(revision.heard_from) > 1 and isinstance(record.event, Rating):
            # Always the version in force, so that one series never mixes two rules or scales.
            scorer = revision.versions[-1]
            pairs = self._waiting[scorer, len(revision.versions)]
            for raters, codes in pairs_completed(revision, record.event, scorer):
                waiting = pairs[raters]
                waiting.codes.append(codes)
                waiting.positions.append(record.position)

    def _see_governance(self, record: Record[Any]) -> None:
        event = record.event
        if not isinstance(event, AlertsClosed | RubricAdopted):
            return
        self.prepare()
        self.flush(())
        if isinstance(event, AlertsClosed):
            for alert in event.alerts:
                self._close(alert, record.position)
        elif event.version > 1:
            self._restart_changed(*self.governance.rubrics[event.rubric.name][-2:])

    def _close(self, alert: Alert, position: int) -> None:
        # The event's copy, so that a ruling holds even if a later monitor would not have alerted.
        self.store.put(ALERTS, [alert_row(replace(alert, open=False, closed_at=position))])
        for row in self.store.get(PAIRS, [pair_key(alert.rubric, *alert.raters)]).values():
            self._restart(row, [alert.dimension], alert.monitor)

    def prepare(self) -> None:
        keys = [
            pair_key(s.rubric.name, *two)
            for (s, _), pairs in self._waiting.items()
            for two in pairs
        ]
        self._stored = self.store.get(PAIRS, keys)

    def flush(self, items: Collection[Item]) -> None:
        for (scorer, version), pairs in self._waiting.items():
            self._observe(scorer, version, pairs)
        self._waiting.clear()

    def _observe(
        self, scorer: Scorer, version: int, waiting: dict[tuple[str, str], _Waiting]
    ) -> None:
        rubric = scorer.rubric.name
        keys = {raters: pair_key(rubric, *raters) for raters in waiting}
        pairs = {raters: load_series(self._stored.get(key)) for raters, key in keys.items()}
        paired = {two: PairedCodes(new.codes, len(scorer.series)) for two, new in waiting.items()}
        work = []
        warmed = []
        passed: list[MarkRow] = []
        for dimension, index in monitored(scorer).items():
            labels, ordered = _scale(scorer, dimension)
            for raters, new in waiting.items():
                xs, ys, positions = paired[raters].series(index, new.positions)
                if not xs:
                    continue
                series = pairs[raters].get(dimension)
                # One that was left out of a version has had no scale since.
                if series is None or not series.labels:
                    series = pairs[raters][dimension] = _afresh(len(labels), ordered, series)
                if series.count < FLOOR_WARM_UP <= series.count + len(xs):
                    warmed.append(positions[FLOOR_WARM_UP - series.count - 1])
                passed += marks(series_key(rubric, raters, dimension), series, xs, ys, positions)
                work.append((raters, dimension, series, xs, ys, positions))
        warmed.sort()

        def watched(position: int) -> int:
            return self._watched(rubric) + bisect_left(warmed, position)

        alerts = [
            _alert(scorer, version, list(raters), dimension, signal)
            for raters, dimension, series, xs, ys, positions in work
            for signal in observe(series, xs, ys, positions, scorer.policy.kappa_floor, watched)
        ]
        self.store.put(PAIRS, [_row(keys[raters], rubric, pairs[raters]) for raters in pairs])
        self.store.put(ALERTS, [alert_row(alert) for alert in alerts])
        self.store.put(MARKS, passed)
        self._add_watched(rubric, len(warmed))

    def _watched(self, rubric: str) -> int:
        if rubric not in self._counts:
            row = self.store.get(WATCHED, [rubric]).get(rubric)
            self._counts[rubric] = row.series if row else 0
        return self._counts[rubric]

    def _add_watched(self, rubric: str, change: int) -> None:
        if change:
            self._counts[rubric] = self._watched(rubric) + change
            self.store.put(WATCHED, [WatchedRow(rubric, self._counts[rubric])])

    def _restart_changed(self, old: Scorer, new: Scorer) -> None:
        changed = {name for name in old.series if name == VERDICT or not comparable(old, new, name)}
        for row in self.store.select(PAIRS, {"rubric": new.rubric.name}):
            self._restart(row, changed)

    def _restart(
        self, row: PairRow, dimensions: Collection[str], closed: str | None = None
    ) -> None:
        scorer = self.governance.rubrics[row.rubric][-1]
        pair, watched = load_series(row), monitored(scorer)
        for dimension in pair.keys() & dimensions:
            old = pair[dimension]
            labels, ordered = _scale(scorer, dimension) if dimension in watched else ([], False)
            pair[dimension] = _afresh(len(labels), ordered, old, closed)
            self._add_watched(row.rubric, -(old.count >= FLOOR_WARM_UP))
        self.store.put(PAIRS, [_row(row.key, row.rubric, pair)])


def pair_key(rubric: str, first: str, second: str) -> str:
    return pack_names([rubric, first, second])


def series_key(rubric: str, raters: Sequence[str], dimension: str) -> str:
    return pack_names([rubric, *raters, dimension])


def _afresh(labels: int, ordered: bool, old: Series | None, closed: str | None = None) -> Series:
    """An empty series. A monitor goes on resting unless it is the one whose alert closed."""
    new = Series.empty(labels, ordered=ordered)
    if old:
        new.drift.alerted = old.drift.alerted and closed != "drift"
        new.floor.alerted = old.floor.alerted and closed != "floor"
    return new


def _scale(scorer: Scorer, dimension: str) -> tuple[list[str], bool]:
    if dimension == VERDICT:
        return list(VERDICTS), False
    return scorer.scales[dimension].categories, scorer.scales[dimension].ordered


def _alert(
    scorer: Scorer, version: int, raters: list[str], dimension: str, signal: Signal
) -> Alert:
    labels, ordered = _scale(scorer, dimension)
    cause, shifted = likely_cause(signal.before, signal.since, len(labels), ordered=ordered)
    distance = quadratic if ordered else unequal
    return Alert(
        id=alert_id(scorer.rubric.name, raters, dimension, signal.monitor, signal.position),
        monitor=signal.monitor,
        rubric=scorer.rubric.name,
        rubric_version=version,
        raters=raters,
        dimension=dimension,
        observation=signal.observation,
        onset=signal.onset,
        position=signal.position,
        onset_position=signal.onset_position,
        score=signal.score,
        cause=cause,
        shifted_rater=None if shifted is None else raters[shifted],
        kappa_before=cohen(signal.before, len(labels), distance).value,
        kappa_since=cohen(signal.since, len(labels), distance).value,
        labels=labels,
        ordered=ordered,
        before=_cells(signal.before),
        since=_cells(signal.since),
    )


def _cells(table: PairTable) -> list[list[int]]:
    return [[*cell, count] for cell, count in table.items()]


def alert_row(alert: Alert) -> AlertRow:
    return AlertRow(alert.id, alert.rubric, alert.position, orjson.dumps(alert).decode())


def load_alert(row: AlertRow) -> Alert:
    return Alert(**orjson.loads(row.alert))


def _row(key: str, rubric: str, pair: dict[str, Series]) -> PairRow:
    packed = {
        dimension: (
            series.labels,
            series.ordered,
            series.drift,
            series.floor,
            series.count,
            sorted(series.table.items()),
            series.recent,
            series.distances,
            series.moments,
        )
        for dimension, series in sorted(pair.items())
    }
    return PairRow(key, rubric, orjson.dumps(packed).decode())


def load_series(row: PairRow | None) -> dict[str, Series]:
    return {
        dimension: Series(
            labels, ordered, Monitor(**drift), Monitor(**floor), count, Counter(dict(table)), *rest
        )
        for dimension, (labels, ordered, drift, floor, count, table, *rest) in (
            orjson.loads(row.series).items() if row else ()
        )
    }
