from tests.adapters.web.routes.who import WHOLE

ROUTES = {
    "GET /import/list": (WHOLE, None),
    "GET /import/withdraw": ("admin", None),
    "POST /import/withdraw": ("admin", {}),
    "GET /import": ("admin", None),
    "POST /import/upload": ("admin", {}),
    "GET /import/preview": ("admin", None),
    "POST /import/preview": ("admin", {"action": "record"}),
    "GET /import/template": ("admin", None),
    "POST /import/template": ("admin", {}),
    "GET /import/criteria": ("admin", None),
    "POST /import/criteria": ("admin", {}),
    "POST /import/rubric-file": ("admin", {}),
    "GET /import/rubric": ("admin", None),
    "POST /import/rubric": ("admin", {}),
}
