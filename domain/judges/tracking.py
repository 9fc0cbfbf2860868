"""Following a certificate, rating by rating: its version's absences, and its share of approvals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verdict_ledger.domain.items.tags import Scope, has_tags
from verdict_ledger.domain.judges.certificates import Absence, Lapse, Restoration
from verdict_ledger.domain.judges.events import (
    CertificateRetested,
    JudgeCertified,
    Version,
)
from verdict_ledger.domain.judges.shares import Move, has_moved, shows_a_move
from verdict_ledger.domain.judges.versions import differences
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.text import listed

# The share of approvals is checked after each block: on that block, and on all that are kept.
BLOCK_SIZE, BLOCKS_KEPT = 200, 5
# An absence that lasts this many ratings always gives a notice.
LONG_ABSENCE = 20


class Block(NamedTuple):
    """Up to 200 of a judge's ratings in a row."""

    start: int
    ratings: int
    approved: int


@dataclass(slots=True)
class Tracking:
    """What has happened to a certificate since it was recorded. This is stored as JSON."""

    version: Version
    where: Scope | None
    # The usual share of approvals: at first its frame's, and later the one that a retest accepted.
    rated: int
    approved: int
    # The position at which its version came into force. None while a trial's version has not.
    begun: int | None
    blocks: list[Block] = field(default_factory=list)
    lapse: Lapse | None = None
    # The rest is for a certificate that follows its version: see `JudgeCertified`.
    follows_version: bool = False
    minimums: tuple[float | None, float | None] = (None, None)
    absence: Absence | None = None
    # How many ratings the present absence has lasted, or else how many have come since the last.
    streak: int = BLOCK_SIZE
    # Whether each of the version's latest verdicts is an approval, by position.
    recent: dict[int, bool] = field(default_factory=dict)
    # What caused its last two lapses by share.
    moves: list[Move] = field(default_factory=list)
    # The lapses by share that withdrawals ended, by the withdrawal's position.
    undone: dict[int, Lapse] = field(default_factory=dict)
    restorations: list[Restoration] = field(default_factory=list)
    # The lapse that a later random round caused.
    refutation: Lapse | None = None
    # The position of the latest rating in the sample that refuted it.
    refuted_up_to: int = 0

    @property
    def is_over(self) -> bool:
        """Whether no later rating can change it."""
        return bool(self.lapse) and not self.follows_version

    def see_version(self, version: Version, position: int) -> Absence | None:
        """Note the version that is answering. Returns the absence that this ends, if any."""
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
                self.absence = Absence(lapse, position if self.streak >= BLOCK_SIZE else None)
                self.streak = 0
            else:
                self.lapse = lapse
        return None

    def see_verdict(self, approved: bool, tags: Mapping[str, str], position: int) -> None:
        if self.is_over or not self.begun:
            return
        self.streak = min(self.streak + 1, BLOCK_SIZE)
        if self.absence and self.streak == LONG_ABSENCE and not self.absence.noticed_at:
            self.absence = replace(self.absence, noticed_at=position)
        if self.absence or not has_tags(tags, self.where):
            return
        if self.follows_version:
            self.recent[position] = approved
            if len(self.recent) > BLOCK_SIZE * BLOCKS_KEPT:
                del self.recent[next(iter(self.recent))]
        if not self.lapse:
            self._count(approved, position)

    def see_withdrawal(self, rated_at: int, position: int) -> None:
        """Forget a withdrawn rating, and end a lapse by share that no longer has any support."""
        if counted := self.recent.pop(rated_at, None) is not None:
            self.blocks = []
        for move in self.moves:
            if move.verdicts.pop(rated_at, None) is not None:
                counted = move.is_reduced = True
        for place, move in enumerate(self.moves if counted else ()):
            if move.is_undone(self._latest_verdicts):
                self.undone |= {position: self.lapse} if self.lapse else {}
                self.approved, self.rated = move.approved, move.rated
                self.blocks, self.lapse, self.moves = [], None, self.moves[:place]
                return

    def restore(self, record: Record[CertificateRetested]) -> None:
        if self.lapse and (share := record.event.share):
            self.restorations.append(Restoration(self.lapse, record.position, record.event.retest))
            self.approved, self.rated = share.approved, share.rated
            self.blocks, self.lapse, self.recent = [], None, {}

    def see_audit(self, drawn_at: int, position: int) -> None:
        """Count restorations as checked, now that people have labelled enough of a round."""
        for place, restoration in enumerate(self.restorations):
            since = restoration.lapse.position < drawn_at and restoration.position < position
            if since and position < (restoration.checked_at or math.inf):
                self.restorations[place] = replace(restoration, checked_at=position)

    def see_refutation(self, lapse: Lapse, last_rated: int) -> None:
        if not self.refutation or lapse.position < self.refutation.position:
            self.refutation, self.refuted_up_to = lapse, last_rated

    def refutation_given(self, others: Iterable[Lapse | None]) -> Lapse | None:
        """The lapse by a round, with its onset moved up to that of an earlier lapse.

        If the sample holds ratings that had already lost their cover, all of its errors may be
        theirs. It then says nothing of the ratings before them.
        """
        if not (refutation := self.refutation):
            return None
        earlier = (
            lapse.onset for lapse in others if lapse and lapse.position < refutation.position
        )
        earliest = min(
            (onset for onset in earlier if onset <= self.refuted_up_to), default=refutation.onset
        )
        return replace(refutation, onset=max(refutation.onset, earliest))

    @property
    def verdicts(self) -> str:
        """The recent verdicts in order, as 1 for an approval and 0 for a rejection."""
        return "".join("01"[approved] for approved in self.recent.values())

    @property
    def _latest_verdicts(self) -> list[bool]:
        return [*self.recent.values()][-BLOCK_SIZE:]

    @property
    def is_still_moved(self) -> bool:
        """Whether the version's last 200 verdicts are as far from usual as a lapse needs."""
        return shows_a_move(self.approved, self.rated, self._latest_verdicts)

    def _count(self, approved: bool, position: int) -> None:
        if not self.blocks or self.blocks[-1].ratings == BLOCK_SIZE:
            self.blocks = [*self.blocks[1 - BLOCKS_KEPT :], Block(position, 0, 0)]
        start, ratings, so_far = self.blocks[-1]
        self.blocks[-1] = Block(start, ratings + 1, so_far + approved)
        if ratings + 1 == BLOCK_SIZE:
            self.lapse = self._moved(1, position) or self._moved(BLOCKS_KEPT, position)
            if self.lapse and self.follows_version:
                since = {
                    at: verdict for at, verdict in self.recent.items() if at >= self.lapse.onset
                }
                self.moves = [*self.moves[-1:], Move(self.approved, self.rated, since)]

    def _moved(self, blocks: int, position: int) -> Lapse | None:
        last, count = self.blocks[-blocks:], blocks * BLOCK_SIZE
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
