"""Drafting a rubric from the labels in a file, with the options that then import that file."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import tomli_w

from verdict_ledger.adapters.files.formats.registry import FORMATS, TEXT_SEARCHES, format_of
from verdict_ledger.adapters.files.formats.votes import Vote
from verdict_ledger.adapters.files.reading import MISSING, plain
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.guessing import guess_approval, guess_dimension
from verdict_ledger.adapters.files.tables.layouts import Layout, Values, guess_layout
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import (
    RESERVED,
    checked_rubric,
    format_rubric,
    parse_rubric,
)
from verdict_ledger.domain.text import folded

# Stands for a list of answers, which no dimension takes.
SEVERAL = "\0"


@dataclass(frozen=True, slots=True)
class Draft:
    """A guessed rubric, to be checked and edited before it is adopted.

    - `definition`: the rubric. `toml` is the same rubric as the text of a file.
    - `options`: what an import of the file needs, besides the rubric.
    - `layout`: how the file was taken to be laid out, in words.
    - `ignored_columns`: the columns that were not taken for scores.
    - `doubt`: a sentence if the file could be laid out in two ways, and otherwise empty. `readings`
      then has, for each way, the options with which to draft again.
    """

    definition: Rubric
    toml: str
    options: list[Option]
    layout: str
    ignored_columns: list[str]
    doubt: str = ""
    readings: dict[str, list[Option]] = field(default_factory=dict)


def draft_from_template(template: str, name: str | None) -> Draft:
    text = template_text(template)
    if name:
        text = text.replace(f'name = "{template}"\n', tomli_w.dumps({"name": name}), 1)
    return Draft(parse_rubric(text), text, [], f"the template {template}", [])


def draft_rubric(grids: list[Grid], name: str | None) -> Draft:
    """Draft from one file.

    Of an archive's files, use Rayyan's log if there is one, or the first.
    """
    grid = next((grid for grid in grids[1:] if format_of(grid) == "rayyan"), grids[0])
    file_format = FORMATS[format_name := format_of(grid)]
    values: Values = defaultdict(Counter)
    layout = Layout(values, [], f"an export of the format {format_name}")
    if file_format.votes:
        for vote in file_format.votes(grid):
            for score_name, value in (
                vote.scores.items() if isinstance(vote, Vote) and not vote.failure else ()
            ):
                values[score_name][SEVERAL if isinstance(value, list) else str(value)] += 1
    elif format_name in ("table", "citations"):
        layout = guess_layout(grid)
    elif format_name in TEXT_SEARCHES:
        raise grid.source.fault(
            "a search's results hold no scores to draft from."
            + remedy("Start from ", Job("rubric init", Option("template", "screening")), ".")
        )
    else:
        raise grid.source.fault("it is read under a built-in rubric, so just import it")
    values, options = layout.values, list(layout.options)
    stated_missing = {"", *map(folded, grid.options.missing)}
    blanks = {v.strip() for counts in values.values() for v in counts if folded(v) in MISSING}
    options += [Option("missing", blank) for blank in sorted({*blanks, *grid.options.missing})]
    dimensions: dict[str, dict[str, Any]] = {}
    ignored = []
    for heading, counts in values.items():
        labels = Counter(
            {v: n for v, n in counts.items() if folded(v) not in (*stated_missing, *MISSING)}
        )
        if SEVERAL in labels or not (
            guessed := guess_dimension(labels, certain=bool(file_format.votes or grid.options.wide))
        ):
            ignored.append(heading)
            continue
        dimension = re.sub(r"\W+", "_", heading.strip().lower()).strip("_")[:90] or "label"
        if dimension in RESERVED or dimension in dimensions:
            dimension = f"{dimension}_{len(dimensions) + 1}"
        options += [Option("columns", f"{dimension}={heading}")] * (
            plain(dimension) != plain(heading)
        )
        dimensions[dimension] = guessed
    if not dimensions:
        raise grid.source.fault(
            "no column holds a few repeated labels or scores."
            + remedy("With raters side by side, give ", Option("wide"), ".")
        )
    stem = re.sub(r"\W+", "-", grid.source.name.rsplit(".", 1)[0].lower()).strip("-")[:64]
    approve = guess_approval(dimensions)
    data = {
        "name": name or stem or "mine",
        "dimensions": dimensions,
        "approve": approve,
        # With no verdict to differ on, nothing else would mark a disagreement.
        "policy": {} if approve else {"consensus": True},
    }
    rubric = checked_rubric(data)
    advice = "# A draft. Check each type, the order of the labels (lowest first), and [approve].\n"
    words = layout.words + f", going by {grid.source.name}" * (len(grids) > 1)
    toml = advice + format_rubric(rubric)
    return Draft(rubric, toml, options, words, ignored, layout.doubt, layout.readings)
