"""The drift monitors' fold. It gathers observations, since monitors run faster on many at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verdict_ledger.domain.agreement.alerts import AlertsClosed
from verdict_ledger.domain.agreement.evidence import brought_up_to_date
from verdict_ledger.domain.agreement.naming import course_of
from verdict_ledger.domain.agreement.observations import (
    ANYONE,
    Occasion,
    SeriesName,
    Setup,
    carries_over,
    comparisons,
    monitored,
    occasion_of,
    setup_of,
    sidings,
)
from verdict_ledger.domain.agreement.series import Observations, Series
from verdict_ledger.domain.agreement.watch import Watch
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.codes import PairedCodes
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.drift.namings import NAMINGS, record_namings
from verdict_ledger.projections.drift.table import (
    ALERTS,
    PAIRS,
    WATCHED,
    PairRow,
    WatchedRow,
    alert_row,
    load_alert,
    name_in,
    read_alerts,
    row_key,
    series_key,
)
from verdict_ledger.projections.drift.trail import MARKS, MarkRow, marks
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.series_packing import pack_series, unpack_series
from verdict_ledger.projections.engine.store import Store

_NO_JUDGE = (None, None)


@dataclass(slots=True)
class _Waiting:
    """What has come for one row since the last flush."""

    codes: list[str] = field(default_factory=list)
    occasions: list[Occasion] = field(default_factory=list)
    partners: list[tuple[str, ...]] = field(default_factory=list)
    setups: list[tuple[Setup | None, Setup | None]] = field(default_factory=list)
    # By the dimension's place in a code.
    sidings: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    sided_at: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    kind: str | None = None
    ratings: int = 0
    unchecked: int = 0

    def observations(self, scorer: Scorer) -> Iterable[tuple[str, Observations]]:
        paired = PairedCodes(self.codes, len(scorer.series))
        setups = self.setups if self.setups.count(_NO_JUDGE) < len(self.setups) else []
        for dimension, index in monitored(scorer).items():
            new = Observations(*paired.series(index, self.occasions, self.partners, setups))
            new.sidings, new.sided_at = self.sidings.get(index, ()), self.sided_at.get(index, ())
            if new.xs or new.sidings:
                yield dimension, new


class Drift(Projection):
    tables = (PAIRS, WATCHED, ALERTS, MARKS, NAMINGS)

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        # By the rubric's version in force, so that one series never mixes two rules or scales.
        self._waiting: dict[tuple[Scorer, int], dict[SeriesName, _Waiting]] = defaultdict(
            lambda: defaultdict(_Waiting)
        )
        self._rows: dict[str, PairRow] = {}

    def see(self, record: Record[Any], revision: Revision | None) -> None:
        if revision is None:
            self._see_governance(record)
        elif isinstance(event := record.event, Rating):
            waiting = self._waiting[revision.versions[-1], len(revision.versions)]
            own = waiting[SeriesName("rater", event.rater, ANYONE)]
            own.kind = own.kind or event.kind
            own.ratings += 1
            own.unchecked += 1
            if len(revision.heard_from) > 1:
                _compare(waiting, revision, record)

    def prepare(self) -> None:
        keys = [row_key(s.rubric.name, n) for (s, _), names in self._waiting.items() for n in names]
        self._rows = self.store.get(PAIRS, keys)

    def flush(self, items: Collection[Item]) -> None:
        for (scorer, version), waiting in self._waiting.items():
            self._observe(scorer, version, waiting)
        self._waiting.clear()

    def _observe(self, scorer: Scorer, version: int, waiting: dict[SeriesName, _Waiting]) -> None:
        rubric, rows = scorer.rubric.name, []
        for name, came in waiting.items():
            row = self._rows.get(key := row_key(rubric, name)) or PairRow(key, rubric, "{}")
            if name.kind == "rater":
                unchecked = came.unchecked + (0 if came.codes else row.unchecked)
                row = PairRow(
                    *row[:3], row.kind or came.kind, row.ratings + came.ratings, unchecked
                )
            rows.append(row)
        new = {
            (name, dimension): observations
            for name, came in waiting.items()
            for dimension, observations in (
                came.observations(scorer) if came.codes or came.sidings else ()
            )
        }
        if not new:
            self.store.put(PAIRS, rows)
            return
        watch = self._load(scorer, version, rows)
        passed: list[MarkRow] = []
        earlier: dict[str, tuple[Series, Sequence[tuple[int, int]]]] = {}
        for (name, dimension), observations in new.items():
            series = watch.ready(name, dimension)
            passed += marks(series_key(rubric, name, dimension), series, observations)
            earlier |= dict.fromkeys(series.alerts, (series, observations.sidings))
        alerts = watch.observe(new)
        before = {key: load_alert(row) for key, row in self.store.get(ALERTS, earlier).items()}
        alerts += [brought_up_to_date(alert, *earlier[key]) for key, alert in before.items()]
        if alerts:
            record_namings(
                self.store,
                alerts,
                lambda some: course_of(some, self._load(scorer, version, rows), before, new),
            )
        self._save(watch, rows)
        self.store.put(ALERTS, [alert_row(alert) for alert in alerts])
        self.store.put(MARKS, passed)

    def _load(self, scorer: Scorer, version: int, rows: list[PairRow]) -> Watch:
        rubric = scorer.rubric.name
        watched = self.store.get(WATCHED, [rubric]).get(rubric) or WatchedRow(rubric)
        return Watch(
            scorer,
            version,
            {name_in(row): unpack_series(row.series) for row in rows},
            {name_in(row).first for row in rows if row.kind == "judge"},
            Counter(dict(zip(WatchedRow._fields[1:], watched[1:], strict=True))),
        )

    def _save(self, watch: Watch, rows: list[PairRow]) -> None:
        changed = [row._replace(series=pack_series(watch.series[name_in(row)])) for row in rows]
        self.store.put(PAIRS, changed)
        self.store.put(WATCHED, [WatchedRow(watch.scorer.rubric.name, **watch.watched)])

    def _see_governance(self, record: Record[Any]) -> None:
        event = record.event
        if not isinstance(event, AlertsClosed | RubricAdopted):
            return
        self.prepare()
        self.flush(())
        if isinstance(event, AlertsClosed):
            for rubric in dict.fromkeys(alert.rubric for alert in event.alerts):
                self._close(rubric, event, record.position)
        elif event.version > 1:
            self._restart_changed(*self.governance.rubrics[event.rubric.name][-2:])

    def _whole(self, rubric: str) -> tuple[Watch, list[PairRow]]:
        versions, rows = (
            self.governance.rubrics[rubric],
            self.store.select(PAIRS, {"rubric": rubric}),
        )
        return self._load(versions[-1], len(versions), rows), rows

    def _restart_changed(self, old: Scorer, new: Scorer) -> None:
        watch, rows = self._whole(new.rubric.name)
        kept = {dimension for dimension in old.series if carries_over(old, new, dimension)}
        for name, by_dimension in watch.series.items():
            for dimension in by_dimension.keys() & (set(old.series) - kept):
                watch.restart(name, dimension)
        self._save(watch, rows)

    def _close(self, rubric: str, event: AlertsClosed, position: int) -> None:
        watch, rows = self._whole(rubric)
        # The event's copies, so that a ruling holds even if a later monitor would not have alerted.
        closing = [alert for alert in event.alerts if alert.rubric == rubric]
        if not event.only_listed:
            closing += watch.settle_pooled(closing, read_alerts(self.store, rubric))
        for alert in event.alerts:
            if alert.rubric == rubric:
                watch.close(alert)
        self._save(watch, rows)
        closed = (replace(alert, open=False, closed_at=position) for alert in closing)
        self.store.put(ALERTS, [alert_row(alert) for alert in closed])


def _compare(
    waiting: dict[SeriesName, _Waiting], revision: Revision, record: Record[Rating]
) -> None:
    scorer = revision.versions[-1]
    occasion = occasion_of(revision, record, scorer)
    for name, first, second, codes in comparisons(revision, record.event, scorer):
        came = waiting[name]
        came.codes.append(codes)
        came.occasions.append(occasion)
        people = first.kind == second.kind == "human"
        came.setups.append(_NO_JUDGE if people else (setup_of(first), setup_of(second)))
        if name.kind == "rater":
            came.partners.append((second.name,))
            came.unchecked = 0
        elif name.kind == "team":
            came.partners.append((first.name, second.name))
    if len(revision.heard_from) > 2:
        for name, index, position, side in sidings(revision, record.event, scorer):
            waiting[name].sidings[index].append((position, side))
            waiting[name].sided_at[index].append(record.position)
