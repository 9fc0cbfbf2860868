"""Each route, who may use it, and a body for it. The rater has rated c1, and not c2."""

from tests.adapters.web.routes import (
    api,
    auditing,
    documents,
    governing,
    importing,
    judges,
    people,
    publishing,
    rating,
    reconciling,
    retests,
    stages,
)
from tests.adapters.web.routes.who import ITEM

AREAS = (
    api,
    auditing,
    documents,
    governing,
    importing,
    judges,
    people,
    publishing,
    rating,
    reconciling,
    retests,
    stages,
)
ROUTES = {route: row for area in AREAS for route, row in area.ROUTES.items()}
OPEN = people.OPEN | {"GET /style.css", "GET /healthz", "GET /scripts/{name}"}


def visit(client, route, about=ITEM, **more):
    """Words after the route's path are further fields of its form, as NAME=VALUE."""
    method, path, *fields = route.split()
    # A list of cards needs a further right if it names a case.
    case = {} if path.endswith("/cards") else {"case": "1"}
    case |= {"document": "paper.txt"}
    query, body = about | case | more, ROUTES[f"{method} {path}"][1]
    if method == "GET":
        return client.ask(path, **query)
    if "api" in path:
        return client.post(path, json=body | (about if "item" in body else {}))
    form = body | dict(field.split("=") for field in fields) | {"csrf": client.csrf}
    return client.post(path, params=query, data=form)
