"""One series of paired labels: its monitors, and what is kept in order to explain an alert."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from verdict_ledger.domain.agreement.monitors import (
    FLOOR_HEAD_START,
    FLOOR_WARM_UP,
    WINDOW,
    Baseline,
    Monitor,
    MonitorName,
    SeriesKind,
    alert_threshold,
    nominal_chances,
    scan,
    squared_chances,
)
from verdict_ledger.domain.agreement.observations import RUNS_REMEMBERED, Occasion, Repeat, Setup

# A change of judge within this many observations of an onset is near it.
NEAR = 100
# A series is rewritten whole at each rating, so it keeps only this many apart.
MOST_TOPICS = 50
MOST_PARTNERS = 100
# No tag can have this value.
OTHER_TOPICS = "\n"
_TOPIC_AND_REPEAT = attrgetter("topic", "repeat")


@dataclass(slots=True)
class Observations:
    """New observations of one series, in log order."""

    xs: Sequence[int]
    ys: Sequence[int]
    occasions: Sequence[Occasion]
    # For a rater's series the partner, and for the team's both people.
    partners: Sequence[tuple[str, ...]] = ()
    # Both sides' setups, if either is a judge.
    setups: Sequence[tuple[Setup | None, Setup | None]] = ()
    # Where a pair differed and a third rater gave the label of one: a position, and that side.
    sidings: Sequence[tuple[int, int]] = ()
    # The position of the third rating of each of those.
    sided_at: Sequence[int] = ()


class Entry(NamedTuple):
    """An observation since an onset."""

    cell: int
    topic: str
    partners: tuple[str, ...]
    occasion: Occasion


class SetupChange(NamedTuple):
    observation: int
    position: int
    side: int
    before: Setup
    after: Setup


@dataclass(slots=True)
class Series:
    kind: SeriesKind
    labels: int
    ordered: bool
    monitors: dict[MonitorName, Monitor]
    count: int = 0
    # The topic that was observed last comes last.
    topics: dict[str, Baseline] = field(default_factory=dict)
    # Each partner's observations, misses, Σd and Σd².
    partners: dict[str, list[int]] = field(default_factory=dict)
    # How often a third rater has given the first side's label, and how often the second's.
    sided: list[int] = field(default_factory=lambda: [0, 0])
    # Each side's recent setups, with the latest last.
    setups: list[list[Setup]] = field(default_factory=lambda: [[], []])
    # These go back only as far as the earliest onset that could still become an alert's.
    run: list[Entry] = field(default_factory=list)
    sidings: list[tuple[int, int]] = field(default_factory=list)
    changes: list[SetupChange] = field(default_factory=list)
    # The open alerts that this series still gathers evidence for.
    alerts: list[str] = field(default_factory=list)

    @classmethod
    def empty(cls, kind: SeriesKind, labels: int, *, ordered: bool) -> "Series":
        floor = Monitor(alert_threshold(kind, labels) * FLOOR_HEAD_START)
        return cls(kind, labels, ordered, {"drift": Monitor(), "floor": floor, "exact": Monitor()})

    @property
    def has_exact(self) -> bool:
        return self.ordered and self.labels > 2

    @property
    def runs(self) -> bool:
        """A pooled series that has seen only one pair would just repeat that pair's alerts."""
        return len(self.partners) >= _PARTNERS_NEEDED[self.kind]

    @property
    def counts_towards_m(self) -> bool:
        return self.runs and self.count >= FLOOR_WARM_UP

    def table(self, topics: Sequence[str] | None = None) -> Counter[int]:
        total: Counter[int] = Counter()
        for topic in self.topics if topics is None else topics:
            total.update(self.topics[topic].table)
        return total

    def pairs(self, cells: Counter[int]) -> dict[tuple[int, int], int]:
        return {divmod(cell, self.labels): count for cell, count in sorted(cells.items())}

    def distance(self, cell: int) -> int:
        x, y = divmod(cell, self.labels)
        return (x - y) ** 2 if self.ordered else int(x != y)

    def since(self, observation: int) -> list[Entry]:
        return self.run[len(self.run) - (self.count - observation + 1) :]


_PARTNERS_NEEDED = {"pair": 0, "rater": 2, "team": 3}


def runs_from(series: Series, new: Observations) -> int:
    """The index of the first new observation that the monitors see, or the number of them."""
    seen, needed = set(series.partners), _PARTNERS_NEEDED[series.kind]
    if len(seen) >= needed:
        return 0
    for partners in dict.fromkeys(new.partners):
        seen.update(partners)
        if len(seen) >= needed:
            return new.partners.index(partners)
    return len(new.xs)


def observe(
    series: Series, new: Observations, kappa_floor: float, watched: Callable[[int], int]
) -> list[tuple[MonitorName, int]]:
    """Add observations, and return each monitor that alerts with the observation at which it does.

    `watched` gives M at a position. Call `forget` once the alerts have been drawn up. The result
    is the same however the observations are split between calls.
    """
    labels, earlier, alerts = series.labels, series.count, []
    cells = [x * labels + y for x, y in zip(new.xs, new.ys, strict=True)]

    def watched_at(observation: int) -> int:
        return watched(new.occasions[observation - earlier - 1].position)

    for start, end, running in _stretches(new, runs_from(series, new)):
        occasion = new.occasions[start]
        topic = _kept_as(series, occasion.topic)
        baseline = series.topics.pop(topic) if topic in series.topics else Baseline()
        series.topics[topic] = baseline
        stretch = cells[start:end]
        alerts += _scan(
            series, baseline, stretch, running, occasion.repeat, kappa_floor, watched_at
        )
        series.count += len(stretch)
        baseline.count += len(stretch)
        baseline.reruns += len(stretch) * (occasion.repeat != Repeat.NO)
        baseline.same_reruns += len(stretch) * (occasion.repeat == Repeat.SAME_SETUP)
        baseline.table.update(stretch)
        baseline.window = (baseline.window + stretch[-WINDOW:])[-WINDOW:]
    for (partners, cell), count in Counter(zip(new.partners, cells, strict=False)).items():
        credit(series, series.partners, partners, cell, count)
    _note_setups(series, new, earlier)
    series.sidings += new.sidings
    for _, side in new.sidings:
        series.sided[side] += 1
    onsets = [_earliest_onset(series), *(series.monitors[name].onset for name, _ in alerts)]
    if (first := min(onsets) - earlier - 1) > 0:
        series.run.clear()
    for at in range(max(first, 0), len(cells)):
        occasion, partners = new.occasions[at], new.partners[at] if new.partners else ()
        series.run.append(Entry(cells[at], _kept_as(series, occasion.topic), partners, occasion))
    return alerts


def forget(series: Series) -> None:
    """Drop what no later alert can need."""
    onset = _earliest_onset(series)
    series.run = series.since(onset)
    start = series.run[0].occasion.position if series.run else None
    series.sidings = [siding for siding in series.sidings if start and siding[0] >= start]
    series.changes = [change for change in series.changes if change.observation >= onset - NEAR]


def _earliest_onset(series: Series) -> int:
    rising = [m.onset for m in series.monitors.values() if m.onset and not m.alerted]
    return min(rising, default=series.count + 1)


def _kept_as(series: Series, topic: str) -> str:
    return topic if topic in series.topics or len(series.topics) < MOST_TOPICS else OTHER_TOPICS


def _stretches(new: Observations, running_from: int) -> Iterator[tuple[int, int, bool]]:
    """Runs of observations that are all treated alike, each with whether the monitors see it."""
    start = 0
    for _, alike in groupby(new.occasions, _TOPIC_AND_REPEAT):
        end = start + len([*alike])
        if start < running_from < end:
            yield start, running_from, False
            start = running_from
        yield start, end, start >= running_from
        start = end


def _scan(
    series: Series,
    baseline: Baseline,
    cells: list[int],
    running: bool,
    repeat: Repeat,
    kappa_floor: float,
    watched: Callable[[int], int],
) -> list[tuple[MonitorName, int]]:
    monitors, labels, offset = series.monitors, series.labels, series.count - baseline.count
    drift, exact, was_open = monitors["drift"], monitors["exact"], monitors["drift"].alerted
    chances = squared_chances if series.ordered or labels == 2 else nominal_chances
    raised = scan(
        chances(baseline, baseline.weighted, labels, cells),
        baseline.weighted,
        drift if running else None,
        # The same judge on the same item is no new evidence of how well they agree.
        monitors["floor"] if running and repeat != Repeat.SAME_SETUP else None,
        floor_from=FLOOR_WARM_UP + baseline.same_reruns,
        floor_q=1 - kappa_floor,
        threshold=float(alert_threshold(series.kind, labels)),
        offset=offset,
        watched=watched,
    )
    alerts: dict[MonitorName, int] = {"drift" if m is drift else "floor": at for m, at in raised}
    if series.has_exact:
        # It rests from the observation at which `drift` alerts.
        awake = alerts["drift"] - series.count - 1 if "drift" in alerts else len(cells)
        unweighted = nominal_chances(baseline, baseline.exact, labels, cells)
        threshold = float(alert_threshold(series.kind, labels, "exact"))
        for part, monitor in (
            (islice(unweighted, awake), exact if running and not was_open else None),
            (unweighted, None),
        ):
            for _, at in scan(
                part,
                baseline.exact,
                monitor,
                None,
                threshold=threshold,
                offset=offset,
                watched=watched,
            ):
                alerts["exact"] = at
        if drift.alerted and not exact.alerted:
            exact.score, exact.onset = 1.0, 0
    return list(alerts.items())


def credit(
    series: Series, totals: dict[str, list[int]], partners: Sequence[str], cell: int, count: int
) -> None:
    d = series.distance(cell)
    for name in partners:
        if name in totals or len(totals) < MOST_PARTNERS:
            n, misses, first, second = totals.get(name, (0, 0, 0, 0))
            totals[name] = [
                n + count,
                misses + count * (d > 0),
                first + count * d,
                second + count * d * d,
            ]


def _note_setups(series: Series, new: Observations, earlier: int) -> None:
    """Only a setup that is new to the series is a change. Two models may simply take turns."""
    at = 0
    for setups, alike in groupby(new.setups):
        for side, setup in enumerate(setups):
            known = series.setups[side]
            if setup and known and setup not in known:
                where = earlier + at + 1, new.occasions[at].position
                series.changes.append(SetupChange(*where, side, known[-1], setup))
            if setup:
                known[:] = [*(other for other in known if other != setup), setup][-RUNS_REMEMBERED:]
        at += len([*alike])
