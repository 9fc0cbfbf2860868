"""Adding new observations to the series of one dimension, and running their monitors."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from verdict_ledger.domain.drift.factors import Array, Arrivals, distances, pack, unpack
from verdict_ledger.domain.drift.monitors import WINDOW, MonitorName, Onset, alert_threshold, scan
from verdict_ledger.domain.drift.observations import RUNS_REMEMBERED, Repeat
from verdict_ledger.domain.drift.series import (
    MOST_PARTNERS,
    MOST_TOPICS,
    OTHER_TOPICS,
    PARTNERS_EACH,
    Baseline,
    Observations,
    Series,
    SetupChange,
    character,
    number_in,
)

Key = TypeVar("Key")
# Each monitor that alerts, with the number of the observation at which it does.
Raised = list[tuple[MonitorName, int]]


class Addition(NamedTuple):
    series: Series
    # At least one.
    new: Observations
    # M at a position in the log.
    watched: Callable[[int], int]


def observe(additions: Sequence[Addition], kappa_floor: float) -> list[Raised]:
    """Add observations to several series on one scale, and return the alerts of each.

    Call `Series.forget` once the alerts have been drawn up. The result is the same however the
    observations are split between calls.
    """
    labels, ordered = additions[0].series.labels, additions[0].series.ordered
    xs = np.frombuffer(b"".join(new.xs for _, new, _ in additions), np.uint8)
    ys = np.frombuffer(b"".join(new.ys for _, new, _ in additions), np.uint8)
    repeats = np.frombuffer(b"".join(bytes(new.repeats) for _, new, _ in additions), np.uint8)
    cells = xs.astype(np.intp) * labels + ys
    topics = [_place_topics(series, new.topics) for series, new, _ in additions]
    factors = _add_to_baselines([a.series for a in additions], topics, cells, repeats, kappa_floor)
    packed_cells, packed_repeats = pack(cells), pack(repeats)
    d = distances(labels, squared=ordered)[cells]
    raised, end = [], 0
    for (series, new, watched), own_topics in zip(additions, topics, strict=True):
        own = slice(end, end := end + len(new.xs))
        raised.append(_scan(series, new, {m: f[own] for m, f in factors.items()}, watched))
        partners = _add_partners(series, new, d[own])
        run = [packed_cells[own], own_topics, packed_repeats[own], *partners]
        series.run = [old + more for old, more in zip(series.run, run, strict=True)]
        _note_setups(series, new)
        series.count += len(new.xs)
    return raised


class _Places(dict[Key, str]):
    """Packs a column of names, and calls `find` once for each name, in order of appearance."""

    def __init__(self, find: Callable[[Key], str]) -> None:
        self._find = find

    def __missing__(self, key: Key) -> str:
        self[key] = self._find(key)
        return self[key]

    def of(self, column: Sequence[Key]) -> str:
        return "".join(map(self.__getitem__, column))


def _place_topics(series: Series, topics: Sequence[str]) -> str:
    """Give each new topic a baseline, and return the place of each observation's baseline."""
    known = series.topics

    def place(topic: str) -> str:
        if topic not in known:
            topic = topic if len(known) < MOST_TOPICS else OTHER_TOPICS
            known.setdefault(topic, Baseline())
        return character([*known].index(topic))

    places = _Places(place).of(topics)
    series.latest_topic = [*known][number_in(places[-1])]
    return places


def _add_to_baselines(
    series: list[Series], topics: list[str], cells: Array, repeats: Array, kappa_floor: float
) -> dict[MonitorName, Array]:
    """Bring each topic's baseline up to date, and return the factors of the observations."""
    every = [baseline for each in series for baseline in each.topics.values()]
    firsts = np.cumsum([0, *(len(each.topics) for each in series[:-1])])
    owners = firsts.repeat([len(own) for own in topics]) + unpack(topics)
    # Until the end of this function, each baseline's observations lie together.
    order = owners.argsort(kind="stable")
    lengths, packed, repeats = np.bincount(owners), pack(cells[order]), repeats[order]
    bounds = np.append(0, lengths[used := lengths.nonzero()[0]].cumsum())
    baselines = [every[place] for place in used.tolist()]
    new = [packed[start:end] for start, end in pairwise(bounds.tolist())]
    same = (repeats == Repeat.SAME_SETUP).astype(np.intp)
    arrivals = Arrivals(baselines, new, series[0].labels)
    factors = arrivals.factors(same, kappa_floor, ordered=series[0].ordered)
    counts = np.add.reduceat([repeats != Repeat.NO, same], bounds[:-1], axis=1).tolist()
    for baseline, own, reruns, same_reruns in zip(baselines, new, *counts, strict=True):
        baseline.count += len(own)
        baseline.reruns += reruns
        baseline.same_reruns += same_reruns
        baseline.table.update(own)
        baseline.window = (baseline.window + own)[-WINDOW:]
    for values in factors.values():
        values[order] = values.copy()
    return factors


def _scan(
    series: Series,
    new: Observations,
    factors: Mapping[MonitorName, Array],
    watched: Callable[[int], int],
) -> Raised:
    # Observations are numbered from 1 within the series.
    first, skipped = series.count + 1, series.runs_from(new)

    def watched_at(observation: int) -> int:
        return watched(new.positions[observation - first])

    def onset_at(observation: int) -> Onset:
        at = observation - first
        return Onset(observation, new.positions[at], *new.times[at])

    def run(name: MonitorName, until: int | None = None) -> int | None:
        threshold = float(alert_threshold(series.kind, series.labels, name))
        own = factors[name][skipped:until].data
        return scan(series.monitors[name], own, first + skipped, threshold, watched_at, onset_at)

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


def _add_partners(series: Series, new: Observations, d: Array) -> list[str]:
    """Add to each partner's totals, and return the partners' columns of `Series.run`."""
    if not (each := PARTNERS_EACH[series.kind]):
        return []
    known = {name: character(place) for place, name in enumerate(series.partners)}

    def place(partners: tuple[str, ...]) -> str:
        for name in partners:
            if name not in known and len(known) < MOST_PARTNERS:
                known[name], series.partners[name] = character(len(known)), [0, 0, 0, 0]
        return "".join([known.get(name) or character(MOST_PARTNERS) for name in partners])

    places = _Places(place).of(new.partners)
    numbers, d = unpack([places]), d.repeat(each)
    added = [np.bincount(numbers, weights, len(known)) for weights in (None, d > 0, d, d * d)]
    totals = np.array(added, np.intp).T[: len(known)] + list(series.partners.values())
    series.partners = dict(zip(known, totals.tolist(), strict=True))
    return [places[side::each] for side in range(each)]


def _note_setups(series: Series, new: Observations) -> None:
    """Only a setup that is new to the series is a change. Two models may simply take turns."""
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
