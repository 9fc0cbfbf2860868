"""A table's `messages` column, which holds each conversation as JSON."""

import json
import re
from dataclasses import replace

from verdict_ledger.adapters.files.reading import Options, Reading, plain
from verdict_ledger.adapters.files.tables.grid import Rows
from verdict_ledger.adapters.files.tables.header import Header
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.conversations import Messages, checked_messages
from verdict_ledger.domain.remedies import Option, remedy

_OPENING = re.compile(r"\s*(\[\s*)?\{")
_LEAVE_OUT = remedy(
    "If this column holds no conversations, leave it out with ", Option("columns", "messages="), "."
)


def messages_in(cell: str) -> Messages | None:
    try:
        return checked_messages(json.loads(cell)) or None
    except InvalidInput as error:
        cause = error.message
    except (ValueError, RecursionError):
        cause = f"messages must be a JSON list of messages, and {quoted(cell)} is not valid JSON."
    raise InvalidInput(cause + _LEAVE_OUT, "messages")


def without_plain_messages(
    header: Header, rows: Rows, options: Options, reading: Reading
) -> Header:
    """Drop the `messages` column from the header if it holds something else, such as a count."""
    is_meant = "ledger_position" in header.fields or "messages" in map(plain, options.columns)
    if (at := header.fields.get("messages")) is None or is_meant:
        return header
    without_column = replace(
        header, fields={f: n for f, n in header.fields.items() if f != "messages"}
    )
    if not (
        without_column.has_scores
        or without_column.has_content
        or without_column.tags
        or options.tags.fixed
    ):
        return header
    filled = False
    for _, row in rows:
        if len(row) > at and row[at].strip():
            if _OPENING.match(row[at]):
                return header
            filled = True
    if not filled:
        return header
    if at not in header.tags.values():
        reading.ignored_columns.append(header.cells[at])
        reading.notes.append(
            f"Its column {header.cells[at]} holds no conversation in JSON, so it was not read."
        )
    return without_column
