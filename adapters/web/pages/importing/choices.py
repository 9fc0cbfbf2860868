"""The Import page's controls: the argument of `import_files` that each gives, and its words."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from verdict_ledger.adapters.files.formats.registry import FORMATS
from verdict_ledger.adapters.files.tables.header import CONTENT_FIELDS, RATING_FIELDS, TALL_FIELDS
from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.tags import TAG_COLUMN
from verdict_ledger.domain.remedies import Control, Job, Option, worded
from verdict_ledger.domain.text import check_text

# The fields of a form that were filled in, by name.
Typed = dict[str, str]


@dataclass(frozen=True)
class Widget:
    label: str
    kind: Literal[
        "line",
        "count",
        "tick",
        "yes-no",
        "select",
        "lines",
        "pairs",
        "columns",
        "wide",
        "values",
        "consent",
    ]
    # The part of the page that shows it, or None if the template places it by name.
    part: Literal["search", "file", "raters", "more"] | None
    # Help text. For a drop-down, it is the label of the blank option.
    hint: str = ""
    options: tuple[str, ...] = ()


# Keyed by the argument of `import_files`. A new line here adds a control, which an error's remedy
# can then name.
CHOICES = {
    "rubric": Widget("Rubric", "select", None, "Whichever the file implies"),
    "source": Widget(
        "Database or source", "line", "search", "Optional, for the flow diagram. Such as Embase."
    ),
    "searched": Widget("Date searched", "line", "search", "Optional. Such as 2026-03-01."),
    "other_method": Widget(
        "Found by another method, such as citation searching",
        "yes-no",
        "search",
        "Not stated",
        ("yes", "no"),
    ),
    "removed": Widget(
        "Duplicates removed",
        "count",
        "search",
        "How many, before this import.",
    ),
    "columns": Widget("Columns", "columns", None),
    "wide": Widget("Raters side by side", "wide", None),
    "values": Widget("What each value means", "values", None),
    "rater": Widget("Rater's name", "line", None, "For a file with no column of raters."),
    "rater_from_file": Widget("Name each rater after their file", "tick", None),
    "kind": Widget("Kind of rater", "select", "raters", "As the file says", ("human", "judge")),
    "aliases": Widget("Other names", "pairs", "raters", "One to a line, such as Ann Lee=ann."),
    "round": Widget("Round", "select", "raters", "None"),
    "run": Widget("Run", "line", "raters", "A label, so that answers given afresh count as new."),
    "trial": Widget("Trial", "line", "raters", "A judge's trial, or a retest. It decides nothing."),
    "format": Widget("Format", "select", "file", "As recognised", tuple(FORMATS)),
    "sheet": Widget("Sheet", "line", "file", "Of a workbook: its name or number."),
    "encoding": Widget("Encoding", "line", "file", "Such as cp1251."),
    "separator": Widget("Separator", "line", "file", "Between cells: one character, or tab."),
    "dates": Widget("Date order", "select", "file", "As recognised", ("day-first", "month-first")),
    "zone": Widget("Time zone", "line", "file", "Of times that name none, such as Europe/London."),
    "quotes": Widget("Quotation marks", "select", "file", "As recognised", ("enclose", "text")),
    "missing": Widget("Values that mean not rated", "lines", "file", "One to a line, such as NA."),
    "keep_text": Widget("Keep the recorded text where the file's differs", "tick", "more"),
    "system": Widget("System", "line", "more", "The model or release whose outputs these are."),
    "revise": Widget("These outputs revise the items that have their ids", "tick", "more"),
    "in_order": Widget("The rows are in the order of rating", "tick", "more"),
    "tags": Widget("Tags", "lines", "more", "One to a line: a column's heading, or name=value."),
    "id_prefix": Widget("Prefix for ids", "line", "more", "For rows that have no id."),
    "skip_invalid": Widget("Skip the invalid rows, and record the rest", "consent", None),
}
# The controls that most tables need.
USUAL = ("rubric", "columns", "wide", "rater", "rater_from_file")
# A drop-down's value for a field that no column holds.
NO_COLUMN = "(no column)"
# A drop-down's value for a cell that is not a rating.
NOT_RATED = "(not rated)"
PAPER_FIELDS = (
    "title",
    "abstract",
    "authors",
    "year",
    "journal",
    "doi",
    "pmid",
    "volume",
    "issue",
    "pages",
)
TABLE_FIELDS = ("item", *RATING_FIELDS, *CONTENT_FIELDS, *TALL_FIELDS)
_FIELD_LABELS = {
    "item": "Item's id",
    "kind": "Rater's kind",
    "rated_at": "Time of rating",
    "doi": "DOI",
    "pmid": "PubMed id",
    "key": "Other id",
    "asreview_label": "ASReview's label",
}
_FOR_COMMANDS = {
    "rubric init": "“Criteria” on the Import page",
    "rubric adopt": "“Criteria” on the Import page",
}


def chosen_in(form: Mapping[str, str]) -> Typed:
    """The filled-in controls that a dry run depends on. It always skips invalid rows."""
    return {
        name: value.strip()
        for name, value in form.items()
        if (widget := CHOICES.get(name.partition(".")[0]))
        and widget.kind != "consent"
        and check_text(value, name[:100]).strip()
    }


def arguments(typed: Typed) -> dict[str, Any]:
    """The arguments for `import_files`. A control that was left alone gives none."""
    given = {name: _READERS[widget.kind](typed, name) for name, widget in CHOICES.items()}
    # A no, or a count of 0, is an answer too.
    return {name: value for name, value in given.items() if value or name in typed}


def under(typed: Typed, prefix: str) -> Typed:
    """The fields whose names begin with `prefix` and a dot, with that part removed."""
    return {n.removeprefix(f"{prefix}."): v for n, v in typed.items() if n.startswith(f"{prefix}.")}


def _count(typed: Typed, name: str) -> int | None:
    if name in typed and not re.fullmatch(r"\d{1,9}|\d{1,3}(,\d{3}){1,2}", typed[name]):
        raise InvalidInput("Give a whole number, such as 120.", name)
    return int(typed[name].replace(",", "")) if name in typed else None


def _lines(typed: Typed, name: str) -> list[str]:
    return [*filter(None, map(str.strip, typed.get(name, "").splitlines()))]


def _pairs(typed: Typed, name: str) -> dict[str, str]:
    pairs = [[*map(str.strip, line.split("=", 1))] for line in _lines(typed, name)]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise InvalidInput("Put an equals sign between the two names on each line.", name)
    if len(found := {pair[0]: pair[1] for pair in pairs}) < len(pairs):
        raise InvalidInput("Two lines begin with the same name. Keep one.", name)
    return found


def _columns(typed: Typed, name: str) -> dict[str, str]:
    return {field: "" if h == NO_COLUMN else h for field, h in under(typed, name).items()}


def _values(typed: Typed, name: str) -> dict[str, str]:
    return {key: "" if meant == NOT_RATED else meant for key, meant in under(typed, name).items()}


def _wide(typed: Typed, name: str) -> dict[str, str]:
    """Each heading has a field for its rater, and one for its dimension."""
    sides: dict[str, str] = {}
    dimensions = under(typed, f"{name}.dimension")
    for heading, rater in under(typed, f"{name}.rater").items():
        key = f"{rater}:{dimensions.pop(heading)}" if heading in dimensions else rater
        if sides.setdefault(key, heading) != heading:
            raise InvalidInput(
                f"{rater} has the column {sides[key]} already. Give each column its own rater or "
                "dimension.",
                f"{name}.rater.{heading}",
            )
    for heading in dimensions:
        raise InvalidInput("Say whose scores this column holds.", f"{name}.rater.{heading}")
    return sides


_READERS: dict[str, Callable[[Typed, str], object]] = {
    "line": dict.get,
    "select": dict.get,
    "count": _count,
    "yes-no": lambda typed, name: typed[name] == "yes" if name in typed else None,
    "tick": dict.__contains__,
    "consent": dict.__contains__,
    "lines": _lines,
    "pairs": _pairs,
    "columns": _columns,
    "wide": _wide,
    "values": _values,
}


def as_typed(options: Iterable[Option]) -> Typed:
    """The options that a drafted rubric needs, as values for the controls that give them."""
    typed: Typed = {}
    for option in options:
        name, kind, value = option.name, CHOICES[option.name].kind, option.example
        key, _, heading = value.partition("=")
        if kind == "columns":
            typed[f"{name}.{key}"] = one_line(heading)
        elif kind == "wide":
            rater, colon, dimension = key.rpartition(":")
            typed[f"{name}.rater.{one_line(heading)}"] = one_line(rater if colon else key)
            if colon:
                typed[f"{name}.dimension.{one_line(heading)}"] = one_line(dimension)
        else:
            typed[name] = f"{typed.get(name, '')}\n{value}".strip() or "on"
    return typed


def one_line(heading: str) -> str:
    """A heading on one line. A browser would alter a line break, and matching ignores spacing."""
    return " ".join(heading.split())


def field_label(field: str) -> str:
    if field.startswith(TAG_COLUMN):
        return f"The tag {field.removeprefix(TAG_COLUMN)}"
    rater, colon, dimension = field.rpartition(":")
    if colon:
        return f"{dimension}, by {rater}"
    return _FIELD_LABELS.get(field) or field[:1].upper() + field[1:].replace("_", " ")


def names_in(part: str) -> list[str]:
    return [name for name, widget in CHOICES.items() if widget.part == part]


def needs_showing(names: Collection[str], form: Fields, advice: str | None) -> bool:
    """Whether any of these controls is filled in, has an error, or is named in the advice."""
    active = [*filter(form.typed.get, form.typed), *form.errors]
    return any(field.partition(".")[0] in names for field in active) or is_named(names, advice)


def is_named(names: Collection[str], advice: str | None) -> bool:
    return any(f"“{CHOICES[name].label}”" in (advice or "") for name in names)


def about_reading(typed: Typed) -> Typed:
    """The controls that affect how a file is read. Those that describe a search do not."""
    return {name: value for name, value in typed.items() if name not in names_in("search")}


def for_importing(message: str) -> str:
    """Reword an error's remedy so that it names this page's controls."""
    return worded(message, _control)


def _control(control: Control) -> str | None:
    if isinstance(control, Job):
        return _FOR_COMMANDS.get(control.name)
    if not (widget := CHOICES.get(control.name)):
        return None
    field, equals, heading = control.example.partition("=")
    if widget.kind == "columns" and equals:
        place = f"“{field_label(field)}” under “{widget.label}”"
        return place if heading in ("HEADER", "ID") else f"“{heading or NO_COLUMN}” as {place}"
    if control.example in widget.options:
        return f"“{control.example}” as the “{widget.label}”"
    return f"“{widget.label}”"
