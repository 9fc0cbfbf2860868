from tests.adapters.web.routes.who import WHOLE, WHY

ROUTES = {
    "GET /retests": (WHOLE, None),
    "GET /retests/result": (WHOLE, None),
    "POST /retests/open": ("admin seat", {}),
    "POST /retests/close": ("admin seat", WHY),
    "GET /api/v1/retests": (WHOLE, None),
    "GET /api/v1/retest": (WHOLE, None),
    "POST /api/v1/retest/open": ("admin seat", {"name": "r", "rubric": "evidence", "rater": "a"}),
    "POST /api/v1/retest/close": ("admin seat", WHY | {"name": "r"}),
}
