"""Users, their tokens, and the server's address."""

import sys

from verdict_ledger.cli.render.terminal import hint, safe, say, table, warn
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.events import Role
from verdict_ledger.domain.text import listed
from verdict_ledger.services.sign_ins import Invitation
from verdict_ledger.services.users import IssuedToken, Serving


def show_token(issued: IssuedToken) -> None:
    say(safe(f"For {issued.name} ({_roles(issued.roles)}), shown only now."))
    if invitation := issued.invitation:
        say(f"\nSend them this link. {_terms(invitation)}\n\n  {safe(invitation.link)}")
    else:
        say("\nThere is no link: this database role may not write to the table passes.")
    say("\nTheir token, for the sign-in page or `Authorization: Bearer TOKEN`, does not expire.")
    say(f"\n  {issued.token}\n")
    hint("serve")


def warn_of_replacing(issued: IssuedToken) -> None:
    if not (was := issued.replaced):
        return
    words = (
        f"{was.name} had been revoked, and can now sign in again."
        if was.revoked
        else f"{was.name} already had an account. Its token, link and sessions have ended."
    )
    if set(was.roles) != set(issued.roles):
        words += (
            f" The roles were {_roles(was.roles)}, and are now {_roles(issued.roles)}."
            " `vledger user roles` sets them, and `vledger user reissue` would have kept them."
        )
    warn(words)


def _roles(roles: list[Role]) -> str:
    return listed([*roles]) or "no role"


def _terms(invitation: Invitation) -> str:
    return f"It works once, until {invitation.expires:%Y-%m-%d %H:%M} UTC."


def show_users(users: list[User]) -> None:
    if not users:
        say("There are no users. Add one with `vledger user add NAME --role rater`.")
    table(
        ["user", "roles", "Senate", "token"],
        (
            (u.name, ", ".join(u.roles), "seated" * u.seated, "revoked" if u.revoked else "live")
            for u in users
        ),
    )


def show_serving(serving: Serving) -> None:
    say(f"Serving at {serving.url}. Stop with Ctrl-C.")
    if serving.sign_in:
        say(f"Sign in as its admin with this link, and keep it:\n\n  {serving.sign_in}\n")
    elif serving.invitation and not sys.stdout.isatty():
        # A service's output goes to a journal, whose every reader could become the admin.
        say("If you are signed out, run this in a terminal for a link, or `vledger user reissue`.")
    elif invitation := serving.invitation:
        say(f"If you are signed out, use this link. {_terms(invitation)}\n\n  {invitation.link}\n")
    else:
        say("If an admin is signed out, `vledger serve --by NAME` prints a link for them.")
    say("Invite others on the People page, or with: vledger user add NAME --role ROLE")
