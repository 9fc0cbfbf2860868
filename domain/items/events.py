"""The events of one item's stream. Each names the revision that its author saw."""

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
    revision: int


class ItemSubmitted(ItemEvent):
    """An item's first content, or a new source or details for the same substance."""

    topic = "item.submitted.v1"
    free_text = {f"content.{name}": blank for name, blank in BLANKS.items()}
    clear_text = ("content.requirement",)
    rubric_version: int
    content: Content


class ItemRevised(ItemSubmitted):
    topic = "item.revised.v1"


class Rating(ItemEvent):
    """Raw scores, on the scales of the named rubric version."""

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
    # The round that an import named.
    round: str | None = None
    # The status of each aspect of the revision's plan, in its order, where one was given.
    aspects: list[AspectStatus | None] | None = None


class RaterScored(Rating):
    topic = "rating.scored.v1"
    kind = "human"
    # False if its rater could see what others said, as after recording that they had finished.
    blind: bool | None = None


class Exchange(BaseModel):
    """One call to a model, exactly as it was sent and answered."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    messages: list[dict[str, Any]]
    reply: str | None = None
    finish_reason: str | None = None
    # The model as the server named it, which may be more exact than the name that was asked for.
    served_model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float | None = None
    # How the server named its own set-up. It changes too often to be part of a judge's version.
    system_fingerprint: str | None = None


class Provenance(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # None for a pipeline's own judge, which the ledger did not call over HTTP.
    endpoint: str | None = None
    # Everything in the request apart from the model and the messages.
    settings: dict[str, Any]
    # A digest of the instructions, or a pipeline's name for them. It is the same from item to item.
    prompt_id: str | None = None
    # Two if the first reply needed repair.
    exchanges: list[Exchange]
    # The digests of the documents that the ledger showed it, whole or as a passage.
    documents: list[str] | None = None


class JudgeRuled(Rating):
    topic = "rating.judged.v1"
    free_text = _REMARKS | _EXCHANGES
    clear_text = (*Rating.clear_text, *_CALL)
    kind = "judge"
    stated_verdict: Verdict | None = None
    stated_composite: float | None = None
    provenance: Provenance | None = None


class JudgeFailed(ItemEvent):
    """A call that gave no rating. It says nothing about the item."""

    topic = "judge.failed.v1"
    free_text = {"detail": blanks.words} | _EXCHANGES
    clear_text = ("rater", "model", "run", *_CALL)

    rater: str
    failure: Failure
    detail: str
    model: str | None = None
    run: str | None = None
    provenance: Provenance | None = None


class TrialRated(ItemEvent):
    """A judge's scores on a trial's own rubric. It is no `Rating`, so nothing counts it."""

    topic = "trial.rated.v1"
    free_text = JudgeRuled.free_text
    clear_text = ("trial", "rater", "scores", "model", "run", *_CALL)
    trial: str
    rater: str
    scores: Scores
    # What the trial's rubric makes of the scores, so that an item folds without its trials.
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
    """A judge's or a person's scores in the retest that `trial` names."""

    topic = "retest.rated.v1"


class RetestFailed(TrialFailed):
    topic = "retest.failed.v1"


TrialEvent = TrialRated | TrialFailed


class ItemEnrolled(ItemEvent):
    """It joins a round. With a new revision's number, it starts that on the same content."""

    topic = "item.enrolled.v1"
    clear_text = ("round", "raters")
    rubric_version: int
    round: str
    # How many people must finish it, and whose ratings count towards that if not everyone's.
    ratings: int
    raters: list[str] | None = None


class ItemFound(ItemEvent):
    """One record of a search's results is this item."""

    topic = "item.found.v1"
    free_text = ItemSubmitted.free_text
    clear_text = ("search", "file", "mark", "ids", "ground", "suspects", *ItemSubmitted.clear_text)
    rubric_version: int
    search: str
    file: str
    # Earlier releases recorded none of the rest.
    # Its place in the file, from 1, and a short digest by which it is known in any copy of that.
    record: int | None = None
    mark: str | None = None
    # What the record was called: first the id that it would have as a paper of its own.
    ids: list[str] | None = None
    # Only for a duplicate: what it says, and why it was taken to be this paper.
    content: Content | None = None
    ground: str | None = None
    # The other papers that it may be, each with the reason.
    suspects: dict[str, str] | None = None
    # The position at which an earlier release recorded the same record, which counts only once.
    restates: int | None = None


class ItemAdvanced(ItemEvent):
    """It is the item of the same id in the stage before, which approved it."""

    topic = "item.advanced.v1"
    clear_text = ("stage",)
    rubric_version: int
    stage: str


class FactualityRecorded(ItemEvent):
    """A verifier's score for an answer, from 0 to 1. It steers the next action, not the status."""

    topic = "factuality.recorded.v1"
    free_text = {"note": blanks.words} | {f"{kind}.*": blanks.words for kind in FACTS}

    score: float
    note: str | None = None
    # The answer's facts, as the verifier found each.
    supported: list[str] | None = None
    refuted: list[str] | None = None
    unclear: list[str] | None = None


class LegacyVerdictRecorded(ItemEvent):
    """A verdict from before there were scores. No rubric re-decides it."""

    topic = "rating.legacy.v1"
    free_text = _REMARKS
    clear_text = ("rater",)
    rubric_version: int
    rater: str
    verdict: Verdict
    note: str | None = None
    details: dict[str, Any] | None = None


class RatingRetracted(ItemEvent):
    """Takes back all that the rater has said so far about this revision."""

    topic = "rating.retracted.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("rater", "case")
    rater: str
    reason: str
    # If the Senate ruled that the rating be redone: its case, and the item's status until then.
    case: str | None = None
    status_before: Status | None = None


class EventsWithdrawn(ItemEvent):
    """From here on, the item is as if some of its earlier events had never been recorded."""

    topic = "item.withdrawn.v1"
    free_text = {"reason": blanks.words}
    clear_text: ClassVar[tuple[str, ...]] = ("case",)
    positions: list[int]
    # The revisions that go with them, in rising order. Those that are left are numbered anew.
    revisions: list[int] | None = None
    reason: str
    # The import that is withdrawn, or else the Senate's case that ruled so.
    number: int | None = None
    case: str | None = None


class FlagRaised(ItemEvent):
    topic = "flag.raised.v1"
    free_text = {"note": blanks.reason}
    clear_text = ("case", "doubted")
    reason: FlagReason
    note: str
    # If a ruling raised this manual flag: the Senate's case, and whose ratings it doubted.
    case: str | None = None
    doubted: list[str] | None = None

    def in_own_words(self) -> bool:
        return self.reason == "manual"


class FlagRemarked(ItemEvent):
    """A further doubt, kept with the manual flag that is open."""

    topic = "flag.remarked.v1"
    free_text = {"note": blanks.words}
    note: str


class FlagClosed(ItemEvent):
    """The cause of a flag has gone. A reconciliation closes flags without this event."""

    topic = "flag.closed.v1"
    reason: FlagReason


class ItemReconciled(ItemEvent):
    topic = "item.reconciled.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("scores",)
    rubric_version: int
    reason: str
    verdict: Verdict | None = None
    scores: Scores | None = None


class ItemMoved(ItemEvent):
    """From here on, this rubric version decides the revision."""

    topic = "item.moved.v1"
    rubric_version: int


class ItemHeld(ItemEvent):
    """Its ratings do not fit this rubric version, so it keeps its own until it is re-rated."""

    topic = "item.held.v1"
    rubric_version: int


class ItemTagged(ItemEvent):
    """Sets some of the item's tags, for all its revisions. An empty value removes that tag."""

    topic = "item.tagged.v1"
    clear_text = ("tags",)
    # The version that the item has, or gets if this event creates it.
    rubric_version: int
    tags: dict[str, str]
