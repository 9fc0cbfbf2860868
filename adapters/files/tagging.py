"""The tags of one import, gathered from all its files into one command for each item."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from verdict_ledger.adapters.files.scratch.space import DiskDict, Scratch
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.commands import Command, Find, Origin, Submit, Tag
from verdict_ledger.domain.items.systems import INPUT, SYSTEM, as_output, output_id
from verdict_ledger.domain.items.tags import checked_tags, value_of

# Names with their values, or words that are each COLUMN or NAME=VALUE.
GivenTags = Mapping[str, str] | Collection[str]
# A rubric, and an item's id.
Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class TagOptions:
    """The tags that an import was asked for: columns to read, and fixed values."""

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


class _Tags(NamedTuple):
    """The tags that the rows so far have given one item."""

    tags: Mapping[str, str]
    # The file and place of its first row. An `Origin` would be slow to put on disk.
    first_row: tuple[str, int | str]
    create: bool
    # The row of each tag that its first row did not give.
    later: Mapping[str, Origin]


class Tagging:
    """Gathers each item's tags from all the files, and adds one `Tag` command for each item."""

    def __init__(self, options: TagOptions, scratch: Scratch, system: str | None = None) -> None:
        self.options, self._scratch, self._system = options, scratch, system
        # The systems that the import's items go under.
        self.systems: dict[str, None] = {}
        # An item's system and input, where they do not follow from the import's system and its id.
        self._outputs: DiskDict[tuple[str, str]] = DiskDict(scratch)
        self._has_long_input = False
        # An id that has the system's name twice, since not all the ids of its file had it.
        self.named_twice: str | None = None
        self._headings: dict[str, None] = {}
        self._tag_columns: set[str] = set()
        self._tags: DiskDict[_Tags] = DiskDict(scratch)

    def saw_table(self, headings: list[str], tags: Collection[str]) -> None:
        self._headings |= dict.fromkeys(filter(None, headings))
        self._tag_columns.update(tags)

    def check_columns(self) -> None:
        """Check that some file has each tag's column.

        A table of items may come with tables of ratings.
        """
        for name in self.options.columns:
            if name not in self._tag_columns:
                raise InvalidInput(no_such_column(name, self._headings), "tags")

    def add_output(self, key: Key, system: str, input: str) -> None:
        """Note an item's system and input. The first call wins, and an `input` tag overrides it."""
        if not self._outputs.get(key):
            self._outputs[key] = system, input

    def check_system(self, system: str | None, tags: Mapping[str, str]) -> None:
        if system and (name := spelling_among(SYSTEM, tags)) and tags[name] != system:
            raise InvalidInput(
                f"The tag {name} is {quoted(tags[name])}, but the system is {quoted(system)}. "
                "An item is of one system.",
                name,
            )

    def check_row(self, key: Key, tags: Mapping[str, str]) -> None:
        self.check_system(self._system, tags)
        if (known := self._tags.get(key)) is None or known.tags == tags:
            return
        for given, value in tags.items():
            if (name := spelling_among(given, known.tags)) and known.tags[name] != value:
                raise InvalidInput(
                    f"{key[1]!r} has {name} {quoted(value)} here, but {quoted(known.tags[name])} "
                    f"in {known.later.get(name, Origin(*known.first_row))}. A tag has one value.",
                    given,
                )

    def add_row(self, key: Key, tags: Mapping[str, str], origin: Origin, *, create: bool) -> None:
        if (known := self._tags.get(key)) is None:
            self._tags[key] = _Tags(tags, (origin.file, origin.place), create, {})
        elif known.tags != tags or create > known.create:
            new = {name: tags[name] for name in tags if not spelling_among(name, known.tags)}
            later = {**known.later, **dict.fromkeys(new, origin)}
            create |= known.create
            self._tags[key] = _Tags({**known.tags, **new}, known.first_row, create, later)

    @property
    def may_be_refused(self) -> bool:
        """Whether an item could get too many tags, or one tag under two spellings."""
        names = self._tag_columns | self.options.fixed.keys()
        names |= {SYSTEM, INPUT} if self.systems else set()
        return (
            self._has_long_input
            or len(names) > limits.TAGS
            or len({*map(handle_key, names)}) < len(names)
        )

    @property
    def has_tags(self) -> bool:
        return bool(self._tags or self.options.fixed or self._system or self._outputs)

    def added_to(self, commands: Spool) -> Spool:
        """Put each item's tags ahead of its ratings, since the drift monitors need its topic."""
        if not self.has_tags:
            return commands
        commands.revise_firsts(self._with_tags)
        # What is left is for items that the import gives nothing but tags.
        tags_only = (
            command
            for (rubric, item), row_tags in self._tags.items()
            for command in self._command(
                rubric, item, row_tags.tags, Origin(*row_tags.first_row), row_tags.create
            )
        )
        first = next(tags_only, None)
        return Spool(self._scratch, chain(commands, [first], tags_only)) if first else commands

    def _with_tags(self, first: Command, submits: int) -> list[Command]:
        row_tags = self._tags.pop(key := (first.rubric, first.item))
        origin = Origin(*row_tags.first_row) if row_tags else first.origin
        tagging = self._command(*key, row_tags.tags if row_tags else {}, origin, True)
        if tagging and type(first) is Submit and first.origin and submits == 1:
            first.origin.tags = tagging[0].tags
        return [first, *tagging] if isinstance(first, (Submit, Find)) else [*tagging, first]

    def _command(
        self,
        rubric: str,
        item: str,
        row_tags: Mapping[str, str],
        origin: Origin | None,
        create: bool,
    ) -> list[Tag]:
        """A list with one `Tag` for the item's own and the import's fixed tags, if any."""
        fixed = self.options.fixed
        tags = {
            **row_tags,
            **{name: fixed[name] for name in fixed if not spelling_among(name, row_tags)},
        }
        if self._system or self._outputs:
            tags = self._as_output((rubric, item), tags)
        command = Tag(rubric=rubric, item=item, tags=tags, origin=origin, create=create)
        return [command] if tags else []

    def _as_output(self, key: Key, tags: dict[str, str]) -> dict[str, str]:
        if known := self._outputs.get(key):
            system, input = known
        elif system := self._system or "":
            input = key[1].removeprefix(prefix := output_id(system, ""))
            if input.startswith(prefix):
                self.named_twice = key[1]
        else:
            return tags
        self.check_system(system, tags)
        self.systems[system] = None
        _, tags = as_output(system, input, tags)
        self._has_long_input |= len(value_of(tags, INPUT) or "") > limits.TAG_CHARACTERS
        return tags
