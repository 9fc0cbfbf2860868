"""Users, their tokens, and the server's address."""

import sys

from verdict_ledger.cli.render.terminal import hint, safe, say, table, warn
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.events import Role
from verdict_ledger.domain.text import listed
from verdict_ledger.services.sign_ins import Invitation
from verdict_ledger.services.users import IssuedToken, Serving


def show_token(issued: IssuedToken) -> None:
    say(safe(f"For {issued.name} ({_roles_text(issued.roles)}), shown only now."))
    if invitation := issued.invitation:
        say(f"\nSend them this link. {_link_lifetime(invitation)}\n\n  {safe(invitation.link)}")
    else:
        say("\nThere is no link: this database role may not write to the table passes.")
    say("\nTheir token, for the sign-in page or `Authorization: Bearer TOKEN`, does not expire.")
    say(f"\n  {issued.token}\n")
    hint("serve")


def warn_of_replacing(issued: IssuedToken) -> None:
    if not (earlier := issued.replaced):
        return
    warning = (
        f"{earlier.name} had been revoked, and can now sign in again."
        if earlier.revoked
        else f"{earlier.name} already had an account. Its token, link and sessions have ended."
    )
    if set(earlier.roles) != set(issued.roles):
        warning += (
            f" The roles were {_roles_text(earlier.roles)},"
            f" and are now {_roles_text(issued.roles)}."
            " `vledger user roles` sets them, and `vledger user reissue` would have kept them."
        )
    warn(warning)


def _roles_text(roles: list[Role]) -> str:
    return listed([*roles]) or "no role"


def _link_lifetime(invitation: Invitation) -> str:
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
        say(f"If you are signed out, use this link. {_link_lifetime(invitation)}")
        say(f"\n  {invitation.link}\n")
    else:
        say("If an admin is signed out, `vledger serve --by NAME` prints a link for them.")
    say("Invite others on the People page, or with: vledger user add NAME --role ROLE")
