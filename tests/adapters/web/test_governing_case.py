"""The first screen of a case: what happened, since when, what rests on it, and what to do."""

import random
import re

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.reading import words
from tests.support.basics import SCREENING, adopt, rate_all
from tests.support.careless import TWO_NEEDED, careless_rater, rule
from tests.support.drifting import certified_judge
from tests.support.judged import items, truth, votes
from tests.support.retested import parted
from verdict_ledger.domain.rubrics.parsing import parse_rubric

CASE = "/case?case=case-1"
STATISTICS = r"(?i)kappa|interval|onset|comparison|floor|%|position|\b(?:drift|exact)-"
DATE = r"Since when \d{4}-\d\d-\d\d"


def brief(client, address=CASE):
    reply = client.get(address)
    text = words(reply)
    text = text[text.index("What happened") :]
    assert (
        re.findall(STATISTICS, re.split("The evidence, with|Details|Motion to amend", text)[0])
        == []
    )
    return text


@pytest.fixture
def chair(ledger, user):
    ledger.seat("chair", "second", "third")
    return user("chair")


def test_each_reader_is_told_what_they_can_do_at_each_stage(ledger, chair, user):
    ledger.seat("dee")
    ledger.open_case(careless_rater(ledger).id)
    dee, eye = user("dee"), user("eye", "auditor")
    assert "Most likely “dee” has changed" in brief(chair) and re.search(DATE, brief(chair))
    assert "Propose what should be done" in brief(chair)
    assert "You have no vote, since this is about your own ratings" in brief(dee)
    assert "you have no vote in it. It waits for a motion from the Senate: chair," in brief(eye)

    ledger.acting_as("chair").propose("case-1", "dismiss")
    for name in ("chair", "second"):
        ledger.acting_as(name).vote("case-1", False)
    assert "A motion to close the case and change nothing has failed" in brief(chair)
    ledger.acting_as("second").propose("case-1", "redo")
    assert "Your vote is awaited. The motion, by second, is to take back" in brief(chair)
    assert "Your vote is awaited in 1 case" in words(chair.get("/senate"))
    ledger.acting_as("chair").vote("case-1", True)
    assert "You voted yes" in brief(chair) and "Yet to vote: second and third" in brief(eye)
    assert "You have no vote" in brief(dee)
    ledger.acting_as("second").vote("case-1", True)
    assert "The work waits to be done again. The Senate decided on 20" in brief(eye)
    ledger.record(votes("eve", truth(int(c.item[1:]) for c in ledger.cards(status="pending"))))
    assert "Nothing is left to do" in brief(eye) and "Open a new case" not in brief(eye)
    ledger.open_case("case-1")
    assert "The matter was taken up again, in case-2" in brief(chair)
    assert "It follows case-1" in brief(chair, "/case?case=case-2")


def test_it_names_nobody_whom_the_evidence_does_not(ledger, chair):
    parted(ledger)
    ledger.open_case(ledger.drift().alerts[0].id)
    said = brief(chair)
    assert "“ann” and “bob” began to disagree more often. The evidence cannot tell who" in said
    assert "A retest could first show who changed" in said
    # Bob slips on every third of the items from 220 to 299, and the first of those is 222.
    assert "Before 0 of 222 Since then 26 of 78" in said and "78 decisions at risk" in said


def test_agreement_that_was_always_low_has_no_before(ledger, chair):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", a=["include", "exclude"] * 44, b=["include"] * 88)
    ledger.open_case(ledger.drift().alerts[0].id)
    said = brief(chair)
    assert "The evidence cannot tell who is right. Since when From the start" in said
    assert "So far 44 of 88" in said and "44 included, 44 disputed" in said


def test_a_team_of_twelve_is_not_listed(ledger, chair):
    adopt(ledger, TWO_NEEDED)
    chance, commands = random.Random(2), []
    for n, right in truth(range(330)).items():
        one, other = chance.sample("abcdefghijkl", 2)
        said = right if n < 250 else chance.random() < 0.5
        commands += items([n]) + votes(one, {n: right}) + votes(other, {n: said})
    ledger.record(commands)
    ledger.open_case(next(a.id for a in ledger.drift().alerts if a.series == "team"))
    said = brief(chair)
    assert "The people who rate began to disagree" in said and "by one of 12 raters" in said
    assert said.count("disagreed with others") == 3


def test_a_lapse_gives_its_cause_even_once_it_has_ended(ledger, chair):
    certified_judge(ledger, random.Random(1))
    ledger.record(items([200, 203]) + votes("judge", truth([200, 203]), model="m2"))
    assert "1 judge has lost its certificate" in words(chair.get("/judges"))
    assert "1 lapsed certificate has no case yet" in words(chair.get("/senate"))
    ledger.open_case(lapse="judge")
    ledger.record(items([204]) + votes("judge", truth([204])))
    said = brief(chair)
    assert "certified, but that no longer holds" in said and "Its model or its" in said
    assert "2 decisions at risk" in said and "1 included, 1 excluded" in said
    assert re.search(DATE, said)


def test_a_question_and_an_amendment(ledger, chair):
    adopt(ledger, SCREENING)
    ledger.record(items(range(7)) + votes("ann", truth(range(7))))
    ledger.open_case(reason="Is one <b>rating</b> enough?")
    said = brief(chair)
    assert "A question was put to the Senate by lead" in said and "No decisions" in said
    assert "Is one <b>rating</b> enough?" in said and re.search(DATE, said)
    ledger.acting_as("second").propose("case-1", "amend", rubric=parse_rubric(TWO_NEEDED))
    said = brief(chair)
    assert "A change to the rubric “screening”" in said and "7 decisions That many would" in said


def test_a_member_who_rates_blind_gets_no_total_and_no_chart(ledger, user):
    ledger.seat("a", "chair")
    ledger.open_case(careless_rater(ledger).id)
    ledger.record(items([900, 901]))
    member = user("a", "rater")
    top = re.split("The evidence, with", brief(member))[0]
    assert "Hidden for now You rate blind" in top and not re.search(r"\d of \d|\d decision", top)
    assert "cannot tell" not in top
    assert "<svg" not in member.get(CASE).text
    before = words(member.get(CASE))
    ledger.record(votes("dee", {900: True}) + votes("b", {900: False}))
    assert words(member.get(CASE)) == before


def test_a_ruling_that_flags_leads_to_the_queue(ledger, user):
    rule(ledger, "reopen", careless_rater(ledger).id)
    assert "wait for a reconciler" in (said := brief(user("eye", "auditor")))
    assert "Go to the queue" in said


def test_a_case_fits_the_first_screen_and_a_late_vote_keeps_its_reason(ledger, open_page):
    ledger.seat("chair", "second", "third")
    ledger.open_case(careless_rater(ledger).id)
    page = open_page(ledger.add_user("chair", roles=[]).token, at=CASE)

    def fits():
        page.set_viewport_size({"width": 1280, "height": 800})
        box = page.locator("#brief").bounding_box()
        assert box["y"] + box["height"] < 800 and box["width"] > 1000
        assert re.findall(STATISTICS, page.locator("main").inner_text()) == []

    fits()
    page.evaluate("document.querySelectorAll('main details').forEach((one) => one.open = true)")
    shows(page, "Kappa is agreement beyond chance")
    is_usable(page)
    ledger.acting_as("second").propose("case-1", "redo")
    page.reload()
    fits()
    page.get_by_role("link", name="Vote yes or no").click()
    assert page.url.endswith("#motion")
    page.get_by_label("No", exact=True).check()
    page.get_by_label("Your reason").fill("Dee was <right> on these")
    for name in ("second", "third"):
        ledger.acting_as(name).vote("case-1", True)
    press(page, "Cast the vote")
    refusal = page.get_by_role("alert").inner_text()
    assert "It has already carried" in refusal and "new case" not in refusal
    assert "You had written: Dee was <right> on these" in refusal
    is_usable(page)


def test_a_lapse_leads_from_the_judges_to_a_case_in_plain_words(ledger, open_page):
    page = open_page()
    certified_judge(ledger, random.Random(1))
    ledger.record(items([200]) + votes("judge", truth([200]), model="m2"))
    ledger.record(votes("judge", truth(range(30, 50)), model="m3", trial="next"))
    ledger.seat("lead")

    def is_usable_opened():
        page.evaluate("document.querySelectorAll('main details').forEach((d) => d.open = true)")
        assert "vledger" not in page.locator("main").inner_text()
        is_usable(page)

    for address in ("/judges/trial?name=next", "/judges/at-risk?rubric=screening&judge=judge"):
        page.goto(address)
        is_usable_opened()
    page.goto("/judges")
    is_usable_opened()
    press(page, "Take it to the Senate", "link")
    press(page, "Open a case on the lapse")
    shows(page, "1 decision at risk")
    is_usable_opened()


def test_a_late_vote_by_the_command_or_the_api_is_told_the_result(ledger, chair, cli):
    ledger.open_case(reason="A doubt")
    ledger.acting_as("second").propose("case-1", "dismiss")
    for name in ("second", "third"):
        ledger.acting_as(name).vote("case-1", True)
    told = "It has already carried: 2 of 3 voted yes"
    reply = chair.call("senate/vote", case="case-1", yes=True)
    assert reply.status_code == 409 and told in reply.json()["error"]
    ran = cli.run("senate", "vote", "case-1", "yes", "--by=chair", code=1)
    assert told in " ".join(ran.err.split())
