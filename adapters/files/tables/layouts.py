"""Guessing how a table is laid out: where its items, raters and scores are."""

import re
from collections import Counter, defaultdict

from verdict_ledger.adapters.files.reading import MISSING, plain
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.guessing import MOST_LABELS
from verdict_ledger.adapters.files.tables.header import (
    CONTENT_FIELDS,
    EXPORT_FIELDS,
    ITEM_COLUMN,
    RATING_FIELDS,
)
from verdict_ledger.domain import limits
from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import folded, listed

# What each column, or each dimension, holds.
Values = dict[str, Counter[str]]

# Patterns for a heading's plain spelling, the likeliest first.
_HEADINGS = {
    "item": ("item", "(item|record|article|study|paper|sample|pm)?id", "key|study|paper|record"),
    "rater": ("rater", "(rater|reviewer|annotator|coder|screener|grader|assessor|judge)(id|name)?"),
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


def guess_layout(grid: Grid) -> tuple[Values, list[Option], str]:
    """What may be dimensions, the options that import them, and the guess in words."""
    options, header = grid.options, likely_header(grid)
    rows = [
        row
        for _, row in grid.records(
            *header, *options.wide.values(), *filter(None, options.columns.values())
        )
    ]
    columns = {field: _heading(header, patterns) for field, patterns in _HEADINGS.items()} | dict(
        options.columns
    )
    if not (columns["dimension"] and columns["score"]):
        del columns["dimension"], columns["score"]
    taken = {*map(plain, (*columns.values(), *_NOT_SCORES))}
    values = {h: Counter(row[plain(h)] for row in rows) for h in header if plain(h) not in taken}
    wide = dict(options.wide) or (
        {} if columns["rater"] or "score" in columns else _side_by_side(values)
    )
    needed = [
        Option("columns", f"{f}={h}") for f, h in columns.items() if h and plain(h) != plain(f)
    ]
    needed += [Option("wide", f"{key}={heading}") for key, heading in wide.items()]
    needed += [
        Option(n, v) for n in ("sheet", "encoding", "separator") if (v := getattr(options, n))
    ]
    if wide:
        values = defaultdict(Counter)
        for key, heading in wide.items():
            values[key.rpartition(":")[2] if ":" in key else "label"].update(
                row[plain(heading)] for row in rows
            )
        return values, needed, f"raters side by side, in {listed(list(wide.values()))}"
    if not columns["item"]:
        raise grid.source.fault(
            Message("say which column has the ids, with ", ITEM_COLUMN, f": {listed(header, 'or')}")
        )
    if "score" in columns:
        values = defaultdict(Counter)
        for row in rows:
            values[row[plain(columns["dimension"])]][row[plain(columns["score"])]] += 1
    if columns["rater"]:
        return values, needed, f"ratings by the raters in {columns['rater']}"
    keys = [plain(columns[field]) for field in ("item", "dimension") if field in columns]
    if len({tuple(row[key] for key in keys) for row in rows}) < len(rows):
        raise grid.source.fault(
            "its items repeat."
            + remedy("Say whose each row is, with ", Option("columns", "rater=HEADER"), ".")
        )
    return values, [*needed, Option("rater_from_file")], "the ratings of one rater"


def likely_header(grid: Grid) -> list[str]:
    filled = [[cell.strip() for cell in row if cell.strip()] for _, row in grid.top]
    if not any(filled):
        raise grid.source.fault("it is empty")
    named = {*map(plain, (*grid.options.wide.values(), *grid.options.columns.values()))}
    full = [row for row in filled if len(row) >= 0.6 * max(map(len, filled))]
    return next(
        (r for r in full if named & {*map(plain, r)} or _heading(r, _HEADINGS["item"][:2])), full[0]
    )


def _heading(header: list[str], patterns: tuple[str, ...]) -> str:
    return next((h for pattern in patterns for h in header if re.fullmatch(pattern, plain(h))), "")


def _side_by_side(values: Values) -> dict[str, str]:
    """Columns such as tone_r1 and tone_r2, or else the first that have two labels in common."""
    labels = {h: set(map(folded, counts)) - {"", *MISSING} for h, counts in values.items()}
    few = [heading for heading in labels if 2 <= len(labels[heading]) <= MOST_LABELS]
    # A column that is mostly blank holds reasons or remarks.
    few = [heading for heading in few if 2 * values[heading][""] < values[heading].total()]
    # The pattern is quadratic, and a longer heading could not name a dimension and a rater.
    short = [heading for heading in few if len(heading) <= 2 * limits.NAME_CHARACTERS]
    suffixed = [found for heading in short if (found := _SUFFIXED.fullmatch(heading))]
    if len({found[2] for found in suffixed}) > 1:
        return {f"{m[2]}:{re.sub('[:=]', '-', m[1])}": m[0] for m in suffixed}
    for heading in few:
        if len(group := [other for other in few if len(labels[heading] & labels[other]) >= 2]) > 1:
            return {re.sub("[:=]", "-", name): name for name in group}
    return {}
