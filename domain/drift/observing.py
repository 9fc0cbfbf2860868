"""Adding new observations to their series, and running the monitors."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from verdict_ledger.domain.drift.factors import Array, NewCells, distances, pack, unpack
from verdict_ledger.domain.drift.monitors import (
    WINDOW,
    Monitor,
    MonitorName,
    Onset,
    alert_threshold,
    scan,
)
from verdict_ledger.domain.drift.observations import PARTNERS_EACH, RUNS_REMEMBERED, Repeat
from verdict_ledger.domain.drift.series import (
    MOST_PARTNERS,
    MOST_TOPICS,
    OTHER_TOPICS,
    Baseline,
    Observations,
    Series,
    SetupChange,
)

Key = TypeVar("Key")
# Series are run together up to about this many observations. Larger arrays outgrow the CPU's cache.
AT_ONCE = 5_000
# With fewer factors than this, multiplying by each is quicker than finding which to skip.
WORTH_SKIPPING = 300
# Each monitor that alerts, with the number of the observation at which it does.
Raised = list[tuple[MonitorName, int]]


class Addition(NamedTuple):
    """New observations for one series."""

    series: Series
    # There must be at least one.
    new: Observations
    # Gives the number of series, M, at a position in the log.
    watched: Callable[[int], int]


class _ColumnCache:
    """Turns columns of names into numbers. Dimensions share columns, so each is read once."""

    def __init__(self) -> None:
        self._read: dict[int, tuple[Sequence[Any], list[Any], Array]] = {}

    def places(self, column: Sequence[Any], place: Callable[[Any], Any]) -> Array:
        """Apply `place` to each entry. It is called once for each name, in order of appearance."""
        if id(column) not in self._read:
            numbers: dict[Any, int] = defaultdict(count().__next__)
            numbered = np.fromiter(map(numbers.__getitem__, column), np.intp, len(column))
            # The column is held too, so that no other object can come to have its id.
            self._read[id(column)] = column, [*numbers], numbered
        _, names, numbered = self._read[id(column)]
        return np.array([*map(place, names)]).take(numbered, axis=0)


def observe(additions: Mapping[Key, Addition], kappa_floor: float) -> dict[Key, Raised]:
    """Add observations to several series, and return the alerts of each.

    Call `Series.trim` once the alerts have been drawn up. The result is the same however the
    observations are split between calls.
    """
    groups: dict[object, dict[Key, Addition]] = defaultdict(dict)
    sizes: Counter[object] = Counter()
    for key, addition in additions.items():
        scale = addition.series.labels, addition.series.ordered
        groups[scale, sizes[scale] // AT_ONCE][key] = addition
        sizes[scale] += len(addition.new.xs)
    columns = _ColumnCache()
    return {
        key: raised
        for group in groups.values()
        for key, raised in zip(
            group, _observe([*group.values()], kappa_floor, columns), strict=True
        )
    }


def _observe(
    additions: Sequence[Addition], kappa_floor: float, columns: _ColumnCache
) -> list[Raised]:
    """`observe` for series that are all on one scale."""
    labels, ordered = additions[0].series.labels, additions[0].series.ordered
    cells = _cells([new for _, new, _ in additions], labels)
    repeats = np.frombuffer(b"".join(bytes(new.repeats) for _, new, _ in additions), np.uint8)
    topics = [_topic_places(series, new, columns) for series, new, _ in additions]
    factors = _add_to_baselines([a.series for a in additions], topics, cells, repeats, kappa_floor)
    packed = pack(cells), pack(np.concatenate(topics)), pack(repeats)
    d = distances(labels, squared=ordered)[cells]
    raised, end = [], 0
    for series, new, watched in additions:
        part = slice(end, end := end + len(new.xs))
        raised.append(_scan(series, new, {m: f[part] for m, f in factors.items()}, watched))
        run = [column[part] for column in packed] + _add_partners(series, new, d[part], columns)
        series.run = [old + more for old, more in zip(series.run, run, strict=True)]
        _note_setups(series, new)
        series.count += len(new.xs)
    return raised


def tables_after(series: Series, new: Observations, ends: list[int]) -> Iterator[list[list[int]]]:
    """The series' table as [x, y, count], once it has each of these numbers of new observations."""
    size, baselines = series.labels**2, series.topics.values()
    table, cells = np.empty((size, 3), np.intp), _cells([new], series.labels)
    table[:, 0], table[:, 1] = np.divmod(np.arange(size), series.labels)
    counts = [count for baseline in baselines for count in baseline.counts]
    table[:, 2] = np.bincount(unpack([baseline.cells for baseline in baselines]), counts, size)
    for start, end in pairwise([0, *ends]):
        table[:, 2] += np.bincount(cells[start:end], minlength=size)
        yield table.compress(table[:, 2], axis=0).tolist()


def _cells(observations: list[Observations], labels: int) -> Array:
    xs = np.frombuffer(b"".join([new.xs for new in observations]), np.uint8)
    ys = np.frombuffer(b"".join([new.ys for new in observations]), np.uint8)
    return xs.astype(np.intp) * labels + ys


def _topic_places(series: Series, new: Observations, columns: _ColumnCache) -> Array:
    """Give each new topic a baseline, and return the place of each observation's baseline."""
    known = series.topics

    def place(topic: str) -> int:
        if topic not in known:
            topic = topic if len(known) < MOST_TOPICS else OTHER_TOPICS
            known.setdefault(topic, Baseline())
        return [*known].index(topic)

    places = columns.places(new.topics, place)
    series.latest_topic = [*known][places[-1]]
    return places


def _add_to_baselines(
    series: list[Series], topics: list[Array], cells: Array, repeats: Array, kappa_floor: float
) -> dict[MonitorName, Array]:
    """Bring each topic's baseline up to date, and return the factors of the observations."""
    all_baselines = [baseline for each in series for baseline in each.topics.values()]
    firsts = np.cumsum([0, *(len(each.topics) for each in series[:-1])])
    owners = firsts.repeat([len(places) for places in topics]) + np.concatenate(topics)
    # Until the end of this function, each baseline's observations lie together.
    order = owners.argsort(kind="stable")
    lengths, packed, repeats = np.bincount(owners), pack(cells[order]), repeats[order]
    bounds = np.append(0, lengths[used := lengths.nonzero()[0]].cumsum())
    baselines = [all_baselines[place] for place in used.tolist()]
    new = [packed[start:end] for start, end in pairwise(bounds.tolist())]
    is_same_rerun = (repeats == Repeat.SAME_SETUP).astype(np.intp)
    new_cells = NewCells(baselines, new, series[0].labels)
    factors = new_cells.factors(is_same_rerun, kappa_floor, ordered=series[0].ordered)
    counts = np.add.reduceat([repeats != Repeat.NO, is_same_rerun], bounds[:-1], axis=1).tolist()
    changes = zip(baselines, new, new_cells.tables(), *counts, strict=True)
    for baseline, added, table, reruns, same_reruns in changes:
        baseline.count += len(added)
        baseline.reruns += reruns
        baseline.same_reruns += same_reruns
        baseline.cells, baseline.counts = table
        baseline.window = (baseline.window + added)[-WINDOW:]
    for values in factors.values():
        values[order] = values.copy()
    return factors


def _scan(
    series: Series,
    new: Observations,
    factors: Mapping[MonitorName, Array],
    watched: Callable[[int], int],
) -> Raised:
    """Run each of a series' monitors over its new factors."""
    # Observations are numbered from 1 within the series.
    first, skipped = series.count + 1, series.first_monitored(new)

    def watched_at(observation: int) -> int:
        return watched(new.positions[observation - first])

    def onset_at(observation: int) -> Onset:
        at = observation - first
        return Onset(observation, new.positions[at], *new.times[at])

    def run(name: MonitorName, until: int | None = None) -> int | None:
        threshold = float(alert_threshold(series.kind, series.labels, name))
        monitor, of_monitor = series.monitors[name], factors[name][:until]
        start = skipped + _skip_to_last_fall(monitor, of_monitor[skipped:], threshold)
        return scan(
            monitor, of_monitor[start:].data, first + start, threshold, watched_at, onset_at
        )

    drift, exact = series.monitors["drift"], series.monitors["exact"]
    was_open = drift.alerted
    alerts: dict[MonitorName, int | None] = {"drift": run("drift"), "floor": run("floor")}
    if series.has_exact:
        # The monitor `exact` rests from the observation at which `drift` alerts.
        if not was_open:
            alerts["exact"] = run("exact", at - first if (at := alerts["drift"]) else None)
        if drift.alerted and not exact.alerted:
            exact.score, exact.onset = 1.0, None
    return [(name, at) for name, at in alerts.items() if at]


def _skip_to_last_fall(monitor: Monitor, factors: Array, threshold: float) -> int:
    """Skip to the last point, before any alert, at which the score falls to 1. Return its index.

    Nothing before such a fall affects the later score. Logarithms are used only to find the fall,
    with a margin far wider than their rounding, so the score is exactly what multiplying would
    give.
    """
    if monitor.alerted or len(factors) < WORTH_SKIPPING:
        return 0
    sums = np.log(np.append(monitor.score, np.where(factors, factors, 1.0))).cumsum()
    lowest = np.minimum.accumulate(np.minimum(sums, 0.0))
    # The first point at which the score, sums - lowest, comes near the threshold.
    near = np.append(sums - lowest < np.log(threshold / 2), False).argmin()
    falls = np.flatnonzero(np.diff(lowest[:near]) < -0.001)
    if not len(falls):
        return 0
    monitor.score, monitor.onset, monitor.settled = 1.0, None, True
    return int(falls[-1]) + 1


def _add_partners(series: Series, new: Observations, d: Array, columns: _ColumnCache) -> list[str]:
    """Add to each partner's totals, and return the partners' columns of `Series.run`."""
    if not (each := PARTNERS_EACH[series.kind]):
        return []
    known = dict(zip(series.partners, count()))

    def place(partners: tuple[str, ...]) -> list[int]:
        for name in partners:
            if name not in known and len(known) < MOST_PARTNERS:
                known[name], series.partners[name] = len(known), [0, 0, 0, 0]
        return [known.get(name, MOST_PARTNERS) for name in partners]

    places, d = columns.places(new.partners, place), d.repeat(each)
    added = [np.bincount(places.ravel(), by, len(known)) for by in (None, d > 0, d, d * d)]
    totals = np.array(added, np.intp).T[: len(known)] + list(series.partners.values())
    series.partners = dict(zip(known, totals.tolist(), strict=True))
    return [pack(side) for side in places.T]


def _note_setups(series: Series, new: Observations) -> None:
    """Record each judge's changes of model or prompt.

    Only a setup that is new to the series is a change, since two models may simply take turns.
    """
    at = 0
    for setups, alike in groupby(new.setups):
        for side, setup in enumerate(setups):
            known = series.setups[side]
            if setup and known and setup not in known:
                where = series.count + at + 1, new.positions[at]
                series.changes.append(SetupChange(*where, side, known[-1], setup))
            if setup:
                known[:] = [*(other for other in known if other != setup), setup][-RUNS_REMEMBERED:]
        at += len([*alike])
