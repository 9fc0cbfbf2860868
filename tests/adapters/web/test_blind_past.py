"""An item that a blind rater is to rate afresh is hidden in the past as well."""

import re

import pytest

from tests.adapters.web.client import Client
from tests.adapters.web.routes import ROUTES, visit
from tests.support.basics import STRONG, WEAK
from verdict_ledger.adapters.web.server import create_app

HIDING = {
    "a second look": lambda ledger: ledger.open_round(
        "again", rubric="evidence", items=["c1"], again=True
    ),
    "new text": lambda ledger: ledger.submit("c1", rubric="evidence", text="Another claim"),
    "a retraction": lambda ledger: ledger.retract("c1", rater="me", reason="A slip"),
}


def rated_by_two(ledger, first_scores, note):
    """The other rater differs on every item but the first, which depends on `first_scores`."""
    for item in ("c1", "c2", "c3", "c4"):
        ledger.submit(item, rubric="evidence", text="A claim")
        ledger.acting_as("me").rate(item, STRONG)
        if item != "c1":
            ledger.acting_as("other").rate(item, WEAK)
    ledger.acting_as("other").rate("c1", first_scores, note=note)
    return ledger.position()


@pytest.mark.parametrize("how", HIDING)
def test_lists_of_the_past_leave_it_out_and_still_page(how, ledger, user):
    then = rated_by_two(ledger, WEAK, "secret")
    me = user("me", "rater", "reconciler")

    def listed(path, **paging):
        found = me.get(f"/api/v1/{path}", params={"as_of": then} | paging).json()
        return [entry["item"] for entry in found["entries"]], found["more"]

    assert listed("cards") == listed("queue") == (["c1", "c2", "c3", "c4"], False)
    HIDING[how](ledger)
    for path in ("cards", "queue"):
        assert listed(path, limit=2) == (["c2", "c3"], True)
        assert listed(path, limit=2, offset=2) == (["c4"], False)


def test_no_route_shows_its_past(new_ledger):
    """Two ledgers differ only in what another rater said of it, so every reply must be the same."""
    replies = []
    for strength in (1, 2):
        ledger = new_ledger()
        then = rated_by_two(ledger, WEAK | {"strength_score": strength}, f"secret-{strength}")
        HIDING["a second look"](ledger)
        ledger.seat("me")
        ledger.open_case()
        me = Client(create_app(ledger), ledger.add_user("me", roles=["rater", "admin"]).token)
        seen = [visit(me, route, as_of=then) for route in ROUTES if route.startswith("GET")]
        assert [reply.url for reply in seen if "secret" in reply.text] == []
        replies.append([re.sub(rf"{ledger.name}|[0-9a-f]{{16,}}", "", r.text) for r in seen])
    assert replies[0] == replies[1]
