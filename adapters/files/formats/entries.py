"""Reading the fields of a JSON object that a person may have edited."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, TypeVar

from verdict_ledger.adapters.files.reading import plain
from verdict_ledger.domain.errors import InvalidInput, quoted

T = TypeVar("T")
_TYPE_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


def fields_of(value: object, what: str, known: Iterable[str]) -> dict[str, Any]:
    """A copy of the object, with each known key respelt properly and other keys unchanged."""
    entry = expect(value, dict, what)
    spellings = {plain(name): name for name in known if name not in entry}
    return {spellings.pop(plain(key), key): inner for key, inner in entry.items()}


def expect(value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        found = "missing" if value is None else quoted(value)
        raise InvalidInput(f"{what} must be {_TYPE_NAMES[kind]}, but is {found}.", what)
    return value


def optional_text(value: object, what: str) -> str | None:
    return None if value is None else expect(value, str, what).strip() or None


def id_text(value: object, what: str) -> str:
    if type(value) is float and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return str(value) if type(value) is int else expect(value, str, what)


def at(value: Any, *path: str | int) -> Any:
    """The value at a path of keys and indexes, or None if there is none."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
