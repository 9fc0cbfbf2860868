from tests.adapters.web.routes.who import ITEMS, WHOLE, WHY

ROUTES = {
    "POST /flag": ("rater reconciler auditor pipeline admin", WHY),
    **{f"GET /{path}": (ITEMS, None) for path in ("cards", "why", "receipt")},
    "GET /why/erase": ("admin", None),
    "POST /why/erase": ("admin", WHY),
    "GET /erase": ("admin", None),
    "POST /erase": ("admin", WHY),
    "POST /erase/find": ("admin", {"matching": "claim"}),
    "GET /overview": (WHOLE, None),
    "GET /overview/queries": (WHOLE, None),
}
