"""A walk over all of the app's routes. A new route fails it until `routes/` has its row."""

import psycopg
import pytest
from fastapi import routing

from tests.adapters.web.client import Client
from tests.adapters.web.routes import OPEN, ROUTES, visit
from tests.adapters.web.routes.api import PAGE_OF
from tests.adapters.web.routes.who import ANYONE, ITEM
from tests.support.basics import STRONG, WEAK
from verdict_ledger import Content, Rate, Submit
from verdict_ledger.adapters.web import access, capacity
from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.server import create_app

# These end a rater's blindness, so they are tried last.
IN_ORDER = sorted(ROUTES, key=lambda route: route.endswith(("/finish", "v1/rate")))
FORMS = [page for page in PAGE_OF.values() if page and page not in ROUTES]
MORE_ITEMS = 60
# What a write reads depends on its body, so counting rows cannot vouch for these. Each is about
# one item or one user.
SHORT_WRITES = {
    *(f"POST /{path}" for path in ("rate", "flag", "reconcile", "work/finish", "work/acknowledge")),
    "POST /account/link",
    *(f"POST /people/{path}" for path in ("invite", "reissue", "roles", "revoke")),
    *(f"POST /api/v1/{path}" for path in ("submit", "tag", "rate", "factuality", "finish")),
    *(f"POST /api/v1/{path}" for path in ("flag", "reconcile", "retract")),
}


def routes_of(app):
    # Older releases of FastAPI keep a flat list.
    found = getattr(routing, "iter_route_contexts", iter)(app.routes)
    return {f"{method} {route.path}" for route in found for method in route.methods - {"HEAD"}}


def add_items(ledger, names):
    """Two people differ on each, so that it is in every list and total."""
    commands = []
    for about in ({"item": name, "rubric": "evidence"} for name in names):
        commands.append(Submit(**about, content=Content(text="A claim")))
        commands += [Rate(**about, rater="a", scores=STRONG), Rate(**about, rater="b", scores=WEAK)]
    ledger.record(commands)


def refusals(ledger, client, about=ITEM):
    """The routes that turn this client away, with their statuses. None of those records a thing."""
    refused, before = {}, ledger.position()
    for route in FORMS + IN_ORDER:
        status = visit(client, route, about).status_code
        assert status < 500, route
        if status in (401, 403):
            refused[route] = status
        if route.startswith("POST"):
            was, before = before, ledger.position()
            assert route not in refused or was == before, route
    return refused


def differing(refused):
    return [api for api, page in PAGE_OF.items() if page and (api in refused) != (page in refused)]


def rows_read(client, routes, monkeypatch):
    """How many rows each route fetches. Unlike its time, this is the same on every run."""
    counts, execute = [], psycopg.Cursor.execute

    def counting(cursor, *args, **options):
        execute(cursor, *args, **options)
        counts.append(cursor.rowcount if cursor.description else 0)
        return cursor

    found = {}
    with monkeypatch.context() as patched:
        patched.setattr(psycopg.Cursor, "execute", counting)
        for route in routes:
            counts.clear()
            reply = visit(client, route, name="admin")
            # A request that is turned down would show nothing of what the route reads.
            assert reply.status_code < 400 or route.startswith("POST"), route
            found[route] = sum(counts)
    return found


@pytest.mark.usefixtures("charts_drawn_once")
def test_a_route_has_the_rights_of_its_page_and_is_limited_if_slow(
    ledger, app, user, monkeypatch, write
):
    assert routes_of(app) == {*ROUTES, *OPEN, "GET /openapi.json"}
    assert {route for route in ROUTES if "/api/" in route} == set(PAGE_OF)

    add_items(ledger, ["c1", "c2", "c3"])
    ledger.seat("seat", "admin-seat", "blind-c1", "blind-c2")
    ledger.open_case()
    ledger.attach(write("paper.txt", "Some words"))
    # Otherwise the first receipt would record a key.
    ledger.checkpoint()
    for name in ("rater", "blind-c1", "blind-c2"):
        ledger.acting_as(name).rate("c1", STRONG)

    for role in ANYONE.split():
        refused = refusals(ledger, user(role, *{"seat": [], "nothing": []}.get(role, [role])))
        assert differing(refused) == [], role
        expected = {route: 403 for route, (who, _) in ROUTES.items() if role not in who.split()}
        assert {route: refused[route] for route in ROUTES if route in refused} == expected, role
    # Each of these has every right, so only blindness turns them away. They have rated only c1.
    for item in ("c1", "c2"):
        refused = refusals(ledger, user(f"blind-{item}", "rater", "admin"), ITEM | {"item": item})
        assert differing(refused) == [], item
        assert "GET /overview" in refused and ("GET /why" in refused) == (item == "c2")
    revoked = user("revoked", "admin")
    ledger.revoke_user("revoked")
    for client in (revoked, Client(app)):
        assert refusals(ledger, client) == dict.fromkeys(FORMS + IN_ORDER, 401)

    # With no turns to give, every route that is limited says so.
    monkeypatch.setattr(capacity, "LONG_JOBS", 0)
    monkeypatch.setattr(capacity, "WAIT_SECONDS", 0)
    lead = Client(create_app(ledger), ledger.add_user("admin-seat", roles=["admin"]).token)
    unlimited = [route for route in IN_ORDER if visit(lead, route).status_code != 429]
    assert {route for route in unlimited if route.startswith("POST")} == SHORT_WRITES
    assert {"GET /rate", "GET /work", "GET /api/v1/next"} <= set(unlimited)
    few = rows_read(lead, unlimited, monkeypatch)
    add_items(ledger, [f"more-{n}" for n in range(MORE_ITEMS)])
    many = rows_read(lead, unlimited, monkeypatch)
    assert {r: (few[r], many[r]) for r in unlimited if many[r] - few[r] >= MORE_ITEMS / 2} == {}


def test_a_route_cannot_be_added_without_a_job_and_a_visitor():
    def guarded(visitor: Admitted): ...

    router = ApiRouter("Reading")
    with pytest.raises(TypeError, match="required positional argument: 'job'"):
        router.get("/secret")
    with pytest.raises(KeyError, match="no such job"):
        router.get("/secret", "no such job")(guarded)
    with pytest.raises(AttributeError, match="job"):
        router.put("/secret")(lambda: 1)
    for job, endpoint in [(access.OPEN, guarded), ("list cards", lambda: 1)]:
        with pytest.raises(TypeError, match="must name a job and take a visitor"):
            router.get("/secret", job)(endpoint)
