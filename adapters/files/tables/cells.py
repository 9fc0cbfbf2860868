"""Reading a table's cells. Values repeat from row to row, so the results are cached."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from verdict_ledger.adapters.files.dates import read_time
from verdict_ledger.adapters.files.reading import Context, DateOrder, kind_of
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.column_notes import SAY_KIND
from verdict_ledger.adapters.files.tables.conversations import messages_in
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import CONTENT_FIELDS, EXPORT_FIELDS, Header
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.tags import tag_value
from verdict_ledger.domain.research.catalogue import requirement_id
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.text import check_text, clean_id, folded

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def _looks_rounded(cell: str) -> bool:
    return "+" in cell and bool(_ROUNDED.fullmatch(cell.strip()))


def ids_may_be_rounded(export: Grid) -> bool:
    """Whether a spreadsheet has saved this export, and so may have rounded its long ids."""
    rows = export.records(*EXPORT_FIELDS)
    seen = {(_looks_rounded(row.get("item", "")), row.get("superseded", "")) for _, row in rows}
    booleans = {boolean for _, boolean in seen} - {""}
    if not booleans and any(rounded for rounded, _ in seen):
        export.notes["rounded"] = (
            "Ids such as 1.2E+10 were kept as written. If a spreadsheet has saved this export, "
            "it may have rounded them."
        )
    # An export writes true and false in lower case, and a spreadsheet saves them in capitals.
    return not booleans <= {"true", "false"}


class Cells:
    def __init__(
        self,
        source: Source,
        context: Context,
        rubric: str,
        header: Header,
        dates: Callable[[], DateOrder | None] = lambda: None,
    ) -> None:
        self.source, self.context, self.rubric = source, context, rubric
        self.header, self.dates, self.zone = header, dates, context.options.zone
        self.missing = context.missing
        # Only delimited text can hold a rounded id. Workbooks and JSON keep ids as they were typed.
        self.may_be_rounded = not (source.is_archive or source.is_json)
        self.item = lru_cache(maxsize=1024)(self._item)
        self.scores = lru_cache(maxsize=50_000)(self._scores)
        self.rater = lru_cache(maxsize=50_000)(self._rater)
        self.content = lru_cache(maxsize=1024)(self._content)
        self.time = lru_cache(maxsize=1024)(self._time)
        self.tags = lru_cache(maxsize=1024)(self._tags)
        self._parts_by_id: dict[str, list[str]] = {}

    def joined_item(self, row: list[str]) -> str:
        """The id that several columns make together, such as `s1/d1`."""
        parts = []
        for at in self.header.id_parts:
            if not row[at].strip():
                raise InvalidInput(f"{self.header.cells[at]} is empty, and is part of the id.")
            parts.append(self.item(row[at]))
        item = clean_id("/".join(parts), "item")
        # Different parts can join into the same id only if a part has a slash in it.
        if item.count("/") >= len(parts) and self._parts_by_id.setdefault(item, parts) != parts:
            raise InvalidInput(
                f"Its id {quoted(item)} is also made from another row's other parts."
            )
        return item

    def _item(self, cell: str) -> str:
        if self.may_be_rounded and _looks_rounded(cell):
            raise InvalidInput(
                f"item {quoted(cell)} is an id that a spreadsheet has rounded. "
                "Take the ids from the original again, into a column formatted as text.",
                "item",
            )
        return clean_id(cell, "item")

    def _scores(self, dimensions: tuple[str, ...], cells: tuple[str, ...]) -> dict[str, str]:
        raw = self.context.given(self.rubric, dict(zip(dimensions, cells, strict=False)))
        return self.context.scores(self.rubric, raw)

    def _rater(
        self, column_rater: str | None, cells: tuple[str, ...]
    ) -> tuple[str, Kind, str | None, str | None]:
        options = self.context.options
        rater, kind, model, run = (cell.strip() for cell in cells)
        default_rater = self.source.path.stem if options.rater_from_file else options.rater
        handle = self.context.handle(self.rubric, column_rater or rater or default_rater or "")
        named_model = self.text(model, "model")
        if named_model and not (kind or options.kind):
            raise InvalidInput("It names a model, and its kind is blank." + SAY_KIND, "kind")
        return (
            handle,
            kind_of(kind or options.kind or "human"),
            named_model,
            self.text(run or options.run or "", "run"),
        )

    def _content(self, cells: tuple[str, ...]) -> Content | None:
        row = dict(zip(CONTENT_FIELDS, cells, strict=True))
        cell = row.pop("messages").strip()
        messages = messages_in(cell) if cell and folded(cell[:100]) not in self.missing else None
        texts = {field: self.text(row[field], field) for field in row}
        if not (texts["text"] or texts["query"] or messages):
            return None
        texts["requirement"] = requirement_id(texts["requirement"] or "") or None
        # A column that the file lacks leaves that part of the item as it was.
        given: dict[str, object] = {f: texts[f] for f in texts if f in self.header.fields}
        if "messages" in self.header.fields:
            given["messages"] = messages
        if plan := texts["plan"]:
            steps = (
                self.source.parse_json(plan) if re.match(r"\[\s*[{\"]", plan) else plan.splitlines()
            )
            given["plan"] = [s if isinstance(s, dict) else {"aspect": s} for s in steps if s]
        content = Content.model_validate(given)
        check_content(content)
        return content

    def _tags(self, cells: tuple[str, ...]) -> dict[str, str]:
        tags = {}
        for name, cell in zip(self.header.tags, cells, strict=False):
            try:
                if folded(value := tag_value(name, cell)) not in self.missing:
                    tags[name] = value
            except InvalidInput as error:
                raise InvalidInput(error.message, name) from None
        return tags

    def _time(self, cell: str) -> datetime | None:
        text = self.text(cell, "rated_at")
        if not text:
            return None
        return read_time(text, "rated_at", None if _ISO.match(text) else self.dates(), self.zone)

    def text(self, cell: str, field: str) -> str | None:
        if not cell:
            return None
        # Line ends depend on the system that saved the file, and must not start a new revision.
        text = check_text(cell, field).strip().replace("\r\n", "\n").replace("\r", "\n")
        return None if len(text) < 100 and folded(text) in self.missing else text
