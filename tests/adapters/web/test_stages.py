"""The Progress page."""

import pytest

from tests.adapters.web.reading import errors, follow, linked_items, words
from tests.support.basics import SCREENING, STRONG, WEAK, adopt
from tests.support.judged import items, judged, numbers_in, truth, votes

FULL_TEXT = SCREENING.replace('"screening"', '"full"\nfollows = "screening"')


@pytest.fixture
def lead(ledger, user):
    adopt(ledger, SCREENING)
    ledger.record(items(range(30)))
    return user("lead", "admin")


def opening(lead, kind, **fields):
    return lead.fill_in(f"/stages/open?rubric=screening&kind={kind}", "/stages/open", **fields)


def test_an_empty_ledger_says_what_to_do(user):
    lead = user("lead", "admin")
    assert "Import records to begin" in words(lead.get("/stages"))
    assert "An admin can import" in words(user("eye", "auditor").get("/stages"))
    assert "no items to choose from" in words(lead.get("/stages/open?rubric=evidence"))


def test_a_pilot_is_opened_measured_and_closed(ledger, lead, user):
    for name in ("ann", "bo"):
        ledger.add_user(name)
    fields = {"round": "<a> & b", "sample": "20", "ratings": "2"}
    reply = opening(lead, "pilot", **fields, **{"rater.ann": "on", "rater.bo": "on"})
    assert "Round <a> & b open" in words(reply) and "No two raters" in words(reply)
    found = ledger.round("<a> & b")
    assert (found.raters, found.random, found.opened_by) == (["ann", "bo"], True, "lead")
    assert "30 papers 30 to rate 50 ratings needed" in words(lead.get("/stages"))

    # They agree on 16 of 20, and each includes half: (0.8 - 0.5) / (1 - 0.5).
    drawn = numbers_in(found)
    ledger.record(votes("ann", {n: at < 10 for at, n in enumerate(drawn)}))
    second = votes("bo", {n: 2 <= at < 12 for at, n in enumerate(drawn)})
    ledger.record(second[:9])
    assert "kappa 9 too little data" in words(lead.get(reply.url))
    ledger.record(second[9:])
    assert "kappa 20 0.60" in words(lead.get(reply.url))

    eye = user("eye", "auditor")
    assert "/stages/close" not in eye.get(reply.url).text
    assert "/stages/open" not in eye.get("/stages").text
    closed = lead.fill_in(str(reply.url), "/stages/close")
    assert "The round is closed." in words(closed) and "/stages/close" not in closed.text
    before = ledger.position()
    lead.submit("/stages/close?name=<a> %26 b")
    assert ledger.position() == before


def test_each_mistake_is_beside_its_field(ledger, lead):
    ledger.open_round("pilot", rubric="screening", sample=1)
    ledger.add_user("gone")
    ledger.revoke_user("gone")
    assert 'value="pilot-2"' in lead.get("/stages/open?rubric=screening").text
    before, sure = ledger.position(), {"sure": "on"}
    for kind, typed, field, expected in [
        ("pilot", {"round": " "}, "round", "Give the round a name"),
        ("pilot", {"round": "Pilot"}, "round", "already a round"),
        ("pilot", {"sample": "1.000"}, "sample", "whole number"),
        ("pilot", {"sample": "1,000"}, "sample", "1,000 is more than the 30 items"),
        ("audit", {"ratings": "0"}, "ratings", "whole number"),
        ("audit", {"ratings": "2", "rater.lead": "on"}, "ratings", "You chose 1 rater"),
        ("pilot", {"rater.lead": "on"}, "Raters", "two or more"),
        ("audit", {"rater.gone": "on"}, "Raters", "gone can no longer rate"),
        ("audit", {"where": "arm"}, "where", "NAME=VALUE"),
        ("audit", {"where": "arm=c"}, "where", "a and b"),
        ("second-look", sure, "Items", "Choose the items"),
        ("second-look", {"which": "all"}, "sure", "Tick"),
        ("second-look", sure | {"which": "approved"}, "Items", "No item"),
        ("second-look", sure | {"which": "all", "items": "i1"}, "items", "empty this list"),
        ("second-look", sure | {"which": "listed"}, "items", "List the ids"),
        ("second-look", sure | {"which": "listed", "items": "x"}, "items", "no item 'x'"),
    ]:
        found = errors(opening(lead, kind, **{"round": "r", "sample": "5"} | typed))
        assert list(found) == [field] and expected in found[field] and "`" not in found[field], (
            typed
        )
    assert ledger.position() == before


def test_an_audit_sample_and_a_second_look(ledger, lead):
    ledger.record(votes("judge", judged(range(30))))
    reply = opening(lead, "audit", round="audit", sample="6", balance="judge", where="arm = a")
    drawn = numbers_in(ledger.round("audit"))
    assert sum(judged(drawn).values()) == 3 and all(n % 2 == 0 for n in drawn)
    assert "How often judge is wrong" in words(reply)

    opening(lead, "second-look", round="two", which="listed", items="i1\r\n\r\n i2 ", sure="on")
    assert {card.item for card in ledger.cards(status="pending")} == {"i1", "i2"}
    first = opening(lead, "second-look", round="all", which="all", sure="on")
    listed = linked_items(first) + linked_items(follow(lead, first, "Next"))
    assert listed == sorted(f"i{n}" for n in range(30))


def test_a_stale_page_reopens_no_item_that_it_did_not_count(ledger, lead):
    ledger.record(votes("ann", {0: True}))
    address = "/stages/open?rubric=screening&kind=second-look"
    action, stale = lead.form(address, "/stages/open")
    ledger.record(votes("ann", {0: False, 1: True}))
    typed = {"round": "again", "which": "approved", "sure": "on"}
    reply = lead.post(action, data=stale | typed, follow_redirects=True)
    assert "takes 1 item that it did not" in words(reply) and ledger.rounds() == []
    lead.fill_in(address, "/stages/open", **typed)
    assert ledger.round("again").items == ["i1"]


def test_a_stage_is_advanced_only_when_that_can_do_something(ledger, lead):
    adopt(ledger, FULL_TEXT)
    assert "/stages/advance" not in lead.get("/stages").text
    ledger.record(votes("ann", truth(range(20))))
    assert "8 papers included in screening can be advanced" in words(lead.get("/stages"))
    reply = lead.fill_in("/stages", "/stages/advance")
    assert "Advanced 8 papers from screening to full. Still undecided in screening: 10." in words(
        reply
    )
    ledger.record(votes("ann", {0: False}))
    reply = lead.fill_in("/stages", "/stages/advance")
    assert "no longer included in screening: 1." in words(reply)
    assert "1 paper with a conflict or a doubt in full" in words(reply)


def test_a_lead_who_rates_blind_can_run_a_pilot_and_no_other_round(ledger, lead, user):
    ledger.open_round("chosen", rubric="screening", items=["i1"])
    both = user("both", "admin", "rater")
    assert "each rate all of its 2 papers" in opening(both, "pilot", round="p", sample=2).text
    for query, fields in [("kind=audit", {}), ("kind=pilot", {"where": "arm=a"})]:
        reply = both.submit(f"/stages/open?rubric=screening&{query}", round="r", sample=2, **fields)
        assert reply.status_code == 403
    assert [both.submit(f"/stages/close?name={n}").status_code for n in ("chosen", "p")] == [
        403,
        303,
    ]
    assert [(each.round, each.open) for each in ledger.rounds()] == [("chosen", True), ("p", False)]


def test_a_blind_lead_sees_a_pilot_s_agreement_only_after_rating_it(ledger, user):
    for n in range(11):
        ledger.submit(f"c{n}", rubric="evidence", text="A claim")
    lead = user("both", "admin", "rater")
    lead.fill_in("/stages/open?rubric=evidence", "/stages/open", round="pilot", sample=10)
    for n, item in enumerate(ledger.round("pilot").items):
        ledger.acting_as("other").rate(item, WEAK if n % 2 else STRONG)
        assert "<table" not in lead.get("/stages").text
        ledger.acting_as("both").rate(item, WEAK if n % 2 else STRONG)
    shown = lead.get("/stages").text
    assert "10 of its 10 items" in shown and "<b>1.00</b>" in shown
