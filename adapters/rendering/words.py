"""Words for the pages: dates in place of positions, and a review's own terms for statuses."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from verdict_ledger.domain.remedies import Message, dated
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.vocabulary import item_word, status_word
from verdict_ledger.projections.cards.sentences import minute

_IN_A_REVIEW = {
    "approve": "include",
    "approves": "includes",
    "approved": "included",
    "reject": "exclude",
    "rejects": "excludes",
    "rejected": "excluded",
    "approval": "inclusion",
    "approvals": "inclusions",
    "rejection": "exclusion",
    "rejections": "exclusions",
    "item": "paper",
    "items": "papers",
    "Items": "Papers",
}


@dataclass(frozen=True)
class Lookups:
    """What a page may need to ask of its ledger while it is rendered."""

    # A position's timestamp, or nothing for the start of the log.
    recorded_at: Callable[[int], str]
    rubric: Callable[[str], Rubric | None]


# A context variable, since a macro that is imported without its page's context needs these too.
lookups: ContextVar[Lookups] = ContextVar("lookups")


def date_of(position: int) -> str:
    stamp = lookups.get().recorded_at(position)
    return minute(datetime.fromisoformat(stamp)) if stamp else "the start"


def with_dates(value: object) -> object:
    """Turn the positions in a message into dates. All that a template prints goes through this."""
    return dated(value, date_of) if isinstance(value, Message) else value


def status_in(status: str, rubric: str | None) -> str:
    found = lookups.get().rubric(rubric) if rubric else None
    return status_word(status, found) if found else status


def item_in(rubric: str | None) -> str:
    found = lookups.get().rubric(rubric) if rubric else None
    return item_word(found) if found else "item"


def in_words_of(text: str, rubric: str | None) -> str:
    """In a review, say "paper", "include" and "exclude". Never use it on text that a user wrote."""
    if item_in(rubric) == "item":
        return text
    return re.sub(rf"\b(?:{'|'.join(_IN_A_REVIEW)})\b", lambda word: _IN_A_REVIEW[word[0]], text)
