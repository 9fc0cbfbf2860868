"""Signing in and out, and the front page."""

from typing import Annotated

from fastapi import Depends, Request, Response

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.access import OPEN, cookie_name, guarded_router, page_needs
from verdict_ledger.adapters.web.pages.forms import Form, is_own_page, read_form
from verdict_ledger.adapters.web.replies import page, redirect
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows

router = guarded_router()
SIGNED_IN_SECONDS = 30 * 24 * 3600


@router.get("/")
def home(
    request: Request, visitor: Annotated[Visitor, page_needs("sign in", Shows.NO_RATINGS)]
) -> Response:
    if visitor.blind_as:
        return redirect("/work")
    if visitor.user.roles == ["reconciler"]:
        return redirect("/queue")
    if visitor.may("see the whole"):
        return redirect("/overview" if visitor.user.roles else "/senate")
    return page(
        request, "error", message="You have no role and no seat in this ledger yet.", code=403
    )


@router.get("/sign-in", dependencies=OPEN)
def sign_in_page(request: Request, token: str | None = None) -> Response:
    return _sign_in(request, token, "/") if token else page(request, "sign_in", wanted="/")


@router.post("/sign-in", dependencies=OPEN)
def sign_in(request: Request, form: Annotated[dict[str, str], Depends(read_form)]) -> Response:
    return _sign_in(request, form.get("token", "").strip(), form.get("wanted", "/"))


def _sign_in(request: Request, token: str, wanted: str) -> Response:
    if not request.app.state.ledger.authenticate(token):
        errors = {"token": "That token is wrong, or has been replaced or revoked."}
        return page(request, "sign_in", 401, wanted=wanted, query=Fields("query", {}, errors))
    # Only to one of our own pages.
    response = redirect(wanted.rstrip("?") if is_own_page(wanted) else "/")
    response.set_cookie(
        cookie_name(request),
        token.strip(),
        SIGNED_IN_SECONDS,
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
    return response


@router.post("/sign-out", dependencies=OPEN)
def sign_out(request: Request, form: Form) -> Response:
    response = redirect("/sign-in")
    response.delete_cookie(cookie_name(request), httponly=True)
    return response
