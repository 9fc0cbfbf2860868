"""`Ledger`'s methods for the people and programs that the server lets in."""

import os
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace

from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.domain.access.accounts import (
    AddUser,
    Reissue,
    RevokeUser,
    SetRoles,
    User,
    decide,
    hashed,
    holder_of,
)
from verdict_ledger.domain.access.events import Role
from verdict_ledger.domain.access.passes import INVITATION
from verdict_ledger.domain.access.rights import may
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.services.sign_ins import Invitation, invite
from verdict_ledger.services.work import release_holds

LOCAL_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True, slots=True)
class IssuedToken:
    name: str
    roles: list[Role]
    # Only its hash is stored, so it cannot be shown again.
    token: str
    # None if the database's role may not write to the table of passes.
    invitation: Invitation | None = None
    # The user as they were, if the name had an account.
    replaced: User | None = None


@dataclass(frozen=True, slots=True)
class Serving:
    url: str
    # On a first local run, a link that signs in its admin.
    sign_in: str | None
    # On a later run by an admin, a brief invitation for them.
    invitation: Invitation | None = None


def public_url(given: str | None, default: str = LOCAL_URL) -> str:
    """Where people reach the server, which is at the root of a host name."""
    url = (given or os.environ.get("VLEDGER_URL") or default).strip().rstrip("/")
    if not re.fullmatch(r"https?://[\w.:%\[\]-]+", url, re.IGNORECASE):
        raise InvalidInput(
            f"The server's address, or VLEDGER_URL, cannot be {quoted(url)}. "
            "Give it without a path, as in https://review.example.org.",
            "url",
        )
    return url


def _checked(roles: Collection[Role]) -> list[Role]:
    for role in roles:
        check_choice("role", role, Role)
    return list(dict.fromkeys(roles))


class Users(Service):
    def add_user(
        self,
        name: str,
        *,
        roles: Collection[Role] | None = None,
        url: str | None = None,
        replace: bool = True,
    ) -> IssuedToken:
        """Issue a token, and an invitation to the server at `url`. The default role is rater.

        It replaces the name's token and roles, or without `replace` refuses a name that is in use.
        """
        given = _checked(["rater"] if roles is None else list(roles))
        return self._issue(AddUser(clean_handle(name, "name"), given, _token(), replace), url)

    def reissue_user(self, name: str, *, url: str | None = None) -> IssuedToken:
        """Replace a user's token and invitation, and end their sessions. The roles stay."""
        return self._issue(Reissue(clean_handle(name, "name"), _token()), url)

    def _issue(self, command: AddUser | Reissue, url: str | None) -> IssuedToken:
        url, token = public_url(url), command.token
        with self._session.writing() as work:
            accounts, log = work.view.accounts, work.view.log
            name = work.names.spelt(command.name, accounts)
            was = work.view.user(name) if name in accounts else None
            decision = decide(accounts, replace(command, name=name))
            roles = command.roles if isinstance(command, AddUser) else accounts[name].roles
            invitation = invite(log, hashed(token), url, self._session.now(log), INVITATION)
            work.record(decision)
        return IssuedToken(name, roles, token, invitation, was)

    def set_roles(
        self, name: str, roles: Collection[Role], *, seen: Collection[str] | None = None
    ) -> User:
        """Replace a user's roles, and keep their token and sessions. The last admin stays one.

        It is refused if their roles are no longer those `seen`.
        """
        given = _checked(roles)
        with self._session.writing() as work:
            accounts = work.view.accounts
            name = work.names.spelt(clean_handle(name, "name"), accounts)
            work.record(decide(accounts, SetRoles(name, given, seen)))
            user = replace(work.view.user(name), roles=given)
        if not may(user, "rate"):
            release_holds(self, name)
        return user

    def revoke_user(self, name: str, *, keep_an_admin: bool = False) -> User:
        """End a user's token, invitations and sessions, and free the items that they hold."""
        with self._session.writing() as work:
            accounts = work.view.accounts
            name = work.names.spelt(clean_handle(name, "name"), accounts)
            work.record(decide(accounts, RevokeUser(name, keep_an_admin)))
            user = replace(work.view.user(name), revoked=True)
        release_holds(self, name)
        return user

    def users(self, *, as_of: AsOf = None) -> list[User]:
        with self._session.reading(as_of) as now:
            return [now.user(name) for name in now.accounts]

    def authenticate(self, token: str) -> User | None:
        """The token's user, unless it is unknown, replaced or revoked."""
        with self._session.reading() as now:
            name = holder_of(now.accounts, token)
            return None if name is None else now.user(name)


def _token() -> str:
    return f"vl_{secrets.token_hex(24)}"
