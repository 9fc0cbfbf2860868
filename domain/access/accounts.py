"""Accounts: who has a token, and with which roles."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

from verdict_ledger.domain.access.events import USERS_STREAM, Role, UserAdded, UserRevoked
from verdict_ledger.domain.decision import Addressed, Decision
from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.record import Record


@dataclass(frozen=True, slots=True)
class User:
    name: str
    roles: list[Role]
    # Whether they have a seat in the Senate.
    seated: bool
    revoked: bool


@dataclass(frozen=True, slots=True)
class Account:
    roles: list[Role]
    # None once it is revoked.
    token_hash: str | None


Accounts = dict[str, Account]


@dataclass(frozen=True, slots=True)
class AddUser:
    name: str
    roles: list[Role]
    token: str


@dataclass(frozen=True, slots=True)
class RevokeUser:
    name: str


def evolve(accounts: Accounts, record: Record[UserAdded | UserRevoked]) -> None:
    if isinstance(event := record.event, UserAdded):
        accounts[event.user] = Account(event.roles, event.token_hash)
    else:
        accounts[event.user] = replace(accounts[event.user], token_hash=None)


def decide(accounts: Accounts, command: AddUser | RevokeUser) -> Decision:
    name = command.name
    if isinstance(command, AddUser):
        added = UserAdded(user=name, roles=command.roles, token_hash=_hash(command.token))
        return [Addressed(USERS_STREAM, added)]
    if name not in accounts:
        raise NotFound(f"There is no user {name!r}.{suggestion(name, accounts)}")
    return [Addressed(USERS_STREAM, UserRevoked(user=name))] if accounts[name].token_hash else []


def user_named(accounts: Accounts, name: str, members: Collection[str]) -> User:
    seated = spelling_among(name, members) is not None
    return User(name, accounts[name].roles, seated, revoked=not accounts[name].token_hash)


def holder_of(accounts: Accounts, token: str) -> str | None:
    """None for a token that is unknown, replaced or revoked."""
    given = _hash(token)
    return next((name for name, account in accounts.items() if account.token_hash == given), None)


def _hash(token: str) -> str:
    return sha256(token.strip().encode(errors="replace")).hexdigest()
