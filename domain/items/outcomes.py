"""What a review reports of one revision: why it was rejected, and how a conflict on it ended."""

from typing import Any, Literal, NamedTuple

from verdict_ledger.domain.items.events import (
    FlagClosed,
    FlagRaised,
    ItemMoved,
    ItemReconciled,
    LegacyVerdictRecorded,
    Rating,
    RatingRetracted,
)
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import counting_raters, reconciled_scores, status_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Label, label_text, labels_in
from verdict_ledger.domain.rubrics.scoring import Scorer

Ending = Literal["open", "reconciled", "rerated", "retracted", "amended", "other"]
_ENDINGS: tuple[tuple[Any, Ending], ...] = (
    (ItemReconciled, "reconciled"),
    (Rating | LegacyVerdictRecorded, "rerated"),
    (RatingRetracted, "retracted"),
    (ItemMoved, "amended"),
)


class Conflict(NamedTuple):
    """A disagreement between a revision's raters, and how it ended."""

    # False if the raters only differed on scores, under a rubric that needs consensus.
    on_verdict: bool
    ending: Ending
    ended_by: Record[Any] | None
    # Whether it arose from a rating that contradicts an earlier reconciliation.
    late: bool


def reason_dimensions(scorer: Scorer) -> list[str]:
    """The nominal dimensions that are asked for when a clause of the approval rule fails."""
    return [
        name
        for name, condition in scorer.conditions.items()
        if scorer.scales[name].dimension.type == "nominal"
        and any(_fails(scorer, on, x) for on, given in condition.items() for x in labels_in(given))
    ]


def _fails(scorer: Scorer, name: str, label: Label) -> bool:
    if (required := scorer.rubric.approve.get(name)) is None:
        return False
    if isinstance(required, list) or not (scale := scorer.scales[name]).ordered:
        return label not in labels_in(required)
    return scale.height(label) < scale.height(required)


def reasons_for(revision: Revision) -> set[str]:
    """The reason for rejection in the final scores, or else every reason that a rater gave.

    Scores are read under the version that decides the revision, and not under one that it awaits.
    """
    scorer, final = revision.scorer, reconciled_scores(revision)
    names = reason_dimensions(scorer)
    for assessments in ([final] if final else [], [r.current for r in counting_raters(revision)]):
        first_reasons = (
            next((n for n in names if n in assessment.scores), None) for assessment in assessments
        )
        given = {
            label_text(assessment.scores[name])
            for assessment, name in zip(assessments, first_reasons, strict=True)
            if name and assessment.scores[name] != scorer.scales[name].not_applicable
        }
        if given:
            return given
    return set()


def conflict_on(item: Item, revision: Revision) -> Conflict | None:
    """The revision's conflict, if it had one.

    Raters who differed several times count as one conflict, which ends as the last one ended.
    """
    kinds = ("verdicts_differ", "score_gap")[: 1 + bool(revision.scorer.policy.consensus)]
    flags = [flag for flag in revision.flags if flag.raised.event.reason in kinds]
    disputed = status_of(revision) == "disputed"
    if not (flags or disputed):
        return None
    on_verdict = any(flag.raised.event.reason == "verdicts_differ" for flag in flags) or (
        disputed and {"approved", "rejected"} <= {r.verdict for r in revision.raters.values()}
    )
    late = bool(flags) and any(
        isinstance(record.event, ItemReconciled) and record.event.revision == revision.number
        for record in item.records
        if record.position < flags[-1].raised.position
        # Two papers that were merged had each been reconciled on their own.
        and bool(record.carried_from) == bool(flags[-1].raised.carried_from)
    )
    closings = [flag.closed for flag in flags if flag.closed]
    if disputed or len(closings) < len(flags):
        return Conflict(on_verdict, "open", None, late)
    last = max(record.position for record in closings)
    cause = next(
        record
        for record in reversed(item.records)
        if record.position <= last and not isinstance(record.event, FlagClosed | FlagRaised)
    )
    ending: Ending = next((e for kind, e in _ENDINGS if isinstance(cause.event, kind)), "other")
    return Conflict(on_verdict, ending, cause, late)
