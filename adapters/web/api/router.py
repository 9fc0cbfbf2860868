"""How the API's routes are declared. Each replies with the same JSON as the command."""

from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

from fastapi import Query, Response

from verdict_ledger.adapters.files.output.writing import to_json
from verdict_ledger.adapters.web.access import API, Admitted, GuardedRouter
from verdict_ledger.adapters.web.api.bodies import AsOf, Body, Where
from verdict_ledger.adapters.web.visitor import Visitor

Function = Callable[..., Any]
# A query holds only text, so these arguments of `Ledger`'s methods have other types there.
_QUERY_TYPES = {"as_of": AsOf, "since": str | None, "raters": str | None, "where": Where}
# An argument that takes one name or several is repeated in the query for each.
_SEVERAL = Annotated[list[str] | None, Query()]


class ApiRouter(GuardedRouter):
    """A route's function returns a result, and its return type describes the reply."""

    def __init__(self, tag: str) -> None:
        super().__init__(prefix=API, tags=[tag])

    def add_api_route(self, path: str, endpoint: Function, **options: Any) -> None:
        @wraps(endpoint)
        def as_json(**arguments: Any) -> Response:
            return Response(to_json(endpoint(**arguments), 0), media_type="application/json")

        super().add_api_route(path, as_json, **options)

    def query(self, path: str, job: str, method: Function, about: str, **options: Any) -> None:
        """Add a GET route that calls a method of `Ledger` or `Visitor` with its query's values.

        `about` becomes the route's docstring, which users read in /openapi.json and the manual.
        """
        _, *arguments = signature(method).parameters.values()
        offered = [argument for argument in arguments if argument.name != "progress"]
        parameters = [p.replace(annotation=_in_a_query(p)) for p in offered]
        self.get(path, job, **options)(_calling(method, parameters, about))

    def command(self, path: str, job: str, method: Function, body: type[Body], about: str) -> None:
        """Add a POST route that calls such a method with the fields of its body."""
        parameter = Parameter("body", Parameter.KEYWORD_ONLY, annotation=body)
        self.post(path, job)(_calling(method, [parameter], about))


def _in_a_query(argument: Parameter) -> Any:
    takes_several = argument.annotation == str | Sequence[str] | None
    return _QUERY_TYPES.get(argument.name, _SEVERAL if takes_several else argument.annotation)


def _calling(method: Function, parameters: list[Parameter], about: str) -> Function:
    """Make a route's function. FastAPI reads its parameters and its reply from the signature."""

    def endpoint(visitor: Admitted, body: Body | None = None, **query: Any) -> Any:
        owner = visitor if method in vars(Visitor).values() else visitor.ledger
        return getattr(owner, method.__name__)(**dict(body or {}), **query)

    visitor = signature(endpoint).parameters["visitor"]
    endpoint.__signature__ = signature(method).replace(parameters=[visitor, *parameters])  # type: ignore[attr-defined]
    endpoint.__name__, endpoint.__doc__ = method.__name__, about
    return endpoint
