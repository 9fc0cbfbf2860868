"""Accounts: who has a token, and with which roles."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

from verdict_ledger.domain.access.events import USERS_STREAM, Role, RolesSet, UserAdded, UserRevoked
from verdict_ledger.domain.decision import Decision, StreamEvent
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused, suggestion
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests.state import Retests, unended_of
from verdict_ledger.domain.text import listed


@dataclass(frozen=True, slots=True)
class User:
    """Someone who has or had an account on the server.

    `seated` is whether they have a seat in the Senate. `retested` is whether a retest of theirs is
    open.
    """

    name: str
    roles: list[Role]
    seated: bool
    revoked: bool
    retested: bool = False


@dataclass(frozen=True, slots=True)
class Account:
    roles: list[Role]
    # None once the account is revoked.
    token_hash: str | None


Accounts = dict[str, Account]


@dataclass(frozen=True, slots=True)
class AddUser:
    name: str
    roles: list[Role]
    token: str
    # Whether the new account may take the place of a live one with that name.
    replace: bool = True


@dataclass(frozen=True, slots=True)
class Reissue:
    name: str
    token: str


@dataclass(frozen=True, slots=True)
class SetRoles:
    name: str
    roles: list[Role]
    # The roles that the caller believes the user has. If they have others, this is refused.
    seen: Collection[str] | None = None


@dataclass(frozen=True, slots=True)
class RevokeUser:
    name: str
    keep_an_admin: bool = False


def evolve(accounts: Accounts, record: Record[UserAdded | RolesSet | UserRevoked]) -> None:
    if isinstance(event := record.event, UserAdded):
        accounts[event.user] = Account(event.roles, event.token_hash)
    elif isinstance(event, RolesSet):
        accounts[event.user] = replace(accounts[event.user], roles=event.roles)
    else:
        accounts[event.user] = replace(accounts[event.user], token_hash=None)


def decide(accounts: Accounts, command: AddUser | Reissue | SetRoles | RevokeUser) -> Decision:
    name = command.name
    live = name in accounts and accounts[name].token_hash
    if isinstance(command, AddUser):
        if live and not command.replace:
            raise InvalidInput(f"{name} already has an account.", "name")
        return _issue(name, command.roles, command.token)
    if name not in accounts:
        raise NotFound(f"There is no user {name!r}.{suggestion(name, accounts)}")
    if isinstance(command, RevokeUser):
        if command.keep_an_admin:
            _check_not_last_admin(accounts, name)
        return [StreamEvent(USERS_STREAM, UserRevoked(user=name))] if live else []
    if not live:
        raise Refused(f"{name}'s access was revoked. Add them again to let them back in.")
    if isinstance(command, Reissue):
        return _issue(name, accounts[name].roles, command.token)
    return _set_roles(accounts, command)


def _issue(name: str, roles: list[Role], token: str) -> Decision:
    return [StreamEvent(USERS_STREAM, UserAdded(user=name, roles=roles, token_hash=hashed(token)))]


def _set_roles(accounts: Accounts, command: SetRoles) -> Decision:
    name, current = command.name, accounts[command.name].roles
    if set(command.roles) == set(current):
        return []
    if command.seen is not None and set(command.seen) != set(current):
        raise Conflict(f"{name}'s roles were changed meanwhile, to {listed([*current]) or 'none'}.")
    if "admin" not in command.roles:
        _check_not_last_admin(accounts, name)
    return [StreamEvent(USERS_STREAM, RolesSet(user=name, roles=command.roles))]


def _check_not_last_admin(accounts: Accounts, name: str) -> None:
    if [n for n, each in accounts.items() if each.token_hash and "admin" in each.roles] == [name]:
        raise Refused(f"{name} is the only admin. Make someone else an admin first.")


def user_named(accounts: Accounts, name: str, members: Collection[str], retests: Retests) -> User:
    account, seated = accounts[name], spelling_among(name, members) is not None
    retested = bool(unended_of(retests, name))
    return User(name, [*account.roles], seated, not account.token_hash, retested)


def revoked_keys(accounts: Accounts) -> set[str]:
    """The handle keys of the users whose access was revoked."""
    return {handle_key(name) for name, account in accounts.items() if not account.token_hash}


def holder_of(accounts: Accounts, token: str) -> str | None:
    """The name of a token's user, or None if the token is unknown, replaced or revoked."""
    return holder_of_hash(accounts, hashed(token))


def holder_of_hash(accounts: Accounts, token_hash: str) -> str | None:
    return next((name for name, each in accounts.items() if each.token_hash == token_hash), None)


def hashed(token: str) -> str:
    return sha256(token.strip().encode(errors="replace")).hexdigest()
