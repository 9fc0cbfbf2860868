"""Keeps a new link or token in memory until the page that shows it is fetched.

The page's address holds only a ticket, so the secret stays out of the browser's history.
"""

import secrets
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic

from verdict_ledger.services.sign_ins import Invitation

# How long a secret is kept before its page is first fetched.
UNSEEN_SECONDS = 300
# And how long after. A double click fetches the page twice, and drops the first reply.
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
        """Keep the secrets, and return a ticket with which only this session can take them."""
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
