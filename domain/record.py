"""An event, and the record that places it in the log."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from verdict_ledger.domain.errors import InvalidInput


class Event(BaseModel):
    """Something that happened. A released field never changes its name, meaning or default."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    topic: ClassVar[str]
    # Every field that can hold text is listed in one of these two, as a dotted path with * for a
    # list's members. Free text can be erased, and its function gives the blank that it then reads
    # as. Clear text, such as an id or a handle, cannot.
    free_text: ClassVar[dict[str, Callable[[Any], Any]]] = {}
    clear_text: ClassVar[tuple[str, ...]] = ()

    def has_authored_text(self) -> bool:
        """False where the ledger wrote the free text itself, from names and scores."""
        return True


# Marks a later field of a stored dataclass, which is stored only where it is not the default.
ADDED = {"added": True}

E_co = TypeVar("E_co", bound=Event, covariant=True)


# Treated as frozen; the dataclass option would triple the cost of making one.
@dataclass(slots=True)
class Record(Generic[E_co]):
    """An event with its author, channel, times and position in the log."""

    # The stream, and the event's number within it, under eventsourcing's names.
    originator_id: str
    originator_version: int
    position: int
    event: E_co
    by: str
    channel: str
    recorded_at: str
    # None where an imported file did not say.
    occurred_at: str | None = None
    # The file and row of an import.
    origin: str | None = None
    # The same for all rows of one import: the position at which it began to record.
    import_id: int | None = None
    # The caller's idempotency key, and a digest of the command that it came with.
    key: str | None = None
    digest: str | None = None
    # Whether any of its text has been erased or withheld.
    erased: bool = False
    # Set on a copy that a merge of two papers made: the position of the original. The copy has
    # the original's author, channel, time and origin.
    carried_from: int | None = None

    @property
    def given_at(self) -> int:
        """The position at which it was first recorded."""
        return self.carried_from or self.position


def timestamp(moment: datetime) -> str:
    """UTC at a fixed width, so that text order is time order. No zone means UTC."""
    try:
        aware = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise InvalidInput(f"{moment} is outside the years 1 to 9999 in UTC.") from None
    return f"{aware.date().isoformat()}T{aware.time().isoformat('microseconds')}Z"


def moment_of(stamp: str | None) -> datetime | None:
    return None if stamp is None else datetime.fromisoformat(stamp)
