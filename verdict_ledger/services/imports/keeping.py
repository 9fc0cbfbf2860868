"""Keeping each item's recorded text, so that a file's ratings land on it."""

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


class Keeper:
    def __init__(self, context: Context, report: ImportReport) -> None:
        self._stored_items, self._report = context.stored_items, report
        # For an item with no text yet, the first that this import gives it.
        self._first: DiskDict[Content] = DiskDict(context.scratch)
        self._named: set[tuple[str, str]] = set()

    def kept(self, some: list[list[Command]]) -> Iterator[list[Command]]:
        """Each of some items' commands in one file, less those that would start a revision."""
        groups: dict[str, dict[str, list[Command]]] = defaultdict(lambda: defaultdict(list))
        for command in chain.from_iterable(some):
            if content_in(command):
                groups[command.rubric][command.item].append(command)
        dropped: set[int] = set()
        for rubric, items in groups.items():
            for item in self._stored_items(rubric, list(items)):
                if item.latest.content:
                    dropped.update(self._keep(items.pop(item.id), item))
            for group in items.values():
                dropped.update(self._keep(group, None))
        self._report.items.duplicates += len(dropped)
        return ([command for command in own if id(command) not in dropped] for own in some)

    def _keep(self, group: list[Command], item: Item | None) -> set[int]:
        key, first = (group[0].rubric, group[0].item), content_in(group[0])
        assert first is not None
        if item:
            *earlier, latest = [r.content for r in item.revisions if r.content]
        else:
            earlier, latest = [], self._first.get(key) or first
            self._first[key] = latest

        def gives(command: Command, *contents: Content) -> bool:
            seen = content_in(command)
            assert seen is not None
            return any(is_content_of(item, seen, c) if item else seen.restates(c) for c in contents)

        if not all(isinstance(c, Find) or gives(c, latest, *earlier) for c in group):
            if key not in self._named:
                self._named.add(key)
                self._report.kept_text.append(key[1])
            # A rating of an earlier revision's very text stays with that revision.
            ratings = [command for command in group if isinstance(command, AboutRevision)]
            for rating in ratings:
                if gives(rating, latest) or not gives(rating, *earlier):
                    rating.revision = None
            number_repeats(ratings)
        return {id(c) for c in group if isinstance(c, Submit) and not gives(c, latest)}


def about_recorded_text(commands: Iterable[Command]) -> Iterator[Command]:
    for command in commands:
        if command.origin:
            command.origin.keeps_text = True
        yield command
