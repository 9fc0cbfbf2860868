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
    """A trial begins, with its judge, model, prompt, settings and rubric.

    - `rater`: The judge that the trial would replace.
    - `settings`: The settings that were sent. None unless the ledger asks the model itself.
    - `asked`: The settings that were asked for, if the model refused some.
    - `definition`: The rubric that it rates by. If `candidate` is false, this is a copy of the one
      that was in force.
    - `prompt_id`: The name that a pipeline's own judge gave its prompt, if any.
    """

    topic = "trial.opened.v1"
    clear_text = ("trial", "rater", "model", "settings", "asked", "definition", "prompt_id")
    trial: str
    rater: str
    model: str | None = None
    settings: dict[str, Any] | None = None
    asked: dict[str, Any] | None = None
    definition: Rubric
    candidate: bool = False
    prompt_id: str | None = None


class Version(Data):
    """A judge's version. If any of these fields changes, the judge has a new version.

    - `model`, `served_model`: The model that was asked for, and the one that the server named in
      its reply.
    - `prompt_id`: A digest of the instructions, or the name that your own judge gave its prompt.
    - `wording`: A digest of the rubric's wording and scales.
    - `rule`: A digest of the rubric's weights and approval rule.
    """

    model: str | None = None
    served_model: str | None = None
    settings: dict[str, Any] | None = None
    prompt_id: str | None = None
    wording: str
    rule: str


class Interval(Data):
    """A share, or a difference between shares, with its confidence interval.

    The interval runs from `low` to `high`. `value` is None if the labels cannot give one.
    """

    value: float | None = None
    low: float
    high: float


class Stratum(Data):
    """The items that got one answer from the judge, and how people labelled them.

    `items` counts them all. The other fields count those that people were given. `undecided` ones
    are tied, or do not have enough ratings yet.
    """

    items: int = 0
    approved: int = 0
    rejected: int = 0
    undecided: int = 0

    @property
    def decided(self) -> int:
        return self.approved + self.rejected

    @property
    def labelled(self) -> int:
        return self.decided + self.undecided


class Strata(Data):
    """The items that a figure is about, split by the judge's answer.

    `failed` holds the items on which the call failed, and those whose verdict was withdrawn or
    changed after people had checked it.
    """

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
    """A version of a judge is certified.

    The event holds a copy of the evidence, so later ratings and retractions do not change it.

    - `where`: Only items with these tags are covered. A list means any of those values.
    - `basis`: `all` if people rated every item, or `random` if they rated the sample `round`.
    - `ratings`, `blind_ratings`: How many first ratings people gave, and how many of those the web
      app kept blind.
    - `earlier_rounds`, `earlier_trials`: The rubric's other rounds and trials at the time.
    - `unjudged`: How many of the chosen items this version had not rated, if any.
    - `confidence`: The level of the intervals, if it is not 0.95.
    - `follows_version`: If true, the certificate is valid again when its version returns, a retest
      can restore it, and a later round can lapse it. Certificates from earlier releases lack this
      field, and every lapse of theirs is permanent.
    """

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
    ratings: int
    blind_ratings: int
    earlier_rounds: list[str]
    earlier_trials: list[str]
    unjudged: int | None = None
    confidence: float | None = None
    follows_version: bool | None = None
    reason: str


class Share(Data):
    """A share of approvals, as `approved` out of `rated` verdicts."""

    approved: int
    rated: int


class CertificateEvent(Event):
    """An event about the certificate that was recorded at the position `certificate`."""

    rubric: str
    rater: str
    certificate: int


class CertificateRetested(CertificateEvent):
    """The retest of a certificate ends, after the judge's share of approvals moved.

    `certificate` is the certificate's position. A `result` of `unchanged` restores it, and `share`
    is then the share of approvals that counts as usual from here on.
    """

    topic = "certificate.retested.v1"
    clear_text = ("rubric", "rater", "retest")
    retest: str
    result: Literal["changed", "unchanged", "unsettled"]
    share: Share | None = None


class CertificateRevoked(CertificateEvent):
    """Someone revokes a certificate, or withdraws labels that it counted.

    `cause` says which, and `certificate` is the certificate's position.
    """

    topic = "certificate.revoked.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("rubric", "rater")
    cause: RevocationCause
    reason: str
