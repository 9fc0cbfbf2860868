"""The pages for inviting people and for their roles, and each person's own account."""

from urllib.parse import urlsplit

import segno
from fastapi import Response

from verdict_ledger.adapters.web.access import session_secret
from verdict_ledger.adapters.web.handovers import Secrets
from verdict_ledger.adapters.web.pages.forms import Form, public_origin, require
from verdict_ledger.adapters.web.replies import Browsing, redirect
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.access.events import Role
from verdict_ledger.domain.access.passes import INVITATION
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.work.progress import RaterProgress
from verdict_ledger.services.users import IssuedToken

ROLES: dict[Role, str] = {
    "rater": "Rates blind: others' ratings stay hidden, whatever other roles they have",
    "reconciler": "Settles disagreements",
    "auditor": "Reads everything, and can flag",
    "pipeline": "A program that submits items and judges' ratings",
    "admin": "Imports, invites and adopts rubrics, and can do all of the above",
}
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


@router.get("/people", "see people's progress")
def people(visitor: Browsing) -> Response:
    users = sorted(visitor.ledger.users(), key=lambda user: (user.revoked, handle_key(user.name)))
    names = [user.name for user in users]
    shown = not visitor.totals_hidden
    progress: dict[str, list[RaterProgress]] = {}
    for row in visitor.ledger.progress().raters if shown else ():
        if row.rated or row.can_take:
            progress.setdefault(spelling_among(row.rater, names) or row.rater, []).append(row)
    sign_ins = visitor.state.sign_ins
    return visitor.page(
        "people",
        users=users,
        progress=progress,
        progress_shown=shown,
        without_account=[name for name in progress if name not in names],
        sessions=sign_ins.last_expiries("session"),
        invitations=sign_ins.last_expiries("invitation"),
        writable=sign_ins.takes_invitations(),
        roles=ROLES,
        days=INVITATION.days,
    )


@router.get("/people/person", "manage people")
def person(visitor: Browsing, name: str) -> Response:
    users = {user.name: user for user in visitor.ledger.users()}
    if not (known := spelling_among(name, users)):
        raise NotFound(f"Nobody named “{name}” has an account.")
    admins = [user.name for user in users.values() if "admin" in user.roles and not user.revoked]
    return visitor.page(
        "person",
        user=users[known],
        only_admin=admins == [known],
        writable=visitor.state.sign_ins.takes_invitations(),
        roles=ROLES,
    )


@router.post("/people/invite", "manage people")
def invite(visitor: Browsing, form: Form) -> Response:
    require(form, {"name": "Give the name that their work will be recorded under."})
    name, url = form["name"], public_origin(visitor.request)
    return _show_issued(
        visitor, visitor.ledger.add_user(name, roles=_roles_in(form), url=url, replace=False)
    )


@router.post("/people/reissue", "manage people")
def reissue(visitor: Browsing, form: Form) -> Response:
    issued = visitor.ledger.reissue_user(form.get("name", ""), url=public_origin(visitor.request))
    if issued.name == visitor.user.name:
        visitor.state.sign_ins.carry_over(session_secret(visitor.request), issued.token)
    return _show_issued(visitor, issued)


@router.get("/account", "one's own account")
def account(visitor: Browsing, leaving: bool = False) -> Response:
    writable = visitor.state.sign_ins.takes_invitations()
    return visitor.page("account", leaving=leaving, writable=writable)


@router.post("/account/link", "one's own account")
def link_a_device(visitor: Browsing, form: Form) -> Response:
    secret, url = session_secret(visitor.request), public_origin(visitor.request)
    if not (invitation := visitor.state.sign_ins.link_a_device(secret, url)):
        raise Refused("This server only reads the ledger, so it cannot make a link.")
    return _show_secrets(visitor, Secrets(visitor.user.name, invitation))


@router.get("/people/link", "one's own account")
def new_link(visitor: Browsing, ticket: str = "") -> Response:
    """A ticket is of use only to the session that made the link."""
    issued = visitor.state.handovers.take(session_secret(visitor.request), ticket)
    link = issued.invitation.link if issued and issued.invitation else ""
    return visitor.page(
        "link",
        issued=issued,
        local=urlsplit(link).hostname in _THIS_COMPUTER,
        picture=link and segno.make(link).svg_data_uri(light="white", omitsize=True),
    )


@router.post("/people/roles", "manage people")
def set_roles(visitor: Browsing, form: Form) -> Response:
    seen = form.get("seen", "").split()
    user = visitor.ledger.set_roles(form.get("name", ""), _roles_in(form), seen=seen)
    if user.name == visitor.user.name and "admin" not in user.roles:
        return redirect("/")
    return visitor.done(
        f"{user.name} is now {listed([*user.roles]) or 'without a role'}.", "/people"
    )


@router.post("/people/revoke", "manage people")
def revoke(visitor: Browsing, form: Form) -> Response:
    user = visitor.ledger.revoke_user(form.get("name", ""), keep_an_admin=True)
    if user.name == visitor.user.name:
        return redirect("/sign-in")
    return visitor.done(f"{user.name} can no longer sign in. What they recorded stays.", "/people")


def _roles_in(form: dict[str, str]) -> list[Role]:
    return [role for role in ROLES if role in form]


def _show_issued(visitor: Browsing, issued: IssuedToken) -> Response:
    needs_token = "pipeline" in issued.roles or not issued.invitation
    return _show_secrets(
        visitor, Secrets(issued.name, issued.invitation, issued.token if needs_token else None)
    )


def _show_secrets(visitor: Browsing, issued: Secrets) -> Response:
    ticket = visitor.state.handovers.keep(session_secret(visitor.request), issued)
    return redirect("/people/link", ticket=ticket)
