"""The comparisons that ratings make, gathered because the monitors run faster on many at once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.drift.observations import (
    ANYONE,
    SeriesName,
    comparisons,
    monitored,
    occasion_of,
    setup_of,
    sidings,
)
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.codes import PairedCodes
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.engine.projection import Notes

_NO_JUDGE = (None, None)


@dataclass(slots=True)
class Waiting:
    """What has come for one row since the last flush."""

    # Each is the two raters' codes joined, followed by its entries for the columns of
    # `Observations` from `positions` to `setups`. Plain tuples pickle quickest.
    comparisons: list[tuple[Any, ...]] = field(default_factory=list)
    # By the dimension's place in a code.
    sidings: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    sided_at: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    kind: str | None = None
    ratings: int = 0
    unchecked: int = 0

    def extend(self, later: "Waiting") -> None:
        self.comparisons += later.comparisons
        for index, sided in later.sidings.items():
            self.sidings[index] += sided
            self.sided_at[index] += later.sided_at[index]
        self.kind = self.kind or later.kind
        self.ratings += later.ratings
        self.unchecked = later.unchecked + (0 if later.comparisons else self.unchecked)

    def observations(self, scorer: Scorer) -> Iterable[tuple[str, Observations]]:
        codes, *columns, setups = [*zip(*self.comparisons, strict=True)] or [()] * 7
        paired = PairedCodes(codes, len(scorer.series))
        if setups.count(_NO_JUDGE) < len(setups):
            columns.append(setups)
        for dimension, index in monitored(scorer).items():
            new = Observations(*paired.series(index, *columns))
            new.sidings, new.sided_at = self.sidings.get(index, ()), self.sided_at.get(index, ())
            if new.xs or new.sidings:
                yield dimension, new


def _by_name() -> dict[SeriesName, Waiting]:
    return defaultdict(Waiting)


class Comparisons(Notes):
    def __init__(self) -> None:
        # By the rubric and its version in force, so that a series never mixes two rules or scales.
        self.under: dict[tuple[str, int], dict[SeriesName, Waiting]] = defaultdict(_by_name)

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        if revision and isinstance(event := record.event, Rating):
            waiting = self.under[revision.scorer.rubric.name, len(revision.versions)]
            own = waiting[SeriesName("rater", event.rater, ANYONE)]
            own.kind = own.kind or event.kind
            own.ratings += 1
            own.unchecked += 1
            if len(revision.heard_from) > 1:
                _compare(waiting, revision, record)

    def extend(self, later: "Comparisons") -> None:
        for version, waiting in later.under.items():
            for name, came in waiting.items():
                if (earlier := self.under[version].setdefault(name, came)) is not came:
                    earlier.extend(came)


def _compare(
    waiting: dict[SeriesName, Waiting], revision: Revision, record: Record[Rating]
) -> None:
    scorer = revision.versions[-1]
    occasion = occasion_of(revision, record, scorer)
    for name, first, second, codes in comparisons(revision, record.event, scorer):
        came = waiting[name]
        partners: tuple[str, ...] = ()
        if name.kind == "rater":
            partners, came.unchecked = (second.name,), 0
        elif name.kind == "team":
            partners = first.name, second.name
        people = first.kind == second.kind == "human"
        setups = _NO_JUDGE if people else (setup_of(first), setup_of(second))
        came.comparisons.append((codes, *occasion, partners, setups))
    if len(revision.heard_from) > 2:
        for name, index, position, side in sidings(revision, record.event, scorer):
            waiting[name].sidings[index].append((position, side))
            waiting[name].sided_at[index].append(record.position)
