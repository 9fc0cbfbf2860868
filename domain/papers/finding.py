"""Recording that a search's record is a certain paper."""

from typing import Any

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Find
from verdict_ledger.domain.items.events import ItemFound
from verdict_ledger.domain.items.papers import filled
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record


def find(item: Item, command: Find) -> ItemFound | None:
    """The event that records a search's record on its paper, or None if that adds nothing."""
    if command.origin is None:
        raise InvalidInput("A search's record comes only from a file.")
    check_content(command.content)
    if item.records_by(_which_record)[command.search, command.mark]:
        return None
    content = item.latest.content if item.revisions else None
    # If an earlier release made the paper from this very record, the paper may hold all of it.
    made_the_paper = command.restates and command.ids == [item.id] and not command.ground
    if made_the_paper and content and filled(content, command.content) is content:
        return None
    revision, version = item.place
    return ItemFound(
        revision=revision,
        rubric_version=version,
        search=command.search,
        file=command.origin.file,
        record=command.record,
        mark=command.mark,
        ids=command.ids,
        # A paper's first record carries no content, since the next event submits that text.
        content=content and command.content,
        ground=command.ground,
        suspects=command.suspects,
        restates=command.restates,
    )


def _which_record(record: Record[Any]) -> tuple[str, str | None] | None:
    event = record.event
    return (event.search, event.mark) if type(event) is ItemFound else None
