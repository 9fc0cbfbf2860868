"""A lead who also rates, from three overlapping searches to the included studies, in Chromium."""

import re

from playwright.sync_api import expect

from tests.adapters.web.browser import JARGON, is_usable, press, shows
from tests.support.papers import vote
from tests.support.prisma import paper, ris_record

SEARCHES = {"medline.ris": [0, 1, 2], "embase.ris": [2, 3, 4], "central.ris": [0, 4, 5]}
# What each of the two says of papers 0 to 5. They differ on 2, which the lead then includes.
LEADS = ["include", "include", "include", "exclude", "exclude", "exclude"]
PARTNERS = ["include", "include", "exclude", "exclude", "exclude", "exclude"]


def number_on(page):
    return int(re.search(r"in cohort (\d)", page.locator("main dl").first.inner_text())[1])


def test_from_three_searches_to_the_included_studies(ledger, open_page, write):
    page = open_page()

    def go(name, role="link"):
        """Each page on the way is in the lead's own words."""
        press(page, name, role)
        seen = page.locator("main").inner_text()
        assert re.findall(f"{JARGON}|TOML|vledger|approved|rejected", seen) == [], page.url

    def from_the_first_page(name, role="link"):
        page.get_by_role("link", name="To do").click()
        go(name, role)

    def write_criteria():
        page.get_by_label("Your criteria").fill("Trials in adults")
        go("Save the criteria", "button")

    def rate(decisions, rubric):
        from_the_first_page("Start rating")
        for _ in decisions:
            number = number_on(page)
            why = page.request.get("/why", params={"item": paper(number), "rubric": rubric})
            assert why.status == 403 and "partner" not in page.content()
            for label in decisions[number].split(", "):
                page.locator(f"[value='{label}']").check()
            go("Save and go on", "button")

    go("Take the rater role")
    page.get_by_role("checkbox", name="Rater").check()
    go("Save roles", "button")
    page.get_by_label("Their name").fill("partner")
    go("Make a link", "button")
    from_the_first_page("Write the criteria")
    write_criteria()
    for name, numbers in SEARCHES.items():
        page.get_by_label("Files to import").set_input_files(
            write(name, "".join(map(ris_record, numbers)))
        )
        go("Upload and check", "button")
        page.get_by_role("button", name="Record").click()
        shows(page, "Recorded:")
        go("Import more")

    for number, decision in enumerate(PARTNERS):
        vote(ledger, paper(number), partner=decision)
    rate(LEADS, "screening")
    from_the_first_page("Settle conflicts")
    go("Start with the first")
    assert number_on(page) == 2
    page.get_by_role("radio", name="Include").check()
    page.get_by_label("Why you decided so").fill("It is in adults")
    go("Record the decision", "button")
    from_the_first_page("Add the full-text stage")
    write_criteria()
    from_the_first_page("Advance to full-text", "button")

    at_full_text = ["include", "exclude, wrong design", "include"]
    for number, answers in enumerate(at_full_text):
        scores = dict(zip(("decision", "reason"), answers.split(", "), strict=False))
        ledger.acting_as("partner").rate(paper(number), scores, rubric="full-text")
    assert page.request.get("/overview").status == 403
    rate(at_full_text, "full-text")
    go("See what else waits")
    shows(page, "Every paper in full-text is decided, with 2 included.")
    is_usable(page)
    go("See the included papers")
    expect(page.locator("main a[href^='/why']")).to_have_text(
        [re.compile(f"cohort {n}") for n in "02"]
    )
    is_usable(page)

    for stage, rated in zip(ledger.methods().stages, (6, 3), strict=True):
        assert [(p.items, p.blind) for p in stage.conduct.people if p.rater == "lead"] == [
            (rated, rated)
        ]
