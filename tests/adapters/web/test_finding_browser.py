"""Finding papers and stray names, and following links, in a browser."""

import re

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.reading import words
from tests.support.basics import SCREENING, STRONG, adopt
from tests.support.papers import FIRST, FULL, SWIMMING, WALKING, ris, two_stages, vote
from tests.support.pdfs import DOI, FALL, PAGES, claim, pdf

NAME, SURE = "Hesper Dunmarrow", {"reason": "personal data", "sure": "on"}
SWIM = "10.5555/b"
PUBMED = "PMID- 31234567\nTI  - Cycling and mood\nFAU - Müller, Jo\nJT  - Annals of Wheels\n"


@pytest.fixture
def review(ledger, write):
    two_stages(ledger)
    records = ris(WALKING | {"DO": DOI}, SWIMMING | {"DO": SWIM})
    ledger.import_files(write("a.ris", records), write("b.nbib", PUBMED), rubric=FIRST)
    return ledger


@pytest.fixture
def named(ledger):
    """The name is in an old revision, a note and a flag."""
    for item, text in (("c1", f"{NAME} walked"), ("c1", "Walking helps"), ("c2", "Rest helps")):
        ledger.submit(item, rubric="evidence", text=text)
    ledger.acting_as("ann").rate("c2", STRONG, note=f"<b>Seen</b> in {NAME.upper()}")
    ledger.acting_as("bob").flag("c2", reason=f"Is this {NAME}?")
    return ledger


def preview(client, matching):
    return client.fill_in("/erase", "/erase/find", matching=matching)


def remembered(app):
    return repr(vars(app.state.outcomes)).lower()


def test_a_name_that_search_misses_is_found_and_erased(named, open_page):
    page = open_page(at="/cards?search=Dunmarrow")
    shows(page, "It leaves out notes, flags, reasons and earlier revisions")
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_role("main").get_by_role("link", name="Erase by words").click()
    page.get_by_label("Words to look for").fill(NAME.lower())
    press(page, "Find")
    shows(page, "<b>Seen</b> in")
    assert page.locator("mark").all_inner_texts() == [NAME, NAME.upper(), NAME]
    assert page.locator(".unsent").count() == 0
    is_usable(page)
    page.get_by_label("Personal data").check()
    page.get_by_label("I understand").check()
    press(page, "Erase 3 texts")
    shows(page, "Erased 3 texts from 3 events")
    page.go_back()
    shows(page, "You see what would go first")
    left = page.content() + page.evaluate("JSON.stringify(sessionStorage)") + repr(addresses)
    assert "dunmarrow" not in (left + repr(named.log())).lower()
    assert named.card("c1").text == "Walking helps" and named.verify().ok


def test_only_what_was_shown_is_erased_and_the_server_forgets_the_words(named, app, user):
    lead, other = user("lead", "admin"), user("other", "admin")
    seen = re.search(r'name="seen" value="(\d+)"', preview(lead, NAME).text)[1]
    form = {"matching": NAME, "back": "/erase", "form": "erase", "csrf": lead.csrf} | SURE
    named.flag("c1", reason=f"{NAME} again")
    reply = lead.post("/erase", data=form | {"seen": seen}, follow_redirects=True)
    assert "since you looked" in reply.text and "Would erase 4 texts" in reply.text
    assert "Would erase 4" in preview(other, "dunmarrow").text and "dunmarrow" in remembered(app)

    form["seen"] = named.position()
    assert "Erased 4 texts" in lead.post("/erase", data=form, follow_redirects=True).text
    assert "dunmarrow" not in remembered(app)
    again = lead.post("/erase", data=form | {"nonce": "another tab"}, follow_redirects=True)
    assert "nothing was erased" in again.text and "dunmarrow" not in remembered(app)
    assert "No text holds those words" in preview(other, NAME).text
    assert "dunmarrow" not in remembered(app)


def test_words_in_an_id_are_said_to_stay_and_a_long_list_to_be_cut(ledger, user):
    lead = user("lead", "admin")
    ledger.submit("dunmarrow-1", rubric="evidence", text="A claim")
    shown = words(preview(lead, "Dunmarrow"))
    assert "only where they cannot be erased" in shown and "understand" not in shown
    for n in range(50):
        ledger.submit(f"c{n}", rubric="evidence", text="A claim")
    assert "Only the first 50 of 51 are listed" in words(preview(lead, "claim"))
    assert "Give the words" in preview(lead, " ").text
    assert "/erase" not in user("me", "auditor").get("/cards?search=nothing").text


def test_a_paper_is_found_by_its_citation_until_that_is_erased(review):
    def found(search):
        return [card.paper.title for card in review.cards(search=search)]

    for search in ("moreno 2020", '"Journal of Examples"', f"doi: {DOI}", f"DOI:{DOI} walking"):
        assert found(search) == [WALKING["TI"]], search
    assert found("https://doi.org/10.5555%2FB") == [SWIMMING["TI"]]
    for search in ("Muller", "31234567", "PMID: 31234567", "pubmed.ncbi.nlm.nih.gov/31234567/"):
        assert found(search) == ["Cycling and mood"], search
    assert found(f"doi:{DOI} swimming") == found("moreno 2019") == []
    review.erase(matching="Moreno", reason="personal data")
    assert review.cards(search="moreno") == [] and review.rebuild().corrected == 0


def test_from_the_included_studies_to_a_paper_s_past(review, write, open_page):
    for item in (DOI, SWIM):
        vote(review, item, ann="include", bob="include")
    review.advance(FULL)
    vote(review, DOI, FULL, ann="include", bob="exclude")
    review.attach(write("walking.pdf", pdf(*PAGES)))
    claim(review, "c1", FALL)
    then = review.position()
    review.reconcile(DOI, rubric=FULL, scores={"decision": "include"}, reason="It fits")
    review.submit(
        "c1", rubric="evidence", text="Other", evidence="Words that are not in the paper at all"
    )
    review.erase(DOI, rubric=FULL, field="reason", reason="personal data")

    page = open_page(at=f"/cards?rubric={FULL}&status=approved")
    shows(page, "1 paper is included at full-text. 2 more have yet to be decided")
    shows(page, "Moreno, Ana · Journal of Examples, 2020")
    is_usable(page)
    page.get_by_label("Status").select_option(label="Any status")
    page.get_by_role("searchbox").fill(f"https://doi.org/{DOI}")
    press(page, "Search")
    shows(page, "1 paper matches")
    press(page, WALKING["TI"], "link")
    shows(page, "It is included because lead reconciled it")
    shows(page, "The raters disagree: ann included; bob excluded")
    shows(page, "lead erased text recorded on 20")
    assert not re.search("approved|rejected", page.locator("main").inner_text())
    is_usable(page)

    page.goto(f"/why?item=c1&as_of={then}")
    press(page, "Page 2", "link")
    assert page.locator(":target").inner_text() == FALL.removesuffix(").")
    press(page, "Back to the claim", "link")
    press(page, WALKING["TI"], "link")
    shows(page, "It is disputed because ann included it but bob excluded it")
    press(page, FIRST, "link")
    shows(page, "This is how it stood on")
    page.locator(".timeline li", has_text="ann gave").get_by_role("link").click()
    shows(page, "It is pending because it has 1 of the 2 ratings")


def test_an_id_under_two_rubrics_offers_both_at_the_same_moment(ledger, open_page):
    adopt(ledger, SCREENING)
    for rubric in ("screening", "evidence"):
        then = ledger.submit("c1", rubric=rubric, text="A claim").position
    ledger.rate("c1", STRONG, rubric="evidence")
    page = open_page(at=f"/why?item=c1&as_of={then}")
    assert page.locator("main .button").all_inner_texts() == ["screening", "evidence"]
    is_usable(page)
    press(page, "evidence", "link")
    shows(page, "It is pending because nobody has rated it")


def test_a_blind_rater_is_offered_both_stages_and_is_told_no_count(review, user):
    vote(review, DOI, ann="include", bob="include")
    vote(review, SWIM, bob="include", cy="include")
    review.advance(FULL)
    ann = user("ann", "rater", "admin")
    for path in ("/why", "/rate"):
        offered = re.findall(
            r'class="button" href="[^"]*rubric=([\w-]+)', ann.ask(path, item=DOI).text
        )
        assert offered == [FIRST, FULL]
    shown = words(ann.ask("/cards", rubric=FIRST, status="approved"))
    assert "1 paper is included" in shown and "yet to be decided" not in shown
