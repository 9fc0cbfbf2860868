from tests.adapters.web.routes.who import ANYONE

ROUTES = {
    "GET /": (ANYONE, None),
}
OPEN = {"GET /sign-in", "POST /sign-in", "POST /sign-out"}
