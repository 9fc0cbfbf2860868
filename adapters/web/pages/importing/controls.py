"""What the Import page's controls offer, for one upload as it was last read."""

from dataclasses import dataclass

from verdict_ledger.adapters.files.formats.registry import FORMATS, SEARCHES
from verdict_ledger.adapters.web.pages.importing.choices import (
    CHOICES,
    PAPER_FIELDS,
    TABLE_FIELDS,
    one_line,
    under,
)
from verdict_ledger.adapters.web.pages.importing.uploads import Result
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.remedies import options_of
from verdict_ledger.services.imports.glance import TABLES

# With more, the form would pass the limit on its fields.
HEADINGS_OFFERED = 200


@dataclass(frozen=True)
class Controls:
    # For each drop-down in `CHOICES`.
    options: dict[str, list[str]]
    # Empty for another tool's export, whose names for its scores are typed.
    headings: list[str]
    dimensions: list[str]
    fields: list[str]
    rare_fields: list[str]
    # The heading that each field was read from.
    found: dict[str, str]
    can_draft: bool
    has_search: bool


def controls_for(result: Result, visitor: Visitor) -> Controls:
    ledger, typed = visitor.ledger, result.choices
    rubrics = {each.name: each.definition for each in ledger.rubrics()}
    files = result.report.files if result.report else []
    used = (
        [typed["rubric"]] if "rubric" in typed else result.report.rubrics if result.report else []
    )
    dimensions = [*{d: None for name in used if name in rubrics for d in rubrics[name].dimensions}]
    rounds = ledger.rounds() if visitor.sees_tags else []
    options = {name: [*choice.options] for name, choice in CHOICES.items()}
    options["rubric"] = [*rubrics]
    options["round"] = [each.round for each in rounds if not used or each.rubric in used]

    formats = {glance.format for glance in result.glances}
    has_votes = any(name in FORMATS and FORMATS[name].votes for name in formats)
    usual: list[str] = dimensions if has_votes else []
    rare: list[str] = []
    if "table" in formats:
        usual, rare = ["item", "rater", *dimensions, "text"], [*TABLE_FIELDS, *PAPER_FIELDS]
    elif "citations" in formats:
        usual, rare = ["item", "title", "abstract"], [*PAPER_FIELDS, "rater", *dimensions, "text"]
    # Whatever is in force is on the page, where it can be undone.
    usual = [*dict.fromkeys([*usual, *under(typed, "columns")])]
    return Controls(
        options,
        _headings(result),
        dimensions,
        usual,
        [field for field in dict.fromkeys(rare) if field not in usual],
        {field: heading for file in files for field, heading in file.columns.items()},
        can_draft=has_votes or "table" in formats,
        has_search=not formats.isdisjoint(SEARCHES),
    )


def _headings(result: Result) -> list[str]:
    found = [heading for glance in result.glances for heading in glance.headings]
    if result.report:
        tables = [file for file in result.report.files if file.format in TABLES]
        read = [h for file in tables for h in (*file.columns.values(), *file.ignored_columns)]
        found = [*filter(set(read).__contains__, found), *read]
        # A note may propose an id of several columns, which no heading is.
        proposed = (option for file in tables for note in file.notes for option in options_of(note))
        found += [
            o.example.removeprefix("item=") for o in proposed if o.example.startswith("item=")
        ]
    offered = [*dict.fromkeys(map(one_line, found))][:HEADINGS_OFFERED]
    return [*dict.fromkeys([*offered, *under(result.choices, "wide.rater")])]
