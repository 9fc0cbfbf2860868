"""What a certificate covers, and when it lapses. A lapse is derived from the log, as alerts are."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.items.tags import has_tags
from verdict_ledger.domain.judges.events import (
    CertificateRetested,
    CertificateRevoked,
    JudgeCertified,
    Version,
)
from verdict_ledger.domain.judges.shares import has_moved
from verdict_ledger.domain.judges.verdicts import Reliance
from verdict_ledger.domain.judges.versions import differences, id_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.text import listed

BLOCK, BLOCKS = 200, 5
# Another version that answers this many ratings in a row is no passing fallback.
LONG_ABSENCE = 20
# The onset of a lapse that leaves none of the version's ratings covered.
FROM_THE_START = 1

LapseCause = Literal["version", "alert", "share", "round", "retest", "revoked", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Lapse:
    cause: LapseCause
    position: int
    # Ratings from here on are no longer covered.
    onset: int
    text: str
    # The random round that caused it.
    round: str | None = None


@dataclass(frozen=True, slots=True)
class Absence:
    """A time in which another version answered in place of the certified one."""

    lapse: Lapse
    # Where it gave a notice, if it did.
    noticed_at: int | None = None
    ended_at: int | None = None


@dataclass(frozen=True, slots=True)
class Restoration:
    """A lapse by share that a retest undid."""

    lapse: Lapse
    position: int
    retest: str
    # Where people had labelled enough of a random round that was drawn after the lapse.
    checked_at: int | None = None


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
    # The usual share of approvals: at first its frame's, and later the one that a retest accepted.
    rated: int
    approved: int
    # When its version came into force. None for a trial's that has yet to.
    begun: int | None
    blocks: list[Block] = field(default_factory=list)
    lapse: Lapse | None = None
    # The rest is for a certificate that follows its version: see `JudgeCertified`.
    follows_version: bool = False
    minimums: tuple[float | None, float | None] = (None, None)
    absence: Absence | None = None
    # How many ratings the present absence has lasted, or else how many have come since the last.
    streak: int = BLOCK
    # The version's latest verdicts, with a 1 for each approval.
    verdicts: str = ""
    restorations: list[Restoration] = field(default_factory=list)
    refutation: Lapse | None = None
    # The position of the latest rating in the sample that refuted it.
    refuted_up_to: int = 0

    @property
    def is_over(self) -> bool:
        """Whether no later rating can change it."""
        return bool(self.lapse) and not self.follows_version

    def see_version(self, version: Version, position: int) -> Absence | None:
        """Gives the absence that this ends, if it ends one."""
        if self.is_over:
            return None
        if not (changes := differences(self.version, version)):
            ended, self.absence, self.begun = self.absence, None, self.begun or position
            self.streak = 0 if ended else self.streak
            return ended and replace(ended, ended_at=position)
        if self.begun and not self.absence:
            text = f"The judge's version changed: its {listed(changes)}."
            lapse = Lapse("version", position, position, text)
            if self.follows_version:
                # A gateway that falls back now and then must not give a notice each time.
                self.absence = Absence(lapse, position if self.streak >= BLOCK else None)
                self.streak = 0
            else:
                self.lapse = lapse
        return None

    def see_verdict(self, approved: bool, tags: Mapping[str, str], position: int) -> None:
        if self.is_over or not self.begun:
            return
        self.streak = min(self.streak + 1, BLOCK)
        if self.absence and self.streak == LONG_ABSENCE and not self.absence.noticed_at:
            self.absence = replace(self.absence, noticed_at=position)
        if self.absence or not has_tags(tags, self.where):
            return
        if self.follows_version:
            self.verdicts = self.verdicts[1 - BLOCK * BLOCKS :] + "01"[approved]
        if not self.lapse:
            self._count(approved, position)

    def see_withdrawal(self, position: int) -> None:
        """The rating at that position no longer counts, so its stretch is counted afresh."""
        if self.follows_version and self.blocks and self.blocks[0].start <= position:
            self.blocks, self.verdicts = [], ""

    def restore(self, record: Record[CertificateRetested]) -> None:
        if self.lapse and (share := record.event.share):
            self.restorations.append(Restoration(self.lapse, record.position, record.event.retest))
            self.approved, self.rated = share.approved, share.rated
            self.blocks, self.lapse, self.verdicts = [], None, ""

    def see_audit(self, drawn_at: int, position: int) -> None:
        """People have labelled enough of a random round, as of that position."""
        for place, one in enumerate(self.restorations):
            since = one.lapse.position < drawn_at and one.position < position
            if since and position < (one.checked_at or math.inf):
                self.restorations[place] = replace(one, checked_at=position)

    def see_refutation(self, lapse: Lapse, last_rated: int) -> None:
        if not self.refutation or lapse.position < self.refutation.position:
            self.refutation, self.refuted_up_to = lapse, last_rated

    def refutation_beside(self, others: Iterable[Lapse | None]) -> Lapse | None:
        """Errors in ratings that had already lost their cover say nothing of earlier ones."""
        if not (own := self.refutation):
            return None
        earlier = (lapse.onset for lapse in others if lapse and lapse.position < own.position)
        known = min((onset for onset in earlier if onset <= self.refuted_up_to), default=own.onset)
        return replace(own, onset=max(own.onset, known))

    @property
    def is_still_moved(self) -> bool:
        """Whether the version's last 200 verdicts are as far from usual as a lapse needs."""
        last = self.verdicts[-BLOCK:]
        return bool(last) and has_moved(self.approved, self.rated, last.count("1"), len(last))

    def _count(self, approved: bool, position: int) -> None:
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
        when = "restored" if self.restorations else "certified"
        text = (
            f"The judge or its items changed: it approved {approved / count:.1%} of {count:,} "
            f"ratings in a row, against {self.approved / self.rated:.1%} when it was {when}."
        )
        return Lapse("share", position, last[0].start, text)


def tracking_of(record: Record[JudgeCertified], in_force: Version | None) -> Tracking:
    event = record.event
    return Tracking(
        event.version,
        event.where,
        event.strata.rated,
        event.strata.approved.items,
        begun=record.position if in_force == event.version else None,
        follows_version=bool(event.follows_version),
        minimums=(event.min_sensitivity, event.min_specificity),
    )


def may_lapse(alert: Alert, judge: str) -> bool:
    """Whether it names the judge, or could come to."""
    return (
        alert.open and alert.monitor != "floor" and alert.series != "team" and judge in alert.people
    )


def is_about_another_version(alert: Alert, judge: str, absence: Absence | None) -> bool:
    """`absence` is the certified version's when the alert was raised, if it was away then.

    People may check a version's ratings long after it has gone, so an absence is not enough. The
    alert must also have found the other model or prompt arriving at its onset.
    """
    changes = (change for change in alert.judge_changes or () if change.rater == judge)
    return any(absence and absence.lapse.position <= change.position for change in changes)


def lapse_by(alert: Alert, position: int) -> Lapse:
    text = f"Alert {alert.id} named the judge as the cause of falling agreement."
    return Lapse("alert", position, alert.onset_position, text)


def lapse_of(revocation: Record[CertificateRevoked]) -> Lapse:
    """Its text leaves out the reason, since notices hold nobody's reasons."""
    cause, by = revocation.event.cause, revocation.by
    text = f"{by} revoked it." if cause == "revoked" else f"{by} withdrew labels that it counted."
    return Lapse(cause, revocation.position, FROM_THE_START, text)


@dataclass(frozen=True)
class Standing:
    """A certificate at one position."""

    record: Record[JudgeCertified]
    begun: bool
    # The lapses that hold whichever version is answering. Each uncovers ratings from its onset.
    lasting: list[Lapse]
    # The lapse that holds only until the certified version answers again.
    absence: Lapse | None = None
    restorations: list[Restoration] = field(default_factory=list)
    # The retest of its lapse by share, if that did not restore it.
    retested: Record[CertificateRetested] | None = None
    revoked: Record[CertificateRevoked] | None = None

    @cached_property
    def version(self) -> str:
        return id_of(self.record.event.version)

    @property
    def lapses(self) -> list[Lapse]:
        return [*self.lasting, *filter(None, [self.absence])]

    @property
    def lapse(self) -> Lapse | None:
        return min(self.lasting, key=lambda lapse: lapse.position, default=self.absence)

    @property
    def is_valid(self) -> bool:
        return self.begun and not self.lapse

    @property
    def onset(self) -> int | None:
        """An alert that comes after the lapse may show that the trouble began earlier."""
        return min((lapse.onset for lapse in self.lapses), default=None)

    @cached_property
    def uncovered_from(self) -> int | None:
        """The first position at which a rating by the certified version is not covered."""
        return min((lapse.onset for lapse in self.lasting), default=None)

    @property
    def unchecked(self) -> Restoration | None:
        """The restoration that no random round of people's labels has followed yet."""
        return next((one for one in self.restorations if not one.checked_at), None)

    def is_for(self, rubric: str, judge: str) -> bool:
        return (self.record.event.rubric, self.record.event.rater) == (rubric, judge)

    def is_of(self, rating: Reliance, tags: Mapping[str, str]) -> bool:
        event = self.record.event
        same = (event.rater, self.version) == (rating.judge, rating.version)
        return same and has_tags(tags, event.where)

    def covers(self, rating: Reliance, tags: Mapping[str, str]) -> bool:
        return self.is_of(rating, tags) and rating.position < (self.uncovered_from or math.inf)


def covering(
    standings: Iterable[Standing], rating: Reliance, tags: Mapping[str, str]
) -> Standing | None:
    """The latest that does."""
    return next((s for s in reversed([*standings]) if s.covers(rating, tags)), None)
