"""Names for promptfoo's systems, inputs and items, which stay the same from eval to eval."""

import re
from collections import Counter
from typing import Any, NamedTuple

from verdict_ledger.adapters.files.formats.entries import at, digest
from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import cell_text
from verdict_ledger.domain.items.systems import output_id, system_name

Entry = dict[str, Any]
# A provider with a prompt, which is a column of promptfoo's table: its number and its name.
_Column = tuple[int, str]

_PLAIN_NAME = re.compile(r"[\w.:+/-]{1,60}")
# promptfoo adds these to a test's variables while it runs.
_RUNTIME_VARIABLES = re.compile("__.*|_conversation|sessionId")


class Result(NamedTuple):
    place: int | str
    entry: Entry
    system: str
    input: str
    item: str


def named_results(
    source: Source, entries: list[tuple[int | str, Entry]], options: Options
) -> list[Result]:
    """Give each result its system, input and item id.

    They are sorted by test, since the file has them in the order in which they finished.
    """
    entries = sorted(entries, key=lambda each: (_index(each[1], "testIdx"), _column(each[1])))
    systems = _systems({_column(entry) for _, entry in entries}, options.system)
    results, answers, positions = [], Counter[str](), Counter[_Column]()
    cells: dict[tuple[_Column, int], int | str] = {}
    for place, entry in entries:
        column = _column(entry)
        index = _index(entry, "testIdx", positions[column])
        positions[column] += 1
        if (first := cells.setdefault((column, index), place)) != place:
            rows = "rows " if isinstance(place, int) else ""
            raise source.fault(
                f"{rows}{first} and {place} are of one test, provider and prompt. "
                "Write each eval to a file of its own"
            )
        input = f"{options.id_prefix or 'test'}-{_test_digest(entry) or index + 1}"
        answers[item := output_id(systems[column], input)] += 1
        item += f"-repeat-{answers[item]}" if answers[item] > 1 else ""
        results.append(Result(place, entry, systems[column], input, item))
    return results


def eval_name(source: Source, results: list[Result]) -> str:
    """The eval's id. JSON Lines has none, so there it is made from the first result's id."""
    if not source.is_json_lines and (name := cell_text(at(source.document, "evalId")).strip()):
        return name
    entries = [result.entry for result in results]
    return f"eval-{digest(at(entries, 0, 'id') or entries)}"


def _index(entry: Entry, key: str, otherwise: int = 0) -> int:
    text = cell_text(entry.get(key)).strip()
    return int(text) if text.isdecimal() and len(text) < 18 else otherwise


def _column(entry: Entry) -> _Column:
    index = _index(entry, "promptIdx")
    # A provider's id that is a URL may have an API key in its query string.
    provider = (
        at(entry, "provider", "label") or cell_text(at(entry, "provider", "id")).split("?")[0]
    )
    prompt = at(entry, "prompt", "label") or f"prompt-{index + 1}"
    return index, "/".join(_short_name(cell_text(name)) for name in (provider, prompt) if name)


def _short_name(label: str) -> str:
    """Shorten a label that is hard to type, such as the whole template of an unlabelled prompt."""
    if _PLAIN_NAME.fullmatch(label):
        return label
    words = "-".join(re.findall(r"\w+", label[:200].lower()))[:30].strip("-")
    return f"{words}-{digest(label)[:6]}".lstrip("-")


def _systems(columns: set[_Column], given: str | None) -> dict[_Column, str]:
    """Each column's system. A `given` name replaces a single system's, or goes before several."""
    if given and len(columns) == 1:
        return dict.fromkeys(columns, given)
    systems, seen = {}, Counter[str]()
    for column in sorted(columns):
        # One provider may be listed twice, with other settings and no label.
        seen[name := column[1]] += 1
        name += f"~{seen[name]}" if seen[name] > 1 else ""
        systems[column] = system_name(output_id(given, name) if given else name)
    return systems


def _test_digest(entry: Entry) -> str | None:
    """What identifies a test: its variables, or else its description, or else its assertions.

    It is a digest, because the variables may have to be erased and an id cannot be.
    """
    variables = at(entry, "testCase", "vars") or entry.get("vars")
    if isinstance(variables, dict):
        variables = {n: v for n, v in variables.items() if not _RUNTIME_VARIABLES.fullmatch(n)}
    known = variables or at(entry, "testCase", "description") or at(entry, "testCase", "assert")
    return digest(known) if known else None
