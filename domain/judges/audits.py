"""A later random round, followed label by label as a check on one certificate.

An item that people have yet to decide counts for the judge. So an upper bound only falls as labels
come in, and looking after each label is no more likely to lapse a sound certificate than looking
once at the end.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.tags import could_overlap, has_tags
from verdict_ledger.domain.judges.accuracy import LATER_Z
from verdict_ledger.domain.judges.certificates import FROM_THE_START, Lapse
from verdict_ledger.domain.judges.events import Basis, Strata, Stratum
from verdict_ledger.domain.judges.gates import below_minimums, too_little
from verdict_ledger.domain.judges.tracking import Tracking
from verdict_ledger.domain.judges.verdicts import (
    Answer,
    JudgeVerdict,
    judge_verdicts,
    peoples_verdict,
    verdict_by,
    version_behind,
)
from verdict_ledger.domain.judges.versions import id_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.scoring import VERDICTS


class Sighting(NamedTuple):
    """The state of one revision of a round's item, just after an event."""

    item: str
    position: int
    revision: int
    tags: Mapping[str, str]
    verdicts: list[JudgeVerdict]
    # By judge and version: the position of its last rating.
    rated_at: Mapping[tuple[str, str], int]
    people: str | None
    votes: int
    # Whether the event was a withdrawal. If that left no revision, `revision` is 0.
    withdrawal: bool = False


class SampledItem(NamedTuple):
    """The certified version's answer on one sampled item, and the people's verdict."""

    revision: int
    # Whether it has the certificate's tags.
    chosen: bool
    answer: Answer | None
    rated_at: int
    people: str


def sighting_of(item: str, position: int, revision: Revision) -> Sighting:
    rated_at = {
        (rater.name, version_behind(revision, rating)): rating.position
        for rater in revision.raters.values()
        if rater.kind == "judge"
        for rating in rater.ratings
    }
    tags, verdicts = dict(revision.tags), judge_verdicts(revision)
    return Sighting(
        item, position, revision.number, tags, verdicts, rated_at, *peoples_verdict(revision)
    )


@dataclass
class Audit:
    """One random round's evidence so far on one certificate."""

    round: str
    drawn_at: int
    judge: str
    certified_at: int
    size: int
    # How many people must rate each item.
    ratings: int
    # For a balanced sample: how many of its frame the judge had approved and rejected.
    frame: tuple[int, int] | None
    # Whether it counts as the check that a restored certificate needs. A frame that was chosen by
    # ids can show errors, but says nothing of other items.
    vouches: bool
    entries: dict[str, SampledItem] = field(default_factory=dict)

    @cached_property
    def _counts(self) -> Counter[tuple[bool, Answer | None, str]]:
        return Counter((e.chosen, e.answer, e.people) for e in self.entries.values())

    def see(self, sighting: Sighting, tracking: Tracking) -> None:
        """Count a change to a sampled item, and tell `tracking` if a minimum is now refuted."""
        old, new = self.entries.get(sighting.item), self._entry(sighting, tracking)
        if new == old:
            return
        if old:
            self._counts[old.chosen, old.answer, old.people] -= 1
        self._counts[new.chosen, new.answer, new.people] += 1
        self.entries[sighting.item] = new
        if len(self.entries) < self.size or too_little(strata := self._strata()):
            return
        if self.vouches:
            tracking.see_audit(self.drawn_at, sighting.position)
        if tracking.refutation and tracking.refutation.position < sighting.position:
            return
        basis: Basis = "random" if self.frame else "all"
        for name, interval, minimum in below_minimums(tracking.minimums, strata, basis, LATER_Z):
            text = (
                f"People's labels in the random round {self.round} put the judge's {name} at no "
                f"more than {interval.high:.1%}, below the minimum of {100 * minimum:.10g}%."
            )
            rated = [e.rated_at for e in self.entries.values() if e.chosen and e.rated_at]
            # If every sampled rating is later than the certificate, earlier ones stay covered.
            onset = self.certified_at if min(rated) > self.certified_at else FROM_THE_START
            lapse = Lapse("round", sighting.position, onset, text, self.round)
            tracking.see_refutation(lapse, max(rated))

    def _entry(self, sighting: Sighting, tracking: Tracking) -> SampledItem:
        old, version = self.entries.get(sighting.item), id_of(tracking.version)
        people = (
            sighting.people if sighting.people and sighting.votes >= self.ratings else "undecided"
        )
        answer = verdict_by(sighting.verdicts, self.judge, version)
        if old and sighting.withdrawal:
            kept = old.answer and (old.answer if answer else "failed")
            return old._replace(revision=sighting.revision, answer=kept, people=people)
        if old and old.revision != sighting.revision:
            return old
        # Keep the verdict that a balanced sample was drawn on, or that people checked. Otherwise,
        # asking the judge again would hide its mistakes.
        if old and old.answer in VERDICTS and (self.frame or old.people != "undecided"):
            return old._replace(people=people)
        return SampledItem(
            sighting.revision,
            old.chosen if old else has_tags(sighting.tags, tracking.where),
            answer,
            sighting.rated_at.get((self.judge, version), 0),
            people,
        )

    def _strata(self) -> Strata:
        def stratum(answer: Answer, in_frame: int | None) -> Stratum:
            counts = {key: n for key, n in self._counts.items() if key[1] == answer and n}
            by_people = {people: n for (chosen, _, people), n in counts.items() if chosen}
            items = sum(by_people.values())
            if in_frame and items:
                # The sample shows what share of the frame has the certificate's tags.
                items = round(in_frame * items / sum(counts.values()))
            return Stratum(items=items, **by_people)

        approved, rejected = self.frame or (None, None)
        return Strata(
            approved=stratum("approved", approved),
            rejected=stratum("rejected", rejected),
            failed=stratum("failed", None),
        )


def audit_of(
    opened: Record[RoundOpened], judge: str, certified_at: int, tracking: Tracking
) -> Audit | None:
    """Start following a new round. None if the round cannot test that certificate."""
    drawn, balance = opened.event, opened.event.balance
    # A frame that was chosen by status was chosen by the very verdicts that are being checked.
    if not tracking.follows_version or tracking.refutation or not drawn.random or drawn.status:
        return None
    if balance and (balance.judge, balance.version) != (judge, id_of(tracking.version)):
        return None
    if not could_overlap(tracking.where or {}, drawn.where or {}):
        return None
    return Audit(
        drawn.round,
        opened.position,
        judge,
        certified_at,
        size=len(drawn.items),
        ratings=drawn.ratings,
        frame=(balance.approved, balance.rejected) if balance else None,
        vouches=drawn.named is None,
    )
