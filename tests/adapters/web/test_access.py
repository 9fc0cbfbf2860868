"""Blindness on every route, and who a request acts as."""

import random
import re

import pytest

from tests.adapters.web.client import Client, score_fields
from tests.adapters.web.routes import ROUTES, visit
from tests.adapters.web.routes.who import ITEM
from tests.support.basics import SCREENING, STRONG, WEAK, adopt, rate_all
from verdict_ledger.adapters.web import server

# Finishing ends what the tests of blindness look at.
WHILE_BLIND = [route for route in ROUTES if not route.endswith("/finish")]


@pytest.mark.parametrize("roles", [[], ["reconciler", "auditor", "pipeline", "admin"]])
@pytest.mark.usefixtures("charts_drawn_once")
def test_nothing_about_an_unrated_item_reaches_a_blind_rater(roles, new_ledger):
    """Two ledgers differ only in what others said of one item, so every reply must be the same."""
    replies = []
    for scores in (STRONG, WEAK):
        ledger, secret = new_ledger(), f"secret-{scores['rigor_score']}"
        ledger.submit(
            "c1", rubric="evidence", text="A claim", details={"fields": {"status": secret}}
        )
        ledger.acting_as("other").rate("c1", scores, note=secret)
        ledger.acting_as("judge").rate("c1", scores, kind="judge", model=secret)
        ledger.flag("c1", reason=secret)
        ledger.reconcile("c1", scores=scores, reason=secret)
        ledger.seat("me", "chair")
        stricter = ledger.rubric("evidence").definition.model_copy(
            update={"approve": {"composite": 2.5, "rigor_score": 2}}
        )
        ledger.acting_as("chair").propose(ledger.open_case().case, "amend", rubric=stricter)
        me = Client(server.create_app(ledger), ledger.add_user("me", roles=["rater", *roles]).token)
        # Some scores are not all of them, and open nothing.
        ledger.acting_as("me").rate("c1", {"directness": 2})
        seen = [me.call("rate", **ITEM, scores={"rigor_score": 3})]
        for route in [
            route for route in WHILE_BLIND if not route.endswith(("v1/rate", "v1/submit"))
        ]:
            seen += [visit(me, route), visit(me, route, as_of=4)]
        for status in ("approved", "rejected"):
            seen += [
                me.get(path, params={"status": status}) for path in ("/cards", "/api/v1/cards")
            ]
        if roles:
            seen.append(me.call("submit", **ITEM, text="A claim"))
        texts = [re.sub(rf"{ledger.name}|[0-9a-f]{{16,}}", "", reply.text) for reply in seen]
        assert not any("secret" in text for text in texts)
        replies.append([(r.url.path, r.status_code, t) for r, t in zip(seen, texts, strict=True)])
        assert secret in me.call("rate", **ITEM, scores=STRONG).text
        assert secret in me.get("/why", params=ITEM).text
    assert replies[0] == replies[1]


@pytest.mark.parametrize("roles", [[], ["reconciler", "auditor", "pipeline", "admin"]])
@pytest.mark.usefixtures("charts_drawn_once")
def test_no_tag_reaches_a_rater_who_has_work_left(roles, new_ledger):
    """Two ledgers differ only in their tags, so every reply must be the same."""
    replies = []
    for secret in ("secret-a", "secret-b"):
        ledger = new_ledger()
        for item in ("c1", "c2"):
            ledger.submit(
                item, rubric="evidence", text="A claim", tags={"arm": secret, secret: "x"}
            )
        ledger.seat("me", "chair")
        ledger.open_case()
        me = Client(server.create_app(ledger), ledger.add_user("me", roles=["rater", *roles]).token)
        seen = [me.call("rate", **ITEM, scores=STRONG)]
        assert seen[0].json()["card"]["status"] == "approved"
        for route in WHILE_BLIND:
            seen += [visit(me, route), visit(me, route, as_of=3)]
            if route.startswith("GET"):
                seen.append(visit(me, route, where="arm=secret-a"))
        seen += [
            me.get("/why", params=ITEM | {"as_of": "never"}),
            me.submit("/flag?item=c1&rubric=evidence"),
        ]
        seen += [me.call(path, **ITEM, tags={"arm": "secret-a"}) for path in ("tag", "submit")]
        seen.append(me.get("/api/v1/cards", params={"search": "secret-a"}))
        # A form holds the address of its own page, which the rater typed.
        texts = [re.sub(rf"{ledger.name}|[0-9a-f]{{16,}}|arm%3Dsecret-a", "", r.text) for r in seen]
        assert [r.url for r, text in zip(seen, texts, strict=True) if "secret" in text] == []
        replies.append([(r.url.path, r.status_code, t) for r, t in zip(seen, texts, strict=True)])
        assert me.get("/api/v1/receipt", params=ITEM).status_code == 403
        assert secret in me.call("rate", item="c2", rubric="evidence", scores=STRONG).text
        for path in ("/why", "/cards", "/api/v1/why", "/api/v1/cards", "/api/v1/receipt"):
            reply = me.ask(path, **ITEM, where=f"arm={secret}")
            assert reply.status_code == 200 and secret in reply.text, path
    assert replies[0] == replies[1]


def test_a_dossier_names_only_items_that_a_blind_member_has_rated(ledger, user):
    adopt(ledger, SCREENING)
    chance = random.Random(1)
    a, b = ([chance.choice(["include", "exclude"]) for _ in range(90)] for _ in "ab")
    rate_all(ledger, "screening", "decision", a=a, b=b)
    ledger.seat("me")
    case = ledger.open_case(ledger.drift().alerts[0].id).case
    item = ledger.dossier(case).evidence[0].disagreements[1].item
    ledger.acting_as("me").rate(item, {"decision": "include"})
    me = user("me", "rater")
    for path in ("/case", "/api/v1/senate/dossier"):
        assert set(re.findall(r"\bi\d+\b", me.get(path, params={"case": case}).text)) == {item}


def test_the_actor_is_the_user_and_never_a_field(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    me, pipeline = user("me", "rater"), user("ci", "pipeline")
    fields = score_fields(STRONG) | {"seen": ledger.position(), "rater": "x", "by": "x"}
    me.submit("/rate?item=c1&rubric=evidence", **fields)
    for client, expected in [
        (me, {"rater": "x"}),
        (me, {"kind": "judge"}),
        (pipeline, {"kind": "human"}),
        (pipeline, {"rater": "ME"}),
    ]:
        assert client.call("rate", **ITEM, scores=WEAK, **expected).status_code == 403
    pipeline.call("rate", **ITEM, scores=STRONG, rater="judge-a")
    assert [(e.by, e.channel, e.data["rater"]) for e in ledger.log(item="c1")[1:]] == [
        ("me", "web", "me"),
        ("ci", "api", "judge-a"),
    ]


def test_tokens_cookies_and_cross_site_requests(ledger, user, app, owner):
    ledger.submit("c1", rubric="evidence", text="A claim")
    old, admin, path = user("a", "admin"), user("a", "admin"), "/flag?item=c1&rubric=evidence"
    assert old.get("/cards").status_code == 401
    assert re.search("HttpOnly.*SameSite=lax", admin.signed_in.headers["set-cookie"])
    assert admin.token not in admin.signed_in.headers["set-cookie"]
    assert admin.token.encode() not in b"".join(
        s for (s,) in owner.execute("SELECT state FROM ledger_readable")
    )
    before, form = ledger.position(), {"csrf": admin.csrf, "reason": "x"}
    for data, headers in [
        ({"reason": "x"}, {}),
        (form | {"csrf": old.csrf}, {}),
        (form, {"Origin": "http://testserver:81"}),
        (form, {"Sec-Fetch-Site": "same-site"}),
    ]:
        assert admin.post(path, data=data, headers=headers).status_code == 403
    assert admin.get("/api/v1/me", headers={"Authorization": ""}).status_code == 401
    assert admin.submit(path, reason="x" * 9_000_000).status_code == 413
    assert admin.post("/api/v1/submit", content=iter([b" " * 9_000_000])).status_code == 413
    assert ledger.position() == before
    for wanted, goes in (
        ("//elsewhere", "/"),
        ("/\\elsewhere", "/"),
        ("/why?item=c1", "/why?item=c1"),
    ):
        assert (
            Client(app).submit("/sign-in", token=admin.token, wanted=wanted).headers["location"]
            == goes
        )


@pytest.mark.parametrize("path", ["validate", "estimate"])
def test_a_misspelt_parameter_is_named_only_to_those_with_the_right(path, user):
    address = f"/api/v1/{path}?rubric=evidence&rubrik=x"
    assert user("me", "rater").get(address).status_code == 403
    assert "no parameter 'rubrik'" in user("lead", "admin").get(address).text
