"""`Ledger`'s methods for the server's users, who are people or programs."""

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
    """A user's new token and invitation. Only their hashes are stored, so keep them now.

    `invitation` is null if the database role may not write to the table `passes`. `replaced` is the
    user as they were before, if the name already had an account.
    """

    name: str
    roles: list[Role]
    token: str
    invitation: Invitation | None = None
    replaced: User | None = None


@dataclass(frozen=True, slots=True)
class Serving:
    """Where the server is listening, and how its admin can sign in.

    On the first local run, `sign_in` is a link that holds the new admin's token. On a later run by
    an admin, `invitation` is a link for them that lasts an hour.
    """

    url: str
    sign_in: str | None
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


def _checked_roles(roles: Collection[Role]) -> list[Role]:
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
        """Add a user of the web app and the HTTP API, with a new token and an invitation link.

        Args:
            name: The handle that their work is recorded under.
            roles: Any of "rater", "reconciler", "auditor", "pipeline" and "admin". The default is
                rater. Give an empty list for someone who only sits in the Senate.
            url: The server's address, for the link. The default is `VLEDGER_URL`, or else
                `http://127.0.0.1:8000`.
            replace: If the name has a live account, replace its token and roles. If false, such a
                name is refused.
        """
        given = _checked_roles(["rater"] if roles is None else list(roles))
        return self._issue(AddUser(clean_handle(name, "name"), given, _new_token(), replace), url)

    def reissue_user(self, name: str, *, url: str | None = None) -> IssuedToken:
        """Replace a user's token and invitation, and end their sessions. Their roles stay.

        Args:
            name: The user's name.
            url: The server's address, for the link. The default is `VLEDGER_URL`, or else
                `http://127.0.0.1:8000`.
        """
        return self._issue(Reissue(clean_handle(name, "name"), _new_token()), url)

    def _issue(self, command: AddUser | Reissue, url: str | None) -> IssuedToken:
        url, token = public_url(url), command.token
        with self._session.writing() as work:
            accounts, log = work.view.accounts, work.view.log
            name = work.names.spelt(command.name, accounts)
            replaced = work.view.user(name) if name in accounts else None
            decision = decide(accounts, replace(command, name=name))
            roles = command.roles if isinstance(command, AddUser) else accounts[name].roles
            invitation = invite(log, hashed(token), url, self._session.now(log), INVITATION)
            work.record(decision)
        return IssuedToken(name, roles, token, invitation, replaced)

    def set_roles(
        self, name: str, roles: Collection[Role], *, seen: Collection[str] | None = None
    ) -> User:
        """Replace a user's roles, and keep their token and sessions.

        It refuses to take the admin role from the only admin.

        Args:
            name: The user's name.
            roles: Any of "rater", "reconciler", "auditor", "pipeline" and "admin".
            seen: The roles that you believe they have. The change is refused if they have others.
        """
        given = _checked_roles(roles)
        with self._session.writing() as work:
            accounts = work.view.accounts
            name = work.names.spelt(clean_handle(name, "name"), accounts)
            work.record(decide(accounts, SetRoles(name, given, seen)))
            user = replace(work.view.user(name), roles=given)
        if not may(user, "rate"):
            release_holds(self, name)
        return user

    def revoke_user(self, name: str, *, keep_an_admin: bool = False) -> User:
        """End a user's token, invitations and sessions, and free the items held for them.

        Their ratings and any Senate seat stay.

        Args:
            name: The user's name.
            keep_an_admin: Refuse to revoke the only admin. By default anyone can be revoked, so
                that a leaked token can always be ended.
        """
        with self._session.writing() as work:
            accounts = work.view.accounts
            name = work.names.spelt(clean_handle(name, "name"), accounts)
            work.record(decide(accounts, RevokeUser(name, keep_an_admin)))
            user = replace(work.view.user(name), revoked=True)
        release_holds(self, name)
        return user

    def users(self, *, as_of: AsOf = None) -> list[User]:
        """Every user and their roles, including those who were revoked.

        Args:
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return [now.user(name) for name in now.accounts]

    def authenticate(self, token: str) -> User | None:
        """The user who has this token, or None if it is unknown, replaced or revoked.

        Args:
            token: A token from `add_user` or `reissue_user`.
        """
        with self._session.reading() as now:
            name = holder_of(now.accounts, token)
            return None if name is None else now.user(name)


def _new_token() -> str:
    return f"vl_{secrets.token_hex(24)}"
