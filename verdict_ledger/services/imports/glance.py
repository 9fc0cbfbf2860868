"""What can be told of a file without the ledger, and so even if its import is refused."""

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
    """Each is empty if the file could not be read that far."""

    format: str = ""
    # An archive has none.
    encoding: str = ""
    is_archive: bool = False
    headings: list[str] = field(default_factory=list)
    # The top left corner of a table.
    rows: list[list[str]] = field(default_factory=list)
    # Of a table that is no search: the likely headings of its ids and raters, and of its votes.
    item: str = ""
    rater: str = ""
    votes: list[str] = field(default_factory=list)


def glance_at(path: str | PathLike[str], options: Options) -> Glance:
    seen = Glance()
    # The import itself says what is wrong.
    with suppress(InvalidInput):
        source = open_sources([path], options.encoding)[0]
        try:
            _fill_in(seen, Grid(source, options))
        finally:
            source.release()
    return seen


def _fill_in(seen: Glance, grid: Grid) -> None:
    seen.is_archive = grid.source.is_archive
    seen.encoding = "" if seen.is_archive else grid.source.encoding
    seen.format = format_of(grid)
    if seen.format in TABLES:
        seen.headings = likely_header(grid)
        filled = [row for _, row in grid.top if any(map(str.strip, row))]
        seen.rows = [[cell[:_CHARACTERS] for cell in row[:_CELLS]] for row in filled[:_ROWS]]
    if seen.format == "table":
        seen.item, seen.rater = (usual_heading(seen.headings, f) for f in ("item", "rater"))
        rows = ([cell.strip() for cell in row] for _, row in islice(grid.rows(), _ROWS_SAMPLED))
        header = next((row for row in rows if [*filter(None, row)] == seen.headings), [])
        others = {at: h for at, h in enumerate(header) if h not in ("", seen.item, seen.rater)}
        seen.votes = vote_columns(others, rows)
