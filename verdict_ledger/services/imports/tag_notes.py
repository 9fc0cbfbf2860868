"""The report's notes on tags: items that lack their topic, and values that were not applied."""

from collections import Counter, defaultdict

from verdict_ledger.adapters.files.scratch.space import DiskDict, Scratch
from verdict_ledger.domain.errors import suggestion
from verdict_ledger.domain.items.commands import Rate, Tag
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.text import counted
from verdict_ledger.services.imports.report import ImportedFile


class TagNotes:
    def __init__(self, scratch: Scratch) -> None:
        # How many items lack their topic, by file and topic, and which were counted.
        self._no_topic: Counter[tuple[str, str]] = Counter()
        self._counted: DiskDict[bool] = DiskDict(scratch)
        # By file: how many items kept a later value than the file's, and the first such item.
        self._kept: Counter[str] = Counter()
        self._first_kept: dict[str, str] = {}
        # The names of the tags that rated items have, by their rubric's topic.
        self._names: dict[str, set[str]] = defaultdict(set)

    def see_rating(self, command: Rate, item: Item) -> None:
        """`item` is as it stands after the command."""
        if not (command.origin and (topic := item.versions[-1].policy.topic)):
            return
        tags, file = item.latest.tags, command.origin.file
        self._names[topic].update(tags)
        if topic not in tags and not self._counted.get(key := (file, topic, item.stream)):
            self._counted[key] = True
            self._no_topic[file, topic] += 1

    def see_tags(self, command: Tag, item: Item) -> None:
        tags, given = item.latest.tags, command.tags
        if command.origin and any(value_of(tags, name) != given[name] for name in given):
            self._kept[command.origin.file] += 1
            self._first_kept.setdefault(command.origin.file, item.id)

    def add_to(self, files: list[ImportedFile]) -> None:
        notes = {file.file: file.notes for file in files}
        for (file, topic), items in self._no_topic.items():
            names = self._names[topic]
            if topic not in names and (likely := suggestion(topic, names)):
                advice = f"{likely} Correct policy.topic in a new version of the rubric."
            else:
                advice = remedy("Name it as a tag when importing, or set it with ", Job("tag"), ".")
            notes[file].append(
                f"The rubric's topic is the tag {topic}, which is missing from "
                f"{counted(items, 'rated item')}." + advice
            )
        for file, items in self._kept.items():
            first = self._first_kept[file]
            notes[file].append(
                f"Later changes to the tags of {counted(items, 'item')}, such as {first!r}, "
                "stay in force." + remedy("Undo one with ", Job("tag"), ".")
            )
