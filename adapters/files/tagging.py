"""The tags of one import, gathered from all its files into one command for each item."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.commands import Command, Find, Origin, Submit, Tag
from verdict_ledger.domain.items.tags import checked_tags

# Names with their values, or words that are each COLUMN or NAME=VALUE.
GivenTags = Mapping[str, str] | Collection[str]
# A rubric, and an item's id.
Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class TagOptions:
    columns: tuple[str, ...] = ()
    # For every item that the import names.
    fixed: Mapping[str, str] = field(default_factory=dict)


def tag_options(given: GivenTags) -> TagOptions:
    columns: dict[str, str] = {}
    if not isinstance(given, Mapping):
        words = [given] if isinstance(given, str) else given
        if not isinstance(words, Collection) or not all(isinstance(w, str) for w in words):
            raise InvalidInput("tags must be a dict, or a list of COLUMN and NAME=VALUE.", "tags")
        parts = [word.partition("=") for word in dict.fromkeys(words)]
        if len(checked_tags({name: value for name, _, value in parts})) < len(parts):
            raise InvalidInput("A tag is given twice. Give each a column or one value.", "tags")
        columns = checked_tags({name: "" for name, equals, _ in parts if not equals})
        given = {name: value for name, equals, value in parts if equals}
    fixed = checked_tags(given)
    for name in [name for name in fixed if not fixed[name]]:
        raise InvalidInput(f"The tag {name} has no value, and an import removes no tag.", "tags")
    return TagOptions(tuple(columns), fixed)


def no_such_column(name: str, headings: Collection[str]) -> str:
    instead = f" To give every item one value, write the tag as {name}=VALUE."
    if not headings:
        return f"Only a plain table has columns for tags, such as {quoted(name)}." + instead
    return (
        f"There is no column {quoted(name)} to take a tag from.{suggestion(name, headings)} "
        f"The columns: {', '.join(map(quoted, list(headings)[:30]))}." + instead
    )


class Tagging:
    def __init__(self, options: TagOptions) -> None:
        self.options = options
        self._headings: dict[str, None] = {}
        self._found: set[str] = set()
        self._tags: dict[Key, Tag] = {}
        # The row of each tag that an item's first row did not give.
        self._later: dict[tuple[Key, str], Origin] = {}

    def saw_table(self, headings: list[str], tags: Collection[str]) -> None:
        self._headings |= dict.fromkeys(filter(None, headings))
        self._found.update(tags)

    def check_columns(self) -> None:
        """One file is enough, since a table of items often comes with tables of ratings."""
        for name in self.options.columns:
            if name not in self._found:
                raise InvalidInput(no_such_column(name, self._headings), "tags")

    def check_row(self, key: Key, tags: Mapping[str, str]) -> None:
        if (known := self._tags.get(key)) is None or known.tags == tags:
            return
        for given, value in tags.items():
            if (name := spelling_among(given, known.tags)) and known.tags[name] != value:
                raise InvalidInput(
                    f"{key[1]!r} has {name} {quoted(value)} here, but {quoted(known.tags[name])} "
                    f"in {self._later.get((key, name), known.origin)}. A tag has one value.",
                    given,
                )

    def add_row(self, key: Key, tags: Mapping[str, str], origin: Origin, *, create: bool) -> None:
        if (known := self._tags.get(key)) is None:
            self._tags[key] = Tag(
                rubric=key[0], item=key[1], tags=tags, origin=origin, create=create
            )
            return
        known.create |= create
        if known.tags != tags:
            new = {name: tags[name] for name in tags if not spelling_among(name, known.tags)}
            known.tags = {**known.tags, **new}
            self._later |= {(key, name): origin for name in new}

    def among(self, commands: list[Command]) -> list[Command]:
        """Each item's tags go ahead of its ratings, since the drift monitors read its topic."""
        return list(self._among(commands)) if self._tags or self.options.fixed else commands

    def _among(self, commands: list[Command]) -> Iterator[Command]:
        met: set[Key] = set()
        for command in commands:
            key = command.rubric, command.item
            if key in met:
                yield command
                continue
            met.add(key)
            own = self._tags.get(key) or Tag(
                rubric=key[0], item=key[1], tags={}, origin=command.origin
            )
            own.create = True
            tags = self._completed(own)
            yield from [command, *tags] if isinstance(command, Submit | Find) else [*tags, command]
        for key, own in self._tags.items():
            if key not in met:
                yield from self._completed(own)

    def _completed(self, own: Tag) -> list[Command]:
        if fixed := self.options.fixed:
            lacking = {name: fixed[name] for name in fixed if not spelling_among(name, own.tags)}
            own.tags = {**own.tags, **lacking}
        return [own] if own.tags else []
