"""Guessing how a table is laid out: where its items, raters and scores are."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from verdict_ledger.adapters.files.reading import MISSING, plain
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.guessing import MOST_LABELS
from verdict_ledger.adapters.files.tables.header import (
    CONTENT_FIELDS,
    EXPORT_FIELDS,
    ITEM_COLUMN,
    RATING_FIELDS,
    id_headings,
)
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import quoted
from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import folded, listed

# What each column, or each dimension, holds.
Values = dict[str, Counter[str]]

_RATER = "rater|reviewer|annotator|coder|screener|grader|assessor|judge|labell?er|evaluator|worker"
# Patterns for a heading's plain spelling, the likeliest first.
_HEADINGS = {
    "item": ("item", "(item|record|article|study|paper|sample|pm)?id", "key|study|paper|record"),
    "rater": ("rater", f"({_RATER})(id|name)?"),
    "dimension": ("dimension|criterion|criteria|metric",),
    "score": ("score|value|rating",),
}
_NOT_SCORES = (
    *RATING_FIELDS,
    *CONTENT_FIELDS,
    *EXPORT_FIELDS,
    "rater_kind",
    "notes",
    "comment",
    "comments",
    "year",
)
_SUFFIXED = re.compile(r"(.{2,}?)[ _.-]+((?:r|rater|reviewer|coder|annotator)[ _]?\d+)", re.I)
_NAMES_A_RATER = re.compile(rf"(?<![a-z])({_RATER}|r\d+)(?![a-z]{{2}})", re.I)
_QUESTION = re.compile(r"\?|^[DQ]\d|bias|domain|overall|\S+\s+\S+\s+\S", re.I)
# As in text_id, Text ID, textId and HITId, but not valid.
_AN_ID = re.compile(r"(?i:[\W_]id)$|[a-z]I[dD]$|[A-Z]Id$")
_READING_OPTIONS = ("sheet", "encoding", "separator", "quotes")
_ONE_RATER = Option("rater_from_file")


@dataclass(frozen=True, slots=True)
class Layout:
    # The values of each column that may be a dimension.
    values: Values
    # The options that an import of the table needs.
    options: list[Option]
    # The layout, described for the user.
    words: str
    # Where the file could be read in two ways: a sentence, and the options that settle each.
    doubt: str = ""
    readings: dict[str, list[Option]] = field(default_factory=dict)


def guess_layout(grid: Grid) -> Layout:
    options, header = grid.options, likely_header(grid)
    parts = id_headings(options, {*map(plain, header)})
    named = [h for f, h in options.columns.items() if h and not (parts and f == "item")]
    rows = [row for _, row in grid.records(*header, *options.wide.values(), *named, *parts)]
    columns = {f: usual_heading(header, f) for f in _HEADINGS}
    columns |= options.columns
    if not (columns["dimension"] and columns["score"]):
        del columns["dimension"], columns["score"]
    if not (columns["item"] or options.wide or "item" in options.columns):
        columns["item"] = _likely_ids(header, columns, rows)
    taken = {*map(plain, (*columns.values(), *parts, *_NOT_SCORES))}
    values = {h: Counter(row[plain(h)] for row in rows) for h in header if plain(h) not in taken}
    reading_options = [Option(n, v) for n in _READING_OPTIONS if (v := getattr(options, n))]
    column_options = [
        Option("columns", f"{f}={h}") for f, h in columns.items() if h and plain(h) != plain(f)
    ]
    rater_is_known = columns["rater"] or "score" in columns or options.rater_from_file
    wide, sure = (
        (dict(options.wide), True) if options.wide or rater_is_known else _side_by_side(values)
    )
    wide_options = [Option("wide", f"{key}={heading}") for key, heading in wide.items()]
    keys = [plain(h) for h in (*(parts or [columns["item"]]), columns.get("dimension")) if h]
    one_row_per_item = columns["item"] and _distinct(rows, keys) == len(rows)
    if wide and (
        sure or not one_row_per_item or not any(_QUESTION.search(h[:200]) for h in wide.values())
    ):
        values = defaultdict(Counter)
        for key, heading in wide.items():
            values[key.rpartition(":")[2] if ":" in key else "label"].update(
                row[plain(heading)] for row in rows
            )
        words = f"raters side by side, in {listed(list(wide.values()))}"
        layout = Layout(values, column_options + wide_options + reading_options, words)
    else:
        if "score" in columns:
            values = defaultdict(Counter)
            for row in rows:
                values[row[plain(columns["dimension"])]][row[plain(columns["score"])]] += 1
        if not columns["item"]:
            raise grid.source.fault(
                Message(
                    "say which column has the ids, with ", ITEM_COLUMN, f": {listed(header, 'or')}"
                )
            )
        if columns["rater"]:
            return Layout(
                values,
                column_options + reading_options,
                f"ratings, with each one's rater in the column {columns['rater']}",
            )
        if not one_row_per_item:
            raise grid.source.fault(
                "its items repeat."
                + remedy("Say whose each row is, with ", Option("columns", "rater=HEADER"), ".")
                + remedy("Or join an id's parts, with ", Option("columns", "item=A+B"), ".")
            )
        layout = Layout(
            values, [*column_options, *reading_options, _ONE_RATER], "the ratings of one rater"
        )
    if sure:
        return layout
    common = (
        column_options + reading_options + [Option("missing", text) for text in options.missing]
    )
    return replace(
        layout,
        doubt=f"It cannot tell whether {listed([*map(quoted, wide.values())])} are raters or "
        "questions, since they share their labels.",
        readings={"raters": common + wide_options, "one rater's questions": [*common, _ONE_RATER]},
    )


def _likely_ids(header: list[str], columns: dict[str, str], rows: list[dict[str, str]]) -> str:
    """A heading such as text_id. If there are several, the one whose ids each rater rates once."""
    found = [h for h in header if _AN_ID.search(h) and h not in columns.values()]
    if len(found) > 1:
        others = [plain(columns[f]) for f in ("rater", "dimension") if columns.get(f)]
        found = [h for h in found if _distinct(rows, [plain(h), *others]) == len(rows)]
        # A column that is different on every row holds the ids of ratings, not of items.
        found = [h for h in found if _distinct(rows, [plain(h)]) < len(rows)] or found
    return found[0] if len(found) == 1 else ""


def _distinct(rows: list[dict[str, str]], keys: list[str]) -> int:
    return len({tuple(row[key] for key in keys) for row in rows})


def likely_header(grid: Grid) -> list[str]:
    filled = [[cell.strip() for cell in row if cell.strip()] for _, row in grid.top]
    if not any(filled):
        raise grid.source.fault("it is empty")
    named = {*map(plain, (*grid.options.wide.values(), *grid.options.columns.values()))}
    full = [row for row in filled if len(row) >= 0.6 * max(map(len, filled))]
    return next(
        (r for r in full if named & {*map(plain, r)} or _heading(r, _HEADINGS["item"][:2])), full[0]
    )


def usual_heading(header: list[str], field: str) -> str:
    return _heading(header, _HEADINGS[field])


def _heading(header: list[str], patterns: tuple[str, ...]) -> str:
    return next((h for pattern in patterns for h in header if re.fullmatch(pattern, plain(h))), "")


def _side_by_side(values: Values) -> tuple[dict[str, str], bool]:
    """The columns that may be raters side by side, and whether their headings make that certain.

    They are columns such as tone_r1 and tone_r2, or else the first that share two labels.
    """
    labels = {h: set(map(folded, counts)) - {"", *MISSING} for h, counts in values.items()}
    few = [heading for heading in labels if 2 <= len(labels[heading]) <= MOST_LABELS]
    # A column that is mostly blank holds reasons or remarks.
    few = [heading for heading in few if 2 * values[heading][""] < values[heading].total()]
    # The pattern is quadratic, and a longer heading could not name a dimension and a rater.
    short = [heading for heading in few if len(heading) <= 2 * limits.NAME_CHARACTERS]
    suffixed = [found for heading in short if (found := _SUFFIXED.fullmatch(heading))]
    if len({found[2] for found in suffixed}) > 1:
        return {f"{m[2]}:{re.sub('[:=]', '-', m[1])}": m[0] for m in suffixed}, True
    for heading in few:
        if len(group := [other for other in few if len(labels[heading] & labels[other]) >= 2]) > 1:
            sides = {re.sub("[:=]", "-", name): name for name in group}
            return sides, all(map(_NAMES_A_RATER.search, group))
    return {}, True
