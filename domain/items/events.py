"""The events of an item's stream, which is named `item/RUBRIC/ID`."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.content import BLANKS, Content
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.research.coverage import FACTS, AspectStatus
from verdict_ledger.domain.rubrics.model import Kind, Scores, Status, Verdict

FlagReason = Literal[
    "verdicts_differ",
    "score_gap",
    "judge_inconsistent",
    "manual",
    "lost_approval",
    "aspects_differ",
    "quotation_not_found",
]
Failure = Literal["unusable", "refused", "cut_off", "no_reply"]
_Blanks = dict[str, Callable[[Any], Any]]
_REMARKS: _Blanks = {"note": blanks.words, "details": blanks.evaluation}
_EXCHANGES: _Blanks = {
    "provenance.exchanges.*.messages.*": blanks.message,
    "provenance.exchanges.*.reply": blanks.words,
}
_CALL = (
    "provenance.endpoint",
    "provenance.settings",
    "provenance.prompt_id",
    "provenance.documents",
    "provenance.exchanges.*.finish_reason",
    "provenance.exchanges.*.served_model",
    "provenance.exchanges.*.system_fingerprint",
)


class ItemEvent(Event):
    """An event about one item. `revision` is the revision that its author saw."""

    revision: int


class ItemSubmitted(ItemEvent):
    """An item got its first content, or a new source or details for the same text."""

    topic = "item.submitted.v1"
    free_text = {f"content.{name}": blank for name, blank in BLANKS.items()}
    clear_text = ("content.requirement",)
    rubric_version: int
    content: Content


class ItemRevised(ItemSubmitted):
    """An item got new content, which starts a revision with no ratings."""

    topic = "item.revised.v1"


class Rating(ItemEvent):
    """A rater's raw scores, on the scales of the named rubric version."""

    kind: ClassVar[Kind]
    free_text = _REMARKS
    clear_text: ClassVar[tuple[str, ...]] = ("rater", "scores", "model", "run", "round")
    rubric_version: int
    rater: str
    scores: Scores
    note: str | None = None
    model: str | None = None
    run: str | None = None
    details: dict[str, Any] | None = None
    round: str | None = None
    aspects: list[AspectStatus | None] | None = None


class RaterScored(Rating):
    """A person gave raw scores, on the scales of the named rubric version.

    - `round`: The round that an import named for this rating.
    - `aspects`: A status or null for each aspect of the revision's plan, in the plan's order.
    - `blind`: False if the rater could see what others had said, for example after finishing a
      stage.
    """

    topic = "rating.scored.v1"
    kind = "human"
    blind: bool | None = None


class Exchange(BaseModel):
    """One call to a model, exactly as it was sent and answered.

    `served_model` is the model as the server named it, which may be more exact than the name that
    was asked for. `system_fingerprint` is the server's name for its own set-up. It changes too
    often to count as part of a judge's version.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    messages: list[dict[str, Any]]
    reply: str | None = None
    finish_reason: str | None = None
    served_model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float | None = None
    system_fingerprint: str | None = None


class Provenance(BaseModel):
    """How a judge was asked for one rating.

    - `endpoint`: The URL that the ledger called, or None for a pipeline's own judge.
    - `settings`: Everything in the request apart from the model and the messages.
    - `prompt_id`: A digest of the instructions, or a pipeline's name for them. It is the same for
      every item.
    - `exchanges`: The calls. There are two if the first reply needed repair.
    - `documents`: The digests of the documents that the judge was shown, whole or in part.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    endpoint: str | None = None
    settings: dict[str, Any]
    prompt_id: str | None = None
    exchanges: list[Exchange]
    documents: list[str] | None = None


class JudgeRuled(Rating):
    """A judge gave raw scores, on the scales of the named rubric version.

    - `stated_verdict`, `stated_composite`: What the judge itself said. They decide nothing.
    - `round`: The round that an import named for this rating.
    - `aspects`: A status or null for each aspect of the revision's plan, in the plan's order.
    - `provenance`: The prompt, the settings and the reply.
    """

    topic = "rating.judged.v1"
    free_text = _REMARKS | _EXCHANGES
    clear_text = (*Rating.clear_text, *_CALL)
    kind = "judge"
    stated_verdict: Verdict | None = None
    stated_composite: float | None = None
    provenance: Provenance | None = None


class JudgeFailed(ItemEvent):
    """A call to a judge gave no rating. The item's status does not change.

    `failure` is `unusable`, `refused`, `cut_off` or `no_reply`, and `detail` says more.
    """

    topic = "judge.failed.v1"
    free_text = {"detail": blanks.words} | _EXCHANGES
    clear_text = ("rater", "model", "run", *_CALL)

    rater: str
    failure: Failure
    detail: str
    model: str | None = None
    run: str | None = None
    provenance: Provenance | None = None


# It is not a subclass of `Rating`, so that no rule about ratings counts it.
class TrialRated(ItemEvent):
    """A judge gave scores in a trial, on the trial's own rubric. They decide nothing.

    `verdict` is what that rubric makes of the scores.
    """

    topic = "trial.rated.v1"
    free_text = JudgeRuled.free_text
    clear_text = ("trial", "rater", "scores", "model", "run", *_CALL)
    trial: str
    rater: str
    scores: Scores
    # Stored so that an item can be folded without loading its trials' rubrics.
    verdict: Verdict | None = None
    note: str | None = None
    model: str | None = None
    run: str | None = None
    details: dict[str, Any] | None = None
    stated_verdict: Verdict | None = None
    stated_composite: float | None = None
    provenance: Provenance | None = None
    aspects: list[AspectStatus | None] | None = None


class TrialFailed(ItemEvent):
    """A call to a judge in a trial gave no rating."""

    topic = "trial.failed.v1"
    free_text = JudgeFailed.free_text
    clear_text = ("trial", *JudgeFailed.clear_text)
    trial: str
    rater: str
    failure: Failure
    detail: str
    model: str | None = None
    run: str | None = None
    provenance: Provenance | None = None


class RetestRated(TrialRated):
    """A judge or a person gave scores in the retest that `trial` names. They decide nothing."""

    topic = "retest.rated.v1"


class RetestFailed(TrialFailed):
    """A call to a judge gave no rating, in the retest that `trial` names."""

    topic = "retest.failed.v1"


TrialEvent = TrialRated | TrialFailed
# The same with their subclasses, as a set, which is quicker to look in than `isinstance` is.
TRIAL_EVENTS = frozenset({TrialRated, TrialFailed, RetestRated, RetestFailed})


class ItemEnrolled(ItemEvent):
    """An item joined a round. If `revision` is new, that revision starts with the same content.

    `ratings` is how many people must finish rating the item. If only some people's ratings count
    towards that, `raters` names them.
    """

    topic = "item.enrolled.v1"
    clear_text = ("round", "raters")
    rubric_version: int
    round: str
    ratings: int
    raters: list[str] | None = None


class ItemFound(ItemEvent):
    """One record in a search's file is this paper.

    - `search`: A digest that is the same for every copy of the file.
    - `record`: The record's place in the file, from 1. Earlier releases stored neither this nor the
      fields below.
    - `mark`: A short digest that identifies the record in any copy of the file.
    - `ids`: The record's ids. The first is the one that it would have as a paper of its own.
    - `content`, `ground`: For a duplicate, its own content, from which the paper takes the fields
      that it lacks, and why the two were matched.
    - `suspects`: Other papers that the record may be, each with the reason.
    - `restates`: The position at which an earlier release recorded the same record, which counts
      only once.
    """

    topic = "item.found.v1"
    free_text = ItemSubmitted.free_text
    clear_text = ("search", "file", "mark", "ids", "ground", "suspects", *ItemSubmitted.clear_text)
    rubric_version: int
    search: str
    file: str
    record: int | None = None
    mark: str | None = None
    ids: list[str] | None = None
    content: Content | None = None
    ground: str | None = None
    suspects: dict[str, str] | None = None
    restates: int | None = None


class ItemAdvanced(ItemEvent):
    """An item came on from `stage`, the stage before this one, which approved it."""

    topic = "item.advanced.v1"
    clear_text = ("stage",)
    rubric_version: int
    stage: str


class FactualityRecorded(ItemEvent):
    """A verifier scored an answer from 0 to 1. This decides the next action, and not the status.

    `supported`, `refuted` and `unclear` list the answer's facts, by what the verifier found.
    """

    topic = "factuality.recorded.v1"
    free_text = {"note": blanks.words} | {f"{kind}.*": blanks.words for kind in FACTS}

    score: float
    note: str | None = None
    supported: list[str] | None = None
    refuted: list[str] | None = None
    unclear: list[str] | None = None


class LegacyVerdictRecorded(ItemEvent):
    """An import gave a judge's verdict with no scores. It stands under every rubric version."""

    topic = "rating.legacy.v1"
    free_text = _REMARKS
    clear_text = ("rater",)
    rubric_version: int
    rater: str
    verdict: Verdict
    note: str | None = None
    details: dict[str, Any] | None = None


class RatingRetracted(ItemEvent):
    """Everything that a rater had said about this revision was taken back.

    If the Senate ruled that the rating be redone, `case` is its case, and `status_before` is the
    item's status until then.
    """

    topic = "rating.retracted.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("rater", "case")
    rater: str
    reason: str
    case: str | None = None
    status_before: Status | None = None


class EventsWithdrawn(ItemEvent):
    """The item's events at these `positions` no longer count.

    `revisions` lists any revisions that go with them, in rising order. The revisions that are left
    are numbered again from 1. `number` is the import that was withdrawn, or else `case` is the
    Senate's case that ruled so.
    """

    topic = "item.withdrawn.v1"
    free_text = {"reason": blanks.words}
    clear_text: ClassVar[tuple[str, ...]] = ("case",)
    positions: list[int]
    revisions: list[int] | None = None
    reason: str
    number: int | None = None
    case: str | None = None


class FlagRaised(ItemEvent):
    """A flag was opened on an item.

    If a ruling raised it, `case` is the Senate's case, and `doubted` names the raters whose ratings
    it doubted.
    """

    topic = "flag.raised.v1"
    free_text = {"note": blanks.reason}
    clear_text = ("case", "doubted")
    reason: FlagReason
    note: str
    case: str | None = None
    doubted: list[str] | None = None

    def has_authored_text(self) -> bool:
        return self.reason == "manual"


class FlagRemarked(ItemEvent):
    """Someone flagged an item whose `manual` flag was open. Their note is added to that flag."""

    topic = "flag.remarked.v1"
    free_text = {"note": blanks.words}
    note: str


class FlagClosed(ItemEvent):
    """A flag closed because its cause has gone.

    A reconciliation closes flags without this event.
    """

    topic = "flag.closed.v1"
    reason: FlagReason


class ItemReconciled(ItemEvent):
    """Someone gave the final word on an item: a verdict, final scores or both. Its flags close."""

    topic = "item.reconciled.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("scores",)
    rubric_version: int
    reason: str
    verdict: Verdict | None = None
    scores: Scores | None = None


class ItemMoved(ItemEvent):
    """A later version of the rubric now decides this revision."""

    topic = "item.moved.v1"
    rubric_version: int


class ItemHeld(ItemEvent):
    """The ratings do not fit this later rubric version. The item keeps its own until re-rated."""

    topic = "item.held.v1"
    rubric_version: int


class ItemTagged(ItemEvent):
    """Some of an item's tags changed, for all its revisions. An empty value removes that tag."""

    topic = "item.tagged.v1"
    clear_text = ("tags",)
    # The version that the item has, or gets if this event creates it.
    rubric_version: int
    tags: dict[str, str]
