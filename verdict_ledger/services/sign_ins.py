"""Invitations and sessions, for the web app. They record no event, and wait for no writer."""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.passes import PassesInMemory, StoredPasses
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access import passes
from verdict_ledger.domain.access.accounts import (
    User,
    hashed,
    holder_of,
    holder_of_hash,
)
from verdict_ledger.domain.access.passes import Pass, PassKind, expiry
from verdict_ledger.domain.handles import spelling_among

Passes = StoredPasses | PassesInMemory
# The length of the nonce in a page's form. A shorter one is not trusted.
_NONCE_CHARACTERS = 16


@dataclass(frozen=True, slots=True)
class Invitation:
    """A link that signs one browser in. It works once, until `expires`.

    Only a hash of its code is stored, so it cannot be shown again.
    """

    link: str
    expires: datetime


def invite(log: Log, token_hash: str, url: str, now: str, life: timedelta) -> Invitation | None:
    """Make an invitation for a token, or return None if this database role cannot store one."""
    if not (stored := StoredPasses(log)).may_write():
        return None
    code, expires = secrets.token_hex(24), expiry(now, life)
    stored.add(Pass(hashed(code), "invitation", token_hash, expires), now)
    return Invitation(f"{url}/join?code={code}", datetime.fromisoformat(expires))


class SignIns:
    """Starts, finds and ends sessions. Each is known by a secret, which the browser keeps."""

    def __init__(self, ledger: Service) -> None:
        self._session = ledger._session
        self._memory = PassesInMemory()

    def takes_invitations(self) -> bool:
        """False on a server that cannot write, since it could not mark an invitation as used."""
        with self._session.database.reading() as log:
            return not log.exists or self._passes(log) is not self._memory

    def user_of(self, secret: str) -> User | None:
        user, session, now = self._look_up(secret, "session")
        if user and session and passes.is_due_for_renewal(session, now):
            with self._changing() as (_, store, now):
                store.update(session._replace(expires=expiry(now, passes.SESSION)))
        return user

    def invited_by(self, code: str) -> User | None:
        """Whom an invitation is for. Looking does not use it up."""
        return self._look_up(code, "invitation")[0]

    def start(self, token: str) -> str | None:
        """A new session's secret, if the token is live."""
        with self._changing() as (view, store, now):
            if holder_of(view.accounts, token) is None:
                return None
            secret = secrets.token_hex(32)
            store.add(
                Pass(hashed(secret), "session", hashed(token), expiry(now, passes.SESSION)), now
            )
            return secret

    def accept(self, code: str, nonce: str) -> str | None:
        """Use up an invitation, and return the new session's secret.

        On a double click, the browser drops the reply to the first click. So the secret is derived
        from the form's nonce, and the second click gets the same session.
        """
        if len(nonce) < _NONCE_CHARACTERS:
            nonce = secrets.token_hex(32)
        key, message = (text.encode(errors="replace") for text in (code, nonce))
        secret = hmac.new(key, message, "sha256").hexdigest()
        with self._changing() as (_, store, now):
            found = store.find(hashed(code), "invitation", now)
            if found and store.remove(found.secret_hash):
                expires = expiry(now, passes.SESSION)
                store.add(Pass(hashed(secret), "session", found.token_hash, expires), now)
        return secret if self.user_of(secret) else None

    def carry_over(self, secret: str, token: str) -> None:
        """Move a session to a new token, so that a user who reissues their own stays signed in."""
        with self._changing() as (_, store, now):
            if session := store.find(hashed(secret), "session", now):
                store.update(session._replace(token_hash=hashed(token)))

    def end(self, secret: str) -> None:
        with self._changing() as (_, store, _):
            store.remove(hashed(secret))

    def invite_admin(self, admin: str, url: str) -> Invitation | None:
        """A brief invitation for whoever starts the server, if they are a live admin."""
        with self._changing() as (view, _, now):
            name = spelling_among(admin, view.accounts)
            account = view.accounts[name] if name else None
            if not (account and account.token_hash and "admin" in account.roles):
                return None
            return invite(view.log, account.token_hash, url, now, passes.BRIEF_INVITATION)

    def link_a_device(self, secret: str, url: str) -> Invitation | None:
        """A brief invitation for whoever has this session. Their other sessions go on."""
        with self._changing() as (view, store, now):
            session = store.find(hashed(secret), "session", now)
            return session and invite(
                view.log, session.token_hash, url, now, passes.BRIEF_INVITATION
            )

    def is_last_session(self, secret: str) -> bool:
        """Whether this is a live session, and its user has no other."""
        user, session, now = self._look_up(secret, "session")
        if not (user and session):
            return False
        with self._session.reading() as view:
            live = [each for each in self._passes(view.log).live(now) if each.kind == "session"]
        return sum(each.token_hash == session.token_hash for each in live) == 1

    def last_expiries(self, kind: PassKind) -> dict[str, datetime]:
        """Who has a live pass of this kind, and when their last one expires."""
        with self._session.reading() as view:
            live = self._passes(view.log).live(self._session.now(view.log))
            return {
                name: datetime.fromisoformat(each.expires)
                for each in sorted(live, key=lambda each: each.expires)
                if each.kind == kind and (name := holder_of_hash(view.accounts, each.token_hash))
            }

    def _look_up(self, secret: str, kind: PassKind) -> tuple[User | None, Pass | None, str]:
        with self._session.reading() as view:
            now = self._session.now(view.log)
            found = self._passes(view.log).find(hashed(secret), kind, now)
            name = holder_of_hash(view.accounts, found.token_hash) if found else None
            user = view.user(name) if name else None
            return user, found, now

    def _passes(self, log: Log) -> Passes:
        stored = StoredPasses(log)
        return stored if log.exists and stored.may_write() else self._memory

    @contextmanager
    def _changing(self) -> Iterator[tuple[LedgerView, Passes, str]]:
        """A transaction for changing passes, with the time. It does not take the write lock."""
        database = self._session.database
        exists = database.upgrade()
        with database.transaction() as connection:
            log = Log(connection, database.schema, exists=exists)
            yield LedgerView(log), self._passes(log), self._session.now(log)
