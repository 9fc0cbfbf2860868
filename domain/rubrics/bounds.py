"""Bounds that keep a rubric cheap to read and safe to compute with."""

import re
from typing import NoReturn

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.research.coverage import rules_for
from verdict_ledger.domain.rubrics.model import Rubric

# Strings and comments match whole, closed or not, so that nothing is scanned twice.
_TOKEN = re.compile(
    r'"""(?:[^"\\]+|\\.?|"(?!""))*"{0,5}'
    r"|'''(?:[^']+|'(?!''))*'{0,5}"
    r'|"(?:[^"\\\n]+|\\[^\n]?)*"?'
    r"|'[^'\n]*'?"
    r"|#[^\n]*"
    r"|(?P<mark>[.=,\n\[\]{}])",
    re.DOTALL,
)


def check_toml(text: str) -> None:
    """Refuse text that would be costly to parse.

    tomllib takes time and memory in the square of a key's parts, and recurses on brackets.
    """
    parts, depth, marks = 1, 0, 0
    for token in _TOKEN.finditer(text):
        if not (mark := token["mark"]):
            continue
        parts = parts + 1 if mark == "." else 1
        depth += (mark in "[{") - (mark in "]}")
        # Each may open a table, which costs tomllib about a kilobyte.
        marks += mark in ".[{"
        if parts > limits.KEY_PARTS:
            problem = f"has a dotted key of more than the limit of {limits.KEY_PARTS} parts"
            problem += ". If it is text, put it in quotes"
        elif depth > limits.NESTING:
            problem = f"is nested deeper than the limit of {limits.NESTING}"
        elif marks > limits.RUBRIC_MARKS:
            problem = f"passes the limit of {limits.RUBRIC_MARKS:,} dots and opening brackets"
        else:
            continue
        line = text.count("\n", 0, token.start()) + 1
        raise InvalidInput(f"Line {line} {problem}.")


def check_sizes(value: object, path: tuple[str, ...] = ()) -> None:
    """Refuse values that are too deep, too many or too large.

    This comes before the other checks, which spell out each value's path and collect every fault.
    """
    if len(path) > limits.NESTING:
        refuse(path[0], f"it is nested deeper than the limit of {limits.NESTING}")
    if isinstance(value, dict | list) and len(value) > limits.RUBRIC_ENTRIES:
        refuse(".".join(path), f"it has more than the limit of {limits.RUBRIC_ENTRIES:,} entries")
    if isinstance(value, dict):
        for key, inner in value.items():
            if len(str(key)) > limits.ID_CHARACTERS:
                limit = f"the limit of {limits.ID_CHARACTERS} characters"
                refuse(".".join(path), f"the key {quoted(key)} is longer than {limit}")
            check_sizes(inner, (*path, str(key)))
    elif isinstance(value, list):
        for inner in value:
            if isinstance(inner, dict | list):
                refuse(".".join(path), "should be a table, or a list of plain values")
            check_sizes(inner, path)
    # NaN and infinity are refused later, by name.
    elif isinstance(value, float) and 0 < abs(value) < float("inf"):
        low, high = limits.SMALLEST_NUMBER, limits.LARGEST_NUMBER
        if not low <= abs(value) <= high:
            refuse(
                ".".join(path), f"{value} is past the limit: use 0, or a size from {low} to {high}"
            )


def check_waiver(rubric: Rubric) -> None:
    """Refuse weights that could not be scaled up for an answer with no plan, as they sum to 0."""
    waivable = rules_for(rubric).waivable(rubric.dimensions)
    kept = [
        exact(spec.weight)
        for name, spec in rubric.dimensions.items()
        if spec.weight and name not in waivable
    ]
    weighed = sum(bool(spec.weight) for spec in rubric.dimensions.values())
    if 0 < len(kept) < weighed and not sum(kept):
        refuse(
            "dimensions",
            "the weights outside the plan_ dimensions sum to 0, so an answer without a plan "
            "would have no composite. Change one",
        )


def refuse(key: str, problem: str) -> NoReturn:
    """Raise the error for a fault at one dotted key of a rubric."""
    key = key.encode(errors="backslashreplace").decode() or "rubric"
    raise InvalidInput(f"{key}: {problem.rstrip('.')}.", key) from None
