"""A first rubric, from the labels that a file holds, and the options that import the file."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from verdict_ledger.adapters.files.formats import FORMATS, format_of
from verdict_ledger.adapters.files.grid import Grid
from verdict_ledger.adapters.files.guessing import guess_approval, guess_dimension
from verdict_ledger.adapters.files.header import CONTENT_FIELDS, EXPORT_FIELDS, RATING_FIELDS
from verdict_ledger.adapters.files.reading import folded, plain
from verdict_ledger.adapters.files.votes import Vote
from verdict_ledger.domain.rubric import Rubric
from verdict_ledger.domain.rubric_file import RESERVED, checked_rubric, format_rubric

Values = dict[str, Counter[str]]

_GUESSES = {
    "item": ("item", "itemid", "id", "recordid", "articleid", "studyid", "sampleid", "key", "pmid"),
    "rater": ("rater", "raterid", "reviewer", "annotator", "coder", "screener", "grader", "judge"),
}
_NOT_SCORES = {
    *RATING_FIELDS,
    *CONTENT_FIELDS,
    *EXPORT_FIELDS,
    "rater_kind",
    "notes",
    "comment",
    "comments",
    "year",
}
_MISSING = ("na", "n/a", "#n/a", "nan", "null", "-", "?")


@dataclass(frozen=True, slots=True)
class Draft:
    definition: Rubric
    # As a rubric file, to be checked and edited.
    toml: str
    # What `vledger import` needs for this file, besides the rubric.
    options: list[str]
    ignored_columns: list[str]


def draft_rubric(grid: Grid, name: str | None) -> Draft:
    known = FORMATS[kind := format_of(grid)]
    options: list[str] = []
    values: Values = defaultdict(Counter)
    if known.votes:
        for vote in known.votes(grid):
            for scored, value in (
                vote.scores.items() if isinstance(vote, Vote) and not vote.failure else ()
            ):
                values[scored][str(value)] += 1
    elif kind == "table":
        values, options = _table_values(grid)
    else:
        raise grid.source.fault("it is read under a built-in rubric, so just import it")
    given = {"", *map(folded, grid.options.missing)}
    blanks = {v.strip() for counts in values.values() for v in counts if folded(v) in _MISSING}
    options += [
        word for blank in sorted({*blanks, *grid.options.missing}) for word in ("--missing", blank)
    ]
    dimensions: dict[str, dict[str, Any]] = {}
    ignored = []
    for heading, counts in values.items():
        labels = Counter({v: n for v, n in counts.items() if folded(v) not in (*given, *_MISSING)})
        if not (guessed := guess_dimension(labels, certain=bool(known.votes or grid.options.wide))):
            ignored.append(heading)
            continue
        own = re.sub(r"\W+", "_", heading.strip().lower()).strip("_")[:90] or "label"
        if own in RESERVED or own in dimensions:
            own = f"{own}_{len(dimensions) + 1}"
        options += ["--column", f"{own}={heading}"] * (plain(own) != plain(heading))
        dimensions[own] = guessed
    if not dimensions:
        raise grid.source.fault(
            "no column holds a few repeated labels or scores. With raters side by side, give --wide"
        )
    stem = re.sub(r"\W+", "-", grid.source.name.rsplit(".", 1)[0].lower()).strip("-")[:64]
    data = {
        "name": name or stem or "mine",
        "dimensions": dimensions,
        "approve": guess_approval(dimensions),
    }
    rubric = checked_rubric(data)
    advice = "# A draft. Check each type, the order of the labels (lowest first), and [approve].\n"
    return Draft(rubric, advice + format_rubric(rubric), options, ignored)


def _table_values(grid: Grid) -> tuple[Values, list[str]]:
    options, filled = grid.options, [[c.strip() for c in row if c.strip()] for _, row in grid.top]
    if not any(filled):
        raise grid.source.fault("it is empty")
    named = {*map(plain, (*options.wide.values(), *options.columns.values())), *_GUESSES["item"]}
    tables = [row for row in filled if len(row) >= 0.6 * max(map(len, filled))]
    header = next((row for row in tables if named.intersection(map(plain, row))), tables[0])
    headings = {plain(heading): heading for heading in header}
    columns = {
        field: next((headings[guess] for guess in guesses if guess in headings), "")
        for field, guesses in _GUESSES.items()
    } | dict(options.columns)
    rows = [row for _, row in grid.records(*header, *options.wide.values())]
    score = next((heading for heading in ("score", "value") if heading in headings), None)
    taken = {*map(plain, (*columns.values(), *_NOT_SCORES))}
    values: Values = {
        h: Counter(row[key] for row in rows) for key, h in headings.items() if key not in taken
    }
    wide = dict(options.wide) or ({} if columns["rater"] else _side_by_side(values))
    if wide:
        values = defaultdict(Counter)
        for key, heading in wide.items():
            values[key.rpartition(":")[2] if ":" in key else "label"].update(
                row[plain(heading)] for row in rows
            )
    elif "dimension" in headings and score:
        values = defaultdict(Counter)
        for row in rows:
            values[row["dimension"]][row[score]] += 1
    words = [("--column", f"{f}={h}") for f, h in columns.items() if h and plain(h) != plain(f)]
    words += [("--wide", f"{key}={heading}") for key, heading in wide.items()]
    words += [
        (f"--{n}", v) for n in ("sheet", "encoding", "separator") if (v := getattr(options, n))
    ]
    alone = [] if columns["rater"] or wide else ["--rater-from-file"]
    return values, [word for pair in words for word in pair] + alone


def _side_by_side(values: Values) -> dict[str, str]:
    """The first columns that share their labels, each taken for a rater."""
    groups: dict[frozenset[str], list[str]] = defaultdict(list)
    for heading, counts in values.items():
        labels = frozenset(map(folded, counts)) - {"", *_MISSING}
        if 2 <= len(labels) <= 12:
            groups[labels].append(heading)
    group = next((headings for headings in groups.values() if len(headings) > 1), [])
    return {re.sub("[:=]", "-", heading): heading for heading in group}
