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
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    text: str
    requirement: str
    pillar: str


class CatalogueRecorded(Event):
    """Replaces the catalogue. `document` is the file as it came, with every other field."""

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
    """What a version history says of a paper, apart from its claims."""

    topic = "source.described.v1"
    free_text = {"review": blanks.fields, "version": blanks.fields}
    review: dict[str, Any]
    # The fields of the version in which this description first appeared.
    version: dict[str, Any]


class RowsNumbered(Event):
    """A checksum of each row whose number became an item's id, over these columns."""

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
