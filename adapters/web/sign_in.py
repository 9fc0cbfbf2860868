"""Signing in and out, and accepting an invitation."""

from typing import Annotated

from fastapi import Depends, Request, Response

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.access import (
    OPEN,
    GuardedRouter,
    cookie_name,
    session_secret,
    signed_in,
)
from verdict_ledger.adapters.web.pages.forms import is_own_page, public_origin, read_form
from verdict_ledger.adapters.web.replies import page, redirect

router = GuardedRouter()
# The server ends an idle session long before the browser drops its cookie.
COOKIE_SECONDS = 365 * 24 * 3600
# A form that is checked only for its origin, since its sender may have no session.
OpenForm = Annotated[dict[str, str], Depends(read_form)]


@router.get("/sign-in", OPEN)
def sign_in_page(request: Request, token: str | None = None) -> Response:
    return _sign_in(request, token, "/") if token else page(request, "sign_in", wanted="/")


@router.post("/sign-in", OPEN)
def sign_in(request: Request, form: OpenForm) -> Response:
    return _sign_in(request, form.get("token", "").strip(), form.get("wanted", "/"))


def _sign_in(request: Request, token: str, wanted: str) -> Response:
    if not (secret := request.app.state.sign_ins.start(token)):
        errors = {"token": "That token is wrong, or has been replaced or revoked."}
        return page(request, "sign_in", 401, wanted=wanted, query=Fields("query", {}, errors))
    # Redirect only to one of our own pages.
    return _set_session_cookie(request, secret, wanted.rstrip("?") if is_own_page(wanted) else "/")


@router.get("/join", OPEN)
def invitation_page(request: Request, code: str = "") -> Response:
    """Mail and chat programs fetch a link to preview it, so only the page's button uses it up."""
    sign_ins = request.app.state.sign_ins
    invited = sign_ins.invited_by(code)
    return page(
        request,
        "join",
        200 if invited else 410,
        code=code,
        invited=invited,
        current=signed_in(request),
        read_only=not sign_ins.takes_invitations(),
    )


@router.post("/join", OPEN)
def accept_invitation(request: Request, form: OpenForm) -> Response:
    secret = request.app.state.sign_ins.accept(form.get("code", ""), form.get("nonce", ""))
    return _set_session_cookie(request, secret, "/") if secret else redirect("/join")


def _set_session_cookie(request: Request, secret: str, wanted: str) -> Response:
    if (earlier := session_secret(request)) not in ("", secret):
        request.app.state.sign_ins.end(earlier)
    response = redirect(wanted)
    response.set_cookie(
        cookie_name(request),
        secret,
        COOKIE_SECONDS,
        httponly=True,
        samesite="lax",
        secure=public_origin(request).startswith("https:"),
    )
    return response


@router.post("/sign-out", OPEN)
def sign_out(request: Request, form: OpenForm) -> Response:
    """The form's token is not checked, so that this works from a page of an earlier sign-in."""
    sign_ins, secret = request.app.state.sign_ins, session_secret(request)
    if "sure" not in form and sign_ins.is_last_session(secret):
        return redirect("/account", leaving=1)
    sign_ins.end(secret)
    response = redirect("/sign-in")
    response.delete_cookie(cookie_name(request), httponly=True)
    return response
