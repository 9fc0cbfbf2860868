"""Redoing a rater's work on the pages and over HTTP, and what a blind rater learns of it."""

import random
import re

import pytest

from tests.adapters.web.test_governing_replay import words
from tests.support.basics import SCREENING, adopt
from tests.support.careless import TWO_NEEDED, careless_rater, rule
from tests.support.drifting import certified_judge
from tests.support.judged import items, truth, votes


@pytest.fixture
def chair(ledger, user):
    ledger.seat("chair")
    return user("chair")


def linked(reply):
    return set(re.findall(r'href="/why\?item=(\w+)', reply.text))


def test_a_closed_case_offers_a_new_one_whose_page_lists_what_was_redone(ledger, chair):
    alert = careless_rater(ledger)
    ledger.reconcile("i199", verdict="rejected", reason="Read it again")
    count = sum(ledger.dossier(rule(ledger, "dismiss", alert.id).case).at_risk.statuses.values())
    first, second = "/case?case=case-1", "/case?case=case-2"
    assert f"{count} decisions at risk were never dealt with" in words(chair.get(first))
    stale = chair.form(first, "/senate/open")
    assert "It follows case-1" in words(chair.fill_in(first, "/senate/open"))
    again = chair.post(stale[0], data=stale[1], follow_redirects=True)
    assert "before the Senate again, in case-2" in words(again)
    assert "Open a new case" not in words(chair.get(first))

    page = words(chair.fill_in(second, "/case/propose", motion="redo"))
    assert f"retracts {count} ratings by dee" in page
    assert "Someone else reconciled 1 item with a doubted rating, so it stands: i199" in page
    page = chair.fill_in(second, "/case/vote", vote="yes")
    taken = {card.item for card in ledger.cards(status="pending")}
    assert len(taken) == count and taken <= linked(page)
    pages = [chair.get(f"/cards?case=case-2&offset={offset}") for offset in (0, 50)]
    assert linked(pages[0]) | linked(pages[1]) == taken
    assert "The Senate had it redone in case-2" in words(chair.get("/why?item=i198"))
    listed = chair.get("/api/v1/cards?case=case-2&rater=a&since=1&limit=500").json()["entries"]
    assert {card["item"] for card in listed} == {i for i in taken if int(i[1:]) % 3 == 0}
    assert chair.call("senate/open", case="case-2").json()["follows"] == "case-2"


@pytest.mark.parametrize(
    ("query", "status", "said"),
    [
        ("case=case-7", 404, "Cases: none"),
        ("rater=anne", 422, "Raters: ann"),
        ("rater=ann&since=March", 422, "Write a date"),
        ("since=2", 422, "goes only with"),
    ],
)
def test_a_mistyped_filter_is_named(ledger, chair, query, status, said):
    adopt(ledger, SCREENING)
    ledger.record(items([1]) + votes("ann", truth([1])))
    reply = chair.get(f"/cards?{query}")
    assert reply.status_code == status and said in words(reply)


def test_a_case_is_opened_on_a_lapse_from_the_senates_page(ledger, chair):
    certified_judge(ledger, random.Random(1))
    assert "Lapsed certificates" not in words(chair.get("/senate"))
    ledger.record(items([200]) + votes("judge", truth([200]), model="m2"))
    page = chair.fill_in("/senate", "/senate/open")
    assert "no certificate covers judge" in words(page) and "1 decision at risk" in words(page)
    assert linked(chair.get("/cards?case=case-1")) == {"i200"}
    assert "already before the Senate" in words(chair.get("/senate"))
    assert chair.call("senate/open", lapse="judge").status_code == 409


def test_a_blind_rater_learns_nothing_of_how_the_redone_items_stand(ledger, user):
    alert = careless_rater(ledger)
    member, other = user("a", "rater"), user("b", "rater")
    rule(ledger, "redo", alert.id)
    ledger.seat("a")

    def seen():
        dossier = member.get("/api/v1/senate/dossier?case=case-1").json()
        why = member.get("/api/v1/why?item=i198").json()
        return dossier, why["redone"], words(member.get("/case?case=case-1"))

    before = seen()
    ledger.record(votes("eve", truth([197, 199])))
    assert seen() == before
    assert (before[0]["redo"], before[0]["motions"][0]["retracts"], before[1]) == (None, None, [])
    for query in ("case=case-1", "rater=eve"):
        assert member.get(f"/api/v1/cards?{query}").status_code == 403

    # Once finished they see totals, but still only the cards of the items that they have rated.
    for name in "ab":
        ledger.acting_as(name).finish()
    cards = other.get("/api/v1/cards?rater=eve").json()["entries"]
    assert [card["item"] for card in cards] == ["i199"]
    assert other.get("/api/v1/cards?case=case-1").status_code == 403


def test_the_pages_tell_a_suspended_reconciler_why_they_cannot_reconcile(ledger, user):
    rule(ledger, "suspend", careless_rater(ledger).id)
    dee = user("dee", "reconciler")
    page = dee.get("/reconcile?item=i199")
    assert "suspended you in case-1" in words(page) and "Record the decision" not in page.text
    assert "You are suspended" in words(dee.get("/queue"))
    reply = dee.call(
        "reconcile", item="i199", rubric="screening", verdict="approved", reason="Mine"
    )
    assert reply.status_code == 409 and "cannot reconcile" in reply.text


def test_the_work_page_says_when_a_suspension_leaves_nobody_to_rate(ledger, user):
    adopt(ledger, TWO_NEEDED)
    ledger.record(items(range(3)) + votes("ann", truth(range(3))) + votes("bob", truth([0])))
    lead, nobody = user("lead", "admin"), "None of these raters can take"
    assert nobody not in words(lead.get("/stages"))
    rule(ledger, "suspend", rater="bob")
    said = words(lead.get("/stages"))
    assert nobody in said and "bob suspended 1 0" in said
