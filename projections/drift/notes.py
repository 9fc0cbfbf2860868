"""Gathering the comparisons that ratings make, since the monitors run faster on many at once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from verdict_ledger.domain.drift.monitors import SeriesKind
from verdict_ledger.domain.drift.observations import (
    ANYONE,
    SeriesName,
    comparisons,
    monitored,
    occasion_of,
    partners_of,
    series_name,
    setup_of,
    sidings,
    third_opinions,
)
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import JudgeRuled, RaterScored, Rating
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.codes import SideBySide
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.engine.projection import Notes

_RATINGS = (RaterScored, JudgeRuled)
_NO_JUDGE = (None, None)
# How many entries of their lists a comparison and a third opinion take.
PER_COMPARISON, _PER_OPINION = 6, 5


@dataclass(slots=True)
class PendingComparisons:
    """What has come for one row of `PAIRS` since the last flush.

    The lists are flat, and most of their entries are shared objects. That is several times as
    quick to send from a worker as a tuple for each comparison.
    """

    # For each comparison: the two raters' codes, their names, their setups, and what `occasion_of`
    # gives.
    comparisons: list[Any] = field(default_factory=list)
    # For each third opinion: the pair's codes, the third rater's code, the position of the pair's
    # comparison, and the position of the third rating.
    third_opinions: list[Any] = field(default_factory=list)
    # Only in a rater's own row: their kind, how many ratings they gave, and how many of those came
    # after the last that was compared with a person's.
    kind: str | None = None
    ratings: int = 0
    unchecked: int = 0

    def extend(self, later: "PendingComparisons") -> None:
        self.comparisons += later.comparisons
        self.third_opinions += later.third_opinions
        self.kind = self.kind or later.kind
        self.ratings += later.ratings
        self.unchecked = later.unchecked + (0 if later.comparisons else self.unchecked)

    def observations(self, kind: SeriesKind, scorer: Scorer) -> Iterator[tuple[str, Observations]]:
        """The new observations of each dimension that has any."""
        if not (self.comparisons or self.third_opinions):
            return
        xs, ys, firsts, seconds, setups, occasions = _columns(self.comparisons, PER_COMPARISON)
        columns = [
            *(zip(*occasions, strict=True) if occasions else [()] * 4),
            [*zip(*partners_of(kind, firsts, seconds), strict=True)],
            setups if setups.count(_NO_JUDGE) < len(setups) else (),
        ]
        *trios, compared_at, completed_at = _columns(self.third_opinions, _PER_OPINION)
        paired, opinions = (SideBySide(codes, len(scorer.series)) for codes in ([xs, ys], trios))
        for dimension, index in monitored(scorer).items():
            new = Observations(*paired.series(index, *columns))
            if compared_at:
                new.sidings, new.sided_at = sidings(
                    *opinions.series(index, compared_at, completed_at)
                )
            if new.xs or new.sidings:
                yield dimension, new


def _columns(flat: list[Any], width: int) -> list[list[Any]]:
    return [flat[column::width] for column in range(width)]


_ByName = dict[SeriesName, PendingComparisons]


class Comparisons(Notes):
    def __init__(self) -> None:
        # By the rubric and its version in force, so that a series never mixes two rules or scales.
        self.under: dict[tuple[str, int], _ByName] = defaultdict(
            partial(defaultdict, PendingComparisons)
        )

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        if revision and type(event := record.event) in _RATINGS and not record.carried_from:
            waiting = self.under[revision.scorer.rubric.name, len(revision.versions)]
            of_rater = waiting[series_name("rater", event.rater, ANYONE)]
            of_rater.kind = of_rater.kind or event.kind
            of_rater.ratings += 1
            of_rater.unchecked += 1
            if len(revision.heard_from) > 1:
                _compare(waiting, revision, record)

    def extend(self, later: "Comparisons") -> None:
        for version, by_name in later.under.items():
            for name, waiting in by_name.items():
                if (earlier := self.under[version].setdefault(name, waiting)) is not waiting:
                    earlier.extend(waiting)


def _compare(waiting: _ByName, revision: Revision, record: Record[Rating]) -> None:
    scorer = revision.versions[-1]
    occasion = occasion_of(revision, record, scorer)
    for name, first, second, x, y in comparisons(revision, record.event, scorer):
        row = waiting[name]
        people = first.kind == second.kind == "human"
        setups = _NO_JUDGE if people else (setup_of(first), setup_of(second))
        row.comparisons += x, y, first.name, second.name, setups, occasion
        row.unchecked = 0
    if len(revision.heard_from) > 2:
        for name, x, y, third, compared_at in third_opinions(revision, record.event, scorer):
            waiting[name].third_opinions += x, y, third, compared_at, record.position
