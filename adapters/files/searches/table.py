"""A table with a row per record, and columns for its title and abstract."""

import re
from collections.abc import Iterator

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.reading import Context, Reading, plain
from verdict_ledger.adapters.files.searches.records import Citation, read_search
from verdict_ledger.adapters.files.tables.cells import Cells
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import Header, tag_columns
from verdict_ledger.adapters.files.tables.table import too_long
from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.remedies import Message, Option, remedy

# Each field's headings, the likeliest first.
_HEADINGS = {
    "item": ("item", "id", "record id"),
    "title": ("title", "article title", "document title", "primary title"),
    "abstract": ("abstract", "abstract note"),
    "authors": ("authors", "author"),
    "year": ("year", "publication year", "published year"),
    "journal": ("journal", "source title", "publication title"),
    "doi": ("doi",),
    "pmid": ("pmid", "pubmed id"),
}


def is_citations(grid: Grid) -> bool:
    """A table that names raters, or has a column of text, is one of ratings or items."""
    options, top = grid.options, _header_row(grid)
    if top is None or options.rater or options.rater_from_file or options.wide:
        return False
    named = {*map(plain, top[1]), *(plain(name) for name, h in options.columns.items() if h)}
    return named.isdisjoint({"rater", "text", "query"})


def _headings(grid: Grid) -> dict[str, list[str]]:
    given = {plain(field): heading for field, heading in grid.options.columns.items()}
    return {
        field: [plain(name) for name in ([given[field]] if field in given else names) if name]
        for field, names in _HEADINGS.items()
    }


def _header_row(grid: Grid) -> tuple[int, list[str]] | None:
    headings = _headings(grid)
    for number, row in grid.top:
        cells = {*map(plain, row)}
        if cells & {*headings["title"]} and (
            cells & {*headings["abstract"]} or not headings["abstract"]
        ):
            return number, [cell.strip() for cell in row]
    return None


def read_citations(grid: Grid, context: Context) -> Reading:
    source, reading, rubric = grid.source, Reading(grid.source.name), context.screening_rubric()
    if (top := _header_row(grid)) is None:
        raise source.fault(
            "it needs the columns title and abstract."
            + remedy("Name one, as in ", Option("columns", "title=HEADER"), ".")
        )
    start, header = top[0], _header(grid, top[1])
    used = {*header.fields.values(), *header.tags.values()}
    reading.ignored_columns = [c for at, c in enumerate(header.cells) if c and at not in used]
    reading.columns = header.uses([])
    dimensions = {*map(plain, context.dimensions(rubric))}
    scored = [name for name in reading.ignored_columns if plain(name) in dimensions]
    if scored and not grid.options.format:
        raise source.fault(
            f"it has scores under {quoted(scored[0])}, but no rater column."
            + remedy("Name the rater with ", Option("columns", "rater=HEADER"), " or ")
            + remedy(Option("rater", "NAME"), ".")
            + remedy("To read only its papers, give ", Option("format", "citations"), ".")
        )
    if above := sum(any(map(str.strip, row)) for number, row in grid.top if number < start):
        reading.notes.append(f"Lines above the header were passed over: {above}.")
    context.tagging.saw_table(header.cells, header.tags)
    cells = Cells(source, context, rubric, header)
    return read_search(source, _citations(grid, start, cells), context, reading)


def _header(grid: Grid, cells: list[str]) -> Header:
    source, spellings = grid.source, [plain(cell) for cell in cells]
    for field, heading in grid.options.columns.items():
        if plain(field) not in _HEADINGS:
            raise source.fault(
                Message(Option("columns"))
                + f" names {quoted(field)}, but with no rater this is read as a search's results."
                f" Their fields: {', '.join(_HEADINGS)}"
            )
        if heading and plain(heading) not in spellings:
            raise source.fault(f"it has no column {quoted(heading)}.{suggestion(heading, cells)}")
    fields = {}
    for field, headings in _headings(grid).items():
        if name := next((name for name in headings if name in spellings), None):
            if spellings.count(name) > 1:
                raise source.fault(f"two columns could each be {field}. Rename or remove one")
            fields[field] = spellings.index(name)
    wanted = [name for name in grid.options.tags.columns if plain(name) in spellings]
    tags = {name: spellings.index(plain(name)) for name in wanted} | tag_columns(source, cells, [])
    return Header(cells, fields, {}, {}, tags)


def _citations(grid: Grid, start: int, cells: Cells) -> Iterator[Citation | Unread]:
    header, width = cells.header, len(cells.header.cells)
    for number, row in grid.rows():
        trimmed = [cell.strip("\ufeff \t\xa0") for cell in row]
        # Files that were joined end to end repeat the header.
        if number <= start or not any(trimmed) or trimmed[:width] == header.cells:
            continue
        try:
            if any(trimmed[width:]):
                raise too_long(row, width)
            yield _citation(number, row + [""] * (width - len(row)), cells)
        except InvalidInput as error:
            yield Unread(number, error.message)


def _citation(number: int, row: list[str], cells: Cells) -> Citation:
    fields = dict.fromkeys(_HEADINGS, "")
    fields |= {field: cells.text(row[at], field) or "" for field, at in cells.header.fields.items()}
    item, authors = fields.pop("item"), fields.pop("authors")
    return Citation(
        place=number,
        id=item and cells.item(item),
        authors=re.split(";" if ";" in authors else r"\n| and ", authors),
        tags=cells.tags(tuple(row[at] for at in cells.header.tags.values())),
        **fields,
    )
