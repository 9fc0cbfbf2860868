"""A new link or token on its way to the one page that shows it. No address holds the secret."""

import secrets
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic

from verdict_ledger.services.sign_ins import Invitation

UNSEEN_SECONDS = 300
# The second click of two fetches the page again, and the first reply is dropped.
SEEN_SECONDS = 2


@dataclass(frozen=True)
class Secrets:
    name: str
    invitation: Invitation | None
    # Only for a program, or where no invitation could be made.
    token: str | None = None


@dataclass
class _Waiting:
    issued: Secrets
    until: float = field(default_factory=lambda: monotonic() + UNSEEN_SECONDS)


class Handovers:
    def __init__(self) -> None:
        self._waiting: dict[tuple[str, str], _Waiting] = {}
        self._lock = Lock()

    def keep(self, session: str, issued: Secrets) -> str:
        """Its ticket, which is of use only to that session."""
        ticket = secrets.token_hex(8)
        with self._lock:
            self._waiting[session, ticket] = _Waiting(issued)
        return ticket

    def take(self, session: str, ticket: str) -> Secrets | None:
        with self._lock:
            now = monotonic()
            self._waiting = {key: each for key, each in self._waiting.items() if each.until > now}
            if not (found := self._waiting.get((session, ticket))):
                return None
            found.until = min(found.until, now + SEEN_SECONDS)
            return found.issued
