"""The file formats that can be imported. Add one with a module and a line in `FORMATS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from verdict_ledger.adapters.files.foreign import check_json_kind, check_text_kind
from verdict_ledger.adapters.files.formats import (
    inspect_logs,
    label_studio,
    langfuse,
    promptfoo,
    rayyan,
)
from verdict_ledger.adapters.files.formats.answers import EVALUATION, has_entries_with, read_answers
from verdict_ledger.adapters.files.formats.catalogue import is_catalogue, read_catalogue
from verdict_ledger.adapters.files.formats.history import is_history, read_history
from verdict_ledger.adapters.files.formats.score_names import shortened
from verdict_ledger.adapters.files.formats.votes import Entries, Unread
from verdict_ledger.adapters.files.formats.voting import read_votes
from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.searches import endnote, nbib, ris, web_of_science
from verdict_ledger.adapters.files.searches.noted import NotedCitation
from verdict_ledger.adapters.files.searches.screened import read_screened
from verdict_ledger.adapters.files.searches.table import (
    is_citations,
    read_citations,
    read_rayyans_articles,
)
from verdict_ledger.adapters.files.searches.tagged import tagged_format
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import Grid, listed_objects
from verdict_ledger.adapters.files.tables.table import read_table
from verdict_ledger.domain.errors import bad_option, quoted
from verdict_ledger.domain.remedies import Job, Message, Option, remedy


@dataclass(frozen=True, slots=True)
class Format:
    """How to recognise and read one format of file."""

    # A grid reads nothing until it is asked, so formats that are not tables use only its source.
    recognises: Callable[[Grid], bool]
    read: Callable[[Grid, Context], Reading]
    # For another tool's export: its votes, from which a rubric can be drafted.
    votes: Callable[[Grid], Entries] | None = None
    # Whether its items can be a system's outputs. Its reader must then put them under that name.
    has_outputs: bool = False
    # The options in `_READER_OPTIONS` that its reader always uses. See also `Source.used_options`.
    options: tuple[str, ...] = ()

    def using(self, *options: str) -> "Format":
        return replace(self, options=options)


_RATING_OPTIONS = ("rater", "aliases", "run")
_TABLE_OPTIONS = (
    *_RATING_OPTIONS,
    "rater_from_file",
    "kind",
    "columns",
    "wide",
    "missing",
    "values",
    "dates",
    "zone",
)
# Each format makes its own use of these. The other options apply to every file alike.
_READER_OPTIONS = (*_TABLE_OPTIONS, "id_prefix", "sheet", "separator", "quotes", "encoding")


def _is_table(grid: Grid) -> bool:
    return not grid.source.is_json_document or listed_objects(grid.source.document) is not None


def _json_where(recognises: Callable[[Any], bool]) -> Callable[[Grid], bool]:
    return lambda grid: grid.source.is_json_document and recognises(grid.source.document)


def _table_with(headings: tuple[str, ...]) -> Callable[[Grid], bool]:
    return lambda grid: _is_table(grid) and grid.has(*headings) and not grid.has("item", *headings)


def _is_label_studio(grid: Grid) -> bool:
    return _json_where(label_studio.is_export)(grid) or _table_with(label_studio.FLAT_COLUMNS)(grid)


def _is_langfuse(grid: Grid) -> bool:
    return any(_table_with((*langfuse.COLUMNS, sign))(grid) for sign in langfuse.TELLTALE_COLUMNS)


def _json_format(
    recognises: Callable[[Any], bool],
    read: Callable[[Source, Context], Reading],
    has_outputs: bool = False,
) -> Format:
    return Format(
        _json_where(recognises), lambda grid, context: read(grid.source, context), None, has_outputs
    )


def _tool_format(recognises: Callable[[Grid], bool], votes: Callable[[Grid], Entries]) -> Format:
    def read(grid: Grid, context: Context) -> Reading:
        return read_votes(grid.source, votes(grid), context, context.need_rubric(grid.source.name))

    return Format(recognises, read, lambda grid: shortened(votes(grid)), has_outputs=True)


def _search_format(
    name: str, citations: Callable[[Source], Iterable[NotedCitation | Unread]]
) -> Format:
    def read(grid: Grid, context: Context) -> Reading:
        return read_screened(
            grid.source, citations(grid.source), context, Reading(grid.source.name)
        )

    return Format(lambda grid: tagged_format(grid.source) == name, read)


def _bibtex_citations(source: Source) -> Iterable[NotedCitation | Unread]:
    """Import the BibTeX reader late, since its libraries are slow to load."""
    from verdict_ledger.adapters.files.searches import bibtex

    return bibtex.citations(source)


TEXT_SEARCHES = {
    "ris": ris.citations,
    "nbib": nbib.citations,
    "web-of-science": web_of_science.citations,
    "bibtex": _bibtex_citations,
    "endnote": endnote.citations,
}
SEARCHES = (*TEXT_SEARCHES, "rayyan-articles", "citations")
# A file is read by the first format that recognises it.
FORMATS = {
    **{name: _search_format(name, citations) for name, citations in TEXT_SEARCHES.items()},
    "inspect": _tool_format(
        lambda g: inspect_logs.is_log(g.source), lambda g: inspect_logs.votes(g.source, g.options)
    ).using("id_prefix"),
    "promptfoo": Format(
        promptfoo.is_output, promptfoo.read, promptfoo.votes, has_outputs=True
    ).using("id_prefix"),
    "history": _json_format(is_history, read_history).using(*_RATING_OPTIONS, "dates", "zone"),
    "catalogue": _json_format(is_catalogue, read_catalogue),
    "coverage": _json_format(
        partial(has_entries_with, EVALUATION), read_answers, has_outputs=True
    ).using(*_RATING_OPTIONS, "kind"),
    "answers": _json_format(
        partial(has_entries_with, "query"), read_answers, has_outputs=True
    ).using(*_RATING_OPTIONS, "kind"),
    "label-studio": _tool_format(_is_label_studio, label_studio.votes).using("id_prefix"),
    "langfuse": _tool_format(_is_langfuse, langfuse.votes).using("kind"),
    "rayyan": Format(_table_with(rayyan.LOG_COLUMNS), rayyan.read_log, rayyan.log_votes),
    "rayyan-articles": Format(
        _table_with(rayyan.ARTICLE_COLUMNS), read_rayyans_articles, rayyan.article_votes
    ).using("columns", "missing"),
    "citations": Format(lambda grid: _is_table(grid) and is_citations(grid), read_citations).using(
        "columns", "missing"
    ),
    "table": Format(_is_table, read_table, has_outputs=True).using(*_TABLE_OPTIONS),
}
_FORMAT_ALIASES = dict.fromkeys(("csv", "tsv", "xlsx", "jsonl"), "table") | {
    "version-history": "history",
    "final-answers": "answers",
    "coverage-feedback": "coverage",
}


def format_of(grid: Grid) -> str:
    source, options = grid.source, grid.options
    if stated := options.format and _FORMAT_ALIASES.get(options.format, options.format):
        if stated not in FORMATS:
            allowed = ", ".join(FORMATS)
            raise bad_option("format", f"cannot be {quoted(stated)}. Allowed: {allowed}.")
        # `citations` only says how to read tables, so searches in other formats may come with it.
        return (stated == "citations" and tagged_format(source)) or stated
    if source.path.suffix.lower() == ".toml":
        adopt = Job("rubric adopt", "FILE", Option("reason", "TEXT"))
        raise source.fault("a rubric is not imported." + remedy("It is added with ", adopt, "."))
    if source.is_blank:
        raise source.fault("it is empty")
    if name := tagged_format(source):
        return name
    check_text_kind(source)
    if options.wide or "item" in options.columns:
        return "citations" if FORMATS["citations"].recognises(grid) else "table"
    for name, known in FORMATS.items():
        if name not in TEXT_SEARCHES and known.recognises(grid):
            return name
    check_json_kind(source)
    raise source.fault(
        f"this JSON is of no known format ({', '.join(FORMATS)})."
        + remedy("Name one with ", Option("format"), " to see what it lacks.")
    )


def read_file(grid: Grid, name: str, context: Context) -> Reading:
    source, is_text = grid.source, not grid.source.is_archive
    if context.options.system is not None and not FORMATS[name].has_outputs:
        raise source.fault(
            f"a file of the format {name} holds no system's outputs."
            + remedy("Import it without ", Option("system"), ".")
        )
    flat = name == "table" and _table_with(label_studio.FLAT_COLUMNS)(grid)
    reading = FORMATS[name].read(grid, context)
    if flat:
        reading.notes.append(
            f"It was read as a plain table, but {label_studio.FLAT_EXPORT_ADVICE} Import that "
            "into a new ledger, or each rating counts twice."
        )
    reading.notes += grid.notes.values()
    if is_text and not context.options.encoding and source.encoding == "Windows-1252":
        reading.notes.append(
            "It is not UTF-8, and was read as Western European (Windows-1252)."
            + remedy("If it was saved in another encoding, give ", Option("encoding"), ".")
        )
    reading.notes += _unused_options(source, FORMATS[name], context)
    source.release()
    return reading


def _unused_options(source: Source, format: Format, context: Context) -> list[str]:
    """Note each option that this file did not use. It may be meant for another file."""
    options, used = context.options, {*format.options, *source.used_options}
    used |= set() if source.is_archive else {"encoding"}
    # A trial sets the kind itself.
    used |= set() if options.trial is None else {"kind"}
    return [
        Message("This file had no use for ", Option(name), ".")
        for name in _READER_OPTIONS
        if getattr(options, name) and name not in used
    ]
