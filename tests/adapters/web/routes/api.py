from tests.adapters.web.routes.who import ANYONE, ITEM, ITEMS, SENATE, TOML, WHOLE, WHY
from tests.support.basics import STRONG

ROUTES = {
    "GET /api/v1/me": (ANYONE, None),
    "GET /api/v1/next": ("rater admin", None),
    "GET /api/v1/workload": ("rater admin", None),
    "GET /api/v1/progress": (WHOLE, None),
    "GET /api/v1/methods": (WHOLE, None),
    "POST /api/v1/retract-all": ("reconciler admin", WHY | {"rater": "nobody"}),
    **{
        f"GET /api/v1/{path}": (ITEMS, None)
        for path in ["rubrics", "card", "why", "receipt", "coverage", "cards", "queue"]
    },
    **{
        f"GET /api/v1/{path}": (WHOLE, None)
        for path in ["log", "status", "overview", "gaps", "coverage-summary", "agreement", "drift"]
    },
    **{
        f"GET /api/v1/{path}": (WHOLE, None)
        for path in ["rounds", "round", "trials", "trial", "validate", "estimate", "judges"]
    },
    "POST /api/v1/round/open": ("admin", {"name": "r", "rubric": "evidence", "sample": 99}),
    "POST /api/v1/round/close": ("admin", {"name": "r"}),
    "POST /api/v1/advance": ("admin", {"rubric": "evidence"}),
    "POST /api/v1/certify": ("admin", WHY | {"rubric": "evidence"}),
    "POST /api/v1/batch": ("pipeline admin", {"commands": [ITEM | {"type": "submit"}]}),
    "POST /api/v1/submit": ("pipeline admin", ITEM),
    "POST /api/v1/tag": ("pipeline admin", ITEM | {"tags": {"arm": "a"}}),
    "POST /api/v1/rate": ("rater pipeline admin", ITEM | {"scores": STRONG}),
    "POST /api/v1/factuality": ("pipeline admin", ITEM | {"score": 1}),
    "POST /api/v1/retract": ("reconciler admin", ITEM | WHY | {"rater": "nobody"}),
    "POST /api/v1/flag": ("rater reconciler auditor pipeline admin", ITEM | WHY),
    "POST /api/v1/reconcile": ("reconciler admin", ITEM | WHY),
    "POST /api/v1/replay": (WHOLE, TOML),
    "POST /api/v1/adopt": ("admin", TOML | WHY),
    "POST /api/v1/checkpoint": (WHOLE, {}),
    "POST /api/v1/erase": ("admin", WHY | {"position": 10**6}),
    "POST /api/v1/acknowledge": ("admin", WHY),
    "GET /api/v1/senate": (SENATE, None),
    "GET /api/v1/senate/dossier": (SENATE, None),
    "POST /api/v1/senate/seat": ("admin", {"members": ["seat"]}),
    "POST /api/v1/senate/unseat": ("admin", {"member": "nobody"}),
    "POST /api/v1/senate/open": ("admin seat", {}),
    "POST /api/v1/senate/propose": ("seat", {"case": "1", "motion": "reopen"}),
    "POST /api/v1/senate/vote": ("seat", {"case": "1", "yes": True}),
    "POST /api/v1/finish": ("rater admin", {}),
}
