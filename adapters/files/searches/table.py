"""A table with a row per record, and columns for its title and the rest of its citation."""

import re
from collections.abc import Iterator

from verdict_ledger.adapters.files.formats.votes import Unread
from verdict_ledger.adapters.files.reading import Context, Reading, plain
from verdict_ledger.adapters.files.searches.headings import (
    IDENTIFYING,
    OTHER_IDS,
    RAYYAN,
    USUAL,
    WEB_OF_SCIENCE,
    WITHOUT_ABSTRACTS,
    Headings,
    columns_of,
)
from verdict_ledger.adapters.files.searches.noted import NotedCitation, other_ids, pages_of
from verdict_ledger.adapters.files.searches.screened import read_screened
from verdict_ledger.adapters.files.tables.cells import Cells
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import Header, tag_columns
from verdict_ledger.adapters.files.tables.table import too_many_cells
from verdict_ledger.adapters.files.tables.vote_columns import vote_columns
from verdict_ledger.adapters.files.tagging import TagOptions
from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.items.tags import TAG_COLUMN
from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import listed

# As in PubMed's `Examples. 2021 Mar;75(2):101-110. doi: 10.5555/1.`
_CITED = re.compile(r"\d{4}[^;.]{0,20};([^(:.]{0,20})(?:\(([^)]{1,30})\))?(?::([^.\s]{1,30}))?")
# A spreadsheet turns pages such as 1-9 into a date, from which they cannot be recovered.
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d.*|\d+/\d+/\d+|\d+-{_MONTH}|{_MONTH}-\d+")
# As 1.2E+07 or 12,345,678, or in digits other than ASCII's.
_RESPELT = re.compile(r"\d[.,]?\d*[eE]\+?\d+|\d{1,3}(?:[,.'\s]\d{3})+|[^\D0-9]+")
# A spreadsheet's last row, or the fence around a table that was pasted from a chat.
_NO_TITLE = re.compile(r"(?:grand )?totals?:?|```\w*", re.IGNORECASE)
_NOT_ASREVIEW = ("yes", "no", "y", "n", "include", "exclude", "excluded")
_RESPELT_NUMBERS = "Records whose year or PubMed id was left out, since it is not in plain digits"


def is_citations(grid: Grid) -> bool:
    """Whether a table is a search's results. One with raters or a column of text is not."""
    options, top = grid.options, _header_row(grid)
    if top is None or options.wide:
        return False
    _, cells, headings = top
    named = {*map(plain, cells), *(plain(name) for name, h in options.columns.items() if h)}
    # ASReview's labels name no rater, so one may be given.
    labelled = "asreview_label" in columns_of(headings, cells, options) and "item" not in named
    if (options.rater or options.rater_from_file) and not labelled:
        return False
    # A table with ids and tags, and no abstracts, is meant to tag items.
    has_tags = options.tags != TagOptions() or any(c.startswith(TAG_COLUMN) for c in cells)
    if headings is WITHOUT_ABSTRACTS and "item" in named and has_tags:
        return False
    return named.isdisjoint({"rater", "text", "query"})


def _header_row(grid: Grid, usual: Headings = USUAL) -> tuple[int, list[str], Headings] | None:
    options = grid.options
    rows = [(number, [cell.strip() for cell in row]) for number, row in grid.top]
    no_abstracts = any(plain(f) == "abstract" and not h for f, h in options.columns.items())
    for number, cells in rows:
        found = columns_of(usual, cells, options)
        if "title" in found and ("abstract" in found or no_abstracts or usual is RAYYAN):
            return number, cells, usual
    for number, cells in rows:
        for headings in (WEB_OF_SCIENCE, WITHOUT_ABSTRACTS):
            found = columns_of(headings, cells, options)
            if "title" in found and len(found.keys() & IDENTIFYING.keys() - {"item"}) >= 3:
                return number, cells, headings
    return None


def read_citations(grid: Grid, context: Context, usual: Headings = USUAL) -> Reading:
    source, reading, rubric = grid.source, Reading(grid.source.name), context.screening_rubric()
    if (top := _header_row(grid, usual)) is None:
        raise source.fault(
            "it needs the columns title and abstract."
            + remedy("Name one, as in ", Option("columns", "title=HEADER"), ".")
        )
    start, names, headings = top
    dimensions = {*map(plain, context.dimensions(rubric))}
    header = _header(grid, names, headings, dimensions if usual is RAYYAN else set())
    used = {*header.fields.values(), *header.tags.values()}
    reading.ignored_columns = [c for at, c in enumerate(header.cells) if c and at not in used]
    reading.columns = header.uses([])
    if usual is not RAYYAN and not grid.options.format:
        _check_unscored(grid, start, header, dimensions)
    if above := sum(any(map(str.strip, row)) for number, row in grid.top if number < start):
        reading.notes.append(f"Lines above the header were passed over: {above}.")
    if "abstract" not in header.fields:
        reading.notes.append(
            "It has no column of abstracts. To screen them, export the search with its abstracts, "
            "as RIS or in PubMed's own format."
        )
    context.tagging.saw_table(header.cells, header.tags)
    cells = Cells(source, context, rubric, header)
    return read_screened(source, _citations(grid, start, cells, headings), context, reading)


def read_rayyans_articles(grid: Grid, context: Context) -> Reading:
    return read_citations(grid, context, RAYYAN)


class SearchOrVotes(InvalidInput):
    """A table of papers also has votes, which reading it as a search would leave out."""

    def __init__(self, message: str, file: str, headings: list[str]) -> None:
        super().__init__(message)
        self.file, self.headings = file, headings


def _check_unscored(grid: Grid, start: int, header: Header, dimensions: set[str]) -> None:
    """Refuse a table that seems to hold votes, which reading it as a search would leave out."""
    options, used = grid.options, {*header.fields.values(), *header.tags.values()}
    ignored = {at: cell for at, cell in enumerate(header.cells) if cell and at not in used}
    unread = [*ignored.values(), header.heading("asreview_label") or ""]
    scored = [name for name in unread if plain(name) in dimensions]
    file = grid.source.name
    only_papers = remedy("To read only its papers, give ", Option("format", "citations"), ".")
    if not scored:
        label = header.fields.get("asreview_label")
        # A column such as Included is ASReview's only if it has that tool's labels.
        if label is not None and any(
            plain(cell) in _NOT_ASREVIEW for _, row in grid.top for cell in row[label : label + 1]
        ):
            ignored[label] = header.cells[label]
        if votes := vote_columns(ignored, (row for number, row in grid.rows() if number > start)):
            advice = remedy("To read the votes, give ", Option("format", "table"), ".")
            under = listed([*map(quoted, votes)])
            problem = f"{file}: it has papers, and what look like votes under {under}."
            raise SearchOrVotes(problem + advice + only_papers, file, votes)
        return
    if options.rater or options.rater_from_file:
        cause = "no item column." + remedy("Name it with ", Option("columns", "item=HEADER"), ".")
    else:
        by_column, by_name = Option("columns", "rater=HEADER"), Option("rater", "NAME")
        cause = "no rater column." + remedy("Name the rater with ", by_column, " or ", by_name, ".")
    problem = f"{file}: it has scores under {quoted(scored[0])}, but " + cause
    raise SearchOrVotes(problem + only_papers, file, scored)


def _header(grid: Grid, cells: list[str], headings: Headings, dimensions: set[str]) -> Header:
    """`dimensions` are those that the user may match with the decisions in its notes."""
    source, spellings = grid.source, [plain(cell) for cell in cells]
    for field, heading in grid.options.columns.items():
        if plain(field) in dimensions:
            continue
        if plain(field) not in map(plain, headings):
            raise source.fault(
                Message(Option("columns"))
                + f" names {quoted(field)}, but with no rater this is read as a search's results."
                f" Their fields: {', '.join(headings)}"
            )
        if heading and plain(heading) not in spellings:
            raise source.fault(f"it has no column {quoted(heading)}.{suggestion(heading, cells)}")
    fields = columns_of(headings, cells, grid.options)
    for field, at in fields.items():
        if field in IDENTIFYING and spellings.count(spellings[at]) > 1:
            raise source.fault(f"two columns could each be {field}. Rename or remove one")
    wanted = [name for name in grid.options.tags.columns if plain(name) in spellings]
    tags = {name: spellings.index(plain(name)) for name in wanted} | tag_columns(source, cells, [])
    return Header(cells, fields, {}, {}, tags)


def _citations(
    grid: Grid, start: int, cells: Cells, headings: Headings
) -> Iterator[NotedCitation | Unread]:
    header, width = cells.header, len(cells.header.cells)
    always_read = columns_of(IDENTIFYING, header.cells, grid.options)
    newly_read = header.fields.keys() & IDENTIFYING.keys() - always_read.keys()
    for number, row in grid.rows():
        trimmed = [cell.strip("\ufeff \t\xa0") for cell in row]
        # Files that were joined end to end repeat the header.
        if number <= start or not any(trimmed) or trimmed[:width] == header.cells:
            continue
        try:
            if any(trimmed[width:]):
                raise too_many_cells(row, width)
            record = _citation(number, row + [""] * (width - len(row)), cells, headings)
            if _NO_TITLE.fullmatch(record.title) and not (record.abstract or record.doi):
                raise InvalidInput(f"{quoted(record.title)} is no paper's title. Remove that row.")
            record.newly_read = newly_read if headings is USUAL else ()
            yield record
            if _RESPELT.fullmatch(record.year) or _RESPELT.fullmatch(record.pmid):
                yield Unread(f"row {number}", _RESPELT_NUMBERS, passed_over=True)
        except InvalidInput as error:
            yield Unread(number, error.message)


def _citation(number: int, row: list[str], cells: Cells, headings: Headings) -> NotedCitation:
    columns = cells.header.fields

    def text(field: str) -> str:
        return (cells.text(row[columns[field]], field) or "") if field in columns else ""

    def numeral(field: str) -> str:
        return "" if _DATE.fullmatch(value := text(field)) else value.removesuffix(".0")

    item, title, authors = text("item") and cells.item(text("item")), text("title"), text("authors")
    if headings is RAYYAN:
        if not item:
            raise InvalidInput("The row has no key, by which Rayyan's log would name it.")
        # The log has the same ids without the prefix.
        item = item.removeprefix("rayyan-")
        # An article with no text still has votes.
        title = title or (item if item.isdecimal() and not text("abstract") else "")
    separator = ";" if ";" in authors else r"\n| and "
    cited = _CITED.search(text("citation"))
    by_commas = (
        "citation" in columns or plain(cells.header.heading("authors") or "") == "authornames"
    )
    if by_commas and ";" not in authors:
        # PubMed and Embase write `Doe J, Roe K.`
        authors, separator = authors.removesuffix("."), ","
    volume, issue, pages = cited.groups("") if cited else ("", "", "")
    return NotedCitation(
        place=number,
        id=item,
        title=title,
        abstract=text("abstract"),
        authors=re.split(separator, authors),
        year=text("year"),
        journal=text("journal"),
        doi=text("doi"),
        pmid=text("pmid"),
        volume=numeral("volume") or volume,
        issue=numeral("issue") or issue,
        pages=pages_of(numeral("pages") or pages, numeral("last_page"), numeral("article_number")),
        other_ids=[
            i for i in other_ids(item, *map(text, OTHER_IDS), pmid=text("pmid")) if i != item
        ],
        tags=cells.tags(tuple(row[at] for at in cells.header.tags.values())),
        notes=row[columns["notes"]] if "notes" in columns else "",
        label=text("asreview_label"),
    )
