"""The rules for tags: short names and values on an item, which decide nothing about it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.commands import Advance, Submit, Tag
from verdict_ledger.domain.items.events import ItemTagged
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.withdrawn_texts import withdrawn_with_its_text
from verdict_ledger.domain.text import check_text, clean_id

# In a table, a heading that begins with this holds the tag that the rest of it names.
TAG_COLUMN = "tag:"
# The tags that choose items. Several values of one tag mean any of them.
Wanted = Mapping[str, str | Sequence[str]]
# The same, as it is stored and reported.
Scope = dict[str, str | list[str]]


def tag_name(name: object) -> str:
    cleaned = clean_id(name, "A tag's name", limits.NAME_CHARACTERS)
    if "=" in cleaned:
        raise InvalidInput(f"A tag's name cannot hold '=', as {quoted(name)} does.", "tags")
    return cleaned


def tag_value(name: str, value: object) -> str:
    """The value as it is stored. It is empty if the tag is to be removed."""
    field = f"The tag {name}"
    return check_text(value, field).strip() and clean_id(value, field, limits.TAG_CHARACTERS)


def checked_tags(tags: object) -> dict[str, str]:
    if not isinstance(tags, Mapping) or not all(isinstance(v, str) for v in tags.values()):
        raise InvalidInput(f"tags must be a dict of text, not {quoted(tags)}.", "tags")
    try:
        return dict(_checked(tuple(tags.items())))
    except InvalidInput as error:
        raise InvalidInput(error.message, "tags") from None


# An import gives many items the same few tags.
@lru_cache(maxsize=1024)
def _checked(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    checked: dict[str, tuple[str, str]] = {}
    for given, value in pairs:
        if (key := handle_key(name := tag_name(given))) in checked:
            raise InvalidInput(f"The tag {name} is given twice.")
        checked[key] = name, tag_value(name, value)
    return dict(checked.values())


def tag(item: Item, command: Tag) -> ItemTagged | None:
    if not command.tags:
        raise InvalidInput("Give at least one tag, as NAME=VALUE.", "tags")
    if item.revisions or (command.create and not withdrawn_with_its_text(item)):
        return changes(item, command)
    if command.origin:
        # A file's unrated row may name an item that does not exist.
        return None
    raise item.not_found()


def changes(item: Item, command: Tag | Submit | Advance) -> ItemTagged | None:
    """An event with those of a command's tags that change the item's, or None if none does."""
    if command.tags is None:
        return None
    current = item.revisions[-1].tags if item.revisions else {}
    # Importing a file again must not undo a later correction, so it sets no value a second time.
    records = item.records if command.origin else ()
    earlier = [record.event.tags for record in records if type(record.event) is ItemTagged]
    changed = {}
    for given, value in checked_tags(command.tags).items():
        name = spelling_among(given, current) or given
        was_set = earlier and value in [value_of(earlier_tags, name) for earlier_tags in earlier]
        if current.get(name, "") != value and not was_set:
            changed[name] = value
    if not changed:
        return None
    if (count := sum(map(bool, (current | changed).values()))) > limits.TAGS:
        raise InvalidInput(
            f"{item.id!r} would have {count:,} tags, over the limit of {limits.TAGS}.", "tags"
        )
    revision, version = item.place
    return ItemTagged(revision=revision, rubric_version=version, tags=changed)


def read_wanted(words: Iterable[str]) -> Scope:
    """Read the values of `--where`, each of which is NAME=VALUE."""
    wanted: dict[str, list[str]] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals):
            raise InvalidInput(f"Write each where as NAME=VALUE, not {quoted(word)}.", "where")
        wanted.setdefault(name, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in wanted.items()}


def choices(values: str | Sequence[str]) -> Sequence[str]:
    """The values that are wanted for one tag, as a sequence even if there is only one."""
    return [values] if isinstance(values, str) else values


def has_tags(tags: Mapping[str, str], wanted: Wanted | None) -> bool:
    return not wanted or all(tags.get(name) in choices(wanted[name]) for name in wanted)


def could_overlap(one: Wanted, other: Wanted) -> bool:
    """Whether one item could match both sets of wanted tags."""
    shared = one.keys() & other.keys()
    return all({*choices(one[name])} & {*choices(other[name])} for name in shared)


def each_wanted(wanted: Wanted) -> list[str]:
    """Each wanted tag as text, such as `topic=sleep` or `system=a or b`."""
    return [f"{name}={' or '.join(choices(values))}" for name, values in wanted.items()]


def value_of(tags: Mapping[str, str], name: str) -> str | None:
    """A tag's value, however this item spells the tag's name."""
    return tags.get(spelling_among(name, tags) or name)
