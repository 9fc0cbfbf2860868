"""From an empty ledger to imported records, in a browser."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.importer import PAPERS


def choose(page, files):
    page.get_by_label("Files to import").set_input_files(
        [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    )


def test_a_lead_starts_a_review(open_page, tmp_path):
    page = open_page(at="/import")
    is_usable(page)
    press(page, "Titles and abstracts", "link")
    page.get_by_label("Your criteria").fill("Trials in adults")
    is_usable(page)
    page.get_by_text("Other answers or rules").click()
    press(page, "Edit as text")
    is_usable(page)
    press(page, "Adopt")

    with (large := tmp_path / "large.ris").open("wb") as file:
        file.truncate(201 * 2**20)
    page.get_by_label("Files to import").set_input_files(large)
    page.get_by_role("button", name="Upload and check").click()
    shows(page, "over the limit of 200 MiB")
    choose(page, {"search.ris": PAPERS})
    press(page, "Upload and check")
    shows(page, "2 new papers and 1 duplicate.")
    page.get_by_label("Database or source").fill("Embase")
    press(page, "Record")
    shows(page, "The search: Embase")
    assert page.get_by_role("link", name="See what is next").get_attribute("href") == "/"

    press(page, "Import more", "link")
    votes = "Ref,rater,decision,Site\n10.1000/a,ann,include,x\n10.1000/b,ann,perhaps,y\n"
    choose(page, {"votes.csv": votes})
    press(page, "Upload and check")
    page.get_by_label("Item's id").select_option("Ref")
    press(page, "Continue")
    shows(page, "Row 3, column decision")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    is_usable(page)
    page.get_by_label("Skip the invalid rows").check()
    press(page, "Record")
    shows(page, "1 problem, whose rows were skipped")
    is_usable(page)


def test_a_search_is_named_and_dated_before_it_is_recorded(open_page, ledger):
    page = open_page(at="/import")
    choose(page, {"search.bib": "@article{k,\n  title = {Salt and sleep}\n}\n"})
    press(page, "Upload and check")
    shows(page, "Format: bibtex")
    page.get_by_label("Database or source").fill("Reference lists")
    page.get_by_label("Date searched").fill("March")
    page.get_by_text("Correct how it is read").click()
    page.get_by_text("More about the search").click()
    page.get_by_label("Found by another method").select_option("yes")
    page.get_by_label("Duplicates removed").fill("some")
    press(page, "Check again")
    shows(page, "Give a whole number")
    page.get_by_label("Duplicates removed").fill("1,200")
    press(page, "Record")
    shows(page, "Write a day")
    page.get_by_label("Date searched").fill("2026-03-01")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    is_usable(page)
    press(page, "Record")
    shows(page, "Recorded: 1 new paper")
    [facts] = [event.data for event in ledger.log() if event.type == "search.described.v1"]
    given = [facts[name] for name in ("source", "searched", "other_method", "removed")]
    assert given == ["Reference lists", "2026-03-01", True, 1200]


def test_the_preview_asks_what_each_value_means(open_page, ledger):
    page, rows = open_page(at="/import"), "title,response,ID\nSalt,1,1\nTea,2,2\n{},{},3\n"
    choose(page, {"ann.csv": rows.format("Rice", 1), "bob.csv": rows.format("rice.", 2)})
    press(page, "Upload and check")
    press(page, "Write your criteria", "link")
    page.get_by_label("Your criteria").fill("Trials in adults")
    press(page, "Save the criteria")
    shows(page, "Which column holds what?")
    is_usable(page)
    press(page, "Continue")
    is_usable(page)
    page.get_by_label("“1” as the decision").select_option("include")
    page.get_by_label("“2” as the decision").select_option("exclude")
    press(page, "Continue")
    shows(page, "6 new ratings and 3 new papers.")
    press(page, "Record")
    shows(page, "Recorded:")
    decided = {card.text: card.status for card in ledger.cards()}
    assert decided == {"Salt": "approved", "Tea": "rejected", "Rice": "disputed"}


def test_papers_with_votes_are_asked_about(open_page, ledger):
    ledger.adopt(ledger.draft_rubric(template="screening").definition, reason="To start")
    page = open_page(at="/import")
    rows = "Title,Abstract,Ann,Bob\nSalt,On salt,yes,yes\nTea,On tea,no,yes\n"
    choose(page, {"sheet.csv": rows})
    press(page, "Upload and check")
    is_usable(page)
    press(page, "A search: leave the votes out")
    shows(page, "2 new papers and 0 duplicates.")
    page.goto("/import")
    choose(page, {"sheet.csv": rows})
    press(page, "Upload and check")
    press(page, "Votes: read them")
    press(page, "Continue")
    press(page, "Record")
    shows(page, "Recorded: 4 new ratings and 2 new papers.")
    assert {c.text: c.status for c in ledger.cards()} == {"Salt": "approved", "Tea": "disputed"}
    page.goto("/stages/retract?rater=Ann")
    is_usable(page)
    page.goto("/replay")
    press(page, "Edit the wording", "link")
    shows(page, "Criteria for screening")


def test_a_lead_who_rates_blind_rewords_the_criteria_after_a_pilot(open_page, ledger):
    page = open_page(ledger.add_user("me", roles=["admin", "rater"]).token, at="/import/template")
    page.get_by_label("Your criteria").fill("Adults")
    press(page, "Save the criteria")
    for item in ("piloted", "waiting"):
        ledger.submit(item, rubric="screening", text="Salt")
    ledger.acting_as("me").rate("piloted", {"decision": "exclude"}, rubric="screening")
    assert "TOML" not in page.locator("main").inner_text()
    press(page, "Reword the criteria of screening", "link")
    assert page.get_by_label("Your criteria").input_value() == "Adults"
    page.get_by_label("Your criteria").fill("Adults, in trials")
    page.get_by_label("Reasons to exclude").fill("children\nno trial")
    page.get_by_label("Why do they change?").fill("The pilot")
    press(page, "Save the criteria")
    is_usable(page)
    page.get_by_label("Go ahead").check()
    press(page, "Save the criteria")
    assert "TOML" not in page.locator("main").inner_text()
    page.goto("/rate?item=waiting&rubric=screening")
    shows(page, "Adults, in trials")
    shows(page, "no trial")
