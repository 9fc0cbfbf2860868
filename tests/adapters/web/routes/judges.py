from tests.adapters.web.routes.who import WHOLE, WHY

_READ = ("validation", "mistakes", "at-risk", "rates", "compare", "trial")
ROUTES = {
    "GET /judges": (WHOLE, None),
    **{f"GET /judges/{path}": (WHOLE, None) for path in _READ},
    "POST /judges/certify": ("admin", WHY),
    "POST /judges/revoke": ("admin", WHY | {"rubric": "evidence"}),
}
