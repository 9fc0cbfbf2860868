"""Handling that every form shares: it acts once, and its result has an address of its own.

A page's POST handler acts and returns a redirect, or raises. A refusal leads back to the page that
held the form, which shows it again as it was typed. So Back and reload never send a form again.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from hashlib import sha256
from time import monotonic
from typing import Any
from urllib.parse import parse_qs, urlsplit
from weakref import WeakValueDictionary

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.access import GuardedRoute, GuardedRouter, cookie_name
from verdict_ledger.adapters.web.outcomes import RESULT, FormResult
from verdict_ledger.adapters.web.pages.forms import (
    Mistakes,
    PrefillErased,
    is_own_page,
    signed_form,
)
from verdict_ledger.adapters.web.replies import describe_error, surely_not_recorded
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import LedgerError

Handler = Callable[[Request], Awaitable[Response]]
# Long enough for an impatient second click, and too short to hide what others did meanwhile.
REPEAT_SECONDS = 20


@dataclass(frozen=True)
class _LastForm:
    digest: bytes
    address: str
    at: float


class Submissions:
    """Makes a double click act once: a repeat of a user's last form gets the same redirect."""

    def __init__(self) -> None:
        self._last: dict[str, _LastForm] = {}
        self._locks: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    async def once(self, request: Request, handle: Handler) -> Response:
        sent = (request.cookies.get(cookie_name(request)), str(request.url))
        digest = sha256(ascii(sent).encode() + await request.body()).digest()
        async with self._locks.setdefault(digest, asyncio.Lock()):
            for last in self._last.values():
                if last.digest == digest and monotonic() - last.at < REPEAT_SECONDS:
                    return RedirectResponse(last.address, 303)
            response = await handle(request)
            if response.status_code == 303 and (user := _user_name(request)):
                self._last[user] = _LastForm(digest, response.headers["location"], monotonic())
            return response


class PageRoute(GuardedRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            if request.method != "POST":
                return await handle(request)
            try:
                # An upload is too large to keep for comparison, so it is not checked for a repeat.
                response = await (
                    handle(request)
                    if _is_upload(request)
                    else request.app.state.submissions.once(request, handle)
                )
            except (LedgerError, HTTPException) as error:
                return await _back_to_the_form(request, error)
            if response.status_code == 303 and (user := _user_name(request)):
                # After a success, what earlier pages said may no longer be true.
                query = parse_qs(urlsplit(response.headers["location"]).query)
                request.app.state.outcomes.forget_all_but(user, query.get(RESULT, [None])[0])
            return response

        return answer


# Each module in `pages/` adds its routes to this.
router = GuardedRouter(PageRoute)


def _user_name(request: Request) -> str | None:
    visitor = getattr(request.state, "visitor", None)
    return visitor.user.name if visitor else None


def _is_upload(request: Request) -> bool:
    return request.headers.get("content-type", "").startswith("multipart/")


async def _back_to_the_form(request: Request, error: LedgerError | HTTPException) -> Response:
    if not (user := _user_name(request)) or (
        isinstance(error, HTTPException) and error.status_code == 413
    ):
        raise error
    # An upload's handler leaves its fields here, since its body cannot be read twice.
    typed = (
        getattr(request.state, "typed", {}) if _is_upload(request) else await signed_form(request)
    )
    if not is_own_page(back := typed.get("back", "")):
        raise error
    status, message, field = describe_error(request, error)
    if isinstance(error, PrefillErased):
        typed = {name: value for name, value in typed.items() if name != field}
    errors = error.errors if isinstance(error, Mistakes) else {field or "": message}
    errors = {name: for_a_page(words) for name, words in errors.items()}
    refused = Fields(typed.get("form", ""), typed, errors, was_refused=True)
    outcome = FormResult(
        refused=refused, status=status, certain=surely_not_recorded(request, error)
    )
    ticket = request.app.state.outcomes.keep(user, outcome)
    return RedirectResponse(f"{back}{'&' if '?' in back else '?'}{RESULT}={ticket}", 303)
