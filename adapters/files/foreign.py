"""Recognising files that have no reader, to say what each is and what to export instead."""

import re

from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.remedies import Job, remedy

_AS_TABLE = "Save its table as CSV or .xlsx"
_AS_RIS = "Export its records as RIS"
_DOCUMENT = "For a search, export the records from the database as RIS. For a table, save it as CSV"
_ENDNOTE = "an EndNote library. In EndNote, export the references as XML or RIS"
_WORD = f"a word processor's document. {_DOCUMENT}"

# Inside, these are ordinary archives or databases, so only the ending tells which program made
# them.
_ENDINGS = {
    ".enl": _ENDNOTE,
    ".enlx": _ENDNOTE,
    ".asreview": "an ASReview project. In ASReview, export the dataset as RIS, CSV or Excel",
}
_FIRST_BYTES = {
    rb"%PDF-\d": "a PDF." + remedy("For a full text, use ", Job("attach"), ".") + f" {_DOCUMENT}",
    rb"PAR1[\x00-\x1f]": "a Parquet file. Export it as CSV or JSON Lines, or convert it to one",
    rb"ARROW1\0": "an Arrow file. Convert it to CSV or JSON Lines",
    rb"SQLite format 3\0": f"an SQLite database, such as a reference manager's. {_AS_RIS} or CSV",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP": f"an image. {_DOCUMENT}",
    rb"\{\\rtf": _WORD,
    rb"\$FL[23]@|<stata_dta>|RD[XA][23]\n|X\n\0\0\0": f"a statistics program's data. {_AS_TABLE}",
}
# Office's older documents share these first bytes with its newer ones that have a password.
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ARCHIVE_PARTS = {
    "word/document.xml": _WORD,
    "ppt/presentation.xml": f"a presentation. {_DOCUMENT}",
    "xl/workbook.bin": "a binary Excel workbook. Save it as .xlsx",
    "content.xml": f"an OpenDocument file. {_AS_TABLE}",
    "Index/Document.iwa": f"a document of Numbers or Pages. {_AS_TABLE}",
}
_FIRST_TEXT = {
    r"<.*<PubmedArticle": "PubMed's XML. In PubMed, save the search in the format PubMed",
    r"(?:<[^>]*>\s*)?<(?:!doctype html|html|table)\b": f"a web page. {_DOCUMENT}",
    r"<\?xml": f"XML, but not EndNote's. {_AS_RIS} or CSV",
    r"%0 [A-Z]": f"in EndNote's tagged format. {_AS_RIS} or XML",
}


def check_bytes(source: Source) -> None:
    """Refuse a binary file of a kind that has no reader."""
    start, ending = source.first_bytes, source.path.suffix.lower()
    kinds = [kind for mark, kind in _FIRST_BYTES.items() if re.match(mark, start, re.DOTALL)]
    if start.startswith(_OLD_OFFICE):
        old = "an old .xls workbook, or has a password. Save it as plain .xlsx"
        kinds.append(_WORD if ending in (".doc", ".docx") else old)
    elif source.is_archive:
        parts = set(source.archive().namelist())
        kinds += [kind for part, kind in _ARCHIVE_PARTS.items() if part in parts]
    if kind := _ENDINGS.get(ending) or next(iter(kinds), None):
        raise source.fault("it is " + kind)


def check_text_kind(source: Source) -> None:
    """Refuse text of a known kind that has no reader, before it is misread as a plain table."""
    for mark, kind in () if source.is_archive else _FIRST_TEXT.items():
        if re.match(mark, source.opening, re.DOTALL | re.IGNORECASE):
            raise source.fault(f"it is {kind}")


def check_json_kind(source: Source) -> None:
    """Give a more helpful error for a known kind of JSON document that has no reader."""
    document = source.document
    if isinstance(document, dict) and document.keys() & {"testRunData", "testCases"}:
        raise source.fault(
            "it is a test run of DeepEval, which has no reader. Write its results as a table with "
            "the columns item, rater, dimension and score, and a row for each metric of each case"
        )
