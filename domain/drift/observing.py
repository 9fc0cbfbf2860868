"""Adding new observations to a series, and running its monitors over them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import attrgetter

from verdict_ledger.domain.drift.monitors import (
    FLOOR_WARM_UP,
    WINDOW,
    Baseline,
    Chance,
    MonitorName,
    alert_threshold,
    nominal_chances,
    scan,
    squared_chances,
)
from verdict_ledger.domain.drift.observations import RUNS_REMEMBERED, Occasion, Repeat
from verdict_ledger.domain.drift.series import (
    MOST_TOPICS,
    NEAR,
    OTHER_TOPICS,
    PARTNERS_NEEDED,
    Entry,
    Observations,
    Series,
    SetupChange,
    credit,
)

_TOPIC, _REPEAT = attrgetter("topic"), attrgetter("repeat")
# It moves no monitor.
_PASSED_OVER: Chance = (0.0,) * 6


def runs_from(series: Series, new: Observations) -> int:
    """The index of the first new observation that the monitors see, or the number of them."""
    seen, needed = set(series.partners), PARTNERS_NEEDED[series.kind]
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
    labels, earlier = series.labels, series.count
    cells = [x * labels + y for x, y in zip(new.xs, new.ys, strict=True)]

    def watched_at(observation: int) -> int:
        return watched(new.occasions[observation - earlier - 1].position)

    topics = _topics_of(series, new.occasions)
    alerts = _scan(series, new, cells, topics, kappa_floor, watched_at)
    series.count += len(cells)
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
        series.run.append(Entry(cells[at], topics[at], partners, occasion))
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


def _topics_of(series: Series, occasions: Sequence[Occasion]) -> list[str]:
    """The topic that each is kept under. Each such topic then has a baseline."""
    topics, known = [*map(_TOPIC, occasions)], series.topics
    for topic in (distinct := dict.fromkeys(topics)):
        if topic not in known:
            known.setdefault(topic if len(known) < MOST_TOPICS else OTHER_TOPICS, Baseline())
    if not distinct.keys() <= known.keys():
        topics = [topic if topic in known else OTHER_TOPICS for topic in topics]
    for topic in reversed(dict.fromkeys(reversed(topics)) if len(distinct) > 1 else topics[:1]):
        known[topic] = known.pop(topic)
    return topics


def _scan(
    series: Series,
    new: Observations,
    cells: list[int],
    topics: list[str],
    kappa_floor: float,
    watched: Callable[[int], int],
) -> list[tuple[MonitorName, int]]:
    """Run the monitors, and bring each topic's baseline up to date."""
    monitors, labels, skipped = series.monitors, series.labels, runs_from(series, new)
    by_topic = _by_topic(cells, topics)
    first = series.count + skipped + 1
    drift, exact, was_open = monitors["drift"], monitors["exact"], monitors["drift"].alerted
    of = squared_chances if series.ordered or labels == 2 else nominal_chances
    own = [(series.topics[topic], some) for topic, some in by_topic.items()]
    weighted = _in_turn([[*of(b, b.weighted, labels, some)] for b, some in own], by_topic, topics)
    floor = _for_the_floor(series, new, topics, weighted)
    threshold = float(alert_threshold(series.kind, labels))
    alerts: dict[MonitorName, int | None] = {
        "drift": scan(drift, weighted[skipped:], first, threshold, watched),
        "floor": scan(
            monitors["floor"], floor[skipped:], first, threshold, watched, 1 - kappa_floor
        ),
    }
    if series.has_exact:
        plain = [[*nominal_chances(b, b.exact, labels, some)] for b, some in own]
        # It rests from the observation at which `drift` alerts.
        awake = 0 if was_open else at - series.count - 1 if (at := alerts["drift"]) else len(cells)
        threshold = float(alert_threshold(series.kind, labels, "exact"))
        seen = _in_turn(plain, by_topic, topics)[skipped:awake]
        alerts["exact"] = scan(exact, seen, first, threshold, watched)
        if cells and drift.alerted and not exact.alerted:
            exact.score, exact.onset = 1.0, 0
    for baseline, some in own:
        baseline.count += len(some)
        baseline.table.update(some)
        baseline.window = (baseline.window + some[-WINDOW:])[-WINDOW:]
    return [(name, at) for name, at in alerts.items() if at]


def _in_turn(each: list[list[Chance]], of: Iterable[str], topics: list[str]) -> list[Chance]:
    """Each topic's chances, put back into the order of the observations."""
    if len(each) == 1:
        return each[0]
    streams = dict(zip(of, map(iter, each), strict=True))
    return [*map(next, map(streams.__getitem__, topics))]


def _by_topic(cells: list[int], topics: list[str]) -> dict[str, list[int]]:
    if cells and topics.count(topics[0]) == len(topics):
        return {topics[0]: cells}
    by_topic: dict[str, list[int]] = defaultdict(list)
    for topic, cell in zip(topics, cells, strict=True):
        by_topic[topic].append(cell)
    return by_topic


def _for_the_floor(
    series: Series, new: Observations, topics: list[str], chances: list[Chance]
) -> list[Chance]:
    """The same judge on the same item is no new evidence of how well they agree.

    So the floor monitor passes over those, and they do not count towards its warm-up. This also
    counts the re-runs.
    """
    baselines = series.topics
    if not (any(map(_REPEAT, new.occasions)) or any(b.same_reruns for b in baselines.values())):
        return chances
    kept = []
    for topic, occasion, chance in zip(topics, new.occasions, chances, strict=True):
        baseline, same = baselines[topic], occasion.repeat == Repeat.SAME_SETUP
        baseline.reruns += occasion.repeat != Repeat.NO
        baseline.same_reruns += same
        early = chance[0] < FLOOR_WARM_UP + baseline.same_reruns
        kept.append(_PASSED_OVER if same or early else chance)
    return kept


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
