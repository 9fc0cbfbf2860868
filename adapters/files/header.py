"""Finding a table's header, and which column holds which field."""

from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from verdict_ledger.adapters.files.grid import Rows
from verdict_ledger.adapters.files.reading import Options, Reading, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import quoted, suggestion

RATING_FIELDS = ("rater", "kind", "rated_at", "model", "run", "note")
CONTENT_FIELDS = ("text", "evidence", "requirement", "source", "query")
_OTHER_NAMES = {"kind": ["rater_kind"]}
_ROWS_ABOVE_HEADER = 50


@dataclass(frozen=True, slots=True)
class Header:
    cells: list[str]
    # The index of the column for each of our fields, and for each dimension.
    fields: dict[str, int]
    dimensions: dict[str, int]

    def heading(self, field: str | None) -> str | None:
        index = (self.fields | self.dimensions).get(field or "")
        return None if index is None else self.cells[index]


def find_header(
    source: Source, rows: Rows, dimensions: list[str], options: Options, reading: Reading
) -> Header:
    """Reads `rows` up to and including the header."""
    names = _names(source, dimensions, options)
    wanted = {plain(name) for others in names.values() for name in others}
    best: list[str] = []
    skipped = 0
    for _, row in islice(rows, _ROWS_ABOVE_HEADER):
        if len(row) > limits.COLUMNS:
            raise source.fault(f"it has more than the limit of {limits.COLUMNS:,} columns")
        cells = [cell.strip() for cell in row]
        found = wanted.intersection(map(plain, cells))
        if plain(names["item"][0]) in found and len(found) > 1:
            if skipped:
                reading.notes.append(f"Lines above the header were passed over: {skipped}.")
            return _match(source, cells, names, dimensions, options, reading)
        skipped += any(cells)
        best = max(best, cells, key=lambda c: (len(wanted.intersection(map(plain, c))), len(c)))
    if not any(best):
        raise source.fault("it is empty")
    return _match(source, best, names, dimensions, options, reading)


def _names(source: Source, dimensions: list[str], options: Options) -> dict[str, list[str]]:
    """The headings that each field may have. A dimension takes a name before a field does."""
    taken = {plain(name) for name in dimensions}
    fields = [f for f in ("item", *RATING_FIELDS, *CONTENT_FIELDS) if plain(f) not in taken]
    names = {field: [field, *_OTHER_NAMES.get(field, [])] for field in (*fields, *dimensions)}
    spellings = {plain(name): field for field, others in names.items() for name in others}
    claimed = {plain(heading) for heading in options.columns.values()}
    names = {f: [n for n in others if plain(n) not in claimed] for f, others in names.items()}
    for given, heading in options.columns.items():
        if plain(given) not in spellings:
            raise source.fault(
                f"--column names {quoted(given)}, which is neither a field nor a dimension."
                f"{suggestion(given, names)} Allowed: {', '.join(names)}"
            )
        names[given if given in names else spellings[plain(given)]] = [heading] if heading else []
    if not names["item"]:
        raise source.fault("say which column holds the item's id, with --column item=HEADER")
    return names


def _match(
    source: Source,
    cells: list[str],
    names: dict[str, list[str]],
    dimensions: list[str],
    options: Options,
    reading: Reading,
) -> Header:
    columns = {}
    for field, headings in names.items():
        loose = [i for i, cell in enumerate(cells) if plain(cell) in map(plain, headings)]
        exact = [i for i in loose if cells[i] in headings]
        if len(found := exact or loose) > 1:
            places = " and ".join(str(index + 1) for index in found)
            raise source.fault(f"columns {places} could each be {field}. Rename or remove one")
        if found:
            columns[field] = found[0]
    spare = [cell for index, cell in enumerate(cells) if cell and index not in columns.values()]
    listing = f"Its columns: {', '.join(quoted(cell) for cell in cells[:30])}"
    for heading in options.columns.values():
        if heading and plain(heading) not in map(plain, cells):
            raise source.fault(
                f"it has no column {quoted(heading)}.{suggestion(heading, spare)} {listing}"
            )
    if "item" not in columns:
        raise source.fault(
            f"it has no item column.{suggestion('item', spare)} Name the one with the ids, as in "
            f"--column item=ID. {listing}"
            + (". If those run together, give --separator" * (len(cells) == 1))
        )
    for field in [field for field in names if names[field] and field not in columns]:
        spellings = {plain(cell): cell for cell in spare}
        for close in get_close_matches(plain(field), spellings, n=1, cutoff=0.82):
            advice = (
                f"Did you mean {spellings[close]!r}? Then add --column {field}={spellings[close]}"
            )
            if field in dimensions:
                # Going on would record every rating without this score.
                raise source.fault(f"it has no column {field}. {advice}; if not, --column {field}=")
            reading.notes.append(f"There is no column {field}. {advice}.")
    header = Header(
        cells,
        {field: index for field, index in columns.items() if field not in dimensions},
        {field: index for field, index in columns.items() if field in dimensions},
    )
    if not header.dimensions and not header.fields.keys() & {"text", "query"}:
        raise source.fault(
            f"it has no column of scores ({', '.join(dimensions)}) and none of text. "
            f"Name one, as in --column {dimensions[0]}=HEADER. {listing}"
        )
    reading.ignored_columns = spare
    return header
