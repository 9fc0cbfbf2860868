"""What an import did with every row."""

from dataclasses import dataclass, field

from verdict_ledger.adapters.files.meanings import UnknownValue
from verdict_ledger.adapters.files.reading import Problem
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import counted

PROBLEMS_SHOWN = 10
UNKNOWN_VALUES_KEPT = 20


@dataclass(slots=True)
class Counts:
    recorded: int = 0
    duplicates: int = 0
    invalid: int = 0


@dataclass(frozen=True, slots=True)
class Example:
    """One entry of a file, as it was understood."""

    place: int | str
    item: str
    rater: str | None
    scores: dict[str, str]
    # Only its beginning.
    text: str | None


@dataclass(slots=True)
class ImportedFile:
    file: str
    format: str
    # Rows that name an item but hold no score.
    blank: int
    ignored_columns: list[str]
    notes: list[str]
    # For a search's results: its valid records, each of which is a new item or a duplicate.
    records: int = 0
    new_items: int = 0
    duplicates: int = 0
    # Those of its records that may be another paper too, which a person must settle.
    suspects: int = 0
    # The heading that each field, dimension, RATER:DIMENSION or tag was read from.
    columns: dict[str, str] = field(default_factory=dict, compare=False)
    # In a dry run, its first few entries.
    examples: list[Example] = field(default_factory=list, compare=False)


@dataclass(slots=True)
class ImportReport:
    ratings: Counts = field(default_factory=Counts)
    items: Counts = field(default_factory=Counts)
    catalogues: Counts = field(default_factory=Counts)
    # Items whose new content began a revision, which has no ratings yet.
    revised: int = 0
    # Ratings that replaced their rater's earlier scores, and how many of those are dated later.
    superseded: int = 0
    backdated: int = 0
    files: list[ImportedFile] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    rubrics: list[str] = field(default_factory=list)
    # If true, `recorded` says what would have been.
    dry_run: bool = False
    # Each name and value of each item counts once. `invalid` counts rows.
    tags: Counts = field(default_factory=Counts)
    # Entries whose text was left out, because those fields were erased.
    ignored_text: int = 0
    # The trial that the ratings went into.
    trial: str | None = None
    # The ids of the items that `revised` counts, and of those that `keep_text` left as they were.
    revised_items: list[str] = field(default_factory=list)
    kept_text: list[str] = field(default_factory=list)
    # How many claims were checked against attached documents, by their result. A dry run has none.
    quotations: dict[str, int] = field(default_factory=dict, kw_only=True)
    # The ids of items whose text in the file is that of an earlier revision. They keep their own.
    older_text: list[str] = field(default_factory=list)
    # Search results, in all the files.
    records: int = 0
    # Duplicate ratings with a note that the recorded rating lacks. It was not added.
    unrecorded_notes: int = 0
    # Whether `trial` is a retest.
    retest: bool = False
    # Duplicates of ratings that were retracted, where the rater has given no other since.
    retracted: int = 0
    # The systems that its items went under.
    systems: list[str] = field(default_factory=list)
    # The commonest values that are on no scale, each with how many of the problems it causes.
    unknown_values: list[tuple[UnknownValue, int]] = field(default_factory=list)


class ImportRefused(InvalidInput):
    """Some rows are invalid. `report.problems` lists them all."""

    def __init__(self, report: ImportReport) -> None:
        parts = report.ratings, report.items, report.tags
        invalid = counted(sum(part.invalid for part in parts), "invalid row")
        done = sum(part.recorded for part in parts)
        outcome = f"It stopped after recording {done:,}" if done else "Nothing was recorded"
        meaning = remedy("Say what a value means with ", Option("values", "VALUE=LABEL"), ".")
        super().__init__(
            f"Found {invalid}. {outcome}.\n"
            + describe_problems(report.problems)
            + "\nMend them and import again."
            + remedy(
                "Or add ",
                Option("skip_invalid"),
                " to record the rest, or ",
                Option("missing", "TEXT"),
                ' for a value that means "not rated".',
            )
            + (meaning if report.unknown_values else "")
        )
        self.report = report


def describe_problems(problems: list[Problem]) -> str:
    lines = ["  " + problem.described() for problem in problems[:PROBLEMS_SHOWN]]
    if more := len(problems[PROBLEMS_SHOWN:]):
        lines.append(f"  ... and {more:,} more." + remedy(Option("problems"), " lists them all."))
    return Message(*lines[:1], *("\n" + line for line in lines[1:]))
