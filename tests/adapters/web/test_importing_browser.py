"""From an empty ledger to imported records, in a browser."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.importer import PAPERS


def choose(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Files to import").set_input_files(file)


def test_a_lead_starts_a_review(open_page, tmp_path):
    page = open_page(at="/import")
    is_usable(page)
    press(page, "Titles and abstracts", "link")
    page.get_by_label("Your criteria").fill("Trials in adults")
    is_usable(page)
    press(page, "Edit as text")
    is_usable(page)
    press(page, "Adopt")

    with (large := tmp_path / "large.ris").open("wb") as file:
        file.truncate(201 * 2**20)
    page.get_by_label("Files to import").set_input_files(large)
    page.get_by_role("button", name="Upload and check").click()
    shows(page, "over the limit of 200 MiB")
    choose(page, "search.ris", PAPERS)
    press(page, "Upload and check")
    shows(page, "3 records: 2 new items and 1 duplicate")
    press(page, "Record")
    shows(page, "What was recorded")

    press(page, "Import more", "link")
    choose(page, "votes.csv", "Ref,rater,decision,Site\np1,ann,include,x\np2,ann,perhaps,y\n")
    press(page, "Upload and check")
    shows(page, "it has no item column")
    page.get_by_label("Item's id").select_option("Ref")
    press(page, "Check again")
    shows(page, "Row 3, column decision")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    is_usable(page)
    page.get_by_label("Skip the invalid rows").check()
    press(page, "Record")
    shows(page, "1 problem, whose rows were skipped")
    is_usable(page)


def test_a_search_is_named_and_dated_before_it_is_recorded(open_page, ledger):
    page = open_page(at="/import")
    choose(page, "search.bib", "@article{k,\n  title = {Salt and sleep}\n}\n")
    press(page, "Upload and check")
    shows(page, "Format: bibtex")
    page.get_by_label("Database or source").fill("Reference lists")
    page.get_by_label("Date searched").fill("March")
    page.get_by_label("Found by another method").select_option("yes")
    page.get_by_label("Duplicates removed").fill("some")
    press(page, "Check again")
    shows(page, "Give a whole number")
    page.get_by_label("Duplicates removed").fill("1,200")
    press(page, "Check again")
    shows(page, "Write a day")
    page.get_by_label("Date searched").fill("2026-03-01")
    press(page, "Check again")
    is_usable(page)
    press(page, "Record")
    shows(page, "What was recorded")
    [facts] = [event.data for event in ledger.log() if event.type == "search.described.v1"]
    given = [facts[name] for name in ("source", "searched", "other_method", "removed")]
    assert given == ["Reference lists", "2026-03-01", True, 1200]
