"""Each route, who may use it, and a body for it. The rater has rated c1, and not c2."""

from tests.adapters.web.routes import (
    api,
    auditing,
    governing,
    importing,
    judges,
    people,
    publishing,
    rating,
    reconciling,
    stages,
)

AREAS = (
    api,
    auditing,
    governing,
    importing,
    judges,
    people,
    publishing,
    rating,
    reconciling,
    stages,
)
ROUTES = {route: row for area in AREAS for route, row in area.ROUTES.items()}
OPEN = people.OPEN | {"GET /style.css", "GET /keys.js", "GET /scripts/{name}"}
