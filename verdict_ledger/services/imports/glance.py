"""A first look at a file, which needs no ledger and so works even if the import is refused."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike

from verdict_ledger.adapters.files.bundles import open_sources
from verdict_ledger.adapters.files.formats.registry import format_of
from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.layouts import likely_header, usual_heading
from verdict_ledger.adapters.files.tables.vote_columns import vote_columns
from verdict_ledger.domain.errors import InvalidInput

TABLES = ("table", "citations")
_ROWS, _CELLS, _CHARACTERS = 5, 30, 60
_ROWS_SAMPLED = 2_000


@dataclass(slots=True)
class Glance:
    """What the Import page shows of a file. A field is empty if reading did not get that far."""

    format: str = ""
    # Empty for an archive.
    encoding: str = ""
    is_archive: bool = False
    headings: list[str] = field(default_factory=list)
    # The top left corner of a table.
    rows: list[list[str]] = field(default_factory=list)
    # For a table that is not search results: the likely headings of its ids, raters and votes.
    item: str = ""
    rater: str = ""
    votes: list[str] = field(default_factory=list)


def glance_at(path: str | PathLike[str], options: Options) -> Glance:
    glance = Glance()
    # Errors are ignored here, because the import itself will report them.
    with suppress(InvalidInput):
        source = open_sources([path], options.encoding)[0]
        try:
            _fill_in(glance, Grid(source, options))
        finally:
            source.release()
    return glance


def _fill_in(glance: Glance, grid: Grid) -> None:
    glance.is_archive = grid.source.is_archive
    glance.encoding = "" if glance.is_archive else grid.source.encoding
    glance.format = format_of(grid)
    if glance.format in TABLES:
        glance.headings = likely_header(grid)
        filled = [row for _, row in grid.top if any(map(str.strip, row))]
        glance.rows = [[cell[:_CHARACTERS] for cell in row[:_CELLS]] for row in filled[:_ROWS]]
    if glance.format == "table":
        glance.item, glance.rater = (usual_heading(glance.headings, f) for f in ("item", "rater"))
        rows = ([cell.strip() for cell in row] for _, row in islice(grid.rows(), _ROWS_SAMPLED))
        header = next((row for row in rows if [*filter(None, row)] == glance.headings), [])
        others = {at: h for at, h in enumerate(header) if h not in ("", glance.item, glance.rater)}
        glance.votes = vote_columns(others, rows)
