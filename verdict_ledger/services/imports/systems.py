"""Checking, before anything is recorded, that one system's outputs will not replace another's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, starmap

from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.scratch.packing import unpack
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.core.progress import ITEMS_AT_ONCE
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.imports.collisions import (
    Collision,
    other_source,
    other_source_refusal,
    replaces_output,
    retagged_revision,
    retagging_refusal,
    reused_name_refusal,
)
from verdict_ledger.domain.items.commands import Command, Submit, Tag
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.systems import INPUT, is_output
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.text import some_of
from verdict_ledger.projections.cards.queries import any_items
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import unpack_tags
from verdict_ledger.projections.engine.store import AnyOf


class AnswerSources:
    """Refuses answers from another source under the same ids.

    Only some files name the source of their answers: Inspect's model, or promptfoo's eval.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        # Each item's source in the files so far, by rubric and then by id.
        self._sources: dict[str, dict[str, str]] = defaultdict(dict)
        self._names: set[str] = set()

    def check(self, reading: Reading, commands: Spool) -> None:
        context = self._context
        if not reading.answered_by or context.options.revise:
            return
        for rubric in commands.rubrics:
            earlier = self._sources[rubric]
            in_file = {
                command.item: command.content.source
                for command in commands
                if isinstance(command, Submit) and command.content.source
            }
            found = {
                item.id: collision
                for item in context.stored_items(rubric, in_file)
                if (collision := other_source(item, in_file[item.id]))
            }
            for id in in_file.keys() & earlier.keys():
                if in_file[id] != earlier[id]:
                    found[id] = Collision(id, earlier[id], in_file[id])
            if found:
                raise other_source_refusal(reading.file, found[min(found)], len(found))
            earlier |= in_file
        if context.options.system and self._names and reading.answered_by - self._names:
            names = some_of(sorted(self._names | reading.answered_by))
            reading.notes.append(f"The answers of {names} go under one name, as one system's.")
        self._names |= reading.answered_by


def keep_inputs(now: LedgerView, commands: Spool, context: Context, system: str) -> None:
    """Keep each item's recorded `input` tag, so that a file of ratings need not repeat it."""
    for _, stream, tags in _tagged_items(now, commands):
        if input := value_of(tags, INPUT):
            _, rubric, item = stream.split("/", 2)
            context.tagging.add_output((rubric, item), system, input)


def check_not_another_system(now: LedgerView, commands: Spool) -> None:
    """Refuse new text that comes with a changed tag, or under an existing system's name."""
    tagged = commands.some_items(id_hash for id_hash, _, _ in _tagged_items(now, commands))
    retagged, replaced = list[Collision](), list[str]()
    for chunk in tagged.whole_items(ITEMS_AT_ONCE):
        for item, texts, tag in _possible_collisions(now, starmap(unpack, chunk)):
            retagged += filter(None, [retagged_revision(item, texts, tag)])
            replaced += [item.id] * (is_output(tag.tags) and replaces_output(item, texts[-1]))
    if retagged:
        raise retagging_refusal(min(retagged), len(retagged))
    if replaced:
        raise reused_name_refusal(min(replaced), len(replaced))


def _possible_collisions(
    now: LedgerView, commands: Iterable[Command]
) -> Iterator[tuple[Item, list[Submit], Tag]]:
    texts: dict[str, list[Submit]] = defaultdict(list)
    given: dict[str, Tag] = {}
    for command in commands:
        if isinstance(command, Submit):
            texts[stream_of(command.rubric, command.item)].append(command)
        elif isinstance(command, Tag):
            given[stream_of(command.rubric, command.item)] = command
    # Folding an item is slow. So first use the cards to rule out each item that is no system's
    # output and whose tags would not change.
    streams = [
        stream
        for stream, recorded in _tags_of(now, texts.keys() & given.keys()).items()
        if is_output(tags := given[stream].tags)
        or any(value_of(recorded, name) not in (None, value) for name, value in tags.items())
    ]
    return ((item, texts[item.stream], given[item.stream]) for item in now.items(streams))


def _tagged_items(now: LedgerView, commands: Spool) -> Iterator[tuple[int, str, dict[str, str]]]:
    """The id hash, stream and recorded tags of each of the import's items that has tags."""
    if not any_items(now.store, commands.rubrics):
        return
    items = commands.items()
    while id_hashes := {stream: id_hash for id_hash, stream, _ in islice(items, ITEMS_AT_ONCE)}:
        for stream, tags in _tags_of(now, id_hashes).items():
            yield id_hashes[stream], stream, tags


def _tags_of(now: LedgerView, streams: Iterable[str]) -> dict[str, dict[str, str]]:
    rows = now.store.tally(CARDS, ["key", "tags"], {"key": AnyOf(list(streams))})
    return {stream: unpack_tags(packed) for stream, packed in rows if packed}
