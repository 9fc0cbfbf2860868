"""Driving the pages in a browser. VLEDGER_TEST_PICTURES names a folder for pictures of them."""

import os
import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from verdict_ledger.projections.cards.flag_words import FLAG_WORDS

WIDTHS = {"phone": 360, "desktop": 1280}
FIND_FAULTS = "axe.run({resultTypes: ['violations']}).then(results => results.violations)"
JARGON = rf"(?i).*\b(?:positions?|frame|{'|'.join(set(FLAG_WORDS) - {'manual'})})\b.*"
# A link within a sentence or a heading is as high as its line, and is exempt.
FIND_SMALL_TARGETS = """[...document.querySelectorAll(
  "a, button, summary, select, textarea, label.choice, input:not([type=radio], [type=checkbox])"
)].filter((one) => one.checkVisibility() && one.getBoundingClientRect().height < 44)
  .filter((one) => !one.matches(".unseen, :is(p, dd, small, h1, h2, h3) a:not(.button)"))
  .map((one) => one.outerHTML)"""


def press(page, name, role="button"):
    with page.expect_navigation():
        page.locator("main").get_by_role(role, name=name, exact=True).first.click()


def shows(page, words):
    expect(page.locator("main")).to_contain_text(words)


def is_usable(page):
    """It is in the reader's words, fits a phone and a finger, and passes axe-core at each width."""
    assert re.findall(JARGON, page.locator("main").inner_text()) == [], page.url
    page.evaluate(Axe().axe_script)
    for device, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        if folder := os.environ.get("VLEDGER_TEST_PICTURES"):
            name = re.sub(r"\W+", "-", page.title().split(" · ")[0])[:50]
            page.screenshot(path=Path(folder, f"{name}-{device}.png"), full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        assert device != "phone" or page.evaluate(FIND_SMALL_TARGETS) == [], page.url
        faults = page.evaluate(FIND_FAULTS)
        assert [(f["id"], f["nodes"][0]["html"]) for f in faults] == [], page.url
