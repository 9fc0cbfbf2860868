"""A case's dossier, and gathering the evidence on each of its alerts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from verdict_ledger.domain.agreement.coefficients import Coefficient, as_rows, cohen, share_agreed
from verdict_ledger.domain.drift.alerts import Alert, JudgeChange, Retested, series_of, table_of
from verdict_ledger.domain.drift.causes import is_from_start
from verdict_ledger.domain.drift.observations import Setup, comparisons, setup_of
from verdict_ledger.domain.drift.series import NEAR
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.evolving import take_into_account
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.remedies import joined
from verdict_ledger.domain.rubrics.codes import category_in
from verdict_ledger.domain.text import upper_first
from verdict_ledger.projections.drift import sentences
from verdict_ledger.projections.drift.exposure import Exposure, ItemName, Outstanding
from verdict_ledger.projections.reports.redo import Redo, RedoneItem
from verdict_ledger.projections.reports.senate import CaseView

EXAMPLES = 10


@dataclass(frozen=True, slots=True)
class Period:
    """Agreement over one part of an alert's series, such as before the onset.

    - `title`: which part, in words.
    - `observations`, `items`: how many comparisons it has, and of how many different items.
    - `percent`: the share of the comparisons that agree, from 0 to 1.
    - `kappa`: its interval counts each item once, however often a judge has rated it.
    - `table`: how often each pair of labels was given. The rows are the first rater's labels.
    """

    observations: int
    percent: float
    kappa: Coefficient
    table: list[list[int]]
    title: str = ""
    items: int = 0


@dataclass(frozen=True, slots=True)
class Disagreement:
    """An item on which two raters differed since an alert's onset.

    `labels` are in the order of `raters`. `text` is the gist of the item, and `position` is that of
    the rating that completed the comparison.
    """

    item: str
    labels: list[str]
    text: str | None
    position: int
    raters: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Evidence:
    """The evidence on one alert of a case.

    - `summary`: the alert and its likely cause, in words.
    - `before`, `since`: agreement before the onset, and from the onset to the alert.
    - `to_date`: agreement from the onset to now, or to the case's close. It is null if nothing was
      compared after the alert.
    - `from_start`: agreement up to the alert, if it was below the floor all along.
    - `disagreements`: the ten widest since the onset.
    - `exposure`: the decisions that this alert puts at risk.
    """

    alert: Alert
    summary: str
    before: Period
    since: Period
    to_date: Period | None
    judge_changes: list[JudgeChange]
    disagreements: list[Disagreement]
    exposure: Exposure
    from_start: Period | None = None

    @property
    def periods(self) -> list[Period]:
        """Those to show."""
        if self.from_start:
            return [self.from_start]
        return [self.before, self.since, *([self.to_date] if self.to_date else [])]


@dataclass(frozen=True, slots=True)
class Dossier(CaseView):
    """A case with its evidence. It has all the fields of `CaseView`, and these.

    - `evidence`: one entry for each alert.
    - `replay_now`: for a pending amendment, its replay as of now, in the form of the motion's
      `replay`.
    - `at_risk`: the decisions at risk from all the alerts and lapses that a ruling is about.
    - `redo`, `redone`: after a ruling to redo, how far that has got, in total and item by item.
    - `left_reconciled`: the items that `redo` leaves alone, because someone else reconciled them.
    - `outstanding`: once the case is closed, what is still left to deal with.
    - `retests`: every retest of the case's raters, as it stands now.
    """

    evidence: list[Evidence]
    replay_now: dict[str, Any] | None = None
    at_risk: Exposure | None = None
    redo: Redo | None = None
    redone: list[RedoneItem] = field(default_factory=list)
    left_reconciled: list[ItemName] = field(default_factory=list)
    outstanding: Outstanding | None = None
    retests: list[Retested] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Observation:
    position: int
    # The item and its revision.
    unit: tuple[str, int]
    text: str | None
    cell: tuple[int, int]
    raters: list[str]
    setups: list[Setup | None]


class RetracedSeries:
    """An alert's observations after a position, worked out again from the items' events."""

    def __init__(self, alert: Alert, items: Iterable[Item], after: int) -> None:
        self.alert = alert
        self.observations: list[_Observation] = []
        for item in items:
            self.observations += [o for o in self._retrace(item) if o.position > after]
        self.observations.sort(key=lambda observation: observation.position)
        self.count_before_onset = sum(o.position < alert.onset_position for o in self.observations)

    def evidence(self, exposure: Exposure) -> Evidence:
        alert, since_onset = self.alert, self.observations[self.count_before_onset :]
        to_alert = [o for o in since_onset if o.position <= alert.position]
        before, since = table_of(alert.before), table_of(alert.since)
        to_date = table_of(alert.to_date) if alert.to_date else Counter(o.cell for o in since_onset)
        items_before = before.total() if alert.items_before is None else alert.items_before
        items_to_alert = _count_items(self.observations[: self.count_before_onset] + to_alert)
        changes = self._judge_changes()
        widest = sorted(since_onset, key=lambda o: -alert.distance(*o.cell))[:EXAMPLES]
        return Evidence(
            alert=alert,
            summary=summary_of(alert, changes),
            before=self._period("Before the onset", before, items_before),
            since=self._period("Onset to alert", since, _count_items(to_alert)),
            to_date=self._period("Onset to date", to_date, _count_items(since_onset))
            if to_date.total() > since.total()
            else None,
            judge_changes=changes,
            disagreements=[
                Disagreement(
                    o.unit[0], [alert.labels[i] for i in o.cell], o.text, o.position, o.raters
                )
                for o in widest
                if alert.distance(*o.cell)
            ],
            exposure=exposure,
            from_start=self._period("From the start to the alert", before + since, items_to_alert)
            if is_from_start(alert)
            else None,
        )

    def _retrace(self, item: Item) -> Iterator[_Observation]:
        alert, scorer = self.alert, item.versions[self.alert.rubric_version - 1]
        index, wanted = scorer.series.index(alert.dimension), series_of(alert)
        replayed = Item(item.stream, {item.rubric: item.versions})
        for record in item.records:
            revision = take_into_account(replayed, record)
            if not isinstance(record.event, Rating):
                continue
            for name, first, second, *codes in comparisons(revision, record.event, scorer):
                x, y = (category_in(code, index) for code in codes)
                if name == wanted and x is not None and y is not None:
                    content = item.revisions[revision.number - 1].content
                    yield _Observation(
                        record.position,
                        (item.id, revision.number),
                        content.gist if content else None,
                        (x, y),
                        [first.name, second.name],
                        [setup_of(first), setup_of(second)],
                    )

    def _period(self, title: str, cells: Counter[tuple[int, int]], items: int) -> Period:
        size, total = len(self.alert.labels), cells.total()
        items = min(items, total) or total
        # Scale the table down to its items, so that a judge's re-runs do not narrow the interval.
        once_each: Any = {cell: count * items / total for cell, count in cells.items()}
        return Period(
            total,
            share_agreed(cells),
            cohen(once_each if items < total else cells, size, self.alert.distance),
            as_rows(cells, size),
            title,
            items,
        )

    def _judge_changes(self) -> list[JudgeChange]:
        start = max(0, self.count_before_onset - NEAR)
        near = [o for o in self.observations[start:] if o.position <= self.alert.position]
        changes: dict[tuple[str, str, str | None], JudgeChange] = {}
        for offset, (last, this) in enumerate(pairwise(near), start + 1 - self.count_before_onset):
            for rater, old, new in zip(this.raters, last.setups, this.setups, strict=True):
                for what, was, now in zip(("model", "prompt"), old or (), new or (), strict=False):
                    if was != now:
                        change = JudgeChange(rater, what, was, now, offset, this.position)
                        # Two models that take turns would otherwise fill the page.
                        changes.setdefault((rater, what, now), change)
        return list(changes.values())[:EXAMPLES]


def retestable(case: CaseView, reader: str) -> dict[str, list[str]]:
    """By rubric, the raters of a case for whom this reader could open a retest from an onset."""
    raters = [(lapse.rubric, lapse.judge) for lapse in case.lapses]
    with_onset = [alert for alert in case.alerts if not is_from_start(alert)]
    raters += [(alert.rubric, rater) for alert in with_onset for rater in alert.compared]
    found: dict[str, list[str]] = {}
    for rubric, rater in dict.fromkeys(raters):
        if handle_key(rater) != handle_key(reader):
            found.setdefault(rubric, []).append(rater)
    return found


def _count_items(observations: list[_Observation]) -> int:
    return len({observation.unit for observation in observations})


def summary_of(alert: Alert, changes: list[JudgeChange]) -> str:
    text = sentences.alert_in_brief(alert)
    parts = [upper_first(text), sentences.onset(alert), sentences.topics(alert)]
    notes = [sentences.describe_change(change) for change in changes]
    return joined(" ", filter(None, parts + [f"Note that {n}." for n in notes if n not in text]))
