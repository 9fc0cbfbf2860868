"""The whole workflow, in headless Chromium."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.adapters.web.browser import press, shows
from tests.support.basics import EDGE, STRONG
from verdict_ledger import Ledger

ITEM = "../<b>c1</b>?&"
CLAIM = "<img src=x onerror=\"document.title='broken'\"> lowers blood pressure"


def test_from_blind_ratings_to_a_senate_vote(open_page, ledger):
    ledger.submit(ITEM, rubric="evidence", text=CLAIM, evidence="A trial")
    for name, keys, status in (("a", "454324", "approved"), ("b", "254324", "disputed")):
        page = open_page(ledger.add_user(name).token, at="/work")
        # The rubric needs only one rating.
        press(page, "Start rating" if name == "a" else "Rate others anyway", "link")
        shows(page, CLAIM)
        shows(page, "A single well-designed study")
        assert "approved" not in page.content()
        page.keyboard.type(keys[:4])
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator("fieldset[aria-invalid]")).to_have_count(2)
        expect(page.locator(":checked")).to_have_count(4)
        page.keyboard.type(keys[4:])
        with page.expect_navigation():
            page.keyboard.press("Enter")
        shows(page, "You have rated 1 of 1 item")
        assert ledger.card(ITEM).status == status
    assert ledger.card(ITEM).ratings[0].scores == STRONG

    page = open_page(ledger.add_user("r", roles=["reconciler"]).token)
    press(page, "Settle conflicts", "link")
    shows(page, "The raters disagree")
    press(page, ITEM, "link")
    expect(page.locator(".differs th")).to_have_text(["Strength score differs", "Verdict differs"])
    for name, score in EDGE.items():
        page.get_by_label(f"Final {name}").select_option(str(score).lower())
    press(page, "Record the decision")
    expect(page.locator("[name=reason]")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("Why you decided so").fill("It was </textarea> randomised")
    ledger.flag(ITEM, reason="Meanwhile")
    press(page, "Record the decision")
    shows(page, "has changed since you looked at it")
    assert ledger.card(ITEM).reconciliation is None
    press(page, "Record the decision")
    page.goto(f"/why?item={quote(ITEM)}")
    shows(page, "It is approved because r reconciled it")
    shows(page, "It was </textarea> randomised")
    with page.expect_download() as download:
        page.get_by_text("Download the receipt").click()
    assert (
        Ledger.check_receipt(download.value.path(), key=ledger.checkpoint().key).status
        == "approved"
    )
    page.get_by_label("As of").fill(str(ledger.card(ITEM).flags[0].position))
    press(page, "Show")
    shows(page, "It is disputed because a approved it but b rejected it")

    admin = open_page(at="/overview")
    expect(admin.locator("img").first).not_to_have_js_property("naturalWidth", 0)

    def replay(threshold):
        admin.goto("/replay")
        admin.get_by_label("Needed composite").fill(threshold)
        press(admin, "Replay")

    replay("high")
    expect(admin.get_by_label("Needed composite")).to_have_attribute("aria-invalid", "true")
    replay("3,5")
    shows(admin, "composite is 3.20, and must be at least 3.5")
    admin.get_by_label("Why should it change?").fill("Stricter")
    press(admin, "Adopt this version")
    assert ledger.card(ITEM).status == "rejected"

    token = ledger.add_user("s", roles=[]).token
    admin.goto("/senate")
    for member in ("lead", "s"):
        admin.get_by_label("New member").select_option(member)
        press(admin, "Seat")
    replay("3.1")
    admin.get_by_label("Why should it change?").fill("Too strict")
    press(admin, "Put it to the Senate")
    member = open_page(token)
    press(member, "Vote", "link")
    for page in (admin, member):
        shows(page, "replay flips 1 item")
        page.get_by_label("Yes").check()
        press(page, "Cast the vote")
    shows(member, "the motion carried")
    assert (ledger.card(ITEM).status, ledger.card(ITEM).rubric_version) == ("approved", 3)
