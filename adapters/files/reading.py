"""What a file's reader is given (`Options` and `Context`), and what it returns (`Reading`)."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from sys import intern
from typing import Literal

from verdict_ledger.adapters.files.meanings import Meanings, OffScale, UnknownValue, meanings_under
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.adapters.files.scratch.space import Scratch
from verdict_ledger.adapters.files.tagging import Tagging, TagOptions
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, LedgerError, NotFound, quoted
from verdict_ledger.domain.items.commands import Command, Origin
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.papers.placing import ReviewPapers
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.remedies import Job, Message, Option, remedy
from verdict_ledger.domain.research.catalogue import Describe
from verdict_ledger.domain.rubrics.form_choices import choice_in, chosen
from verdict_ledger.domain.rubrics.model import Kind, Label, Rubric, label_text
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of
from verdict_ledger.domain.text import clean_handle, folded

Counted = Literal["ratings", "items", "tags"]
DateOrder = Literal["day-first", "month-first"]
Quotes = Literal["enclose", "text"]
MISSING = ("na", "n/a", "#n/a", "nan", "null", "-", "?")
_KINDS: dict[str, Kind] = {"human": "human", "judge": "judge", "model": "judge", "llm": "judge"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """An import's options. `Ledger.import_files` explains each."""

    format: str | None = None
    rubric: str | None = None
    rater: str | None = None
    kind: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    missing: Collection[str] = ()
    # Each VALUE or DIMENSION:VALUE, with the label that it means.
    values: Mapping[str, str] = field(default_factory=dict)
    run: str | None = None
    in_order: bool = False
    # Each RATER or RATER:DIMENSION, with its column.
    wide: Mapping[str, str] = field(default_factory=dict)
    id_prefix: str | None = None
    sheet: str | None = None
    rater_from_file: bool = False
    encoding: str | None = None
    separator: str | None = None
    dates: DateOrder | None = None
    tags: TagOptions = field(default_factory=TagOptions)
    trial: str | None = None
    round: str | None = None
    keep_text: bool = False
    zone: str | None = None
    quotes: Quotes | None = None
    system: str | None = None
    revise: bool = False


@dataclass(frozen=True, slots=True)
class Problem:
    """Why one row of a table, or one entry of a JSON document, cannot be recorded.

    `place` is the row's number as a spreadsheet shows it, or the entry's path in the document.
    """

    file: str
    place: int | str
    column: str | None
    message: str

    def __str__(self) -> str:
        return str(self.described())

    def described(self) -> str:
        """The place and the message, with any remedy still as data."""
        column = f", column {self.column}" if self.column else ""
        return f"{Origin(self.file, self.place)}{column}: " + self.message


@dataclass(slots=True)
class Reading:
    """What a reader found in one file: commands to record, problems, and facts for the report."""

    file: str
    # In the order in which to record them.
    commands: Iterable[Command] = ()
    # Events that are about no item, such as a catalogue.
    descriptions: list[Describe] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    invalid: dict[Counted, int] = field(
        default_factory=lambda: {"ratings": 0, "items": 0, "tags": 0}
    )
    # Rows that hold no rating.
    blank: int = 0
    # Ratings that the reader already knows to be duplicates, as when the file lists one twice.
    repeats: int = 0
    ignored_columns: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # For search results: the digests of the searches that its records count towards, newest last.
    searches: list[str] = field(default_factory=list)
    # For a search's results: by each valid record's place, the id of the paper that it is.
    paper_at: dict[int | str, str] = field(default_factory=dict)
    # Whether a screening tool wrote the records, and whether they count as records identified.
    screened: bool = False
    is_a_search: bool = False
    # How many of those records may be another paper too.
    suspects: int = 0
    # The models, or the evals, whose answers it holds. Each item then has one as its `source`.
    answered_by: set[str] = field(default_factory=set)
    unknown_values: Counter[UnknownValue] = field(default_factory=Counter)

    def refuse(
        self, what: Counted, place: int | str, error: LedgerError, column: str | None = None
    ) -> None:
        self.invalid[what] += 1
        self.add_problem(place, error, column)

    def add_problem(self, place: int | str, error: LedgerError, column: str | None) -> None:
        if isinstance(error, OffScale) and len(error.unknown.value) <= limits.ID_CHARACTERS:
            self.unknown_values[error.unknown] += 1
        self.problems.append(Problem(self.file, place, column, error.message))


class Context:
    """What all the readers of one import share: the options, and lookups in the ledger."""

    def __init__(
        self,
        options: Options,
        scratch: Scratch,
        stored_versions: Callable[[str], list[Scorer]],
        known_raters: Callable[[str], Mapping[str, Kind]],
        last_event: Callable[[str], Event | None],
        stored_items: Callable[[str, Iterable[str]], Iterable[Item]],
        format_1_size: Callable[[], int],
        papers_of: Callable[[str], ReviewPapers],
    ) -> None:
        self.options, self.scratch = options, scratch
        self._stored_versions = stored_versions
        self.last_event = last_event
        self.stored_items = stored_items
        # How many events at the start of the log are of format 1, which the first release wrote.
        self.format_1_size = format_1_size
        # The papers of a rubric's review, with those that this import has brought so far.
        self.papers_of = papers_of
        # The order of day and month, as given or as the JSON file that is being read proves it.
        self.dates = options.dates
        # The formats of all the files that are imported together.
        self.formats: list[str] = []
        # The model whose predictions an earlier one of those files gave to `judge`.
        self.judge_models: set[str | None] = set()
        # Rubrics that the import brings with it.
        self.offered: dict[str, Rubric] = {}
        # Whether any scores fitted only an earlier version of their rubric.
        self.has_older_scores = False
        self.known_raters = known_raters
        self.notes: list[str] = []
        self.tagging = Tagging(options.tags, scratch, options.system)
        self.missing = {"", *map(folded, options.missing)}
        self._aliases = {folded(old): new for old, new in options.aliases.items()}
        self._meanings: dict[str, Meanings] = {}
        self._spellings: dict[str, dict[str, str]] = {}
        self._respelled: set[tuple[str, str]] = set()

    def versions(self, rubric: str) -> list[Scorer]:
        if rubric in self.offered:
            return [scorer_of(self.offered[rubric])]
        return self._stored_versions(rubric)

    def offer(self, rubric: Rubric) -> Rubric:
        """Bring a rubric with the import if its name is new.

        Returns the one in force under that name.
        """
        try:
            return self.versions(rubric.name)[-1].rubric
        except NotFound:
            self.notes.append(
                f"The rubric {rubric.name} is new, and is adopted with the first row."
            )
            return self.offered.setdefault(rubric.name, rubric)

    def screening_rubric(self) -> str:
        """The named rubric, or else `screening`, which a new ledger gets from the template."""
        if (named := self.options.rubric or "screening") != "screening":
            return self.versions(named)[-1].rubric.name
        return self.offer(parse_rubric(template_text(named))).name

    def dimensions(self, rubric: str) -> list[str]:
        """The dimensions of every version of the rubric, with the latest version's first."""
        return list(
            {name: None for scorer in reversed(self.versions(rubric)) for name in scorer.scales}
        )

    def need_rubric(self, file: str) -> str:
        if self.options.rubric is None:
            raise InvalidInput(
                f"{file}: say which rubric it is rated under, with "
                + Message(Option("rubric", "NAME"), ".")
                + remedy(
                    Job("rubric list"),
                    " shows them, and ",
                    Job("rubric init", "FILE"),
                    " drafts one.",
                )
            )
        return self.options.rubric

    def aliased(self, *names: str) -> str:
        """Of several names for one rater, the first that has an alias, or else the first."""
        return next((name for name in names if folded(name) in self._aliases), names[0])

    def has_alias(self, *names: str) -> bool:
        return any(folded(name) in self._aliases for name in names)

    def alias_of(self, name: str) -> str:
        return self._aliases.get(folded(name), name)

    def handle(self, rubric: str, name: str) -> str:
        """A rater's handle. Ann and ann are one rater, under the spelling that came first."""
        handle = clean_handle(self.alias_of(name))
        known = self.known_raters(rubric)
        if rubric not in self._spellings:
            self._spellings[rubric] = {folded(rater): rater for rater in known}
        first = self._spellings[rubric].setdefault(folded(handle), handle)
        if first == handle or handle in known:
            return handle
        if (handle, first) not in self._respelled:
            self._respelled.add((handle, first))
            self.notes.append(f"Rater {handle!r} was taken to be {first!r}.")
        return first

    def given(self, rubric: str, raw: Mapping[str, object]) -> dict[str, object]:
        """The cells that hold an answer, with `values` applied.

        A dimension's own N/A is an answer.
        """
        scorer = self.versions(rubric)[-1]
        if meanings := self.meanings(rubric):
            raw = {
                name: meanings.get((name, spelling(value)), value) for name, value in raw.items()
            }
        kept = {
            name: self._label_in_choice(rubric, name, value)
            for name, value in raw.items()
            if folded(str(value)) not in self.missing or _is_not_applicable(scorer, name, value)
        }
        if scorer.conditions:
            read = {n: s for n, v in kept.items() if (s := score_on(scorer, n, v)) is not None}
            # People often write N/A in the cell of a question that did not apply.
            for name in scorer.unasked(read).intersection(kept).difference(read):
                if folded(str(kept[name])) in MISSING:
                    del kept[name]
        return kept

    def meanings(self, rubric: str) -> Meanings:
        if rubric not in self._meanings:
            self._meanings[rubric] = meanings_under(self.versions(rubric), self.options.values)
        return self._meanings[rubric]

    def _label_in_choice(self, rubric: str, name: str, value: object) -> object:
        """The label in a form's choice, such as `4 - Good`, unless that is itself a label."""
        if isinstance(value, str) and (choice := choice_in(value)):
            scorers = [each for each in self.versions(rubric) if name in each.scales]
            if all(score_on(scorer, name, value) is None for scorer in scorers):
                for scorer in reversed(scorers):
                    if (label := chosen(scorer.scales[name], choice)) is not None:
                        return label_text(label)
        return value

    def scores(self, rubric: str, raw: Mapping[str, object]) -> dict[str, str]:
        """Check scores, and spell them as labels.

        Scores that fit only an earlier version also pass.
        """
        latest, *earlier = reversed(self.versions(rubric))
        try:
            scores = latest.read(raw)
        except InvalidInput as error:
            for scorer in earlier:
                try:
                    scores, self.has_older_scores = scorer.read(raw), True
                    break
                except InvalidInput:
                    continue
            else:
                if (name := error.field or "") not in latest.scales:
                    raise error from None
                value = " ".join(str(raw[name]).split())
                raise OffScale(error, UnknownValue(rubric, name, value)) from None
        # Interned texts stay shared when they come back from disk, and are quick to compare.
        return {intern(name): intern(label_text(score)) for name, score in scores.items()}


def score_on(scorer: Scorer, name: str, value: object) -> Label | None:
    """The label that a value means on a dimension, or None if it is not on the scale."""
    try:
        return scorer.read({name: value})[name]
    except InvalidInput:
        return None


def _is_not_applicable(scorer: Scorer, name: str, value: object) -> bool:
    not_applicable = scorer.scales[name].not_applicable if name in scorer.scales else None
    return not_applicable is not None and score_on(scorer, name, value) == not_applicable


def kind_of(text: str) -> Kind:
    if folded(text) not in _KINDS:
        raise InvalidInput(
            f"kind cannot be {quoted(text)}. Allowed: human, or judge (also model or llm).", "kind"
        )
    return _KINDS[folded(text)]


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A heading or key without its case, spaces or punctuation: `Rated At` is `rated_at`."""
    return re.sub(r"[\W_]+", "", folded(name)) or folded(name)
