"""Passes: invitations and sessions. Each stands in for a token, and ends when that token does."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from verdict_ledger.domain.record import timestamp

PassKind = Literal["invitation", "session"]

INVITATION = timedelta(days=7)
# The life of a link that is used at once or not at all: the one that a server prints as it starts,
# which may end up in a log file, and one that a person makes for another device.
BRIEF_INVITATION = timedelta(hours=1)
# A session ends this long after it was last used.
SESSION = timedelta(days=30)
_RENEWAL = timedelta(days=1)


class Pass(NamedTuple):
    secret_hash: str
    kind: PassKind
    token_hash: str
    expires: str


def expiry(now: str, life: timedelta) -> str:
    return timestamp(datetime.fromisoformat(now) + life)


def is_due_for_renewal(session: Pass, now: str) -> bool:
    """A session is renewed at most once a day, so that reading a page seldom writes."""
    return session.expires <= expiry(now, SESSION - _RENEWAL)
