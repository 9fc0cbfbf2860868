"""A person's word that two papers are one. It is carried out in each stage of their review."""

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

# An event for an item, or a record of another item that is to be copied to it. The caller folds
# each into its item before it asks for the next.
Step = tuple[Item, events.ItemEvent | Record[Any]]
# These are about the paper, whichever revision it was at.
_OF_THE_PAPER = (events.ItemFound, events.ItemAdvanced, PaperJoined, PapersSeparated)
_CONFLICTS = ("verdicts_differ", "score_gap")
_BY_A_RATER = (events.Rating, events.LegacyVerdictRecorded, events.RatingRetracted)


def merge(stages: Sequence[tuple[Item, Item]], reason: str) -> Iterator[Step]:
    """`stages` has, for each stage, the paper that stays and the one that goes into it."""
    contents = (kept.latest.content for kept, _ in stages if kept.revisions)
    text = next(filter(None, contents), None)
    for kept, gone in stages:
        if gone.revisions:
            yield from _join(kept, gone, text, reason)
            # This comes last, so that a gap in the positions marks the end of what it brought.
            yield (
                gone,
                PaperMerged(
                    revision=gone.latest.number,
                    positions=[record.position for record in gone.records],
                    revisions=[revision.number for revision in gone.revisions],
                    reason=reason,
                    other=kept.id,
                ),
            )


def _join(kept: Item, gone: Item, text: Content | None, reason: str) -> Iterator[Step]:
    """`text` is the kept paper's, for a stage that only the other had reached."""
    theirs = gone.latest
    number, version = kept.place if kept.revisions else (1, theirs.version)
    where: dict[str, Any] = {"revision": number, "rubric_version": version}
    citation = theirs.content if paper_of(theirs.content) else None
    yield kept, PaperJoined(**where, other=gone.id, reason=reason, content=citation)
    ours = kept.latest
    if not ours.content and (text := text or theirs.content):
        yield kept, events.ItemSubmitted(**where, content=text)
    words = _final_word(ours), _final_word(theirs)
    are_at_odds = words[0] != words[1] and all(status in VERDICTS for status, _ in words)
    for record in [*_to_carry(gone, ours)]:
        if type(record.event) is events.FlagRaised and record.event.reason == "manual":
            record = replace(record, event=_doubt(ours, record.event))
        yield kept, copy_of(record, number)
    if theirs.awaits and not ours.awaits and ours.version < theirs.awaits:
        yield kept, events.ItemHeld(revision=number, rubric_version=theirs.awaits)
    yield from ((kept, event) for event in consequences(ours))
    # The later word wins, so two decisions can differ where no two raters now do.
    if are_at_odds and "verdicts_differ" not in ours.open_flags:
        note = f"It was merged with {gone.id}, and the two had been decided differently"
        yield kept, _doubt(ours, events.FlagRaised(revision=number, reason="manual", note=note))


def _final_word(revision: Revision) -> tuple[Status, Scores]:
    """Its status and, where raters must agree on every answer, its final scores."""
    final = reconciled_scores(revision) if revision.scorer.policy.consensus else None
    return status_of(revision), final.scores if final else {}


def _doubt(revision: Revision, flag: events.FlagRaised) -> events.ItemEvent:
    """Only one flag that was raised by hand can be open, and any other is a remark on it."""
    if "manual" in revision.open_flags:
        return events.FlagRemarked(revision=flag.revision, note=flag.note)
    return flag


def _to_carry(gone: Item, ours: Revision) -> Iterator[Record[Any]]:
    """What counts for the paper that goes. Its earlier revisions and its trials stay behind."""
    theirs = gone.latest
    flags: list[Record[Any]] = []
    for flag in theirs.flags:
        reason = flag.raised.event.reason
        if reason == "manual" and not flag.closed:
            flags += [flag.raised, *flag.remarks]
        elif reason in _CONFLICTS and flag.closed and reason not in ours.open_flags:
            # The methods section counts a conflict that was settled. An open one is raised anew.
            flags += [flag.raised, flag.closed]
    flagged = {record.position for record in flags}
    standing = {r.position for rater in theirs.raters.values() for r in rater.ratings}
    for record in gone.records:
        event = record.event
        if type(event) is events.ItemFound and not event.ids:
            # An earlier release's record is known by the id of the item that it was on.
            yield replace(record, event=event.model_copy(update={"ids": [gone.id]}))
        elif isinstance(event, _OF_THE_PAPER):
            yield record
        elif isinstance(event, _BY_A_RATER) and event.revision == theirs.number:
            # A retraction or a bare verdict would wipe out what the same rater has said here.
            if event.rater not in ours.raters:
                yield record
            elif record.position in standing:
                _check_kind(ours, record.event)
                yield record
        elif record.position in flagged or (
            type(event) is events.ItemReconciled and event.revision == theirs.number
        ):
            yield record
        elif type(event) is events.ItemTagged:
            lacking = (name for name in event.tags if not spelling_among(name, ours.tags))
            if tags := {name: theirs.tags[name] for name in lacking if name in theirs.tags}:
                yield replace(record, event=event.model_copy(update={"tags": tags}))


def _check_kind(ours: Revision, rating: events.Rating) -> None:
    if (kind := ours.raters[rating.rater].kind) != rating.kind:
        raise Refused(
            f"{rating.rater!r} rated one of them as a {kind} and the other as a {rating.kind}. "
            "Retract one of those ratings first."
        )


def copy_of(record: Record[Any], revision: int) -> Record[Any]:
    event = record.event.model_copy(update={"revision": revision})
    return replace(record, event=event, carried_from=record.given_at)
