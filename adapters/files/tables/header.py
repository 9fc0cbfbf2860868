"""Finding a table's header, and which column holds which field."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

from verdict_ledger.adapters.files.reading import Options, Reading, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tagging import no_such_column
from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.items.tags import TAG_COLUMN, tag_name
from verdict_ledger.domain.remedies import Message, Option, remedy

RATING_FIELDS = ("rater", "kind", "rated_at", "model", "run", "prompt_id", "note", "stated_verdict")
CONTENT_FIELDS = ("text", "evidence", "requirement", "source", "query", "plan", "messages")
# A "tall" table has a row for each score, and these two columns in place of one per dimension.
TALL_FIELDS = ("dimension", "score")
# An export has these columns, so that importing it restores each row's rubric and order.
EXPORT_FIELDS = ("rubric", "ledger_position")
ASPECT_FIELD = "aspect_statuses"
ITEM_COLUMN = Option("columns", "item=HEADER")
# A heading close to one of these, such as `prompt` or `message`, is seldom a misspelling of it.
_NEVER_SUGGESTED = ("prompt_id", "messages")
_OTHER_NAMES = {"kind": ["rater_kind"], "score": ["value"]}


@dataclass(frozen=True, slots=True)
class Header:
    """A table's headings, and which column holds what."""

    cells: list[str]
    # The index of the column for each of our fields, and for each dimension.
    fields: dict[str, int]
    dimensions: dict[str, int]
    # With raters side by side: each one's column for each dimension.
    wide: dict[str, dict[str, int]]
    # The column of each tag.
    tags: dict[str, int]
    # The columns that together make an item's id, if there are several.
    id_parts: tuple[int, ...] = ()

    @property
    def has_scores(self) -> bool:
        return bool(self.dimensions or self.wide or "dimension" in self.fields)

    @property
    def has_content(self) -> bool:
        return bool(self.fields.keys() & {"text", "query", "messages"})

    def is_repeated_in(self, row: list[str]) -> bool:
        """Whether the row is this header again, as in files that were joined end to end."""
        if not row or self.cells[0] not in row[0]:
            return False
        return [cell.strip("\ufeff \t") for cell in row[: len(self.cells)]] == self.cells

    def heading(self, field: str | None) -> str | None:
        index = (self.fields | self.dimensions).get(field or "")
        return None if index is None else self.cells[index]

    def uses(self, ignored: list[str]) -> dict[str, str]:
        """The heading of each field, dimension, RATER:DIMENSION and tag, in the table's order."""
        found = self.fields | self.dimensions
        found |= {f"{r}:{name}": at for r, side in self.wide.items() for name, at in side.items()}
        found |= {TAG_COLUMN + name: at for name, at in self.tags.items()}
        uses = {use: self.cells[found[use]] for use in sorted(found, key=found.__getitem__)}
        if self.id_parts:
            uses["item"] = "+".join(self.cells[at] for at in self.id_parts)
        return {use: heading for use, heading in uses.items() if heading not in ignored}


def find_header(
    source: Source, top: list[list[str]], dimensions: list[str], options: Options, reading: Reading
) -> tuple[int, Header]:
    """Find the header among a table's first rows. Returns its index, and what its columns hold."""
    parts = id_headings(options, {plain(cell) for row in top for cell in row})
    if parts:
        options = replace(options, columns={**options.columns, "item": parts[0]})
    names = _possible_headings(source, dimensions, options, parts)
    wanted = {plain(name) for others in names.values() for name in others}
    keys = {*map(plain, options.wide.values() or names["item"])}
    wanted |= keys | {*map(plain, (*options.tags.columns, *parts))}
    rows = [[cell.strip() for cell in row] for row in top]
    if not any(map(any, rows)):
        raise source.fault("it is empty")
    for cells in rows:
        found = wanted.intersection(map(plain, cells))
        if keys <= found and (len(found) > 1 or options.wide):
            break
    else:
        cells = max(rows, key=lambda c: (len(wanted.intersection(map(plain, c))), len(c)))
    if skipped := sum(map(any, rows[: (index := rows.index(cells))])):
        reading.notes.append(f"Lines above the header were passed over: {skipped}.")
    return index, _match_columns(source, cells, names, dimensions, options, parts, reading)


def id_headings(options: Options, headings: set[str]) -> list[str]:
    """The headings that `item=A+B` joins. Empty if `A+B` is itself one of the plain `headings`."""
    named = options.columns.get("item", "")
    parts = [part.strip() for part in named.split("+")]
    return parts if len(parts) > 1 and all(parts) and plain(named) not in headings else []


def _possible_headings(
    source: Source, dimensions: list[str], options: Options, parts: list[str]
) -> dict[str, list[str]]:
    """The headings that each field may have.

    If a dimension has a field's name, the dimension wins.
    """
    taken = {plain(name) for name in dimensions}
    unless_wide = () if options.wide else (*TALL_FIELDS, "ledger_position", ASPECT_FIELD)
    fields = [
        f for f in ("item", *RATING_FIELDS, *CONTENT_FIELDS, *unless_wide) if plain(f) not in taken
    ]
    names = {field: [field, *_OTHER_NAMES.get(field, [])] for field in fields}
    names |= {name: [] if options.wide else [name] for name in dimensions}
    spellings = {plain(name): field for field, others in names.items() for name in others}
    claimed = {*map(plain, (*options.columns.values(), *options.wide.values(), *parts))}
    names = {
        field: [
            n for n in others if plain(n) not in claimed and (n == field or plain(n) not in taken)
        ]
        for field, others in names.items()
    }
    for given, heading in options.columns.items():
        if plain(given) not in spellings:
            raise source.fault(
                Message(Option("columns"))
                + f" names {quoted(given)}, which is neither a field nor a dimension."
                f"{suggestion(given, names)} Allowed: {', '.join(names)}"
            )
        names[given if given in names else spellings[plain(given)]] = [heading] if heading else []
    if not names["item"] and not options.wide:
        raise source.fault(Message("say which column holds the item's id, with ", ITEM_COLUMN))
    return names


def _match_columns(
    source: Source,
    cells: list[str],
    names: dict[str, list[str]],
    dimensions: list[str],
    options: Options,
    parts: list[str],
    reading: Reading,
) -> Header:
    tags = tag_columns(source, cells, dimensions)
    others = [(i, cell) for i, cell in enumerate(cells) if i not in tags.values()]

    def find(field: str, headings: list[str]) -> int | None:
        loose = [i for i, cell in others if plain(cell) in map(plain, headings)]
        if len(found := [i for i in loose if cells[i] in headings] or loose) > 1:
            places = " and ".join(str(index + 1) for index in found)
            raise source.fault(f"columns {places} could each be {field}. Rename or remove one")
        return found[0] if found else None

    tall = not any(find(name, names[name]) is not None for name in dimensions)
    if not tall or find("dimension", names.get("dimension", [])) is None:
        tall = False
        names = {f: names[f] for f in names if f in dimensions or f not in TALL_FIELDS}
    columns = {f: index for f in names if (index := find(f, names[f])) is not None}
    sides = {key: find(key, [heading]) for key, heading in options.wide.items()}
    for name in options.tags.columns:
        if name not in tags and (index := find(f"the tag {name}", [name])) is not None:
            tags[name] = index
    id_parts = tuple(at for part in parts if (at := find("item", [part])) is not None)
    used = {*columns.values(), *sides.values(), *tags.values(), *id_parts}
    spare = [cell for index, cell in enumerate(cells) if cell and index not in used]
    listing = f"Its columns: {', '.join(quoted(cell) for cell in cells[:30])}"
    for heading in (*options.columns.values(), *options.wide.values(), *parts):
        if heading and plain(heading) not in map(plain, cells):
            raise source.fault(
                f"it has no column {quoted(heading)}.{suggestion(heading, spare)} {listing}"
            )
    if len(set(id_parts)) < len(parts):
        raise source.fault("each part of the id needs a column of its own, which is not a tag's")
    if tall and "score" not in columns:
        raise source.fault(f"it has a dimension column, but no score column. {listing}")
    if "item" not in columns and not sides:
        ids = [
            cell for cell in spare if plain(cell) in ("id", "covidence", "doi", "pmid", "pubmedid")
        ]
        likely = f" Is it {quoted(ids[0])}?" if ids else suggestion("item", spare)
        problem = (
            f"it has no item column.{likely}"
            + remedy(
                "Name the one with the ids, as in ",
                Option("columns", "item=ID"),
                ", or for raters side by side give ",
                Option("wide"),
                ".",
            )
            + f" {listing}."
        )
        if len(cells) == 1:
            problem += remedy("If those run together, give ", Option("separator"), ".")
        raise source.fault(problem)
    for field in [
        f for f in names if names[f] and f not in columns and not (tall and f in dimensions)
    ]:
        if field in _NEVER_SUGGESTED and field not in dimensions:
            continue
        spellings = {plain(cell): cell for cell in spare}
        for close in get_close_matches(plain(field), spellings, n=1, cutoff=0.82):
            absent = f"no column {field}. Did you mean {spellings[close]!r}?"
            match = Option("columns", f"{field}={spellings[close]}")
            if field in dimensions:
                # Going on would record every rating without this score.
                without = Option("columns", f"{field}=")
                raise source.fault(
                    f"it has {absent}" + remedy("Then add ", match, "; if not, ", without, ".")
                )
            reading.notes.append(f"There is {absent}" + remedy("Then add ", match, "."))
    header = Header(
        cells,
        {field: index for field, index in columns.items() if field not in dimensions},
        {field: index for field, index in columns.items() if field in dimensions},
        _wide_columns(source, sides, dimensions),
        tags,
        id_parts,
    )
    # A table with a rater is meant to hold scores. Recording only its tags would hide the mistake.
    rated = "rater" in columns or options.rater or options.rater_from_file
    if not (
        header.has_scores or header.has_content or ((tags or options.tags.fixed) and not rated)
    ):
        if options.tags.columns and not rated:
            raise InvalidInput(f"{source.name}: " + no_such_column(options.tags.columns[0], cells))
        raise source.fault(
            f"it has no column of scores ({', '.join(dimensions)}) and none of text."
            + remedy("Name one, as in ", Option("columns", f"{dimensions[0]}=HEADER"), ".")
            + f" {listing}"
        )
    reading.ignored_columns = spare
    return header


def tag_columns(source: Source, cells: list[str], dimensions: list[str]) -> dict[str, int]:
    """The index of each column that is headed `tag:NAME`, by the tag's name."""
    tags: dict[str, int] = {}
    for index, cell in enumerate(cells):
        if cell.lower().startswith(TAG_COLUMN) and cell not in dimensions:
            try:
                name = tag_name(cell[len(TAG_COLUMN) :])
            except InvalidInput as error:
                raise source.fault(f"column {index + 1}: {error}") from None
            if tags.setdefault(name, index) != index:
                raise source.fault(f"it has two columns {quoted(cell)}. Rename or remove one")
    return tags


def _wide_columns(
    source: Source, columns: dict[str, int | None], dimensions: list[str]
) -> dict[str, dict[str, int]]:
    """For raters side by side: the index of each rater's column for each dimension."""
    sides: dict[str, dict[str, int]] = {}
    spellings = {plain(name): name for name in dimensions}
    for key, index in columns.items():
        rater, colon, named = key.rpartition(":")
        if not colon and len(dimensions) == 1:
            rater, named = key, dimensions[0]
        if not rater or plain(named) not in spellings or index is None:
            raise source.fault(
                Message("write ", Option("wide", quoted(key)), " as RATER:DIMENSION=HEADER.")
                + f"{suggestion(named, dimensions)} The dimensions: {', '.join(dimensions)}"
            )
        sides.setdefault(rater.strip(), {})[spellings[plain(named)]] = index
    if len(set(columns.values())) < len(columns):
        raise source.fault(Message(Option("wide"), " names one column twice"))
    return sides
