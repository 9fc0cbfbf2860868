"""What claims are measured against and drawn from: the requirement catalogue, and sources."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.imports.searches import SearchDescribed
from verdict_ledger.domain.items.commands import Origin
from verdict_ledger.domain.record import Event

CATALOGUE_STREAM = "catalogue"
SOURCE_STREAMS = "source/"
ROWS_STREAMS = "rows/"


class SubRequirement(BaseModel):
    """One question of the catalogue, with the `requirement` and `pillar` that it is under."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    text: str
    requirement: str
    pillar: str


class CatalogueRecorded(Event):
    """A requirement catalogue was imported, and replaces any earlier one.

    `entries` are its sub-requirements, and `document` is the whole file as it came.
    """

    topic = "catalogue.recorded.v1"
    free_text = {
        "entries.*.text": blanks.words,
        "entries.*.requirement": blanks.group,
        "entries.*.pillar": blanks.group,
        "document": blanks.fields,
    }
    clear_text = ("entries.*.id",)
    entries: list[SubRequirement]
    document: dict[str, Any]


class SourceDescribed(Event):
    """An imported version history described a paper.

    `review` holds the paper's fields apart from its claims. `version` holds the fields of the
    version in which this description first appeared.
    """

    topic = "source.described.v1"
    free_text = {"review": blanks.fields, "version": blanks.fields}
    review: dict[str, Any]
    version: dict[str, Any]


class RowsNumbered(Event):
    """An import made items' ids from the numbers of a table's rows.

    `rows` has a checksum of each row over these `columns`, so that a later import can tell whether
    a number still means the same row.
    """

    topic = "rows.numbered.v1"
    free_text = {"rows": blanks.checksums}
    clear_text = ("columns",)

    columns: list[str]
    rows: dict[str, str]


@dataclass(frozen=True, slots=True)
class Describe:
    """A command to record a catalogue, a source or the like, unless it was imported before."""

    stream: str
    event: CatalogueRecorded | SourceDescribed | RowsNumbered | SearchDescribed
    origin: Origin


def requirement_id(text: str) -> str:
    """`Sub-1.1.1` from `Sub-1.1.1: Walking lowers blood pressure`."""
    return text.partition(":")[0].strip()


def requirement_text(catalogue: Iterable[SubRequirement], requirement: str | None) -> str | None:
    return next((entry.text for entry in catalogue if entry.id == requirement), None)
