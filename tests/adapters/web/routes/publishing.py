from tests.adapters.web.routes.who import WHOLE

_READ = ("report", "methods", "draft", "flow", "export", "checkpoint", "signed", "receipt")
ROUTES = {
    "GET /publish": (WHOLE, None),
    **{f"GET /publish/{path}": (WHOLE, None) for path in _READ},
    "GET /publish/backup": ("admin", None),
    "POST /publish/sign": (WHOLE, {}),
    "POST /publish/new-key": ("admin", {}),
    "POST /publish/receipt": (WHOLE, {}),
}
