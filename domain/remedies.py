"""Messages that say what to do, without saying which flag or button does it.

    NotFound("There is no case 7." + remedy(Job("senate show"), " lists the cases."))

The command line words that job as a command. A page words it as one of its own controls, or
leaves the remedy out if it has none. As plain text, a message is worded for a program.

A position in the log is marked in the same way, so that a page can give its date instead.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Option:
    """Something that the caller can give. Its name is the keyword of `Ledger`'s method."""

    name: str
    example: str = ""


class Job:
    """A command that the caller can run, such as `senate open`, with its arguments."""

    def __init__(self, name: str, *arguments: str | Option) -> None:
        self.name = name
        self.arguments = arguments


Control = Option | Job
# A control in one interface's words, or None where that interface lacks it.
Wording = Callable[[Control], str | None]


@dataclass(frozen=True, slots=True)
class Remedy:
    """One sentence, which is shown only where all its controls exist."""

    parts: tuple[str | Control, ...]


@dataclass(frozen=True, slots=True)
class Position:
    number: int
    # Whether it is written "at position 12", which on a page is "on" a date.
    at: bool = False

    def __str__(self) -> str:
        return "at " * self.at + f"position {self.number:,}"


Part = str | Control | Remedy | Position


def for_programs(control: Control) -> str:
    example = control.example if isinstance(control, Option) else ""
    return f"`{control.name}`" + (f" ({example})" if example else "")


class Message(str):
    """Text that remembers its controls. Adding text keeps them; an f-string would lose them."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> "Message":
        flat = tuple(p for part in parts for p in _parts_of(part))
        message = super().__new__(cls, _joined(flat, for_programs))
        message.parts = flat
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)


def _parts_of(part: Part) -> tuple[Part, ...]:
    return part.parts if isinstance(part, Message) else (part,)


def remedy(*parts: str | Control) -> Message:
    """A sentence to add to a cause."""
    return Message(Remedy(parts))


def position_text(number: int) -> Message:
    return Message(Position(number))


def at_position(number: int) -> Message:
    return Message(Position(number, at=True))


def joined(separator: str, texts: Iterable[str]) -> str:
    """As `str.join`, but messages keep their controls and positions."""
    if Message not in map(type, texts := [*texts]):
        return separator.join(texts)
    return Message(*[part for text in texts for part in (separator, text)][1:])


def worded(text: str, wording: Wording) -> str:
    """A message with its controls in one interface's words. Its positions stay marked."""
    if not isinstance(text, Message):
        return text
    if not any(isinstance(part, Position) for part in text.parts):
        return _joined(text.parts, wording)
    return Message(*_resolved(text.parts, wording))


def dated(text: Message, date_of: Callable[[int], str]) -> str:
    """A message's text, with a date in place of each position."""
    parts = (
        "on " * part.at + date_of(part.number) if isinstance(part, Position) else part
        for part in text.parts
    )
    return _joined(tuple(parts), for_programs)


def without_remedies(text: str) -> str:
    """For a reader who has none of the controls."""
    return worded(text, lambda control: None)


def options_of(text: str) -> list[Option]:
    """The options that a message's remedies name."""
    remedies = (part for part in _parts_of(text) if isinstance(part, Remedy))
    return [inner for each in remedies for inner in each.parts if isinstance(inner, Option)]


def _joined(parts: tuple[Part, ...], wording: Wording) -> str:
    return "".join(map(str, _resolved(parts, wording)))


def _resolved(parts: tuple[Part, ...], wording: Wording) -> list[str | Position]:
    found: list[str | Position] = []
    for part in parts:
        if isinstance(part, Remedy):
            if all(isinstance(inner, str) or wording(inner) for inner in part.parts):
                last = str(next(filter(None, reversed(found)), ""))
                found += [" " * bool(last[-1:].strip()), _joined(part.parts, wording)]
        elif isinstance(part, str | Position):
            found.append(part)
        else:
            found.append(wording(part) or for_programs(part))
    return found


RUN_VERIFY = remedy("Run ", Job("verify"), ".")
RUN_REBUILD = remedy("Run ", Job("rebuild"), ".")
CHECK_PLACE = remedy("Check ", Option("db"), " and ", Option("ledger"), ".")
