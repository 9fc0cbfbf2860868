"""Every failure that a user can act on. Messages name the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError

from verdict_ledger.domain.remedies import Message, Option, Part


class LedgerError(Exception):
    """The base of all errors that the ledger raises on purpose."""

    @property
    def message(self) -> str:
        """The text with its remedies still as data, for an interface to word. See `remedies`."""
        return self.args[0] if self.args and isinstance(self.args[0], str) else str(self)


class InvalidInput(LedgerError):
    """A value or file is malformed, off its scale or past a limit. `field` names it."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class AmbiguousItem(InvalidInput):
    """Several rubrics have an item of that id, and none was named. `rubrics` lists them."""

    def __init__(self, message: str, rubrics: Iterable[str] = ()) -> None:
        super().__init__(message, "rubric")
        self.rubrics = list(rubrics)


class NotFound(LedgerError):
    """The item, rubric, alert or case does not exist."""


class ItemWithdrawn(NotFound):
    """The item came with an import that was withdrawn. Only its history can still be read."""


class Refused(LedgerError):
    """The input is well formed, but a rule of the ledger forbids it."""


class Conflict(Refused):
    """The ledger has changed since you looked, or an idempotency key was used for other content."""


class Forbidden(LedgerError):
    """A user's roles, or their blindness, do not allow it. Only the web app and API raise this."""


class StoreError(LedgerError):
    """The database is unreachable, damaged or read-only, or refuses the operation."""


class DamagedLog(StoreError):
    """The stored events themselves were changed from outside. `verify` reports this as a fault."""


class Busy(StoreError):
    """Another writer held the ledger for too long. It is safe to try again."""


class BadProof(LedgerError):
    """A checkpoint or receipt does not hold. The checks report this as a fault."""


class JudgeError(LedgerError):
    """A model's endpoint cannot be used. What it had judged until then is recorded."""


class Undelivered(LedgerError):
    """A webhook did not take a notice. The next watcher of that name sends it again."""


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A "did you mean" sentence with a leading space, or nothing."""
    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(wrong.casefold()[:200], spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def quoted(value: object) -> str:
    """A user's value for a message: escaped, and short whatever its size."""
    shown = repr(value)
    return shown if len(shown) <= 80 else f"{shown[:77]}..."


def bad_option(name: str, *fault: Part, field: str | None = None) -> InvalidInput:
    """An error that begins with an option's name, which each interface spells in its own way."""
    return InvalidInput(Message(Option(name), " ", *fault), field or name)


def invalid_field(error: ValidationError) -> InvalidInput:
    fault = error.errors()[0]
    field = str(fault["loc"][0])
    return InvalidInput(f"{field} cannot be {quoted(fault['input'])}: {fault['msg']}.", field)
