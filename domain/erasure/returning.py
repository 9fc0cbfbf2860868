"""Keeping erased text from coming back with an old file, or with a judge's late reply."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.erasure.texts import erased_parts
from verdict_ledger.domain.items.commands import Command, Rate, RecordFailure, Submit
from verdict_ledger.domain.items.events import Content, Provenance
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.research.catalogue import CatalogueRecorded, SourceDescribed
from verdict_ledger.domain.research.coverage import FACTS

_REMARKS: dict[str, Callable[[Any], Any]] = {
    "note": blanks.words,
    "reason": blanks.words,
    "detail": blanks.words,
    "details": blanks.evaluation,
    **dict.fromkeys(FACTS, lambda facts: [blanks.ERASED] * len(facts)),
}


def without_erased(item: Item, command: Command) -> Command:
    """The same command, if it brings no text for a field that the item has had erased."""
    if isinstance(command, Submit):
        return _without_content(item, command) if command.origin else command
    gone: set[str | int] = set()
    if command.origin:
        # Whoever's it was, since the same file may come again under another rater's name.
        gone = {part.path[0] for record in item.erased for part in erased_parts(record.event)}
    if isinstance(command, Rate | RecordFailure) and command.provenance:
        content = revision_seen(item, command).content
        if content and content.erased():
            gone |= {"provenance"} if content.legible else {"provenance", *_REMARKS}
    changes: dict[str, Any] = {
        name: blank(value)
        for name, blank in (_REMARKS | {"provenance": _without_exchanges}).items()
        if name in gone and (value := getattr(command, name, None)) and blank(value) != value
    }
    return replace(command, **changes) if changes else command


def _without_content(item: Item, command: Submit) -> Submit:
    contents = [revision.content for revision in item.revisions if revision.content]
    given, latest = command.content, contents[-1] if contents else Content()
    gone = {
        name
        for record in item.erased
        if isinstance(content := getattr(record.event, "content", None), Content)
        for name in content.erased()
        if name in given.model_fields_set and getattr(given, name) != getattr(latest, name)
    }
    return replace(command, content=given.without(gone)) if gone else command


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
    """A catalogue's entries are matched by id, since a later file may order them otherwise."""
    if not isinstance(event, CatalogueRecorded | SourceDescribed):
        return event
    whole: dict[Any, Any] = {}
    entries: dict[str, dict[Any, Any]] = {}
    for record in earlier:
        for path, blank, _ in erased_parts(record.event) if record.erased else ():
            if path[0] == "entries":
                entries.setdefault(record.event.entries[path[1]].id, {})[path[2]] = blank
            else:
                whole[path[0]] = blank
    if entries and isinstance(event, CatalogueRecorded):
        whole["entries"] = [e.model_copy(update=entries.get(e.id)) for e in event.entries]
    return event.model_copy(update=whole) if whole else event
