from tests.adapters.web.routes.who import SENATE, WHOLE

ROUTES = {
    "GET /replay": (WHOLE, None),
    "POST /replay": (WHOLE, {"approve.composite": "4"}),
    "GET /replay/file": (WHOLE, None),
    "GET /case/flips": (SENATE, None),
    "GET /api/v1/senate/flips": (SENATE, None),
    "GET /senate": (SENATE, None),
    "GET /case": (SENATE, None),
    "POST /senate/open": ("admin seat", {}),
    "POST /senate/seats": ("admin", {}),
    "POST /case/propose": ("seat", {"motion": "reopen"}),
    "POST /case/vote": ("seat", {}),
}
