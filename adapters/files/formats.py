"""The file formats that can be imported. Add one with a module and a line in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Any

from verdict_ledger.adapters.files.answers import is_answers, is_feedback, read_answers
from verdict_ledger.adapters.files.catalogue import is_catalogue, read_catalogue
from verdict_ledger.adapters.files.history import is_history, read_history
from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.table import read_delimited
from verdict_ledger.domain.errors import InvalidInput, quoted


@dataclass(frozen=True, slots=True)
class Format:
    read: Callable[[Source, Context], Reading]
    # For a JSON format: whether a document is of it.
    recognises: Callable[[Any], bool] | None = None


FORMATS = {
    "history": Format(read_history, is_history),
    "catalogue": Format(read_catalogue, is_catalogue),
    "coverage": Format(read_answers, is_feedback),
    "answers": Format(read_answers, is_answers),
    "table": Format(read_delimited),
}
_OTHER_NAMES = {
    "csv": "table",
    "tsv": "table",
    "version-history": "history",
    "final-answers": "answers",
    "coverage-feedback": "coverage",
}


def read_file(path: str | PathLike[str], context: Context) -> tuple[str, Reading]:
    """The file's format, and what it holds."""
    options = context.options
    stated = options.format and _OTHER_NAMES.get(options.format, options.format)
    if stated and stated not in FORMATS:
        raise InvalidInput(
            f"--format cannot be {quoted(stated)}. Allowed: {', '.join(FORMATS)}.", "format"
        )
    source = Source(path, options.encoding)
    name = stated or _recognise(source)
    reading = FORMATS[name].read(source, context)
    if not options.encoding and source.encoding == "Windows-1252":
        reading.notes.append(
            "It is not UTF-8, and was read as Western European (Windows-1252). "
            "If it was saved in another encoding, give --encoding."
        )
    return name, reading


def _recognise(source: Source) -> str:
    suffix = source.path.suffix.lower()
    if suffix == ".toml":
        raise source.fault("a rubric is added with `vledger rubric adopt FILE --reason TEXT`")
    if suffix != ".json" and not source.text().lstrip().startswith("{"):
        return "table"
    for name, known in FORMATS.items():
        if known.recognises and known.recognises(source.document):
            return name
    raise source.fault(
        f"this JSON is of no known format ({', '.join(FORMATS)}). "
        "Name one with --format to see what it lacks"
    )
