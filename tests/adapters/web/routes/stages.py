from tests.adapters.web.routes.who import WHOLE

ROUTES = {
    "GET /stages/retract": ("reconciler admin", None),
    "POST /stages/retract": ("reconciler admin", {}),
    "GET /duplicates": (WHOLE, None),
    "GET /duplicates/merged": (WHOLE, None),
    "POST /duplicates/settle": ("admin", {}),
    "POST /duplicates/merge": ("admin", {}),
    "POST /duplicates/split": ("admin", {}),
    "GET /stages": (WHOLE, None),
    "GET /stages/round": (WHOLE, None),
    "GET /stages/open": ("admin", None),
    **{f"POST /stages/{path}": ("admin", {}) for path in ("open", "close", "advance")},
}
