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
        for path in ["rubrics", "card", "why", "receipt", "coverage", "cards"]
    },
    "GET /api/v1/queue": ("reconciler auditor admin", None),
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
    "POST /api/v1/certify/revoke": ("admin", WHY | {"rubric": "evidence"}),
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
    "POST /api/v1/erase": ("admin", ITEM | WHY | {"dry_run": True}),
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

# For each of the API's routes, the page that does the same, and what its form must say for that.
# None where no page does.
_PAGES = {
    "GET me": "GET /",
    "GET next": "GET /rate",
    "GET workload": "GET /work",
    "POST finish": "POST /work/finish",
    "GET card": "GET /why",
    "GET why": "GET /why",
    "GET coverage": "GET /why",
    "GET receipt": "GET /receipt",
    "GET cards": "GET /cards",
    "GET queue": "GET /queue",
    "POST flag": "POST /flag",
    "POST reconcile": "POST /reconcile",
    "POST erase": "GET /why/erase",
    **{f"GET {path}": "GET /overview" for path in ("status", "overview", "gaps")},
    **{f"GET {path}": "GET /overview" for path in ("agreement", "drift")},
    "GET coverage-summary": "GET /overview/queries",
    **{f"GET {path}": "GET /stages/round" for path in ("progress", "rounds", "round")},
    "POST round/open": "POST /stages/open",
    "POST round/close": "POST /stages/close",
    "POST advance": "POST /stages/advance",
    "GET judges": "GET /judges",
    "GET trials": "GET /judges",
    "GET trial": "GET /judges/trial",
    "GET validate": "GET /judges/validation",
    "GET estimate": "GET /judges/rates",
    "POST certify": "POST /judges/certify",
    "POST certify/revoke": "POST /judges/revoke",
    "GET retests": "GET /retests",
    "GET retest": "GET /retests/result",
    "POST retest/open": "POST /retests/open",
    "POST retest/close": "POST /retests/close",
    "POST replay": "POST /replay",
    "POST adopt": "POST /replay action=adopt",
    "GET senate": "GET /senate",
    "GET senate/dossier": "GET /case",
    "GET senate/flips": "GET /case/flips",
    "POST senate/open": "POST /senate/open",
    "POST acknowledge": "POST /senate/open action=acknowledge",
    "POST senate/seat": "POST /senate/seats",
    "POST senate/unseat": "POST /senate/seats action=unseat",
    "POST senate/propose": "POST /case/propose",
    "POST senate/vote": "POST /case/vote",
    "GET methods": "GET /publish/methods",
    "GET log": "GET /publish/export",
    "POST checkpoint": "POST /publish/sign",
    # A pipeline also records its judges' ratings here, which no page does.
    "POST rate": None,
    **{f"POST {path}": None for path in ("submit", "tag", "factuality", "batch")},
    **{f"POST {path}": None for path in ("retract", "retract-all")},
    "GET rubrics": None,
}
PAGE_OF = {route.replace(" ", " /api/v1/"): page for route, page in _PAGES.items()}
