"""In Chromium, a page records what its user meant, and nothing else."""

import pytest
from playwright.sync_api import expect

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.test_rating_browser import evaluator, wait_for
from tests.support.basics import SCREENING, STRONG, adopt, rate_all
from verdict_ledger import Paper, Submit
from verdict_ledger.adapters.files.rubrics import template_text

WHY = "Why you decided so"


def scrolls(page, key):
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press(key)
    page.wait_for_function("() => scrollY > 0", timeout=5_000)


def picked(page):
    return page.locator("input:checked").evaluate_all("all => all.map(each => each.value)")


def test_the_keys_for_reading_scroll_and_pick_nothing(ledger, open_page):
    adopt(ledger, SCREENING)
    paper = Paper("Walking", "We asked adults to walk. " * 300)
    ledger.record([Submit(rubric="screening", item="p", content=paper.as_content())])
    page = open_page(ledger.add_user("me").token, at="/rate?item=p")
    assert page.get_by_label("The item").evaluate("box => box.scrollHeight <= box.clientHeight")
    for pick, chosen in [
        (lambda: None, []),
        (lambda: page.keyboard.press("1"), ["exclude"]),
        (page.locator("label", has_text="include").click, ["include"]),
    ]:
        pick()
        for key in ("Space", "ArrowDown"):
            scrolls(page, key)
            assert picked(page) == chosen
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert [r.scores["decision"] for r in ledger.card("p").ratings] == chosen
        page.goto("/rate?item=p")
    # Someone who uses only the keyboard still picks with Tab and the arrows.
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowUp")
    assert picked(page) == ["exclude"]
    page.keyboard.press("2")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Your note")).to_be_focused()
    is_usable(page)


@pytest.mark.parametrize("scores_differ", [True, False])
def test_a_reopened_decision_shows_whole_and_keeps_its_verdict(scores_differ, ledger, open_page):
    ledger.submit("c1", rubric="evidence", text="A claim")
    for name, strength in (("a", 4), ("b", 4 - scores_differ)):
        ledger.acting_as(name).rate("c1", STRONG | {"strength_score": strength})
    page = open_page(at="/reconcile?item=c1")
    page.get_by_label("Reject").check()
    page.get_by_label(WHY).fill("It was retarcted")
    press(page, "Record the decision")
    if not scores_differ:
        page.get_by_label("overrules").check()
        press(page, "Record the decision")
    shows(page, "c1 is rejected")

    page.goto("/reconcile?item=c1")
    expect(page.get_by_label("Reject")).to_be_checked()
    expect(page.get_by_label(WHY)).to_have_value("It was retarcted")
    page.get_by_label(WHY).fill("It was retracted")
    press(page, "Record the decision")
    card = ledger.card("c1")
    assert (card.status, card.reconciliation.reason) == ("rejected", "It was retracted")


def test_the_reconciler_chooses_a_reason_that_only_one_rater_gave(ledger, open_page):
    adopt(ledger, template_text("full-text").replace('follows = "screening"', ""))
    ledger.submit("p", rubric="full-text", text="A paper")
    ledger.acting_as("a").rate("p", {"decision": "include"})
    ledger.acting_as("b").rate("p", {"decision": "exclude", "reason": "wrong design"})
    page = open_page(at="/reconcile?item=p")
    page.get_by_label(WHY).fill("Read again")
    press(page, "Record the decision")
    # A verdict alone would be refused too, so that is not the advice.
    expect(page.get_by_role("alert")).to_contain_text("The raters differ on decision")
    page.get_by_label("Final decision").select_option("exclude")
    expect(page.get_by_label("reason")).to_have_count(1)
    expect(page.get_by_label("reason")).to_have_value("")
    press(page, "Record the decision")
    expect(page.get_by_role("alert")).to_contain_text("Give the final reason.")
    assert ledger.card("p").reconciliation is None
    is_usable(page)
    page.get_by_label("Final reason").select_option("wrong outcome")
    press(page, "Record the decision")
    final = ledger.card("p").reconciliation
    assert final.scores == {"decision": "exclude", "reason": "wrong outcome"}


def test_only_the_chosen_motions_fields_show(ledger, open_page):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", a=["include", "exclude"] * 45, b=["include"] * 90)
    ledger.seat("lead")
    case = ledger.open_case(ledger.drift().alerts[0].id).case
    page = open_page(at=f"/case?case={case}")
    whom = page.get_by_label("Whom to suspend")
    expect(whom).to_be_hidden()
    page.get_by_role("radio", name="Suspend").check()
    whom.select_option("b")
    is_usable(page)
    page.get_by_role("radio", name="Reopen").check()
    expect(whom).to_be_hidden()
    press(page, "Propose")
    [motion] = ledger.dossier(case).motions
    assert (motion.motion, motion.rater) == ("reopen", None)
    # A vote is final, and the page is long.
    page.get_by_role("radio", name="Yes").check()
    scrolls(page, "ArrowDown")
    assert picked(page) == ["yes"]


@pytest.mark.parametrize("page_cache", [True, False])
def test_the_back_button_keeps_the_verdict_too(page_cache, ledger, open_page):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", a=["include"], b=["exclude"])
    page = open_page(page_cache=page_cache, at="/reconcile?item=i0")
    page.get_by_role("radio", name="Exclude").check()
    page.get_by_label(WHY).fill("A tpyo")
    press(page, "Record the decision")
    run = evaluator(page)
    run("history.back()")
    wait_for(run, "Reconcile i0")
    assert run("new FormData(document.querySelector('main form')).get('verdict')") == "rejected"
