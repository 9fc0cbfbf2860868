from tests.adapters.web.routes.who import ANYONE

ROUTES = {
    "GET /": (ANYONE, None),
    "GET /start": ("admin", None),
    "GET /people": ("admin", None),
    "GET /people/person": ("admin", None),
    "GET /people/link": ("admin", None),
    "POST /people/invite": ("admin", {}),
    "POST /people/reissue": ("admin", {}),
    "POST /people/roles": ("admin", {}),
    "POST /people/revoke": ("admin", {}),
}
OPEN = {"GET /sign-in", "POST /sign-in", "POST /sign-out", "GET /join", "POST /join"}
