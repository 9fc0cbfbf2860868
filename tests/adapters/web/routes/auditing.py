from tests.adapters.web.routes.who import ITEMS, WHOLE, WHY

ROUTES = {
    "POST /flag": ("rater reconciler auditor pipeline admin", WHY),
    **{f"GET /{path}": (ITEMS, None) for path in ("cards", "why", "receipt")},
    "GET /overview": (WHOLE, None),
}
