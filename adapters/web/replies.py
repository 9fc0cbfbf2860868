"""Turning results and errors into responses."""

import json
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from verdict_ledger.adapters.files.output.writing import to_json
from verdict_ledger.adapters.rendering.pages import link, render
from verdict_ledger.adapters.web.capacity import RETRY_SECONDS
from verdict_ledger.adapters.web.pages.forms import form_token
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import (
    Busy,
    Forbidden,
    InvalidInput,
    LedgerError,
    NotFound,
    Refused,
)

API = "/api/v1"
_STATUSES = (
    (InvalidInput, 422),
    (NotFound, 404),
    (Refused, 409),
    (Forbidden, 403),
    (LedgerError, 503),
)


def status_of(error: LedgerError) -> int:
    return next(status for kind, status in _STATUSES if isinstance(error, kind))


def answer(result: object) -> Response:
    """The same JSON as the command's."""
    return Response(to_json(result, 0), media_type="application/json")


def page(request: Request, template: str, /, status: int = 200, **values: Any) -> Response:
    shared = {
        "name": request.app.state.ledger.name,
        "visitor": getattr(request.state, "visitor", None),
        "csrf": form_token(request),
        "path": request.url.path,
        "typed": {},
        "errors": {},
    }
    return HTMLResponse(render(template, **shared | values), status)


def retyping(error: LedgerError, typed: dict[str, str]) -> dict[str, Any]:
    """The values for a page that shows a refused form again."""
    field = getattr(error, "field", None) or ""
    return {
        "status": status_of(error),
        "typed": typed,
        "errors": {field: for_a_page(error.message)},
    }


def redirect(path: str, /, **query: object) -> Response:
    return RedirectResponse(link(path, **query), 303)


def on_error(request: Request, error: Exception) -> Response:
    field, headers = getattr(error, "field", None), getattr(error, "headers", None)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][1:]))
        status, message = 422, f"{field or 'The body'}: {fault['msg']}."
    else:
        assert isinstance(error, LedgerError)
        status, message = status_of(error), error.message
        headers = {"Retry-After": str(RETRY_SECONDS)} if isinstance(error, Busy) else None
    if request.url.path.startswith("/api/"):
        body = json.dumps({"error": message, "field": field})
        return Response(body, status, headers, "application/json")
    if status == 401:
        wanted = f"{request.url.path}?{request.url.query}" if request.method == "GET" else "/"
        return page(request, "sign_in", 401, wanted=wanted)
    response = page(request, "error", status, message=for_a_page(message), code=status)
    response.headers.update(headers or {})
    return response
