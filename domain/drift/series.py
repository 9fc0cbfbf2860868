"""One series of paired labels: its monitors, and what is kept in order to explain an alert."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from verdict_ledger.domain.drift.monitors import (
    FLOOR_HEAD_START,
    FLOOR_WARM_UP,
    Baseline,
    Monitor,
    MonitorName,
    SeriesKind,
    alert_threshold,
)
from verdict_ledger.domain.drift.observations import Occasion, Setup

# A change of judge within this many observations of an onset is near it.
NEAR = 100
# A series is rewritten whole at each rating, so it keeps only this many apart.
MOST_TOPICS = 50
MOST_PARTNERS = 100
# No tag can have this value.
OTHER_TOPICS = "\n"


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
        return len(self.partners) >= PARTNERS_NEEDED[self.kind]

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


PARTNERS_NEEDED = {"pair": 0, "rater": 2, "team": 3}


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
