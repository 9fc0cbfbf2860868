"""A PDF or a text file, as the text of its pages."""

import hashlib
import json
import os
import re
import subprocess
import sys
from functools import cached_property
from os import PathLike
from pathlib import Path

from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.documents.pages import scanned_pages
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import check_characters, clean_id

# -P keeps the worker's folder off its path, where a module could hide one of Python's own.
READER = [sys.executable, "-P", str(Path(__file__).with_name("pdf_worker.py"))]
_FAULTS = {
    "password": "it has a password. Open it, and save a copy without one",
    "damaged": "it is a damaged or unfinished PDF. Download it again",
    "pages": f"it has more than the limit of {limits.DOCUMENT_PAGES:,} pages. Split it",
    "characters": f"it has over the limit of {limits.DOCUMENT_CHARACTERS:,} characters. Split it",
}
_TEXT_ENDINGS = (".txt", ".text", ".md")
# PDFium puts one of these for a hyphen at the end of a line, and drops the line break.
_HYPHEN = re.compile("(.?)[\x02\ufffe](?=(.?))")
_MISREAD = re.compile("[\xc0-\xff]{6}")
_UNPRINTED = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\uffff]")


class DocumentFile:
    """A file to attach. Any fault in it is raised as `InvalidInput`, which names the file."""

    def __init__(self, path: str | PathLike[str], encoding: str | None = None) -> None:
        self._source = Source(path, encoding, limits.DOCUMENT_BYTES)
        self.name = clean_id(self._source.name, "The file's name")

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self._source.open().read()).hexdigest()

    def read(self) -> tuple[list[str], list[int]]:
        """Its pages, and the numbers of those that are only a picture."""
        source = self._source
        if b"%PDF-" in source.first_bytes:
            pages, pictured = self._read_pdf()
        elif source.path.suffix.lower() in _TEXT_ENDINGS:
            pages, pictured = self._read_text(), []
        elif source.path.suffix.lower() == ".pdf":
            raise source.fault("it is no PDF. A failed download often leaves a web page instead")
        else:
            raise source.fault("only a PDF, or plain text in a .txt or .md file, can be attached")
        pages = [_UNPRINTED.sub("", re.sub(r"\r\n?", "\n", page)) for page in pages]
        try:
            for page in pages:
                check_characters(page, "its text")
            return pages, scanned_pages(pages, pictured)
        except InvalidInput as error:
            raise source.fault(error.message) from None

    def _read_text(self) -> list[str]:
        """The pages of a text file.

        Programs that turn a PDF into text end each with a form feed.
        """
        if len(text := self._source.text()) > limits.DOCUMENT_CHARACTERS:
            raise self._source.fault(_FAULTS["characters"])
        # Cyrillic or Greek in an old code page would be taken for accented Latin letters.
        if (
            _MISREAD.search(text)
            and not self._source.encoding.startswith("utf")
            and not self._source.stated_encoding
        ):
            how = remedy("Or name its encoding with ", Option("encoding"), ".")
            raise self._source.fault("its encoding cannot be told. Save it as UTF-8." + how)
        if len(pages := text.rstrip().split("\f")) > limits.DOCUMENT_PAGES:
            raise self._source.fault(_FAULTS["pages"])
        return pages

    def _read_pdf(self) -> tuple[list[str], list[int]]:
        source, seconds = self._source, limits.DOCUMENT_SECONDS
        data = source.open().read()
        # PDFium would read the start of a truncated file, and report no error.
        if b"%%EOF" not in data.rstrip(b"\0")[-2048:]:
            raise source.fault(_FAULTS["damaged"])
        bounds = (limits.DOCUMENT_PAGES, limits.DOCUMENT_CHARACTERS, seconds)
        try:
            done = subprocess.run(
                [*READER, *map(str, bounds)],
                input=data,
                capture_output=True,
                timeout=seconds,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                check=True,
            )
        except subprocess.TimeoutExpired:
            raise source.fault(f"it was not read within the limit of {seconds} seconds") from None
        except subprocess.CalledProcessError:
            raise source.fault(_FAULTS["damaged"]) from None
        found = json.loads(done.stdout)
        if "fault" in found:
            raise source.fault(_FAULTS[found["fault"]])
        return [_HYPHEN.sub(_joined, page) for page in found["pages"]], found["pictured"]


def _joined(found: re.Match[str]) -> str:
    """Between two small letters, the hyphen was most likely there only to break the word."""
    return found[1] + ("" if found[1].islower() and found[2].islower() else "-")
