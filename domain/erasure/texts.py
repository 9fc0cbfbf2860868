"""Finding an event's free texts, from the paths that its class declares."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.research.coverage import FACTS

# Field names and list indexes, from the event down.
Path = tuple[str | int, ...]


class Text(NamedTuple):
    path: Path
    value: Any
    # What it reads as once erased.
    blank: Any


# The names that `erase --field` takes.
FIELDS = (
    *("text", "evidence", "query", "plan", "messages", "source", "details", "note", "reason"),
    *("prompt", "reply", "error", "facts", "wording", "paper", "full-text", "passage"),
)
_FIELD_NAMES = {"detail": "error", "entries": "wording", "document": "wording"}
_FIELD_NAMES |= {"pages": "full-text", "opening": "full-text", "passages": "passage"}
_FIELD_NAMES |= dict.fromkeys(FACTS, "facts") | dict.fromkeys(("review", "version"), "paper")


def field_at(path: Sequence[str | int]) -> str:
    """Which of `FIELDS` a path within an event belongs to."""
    if path[0] == "provenance":
        return "reply" if path[-1] == "reply" else "prompt"
    name = str(path[1] if path[0] == "content" else path[0])
    return _FIELD_NAMES.get(name, name)


def parts_of(event: Event) -> list[Text]:
    """Each declared part that is not empty, whether or not it has been erased."""
    found: list[Text] = []
    if any(map(event.__dict__.get, tree := _path_tree(type(event)))) and event.has_authored_text():
        _walk(event, tree, (), found, {})
    return found


def texts_of(event: Event) -> list[Text]:
    """The free texts that an event still has."""
    parts = parts_of(event)
    return parts and [part for part in parts if part.value != part.blank]


def erased_parts(event: Event) -> list[Text]:
    return [part for part in parts_of(event) if part.value == part.blank]


@cache
def _path_tree(kind: type[Event]) -> dict[str, Any]:
    """The dotted paths of an event's `free_text` as nested dicts, with blanks as the leaves."""
    tree: dict[str, Any] = {}
    for path, blank in kind.free_text.items():
        *steps, last = path.split(".")
        branch = tree
        for step in steps:
            branch = branch.setdefault(step, {})
        branch[last] = blank
    return tree


def _walk(
    parent: Any,
    tree: dict[str, Any],
    path: Path,
    found: list[Text],
    groups: dict[str, dict[str, int]],
) -> None:
    for name, below in tree.items():
        for step, value in enumerate(parent) if name == "*" else ((name, getattr(parent, name)),):
            if not value:
                continue
            if type(below) is dict:
                _walk(value, below, (*path, step), found, groups)
                continue
            blank = below(value)
            if below is blanks.group and blank != value:
                numbers = groups.setdefault(name, {})
                blank = f"{blank} {numbers.setdefault(value, len(numbers) + 1)}"
            found.append(Text((*path, step), value, blank))


def clear_words(event: Event) -> Iterator[str]:
    """The words of an event that cannot be erased: ids, handles, tags and the like."""
    for path in event.clear_text:
        values: list[Any] = [event]
        for step in path.split("."):
            parents = filter(None, values)
            values = [v for h in parents for v in (h if step == "*" else [getattr(h, step)])]
        yield from strings_in(values)


def strings_in(value: object) -> Iterator[str]:
    """Every text, key and number in nested data."""
    if isinstance(value, BaseModel):
        value = list(value.__dict__.values())
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for inner in value:
            yield from strings_in(inner)
    elif isinstance(value, str | int | float):
        yield str(value)
