"""Writing references as RIS, for a reference manager or another import."""

import re
from typing import IO, Any

import rispy

from verdict_ledger.adapters.files.output.sheets import Rows

# rispy's name for each of a row's fields that has a tag of its own.
_FIELDS = {
    "item": "id",
    "title": "title",
    "year": "year",
    "journal": "secondary_title",
    "volume": "volume",
    "issue": "number",
    "doi": "doi",
    "abstract": "abstract",
}
_NOTES = {"stage": "Stage", "status": "Status", "reason": "Reason for exclusion", "study": "Study"}
_PAGE_RANGE = re.compile(r"(\w+)-(\w+)")


class _Writer(rispy.RisWriter):  # type: ignore[misc]
    def set_header(self, count: int) -> str:
        """rispy would number each record, on a line that is no part of RIS."""
        return ""


def write_ris(file: IO[bytes], rows: Rows) -> int:
    writer, count = _Writer(), 0
    for row in rows:
        file.write(f"{writer.formats([_record(row)])}\n".encode())
        count += 1
    return count


def _record(row: dict[str, Any]) -> dict[str, Any]:
    # A record with neither a title nor an abstract is refused on import, so it gets its id.
    if not (row["title"] or row["abstract"]):
        row = row | {"title": row["item"]}
    record: dict[str, Any] = {tag: _line(row[name]) for name, tag in _FIELDS.items()}
    record["authors"] = [name for author in row["authors"] or () if (name := _line(author))]
    pages = _PAGE_RANGE.fullmatch(given := _line(row["pages"]))
    record["start_page"], record["end_page"] = pages.groups() if pages else (given, "")
    # RIS has no tag for a PubMed id, but a link to it is widely understood.
    if pmid := _line(row["pmid"]):
        record["urls"] = [f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"]
    record["notes"] = [f"{words}: {_line(row[n])}" for n, words in _NOTES.items() if row[n]]
    return {tag: value for tag, value in record.items() if value}


def _line(text: str | None) -> str:
    """Put a text on one line, since what follows a line break could be read as a tag."""
    return " ".join((text or "").split())
