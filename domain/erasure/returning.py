"""Keeping erased text from coming back with an old file, or with a judge's late reply."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.erasure.texts import erased_parts
from verdict_ledger.domain.items.commands import (
    AboutRevision,
    Advance,
    ByJudge,
    Command,
    Find,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Provenance
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.research.catalogue import CatalogueRecorded, SourceDescribed
from verdict_ledger.domain.research.coverage import FACTS

# The fields of a command that hold free text other than content, each with its blank.
_REMARKS: dict[str, Callable[[Any], Any]] = {
    "note": blanks.words,
    "reason": blanks.words,
    "detail": blanks.words,
    "details": blanks.evaluation,
    **dict.fromkeys(FACTS, lambda facts: [blanks.ERASED] * len(facts)),
}


def without_erased(item: Item, command: Command) -> Command:
    """The command, less any text for a field that the item has had erased.

    If there is nothing to leave out, the very same object is returned.
    """
    if isinstance(command, Submit | Find | Advance) and not any(r.content for r in item.revisions):
        # Its text was withdrawn. If that was also erased, the item comes back as erased.
        return (
            _with_blanks(item, command) if command.origin or type(command) is Advance else command
        )
    if isinstance(command, Find):
        return _with_blanks(item, command)
    if isinstance(command, Submit):
        return _without_content(item, command) if command.origin else command
    erased: set[str | int] = set()
    if command.origin:
        # An import loses the field whichever rater's text was erased, since the same file may come
        # again under another rater's name.
        erased = _erased_fields([item])
    if isinstance(command, ByJudge) and command.provenance:
        content = revision_seen(item, command).content
        if content and content.erased():
            erased |= {"provenance"} if content.legible else {"provenance", *_REMARKS}
    return _without_remarks(command, erased)


def without_erased_elsewhere(stages: list[Item], command: Command) -> Command | None:
    """An import's command, less what the item's other stages have had erased.

    `stages` is the item in each stage that has it. None means that nothing is left to record.
    """
    this_stage = next((item for item in stages if item.rubric == command.rubric), None)
    others = [item for item in stages if item is not this_stage]
    command = _without_remarks(command, _erased_fields(others))
    attribute = "revision" if isinstance(command, AboutRevision) else "content"
    if not isinstance(given := getattr(command, attribute, None), Content):
        return command
    latest_contents = [item.latest.content for item in stages if item.revisions]
    erased = {
        name: blank
        for name, blank in _erased_content(others).items()
        if getattr(given, name)
        # What this stage has had erased itself is left to `without_erased`.
        and not (this_stage and name in _erased_content([this_stage]))
        # Text that `submit` has given since may go on to any stage.
        and all(getattr(given, name) != getattr(content, name, None) for content in latest_contents)
    }
    if not erased:
        return command
    remaining: Content | None = given.without(erased)
    if not (this_stage and this_stage.revisions) or isinstance(command, Find):
        # An item that is new to this stage needs some content, for its ratings and tags to join.
        remaining = given.model_copy(update=erased)
    elif remaining and remaining.is_empty:
        remaining = None
    if remaining is None and isinstance(command, Submit):
        if not command.tags:
            return None
        return Tag(
            rubric=command.rubric, item=command.item, origin=command.origin, tags=command.tags
        )
    changes: dict[str, Any] = {attribute: remaining}
    return replace(command, **changes)


def _erased_fields(items: list[Item]) -> set[str | int]:
    records = (record for item in items for record in item.erased)
    return {part.path[0] for record in records for part in erased_parts(record.event)}


def _erased_content(items: list[Item]) -> dict[str, Any]:
    """Each field of content that has been erased in any revision, with what it reads as."""
    return {
        name: getattr(content, name)
        for item in items
        for record in item.erased
        if isinstance(content := getattr(record.event, "content", None), Content)
        for name in content.erased()
    }


def _without_remarks(command: Command, erased: set[str | int]) -> Command:
    changes: dict[str, Any] = {
        name: blank(value)
        for name, blank in (_REMARKS | {"provenance": _without_exchanges}).items()
        if name in erased and (value := getattr(command, name, None)) and blank(value) != value
    }
    return replace(command, **changes) if changes else command


def _with_blanks(item: Item, command: Submit | Find | Advance) -> Command:
    """The command, with a blank in each field of content that the item has had erased."""
    content = command.content
    erased = {
        name: blank
        for name, blank in _erased_content([item]).items()
        if getattr(content, name, None)
    }
    return (
        replace(command, content=content.model_copy(update=erased))
        if content and erased
        else command
    )


def _without_content(item: Item, command: Submit) -> Submit:
    contents = [revision.content for revision in item.revisions if revision.content]
    given, latest = command.content, contents[-1] if contents else Content()
    erased = {
        name
        for name in _erased_content([item])
        if name in given.model_fields_set and getattr(given, name) != getattr(latest, name)
    }
    return replace(command, content=given.without(erased)) if erased else command


def _without_exchanges(provenance: Provenance) -> Provenance:
    exchanges = [
        exchange.model_copy(
            update={
                "messages": [blanks.message(sent) for sent in exchange.messages],
                "reply": exchange.reply and blanks.ERASED,
            }
        )
        for exchange in provenance.exchanges
    ]
    return provenance.model_copy(update={"exchanges": exchanges})


def description_without_erased(event: Event, earlier: Iterable[Record[Any]]) -> Event:
    """A catalogue or a paper's description, less what its earlier versions have had erased.

    A catalogue's entries are matched by id, since a later file may order them differently.
    """
    if not isinstance(event, CatalogueRecorded | SourceDescribed):
        return event
    changes: dict[Any, Any] = {}
    entries: dict[str, dict[Any, Any]] = {}
    for record in earlier:
        for path, blank, _ in erased_parts(record.event) if record.erased else ():
            if path[0] == "entries":
                entries.setdefault(record.event.entries[path[1]].id, {})[path[2]] = blank
            else:
                changes[path[0]] = blank
    if entries and isinstance(event, CatalogueRecorded):
        changes["entries"] = [e.model_copy(update=entries.get(e.id)) for e in event.entries]
    return event.model_copy(update=changes) if changes else event
