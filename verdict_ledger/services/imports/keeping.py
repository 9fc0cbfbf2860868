"""The option `keep_text`, which puts a file's ratings on each item's recorded text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from verdict_ledger.adapters.files.ordering import number_repeats
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.space import DiskDict
from verdict_ledger.domain.items.commands import AboutRevision, Command, Find, Submit, content_in
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.duplicates import is_content_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.services.imports.report import ImportReport


class TextKeeper:
    def __init__(self, context: Context, report: ImportReport) -> None:
        self._stored_items, self._report = context.stored_items, report
        # For an item that has no text yet, the first text that this import gives it.
        self._first_text: DiskDict[Content] = DiskDict(context.scratch)
        self._reported: set[tuple[str, str]] = set()

    def without_revisions(self, item_commands: list[list[Command]]) -> Iterator[list[Command]]:
        """Give back each item's commands, without those that would start a revision."""
        groups: dict[str, dict[str, list[Command]]] = defaultdict(lambda: defaultdict(list))
        for command in chain.from_iterable(item_commands):
            if content_in(command):
                groups[command.rubric][command.item].append(command)
        dropped: set[int] = set()
        for rubric, items in groups.items():
            for item in self._stored_items(rubric, list(items)):
                if item.latest.content:
                    dropped.update(self._keep_recorded_text(items.pop(item.id), item))
            for group in items.values():
                dropped.update(self._keep_recorded_text(group, None))
        self._report.items.duplicates += len(dropped)
        return (
            [command for command in commands if id(command) not in dropped]
            for commands in item_commands
        )

    def _keep_recorded_text(self, group: list[Command], item: Item | None) -> set[int]:
        """Point one item's ratings at its recorded text.

        Returns the `id` of each command to drop.
        """
        key, first = (group[0].rubric, group[0].item), content_in(group[0])
        assert first is not None
        if item:
            *earlier, latest = [r.content for r in item.revisions if r.content]
        else:
            earlier, latest = [], self._first_text.get(key) or first
            self._first_text[key] = latest

        def gives_one_of(command: Command, *contents: Content) -> bool:
            given = content_in(command)
            assert given is not None
            return any(
                is_content_of(item, given, c) if item else given.restates(c) for c in contents
            )

        if not all(isinstance(c, Find) or gives_one_of(c, latest, *earlier) for c in group):
            if key not in self._reported:
                self._reported.add(key)
                self._report.kept_text.append(key[1])
            # A rating of exactly an earlier revision's text stays with that revision.
            ratings = [command for command in group if isinstance(command, AboutRevision)]
            for rating in ratings:
                if gives_one_of(rating, latest) or not gives_one_of(rating, *earlier):
                    rating.revision = None
            number_repeats(ratings)
        return {id(c) for c in group if isinstance(c, Submit) and not gives_one_of(c, latest)}


def about_recorded_text(commands: Iterable[Command]) -> Iterator[Command]:
    for command in commands:
        if command.origin:
            command.origin.keeps_text = True
        yield command
