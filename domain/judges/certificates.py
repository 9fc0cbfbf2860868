"""What a certificate covers, and when it lapses. A lapse is derived from the log, as alerts are."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.items.tags import has_tags
from verdict_ledger.domain.judges.events import (
    CertificateRetested,
    CertificateRevoked,
    JudgeCertified,
)
from verdict_ledger.domain.judges.verdicts import Reliance
from verdict_ledger.domain.judges.versions import id_of
from verdict_ledger.domain.record import Record

# The onset of a lapse that leaves none of the version's ratings covered.
FROM_THE_START = 1

LapseCause = Literal["version", "alert", "share", "round", "retest", "revoked", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Lapse:
    """Why and when a certificate stopped being valid.

    - `position`: Where in the log it lapsed.
    - `onset`: The position from which ratings are no longer covered. 1 means all of them.
    - `text`: The cause, as a sentence.
    - `round`: The random round that caused the lapse, if one did.
    """

    cause: LapseCause
    position: int
    onset: int
    text: str
    round: str | None = None


@dataclass(frozen=True, slots=True)
class Absence:
    """A period in which another version of the judge answered in place of the certified one."""

    lapse: Lapse
    # The position at which it gave a notice, if it did.
    noticed_at: int | None = None
    ended_at: int | None = None


@dataclass(frozen=True, slots=True)
class Restoration:
    """A retest found the judge unchanged, and ended a lapse that a moved share had caused.

    `checked_at` is the position at which people had labelled enough of a random round drawn after
    the lapse. Until then it is None, and the certificate cannot be restored again.
    """

    lapse: Lapse
    position: int
    retest: str
    checked_at: int | None = None


def could_name_judge(alert: Alert, judge: str) -> bool:
    """Whether an alert names the judge as its cause, or could do so as evidence comes in."""
    return (
        alert.open and alert.monitor != "floor" and alert.series != "team" and judge in alert.people
    )


def is_about_another_version(alert: Alert, judge: str, absence: Absence | None) -> bool:
    """Whether an alert blames the version that replaced the certified one.

    `absence` is the certified version's absence when the alert was raised, if any. People may check
    a version's ratings long after it has gone, so an absence is not enough. The alert must also
    have found the other model or prompt arriving at its onset.
    """
    changes = (change for change in alert.judge_changes or () if change.rater == judge)
    return any(absence and absence.lapse.position <= change.position for change in changes)


def lapse_by_alert(alert: Alert, position: int) -> Lapse:
    text = f"Alert {alert.id} named the judge as the cause of falling agreement."
    return Lapse("alert", position, alert.onset_position, text)


def lapse_of(revocation: Record[CertificateRevoked]) -> Lapse:
    """The lapse that a revocation causes. It omits the reason, which must not reach a notice."""
    cause, by = revocation.event.cause, revocation.by
    text = f"{by} revoked it." if cause == "revoked" else f"{by} withdrew labels that it counted."
    return Lapse(cause, revocation.position, FROM_THE_START, text)


@dataclass(frozen=True)
class CertificateState:
    """A certificate's state at one position in the log."""

    record: Record[JudgeCertified]
    # False for a trial's certificate, until the judge rates with that version.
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
        """The first lasting lapse, or else the absence."""
        return min(self.lasting, key=lambda lapse: lapse.position, default=self.absence)

    @property
    def is_valid(self) -> bool:
        return self.begun and not self.lapse

    @property
    def onset(self) -> int | None:
        """The earliest onset. A later alert may show that the trouble began before the lapse."""
        return min((lapse.onset for lapse in self.lapses), default=None)

    @cached_property
    def uncovered_from(self) -> int | None:
        """The first position at which a rating by the certified version is not covered."""
        return min((lapse.onset for lapse in self.lasting), default=None)

    @property
    def unchecked(self) -> Restoration | None:
        """The restoration that no random round of people's labels has followed yet."""
        return next(
            (restoration for restoration in self.restorations if not restoration.checked_at), None
        )

    def is_for(self, rubric: str, judge: str) -> bool:
        return (self.record.event.rubric, self.record.event.rater) == (rubric, judge)

    def is_of(self, rating: Reliance, tags: Mapping[str, str]) -> bool:
        """Whether the rating has the certified judge, version and tags, whatever has lapsed."""
        event = self.record.event
        same = (event.rater, self.version) == (rating.judge, rating.version)
        return same and has_tags(tags, event.where)

    def covers(self, rating: Reliance, tags: Mapping[str, str]) -> bool:
        return self.is_of(rating, tags) and rating.position < (self.uncovered_from or math.inf)


def certificates_for(
    standings: Iterable[CertificateState], rubric: str, judge: str
) -> list[CertificateState]:
    return [standing for standing in standings if standing.is_for(rubric, judge)]


def covering(
    standings: Iterable[CertificateState], rating: Reliance, tags: Mapping[str, str]
) -> CertificateState | None:
    """The latest certificate that covers the rating, if any."""
    return next((s for s in reversed([*standings]) if s.covers(rating, tags)), None)
