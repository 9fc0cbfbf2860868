"""Opening the files of an import.

A ZIP archive of files, called a bundle, is opened as each one.
"""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED

from verdict_ledger.adapters.files.foreign import check_bytes
from verdict_ledger.adapters.files.scratch.copies import Copies
from verdict_ledger.adapters.files.source import OpenFile, Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import StoreError, quoted

# Workbooks and Inspect's logs are ZIP archives too, but each is one document.
_DOCUMENT_PARTS = {
    "[Content_Types].xml",
    "xl/workbook.xml",
    "mimetype",
    "header.json",
    "_journal/start.json",
}
_ENDINGS = (
    ".csv .tsv .tab .txt .xlsx .xlsm .json .jsonl .ndjson .eval .gz "
    ".ris .nbib .ciw .bib .bibtex .xml"
)


def open_sources(paths: Iterable[str | PathLike[str]], encoding: str | None) -> list[Source]:
    """Open every file. They are all open at once, so they share one limit on unpacked size."""
    sources: list[Source] = []
    copies = Copies()
    for path in paths:
        unpacked = sources[-1].unpacked if sources else 0
        source = Source(path, encoding, unpacked=unpacked, copies=copies)
        check_bytes(source)
        sources += _files_in(source) if _is_bundle(source) else [source]
    return sources


def _is_bundle(source: Source) -> bool:
    return source.is_archive and _DOCUMENT_PARTS.isdisjoint(source.archive().namelist())


def _files_in(bundle: Source) -> Iterator[Source]:
    with bundle.archive() as archive:
        members, others = [], []
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            path = PurePosixPath(member.filename.replace("\\", "/"))
            # macOS adds hidden files, and Excel a lock for each open workbook.
            if member.filename.endswith(("/", "\\")) or path.name.startswith((".", "~$")):
                continue
            if path.suffix.lower() in _ENDINGS.split():
                members.append((path.name, member))
            else:
                others.append(path.name)
        if not members:
            raise bundle.fault(f"it holds no file with one of the endings {_ENDINGS}")
        if len(members) > limits.ARCHIVED_FILES:
            raise bundle.fault(f"it holds more than the limit of {limits.ARCHIVED_FILES:,} files")
        bundle.count_unpacked(sum(member.file_size for _, member in members))
        for name, member in members:
            # The library unpacks other methods whole, whatever size the archive states.
            if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise bundle.fault("it has a password or an unusual compression. Unpack it first")
            try:
                with archive.open(member) as stream:
                    held = OpenFile(name, Copies().add(stream, member.file_size + 1).open())
            except StoreError:
                raise
            # A damaged archive can fail anywhere in the library, with any error.
            except Exception as error:
                raise bundle.fault(f"{quoted(name)} cannot be unpacked ({error})") from None
            source = Source(
                held, bundle.stated_encoding, unpacked=bundle.unpacked, copies=bundle.copies
            )
            check_bytes(source)
            bundle.unpacked = source.unpacked
            if others:
                source.notes["bundle"] = (
                    f"Files of other kinds in {bundle.name} were passed over: {len(others):,}, "
                    f"such as {quoted(others[0])}."
                )
                others = []
            yield source
