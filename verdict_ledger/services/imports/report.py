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
    """How many entries of one kind were recorded, skipped as duplicates, or found invalid."""

    recorded: int = 0
    duplicates: int = 0
    invalid: int = 0


@dataclass(frozen=True, slots=True)
class Example:
    """One entry of a file, as the import understood it.

    `place` is its row number, or its path in a JSON document. `text` is only the beginning of the
    item's text.
    """

    place: int | str
    item: str
    rater: str | None
    scores: dict[str, str]
    text: str | None


@dataclass(slots=True)
class ImportedFile:
    """What an import found in one file.

    - `blank`: the rows that name an item but hold no score.
    - `notes`: sentences on anything that the import assumed or left out.
    - `records`: for search results, the valid records. Each counts in either `new_items` or
      `duplicates`.
    - `suspects`: the records that may be the same as another paper, which a person must settle.
    - `columns`: the heading that each field, dimension, `RATER:DIMENSION` or tag was read from.
    - `examples`: in a dry run, the file's first few entries.
    """

    file: str
    format: str
    blank: int
    ignored_columns: list[str]
    notes: list[str]
    records: int = 0
    new_items: int = 0
    duplicates: int = 0
    suspects: int = 0
    columns: dict[str, str] = field(default_factory=dict, compare=False)
    examples: list[Example] = field(default_factory=list, compare=False)


@dataclass(slots=True)
class ImportReport:
    """What an import recorded, skipped and refused. In a `dry_run`, what it would have done.

    - `items`: counts each text that a file gives an item. So a revision is one more recorded, and
      the same text in a second file is a duplicate.
    - `tags`: counts each name and value of each item once. Its `invalid` counts rows.
    - `revised`: how many revisions new content began. `revised_items` has those items' ids.
    - `kept_text`: the ids of the items whose differing text `keep_text` left as it was.
    - `older_text`: the ids of the items for which the file has an earlier revision's text. They
      keep their later text.
    - `ignored_text`: the entries whose text was left out, because those fields were erased.
    - `superseded`: the ratings that replaced their rater's earlier scores. `backdated` counts those
      that replaced scores with a later date.
    - `retracted`: the duplicates of retracted ratings, where the rater has given no other since.
    - `unrecorded_notes`: the duplicate ratings with a note that the recorded rating lacks. The note
      was not added.
    - `trial`: the trial that the ratings went into. `retest` is true if it is a retest.
    - `quotations`: how many claims were checked against attached documents, by their result. A dry
      run checks none.
    - `records`: the search results in all the files.
    - `systems`: the systems that the items went under.
    - `unknown_values`: the 20 commonest values that are on no scale, each with the number of
      `problems` that it causes.
    """

    ratings: Counts = field(default_factory=Counts)
    items: Counts = field(default_factory=Counts)
    catalogues: Counts = field(default_factory=Counts)
    revised: int = 0
    superseded: int = 0
    backdated: int = 0
    files: list[ImportedFile] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    rubrics: list[str] = field(default_factory=list)
    dry_run: bool = False
    tags: Counts = field(default_factory=Counts)
    ignored_text: int = 0
    trial: str | None = None
    revised_items: list[str] = field(default_factory=list)
    kept_text: list[str] = field(default_factory=list)
    quotations: dict[str, int] = field(default_factory=dict, kw_only=True)
    older_text: list[str] = field(default_factory=list)
    records: int = 0
    unrecorded_notes: int = 0
    retest: bool = False
    retracted: int = 0
    systems: list[str] = field(default_factory=list)
    unknown_values: list[tuple[UnknownValue, int]] = field(default_factory=list)


class ImportRefused(InvalidInput):
    """An import was refused because some rows are invalid. `report.problems` lists them all."""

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
