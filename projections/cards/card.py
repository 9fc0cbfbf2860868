"""An item's card. It is worked out from the item's events, and reads no table."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from verdict_ledger.domain.exact import approximate
from verdict_ledger.domain.items.content import Content, TextKind, gist_of
from verdict_ledger.domain.items.events import (
    Failure,
    FlagReason,
    JudgeFailed,
    JudgeRuled,
    Provenance,
)
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.papers import Paper, paper_of
from verdict_ledger.domain.items.reconciling import contradicts_itself
from verdict_ledger.domain.items.revisions import changed_after_rating
from verdict_ledger.domain.items.state import Flag, Item, Rater, Revision
from verdict_ledger.domain.items.status import (
    LEGACY_SCORES,
    composite_of,
    composite_of_rater,
    is_mean_nobody_gave,
    kind_of_text,
    status_of,
)
from verdict_ledger.domain.judges.versions import settings_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import CardStatus, Kind, Scores, Verdict
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.documents.quotation import Quotation, quotation_of


@dataclass(frozen=True, slots=True)
class Call:
    """A summary of a call to a judge. The event, in `why` or the log, has the prompt and reply.

    `endpoint` is None for a pipeline's own judge. `attempts` is 2 if the first reply needed repair,
    and the tokens and `seconds` are totals over the attempts.
    """

    endpoint: str | None
    served_model: str | None
    settings: dict[str, Any]
    prompt_id: str | None
    attempts: int
    prompt_tokens: int | None
    completion_tokens: int | None
    seconds: float | None
    system_fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class CardFailure:
    """A judge's last call, which gave no rating.

    `failure` is `unusable`, `refused`, `cut_off` or `no_reply`, and `detail` says more.
    """

    rater: str
    model: str | None
    failure: Failure
    detail: str
    call: Call | None
    position: int


@dataclass(frozen=True, slots=True)
class CardRating:
    """One rater's latest scores on an item, and the verdict that the rubric gives them.

    - `missing`: The dimensions that this rater must still score to have a verdict.
    - `legacy`: True for a verdict that came with no scores. If it approves, `scores` are imputed.
    - `stated_verdict`, `stated_composite`: What a judge itself said. They decide nothing.
    - `positions`: Those of the events that gave these scores.
    - `rubric_version`: The version that the rater saw, which is not always the one that decides.
    """

    rater: str
    kind: Kind
    verdict: Verdict | None
    composite: float | None
    composite_text: str | None
    scores: Scores
    missing: list[str]
    legacy: bool
    stated_verdict: Verdict | None
    stated_composite: float | None
    model: str | None
    note: str | None
    details: dict[str, Any]
    call: Call | None
    positions: list[int]
    rubric_version: int | None = None


@dataclass(frozen=True, slots=True)
class CardRemark:
    """A note that someone added to an open `manual` flag."""

    by: str
    note: str
    position: int


@dataclass(frozen=True, slots=True)
class CardFlag:
    """A flag on an item, open or closed.

    `position` is where it was raised, and `closed_at` where it was closed. `note` describes the
    ratings as they were when it was raised. If a ruling raised it, `case` is the Senate's case, and
    `by` is whoever cast the deciding vote.
    """

    reason: FlagReason
    open: bool
    note: str
    by: str
    position: int
    closed_at: int | None
    remarks: list[CardRemark] = field(default_factory=list)
    case: str | None = None


@dataclass(frozen=True, slots=True)
class CardReconciliation:
    """The final word on an item: a stated verdict, final scores or both.

    `contradicted` is true if the final scores alone would give the other verdict.
    """

    by: str
    reason: str
    verdict: Verdict | None
    scores: Scores | None
    position: int
    recorded_at: datetime
    contradicted: bool = False


@dataclass(frozen=True, slots=True)
class Card:
    """An item's text, ratings, flags and status, on its latest revision.

    - `composite`: That of the reconciled scores, or else the mean of the raters' composites.
      `composite_is_mean` is true for a mean that none of them gave.
    - `composite_text`: The composite rounded for display. It has more digits where rounding would
      hide which side of a threshold it is on.
    - `needs_rerating`: The later rubric version that the item must be re-rated for, if any.
    - `failures`: The judges whose last call failed.
    - `position`: That of the item's last event, apart from events in trials.
    - `changed_after_rating`: Which of `source`, `details` and `abstract` changed after the ratings
      or the reconciliation that stand.
    - `text_kind`: What to call the text: `claim`, `answer` or `text`.
    - `paper_excluded`: Whether the paper that a claim's source names is rejected or withdrawn. It
      is None on a receipt, and for a blind rater.
    """

    item: str
    status: CardStatus
    composite: float | None
    composite_text: str | None
    rubric: str
    rubric_version: int
    needs_rerating: int | None
    revision: int
    text: str | None
    evidence: str | None
    requirement: str | None
    query: str | None
    plan: list[dict[str, Any]] | None
    source: str | None
    details: dict[str, Any]
    ratings: list[CardRating]
    failures: list[CardFailure]
    factuality: float | None
    flags: list[CardFlag]
    reconciliation: CardReconciliation | None
    position: int
    tags: dict[str, str] = field(default_factory=dict)
    paper: Paper | None = None
    composite_is_mean: bool = False
    changed_after_rating: list[str] = field(default_factory=list)
    messages: list[dict[str, Any]] | None = None
    text_kind: TextKind = "text"
    quotation: Quotation = field(default_factory=Quotation)
    paper_excluded: bool | None = None

    @property
    def gist(self) -> str | None:
        return gist_of(self.query, self.text, self.messages)


def card_of(item: Item) -> Card:
    if item.withdrawn:
        return _withdrawn(item)
    revision = item.latest
    content, composite = revision.content or Content(), composite_of(revision)
    return Card(
        item=item.id,
        status=status_of(revision),
        composite=approximate(composite),
        composite_text=None if composite is None else revision.scorer.show(composite),
        rubric=item.rubric,
        rubric_version=revision.version,
        needs_rerating=revision.awaits,
        revision=revision.number,
        text=content.text,
        evidence=content.evidence,
        requirement=content.requirement,
        query=content.query,
        plan=content.plan,
        source=content.source,
        details=content.details or {},
        ratings=[_rating(rater, revision.scorer) for rater in revision.raters.values()],
        failures=[_failure(record) for record in revision.failures.values()],
        factuality=revision.factuality,
        flags=[_flag(flag) for flag in revision.flags],
        reconciliation=_reconciliation(revision),
        position=item.position,
        tags=dict(sorted(revision.tags.items())),
        paper=paper_of(content),
        composite_is_mean=is_mean_nobody_gave(revision, composite),
        changed_after_rating=changed_after_rating(item),
        messages=content.messages,
        text_kind=kind_of_text(revision),
        quotation=quotation_of(revision),
    )


def _withdrawn(item: Item) -> Card:
    """A withdrawn item's card keeps its last content, so that a reader can tell what it was."""
    last = card_of(as_it_was(item, item.position - 1))
    return replace(
        last,
        status="withdrawn",
        composite=None,
        composite_text=None,
        composite_is_mean=False,
        needs_rerating=None,
        ratings=[],
        failures=[],
        factuality=None,
        flags=[],
        reconciliation=None,
        position=item.position,
        changed_after_rating=[],
    )


def _rating(rater: Rater, scorer: Scorer) -> CardRating:
    records = [rater.legacy] if rater.legacy else rater.ratings
    last, composite = records[-1].event, composite_of_rater(rater)
    imputed = LEGACY_SCORES if rater.verdict == "approved" else {}
    return CardRating(
        rater=rater.name,
        kind=rater.kind,
        verdict=rater.verdict,
        composite=approximate(composite),
        composite_text=None if composite is None else scorer.show(composite),
        scores=dict(imputed if rater.legacy else rater.current.scores),
        missing=[] if rater.legacy else list(rater.current.missing),
        legacy=rater.legacy is not None,
        stated_verdict=last.stated_verdict if isinstance(last, JudgeRuled) else None,
        stated_composite=last.stated_composite if isinstance(last, JudgeRuled) else None,
        model=getattr(last, "model", None),
        note=last.note,
        details=last.details or {},
        call=call_of(getattr(last, "provenance", None)),
        positions=[record.position for record in records],
        rubric_version=last.rubric_version,
    )


def _failure(record: Record[JudgeFailed]) -> CardFailure:
    event = record.event
    call = call_of(event.provenance)
    return CardFailure(event.rater, event.model, event.failure, event.detail, call, record.position)


def call_of(provenance: Provenance | None) -> Call | None:
    if provenance is None:
        return None
    exchanges = provenance.exchanges
    times = [exchange.seconds for exchange in exchanges if exchange.seconds is not None]
    return Call(
        provenance.endpoint,
        exchanges[-1].served_model if exchanges else None,
        settings_of(provenance),
        provenance.prompt_id,
        len(exchanges),
        sum(exchange.prompt_tokens or 0 for exchange in exchanges) or None,
        sum(exchange.completion_tokens or 0 for exchange in exchanges) or None,
        sum(times) if times else None,
        exchanges[-1].system_fingerprint if exchanges else None,
    )


def _flag(flag: Flag) -> CardFlag:
    raised, closed_at = flag.raised, flag.closed.position if flag.closed else None
    event = raised.event
    remarks = [CardRemark(each.by, each.event.note, each.position) for each in flag.remarks]
    return CardFlag(
        event.reason,
        not closed_at,
        event.note,
        raised.by,
        raised.position,
        closed_at,
        remarks,
        event.case,
    )


def _reconciliation(revision: Revision) -> CardReconciliation | None:
    if (record := revision.reconciliation) is None:
        return None
    event, when = record.event, datetime.fromisoformat(record.recorded_at)
    return CardReconciliation(
        record.by,
        event.reason,
        event.verdict,
        event.scores,
        record.position,
        when,
        contradicts_itself(revision),
    )
