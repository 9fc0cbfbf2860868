"""The reader's words for what the ledger keeps as numbers and codes."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

from verdict_ledger.domain.remedies import Message, dated
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.vocabulary import item_word, status_word


@dataclass(frozen=True)
class Lookups:
    """What a page may need to ask of its ledger while it is rendered."""

    # A position's timestamp, or nothing for the start of the log.
    recorded_at: Callable[[int], str]
    rubric: Callable[[str], Rubric | None]


# A macro that is imported without its page's context still needs these.
lookups: ContextVar[Lookups] = ContextVar("lookups")


def date_of(position: int) -> str:
    """Written as an “As of” field takes it."""
    stamp = lookups.get().recorded_at(position)
    return f"{stamp[:10]} {stamp[11:16]} UTC" if stamp else "the start"


def with_dates(value: object) -> object:
    """Everything that a template prints goes through this."""
    return dated(value, date_of) if isinstance(value, Message) else value


def status_in(status: str, rubric: str | None) -> str:
    found = lookups.get().rubric(rubric) if rubric else None
    return status_word(status, found) if found else status


def item_in(rubric: str | None) -> str:
    found = lookups.get().rubric(rubric) if rubric else None
    return item_word(found) if found else "item"
