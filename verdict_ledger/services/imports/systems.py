"""Comparing an import's items with those that have their ids, before anything is recorded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, starmap

from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.scratch.packing import unpack
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.core.view import ITEMS_AT_ONCE, LedgerView
from verdict_ledger.domain.imports.collisions import (
    Collision,
    name_used_again,
    new_night,
    other_answers,
    other_source,
    replaces_output,
    retagged_revision,
)
from verdict_ledger.domain.items.commands import Command, Submit, Tag
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.systems import INPUT, is_output
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.text import some_of
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import unpack_tags
from verdict_ledger.projections.engine.store import AnyOf


class Sources:
    """Who answered each item, where a file says so: Inspect's model, or promptfoo's eval."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # By rubric and id, from the files so far.
        self._sources: dict[str, dict[str, str]] = defaultdict(dict)
        self._names: set[str] = set()

    def check(self, reading: Reading, commands: Spool) -> None:
        context = self._context
        if not reading.answered_by or context.options.revise:
            return
        for rubric in commands.rubrics:
            earlier = self._sources[rubric]
            own = {
                command.item: command.content.source
                for command in commands
                if isinstance(command, Submit) and command.content.source
            }
            found = {
                item.id: collision
                for item in context.stored_items(rubric, own)
                if (collision := other_source(item, own[item.id]))
            }
            for id in own.keys() & earlier.keys():
                if own[id] != earlier[id]:
                    found[id] = Collision(id, earlier[id], own[id])
            if found:
                raise other_answers(reading.file, found[min(found)], len(found))
            earlier |= own
        if context.options.system and self._names and reading.answered_by - self._names:
            names = some_of(sorted(self._names | reading.answered_by))
            reading.notes.append(f"The answers of {names} go under one name, as one system's.")
        self._names |= reading.answered_by


def keep_inputs(now: LedgerView, commands: Spool, context: Context, system: str) -> None:
    """An item that has an input keeps it, so that a file of its ratings need not repeat it."""
    for _, stream, tags in _tagged_items(now, commands):
        if input := value_of(tags, INPUT):
            _, rubric, item = stream.split("/", 2)
            context.tagging.add_output((rubric, item), system, input)


def check_not_a_new_night(now: LedgerView, commands: Spool) -> None:
    tagged = commands.some_items(lot for lot, _, _ in _tagged_items(now, commands))
    retagged, replaced = list[Collision](), list[str]()
    for chunk in tagged.whole_items(ITEMS_AT_ONCE):
        for item, texts, tag in _in_doubt(now, starmap(unpack, chunk)):
            retagged += filter(None, [retagged_revision(item, texts, tag)])
            replaced += [item.id] * (is_output(tag.tags) and replaces_output(item, texts[-1]))
    if retagged:
        raise new_night(min(retagged), len(retagged))
    if replaced:
        raise name_used_again(min(replaced), len(replaced))


def _in_doubt(
    now: LedgerView, commands: Iterable[Command]
) -> Iterator[tuple[Item, list[Submit], Tag]]:
    texts: dict[str, list[Submit]] = defaultdict(list)
    given: dict[str, Tag] = {}
    for command in commands:
        if isinstance(command, Submit):
            texts[stream_of(command.rubric, command.item)].append(command)
        elif isinstance(command, Tag):
            given[stream_of(command.rubric, command.item)] = command
    # Folding an item is slow, so the cards first rule out other items whose tags stay as they are.
    streams = [
        stream
        for stream, held in _tags_of(now, texts.keys() & given.keys()).items()
        if is_output(tags := given[stream].tags)
        or any(value_of(held, name) not in (None, value) for name, value in tags.items())
    ]
    return ((item, texts[item.stream], given[item.stream]) for item in now.items(streams))


def _tagged_items(now: LedgerView, commands: Spool) -> Iterator[tuple[int, str, dict[str, str]]]:
    """The lot, the stream and the recorded tags of each of the import's items that has any."""
    items = commands.items()
    while lots := {stream: lot for lot, stream, _ in islice(items, ITEMS_AT_ONCE)}:
        for stream, tags in _tags_of(now, lots).items():
            yield lots[stream], stream, tags


def _tags_of(now: LedgerView, streams: Iterable[str]) -> dict[str, dict[str, str]]:
    rows = now.store.tally(CARDS, ["key", "tags"], {"key": AnyOf(list(streams))})
    return {stream: unpack_tags(packed) for stream, packed in rows if packed}
