"""The comparisons that ratings make, gathered because the monitors run faster on many at once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.drift.observations import (
    ANYONE,
    SeriesName,
    comparisons,
    monitored,
    occasion_of,
    series_name,
    setup_of,
    third_opinions,
)
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import JudgeRuled, RaterScored, Rating
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.codes import PairedCodes, sides_taken
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.engine.projection import Notes

_NO_JUDGE = (None, None)


@dataclass(slots=True)
class Waiting:
    """What has come for one row of `PAIRS` since the last flush. Plain tuples pickle quickest."""

    # Each is the two raters' codes joined, followed by its entries for the columns of
    # `Observations` from `positions` to `setups`.
    comparisons: list[tuple[Any, ...]] = field(default_factory=list)
    # For a pair: their codes joined with a third rater's, the position of their comparison, and
    # the position of the rating that completed the trio.
    third_opinions: list[tuple[str, int, int]] = field(default_factory=list)
    # For one rater: their kind, their ratings, and those since one was compared with a person's.
    kind: str | None = None
    ratings: int = 0
    unchecked: int = 0

    def extend(self, later: "Waiting") -> None:
        self.comparisons += later.comparisons
        self.third_opinions += later.third_opinions
        self.kind = self.kind or later.kind
        self.ratings += later.ratings
        self.unchecked = later.unchecked + (0 if later.comparisons else self.unchecked)

    def observations(self, scorer: Scorer) -> Iterator[tuple[str, Observations]]:
        """Those of each dimension that has any."""
        if not (self.comparisons or self.third_opinions):
            return
        codes, *columns, setups = [*zip(*self.comparisons, strict=True)] or [()] * 7
        if setups.count(_NO_JUDGE) < len(setups):
            columns.append(setups)
        width, thirds = len(scorer.series), self.third_opinions
        paired, trios = PairedCodes(codes, width), "".join([third[0] for third in thirds])
        for dimension, index in monitored(scorer).items():
            new, taken = (
                Observations(*paired.series(index, *columns)),
                sides_taken(trios, width, index),
            )
            new.sidings = [(thirds[at][1], side) for at, side in taken]
            new.sided_at = [thirds[at][2] for at, _ in taken]
            if new.xs or new.sidings:
                yield dimension, new


def _by_name() -> dict[SeriesName, Waiting]:
    return defaultdict(Waiting)


class Comparisons(Notes):
    def __init__(self) -> None:
        # By the rubric and its version in force, so that a series never mixes two rules or scales.
        self.under: dict[tuple[str, int], dict[SeriesName, Waiting]] = defaultdict(_by_name)

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        if revision and type(event := record.event) in (RaterScored, JudgeRuled):
            waiting = self.under[revision.scorer.rubric.name, len(revision.versions)]
            own = waiting[series_name("rater", event.rater, ANYONE)]
            own.kind = own.kind or event.kind
            own.ratings += 1
            own.unchecked += 1
            if len(revision.heard_from) > 1:
                _compare(waiting, revision, record)

    def extend(self, later: "Comparisons") -> None:
        for version, by_name in later.under.items():
            for name, waiting in by_name.items():
                if (earlier := self.under[version].setdefault(name, waiting)) is not waiting:
                    earlier.extend(waiting)


def _compare(
    waiting: dict[SeriesName, Waiting], revision: Revision, record: Record[Rating]
) -> None:
    scorer = revision.versions[-1]
    position, time, topic, repeat = occasion_of(revision, record, scorer)
    for name, first, second, codes in comparisons(revision, record.event, scorer):
        row = waiting[name]
        partners: tuple[str, ...] = ()
        if name.kind == "rater":
            partners, row.unchecked = (second.name,), 0
        elif name.kind == "team":
            partners = first.name, second.name
        people = first.kind == second.kind == "human"
        setups = _NO_JUDGE if people else (setup_of(first), setup_of(second))
        row.comparisons.append((codes, position, time, topic, repeat, partners, setups))
    if len(revision.heard_from) > 2:
        for name, codes, compared_at in third_opinions(revision, record.event, scorer):
            waiting[name].third_opinions.append((codes, compared_at, position))
