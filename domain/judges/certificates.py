"""What a certificate covers, and when it lapses. A lapse is derived from the log, as alerts are."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.items.tags import has_tags
from verdict_ledger.domain.judges.events import JudgeCertified, Strata, Version
from verdict_ledger.domain.judges.verdicts import Reliance
from verdict_ledger.domain.judges.versions import differences, id_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.text import listed

BLOCK, BLOCKS = 200, 5
STANDARD_ERRORS, LEAST_MOVE = 4, 0.15

LapseCause = Literal["version", "alert", "share"]


@dataclass(frozen=True, slots=True)
class Lapse:
    cause: LapseCause
    position: int
    # Ratings from here on are no longer covered.
    onset: int
    text: str


class Block(NamedTuple):
    """Up to 200 of a judge's ratings in a row."""

    start: int
    ratings: int
    approved: int


@dataclass(slots=True)
class Tracking:
    """A certificate's course since it was recorded."""

    version: Version
    where: dict[str, str] | None
    # How many of its frame the judge rated, and how many of those it approved.
    rated: int
    approved: int
    # When its version came into force. None for a trial's that has yet to.
    begun: int | None
    blocks: list[Block] = field(default_factory=list)
    lapse: Lapse | None = None

    def see_version(self, version: Version, position: int) -> None:
        if self.lapse:
            return
        if not (changes := differences(self.version, version)):
            self.begun = self.begun or position
        elif self.begun:
            text = f"The judge's version changed: its {listed(changes)}."
            self.lapse = Lapse("version", position, position, text)

    def see_verdict(self, approved: bool, tags: Mapping[str, str], position: int) -> None:
        if self.lapse or not self.begun or not has_tags(tags, self.where):
            return
        if not self.blocks or self.blocks[-1].ratings == BLOCK:
            self.blocks = [*self.blocks[1 - BLOCKS :], Block(position, 0, 0)]
        start, ratings, so_far = self.blocks[-1]
        self.blocks[-1] = Block(start, ratings + 1, so_far + approved)
        if ratings + 1 == BLOCK:
            self.lapse = self._moved(1, position) or self._moved(BLOCKS, position)

    def _moved(self, blocks: int, position: int) -> Lapse | None:
        last, count = self.blocks[-blocks:], blocks * BLOCK
        approved = sum(block.approved for block in last)
        if len(last) < blocks or not has_moved(self.approved, self.rated, approved, count):
            return None
        text = (
            f"The judge or its items changed: it approved {approved / count:.1%} of {count:,} "
            f"ratings in a row, against {self.approved / self.rated:.1%} when it was certified."
        )
        return Lapse("share", position, last[0].start, text)


def tracking_of(record: Record[JudgeCertified], in_force: Version | None) -> Tracking:
    event = record.event
    begun = record.position if in_force == event.version else None
    return Tracking(
        event.version, event.where, event.strata.rated, event.strata.approved.items, begun
    )


def has_moved(approved: int, rated: int, approved_since: int, rated_since: int) -> bool:
    before, pooled = approved / rated, (approved + approved_since) / (rated + rated_since)
    move = abs(approved_since / rated_since - before)
    error = math.sqrt(pooled * (1 - pooled) * (1 / rated + 1 / rated_since))
    return move > STANDARD_ERRORS * error and move > min(LEAST_MOVE, before / 2, (1 - before) / 2)


def differs_from_frame(frame: Strata, approved: int, rated: int) -> bool:
    """Whether the judge's share of approvals on some other items is unlike that on a frame."""
    if not frame.rated or rated < LEAST_TO_CHECK:
        return False
    return has_moved(frame.approved.items, frame.rated, approved, rated)


def may_lapse(alert: Alert, judge: str) -> bool:
    """Whether it names the judge, or could come to."""
    return (
        alert.open and alert.monitor != "floor" and alert.series != "team" and judge in alert.people
    )


def lapse_by(alert: Alert, position: int) -> Lapse:
    text = f"Alert {alert.id} named the judge as the cause of falling agreement."
    return Lapse("alert", position, alert.onset_position, text)


@dataclass(frozen=True)
class Standing:
    """A certificate at one position."""

    record: Record[JudgeCertified]
    begun: bool
    lapses: list[Lapse]

    @cached_property
    def version(self) -> str:
        return id_of(self.record.event.version)

    @property
    def lapse(self) -> Lapse | None:
        return min(self.lapses, key=lambda lapse: lapse.position, default=None)

    @property
    def onset(self) -> int | None:
        """An alert that comes after the lapse may show that the trouble began earlier."""
        return min((lapse.onset for lapse in self.lapses), default=None)

    def is_of(self, rating: Reliance, tags: Mapping[str, str]) -> bool:
        event = self.record.event
        same = (event.rater, self.version) == (rating.judge, rating.version)
        return same and has_tags(tags, event.where)

    def covers(self, rating: Reliance, tags: Mapping[str, str]) -> bool:
        return self.is_of(rating, tags) and rating.position < (self.onset or math.inf)


def covering(
    standings: Iterable[Standing], rating: Reliance, tags: Mapping[str, str]
) -> Standing | None:
    """The latest that does."""
    return next((s for s in reversed([*standings]) if s.covers(rating, tags)), None)
