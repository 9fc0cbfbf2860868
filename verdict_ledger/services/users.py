"""`Ledger`'s methods for the people and programs that the server lets in."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace

from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.domain.access.accounts import (
    AddUser,
    RevokeUser,
    User,
    decide,
    holder_of,
    user_named,
)
from verdict_ledger.domain.access.events import Role
from verdict_ledger.domain.text import clean_handle


@dataclass(frozen=True, slots=True)
class IssuedToken:
    name: str
    roles: list[Role]
    # Only its hash is stored, so it cannot be shown again.
    token: str


@dataclass(frozen=True, slots=True)
class Serving:
    url: str
    # On a first local run, a link that signs in its admin.
    sign_in: str | None


class Users(Service):
    def add_user(self, name: str, *, roles: Collection[Role] | None = None) -> IssuedToken:
        """Issue a token. It replaces the name's token and roles. The default role is rater."""
        name, token = clean_handle(name, "name"), f"vl_{secrets.token_hex(24)}"
        given: list[Role] = ["rater"] if roles is None else list(dict.fromkeys(roles))
        for role in given:
            check_choice("role", role, Role)
        with self._session.writing() as work:
            accounts = work.view.accounts
            name = work.names.spelt(name, accounts)
            work.record(decide(accounts, AddUser(name, given, token)))
        return IssuedToken(name, given, token)

    def revoke_user(self, name: str) -> User:
        with self._session.writing() as work:
            accounts = work.view.accounts
            name = work.names.spelt(clean_handle(name, "name"), accounts)
            work.record(decide(accounts, RevokeUser(name)))
            return replace(user_named(accounts, name, work.senate.members), revoked=True)

    def users(self, *, as_of: AsOf = None) -> list[User]:
        with self._session.reading(as_of) as now:
            return [user_named(now.accounts, name, now.senate.members) for name in now.accounts]

    def authenticate(self, token: str) -> User | None:
        """The token's user, unless it is unknown, replaced or revoked."""
        with self._session.reading() as now:
            name = holder_of(now.accounts, token)
            return None if name is None else user_named(now.accounts, name, now.senate.members)
