"""One series of paired labels: its monitors, and what is kept in order to explain an alert.

A team of twelve has hundreds of series, and every batch loads and stores most of them. So long
lists of small numbers are kept as strings, with one character for each number. A *cell* is the
character that stands for a pair of labels (x, y). Its number is x * labels + y.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verdict_ledger.domain.drift.monitors import (
    FLOOR_HEAD_START,
    FLOOR_WARM_UP,
    Monitor,
    MonitorName,
    Onset,
    SeriesKind,
    alert_threshold,
)
from verdict_ledger.domain.drift.observations import PARTNERS_EACH, Repeat, Setup

# A judge's change of model or prompt is linked to an onset within this many observations of it.
NEAR = 100
# A series is stored whole, so it tells only this many topics and partners apart.
MOST_TOPICS = 50
MOST_PARTNERS = 100
# The topic that stands for all those past MOST_TOPICS. No tag can have this value.
OTHER_TOPICS = "\n"
# How many partners a series needs before its monitors run.
PARTNERS_NEEDED = {"pair": 0, "rater": 2, "team": 3}
# The code point that stands for 0. JSON would have to escape many of those below it.
ZERO = ord("0")


def number_in(packed: str) -> int:
    return ord(packed) - ZERO


@dataclass(slots=True)
class Observations:
    """New observations of one series, in log order. Each field is a column."""

    # The first side's labels and the second's.
    xs: bytes
    ys: bytes
    # These four describe the rating that completed each comparison. A time is when it was given
    # or recorded, and whether it is undated.
    positions: Sequence[int]
    times: Sequence[tuple[str, bool]]
    topics: Sequence[str]
    repeats: Sequence[Repeat]
    # For a rater's series the partner, and for the team's both people.
    partners: Sequence[tuple[str, ...]] = ()
    # Both sides' setups, if either is a judge.
    setups: Sequence[tuple[Setup | None, Setup | None]] = ()
    # Where a pair differed and a third rater gave the label of one: a position, and that side.
    sidings: Sequence[tuple[int, int]] = ()
    # The position of the third rating of each of those.
    sided_at: Sequence[int] = ()


@dataclass(slots=True)
class Baseline:
    """A series' observations so far on one topic."""

    count: int = 0
    # How many came from a judge's rating an item again, and how many of those used the same model
    # and prompt.
    reruns: int = 0
    same_reruns: int = 0
    # The table of counts: each cell that has occurred, sorted, and how often it has.
    cells: str = ""
    counts: list[int] = field(default_factory=list)
    # The latest cells, in the order in which they came.
    window: str = ""


class RecentObservation(NamedTuple):
    """An observation since an onset, unpacked from `Series.run`."""

    labels: tuple[int, int]
    topic: str
    repeat: Repeat
    partners: list[str]


class SetupChange(NamedTuple):
    """The judge on one side took a new model or prompt."""

    observation: int
    position: int
    side: int
    before: Setup
    after: Setup


@dataclass(slots=True)
class Series:
    """The state of one series. It is stored by the order of its fields."""

    kind: SeriesKind
    labels: int
    ordered: bool
    monitors: dict[MonitorName, Monitor]
    # The latest observations, as columns: cells, topics, repeats, and one for each partner. A
    # topic or a partner is given by its place in `topics` or `partners`.
    run: list[str]
    count: int = 0
    topics: dict[str, Baseline] = field(default_factory=dict)
    latest_topic: str = ""
    # Each partner's observations, misses, Σd and Σd².
    partners: dict[str, list[int]] = field(default_factory=dict)
    # How often a third rater has given the first side's label, and how often the second's.
    sided: list[int] = field(default_factory=lambda: [0, 0])
    # Each side's recent setups, with the latest last.
    setups: list[list[Setup]] = field(default_factory=lambda: [[], []])
    # Like `run`, these go back only as far as the earliest onset that could become an alert's.
    sidings: list[tuple[int, int]] = field(default_factory=list)
    changes: list[SetupChange] = field(default_factory=list)
    # The open alerts that this series still gathers evidence for.
    alerts: list[str] = field(default_factory=list)

    @classmethod
    def empty(cls, kind: SeriesKind, labels: int, *, ordered: bool) -> "Series":
        floor = Monitor(alert_threshold(kind, labels) * FLOOR_HEAD_START)
        run = [""] * (3 + PARTNERS_EACH[kind])
        return cls(
            kind, labels, ordered, {"drift": Monitor(), "floor": floor, "exact": Monitor()}, run
        )

    @property
    def has_exact(self) -> bool:
        return self.ordered and self.labels > 2

    @property
    def has_enough_partners(self) -> bool:
        """A pooled series that has seen only one pair would just repeat that pair's alerts."""
        return len(self.partners) >= PARTNERS_NEEDED[self.kind]

    @property
    def raises_thresholds(self) -> bool:
        """Whether it counts in M, the number of series that multiplies each threshold."""
        return self.has_enough_partners and self.count >= FLOOR_WARM_UP

    def first_monitored(self, new: Observations) -> int:
        """The index of the first new observation that the monitors see, or `len(new.xs)`."""
        if self.has_enough_partners:
            return 0
        seen = set(self.partners)
        for index, partners in enumerate(new.partners):
            seen.update(partners)
            if len(seen) >= PARTNERS_NEEDED[self.kind]:
                return index
        return len(new.xs)

    def table(self, topics: Iterable[str] | None = None) -> Counter[tuple[int, int]]:
        """How often each pair of labels has occurred, on these topics or on all."""
        total: dict[str, int] = {}
        for baseline in (
            self.topics.values() if topics is None else [self.topics[t] for t in topics]
        ):
            for cell, count in zip(baseline.cells, baseline.counts, strict=True):
                total[cell] = total.get(cell, 0) + count
        return self.pairs(total)

    def pairs(self, cells: Mapping[str, int]) -> Counter[tuple[int, int]]:
        return Counter({divmod(number_in(c), self.labels): cells[c] for c in sorted(cells)})

    def since(self, onset: Onset) -> list[RecentObservation]:
        topics, partners = list(self.topics), list(self.partners)
        return [
            RecentObservation(
                divmod(number_in(cell), self.labels),
                topics[number_in(topic)],
                Repeat(number_in(repeat)),
                [partners[place] for place in map(number_in, places) if place < MOST_PARTNERS],
            )
            for cell, topic, repeat, *places in zip(*self._run_from(onset.observation), strict=True)
        ]

    def trim(self) -> None:
        """Drop the recent observations that no later alert can need."""
        rising = [m.onset for m in self.monitors.values() if m.onset and not m.alerted]
        onset = min(rising, default=None)
        first = onset.observation if onset else self.count + 1
        self.run = self._run_from(first)
        self.sidings = [s for s in self.sidings if s[0] >= onset.position] if onset else []
        self.changes = [change for change in self.changes if change.observation >= first - NEAR]

    def _run_from(self, observation: int) -> list[str]:
        length = self.count - observation + 1
        return [column[len(column) - length :] for column in self.run]
