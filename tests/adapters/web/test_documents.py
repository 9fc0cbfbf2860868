"""Invented papers, uploaded and read in a browser and through the API."""

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.basics import STRONG
from tests.support.papers import FIRST, FULL, SWIMMING, WALKING, ris, two_stages, vote
from tests.support.pdfs import DOI, FALL, PAGES, PICTURE, claim, pdf

OTHER, HOSTILE = "10.5555/b", "<script>alert(1)</script> Swimmers slept."


@pytest.fixture
def review(ledger, write):
    two_stages(ledger)
    records = WALKING | {"DO": DOI}, SWIMMING | {"DO": OTHER}
    ledger.import_files(write("search.ris", ris(*records)), rubric=FIRST)
    for item, evidence in {"true": FALL, "near": FALL.replace("4.5", "6.5")}.items():
        claim(ledger, item, evidence)
        ledger.acting_as("ann").rate(item, STRONG)
    return ledger


def test_a_lead_uploads_papers_and_an_auditor_goes_from_a_claim_to_its_passage(
    review, write, open_page
):
    page = open_page(review.add_user("lead", roles=["admin", "rater"]).token, at="/documents")
    shows(page, "No text is attached for 1 source")
    files = {
        "walking.pdf": PAGES,
        "scan.pdf": [PICTURE],
        "swim.pdf": [f"{SWIMMING['TI']}\n{HOSTILE}"],
    }
    page.get_by_label("PDFs or text files").set_input_files(
        [write(n, pdf(*p)) for n, p in files.items()]
    )
    page.get_by_label("Their paper").fill("10.5555/x")
    press(page, "Upload and attach")
    shows(page, "There is no item '10.5555/x'")
    page.get_by_label("Their paper").fill("")
    page.get_by_label("PDFs or text files").set_input_files(
        [write(n, pdf(*p)) for n, p in files.items()]
    )
    press(page, "Upload and attach")
    for words in (
        "scan.pdf: it is a scan",
        f"It is the paper {OTHER}",
        "1 found, 1 near",
        "2 documents",
    ):
        shows(page, words)
    is_usable(page)

    vote(review, OTHER, ann="include", bob="include")
    review.advance(FULL)
    page.goto(f"/rate?rubric={FULL}")
    shows(page, HOSTILE)
    is_usable(page)

    vote(review, DOI, ann="exclude", bob="exclude")
    auditor = open_page(
        review.add_user("aud", roles=["auditor"]).token, at="/cards?status=approved"
    )
    press(auditor, "near", "link")
    assert auditor.locator("mark").all_inner_texts() == ["6.5", "4.5"]
    shows(auditor, "The paper that it rests on is excluded")
    is_usable(auditor)
    auditor.go_back()
    press(auditor, "true", "link")
    assert auditor.locator("mark").all_inner_texts() == [FALL.removesuffix(").")]
    press(auditor, "Page 2", "link")
    assert auditor.locator(":target").inner_text() == FALL.removesuffix(").")
    is_usable(auditor)
    auditor.go_back()
    press(auditor, WALKING["TI"], "link")
    shows(auditor, "Full text: walking.pdf")

    admin = open_page(review.add_user("root", roles=["admin"]).token, at="/documents")
    press(admin, "swim.pdf", "link")
    admin.get_by_text("Detach it").click()
    admin.get_by_label("Its claims are checked again").fill("The wrong version")
    press(admin, "Detach")
    press(admin, "walking.pdf", "link")
    admin.get_by_text("Erase its text").click()
    admin.get_by_label("Copyright").check()
    admin.get_by_label("cannot be undone").check()
    press(admin, "Erase")
    shows(admin, "Erased 4 texts")
    assert [(one.file, one.erased) for one in review.documents().documents] == [
        ("walking.pdf", True)
    ]


def test_a_pipeline_attaches_and_a_blind_rater_learns_nothing_of_the_paper(review, user):
    pipeline, ann = user("pipeline", "pipeline"), user("ann", "rater")
    files = [("files", ("walking.pdf", pdf(*PAGES))), ("files", ("scan.pdf", pdf(PICTURE)))]
    assert pipeline.post("/api/v1/attach", files=files, data={"paper": OTHER}).status_code == 422
    reply = pipeline.post("/api/v1/attach", files=files).json()
    assert [file["outcome"] for file in reply["files"]] == ["attached", "refused"] and not reply[
        "ok"
    ]
    assert ann.ask("/api/v1/document", document="walking.pdf").json()["pages"] == PAGES
    vote(review, DOI, bob="exclude", cy="exclude")
    for client, excluded in ((pipeline, True), (ann, None)):
        why = client.ask("/api/v1/why", item="near").json()
        assert why["quotation"]["result"] == why["card"]["quotation"]["result"] == "near"
        assert why["paper_excluded"] is why["card"]["paper_excluded"] is excluded
        assert bool(why["paper"]) == bool(excluded)
        assert ("excluded" in client.ask("/why", item="near").text) == bool(excluded)
