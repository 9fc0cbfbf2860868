"""Sharing out work, stages and conditions, as a rater meets them."""

import html
import re

import pytest

from tests.adapters.web.client import score_fields
from tests.adapters.web.test_access import WHILE_BLIND, visit
from tests.support.basics import adopt, scale_rubric
from verdict_ledger import Submit
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.items.papers import Paper

YES, NO = {"decision": "include"}, {"decision": "exclude"}
FIRST, FULL = ({"item": "p0", "rubric": name} for name in ("screening", "full-text"))


@pytest.fixture(autouse=True)
def review(ledger):
    """p0 and p1 have both their votes and have gone on, and p2 has one."""
    for name in ("screening", "full-text"):
        adopt(ledger, template_text(name))
    ledger.record(
        Submit(rubric="screening", item=f"p{n}", content=Paper(f"Paper {n}").as_content())
        for n in range(3)
    )
    for item, names in {"p0": "ab", "p1": "ab", "p2": "a"}.items():
        for name in names:
            ledger.acting_as(name).rate(item, YES)
    ledger.advance("full-text")


def save(client, page):
    return client.fill_in(page.url, "/rate", **score_fields(YES))


def test_the_page_stops_at_what_is_needed_and_goes_on_when_asked(user):
    me = user("me", "rater")
    page = me.get("/rate?rubric=screening", follow_redirects=True)
    assert "Paper 2" in page.text and "yours is extra" not in page.text
    page = save(me, page)
    assert page.url.path == "/work" and "Nothing is needed from you" in page.text
    others = html.unescape(re.search(r'href="([^"]*)">Rate others', page.text)[1])
    page = me.get(others, follow_redirects=True)
    assert re.search(r'href="[^"]*extra=1[^"]*">Skip', page.text)
    for _ in range(2):
        assert "yours is extra" in page.text
        page = save(me, page)
    assert "That is all of them" in page.text


def test_next_holds_a_paper_and_marks_extra_ones(user):
    me, late, query = user("me", "rater"), user("late", "rater"), "/api/v1/next?rubric=screening"
    task = me.get(query).json()
    assert (task["paper"]["title"], task["extra"]) == ("Paper 2", False)
    assert task["held_until"].startswith("2026-03-01T12:30:00")
    task = late.get(query).json()
    assert (task["extra"], task["held_until"]) == (True, None)
    assert late.get(f"{query}&needed_only=true").json() is None
    needed = {each["rubric"]: each["needed"] for each in late.get("/api/v1/workload").json()}
    assert needed == {"screening": 0, "full-text": 2}


def test_a_reason_is_asked_for_only_to_exclude(ledger, user):
    me, path = user("me", "rater"), "/rate?item=p1&rubric=full-text"
    assert "Only if decision is exclude" in me.get(path).text
    assert "It lacks reason" in me.call("rate", **FULL, scores=NO).text
    assert me.call("rate", **FULL, scores=YES).json()["card"]["ratings"][0]["scores"] == YES
    refused = me.fill_in(path, "/rate", **score_fields(NO))
    assert refused.status_code == 422
    assert re.findall(r"<fieldset[^>]* aria-invalid[^>]*>\s*<legend>(\w+)", refused.text) == [
        "Reason"
    ]
    # A radio button cannot be cleared, so a change of mind may leave a reason behind.
    for scores in (YES, YES | {"reason": "wrong design"}):
        assert me.fill_in(path, "/rate", **score_fields(scores)).status_code == 200
        assert ledger.card("p1").ratings[0].scores == YES


def test_the_page_offers_the_answer_that_is_off_the_scale(ledger, user):
    adopt(ledger, scale_rubric([1, 2], extra='not_applicable = ["N/A"]'))
    ledger.submit("s", rubric="scale", text="A claim")
    assert 'value="N/A"' in user("me", "rater").get("/rate?item=s").text


def test_other_stages_are_hidden_until_a_rater_has_finished(ledger, user):
    ledger.reconcile(**FIRST, verdict="rejected", reason="Looked again")
    assert ledger.advance("full-text").flagged == 1
    me = user("me", "rater", "reconciler")
    assert me.call("rate", **FULL, scores=YES).json()["card"]["flags"] == []
    for route in [route for route in WHILE_BLIND if route.startswith("GET")]:
        for about in (FULL, {"item": "p0"}):
            text = visit(me, route, about).text
            if not route.endswith("/rubrics"):
                assert not re.search(
                    "(?i)lost.approval|no longer passes|advanced|Looked again|Stages:", text
                ), route
    assert me.get("/api/v1/why", params=FULL).json()["stages"] == []
    assert [e["reason"] for e in me.get("/api/v1/queue").json()["entries"]] == ["pending"]
    closed = [("/api/v1/receipt", FULL), ("/api/v1/progress", {}), ("/overview", {})]
    assert {me.get(path, params=query).status_code for path, query in closed} == {403}

    assert me.call("finish").json()["recorded"]
    assert {me.get(path, params=query).status_code for path, query in closed} == {200}
    why = me.get("/api/v1/why", params=FULL).json()
    assert [stage["status"] for stage in why["stages"]] == ["rejected", "pending"]
    assert "no longer passes it" in me.get("/queue").text
    assert "marked as not blind" in me.get("/work").text


def test_nobody_finishes_for_another_and_finishing_gives_no_new_right(ledger, user):
    me, position = user("me", "rater"), ledger.position()
    assert me.call("finish", rater="a").status_code == 422 and ledger.position() == position
    me.call("finish")
    assert me.get("/api/v1/progress").status_code == 403


def test_retract_all(ledger, user):
    lead = user("lead", "reconciler")
    for dry_run, status in ((True, "approved"), (False, "pending")):
        done = lead.call("retract-all", rater="b", reason="Left", dry_run=dry_run).json()
        assert (done["ratings"], ledger.card(**FIRST).status) == (2, status)
