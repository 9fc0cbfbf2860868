"""What the Import page's controls offer, for one upload as it was last read."""

from dataclasses import dataclass

from verdict_ledger.adapters.files.formats.registry import FORMATS, SEARCHES
from verdict_ledger.adapters.files.reading import plain
from verdict_ledger.adapters.files.tables.vote_columns import NAMES_A_VOTE
from verdict_ledger.adapters.web.pages.importing.choices import (
    CHOICES,
    NOT_RATED,
    PAPER_FIELDS,
    TABLE_FIELDS,
    USUAL,
    Typed,
    for_importing,
    is_named,
    one_line,
    under,
)
from verdict_ledger.adapters.web.pages.importing.uploads import JobResult
from verdict_ledger.adapters.web.pages.rubric_names import adopted_rubrics
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.remedies import options_of
from verdict_ledger.domain.rubrics.model import Rubric, label_text
from verdict_ledger.domain.rubrics.scales import Scale
from verdict_ledger.domain.rubrics.vocabulary import is_review
from verdict_ledger.services.imports.glance import TABLES

# With more headings than this, the form would pass the server's limit on its fields.
HEADINGS_OFFERED = 200
_NOTE_HEADINGS = ("notes", "comments", "comment", "remarks")


@dataclass(frozen=True)
class FileValue:
    """One of a file's own values, whose meaning is asked for or has been given."""

    dimension: str
    text: str
    # How often it occurs in the file. It is 0 once it has been given a meaning.
    count: int
    meanings: list[str]


@dataclass(frozen=True)
class Controls:
    # The options of each drop-down in `CHOICES`.
    options: dict[str, list[str]]
    # The files' column headings. Another tool's export has none, so its scores are named by typing.
    headings: list[str]
    dimensions: list[str]
    fields: list[str]
    rare_fields: list[str]
    # The heading that each field was read from.
    found: dict[str, str]
    can_draft: bool
    has_search: bool
    has_rubrics: bool
    # Whether the files are tables of screening votes, by the look of them.
    has_votes: bool
    # What the controls begin with, for a table that could not be read without them.
    guesses: Typed
    values: list[FileValue]


def controls_for(result: JobResult, visitor: Visitor) -> Controls:
    ledger, typed = visitor.ledger, result.choices
    rubrics = {each.name: each.definition for each in ledger.rubrics()}
    files = result.report.files if result.report else []
    used = (
        [typed["rubric"]] if "rubric" in typed else result.report.rubrics if result.report else []
    )
    named = [rubrics[name] for name in used if name in rubrics]
    dimensions = [*{name: None for rubric in named for name in rubric.dimensions}]
    stuck = result.failure and is_named(USUAL, for_importing(result.failure.message))
    guesses = _guesses(result, named[0]) if stuck and named and result.glances else {}
    rounds = ledger.rounds() if visitor.sees_tags else []
    options = {name: [*choice.options] for name, choice in CHOICES.items()}
    options["rubric"] = [*rubrics]
    options["round"] = [each.round for each in rounds if not used or each.rubric in used]

    formats = {glance.format for glance in result.glances}
    from_a_tool = any(name in FORMATS and FORMATS[name].votes for name in formats)
    usual: list[str] = dimensions if from_a_tool else []
    rare: list[str] = []
    if "table" in formats:
        usual, rare = ["item", "rater", *dimensions, "text"], [*TABLE_FIELDS, *PAPER_FIELDS]
    elif "citations" in formats:
        usual, rare = ["item", "title", "abstract"], [*PAPER_FIELDS, "rater", *dimensions, "text"]
    # A column that has been chosen is always shown, so that the choice can be undone.
    usual = [*dict.fromkeys([*usual, *under(guesses | typed, "columns")])]
    return Controls(
        options,
        _headings(result),
        dimensions,
        usual,
        [field for field in dict.fromkeys(rare) if field not in usual],
        {field: heading for file in files for field, heading in file.columns.items()},
        can_draft=from_a_tool or "table" in formats,
        has_search=not formats.isdisjoint(SEARCHES),
        has_rubrics=bool(adopted_rubrics(visitor)),
        has_votes=any(glance.votes for glance in result.glances),
        guesses=guesses,
        values=_values(result, named),
    )


def _values(result: JobResult, rubrics: list[Rubric]) -> list[FileValue]:
    counts = dict.fromkeys(under(result.choices, "values"), 0)
    for unknown, count in result.report.unknown_values if result.report else ():
        counts[f"{unknown.dimension}:{unknown.value}"] = count
    scales = {name: spec for rubric in rubrics for name, spec in rubric.dimensions.items()}
    return [
        FileValue(
            name,
            key.removeprefix(f"{name}:"),
            counts[key],
            [*map(label_text, Scale(name, spec).labels), NOT_RATED],
        )
        for name, spec in scales.items()
        for key in sorted(counts)
        if key.startswith(f"{name}:")
    ]


def _guesses(result: JobResult, rubric: Rubric) -> Typed:
    """Guess a table's columns. The guesses only fill in the controls, for the user to send."""
    typed, glance = result.choices, result.glances[0]
    if not glance.votes or not is_review(rubric) or under(typed, "columns") or under(typed, "wide"):
        return {}
    decision = next(name for name in rubric.approve if name in rubric.dimensions)
    guesses = {"columns.item": glance.item}
    if len(sides := [h for h in glance.votes if not NAMES_A_VOTE.search(h)]) > 1:
        for heading in map(one_line, sides):
            guesses[f"wide.rater.{heading}"] = heading
            guesses[f"wide.dimension.{heading}"] = decision if len(rubric.dimensions) > 1 else ""
    else:
        guesses[f"columns.{decision}"] = "" if glance.votes[1:] else glance.votes[0]
        guesses["columns.rater"] = glance.rater
        if result.glances[1:] and not (glance.rater or "rater" in typed):
            guesses["rater_from_file"] = "on"
    headings = {plain(heading): heading for heading in glance.headings}
    if "columns." + decision in guesses and "note" not in headings:
        guesses["columns.note"] = next(filter(None, map(headings.get, _NOTE_HEADINGS)), "")
    if "title" in headings and "text" not in headings:
        guesses["columns.text"] = headings["title"]
        guesses["columns.evidence"] = headings.get("abstract", "")
        # If raters' copies spell a title differently, their votes must still go to one revision.
        guesses["keep_text"] = "on"
    return {name: one_line(value) for name, value in guesses.items() if value}


def _headings(result: JobResult) -> list[str]:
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
