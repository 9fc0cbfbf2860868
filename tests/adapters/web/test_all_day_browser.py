"""A day's work in Chromium: what waits, another device, slips, pilots and a lost network."""

import random
import re

from playwright.sync_api import expect

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt
from tests.support.drifting import certified_judge
from tests.support.judged import items, votes
from tests.support.papers import WALKING, ris, two_stages, vote
from verdict_ledger import Paper, Submit
from verdict_ledger.adapters.web.server import create_app


def add_papers(ledger, count):
    two_stages(ledger)
    ledger.record(
        Submit(rubric="screening", item=f"p{n}", content=Paper(f"Paper {n}").as_content())
        for n in range(count)
    )


def save(page, key):
    page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def waiting(page):
    """Each line of the first page, with where its action leads."""
    page.goto("/")
    lines = page.locator(".to-do li").all()
    return {
        line.locator("p").inner_text().split("\n")[0]: line.locator("a.button").get_attribute(
            "href"
        )
        for line in lines
        if line.locator("a.button").count()
    }


def test_the_first_page_tells_each_role_what_waits(ledger, open_page, write):
    two_stages(ledger)
    twin = WALKING | {"PY": 2031, "DO": None, "VL": None}
    ledger.import_files(write("a.ris", ris(WALKING)), write("b.ris", ris(twin)), rubric="screening")
    for item in ("p1", "p2"):
        ledger.submit(item, rubric="screening", text="A paper")
        vote(ledger, item, ann="include", gone="exclude")
    ledger.retract("p2", rater="gone", reason="Careless")
    ledger.seat("member", "chair", "third")
    ledger.acting_as("chair").propose(ledger.open_case(reason="A doubt").case, "dismiss")

    def as_role(*roles, name=None):
        return open_page(ledger.add_user(name or roles[0], roles=roles).token)

    page = as_role("rater")
    assert waiting(page) == {
        "1 paper to redo in screening. An earlier rating was taken back.": "/rate?rubric=screening",
        "2 papers to rate in screening.": "/rate?rubric=screening",
    }
    is_usable(page)
    page.goto("/work")
    is_usable(page)
    conflict = {
        "1 paper with a conflict or a doubt in screening.": "/queue?rubric=screening&reason=flagged"
    }
    redo = {"1 paper to redo in screening, after a retraction.": "/stages"}
    assert waiting(as_role("reconciler")) == waiting(as_role("auditor")) == conflict | redo
    assert waiting(as_role(name="member")) == redo | {
        "Your vote is awaited in case-1.": "/case?case=case-1#motion"
    }
    page = open_page()
    assert waiting(page) == conflict | redo | {
        "1 pair of suspected duplicates to settle.": "/duplicates"
    }
    is_usable(page)
    expect(page.locator("header nav > :visible")).to_have_count(7)
    page.get_by_text("Set up").click()
    is_usable(page)
    page.get_by_role("link", name="People").click()
    shows(page, "The team")


def test_the_first_page_tells_of_a_lapsed_judge(ledger, open_page):
    certified_judge(ledger, random.Random(1))
    page = open_page(ledger.add_user("ci", roles=["pipeline"]).token)
    assert waiting(page) == {}
    ledger.record([*items([9_000]), *votes("judge", {9_000: True}, model="another")])
    assert waiting(page) == {"The certificate of the judge judge has lapsed.": "/judges"}


def test_moving_to_a_phone_signing_out_and_being_revoked(ledger, open_page, launch):
    add_papers(ledger, 1)
    laptop = open_page(ledger.add_user("ann").token)
    laptop.get_by_role("button", name="Sign out").click()
    shows(laptop, "the only browser in which you are signed in")
    is_usable(laptop)
    press(laptop, "Make a link for another device")
    is_usable(laptop)
    link = laptop.locator("#link").inner_text()
    expect(laptop.locator("img")).not_to_have_js_property("naturalWidth", 0)
    with launch(False).new_page() as phone, launch(False).new_page() as late:
        phone.goto(link)
        press(phone, "Sign in as ann")
        late.goto(link)
        shows(late, "This link does not work")
        is_usable(late)
        press(laptop, "Back to your account", "link")
        is_usable(laptop)
        laptop.get_by_role("button", name="Sign out").click()
        shows(laptop, "Sign in to")
        is_usable(laptop)
        press(phone, "Start rating", "link")

    vote(ledger, "p0", bob="include")
    assert ledger.acting_as("cy").next_task(needed_only=True) is None
    lead = open_page(at="/people/person?name=ann")
    ledger.open_round("named", rubric="screening", raters=["ann"])
    press(lead, "Revoke access")
    assert "could take" not in lead.locator("main").inner_text()
    assert ledger.acting_as("cy").next_task(needed_only=True).item == "p0"


def test_a_slip_is_found_in_my_ratings_and_a_late_change_is_marked(ledger, open_page):
    add_papers(ledger, 12)
    token, order = ledger.add_user("me").token, [7, 3, 11, 0, 5, 9, 1, 10, 2, 8, 4, 6]
    for n in order:
        vote(ledger, f"p{n}", me="include")
    vote(ledger, "p3", partner="exclude")
    ledger.reconcile("p3", rubric="screening", verdict="approved", reason="Their secret")
    page = open_page(token)
    press(page, "My ratings", "link")
    expect(page.locator("main li a")).to_have_text([f"Paper {n}" for n in reversed(order)])
    assert not re.search("partner|exclude|secret", page.content())

    for title, confirmed in (("Paper 7", "counts your first."), ("Paper 3", "decision stands")):
        page.goto("/work/ratings")
        press(page, title, "link")
        assert ("decision stands" in page.content()) == (title == "Paper 3")
        save(page, "2")
        shows(page, confirmed)
    assert ledger.card("p3", rubric="screening").status == "approved"
    page.goto("/work/ratings")
    expect(page.locator("main .pill")).to_have_text(["changed, not blind", "changed"])
    is_usable(page)
    restarted = Client(create_app(ledger), token).get("/work/ratings").text
    assert re.findall(r"Paper (\d+)", restarted)[:3] == ["3", "7", "6"]


def test_each_named_rater_rates_all_of_a_pilot_and_is_told(ledger, open_page):
    add_papers(ledger, 5)
    lead = open_page(ledger.add_user("chief", roles=["admin", "rater"]).token)
    token = ledger.add_user("ann").token
    ledger.add_user("bob")
    press(lead, "Or run a pilot first", "link")
    lead.get_by_label("How many papers").fill("2")
    is_usable(lead)
    press(lead, "Open the pilot")
    shows(lead, "chief, ann and bob will each rate all of its 2 papers")
    drawn = ledger.round("pilot").items
    for item in drawn:
        vote(ledger, item, chief="include", bob="include")

    ann = open_page(token)
    shows(ann, "The pilot “pilot” comes first")
    press(ann, "Start rating", "link")
    for _ in drawn:
        shows(ann, "3 people each rate the same 2 papers")
        save(ann, "1")
    shows(ann, "That was your last in “pilot”")
    assert ledger.round("pilot").done == 2
    lead.goto("/")
    shows(lead, "The pilot “pilot” has ended")
    press(lead, "See how it went", "link")
    is_usable(lead)
    press(lead, "Close the round")
    assert "has ended" not in lead.content()
    for address in (
        "/stages",
        "/stages/round?name=pilot",
        "/stages/open?rubric=screening&kind=second-look",
    ):
        is_usable(open_page(at=address))


def test_what_was_typed_outlasts_an_instruction_a_lost_network_and_a_second_enter(
    ledger, open_page
):
    add_papers(ledger, 2)
    ledger.open_round("first", rubric="screening", items=["p0"])
    ledger.submit("last", rubric="screening", text="A paper")
    ledger.seat("lead")
    ledger.propose(ledger.open_case(reason="A doubt").case, "recalibrate", reason="Count pilots in")
    ledger.vote("1", True)
    page = open_page(ledger.add_user("me").token, at="/rate?item=p0")

    def is_as_typed():
        expect(page.get_by_label("Your note")).to_have_value("A long thought")
        expect(page.locator("[value=include]")).to_be_checked()

    page.keyboard.press("3")
    page.get_by_label("Your note").fill("A long thought")
    press(page, "I have read this")
    is_as_typed()
    # So that the page bears the confirmation of another paper, as it does all day.
    page.goto("/rate?item=p1")
    save(page, "1")
    page.keyboard.press("3")
    page.get_by_label("Your note").fill("A long thought")
    page.route("**/rate?*", lambda route: route.abort("internetdisconnected"), times=1)
    with page.expect_event("load"):
        page.get_by_role("button", name="Save and go on").click()
    page.go_back()
    is_as_typed()
    assert ledger.card("p0", rubric="screening").ratings == []

    press(page, "Save and go on")
    for again in (lambda: page.keyboard.press("Enter"), page.get_by_text("Save and go on").click):
        again()
        shows(page, "Give your answer on this one first")
        shows(page, "Your rating of “Paper 0” is recorded: include.")
    expect(page.get_by_label("Your note")).to_have_value("")
    page.go_back()
    assert "what you had entered" not in page.content()
    assert ledger.card("p0", rubric="screening").ratings[0].note == "A long thought"


def test_an_offline_browser_stays_on_the_form(ledger, served, launch):
    add_papers(ledger, 1)
    # The script takes this name for another computer's, and Chromium for its own.
    address = served[0].replace("127.0.0.1", "review.localhost")
    with launch(False).new_page() as page:
        page.goto(f"{address}/sign-in?token={ledger.add_user('me').token}")
        press(page, "Start rating", "link")
        page.context.set_offline(True)
        page.keyboard.type("3\n")
        shows(page, "You are offline, so nothing was recorded")
        page.context.set_offline(False)
        press(page, "Save and go on")
        shows(page, "is recorded: include")


def test_the_queue_shows_a_flags_remarks(ledger, open_page):
    adopt(ledger, SCREENING)
    ledger.submit("p0", rubric="screening", text="A paper")
    for name, doubt in (("ann", "Is it retracted?"), ("bob", "<b>It was, in May</b>")):
        ledger.acting_as(name).flag("p0", reason=doubt)
    page = open_page(at="/queue")
    shows(page, "Flagged by ann: Is it retracted?")
    shows(page, "bob added: <b>It was, in May</b>")
