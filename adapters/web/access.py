"""Who is asking. No route can be added without saying who may use it, and what it shows."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.access.rights import Right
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


def _visitor(request: Request, user: User | None, channel: str) -> Visitor:
    if not user:
        raise HTTPException(
            401, "The token is missing, wrong or revoked.", {"WWW-Authenticate": "Bearer"}
        )
    ledger: Ledger = request.app.state.ledger
    request.state.visitor = visitor = Visitor(user, ledger.acting_as(user.name, channel))
    return visitor


def _page_visitor(request: Request) -> Visitor:
    return _visitor(request, signed_in(request), "web")


_bearer = HTTPBearer(auto_error=False, description="A token from `vledger user add`.")


def _api_visitor(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Visitor:
    """The API takes no cookie, so another site cannot call it through a user's browser."""
    user = request.app.state.ledger.authenticate(given.credentials) if given else None
    return _visitor(request, user, "api")


def page_needs(right: Right, shows: Shows) -> Any:
    return _guard(_page_visitor, right, shows)


def api_needs(right: Right, shows: Shows) -> Any:
    return _guard(_api_visitor, right, shows)


_GUARDS: set[object] = set()


def _guard(identify: Callable[..., Visitor], right: Right, shows: Shows) -> Any:
    def check(request: Request, visitor: Annotated[Visitor, Depends(identify)]) -> Visitor:
        visitor.must(right)
        query = request.query_params
        if shows is Shows.TOTALS:
            visitor.must_see_totals()
        elif shows is Shows.ONE_ITEM and "item" in query:
            visitor.must_see(query["item"], query.get("rubric"))
        return visitor

    async def admit(
        request: Request, visitor: Annotated[Visitor, Depends(check)]
    ) -> AsyncIterator[Visitor]:
        with request.app.state.capacity.admitting(request, visitor.user.name):
            yield visitor

    _GUARDS.add(admit)
    return Depends(admit)


async def _anyone() -> None:
    """For a route that holds nothing of the ledger's."""


_GUARDS.add(_anyone)
OPEN = [Depends(_anyone)]


class GuardedRoute(APIRoute):
    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, endpoint, **options)
        if not any(each.call in _GUARDS for each in self.dependant.dependencies):
            raise TypeError(f"{path} must declare a right and what it shows, or that it is OPEN.")


def guarded_router(*tags: str) -> APIRouter:
    return APIRouter(tags=list(tags), route_class=GuardedRoute)
