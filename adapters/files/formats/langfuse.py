"""A Langfuse export of scores, from its tables, its API or its blob storage: a row per score."""

import re

from verdict_ledger.adapters.files.formats.votes import Entries, Unread, Vote
from verdict_ledger.adapters.files.reading import kind_of, plain
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.domain.errors import quoted
from verdict_ledger.domain.remedies import Option, remedy

COLUMNS = ("traceId", "name", "value", "source", "dataType")
_AUTHORS = ("authorusername", "authoruserid", "author")


def votes(grid: Grid) -> Entries:
    options = grid.options
    for number, cells in grid.records(*COLUMNS):
        row = {name: _bare(cell) for name, cell in cells.items()}
        target = [row["traceid"], row.get("observationid")]
        item = "/".join(filter(None, target)) or row.get("sessionid") or row.get("datasetrunid")
        source, kind = plain(row["source"]).upper(), plain(row["datatype"]).upper()
        by_hand = source == "ANNOTATION"
        # `userId` is whoever used the traced app, and is never the rater.
        authors = tuple(filter(None, map(row.get, _AUTHORS))) if by_hand else ()
        if source not in ("ANNOTATION", "EVAL", "API"):
            yield Unread(number, f"source is {quoted(source)}, not ANNOTATION, EVAL or API.")
        elif kind not in ("NUMERIC", "CATEGORICAL", "BOOLEAN"):
            yield Unread(number, f"scores of type {quoted(kind)}", passed_over=True)
        elif by_hand and not (authors or options.rater):
            yield Unread(
                number,
                "It names no author."
                + remedy("Export from the API, or give ", Option("rater", "NAME"), "."),
            )
        else:
            # A category's `value` is only its number in the configuration, or 0.
            value = row.get("stringvalue", row["value"]) if kind == "CATEGORICAL" else row["value"]
            yield Vote(
                number,
                item or "",
                authors or (options.rater or "judge",),
                "human" if by_hand else kind_of(options.kind or "judge"),
                {row["name"]: value or row.get("stringvalue", "")},
                row.get("timestamp"),
                row.get("comment"),
                id=row.get("id") or None,
            )


def _bare(cell: str) -> str:
    """Some of its CSV files hold each value as JSON."""
    return "" if cell in ("null", "undefined") else re.sub(r'^"(.*)"$', r"\1", cell)
