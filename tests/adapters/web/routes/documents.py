from tests.adapters.web.routes.who import ITEMS, WHOLE

ROUTES = {
    "GET /documents": (WHOLE, None),
    "GET /documents/text": (ITEMS, None),
    "POST /documents/attach": ("pipeline admin", {}),
    "POST /documents/detach": ("pipeline admin", {}),
    "POST /documents/erase": ("admin", {}),
}
