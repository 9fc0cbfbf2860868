"""Passing an item on from the stage that approved it."""

from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.items.commands import Advance
from verdict_ledger.domain.items.events import (
    FlagClosed,
    FlagRaised,
    ItemAdvanced,
    ItemEvent,
    ItemReconciled,
)
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.state import AdoptedRubrics


def stage_before(rubric: Rubric, adopted: AdoptedRubrics) -> str:
    """The name of the rubric that this one follows. Refuses if that cannot pass items on."""
    if (before := rubric.follows) is None:
        raise Refused(
            f"Rubric {rubric.name!r} follows no other. Name the stage that items go on to, "
            'whose file says follows = "RUBRIC".'
        )
    if not adopted.rubrics[before][-1].rubric.approve:
        raise Refused(f"Rubric {before!r} has no approval rule, so it passes nothing on.")
    return before


def advance_of(earlier: Item, rubric: str) -> Advance:
    """The command that brings an item of an earlier stage on to the stage `rubric`."""
    revision, content = earlier.latest, earlier.latest.content
    return Advance(
        rubric=rubric,
        item=earlier.id,
        stage=earlier.rubric,
        status=status_of(revision),
        changed_at=earlier.position,
        content=content and content.without(content.erased()),
        tags=dict(revision.tags) or None,
    )


def advance(item: Item, command: Advance) -> ItemEvent | None:
    """Bring a newly approved item on, or flag one that came earlier and has lost its approval."""
    approved, (revision, version) = command.status == "approved", item.place
    if not any(
        type(r.event) is ItemAdvanced and r.event.stage == command.stage for r in item.records
    ):
        return (
            ItemAdvanced(revision=revision, rubric_version=version, stage=command.stage)
            if approved
            else None
        )
    if "lost_approval" in item.latest.open_flags:
        return FlagClosed(revision=revision, reason="lost_approval") if approved else None
    if approved or _reconciled_since(item, command.changed_at):
        return None
    note = f"It was advanced from {command.stage}, where it is now {command.status}"
    return FlagRaised(revision=revision, reason="lost_approval", note=note)


def _reconciled_since(item: Item, since: int) -> bool:
    """Whether a reconciler closed a `lost_approval` flag after this position.

    If so, the flag is not raised again until the item changes in the earlier stage.
    """
    closings = (f.closed for f in item.latest.flags if f.raised.event.reason == "lost_approval")
    return any(c and isinstance(c.event, ItemReconciled) and c.position > since for c in closings)
