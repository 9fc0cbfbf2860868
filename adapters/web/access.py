"""Who is asking. Each route is guarded as its job in `jobs.py` says."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, Any, Final

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from verdict_ledger.adapters.web.hardening import check_parameter_names
from verdict_ledger.adapters.web.jobs import JOBS
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.sign_ins import SignIns

API = "/api/v1"
# Given in place of a job, for a route that shows nothing of the ledger and so needs no user.
OPEN: Final = None


def cookie_name(request: Request) -> str:
    # Cookies ignore ports, and two ledgers may be served from one host.
    return f"vledger-{request.app.state.ledger.name}"


def session_secret(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


def signed_in(request: Request) -> User | None:
    sign_ins: SignIns = request.app.state.sign_ins
    return sign_ins.user_of(secret) if (secret := session_secret(request)) else None


_bearer = HTTPBearer(auto_error=False, description="A token from `vledger user add`.")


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
    job, query = request.scope["route"].endpoint.job, request.query_params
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
        visitor.user.name,
        long=not request.scope["route"].endpoint.job.short,
        write=request.method == "POST",
    ):
        yield visitor


# A handler takes this to get its user. It runs once they have the right to the route's job, and the
# server has room for their request.
Admitted = Annotated[Visitor, Depends(_admit)]


class GuardedRoute(APIRoute):
    """A route that cannot be added unless it checks its user, or is declared to be `OPEN`."""

    def __init__(self, path: str, endpoint: Any, **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        needs = self.dependant.dependencies
        guarded = any(each.call is _admit for need in needs for each in (need, *need.dependencies))
        if guarded != bool(endpoint.job):
            raise TypeError(f"{path} must name a job and take a visitor, or be OPEN and take none.")


Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class GuardedRouter(APIRouter):
    """Each route gives the name of its job in `jobs.py`, or else `OPEN`."""

    def __init__(self, route_class: type[GuardedRoute] = GuardedRoute, **options: Any) -> None:
        super().__init__(route_class=route_class, **options)

    def get(self, path: str, job: str | None, **options: Any) -> Decorator:  # type: ignore[override]
        return partial(self._add, "GET", path, job, **options)

    def post(self, path: str, job: str | None, **options: Any) -> Decorator:  # type: ignore[override]
        return partial(self._add, "POST", path, job, **options)

    def _add(self, method: str, path: str, job: str | None, endpoint: Any, **options: Any) -> Any:
        endpoint.job = None if job is OPEN else JOBS[job]
        return self.api_route(path, methods=[method], **options)(endpoint)
