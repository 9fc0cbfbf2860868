"""A Langfuse export of scores, from its tables, its API or its blob storage: a row per score."""

import re
from contextlib import suppress
from datetime import timedelta

from verdict_ledger.adapters.files.dates import date_order, read_time
from verdict_ledger.adapters.files.formats.entries import at, expect, fields_of
from verdict_ledger.adapters.files.formats.votes import JUDGE, NOBODY, Entries, Unread, Vote
from verdict_ledger.adapters.files.reading import DateOrder, kind_of, plain
from verdict_ledger.adapters.files.tables.grid import Grid, cell_text
from verdict_ledger.domain.errors import InvalidInput, quoted

COLUMNS = ("name", "value", "source", "dataType")
# A table with those columns is Langfuse's if it also has one of these.
TELLTALE_COLUMNS = ("traceId", "subject", "projectId", "subject.id")
_AUTHORS = ("authorusername", "authoruserid", "author")
_AUTOMATIC = {"EVAL": JUDGE, "API": "api"}
# Even a new score is updated slightly after it is created. Within this time, that is no edit.
_UNEDITED_WITHIN = timedelta(seconds=1)
Row = dict[str, str]


def votes(grid: Grid) -> Entries:
    rows = [(n, {k: _unquoted(v) for k, v in cells.items()}) for n, cells in grid.records(*COLUMNS)]
    dates = grid.options.dates or date_order(row.get("timestamp", "") for _, row in rows)
    _note_pages(grid)
    for number, row in rows:
        try:
            yield _score(number, row, grid, dates)
        except InvalidInput as error:
            yield Unread(number, error.message)


def _score(number: int, row: Row, grid: Grid, dates: DateOrder | None) -> Vote | Unread:
    options = grid.options
    source, kind = plain(row["source"]).upper(), plain(row["datatype"]).upper()
    if source not in ("ANNOTATION", *_AUTOMATIC):
        return Unread(number, f"source is {quoted(source)}, not ANNOTATION, EVAL or API.")
    if kind not in ("NUMERIC", "CATEGORICAL", "BOOLEAN"):
        return Unread(number, f"scores of type {quoted(kind)}", passed_over=True)
    if not row["name"]:
        return Unread(number, "The score has no name.")
    # Before version 3, a category's `value` is only its number in the configuration, or 0.
    by_number = kind == "CATEGORICAL" and not (row.get("subject") or row.get("subjectid"))
    value = row.get("stringvalue", row["value"]) if by_number else row["value"]
    given = row.get("timestamp") or None
    vote = Vote(
        number,
        _item(row, grid),
        # `userId` is whoever used the traced app, and is never the rater.
        tuple(filter(None, map(row.get, _AUTHORS))) or NOBODY,
        scores={row["name"]: value or row.get("stringvalue", "")},
        when=_edit_time(row, dates, options.zone) or given,
        note=row.get("comment"),
        id=row.get("id") or None,
        first_given=given,
    )
    if source in _AUTOMATIC:
        vote.names, vote.kind = (_AUTOMATIC[source],), kind_of(options.kind or "judge")
        # If the export has no author column, the `rater` option is reserved for the annotator. That
        # holds even for a file with no annotations, so a judge has the same name in every file.
        vote.has_default_name = any(name in row for name in _AUTHORS) or vote.kind == "human"
    return vote


def _item(row: Row, grid: Grid) -> str:
    if text := row.get("subject"):
        found = expect(grid.source.parse_json(text), dict, "subject")
        subject = fields_of(found, "subject", ("id", "traceId"))
        target = [cell_text(subject.get(name)) for name in ("traceId", "id")]
    elif row.get("subjectid"):
        target = [row.get("subjecttraceid", ""), row["subjectid"]]
    else:
        target = [row.get("traceid", ""), row.get("observationid", "")]
    if item := "/".join(filter(None, target)) or row.get("sessionid") or row.get("datasetrunid"):
        return item
    raise InvalidInput(
        "It does not say what was scored. Ask version 3 of the API for "
        "fields=details,subject,annotation."
    )


def _edit_time(row: Row, dates: DateOrder | None, zone: str | None) -> str | None:
    """When the score was edited, or None. An unedited score is dated by its `timestamp`."""
    updated, created = row.get("updatedat"), row.get("createdat") or row.get("timestamp")
    if updated and created:
        if updated == created:
            return None
        # An invalid time is refused later, with its row number.
        with suppress(InvalidInput):
            first, last = (read_time(text, "", dates, zone) for text in (created, updated))
            if last - first <= _UNEDITED_WITHIN:
                return None
    return updated


def _note_pages(grid: Grid) -> None:
    source = grid.source
    if source.is_json_document and isinstance(source.document, dict):
        pages, cursor = (at(source.document, "meta", key) for key in ("totalPages", "cursor"))
        if (type(pages) is int and pages > 1) or cursor:
            grid.notes["pages"] = "It is one page of a longer answer. Import the others too."


def _unquoted(cell: str) -> str:
    """Some of Langfuse's CSV files write each value as JSON."""
    return "" if cell in ("null", "undefined") else re.sub(r'^"(.*)"$', r"\1", cell)
