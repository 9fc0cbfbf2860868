from tests.adapters.web.routes.who import ANYONE

ROUTES = {
    "GET /": (ANYONE, None),
    "GET /account": (ANYONE, None),
    "POST /account/link": (ANYONE, {}),
    "GET /people": ("admin", None),
    "GET /people/person": ("admin", None),
    "GET /people/link": (ANYONE, None),
    "POST /people/invite": ("admin", {}),
    "POST /people/reissue": ("admin", {}),
    "POST /people/roles": ("admin", {}),
    "POST /people/revoke": ("admin", {}),
}
OPEN = {"GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /join", "POST /join"}
