"""Retests on the pages and in the API."""

import re

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.reading import errors, linked_items, words
from tests.adapters.web.routes import ROUTES, visit
from tests.support.basics import SCREENING, adopt
from tests.support.judged import LABELS, numbers_in, truth, votes
from tests.support.retested import answer, opened, papers, parted


def offered(client):
    page = client.get("/rate", follow_redirects=True)
    return re.search(r"<h1>Rate (\w+)", page.text)[1], page


def wrong_answer(item):
    [right] = truth([int(item[1:])]).values()
    return LABELS[not right]


def test_a_person_is_offered_its_items_in_order_until_there_is_a_result(ledger, user):
    retest, ann = opened(ledger), user("ann", "rater")
    ledger.record(papers([500]))
    cards, asked = ledger.cards(), []
    assert "Go to the retest" in words(ann.get("/work"))
    while (shown := offered(ann))[0] != "i500":
        item, page = shown
        asked.append(item)
        assert "part of a retest" in words(page) and " checked" not in page.text
        ann.fill_in(f"/rate?item={item}", "/rate", **{"score.decision": wrong_answer(item)})
    found = ledger.retest("again")
    assert (found.result, asked) == ("changed", retest.items[: found.ratings])
    assert ledger.cards() == cards
    assert ann.get("/why", params={"item": asked[0]}).status_code == 200


def test_a_program_that_rates_what_it_is_offered_answers_the_retest(ledger, user):
    retest, ann, cards = opened(ledger), user("ann", "rater"), ledger.cards()
    while task := ann.get("/api/v1/next").json():
        assert (task["trial"], task["scores"], task["finished"]) == ("again", {}, False)
        scores = {"decision": wrong_answer(task["item"])}
        assert ann.call("rate", item=task["item"], rubric="screening", scores=scores).is_success
    assert (ledger.retest(retest.retest).result, ledger.cards()) == ("changed", cards)


def test_a_retest_keeps_its_rubric_version(ledger, user):
    retest, ann = opened(ledger), user("ann", "rater")
    adopt(ledger, SCREENING.replace("[approve]", 'description = "New words"\n[approve]'))
    item, page = offered(ann)
    assert "New words" not in page.text
    ann.fill_in(f"/rate?item={item}", "/rate", **{"score.decision": "include"})
    assert ledger.retest(retest.retest).ratings == 1


def test_a_form_from_before_it_began_or_ended_records_nothing(ledger, user):
    before, ann = opened(ledger, "bob", "other").before, user("ann", "rater")

    def is_refused(form):
        position, (action, hidden) = ledger.position(), form
        page = ann.post(action, data=hidden | {"score.decision": "exclude"}, follow_redirects=True)
        return "Nothing was recorded" in words(page) and ledger.position() == position

    ordinary = ann.form("/rate?item=i0", "/rate")
    ledger.open_retest("again", rubric="screening", rater="ann", before=before)
    in_retest = ann.form("/rate?item=i0", "/rate")
    assert is_refused(ordinary)
    ledger.close_retest("again", reason="Not needed")
    assert is_refused(in_retest)


@pytest.mark.usefixtures("charts_drawn_once")
@pytest.mark.parametrize("roles", [("admin",), ("admin", "rater")])
def test_no_route_shows_a_person_their_items_ratings_while_it_is_open(ledger, user, roles):
    adopt(ledger, SCREENING)
    ledger.record([*papers(range(32)), *votes("ann", truth(range(30)), note="Own secret")])
    before = ledger.position() + 1
    ledger.record(votes("ann", truth([30, 31])))
    ledger.record(votes("bob", {0: False, 1: False, 30: False}, note="A secret"))
    ledger.seat("ann")
    ledger.open_case(reason="A question")
    ledger.acting_as("ann").finish()
    ledger.open_retest("again", rubric="screening", rater="ann", before=before)
    ledger.acting_as("ann").rate("i0", {"decision": "include"}, trial="again", note="New secret")
    ledger.erase("i30", field="note", reason="So that only the retest's items have secrets")
    ann, about = user("ann", *roles), {"item": " i0", "rubric": "screening"}

    def telling():
        routes = (route for route in ROUTES if route.startswith("GET"))
        return {r for r in routes if "secret" in visit(ann, r, about, name="again").text}

    assert telling() == set()
    assert ann.get("/api/v1/card", params=about).status_code == 403
    assert linked_items(ann.get("/cards")) == ["i30", "i31"]
    assert "item=i0" not in ann.get("/queue").text and "item=i30" in ann.get("/queue").text
    past = ann.get("/api/v1/cards", params={"as_of": before + 1, "offset": 1}).json()
    assert [card["item"] for card in past["entries"]] == ["i31"]
    assert ann.get("/api/v1/retest", params={"name": "again"}).json()["table"] == []
    assert "your retest" in words(ann.get("/overview"))
    assert ann.call("retest/close", name="again", reason="No").status_code == 409

    ledger.close_retest("again", reason="Not needed")
    assert {"GET /why", "GET /rate", "GET /api/v1/log", "GET /receipt"} <= telling()


def test_the_form_opens_one_once_and_never_of_oneself(ledger, user):
    parted(ledger)
    ledger.seat("x", "ann")
    case = f"/case?case={ledger.open_case(ledger.drift().alerts[0].id).case}"
    x, ann = user("x"), user("ann")
    assert re.findall(r'<option value="(\w+)"', ann.get(case).text) == ["bob"]
    assert "cannot open" in words(ann.fill_in(case, "/retests/open", retested="ann"))
    assert errors(x.fill_in(case, "/retests/open")) == {"retested": "Say whom to retest."}
    assert "is still open" in words(x.fill_in(case, "/retests/open", retested="bob"))
    assert "is open already" in words(ann.fill_in(case, "/retests/open", retested="bob"))

    early = x.fill_in("/retests", "/retests/open", retested="ann", rubric="screening", before="20")
    assert "at least 30 earlier items" in words(early)
    closed = x.fill_in("/retests/result?name=retest-1", "/retests/close", reason="He is away")
    assert "neither names nor clears bob" in words(closed)
    assert len(ledger.retests()) == 1


def test_in_a_browser_a_member_opens_one_and_reads_its_result(ledger, open_page):
    parted(ledger)
    ledger.seat("x")
    case = ledger.open_case(ledger.drift().alerts[0].id).case
    page = open_page(ledger.add_user("x", roles=[]).token, at=f"/case?case={case}")
    page.get_by_label("Whom to retest").select_option("bob")
    press(page, "Open a retest")

    bob = open_page(ledger.add_user("bob").token, at="/work")
    press(bob, "Go to the retest", "link")
    is_usable(bob)
    retest = ledger.retest("retest-1")
    bob.get_by_label(wrong_answer(retest.items[0])).check()
    press(bob, "Save and go on")
    shows(bob, f"Rate {retest.items[1]}")
    answer(ledger, retest, numbers_in(retest)[1:], flipped=True)

    page.reload()
    shows(page, "A retest shows that bob has changed")
    press(page, "See retest-1", "link")
    shows(page, "Old labels against new")
    is_usable(page)
    press(page, "All retests", "link")
    is_usable(page)
