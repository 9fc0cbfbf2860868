"""`Ledger`'s methods for the people and programs that the server lets in."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

from verdict_ledger.core.session import Session
from verdict_ledger.core.view import AsOf, Snapshot
from verdict_ledger.domain.access.events import USERS_STREAM, Role, UserAdded, UserRevoked
from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.services.queries import check_choice


@dataclass(frozen=True, slots=True)
class User:
    name: str
    roles: list[Role]
    # Whether they have a seat in the Senate.
    seated: bool
    revoked: bool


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


class Users(Session):
    def add_user(self, name: str, *, roles: Collection[Role] | None = None) -> IssuedToken:
        """Issue a token. It replaces the name's token and roles. The default role is rater."""
        name, token = clean_handle(name, "name"), f"vl_{secrets.token_hex(24)}"
        given: list[Role] = ["rater"] if roles is None else list(dict.fromkeys(roles))
        for role in given:
            check_choice("role", role, Role)
        with self._writing() as batch:
            name = batch.spelt(name, _accounts(batch))
            batch.append(USERS_STREAM, UserAdded(user=name, roles=given, token_hash=_hash(token)))
        return IssuedToken(name, given, token)

    def revoke_user(self, name: str) -> User:
        name = clean_handle(name, "name")
        with self._writing() as batch:
            accounts = _accounts(batch)
            if (name := batch.spelt(name, accounts)) not in accounts:
                raise NotFound(f"There is no user {name!r}.{suggestion(name, accounts)}")
            user, _ = accounts[name]
            if not user.revoked:
                batch.append(USERS_STREAM, UserRevoked(user=name))
            return replace(user, revoked=True)

    def users(self, *, as_of: AsOf = None) -> list[User]:
        with self._reading(as_of) as now:
            return [user for user, _ in _accounts(now).values()]

    def authenticate(self, token: str) -> User | None:
        """The token's user, unless it is unknown, replaced or revoked."""
        given = _hash(token)
        with self._reading() as now:
            accounts = _accounts(now).values()
        return next((user for user, known in accounts if known == given and not user.revoked), None)


def _hash(token: str) -> str:
    return sha256(token.strip().encode(errors="replace")).hexdigest()


def _accounts(now: Snapshot) -> dict[str, tuple[User, str]]:
    accounts = {}
    for record in now.log.streams([USERS_STREAM]):
        if isinstance(event := record.event, UserAdded):
            seated = spelling_among(event.user, now.senate.members) is not None
            user = User(event.user, event.roles, seated, revoked=False)
            accounts[event.user] = user, event.token_hash
        else:
            accounts[event.user] = replace(accounts[event.user][0], revoked=True), ""
    return accounts
