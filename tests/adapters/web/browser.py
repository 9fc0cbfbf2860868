"""Driving the pages in a browser. VLEDGER_TEST_PICTURES names a folder for pictures of them."""

import os
import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

WIDTHS = {"phone": 360, "desktop": 1280}
FIND_FAULTS = "axe.run({resultTypes: ['violations']}).then(results => results.violations)"


def press(page, name, role="button"):
    with page.expect_navigation():
        page.locator("main").get_by_role(role, name=name, exact=True).first.click()


def shows(page, words):
    expect(page.locator("main")).to_contain_text(words)


def is_usable(page):
    """It fits a phone without scrolling sideways, and axe-core finds no fault at either width."""
    page.evaluate(Axe().axe_script)
    for device, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        if folder := os.environ.get("VLEDGER_TEST_PICTURES"):
            name = re.sub(r"\W+", "-", page.title().split(" · ")[0])[:50]
            page.screenshot(path=Path(folder, f"{name}-{device}.png"), full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
        faults = page.evaluate(FIND_FAULTS)
        assert [(f["id"], f["nodes"][0]["html"]) for f in faults] == [], page.url
