"""Rating and reconciling in Chromium: the keys, second clicks and Back."""

import re
from contextlib import suppress
from time import monotonic, sleep

import pytest
from playwright.sync_api import Error, expect

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.basics import SCREENING, adopt
from verdict_ledger import Paper, Submit
from verdict_ledger.adapters.files.rubrics import template_text

TEN = f'type = "ordinal"\nlabels = {list(range(11))}'
MIXED = f"""
name = "mixed"
[dimensions.clarity]
{TEN}
[dimensions.depth]
{TEN}
[dimensions.effect_size]
type = "number"
min = 0
max = 100
not_applicable = ["N/A"]
"""


def add_papers(ledger, rubric, count):
    papers = (Paper(f"Walking, trial {n}", "We asked adults to walk. " * 20) for n in range(count))
    ledger.record(
        Submit(rubric=rubric, item=f"p{n}", content=paper.as_content())
        for n, paper in enumerate(papers)
    )


def click_twice(page, name):
    """The second click comes once the first has been recorded, and before its reply is shown."""
    page.evaluate("document.querySelector('main form').target = 'lost'")
    with page.context.expect_page() as lost:
        page.get_by_role("button", name=name).click()
    shows(lost.value, "is recorded")
    lost.value.close()
    page.evaluate("document.querySelector('main form').target = ''")
    press(page, name)


def count(ledger, topic):
    return sum(entry.type.startswith(topic) for entry in ledger.log())


def test_keys_conditions_and_second_clicks(ledger, open_page):
    adopt(ledger, template_text("full-text").replace('follows = "screening"', ""))
    adopt(ledger, MIXED)
    add_papers(ledger, "full-text", 2)
    ledger.submit("m", rubric="mixed", text="A claim")
    ledger.seat("lead")
    ledger.propose(ledger.open_case(reason="A doubt").case, "recalibrate", reason="Count pilots in")
    ledger.vote("1", True)
    page = open_page(ledger.add_user("me").token)
    is_usable(page)
    press(page, "I have read this")

    for keys, scores in (("1 0 7", [10, 7]), ("1 Tab 1 0", [1, 10]), ("1 5", [1, 5])):
        page.goto("/rate?item=m")
        for key in keys.split():
            page.keyboard.press(key)
        chosen = page.locator(":checked").evaluate_all("all => all.map(each => +each.value)")
        assert chosen == scores
    page.keyboard.type("42")
    expect(page.get_by_label("effect size")).to_have_value("42")
    page.get_by_label("N/A").check()
    press(page, "Save and go on")
    assert ledger.card("m").ratings[0].scores == {"clarity": 1, "depth": 5, "effect_size": "N/A"}

    page.goto("/rate?item=p0")
    page.get_by_text("We asked adults").click()
    page.keyboard.type("2")
    expect(page.get_by_label("include")).to_be_checked()
    expect(page.get_by_label("wrong design")).to_be_hidden()
    page.keyboard.type("126")
    is_usable(page)
    click_twice(page, "Save and go on")
    shows(page, "Your rating of “Walking, trial 0” is recorded: exclude, wrong design.")
    assert count(ledger, "rating.") == 2

    for n in range(11):
        ledger.acting_as(f"rater-{n}").rate("p0", {"decision": "include"}, note="It fits" * (n < 2))
    page = open_page(at="/queue")
    is_usable(page)
    press(page, "Walking, trial 0", "link")
    expect(page.get_by_label("Final reason")).to_be_hidden()
    page.get_by_label("Final decision").select_option("exclude")
    page.get_by_label("Final reason").select_option("wrong design")
    page.get_by_text("Overrule them with a verdict").click()
    page.get_by_role("radio", name="Include").check()
    page.get_by_label("Why you decided so").fill("Read again")
    press(page, "Record the decision")
    is_usable(page)
    page.get_by_role("radio", name="Exclude").check()
    click_twice(page, "Record the decision")
    shows(page, "“Walking, trial 0” is excluded")
    assert count(ledger, "item.reconciled") == 1


@pytest.mark.parametrize("page_cache", [True, False])
def test_back_shows_the_same_item_and_the_log_ends_as_the_page_says(page_cache, ledger, open_page):
    adopt(ledger, SCREENING)
    add_papers(ledger, "screening", 3)
    page = open_page(ledger.add_user("me").token, page_cache=page_cache)
    press(page, "Start rating", "link")
    item = re.search(r"item=(p\d)", page.url)[1]
    title = f"Walking, trial {item[1]}"
    run = evaluator(page)
    for decision in ("include", "exclude", "include"):
        run(f"window.kept = true; document.querySelector('[value={decision}]').click()")
        run("document.querySelector('main form button').click()")
        wait_for(run, f"Your rating of “{title}” is recorded: {decision}")
        assert ledger.card(item).ratings[0].scores == {"decision": decision}
        assert run("document.querySelectorAll(':checked').length") == 0
        run("history.back()")
        wait_for(run, f"{title}\n")
        assert run("window.kept === true") == page_cache
    assert count(ledger, "rating.") == 3


def evaluator(page):
    """Playwright's own handles do not follow a page out of the back/forward cache."""
    session = page.context.new_cdp_session(page)
    return lambda code: session.send("Runtime.evaluate", {"expression": code})["result"].get(
        "value"
    )


def wait_for(run, words):
    deadline = monotonic() + 30
    while monotonic() < deadline:
        with suppress(Error):
            if words in (run("document.readyState == 'complete' && document.body.innerText") or ""):
                return
        sleep(0.05)
    pytest.fail(f"The page never said {words!r}")


def test_aspects_are_typed_after_the_scores(ledger, open_page):
    ledger.submit("q", rubric="coverage", query="Why?", text="So.", plan=["<b>Starch", "W" * 300])
    page = open_page(ledger.add_user("me").token, at="/rate?item=q")
    for box in page.locator("fieldset input:not([type])").all():
        box.fill("0.9")
    page.keyboard.press("Tab")
    page.keyboard.type("31")
    is_usable(page)
    press(page, "Save and go on")
    assert ledger.acting_as("me").task("q").aspects == ["not-covered", "well-covered"]
