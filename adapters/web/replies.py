"""Turning results and errors into responses."""

import json
import secrets
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

from anyio import from_thread
from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from verdict_ledger.adapters.rendering.fields import Fields, Forms
from verdict_ledger.adapters.rendering.pages import link, render
from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.capacity import RETRY_SECONDS
from verdict_ledger.adapters.web.health import log_failure
from verdict_ledger.adapters.web.outcomes import RESULT, FormResult
from verdict_ledger.adapters.web.pages.forms import OtherSignIn, form_token, unsaved_answers
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import (
    AmbiguousItem,
    Busy,
    Forbidden,
    InvalidInput,
    LedgerError,
    NotFound,
    Refused,
    StoreError,
)
from verdict_ledger.services.lookups import lookups_of

_STATUSES = {InvalidInput: 422, NotFound: 404, Refused: 409, Forbidden: 403, LedgerError: 503}


def page(request: Request, template: str, /, status: int = 200, **values: Any) -> Response:
    """Render a page. The value `query` is its search or filter form, as the user filled it in."""
    visitor = getattr(request.state, "visitor", None)
    ticket = request.query_params.get(RESULT)
    outcome = (
        visitor and request.app.state.outcomes.find(visitor.user.name, ticket)
    ) or FormResult()
    parameters = [pair for pair in request.query_params.multi_items() if pair[0] != RESULT]
    shared = {
        "name": request.app.state.ledger.name,
        "visitor": visitor,
        "csrf": form_token(request),
        # A double click sends one nonce twice. A page that is loaded again gets a new one.
        "nonce": secrets.token_hex(8),
        "path": request.url.path,
        "here": request.url.path + (f"?{urlencode(parameters)}" if parameters else ""),
        "outcome": outcome,
        "fields": Forms(outcome.refused),
        "query": Fields("query"),
    }
    text = render(template, lookups_of(request.app.state.ledger), **shared | values)
    return HTMLResponse(text, max(status, outcome.status))


@dataclass(kw_only=True)
class PageVisitor(Visitor):
    """A visitor to the pages, with their request and the usual replies to it."""

    request: Request

    @property
    def state(self) -> Any:
        """What the server keeps between requests: see `create_app`."""
        return self.request.app.state

    def page(self, template: str, /, status: int = 200, **values: Any) -> Response:
        return page(self.request, template, status, visitor=self, **values)

    def done(self, notice: str, path: str, /, **query: object) -> Response:
        """Go on to a page that begins by saying what was done."""
        return self.show(FormResult(notice), path, **query)

    def show(self, outcome: FormResult, path: str, /, **query: object) -> Response:
        """Keep a form's outcome, and redirect to the page that shows it."""
        ticket = self.state.outcomes.keep(self.user.name, outcome)
        return redirect(path, **query | {RESULT: ticket})


async def _browsing(request: Request, visitor: Admitted) -> PageVisitor:
    return PageVisitor(visitor.user, visitor.ledger, visitor.tasks, request=request)


# A page's handler takes this in place of `Admitted`.
Browsing = Annotated[PageVisitor, Depends(_browsing)]


def redirect(path: str, /, **query: object) -> Response:
    return RedirectResponse(link(path, **query), 303)


def describe_error(request: Request, error: Exception) -> tuple[int, str, str | None]:
    """An error's HTTP status, its message, and the field at fault."""
    if isinstance(error, StoreError) and not isinstance(error, Busy):
        log_failure(error)
        return 503, _store_failure(request, error), None
    if isinstance(error, HTTPException):
        return error.status_code, error.detail, None
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][1:]))
        return 422, f"{field or 'The body'}: {fault['msg']}.", field
    assert isinstance(error, LedgerError)
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return status, error.message, getattr(error, "field", None)


def _store_failure(request: Request, error: StoreError) -> str:
    """The cause may name the database's host, user or tables, so only an admin is told it."""
    visitor = getattr(request.state, "visitor", None)
    if visitor and visitor.may("administer"):
        return error.message
    message = "The ledger's database could not answer. Try again later, or tell its admin."
    if request.method == "POST" and not surely_not_recorded(request, error):
        message += " What you sent may or may not be recorded."
    return message


def surely_not_recorded(request: Request, error: Exception) -> bool:
    """Whether a write that ended in this error surely recorded nothing."""
    began = hasattr(request.state, "visitor")
    return isinstance(error, Busy) or not (isinstance(error, StoreError) and began)


def on_error(request: Request, error: Exception) -> Response:
    status, message, field = describe_error(request, error)
    later = {"Retry-After": str(RETRY_SECONDS)} if isinstance(error, StoreError) else None
    headers = getattr(error, "headers", later)
    if request.url.path.startswith("/api/"):
        body = json.dumps({"error": message, "field": field})
        return Response(body, status, headers, "application/json")
    if request.method == "POST" and (status == 401 or isinstance(error, OtherSignIn)):
        wanted, typed = from_thread.run(unsaved_answers, request)
        return page(request, "unsaved", status, wanted=wanted, typed=typed)
    if status == 401:
        return page(request, "sign_in", 401, wanted=f"{request.url.path}?{request.url.query}")
    if isinstance(error, RequestValidationError):
        message = "This address is incomplete, or was mistyped."
    if request.method == "POST" and surely_not_recorded(request, error):
        message = f"Nothing was recorded. {message}"
        if status == 503:
            message += " Reloading this page sends what you entered again."
    choices = {}
    if isinstance(error, AmbiguousItem) and request.method == "GET":
        asked = dict(request.query_params)
        choices = {r: link(request.url.path, **asked | {"rubric": r}) for r in error.rubrics}
    message = for_a_page(message)
    response = page(request, "error", status, message=message, code=status, choices=choices)
    response.headers.update(headers or {})
    return response
