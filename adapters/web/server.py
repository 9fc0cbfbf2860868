"""Putting the app together, and running it."""

import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from ipaddress import ip_address
from pkgutil import walk_packages

import uvicorn
from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from verdict_ledger.adapters.web import health, pages, sign_in, static, submissions
from verdict_ledger.adapters.web.api import (
    documents,
    duplicates,
    governing,
    reading,
    recording,
    retests,
    validation,
    work,
)
from verdict_ledger.adapters.web.api.bodies import Error
from verdict_ledger.adapters.web.capacity import Capacity
from verdict_ledger.adapters.web.handovers import Handovers
from verdict_ledger.adapters.web.hardening import Hardening, check_query
from verdict_ledger.adapters.web.outcomes import FormResult, Recent
from verdict_ledger.adapters.web.pages.importing.uploads import Uploads
from verdict_ledger.adapters.web.replies import on_error
from verdict_ledger.domain.errors import InvalidInput, LedgerError, Refused
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.documents.attaching import Attached
from verdict_ledger.services.sign_ins import Invitation, SignIns
from verdict_ledger.services.users import Serving, public_url


def create_app(ledger: Ledger) -> FastAPI:
    app = FastAPI(
        title="Verdict Ledger",
        version=version("verdict-ledger"),
        # FastAPI's own documentation pages load scripts from another site.
        docs_url=None,
        redoc_url=None,
    )
    app.state.ledger, app.state.capacity = ledger, Capacity()
    app.state.outcomes, app.state.submissions = Recent[FormResult](), submissions.Submissions()
    app.state.attached = Recent[Attached]()
    app.state.sign_ins, app.state.handovers = SignIns(ledger), Handovers()
    app.state.uploads, app.state.health = Uploads(), health.Health(ledger)
    app.add_middleware(Hardening)
    for kind in (LedgerError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, on_error)
    app.router.routes += _router().routes
    return app


@cache
def _router() -> APIRouter:
    """Preparing the routes is slow, and they hold no state, so all apps in a process share them."""
    router = APIRouter(dependencies=[Depends(check_query)])
    for module in walk_packages(pages.__path__, f"{pages.__name__}."):
        import_module(module.name)
    for routes in (sign_in, static, health, submissions):
        router.include_router(routes.router, include_in_schema=False)
    for routes in (reading, recording, governing, retests, validation, work, duplicates, documents):
        router.include_router(routes.router, responses={"4XX": {"model": Error}})
    return router


def serve(ledger: Ledger, host: str, port: int, announce: Callable[[Serving], None]) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        raise Refused(
            f"Cannot listen on {host}:{port}: {error}."
            + remedy("Try another ", Option("port"), ".")
        ) from None
    with listener:
        # Otherwise each reply's last packet waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        url, link = f"http://{f'[{host}]' if ':' in host else host}:{port}", None
        public, invitation = public_url(None, url), None
        if ledger.users():
            invitation = _admin_invitation(ledger, public)
        else:
            if not ip_address(address).is_loopback:
                raise Refused(
                    "Nobody could sign in."
                    + remedy("First run ", Job("user add", "NAME", Option("role", "admin")), ".")
                )
            link = f"{public}/sign-in?token={ledger.add_user(ledger.by, roles=['admin']).token}"
        # An access log would record sign-in links.
        config = uvicorn.Config(
            create_app(ledger), log_level="warning", access_log=False, lifespan="off"
        )
        announce(Serving(url, link, invitation))
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _admin_invitation(ledger: Ledger, url: str) -> Invitation | None:
    try:
        return SignIns(ledger).invite_admin(ledger.by, url)
    except InvalidInput:
        # A container's account may have no login name.
        return None
