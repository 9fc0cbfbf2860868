"""What a journal asks for, fetched by the pages alone."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.prisma import first_version, update


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name, exact=True).click()
    return download.value.path().read_text()


def test_the_included_papers_and_an_updates_methods(ledger, open_page, tmp_path):
    first_version(ledger, tmp_path)
    since = ledger.position()
    update(ledger, tmp_path)
    page = open_page(at="/publish")
    is_usable(page)
    assert downloaded(page, "Included papers as RIS").count("TY  - ") == 9
    assert len(downloaded(page, "All papers as CSV").splitlines()) == 1 + 34

    press(page, "Read it", "link")
    shows(page, "[Give the date of the search for Citation searching.]")
    field = page.get_by_label("For an updated review, new papers since")
    field.fill("last spring")
    press(page, "Show")
    shows(page, "a date such as 2026-03-01")
    field.fill(str(since))
    press(page, "Show")
    shows(page, "The update adds 3 new studies")
    is_usable(page)
    assert "The update adds 3 new studies" in downloaded(page, "Download as Markdown")
    assert "Previous studies" in downloaded(page, "Diagram as SVG")
