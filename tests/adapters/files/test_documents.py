"""Reading PDFs and text files, and refusing those that cannot be read."""

import gzip
import sys

import pytest

from tests.support.basics import refused
from tests.support.pdfs import PAGES, PICTURE, pdf
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files import documents
from verdict_ledger.adapters.files.documents import DocumentFile
from verdict_ledger.domain import limits

STAMPED = [f"{PICTURE}Downloaded on 3 May, page {n}" for n in range(4)]


def test_a_pdf_gives_its_pages_with_broken_words_joined(write):
    pages = [*PAGES, "It was impor-\ntant in COVID-\n19.", PICTURE]
    read, scanned = DocumentFile(write("a.pdf", pdf(*pages))).read()
    assert (read, scanned) == ([*PAGES, "It was important in COVID-19.", ""], [4])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_is_read_however_it_was_saved(write, encoding):
    saved = "A naïve café study\r\nof “walking”\fPage two\r\n\f".encode(encoding)
    for path in (write("a.txt", saved), write("a.txt.gz", gzip.compress(saved))):
        assert DocumentFile(path).read() == (["A naïve café study\nof “walking”", "Page two"], [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(PICTURE, PICTURE), "it is a scan"),
        ("stamped.pdf", pdf("A library's cover sheet", *STAMPED), "it is a scan"),
        ("blank.pdf", pdf(""), "it has no text"),
        ("shapes.pdf", pdf("!#$ %&' ()* +,-"), "its text is mostly not letters"),
        ("locked.pdf", pdf(*PAGES, password=True), "it has a password"),
        ("cut.pdf", pdf(*PAGES)[:-300], "it is a damaged"),
        ("noise.pdf", b"%PDF-1.4\nnothing\n%%EOF", "it is a damaged"),
        ("paywall.pdf", b"<html>Please sign in</html>", "it is no PDF"),
        ("paper.docx", b"PK\x03\x04", "only a PDF, or plain text"),
        ("empty.txt", b" \n", "it has no text"),
        ("long.pdf", pdf(*["x"] * 2_001), "it has more than the limit of 2,000 pages"),
        ("long.txt", b"x\f" * 2_001, "it has more than the limit of 2,000 pages"),
        ("wordy.txt", b"x" * 5_000_001, "it has over the limit of 5,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_file_that_cannot_be_read_is_refused_by_name(write, name, content, cause):
    with refused(InvalidInput, f"^{name}: {cause}"):
        DocumentFile(write(name, content)).read()


def test_a_file_past_the_limit_on_size_is_not_read(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(200 * 2**20 + 1)
    with refused(InvalidInput, "huge.pdf: it is larger than the limit of 200 MiB"):
        DocumentFile(tmp_path / "huge.pdf")


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import time; time.sleep(600)", "not read within the limit"),
        ("import os; os.abort()", "damaged"),
    ],
)
def test_a_reader_that_hangs_or_crashes_costs_only_its_file(
    ledger, write, monkeypatch, program, cause
):
    monkeypatch.setattr(documents, "READER", [sys.executable, "-c", program])
    monkeypatch.setattr(limits, "DOCUMENT_SECONDS", 1 if "sleep" in program else 60)
    bad, good = ledger.attach(write("a.pdf", pdf(*PAGES)), write("b.txt", "Some words")).files
    assert cause in bad.error and (bad.outcome, good.outcome) == ("refused", "attached")
