"""Checks that keep unstorable text out of the log, and small helpers for sentences."""

import math
import re
import unicodedata
from functools import lru_cache

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Message, Option, joined, remedy

# Normalising takes time in the square of a run of accents. It never makes four characters into
# less than one, so anything longer than this is no id, label or name however it is spelt.
_LONGEST_NORMALISED = 4 * limits.ID_CHARACTERS

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_EMAIL = re.compile(r"[^\s@]@[^\s@]+\.[A-Za-z]{2,}\b")


def check_text(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{field} must be text, not {quoted(value)}.", field)
    if len(value) > limits.TEXT_CHARACTERS:
        raise InvalidInput(
            f"{field} is longer than the limit of {limits.TEXT_CHARACTERS:,} characters.", field
        )
    return value if value.isascii() and "\x00" not in value else check_characters(value, field)


def check_characters(value: str, field: str) -> str:
    if found := _UNSTORABLE.search(value):
        what = "a NUL character" if found.group() == "\x00" else "a lone surrogate (broken Unicode)"
        raise InvalidInput(
            f"{field} holds {what} at character {found.start() + 1}. Remove it.", field
        )
    # Look at every 500th character first. A run of accents that is too long must cover one of them,
    # so most text needs no closer look.
    if any(map(unicodedata.combining, value[limits.ACCENTS :: limits.ACCENTS])):
        runs = bytes(map(unicodedata.combining, value)).split(b"\0")
        if max(map(len, runs)) > limits.ACCENTS:
            raise InvalidInput(
                f"{field} has more than the limit of {limits.ACCENTS} accents on one letter.", field
            )
    return value


def check_reason(value: object, field: str = "reason") -> str:
    reason = check_text(value, field).strip()
    if not reason:
        raise InvalidInput(f"{field} is empty. Say why, for whoever audits this later.", field)
    return reason


def clean_id(value: object, field: str, limit: int = limits.ID_CHARACTERS) -> str:
    """An id as stored: trimmed and composed, so that two ids that look alike are alike."""
    name = check_text(value, field).strip()
    if len(name) <= _LONGEST_NORMALISED:
        name = unicodedata.normalize("NFC", name)
    if not name:
        raise InvalidInput(f"{field} is empty.", field)
    if len(name) > limit:
        raise InvalidInput(f"{field} is longer than the limit of {limit} characters.", field)
    if _CONTROL.search(name):
        raise InvalidInput(
            f"{field} {quoted(name)} holds a line break or control character. Remove it.", field
        )
    return name


@lru_cache(maxsize=4096)
def clean_handle(value: str, field: str = "rater") -> str:
    handle = clean_id(value, field, limits.NAME_CHARACTERS)
    if is_email(handle):
        raise InvalidInput(
            f"{field} {quoted(handle)} is an e-mail address, and names cannot be erased. "
            "Use a handle instead."
            + remedy("In an import, give ", Option("aliases", "ADDRESS=HANDLE"), "."),
            field,
        )
    return handle


def folded(text: str) -> str:
    """Text for comparing, without its case, its spacing, or the width of its letters."""
    text = " ".join(text.split())
    if text.isascii():
        return text.lower()
    if len(text) <= _LONGEST_NORMALISED:
        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.casefold().split())


def is_email(name: str) -> bool:
    return _EMAIL.search(name) is not None


def check_data(value: object, field: str, depth: int = 0) -> None:
    """Refuse anything in nested data that JSON would not give back unchanged."""
    if depth > limits.NESTING:
        raise InvalidInput(f"{field} is nested deeper than the limit of {limits.NESTING}.", field)
    if type(value) is str:
        check_text(value, field)
    elif isinstance(value, dict):
        for key, inner in value.items():
            check_data(inner, f"{field}.{check_text(key, f'A key of {field}')}", depth + 1)
    elif isinstance(value, (list, tuple)):
        for index, inner in enumerate(value):
            check_data(inner, f"{field}[{index}]", depth + 1)
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise InvalidInput(f"{field} is NaN or infinite. Give a number or leave it out.", field)
    elif isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise InvalidInput(f"{field} is too large a number. Write it as text.", field)
    elif value is not None:
        check_text(value, field)


def listed(words: list[str], last: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    return joined(f" {last} ", filter(None, [joined(", ", words[:-1]), *words[-1:]]))


def some_of(names: list[str], most: int = 20, last: str = "and") -> str:
    """A list that is cut short, for a message: `a, b and 12 more`, or `none`."""
    more = [f"{len(names) - most:,} more"] * (len(names) > most)
    return listed(names[:most] + more, last) or "none"


def at_positions(positions: list[int], most: int = 10) -> str:
    """`at position 4`, or `at positions 4, 7 and 12 more`."""
    shown = [str(position) for position in positions[:most]]
    more = [f"{len(positions) - most:,} more"] * (len(positions) > most)
    return f"at position{'s' * (len(positions) != 1)} {listed(shown + more)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def upper_first(text: str) -> str:
    """Raise only the first letter. `capitalize` would also put names into lower case."""
    if isinstance(text, Message) and text.parts and isinstance(text.parts[0], str):
        return Message(upper_first(text.parts[0]), *text.parts[1:])
    return text[:1].upper() + text[1:]
