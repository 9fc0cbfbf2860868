"""A Label Studio JSON export: tasks, with annotations by people and predictions by models."""

from typing import Any

from verdict_ledger.adapters.files.formats.entries import expect, id_text, optional_text
from verdict_ledger.adapters.files.formats.votes import (
    JUDGE,
    NOBODY,
    Entries,
    Unread,
    Vote,
    guarded,
)
from verdict_ledger.adapters.files.reading import Options, plain
from verdict_ledger.adapters.files.tables.grid import Grid, cell_text
from verdict_ledger.domain.errors import quoted
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.remedies import Option, remedy

# What its CSV, TSV and JSON-MIN exports add to a task's own data.
FLAT_COLUMNS = ("id", "annotator", "annotation_id", "lead_time")
FLAT_EXPORT_ADVICE = (
    "it is a CSV, TSV or JSON-MIN export of Label Studio, which has no predictions, and does not "
    "tell answers from a task's data. In Label Studio, export as JSON instead."
)


def is_export(document: Any) -> bool:
    return isinstance(document, list) and any(
        isinstance(task, dict) and "data" in task and task.keys() & {"annotations", "predictions"}
        for task in document
    )


def votes(grid: Grid) -> Entries:
    source, options = grid.source, grid.options
    is_full_export = source.is_json_document and is_export(source.document)
    if not is_full_export and grid.has(*FLAT_COLUMNS):
        as_table = Option("columns", "item=id")
        raise source.fault(
            FLAT_EXPORT_ADVICE + remedy("To read it as a plain table, give ", as_table, ".")
        )
    for number, task in enumerate(expect(source.document, list, source.name), 1):
        yield from guarded(f"task {number}", _task, task, options)


def _task(place: str, entry: object, options: Options) -> Entries:
    task = expect(entry, dict, "A task")
    item = "-".join(filter(None, [options.id_prefix, id_text(task.get("id"), "id")]))
    data = expect(task.get("data") or {}, dict, "data")
    shown = "\n".join(f"{name}: {cell_text(value)}" for name, value in data.items())
    text = cell_text(next(iter(data.values()))) if len(data) == 1 else shown
    content = Content(text=text) if text.strip() else None
    if content:
        yield Vote(place, item, content=content)
    for key in ("annotations", "predictions"):
        for number, opinion in enumerate(expect(task.get(key) or [], list, key), 1):
            where = f"{place}, {key[:-1]} {number}"
            yield from guarded(where, _opinion, opinion, item, key == "predictions")


def _opinion(place: str, entry: object, item: str, predicted: bool) -> Entries:
    if isinstance(entry, int):
        yield Unread(place, "predictions that were exported as ids only", passed_over=True)
        return
    opinion = expect(entry, dict, "It")
    if opinion.get("was_cancelled"):
        yield Unread(place, "skipped tasks", passed_over=True)
        return
    if opinion.get("last_action") == "rejected":
        yield Unread(place, "annotations that a reviewer rejected", passed_over=True)
        return
    answers: dict[str, list[str]] = {}
    for part in expect(opinion.get("result") or [], list, "result"):
        kind = plain(str(expect(part, dict, "A result").get("type")))
        if kind not in ("choices", "rating"):
            yield Unread(place, f"results of type {quoted(kind)}", passed_over=True)
            continue
        name = expect(part.get("from_name"), str, "from_name")
        given = expect(part.get("value"), dict, "value").get(kind)
        values = given if isinstance(given, list) else [given]
        answers.setdefault(name, []).extend(cell_text(v) for v in values if v is not None)
    # Several answers stay as a list. No scale takes one, so it is refused unless the rubric ignores
    # it.
    scores: dict[str, object] = {
        name: values[0] if len(set(values)) == 1 else values
        for name, values in answers.items()
        if values
    }
    yield Vote(
        place,
        item,
        (JUDGE,) if predicted else _names(opinion.get("completed_by")),
        "judge" if predicted else "human",
        scores,
        optional_text(opinion.get("updated_at") or opinion.get("created_at"), "created_at"),
        model=cell_text(opinion.get("model_version")) or None,
        id=(predicted, opinion.get("id") or ascii(opinion)),
        has_default_name=predicted,
        predicted=predicted,
    )


def _names(author: object) -> tuple[str, ...]:
    given = [author.get("id"), author.get("email")] if isinstance(author, dict) else [author]
    return tuple(cell_text(name) for name in given if name is not None) or NOBODY
