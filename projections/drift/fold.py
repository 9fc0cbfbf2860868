"""The projection that runs the drift monitors, and stores their series and alerts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any

from verdict_ledger.domain.drift.alerts import AlertsClosed
from verdict_ledger.domain.drift.evidence import brought_up_to_date
from verdict_ledger.domain.drift.naming import alerts_by_rating
from verdict_ledger.domain.drift.observations import SeriesName, carries_over
from verdict_ledger.domain.drift.series import Series
from verdict_ledger.domain.drift.watch import RubricMonitors
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.imports.events import ImportWithdrawn
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.drift.namings import NAMINGS, record_namings
from verdict_ledger.projections.drift.notes import PER_COMPARISON, Comparisons, PendingComparisons
from verdict_ledger.projections.drift.table import (
    ALERTS,
    PAIRS,
    SPELLS,
    WATCHED,
    PairRow,
    SpellRow,
    WatchedRow,
    alert_row,
    load_alert,
    name_in,
    pack_series,
    read_alerts,
    row_key,
    series_key,
    unpack_series,
)
from verdict_ledger.projections.drift.trail import MARKS, MarkRow, marks
from verdict_ledger.projections.engine.projection import InOrder
from verdict_ledger.projections.engine.store import Store

# Loading and storing a row's series costs about as much as this many comparisons.
ROW_COST = 200


class Drift(InOrder):
    tables = (PAIRS, WATCHED, ALERTS, SPELLS, MARKS, NAMINGS)
    notes = Comparisons

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting = Comparisons()

    def take(self, notes: Comparisons) -> None:
        self._waiting.extend(notes)

    def should_flush(self) -> bool:
        """Whether enough comparisons are waiting to repay loading and storing their rows."""
        rows = [row for by_name in self._waiting.under.values() for row in by_name.values()]
        return sum(len(row.comparisons) for row in rows) >= ROW_COST * PER_COMPARISON * len(rows)

    def flush(self) -> None:
        for (rubric, version), by_name in self._waiting.under.items():
            self._observe(self.governance.rubrics[rubric][version - 1], version, by_name)
        self._waiting = Comparisons()

    def _observe(
        self, scorer: Scorer, version: int, by_name: dict[SeriesName, PendingComparisons]
    ) -> None:
        rubric, rows = scorer.rubric.name, []
        stored = self.store.get(PAIRS, keys := [row_key(rubric, name) for name in by_name])
        for key, (name, waiting) in zip(keys, by_name.items(), strict=True):
            row = stored.get(key) or PairRow(key, rubric, "{}")
            if name.kind == "rater":
                unchecked = waiting.unchecked + (0 if waiting.comparisons else row.unchecked)
                ratings = row.ratings + waiting.ratings
                row = PairRow(key, rubric, row.series, row.kind or waiting.kind, ratings, unchecked)
            rows.append(row)
        new = {
            (name, dimension): observations
            for name, waiting in by_name.items()
            for dimension, observations in waiting.observations(name.kind, scorer)
        }
        if not new:
            self.store.put(PAIRS, rows)
            return
        watch = self._load(scorer, version, rows)
        new_marks: list[MarkRow] = []
        open_alerts: dict[str, tuple[Series, Sequence[tuple[int, int]]]] = {}
        for (name, dimension), observations in new.items():
            series = watch.ready(name, dimension)
            new_marks += marks(series_key(rubric, name, dimension), series, observations)
            open_alerts |= dict.fromkeys(series.alerts, (series, observations.sidings))
        alerts = watch.observe(new)
        self.store.put(SPELLS, [SpellRow(alert.id, rubric, alert.position) for alert in alerts])
        before = {key: load_alert(row) for key, row in self.store.get(ALERTS, open_alerts).items()}
        alerts += [brought_up_to_date(alert, *open_alerts[key]) for key, alert in before.items()]
        if alerts:
            record_namings(
                self.store,
                alerts,
                lambda suspect: alerts_by_rating(
                    suspect, self._load(scorer, version, rows), before, new
                ),
            )
        self._save(watch, rows)
        self.store.put(ALERTS, [alert_row(alert) for alert in alerts])
        self.store.put(MARKS, new_marks)

    def _load(self, scorer: Scorer, version: int, rows: list[PairRow]) -> RubricMonitors:
        rubric = scorer.rubric.name
        watched = self.store.get(WATCHED, [rubric]).get(rubric) or WatchedRow(rubric)
        return RubricMonitors(
            scorer,
            version,
            {name_in(row): unpack_series(row.series) for row in rows},
            {name_in(row).first for row in rows if row.kind == "judge"},
            Counter(dict(zip(WatchedRow._fields[1:], watched[1:], strict=True))),
        )

    def _save(self, watch: RubricMonitors, rows: list[PairRow]) -> None:
        changed = [row._replace(series=pack_series(watch.series[name_in(row)])) for row in rows]
        self.store.put(PAIRS, changed)
        self.store.put(WATCHED, [WatchedRow(watch.scorer.rubric.name, **watch.watched)])

    def govern(self, record: Record[Any]) -> None:
        event = record.event
        if not isinstance(event, AlertsClosed | RubricAdopted | ImportWithdrawn):
            return
        self.flush()
        if isinstance(event, AlertsClosed):
            for rubric in dict.fromkeys(alert.rubric for alert in event.alerts):
                self._close(rubric, event, record.position)
        elif isinstance(event, ImportWithdrawn):
            for rubric, pairs in groupby(event.compared or (), attrgetter("rubric")):
                watch, rows = self._load_all(rubric)
                watch.set_aside(pairs)
                self._save(watch, rows)
        elif event.version > 1:
            self._restart_changed(*self.governance.rubrics[event.rubric.name][-2:])

    def _load_all(self, rubric: str) -> tuple[RubricMonitors, list[PairRow]]:
        versions = self.governance.rubrics[rubric]
        rows = self.store.select(PAIRS, {"rubric": rubric})
        return self._load(versions[-1], len(versions), rows), rows

    def _restart_changed(self, old: Scorer, new: Scorer) -> None:
        """Restart the series that cannot go on under a new version of the rubric."""
        watch, rows = self._load_all(new.rubric.name)
        kept = {dimension for dimension in old.series if carries_over(old, new, dimension)}
        for name, by_dimension in watch.series.items():
            for dimension in by_dimension.keys() & (set(old.series) - kept):
                watch.restart(name, dimension)
        self._save(watch, rows)

    def _close(self, rubric: str, event: AlertsClosed, position: int) -> None:
        watch, rows = self._load_all(rubric)
        # Use the event's copies of the alerts, so that a ruling holds even if a later release's
        # monitors would not have raised them.
        closing = listed = [alert for alert in event.alerts if alert.rubric == rubric]
        if not event.only_listed:
            closing = listed + watch.settle_pooled(listed, read_alerts(self.store, rubric))
        for alert in listed:
            watch.close(alert)
        self._save(watch, rows)
        closed = (replace(alert, open=False, closed_at=position) for alert in closing)
        self.store.put(ALERTS, [alert_row(alert) for alert in closed])
        spells = self.store.get(SPELLS, [alert.id for alert in closing]).values()
        self.store.put(SPELLS, [r._replace(closed_at=position) for r in spells if not r.closed_at])
