"""The events of trials and certificates. A trial's ratings are in their items' streams."""

from typing import Any, Literal

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Data, Rubric

TRIALS_STREAM = "trials"
CERTIFICATES_STREAM = "certificates"
Basis = Literal["all", "random", "convenience"]
RevocationCause = Literal["revoked", "withdrawn"]


class TrialOpened(Event):
    topic = "trial.opened.v1"
    clear_text = ("trial", "rater", "model", "settings", "asked", "definition", "prompt_id")
    trial: str
    # The judge that it would stand in for.
    rater: str
    model: str | None = None
    # None unless the ledger asks the model itself.
    settings: dict[str, Any] | None = None
    # The settings that were asked for, if the model refused some.
    asked: dict[str, Any] | None = None
    # The rubric that it rates by: a candidate, or a copy of the one that was in force.
    definition: Rubric
    candidate: bool = False
    # For a pipeline's own judge, if it names its prompt.
    prompt_id: str | None = None


class Version(Data):
    """All that makes a judge the same judge."""

    model: str | None = None
    served_model: str | None = None
    settings: dict[str, Any] | None = None
    prompt_id: str | None = None
    # Digests of the rubric's words and scales, and of its weights and approval rule.
    wording: str
    rule: str


class Interval(Data):
    """A share with its interval. The value is None if the labels cannot give one."""

    value: float | None = None
    low: float
    high: float


class Stratum(Data):
    """Items with one answer from the judge, and what people made of those they were given."""

    items: int = 0
    approved: int = 0
    rejected: int = 0
    # Tied, or short of ratings.
    undecided: int = 0

    @property
    def decided(self) -> int:
        return self.approved + self.rejected

    @property
    def labelled(self) -> int:
        return self.decided + self.undecided


class Strata(Data):
    approved: Stratum
    rejected: Stratum
    failed: Stratum

    @property
    def each(self) -> tuple[Stratum, Stratum, Stratum]:
        return self.approved, self.rejected, self.failed

    @property
    def rated(self) -> int:
        return self.approved.items + self.rejected.items

    @property
    def decided(self) -> int:
        return self.approved.decided + self.rejected.decided


class JudgeCertified(Event):
    """Copies its evidence, so that it says the same whatever is rated or retracted later."""

    topic = "judge.certified.v1"
    free_text = {"reason": blanks.words}
    clear_text = (
        "rubric",
        "rater",
        "trial",
        "version",
        "where",
        "round",
        "earlier_rounds",
        "earlier_trials",
    )
    rubric: str
    rater: str
    trial: str | None = None
    version: Version
    where: Scope | None = None
    basis: Basis
    round: str | None = None
    strata: Strata
    sensitivity: Interval
    specificity: Interval
    min_sensitivity: float | None = None
    min_specificity: float | None = None
    # How many first ratings people gave, and how many of those the web app kept blind.
    ratings: int
    blind_ratings: int
    earlier_rounds: list[str]
    earlier_trials: list[str]
    # How many of the chosen items this version had not rated, if any.
    unjudged: int | None = None
    # The level of its intervals, if that is not 0.95.
    confidence: float | None = None
    # Whether it covers its version again when that returns, a retest can restore it, and a later
    # round can lapse it. Lapses are derived from the log, so those of earlier releases lack this.
    follows_version: bool | None = None
    reason: str


class Share(Data):
    approved: int
    rated: int


class CertificateEvent(Event):
    rubric: str
    rater: str
    # The position at which it was recorded.
    certificate: int


class CertificateRetested(CertificateEvent):
    """How the retest of a lapse by share ended. `unchanged` restores the certificate."""

    topic = "certificate.retested.v1"
    clear_text = ("rubric", "rater", "retest")
    retest: str
    result: Literal["changed", "unchanged", "unsettled"]
    # If it is restored: the share of approvals that is now taken as usual.
    share: Share | None = None


class CertificateRevoked(CertificateEvent):
    topic = "certificate.revoked.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("rubric", "rater")
    cause: RevocationCause
    reason: str
