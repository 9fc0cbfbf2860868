"""Merging two papers that a person found to be one, in each stage of their review."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import reconciled_scores, status_of
from verdict_ledger.domain.papers.events import PaperJoined, PaperMerged, PapersSeparated
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Scores, Status
from verdict_ledger.domain.rubrics.scoring import VERDICTS

# An item, with either a new event for it or another item's record to copy to it. The caller must
# apply each step before it asks for the next.
MergeStep = tuple[Item, events.ItemEvent | Record[Any]]
# These events are about the paper as a whole, so they are copied from every revision.
_OF_THE_PAPER = (events.ItemFound, events.ItemAdvanced, PaperJoined, PapersSeparated)
_CONFLICTS = ("verdicts_differ", "score_gap")
_BY_A_RATER = (events.Rating, events.LegacyVerdictRecorded, events.RatingRetracted)


def merge(stages: Sequence[tuple[Item, Item]], reason: str) -> Iterator[MergeStep]:
    """`stages` has, for each stage, the paper that is kept and the one that is merged into it."""
    contents = (kept.latest.content for kept, _ in stages if kept.revisions)
    text = next(filter(None, contents), None)
    for kept, absorbed in stages:
        if absorbed.revisions:
            yield from _join(kept, absorbed, text, reason)
            # This event comes last, and in the other stream. So a gap in the kept paper's positions
            # marks the end of what the merge copied, which `undo_merge` relies on.
            yield (
                absorbed,
                PaperMerged(
                    revision=absorbed.latest.number,
                    positions=[record.position for record in absorbed.records],
                    revisions=[revision.number for revision in absorbed.revisions],
                    reason=reason,
                    other=kept.id,
                ),
            )


def _join(kept: Item, absorbed: Item, text: Content | None, reason: str) -> Iterator[MergeStep]:
    """Copy one paper into the other, in one stage.

    `text` is the kept paper's content, for a stage that only the absorbed paper had reached.
    """
    absorbed_revision = absorbed.latest
    number, version = kept.place if kept.revisions else (1, absorbed_revision.version)
    where: dict[str, Any] = {"revision": number, "rubric_version": version}
    citation = absorbed_revision.content if paper_of(absorbed_revision.content) else None
    yield kept, PaperJoined(**where, other=absorbed.id, reason=reason, content=citation)
    kept_revision = kept.latest
    if not kept_revision.content and (text := text or absorbed_revision.content):
        yield kept, events.ItemSubmitted(**where, content=text)
    decisions = _decision(kept_revision), _decision(absorbed_revision)
    decided_differently = decisions[0] != decisions[1] and all(
        status in VERDICTS for status, _ in decisions
    )
    for record in [*_to_carry(absorbed, kept_revision)]:
        if type(record.event) is events.FlagRaised and record.event.reason == "manual":
            record = replace(record, event=_flag_or_remark(kept_revision, record.event))
        yield kept, copy_of(record, number)
    if (
        absorbed_revision.awaits
        and not kept_revision.awaits
        and kept_revision.version < absorbed_revision.awaits
    ):
        yield kept, events.ItemHeld(revision=number, rubric_version=absorbed_revision.awaits)
    yield from ((kept, event) for event in consequences(kept_revision))
    # The later decision stands, so the two decisions may have differed although no two raters now
    # do. Flag that too.
    if decided_differently and "verdicts_differ" not in kept_revision.open_flags:
        note = f"It was merged with {absorbed.id}, and the two had been decided differently"
        yield (
            kept,
            _flag_or_remark(
                kept_revision, events.FlagRaised(revision=number, reason="manual", note=note)
            ),
        )


def _decision(revision: Revision) -> tuple[Status, Scores]:
    """A revision's status and, if raters must agree on every answer, its final scores."""
    final = reconciled_scores(revision) if revision.scorer.policy.consensus else None
    return status_of(revision), final.scores if final else {}


def _flag_or_remark(revision: Revision, flag: events.FlagRaised) -> events.ItemEvent:
    """Only one manual flag can be open at a time, so a second becomes a remark on the first."""
    if "manual" in revision.open_flags:
        return events.FlagRemarked(revision=flag.revision, note=flag.note)
    return flag


def _to_carry(absorbed: Item, kept_revision: Revision) -> Iterator[Record[Any]]:
    """The events of the absorbed paper to copy. Its earlier revisions and trials stay behind."""
    absorbed_revision = absorbed.latest
    flags: list[Record[Any]] = []
    for flag in absorbed_revision.flags:
        reason = flag.raised.event.reason
        if reason == "manual" and not flag.closed:
            flags += [flag.raised, *flag.remarks]
        elif reason in _CONFLICTS and flag.closed and reason not in kept_revision.open_flags:
            # The methods section counts a conflict that was settled. An open one is raised anew.
            flags += [flag.raised, flag.closed]
    flagged = {record.position for record in flags}
    counting = {r.position for rater in absorbed_revision.raters.values() for r in rater.ratings}
    for record in absorbed.records:
        event = record.event
        if type(event) is events.ItemFound and not event.ids:
            # An earlier release's record is known by the id of the item that it was on.
            yield replace(record, event=event.model_copy(update={"ids": [absorbed.id]}))
        elif isinstance(event, _OF_THE_PAPER):
            yield record
        elif isinstance(event, _BY_A_RATER) and event.revision == absorbed_revision.number:
            # If the rater has also rated the kept paper, copy only ratings that count. A retraction
            # or a verdict with no scores would wipe out their other rating.
            if event.rater not in kept_revision.raters:
                yield record
            elif record.position in counting:
                _check_kind(kept_revision, record.event)
                yield record
        elif record.position in flagged or (
            type(event) is events.ItemReconciled and event.revision == absorbed_revision.number
        ):
            yield record
        elif type(event) is events.ItemTagged:
            lacking = (name for name in event.tags if not spelling_among(name, kept_revision.tags))
            if tags := {
                name: absorbed_revision.tags[name]
                for name in lacking
                if name in absorbed_revision.tags
            }:
                yield replace(record, event=event.model_copy(update={"tags": tags}))


def _check_kind(kept_revision: Revision, rating: events.Rating) -> None:
    if (kind := kept_revision.raters[rating.rater].kind) != rating.kind:
        raise Refused(
            f"{rating.rater!r} rated one of them as a {kind} and the other as a {rating.kind}. "
            "Retract one of those ratings first."
        )


def copy_of(record: Record[Any], revision: int) -> Record[Any]:
    event = record.event.model_copy(update={"revision": revision})
    return replace(record, event=event, carried_from=record.given_at)
