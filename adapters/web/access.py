"""Who is asking. Each route is guarded as its job in `jobs.py` says."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from verdict_ledger.adapters.web.hardening import check_parameter_names
from verdict_ledger.adapters.web.jobs import API, JOB_OF_ROUTE, OPEN_ROUTES, WebJob
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.sign_ins import SignIns


def cookie_name(request: Request) -> str:
    # Cookies ignore ports, and two ledgers may be served from one host.
    return f"vledger-{request.app.state.ledger.name}"


def session_secret(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


def signed_in(request: Request) -> User | None:
    sign_ins: SignIns = request.app.state.sign_ins
    return sign_ins.user_of(secret) if (secret := session_secret(request)) else None


_bearer = HTTPBearer(auto_error=False, description="A token from `vledger user add`.")


def _job_of(request: Request) -> WebJob:
    return JOB_OF_ROUTE[f"{request.method} {request.scope['route'].path}"]


def _identify(
    request: Request, token: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Visitor:
    ledger: Ledger = request.app.state.ledger
    if request.scope["route"].path.startswith(API):
        # The API takes no cookie, so another site cannot call it through a user's browser.
        user, channel = ledger.authenticate(token.credentials) if token else None, "api"
    else:
        user, channel = signed_in(request), "web"
    if not user:
        raise HTTPException(
            401, "The token is missing, wrong or revoked.", {"WWW-Authenticate": "Bearer"}
        )
    request.state.visitor = visitor = Visitor(user, ledger.acting_as(user.name, channel))
    job, query = _job_of(request), request.query_params
    visitor.must_do(job)
    # The API's commands name their item in the body, and `api/recording.py` checks each one.
    if job.shows is Shows.ONE_ITEM and "item" in query:
        visitor.must_see(query["item"], query.get("rubric"))
    if channel == "api":
        check_parameter_names(request)
    return visitor


async def _admit(
    request: Request, visitor: Annotated[Visitor, Depends(_identify)]
) -> AsyncIterator[Visitor]:
    async with request.app.state.capacity.admitting(
        visitor.user.name, long=not _job_of(request).short, write=request.method == "POST"
    ):
        yield visitor


# The user behind a request, once they have the right to its job and it is their turn.
Admitted = Annotated[Visitor, Depends(_admit)]


class GuardedRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        needs = self.dependant.dependencies
        guarded = any(each.call is _admit for need in needs for each in (need, *need.dependencies))
        for route in (f"{method} {path}" for method in self.methods or ()):
            if route not in (JOB_OF_ROUTE if guarded else OPEN_ROUTES):
                raise TypeError(
                    f"{route} must be listed under a job in jobs.py, and take a visitor."
                )
