"""Passing an item on from the stage that approved it."""

from verdict_ledger.domain.items.commands import Advance
from verdict_ledger.domain.items.events import (
    FlagClosed,
    FlagRaised,
    ItemAdvanced,
    ItemEvent,
    ItemReconciled,
)
from verdict_ledger.domain.items.state import Item


def advance(item: Item, command: Advance) -> ItemEvent | None:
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
    if approved or _was_settled(item, command.changed_at):
        return None
    note = f"It was advanced from {command.stage}, where it is now {command.status}"
    return FlagRaised(revision=revision, reason="lost_approval", note=note)


def _was_settled(item: Item, since: int) -> bool:
    """A reconciler who has seen the flag is not asked again until the earlier stage changes."""
    closings = (f.closed for f in item.latest.flags if f.raised.event.reason == "lost_approval")
    return any(c and isinstance(c.event, ItemReconciled) and c.position > since for c in closings)
